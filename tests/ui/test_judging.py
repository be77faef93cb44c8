"""Judging in the app, chunk maps, and segments of the queries."""

import json

from metrics.retrieval.kind import RETRIEVAL
from tests.retrieval.test_judging import FILES

RUNS = [(name, FILES[name]) for name in ("old.txt", "new.txt", "qrels.txt")]


def test_judgments_count_on_every_page_and_can_be_undone(guest):
    visitor = guest("/compare?kind=search&v=3").upload(*RUNS, role="runs").click("Judge those that matter most")
    visitor.click("Relevant").click("Skip").sees("No unjudged result is left").click("Undo").click("Not relevant")
    assert visitor.download("All judgments, with yours") == b"q1 0 a 1\nq1 0 -b 1\nq1 0 c 0\n"
    visitor.click("Done").sees("2 judgments of yours").sees("0.8333")
    guest(visitor.link()).sees("0.8333")
    visitor.upload(("third.txt", "q1 Q0 c 1 2.5 x\n"), role="runs").sees("2 judgments of yours")


def test_passages_that_are_their_own_ids_come_back_as_they_were(guest):
    run = json.dumps({"how do bees dance": {"a waggle dance": 2.5, "a round dance": 1.5}})
    qrels = json.dumps({"how do bees dance": {"a round dance": 1}})
    visitor = guest("/retrieval").upload(("run.json", run), ("qrels.json", qrels), role="runs")
    visitor.click("Judge those that matter most").sees("a waggle dance").click("Relevant")
    expected = {"how do bees dance": {"a round dance": 1, "a waggle dance": 1}}
    assert json.loads(visitor.download("All judgments, with yours")) == expected


def test_a_chunk_map_and_filled_in_pairs_are_known_by_their_headers(guest):
    run = ("run.txt", "q1 Q0 c1 1 3.5 x\nq1 Q0 c2 2 2.5 x\nq1 Q0 c3 3 1.5 x\n")
    visitor = guest("/retrieval").upload(run, RUNS[2], role="runs")
    visitor.upload(("map.csv", "chunk_id,doc_id\nc1,x\nc2,x\nc3,a\n"), role="runs").sees("Its AP is 0.5000")
    visitor.upload(("filled.csv", "query_id,doc_id,grade,priority\nq1,x,1,0.5\n"), role="runs").sees("Its AP is 1.0000")


def test_a_link_has_the_queries_column_only_from_the_page_that_shows_it(guest):
    files = {
        "run.json": json.dumps({f"q{n}": {"a": 1.5, "b": n % 2 * 2 + 0.5} for n in range(30)}),
        "qrels.json": json.dumps({f"q{n}": {"a": 1} for n in range(30)}),
        "queries.csv": "id,text,topic,team\n" + "".join(f"q{n},why so,{'xy'[n % 2]},t{n % 3}\n" for n in range(30)),
    }
    visitor = guest("/classes?kind=search&v=3").upload(*files.items(), role="runs").sees("Where 'topic' is 'y'")
    reader = guest(visitor.link()).sees("Where 'topic' is 'y'")
    assert reader.visit.kind_state(RETRIEVAL).linked.query_columns.columns == ["", "topic"]
    assert not guest(visitor.go("retrieval").link()).visit.kind_state(RETRIEVAL).linked.query_columns.width
