"""Nothing of the user's is destroyed by an output, and none of it leaves in a link, a report or an address unasked."""

import base64
import errno
import os
import socket
import tempfile
import zlib
from urllib.parse import parse_qs, urlsplit

import pytest

import metrics
from tests.doubted import KEYS, QRELS, ROWS, TRUTH, WEAK, csv, detections, run

FILES = {"a.csv": csv(ROWS), "b.csv": csv(ROWS), "d.json": detections(), "t.json": TRUTH, "images/1.png": "an image"}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("threshold a.csv --mistakes a.csv", "one of the files to read"),
        ("threshold a.csv --mistakes images/../a.csv", "one of the files to read"),
        ("threshold a.csv --mistakes link.csv", "one of the files to read"),
        ("threshold a.csv --brief b.csv", "not an HTML file"),
        ("threshold a.csv --brief r.html --report r.html", "Two outputs"),
        ("ap --report a.csv b.csv", "not an HTML file"),
        ("ap missing.csv --report nowhere/r.html", "its folder does not exist"),
        ("ap a.csv --report images", "is a folder"),
        ("detection d.json --truth t.json --report t.json", "one of the files to read"),
        ("detection d.json --truth t.json --images images --figure images/1.png", "one of the files to read"),
        ("retrieval a.csv --qrels b.csv --report b.csv", "one of the files to read"),
        ("counts a.csv --label label --score score -o t.json", "not a CSV file"),
    ],
)
def test_no_output_replaces_an_input_or_a_file_of_another_type(command, arguments, reason):
    command.write(FILES)
    (command.folder / "link.csv").symlink_to("a.csv")
    assert reason in command.refusal(arguments)
    assert {name: (command.folder / name).read_text() for name in FILES} == FILES


def test_python_is_as_careful(tmp_path):
    (data := tmp_path / "a.csv").write_text(csv(ROWS))
    with pytest.raises(metrics.InputError, match="not an HTML file"):
        metrics.write_report(ROWS, path=data)
    assert data.read_text() == csv(ROWS)


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_the_old_file_stays_until_the_new_one_is_whole(command, monkeypatch, fault):
    command.write({"a.csv": csv(ROWS), "out.csv": "earlier"})
    (command.folder / "out.csv").chmod(0o600)

    def fail(descriptor):
        raise fault

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", fail)
        assert command.run("threshold a.csv --mistakes out.csv").status
    assert {path.name: path.read_text() for path in command.folder.iterdir()}.keys() == {"a.csv", "out.csv"}
    assert (command.folder / "out.csv").read_text() == "earlier"
    assert command.run("threshold a.csv --mistakes out.csv").status == 0
    assert "false alarm" in (command.folder / "out.csv").read_text()
    assert (command.folder / "out.csv").stat().st_mode & 0o777 == 0o600


def inside(link):
    """A link's settings, and the data that it holds."""
    packed = parse_qs(urlsplit(link).query)["d"][0].partition(".")[2]
    return link + zlib.decompress(base64.urlsafe_b64decode(packed + "==")).decode(errors="replace")


OWN_IDS = {
    "rag.jsonl": '{"query": "is the secret safe", "retrieved_ids": ["c4", "c3", "c1"], "relevant_ids": ["c1"]}\n'
    '{"query": "a secret with no answer", "retrieved_ids": ["c4"], "relevant_ids": []}\n',
    "reranked.csv": "query,passage,score,label\nq1,the secret is out,0.9,0\nq1,a secret kept,0.4,1\n",
    "lists.csv": "query,label,top1,top2\nmy secret cat,cat,dog,cat\n",
}


@pytest.mark.parametrize("name", OWN_IDS)
def test_a_text_that_is_its_own_id_leaves_only_when_asked(command, guest, name):
    done = command.run(f"retrieval {name} --markdown --report r.html", {name: OWN_IDS[name]})
    assert done.status == 0
    assert "secret" not in done.out + (command.folder / "r.html").read_text()
    command.run(f"retrieval {name} --report r.html --embed-texts")
    assert "secret" in (command.folder / "r.html").read_text()
    visitor = guest("/retrieval").upload((name, OWN_IDS[name]), role="runs").click("Worst query").sees("secret")
    assert "secret" not in visitor.address + inside(visitor.link()) + visitor.report()
    visitor.widget("Put the texts of queries and documents in the link and the report", "checkbox").check()
    guest(visitor.link()).sees("secret")


def test_the_numbers_keep_the_users_own_ids(command, tmp_path):
    document = command.json("retrieval rag.jsonl --report r.html", OWN_IDS)
    assert list(document["per_query"]) == ["is the secret safe", "a secret with no answer"]
    result = metrics.evaluate_run({"is the secret safe": {"a": 1}}, {"is the secret safe": {"a": 1}})
    assert "secret" not in metrics.write_report(result, path=tmp_path / "p.html").read_text()


def test_a_link_carries_only_the_run_or_model_on_screen(guest):
    runs = [
        (f"{name}.txt", run(lambda doc, rank, name=name: f"{doc}{name * (rank == 4)} {rank} {9 - rank}"))
        for name in ("ours", "secret")
    ]
    visitor = guest("/retrieval").upload(*runs, ("qrels.txt", QRELS), role="runs").sees("ours.txt ·")
    assert "secret" not in inside(visitor.link())
    assert "secret" in inside(visitor.go("compare").link())
    visitor = guest().upload(("a.csv", csv(ROWS.head(40), secret_score=WEAK[:40])))
    assert "secret" not in inside(visitor.link())


def test_a_unit_travels_as_numbers(guest):
    rows = ROWS.head(40).assign(email=[f"secret{key % 15}@example.org" for key in KEYS[:40]])
    visitor = guest().upload(("a.csv", csv(rows))).sees("grouped by 'email'")
    assert "secret" not in inside(link := visitor.link())
    assert guest(link).shown() == visitor.shown()


def test_nothing_typed_or_loaded_enters_the_address(guest):
    visitor = guest("/mistakes").upload(("a.csv", csv(ROWS.head(20), secret_town="Secretville")))
    visitor.visit.change(by="secret_town", group="Secretville", title="A secret", where="secret_town=Secretville")
    visitor.type("Search", "secretv")
    links = [str(link.proto) for link in visitor.app.get("page_link")]
    assert "secret" not in f"{visitor.address} {links}".lower()
    assert "having=secretv" in visitor.link()
    assert "having" not in visitor.address


def test_explore_writes_no_data_to_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(metrics.InputError, match="is taken"):
        metrics.explore(ROWS, port=taken.getsockname()[1], browser=False)
    app = metrics.explore(ROWS, browser=False)
    try:
        assert list(tmp_path.iterdir()) == []
    finally:
        app.stop()
