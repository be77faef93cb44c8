"""Each sentence is true of the state that is on screen, and a report has what the page has."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from metrics import samples
from metrics.core.conventions import CONVENTIONS
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.protocols import Bridge
from metrics.detection.summary.working import Working
from metrics.scores import sentences
from tests.detection import reference
from tests.detection.scenes import data_of, scattered
from tests.ui.test_detection import TRUTH, results

_rng = np.random.default_rng(0)
ROWS = pd.DataFrame({"customer_id": np.arange(1200) // 4, "label": (_rng.random(1200) < 0.3).astype(int)})
ROWS["region"] = _rng.choice(["north", "south", "west"], 1200)
ROWS["score"] = (ROWS["label"] * np.where(ROWS["region"] == "west", -1, 2) + _rng.normal(size=1200)).round(3)
FILE = "rows.csv", ROWS.to_csv(index=False)


def test_the_brief_of_a_segment_names_the_model_and_where_its_threshold_came_from(guest):
    visitor = guest("/mistakes?rule=cost&miss_cost=2&v=3").upload(FILE).click("Show them")
    assert "Lower is better" not in [button.label for button in visitor.app.button]
    visitor.sees("worse than guessing").go("threshold").click("One-page brief")
    visitor.sees("the model 'score' scores").sees("Where 'region' is 'west', that finds")
    visitor.sees("was fixed on all rows of rows.csv. There, it costs least, if a false alarm costs 1 and a miss 2")
    assert "Of all thresholds" not in visitor.text


def test_a_budget_that_the_confirming_rows_exceed(guest):
    rows = ROWS.assign(split=np.where(np.arange(1200) < 400, "validation", "test"))
    visitor = guest("/threshold?rule=budget&budget=100&brief=1&v=3").upload(("rows.csv", rows.to_csv(index=False)))
    validation, test = rows[:400], rows[400:]
    top = validation.nlargest(100, "score")
    alerts = (test["score"] >= top[top["label"] == 1]["score"].min()).sum()
    visitor.sees("was chosen on rows where 'split' is 'validation'. There, it").sees(
        f"it raises {alerts} alerts, which is over"
    )


def test_rows_that_repeat_a_customer_are_not_counted_as_customers(guest):
    text = guest("/threshold?brief=1&rows=customers&v=3").upload(FILE).sees("1,200 customer records").text
    assert "1,200 customers" not in text


@pytest.mark.parametrize("order", [1, -1])
def test_the_first_model_is_the_baseline_and_the_answer_is_about_the_other(guest, order):
    good = ROWS["label"] * 2 + ROWS["score"] / 10
    models = dict(list({"score_good": good, "score_poor": ROWS["score"]}.items())[::order])
    visitor = guest("/compare").upload(("m.csv", ROWS[["label"]].assign(**models).to_csv(index=False)))
    lead = "Yes. score_good is better than score_poor" if order < 0 else "No. score_poor is worse than score_good"
    assert visitor.sees(lead).widget("Baseline", "selectbox").value == next(iter(models))
    assert lead in visitor.report()


def test_an_earlier_link_keeps_the_leader_as_its_baseline(guest):
    models = samples.tumours().series
    leader = max(models, key=lambda one: one.every_ap()["voc10"]).name
    baselines = [guest(f"/compare?data=tumours{v}").widget("Baseline", "selectbox").value for v in ("", "&v=3")]
    assert baselines == [leader, models[0].name]


def test_which_ap_tries_the_means_the_other_classes_and_32_bits(guest):
    classes = samples.digits().series
    labels, scores = (np.column_stack([getattr(one, name) for one in classes]) for name in ("positive", "score"))
    each = average_precision_score(labels, scores, average=None)
    answers = {
        f"{each.mean():.6f}": "Macro mAP, Non-interpolated",
        f"{each[8]:.6f}": f"for the class '{classes[8].name}'",
        repr(float(np.float32(each[0]))): "Non-interpolated",
    }
    for typed, words in answers.items():
        visitor = guest(f"/conventions?data=digits&find={typed}").sees(words)
        assert "may come from other data" not in visitor.text
    assert f"Which AP is {typed}?" in visitor.report()


@pytest.mark.parametrize(
    ("aps", "cause"),
    [
        ({"voc07": 0.85, "voc10": 0.9, "step": 0.89, "coco101": 0.9, "trapezoid": 0.84}, "trapezoid's straight lines"),
        (
            {"voc07": 0.8, "voc10": 0.9, "step": 0.89, "coco101": 0.89, "trapezoid": 0.89},
            "All of it comes from sampling",
        ),
        ({"voc07": 0.91, "voc10": 0.95, "step": 0.9, "coco101": 0.95, "trapezoid": 0.91}, "interpolation"),
    ],
)
def test_a_gap_is_blamed_only_on_what_lies_between_its_two_conventions(aps, cause):
    assert aps.keys() == CONVENTIONS.keys()
    assert cause in sentences.gap(aps)


def test_no_rule_makes_more_than_all_of_a_gap():
    leads = [
        Bridge(boxes, DetectionSettings(start, only_that_iou=True), end).lead
        for boxes in (data_of(*scattered(seed)) for seed in range(3))
        for start in reference.PLAIN_PROTOCOLS
        for end in reference.PLAIN_PROTOCOLS
    ]
    shares = [re.search(r"makes (\S+) of that gap of (\S+):", lead.replace("−", "-")) for lead in leads]
    assert all(0 < float(one[1]) / float(one[2]) < 1 for one in shares if one and one[1] != "all")
    assert any("pull both ways" in lead for lead in leads)


def test_with_no_detections_nothing_is_promised(guest):
    visitor = (
        guest("/mistakes?kind=detection").upload(("d.json", "[]"), TRUTH, role="boxes").sees("every object is missed")
    )
    assert "would raise" not in visitor.text


def test_one_class_of_several_comes_with_their_mean(guest):
    mean = np.mean([average_precision_score(one.positive, one.score) for one in samples.digits().series])
    guest("/?data=digits&convention=step").sees(f"one of 10 classes. mAP, the mean of their APs, is {mean:.4f}")


@pytest.mark.parametrize("protocol", reference.PLAIN_PROTOCOLS)
def test_a_detectors_worked_table_adds_up(protocol):
    found, truth = scattered(1)
    working = Working(data_of(found, truth), DetectionSettings(protocol, label="class 3"))
    table = working.exact_table()
    one_class = truth | {"categories": truth["categories"][:1]}
    if protocol == "coco":
        expected = reference.twelve([one for one in found if one["category_id"] == 3], one_class)[1]
    else:
        ours, theirs = ([one for one in side if one["category_id"] == 3] for side in (found, truth["annotations"]))
        expected = reference.area(list(reference.verdicts(ours, theirs, 0.5, protocol)), len(theirs), protocol)
    assert table["Share of AP"].astype(float).sum() == pytest.approx(expected, abs=1e-9)
    assert float(table["AP so far"].iloc[-1]) == pytest.approx(expected, abs=1e-9)
    assert ("never reached" in table["Why"].iloc[-1]) == (protocol == "yolov5")


def test_the_download_of_mistakes_has_every_column(guest):
    more = {f"note {letter}": letter for letter in "abcdefghijk"}
    visitor = guest("/mistakes").upload(("rows.csv", ROWS.assign(**more).to_csv(index=False))).sees("has more columns")
    assert more.keys() <= set(pd.read_csv(io.BytesIO(visitor.download("All of these, as CSV"))))


def test_a_report_has_the_ranks_of_late_hits(guest):
    run = "".join(f"q Q0 d{rank} {rank} {200 - rank} r\n" for rank in range(1, 151))
    visitor = guest("/table?kind=search").upload(("a.run", run), ("a.qrels", "q 0 d140 1\n"), role="runs")
    assert "1/140" in "".join(visitor.shown())
    assert ">1/140<" in visitor.report()


def test_a_note_on_one_of_two_runs_names_it(guest):
    run = "q1 Q0 a 1 2 r\nq1 Q0 b 2 1 r\n"
    files = ("short.run", run), ("full.run", run + run.replace("q1", "q2")), ("a.qrels", "q1 0 a 1\nq2 0 b 1\n")
    guest("/compare?kind=search").upload(*files, role="runs").sees("short.run: 1 query judged but missing")


def test_blank_frames_are_explained(guest):
    guest("/detection").upload(results(), TRUTH, role="boxes").sees("The frames are blank because")
    assert "The frames are blank" not in guest("/detection").text
