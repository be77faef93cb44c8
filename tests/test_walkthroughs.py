"""Each walk-through's commands run, and give the figures that it sets in bold and the decision that it draws."""

import json
import re
import shlex
from pathlib import Path

import pytest

from metrics.cli import launch
from metrics.core.limits import FILE_SETTING
from metrics.share_payload import LINK_VERSION
from scripts.make_examples import WRITERS

DOCS = Path(__file__).resolve().parents[1] / "docs"


class Walkthrough:
    """Follows a page, and keeps each scoring command's exit status and JSON."""

    def __init__(self, name, command):
        self.page = (DOCS / f"walkthrough-{name}.md").read_text("utf-8")
        script = "".join(re.findall(r"```sh\n(.*?)```", self.page, re.DOTALL)).replace("\\\n", "")
        make, enter, *lines = script.splitlines()
        assert (make, enter) == ("python -m scripts.make_examples examples", f"cd examples/{name}")
        WRITERS[name](command.folder)
        self.statuses, self.documents = [], []
        for line in lines:
            program, *arguments = shlex.split(line)
            assert program == "ap-explorer"
            if arguments[0] == "app":
                assert command.run(arguments).status == 0
            else:
                done = command.run([*arguments, "--json"])
                self.statuses.append(done.status)
                self.documents.append(json.loads(done.out))

    @property
    def figures(self):
        return re.findall(r"\*\*([-+]?[\d.]+%?)\*\*", self.page)

    @property
    def decision(self):
        return re.search(r"## The decision\s+\*\*(.*?)\*\*", self.page)[1]


@pytest.fixture
def follow(command, monkeypatch):
    """``ap-explorer app`` starts no server, but leaves its files where a guest's pages find them."""
    monkeypatch.setattr(launch.runpy, "run_module", lambda *arguments, **options: None)
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setenv(FILE_SETTING, "")
    return lambda name: Walkthrough(name, command)


def difference(comparison):
    low, high = comparison["interval"]
    return [f"{comparison['difference']:+.4f}", f"{low:+.3f}", f"{high:+.3f}"]


def test_a_classifier(follow, guest, tmp_path):
    walk = follow("scores")
    models, point = walk.documents
    (comparison,) = models["comparison"]
    assert walk.figures == [
        *(f"{result['ap']['step']:.4f}" for result in models["results"]),
        *difference(comparison),
        str(point["threshold"]),
        *(f"{point['confirmed'][measure]:.1%}" for measure in ("recall", "precision")),
        *(f"{point['groups'][size]['precision']:.1%}" for size in ("large", "small")),
    ]
    assert (comparison["name"], comparison["outcome"], walk.statuses) == ("new", "better", [0, 0])
    assert walk.decision == f"Replace the old model, and alert from a score of {point['threshold']}."
    assert "cancers" in (tmp_path / "brief.html").read_text("utf-8")
    guest(f"/threshold?model=new&rule=cost&v={LINK_VERSION}").sees(str(point["threshold"]))


def test_a_detector(follow, guest):
    walk = follow("detection")
    compared, explained, gated = walk.documents
    (comparison,) = compared["comparison"]
    errors, point = explained["errors"], gated["thresholds"]["all"]
    failing = {name: scored["ap_50"] for name, scored in gated["per_class"].items() if scored["ap_50"] < 0.5}
    assert list(failing) == ["digit 1"]
    assert walk.figures == [
        *(f"{compared['models'][name]['map']:.4f}" for name in ("old.csv", "new.csv")),
        *difference(comparison),
        f"{compared['mean']['map_50']:.4f}",
        str(errors["class"]["count"]),
        *(f"{errors[kind]['gain']:.4f}" for kind in ("class", "location")),
        str(point["threshold"]),
        *(f"{point['confirmed'][measure]:.1%}" for measure in ("precision", "recall")),
        f"{failing['digit 1']:.4f}",
    ]
    assert max(errors, key=lambda kind: errors[kind]["gain"]) == "class"
    assert (comparison["outcome"], walk.statuses) == ("better", [0, 0, 1])
    assert walk.decision == "Keep the new checkpoint, but do not ship it yet."
    guest(f"/mistakes?kind=detection&v={LINK_VERSION}").sees("page64.png").sees(f"{compared['mean']['map_50']:.4f}")


def test_a_search(follow, guest, tmp_path):
    walk = follow("search")
    today, compared = walk.documents
    (comparison,) = compared["comparison"]
    assert walk.figures == [
        f"{today['mean']['map']:.4f}",
        *(f"{today['groups'][spelling]['mean']['map']:.4f}" for spelling in ("correct", "mistyped")),
        *difference(comparison),
        *(str(comparison[count]) for count in ("wins", "ties", "losses")),
    ]
    assert (comparison["name"], comparison["outcome"], walk.statuses) == ("trigrams.txt", "better", [0, 0])
    assert walk.decision == "Switch to trigrams."
    assert "trigrams.txt" in (tmp_path / "report.html").read_text("utf-8")
    visitor = guest(f"/compare?kind=search&measure=recall@k&k=5&v={LINK_VERSION}").sees(difference(comparison)[0])
    visitor.upload(tmp_path / "queries.jsonl", tmp_path / "corpus.jsonl", role="runs")
    visitor.sees(difference(comparison)[0]).sees("How to")
