"""What a page claims, and what it keeps, once the visitor has pinned, replaced or shared something."""

import pytest

from metrics.scores.units import REPEATS
from tests.samples import TREC_QRELS, TREC_RUN
from tests.ui.test_detection import TRUTH, results

ROWS = "customer_id,split,label,score_a,score_b\n" + "".join(
    f"c{row // 4},{'early' if row % 2 else 'test'},{int(row % 3 == 0)},{row / 50},{(row * 7 % 24) / 30}\n"
    for row in range(24)
)


def test_a_pinned_threshold_is_never_called_held_out(guest):
    visitor = guest("/threshold").upload(("a.csv", ROWS)).click("Pin it")
    visitor.visit.change(choose_on="split=early")
    page = visitor.run().sees("only if it was fixed without looking at them").text
    brief = visitor.click("One-page brief").sees("If they helped to fix the threshold").text
    assert not any(claim in page + brief for claim in ("no part in choosing", "Confirmed on"))


def test_a_file_with_the_same_columns_keeps_the_model_and_unit(guest):
    visitor = guest("/threshold").upload(("a.csv", ROWS)).choose("Model", "score_b")
    visitor.upload(("a.csv", ROWS.rpartition("c5")[0])).sees("a.csv: score_b · 23 rows").sees("the rows grouped by")
    visitor.upload(("b.csv", "label,score\n1,2\n0,1\n"))
    assert (visitor.visit.view.model, visitor.visit.view.unit) == ("", "")


def test_the_brief_does_not_claim_a_target_that_is_out_of_reach(guest):
    visitor = guest("/threshold?rule=precision&brief=1").upload(("a.csv", "label,score\n0,4\n1,3\n0,2\n1,1\n"))
    assert "while at least 80%" not in visitor.sees("No threshold meets the target").text


def test_the_warning_about_repeated_ids_travels_without_their_column(guest):
    visitor = guest("/threshold").upload(("a.csv", ROWS)).click("No grouping")
    assert "customer_id" not in guest(visitor.link()).sees(REPEATS).text
    assert REPEATS in visitor.report()
    visitor.click("One-page brief").sees(REPEATS)


def test_own_words_stay_out_of_other_data_and_its_links(guest):
    visitor = guest("/?rows=patients").upload(("a.csv", "label,score\n1,2\n0,1\n"))
    visitor.go("compare").click("Show a sample instead").sees("569 rows")
    assert "patients" not in visitor.link() + visitor.go("detection").link()
    assert "patients" not in visitor.address
    visitor.go("", "scores").sees("2 patients")


@pytest.mark.parametrize(
    ("query", "axis"),
    [("chart=roc", "False positive rate"), ("chart=measures", "F1"), ("kind=detection", "Confidence threshold")],
)
def test_the_saved_figure_is_the_chart_on_screen(guest, query, axis):
    assert f">{axis}<" in guest(f"/threshold?{query}").share().download("As SVG").decode()


def test_a_corrected_run_is_shown_and_runs_ask_for_their_judgments(guest):
    visitor = guest("/retrieval").upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS), role="runs")
    visitor.upload(("run.txt", TREC_RUN.partition("\n")[2]), role="runs").sees("run (2).txt ·")
    guest("/retrieval").upload(("a", TREC_RUN), ("b", TREC_RUN), role="runs").sees("all look like runs")


def test_detectors_of_other_pictures_are_not_kept_together(guest):
    truth = ("t.csv", "image,class,xmin,ymin,xmax,ymax\nz.jpg,owl,1,1,9,9\n")
    found = ("f.csv", "image,class,score,xmin,ymin,xmax,ymax\nz.jpg,owl,0.9,1,1,9,9\n")
    visitor = guest("/detection").upload(results(), TRUTH, role="boxes").upload(found, truth, role="boxes")
    visitor.click("Keep both").sees("Both cannot be kept").sees("f.csv · 1 image")
