"""The second upload: what it replaces, what it keeps, and what it must not inherit."""

import pandas as pd

from tests.samples import CLASSES, CSV, TREC_QRELS, TREC_RUN, VECTOR_MAP, VECTORS, rows

PERFECT = "label,score\n" + rows("{y},{y}")


def test_a_widget_of_the_file_before_cannot_reach_the_next(guest):
    """A slow browser reports the old column picker's value along with the new file."""
    visitor = guest("/table?convention=step").upload(("a.csv", CSV))
    old = visitor.widget("Score", "multiselect")
    old.set_value(["score"])
    visitor.upload(("a.csv", "label,distance\n" + rows("{y},{r}"))).sees("AP is 0.7222")
    new = visitor.widget("Score", "multiselect")
    assert (new.value, visitor.callouts("error")) == (["distance"], [])
    assert new.id != old.id


def test_the_query_of_the_run_before_is_forgotten(guest):
    visitor = guest("/retrieval").upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS), role="runs")
    visitor.click("Worst query")
    assert "query=q2" in visitor.link()
    visitor.upload(
        *((n, t.replace("q", "t")) for n, t in (("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS))), role="runs"
    )
    assert "q2" not in visitor.text
    assert "query=" not in visitor.link()


def test_a_file_of_the_same_name_says_what_it_replaced_and_both_can_stay(guest):
    visitor = guest("/compare?convention=step").upload(("p.csv", CSV)).upload(("p.csv", PERFECT))
    visitor.sees("This replaced 'p.csv'").click("Keep both").sees("p (2).csv").sees("0.7222").sees("1.0000")
    visitor.click("Remove").go("table").sees("AP is 1.0000")
    assert "p.csv" not in visitor.text
    visitor.click("Remove").sees("Tumour sample")
    assert not visitor.visit.has_own_data


def test_new_judgments_keep_the_run_and_a_second_run_keeps_the_first(guest):
    visitor = guest("/retrieval").upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS), role="runs").sees("0.5833")
    visitor.upload(("new.txt", "q1 0 c 1\nq2 0 d 1\n"), role="runs").sees("0.6667")  # the mean of 1/3 and 1
    visitor.sees("run.txt run").sees("new.txt judgments").sees("This replaced 'qrels.txt'")
    visitor.upload(("run.txt", "q1 Q0 c 1 2 x\nq2 Q0 d 1 2 x\n"), role="runs").sees("run (2).txt run")
    visitor.go("compare").sees("0.6667").sees("1.0000")


def test_embeddings_with_their_own_labels_leave_the_last_labels_behind(guest):
    vectors = pd.DataFrame(VECTORS, columns=["x0", "x1"])
    visitor = guest("/retrieval").click("Use embeddings instead")
    visitor.upload(("v.csv", vectors.to_csv(index=False)), role="vectors")
    visitor.upload(("l.csv", "label\nx\ny\nx\ny\ny\n"), role="labels")
    assert f"{VECTOR_MAP:.4f}" not in visitor.text
    visitor.upload(("w.csv", vectors.assign(label=CLASSES).to_csv(index=False)), role="vectors")
    visitor.sees(f"{VECTOR_MAP:.4f}").sees("This replaced 'v.csv', 'l.csv'")
