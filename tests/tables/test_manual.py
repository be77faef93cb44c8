"""The examples and the limits in the manual are true."""

import re
from dataclasses import asdict
from pathlib import Path

import pytest

from metrics.core.limits import Limits
from metrics.retrieval.read import files as search_files
from metrics.retrieval.read import layouts as pair_layouts
from metrics.scores.read import layouts as score_layouts
from metrics.tables.layouts import Layout
from tests.command import Command
from tests.samples import exactly

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = "".join(page.read_text("utf-8") for page in sorted(DOCS.glob("*.md")))
EXAMPLES = re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)


def headline(document):
    if "threshold" in document:
        return document["threshold"]
    if "map" in document.get("mean", ()):
        return document["mean"]["map"]
    return document["mean"]["macro"]["step"] if "mean" in document else document["results"][0]["ap"]["step"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.split()[2])
def test_example(command, example):
    found, stated = [], []
    for step in re.split(r"(?m)^\$ ", example)[1:]:
        line, _, content = step.partition("\n")
        arguments, _, remark = line.removeprefix("ap-explorer ").partition("#")
        if line.startswith("cat "):
            command.write({line.removeprefix("cat "): content})
        elif remark:
            found.append(headline(command.json(arguments)))
            stated.append(float(remark.split()[-1]))
        else:
            assert command.run(arguments).status == 0
    assert stated
    assert found == exactly(stated)


def test_the_table_of_limits():
    rows = re.findall(r"\| `AP_EXPLORER_(\w+)` \| ([\d,]+) \|", (DOCS / "input-files.md").read_text("utf-8"))
    assert {name.lower(): int(value.replace(",", "")) for name, value in rows} == asdict(Limits())


def test_every_layout_has_an_example(tmp_path, monkeypatch):
    used, fit = set(), Layout.fit

    def recorded(layout, given):
        roles = fit(layout, given)
        used.update([] if roles is None else [layout.name])
        return roles

    monkeypatch.setattr(Layout, "fit", recorded)
    for place, example in enumerate(EXAMPLES):
        test_example(Command(tmp_path / str(place)), example)
    assert used == {layout.name for layout in (*score_layouts.LAYOUTS, *pair_layouts.LAYOUTS, *search_files.LAYOUTS)}
