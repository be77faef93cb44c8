"""Matches as data, slices, merged classes, thresholds for each class, regressions and the accumulator."""

import io
import json
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, precision_recall_curve

from metrics import DetectionAccumulator, InputError, compare_detectors, evaluate_detections
from metrics.core.columns import UserColumns
from metrics.detection.data import Detectors, ImageMetadata
from metrics.detection.exporting import as_data_set, as_results
from metrics.detection.protocols import PROTOCOLS
from metrics.detection.resampling import _student, resampled
from metrics.detection.simulated import Faults, simulate
from metrics.detection.simulated_shapes import with_shape
from metrics.detection.slices import _influences, search_slices
from metrics.detection.verdicts import judge
from tests.detection import reference
from tests.detection.scenes import scattered

COCO = PROTOCOLS["coco"]
SHAPES = ("box", "mask", "keypoints", "rotated")
TRUTH = """image,class,xmin,ymin,xmax,ymax
a.jpg,cat,0,0,10,10
a.jpg,cat,50,50,60,60
b.jpg,dog,0,0,10,10
c.jpg,cat,0,0,10,10
"""
FOUND = """image,class,score,xmin,ymin,xmax,ymax
a.jpg,cat,0.912345678901234,0,0,10,9
a.jpg,cat,0.8,0,0,10,8
b.jpg,cat,0.7,0,0,10,10
c.jpg,cat,0.6,0,0,10,3
c.jpg,dog,0.5,80,80,90,90
"""
FILES = {"t.csv": TRUTH, "f.csv": FOUND, "m.csv": "image,light\na.jpg,day\nb.jpg,night\nc.jpg,night\n"}
RUN = "detection f.csv --truth t.csv"


def frame(text):
    return pd.read_csv(io.StringIO(text))


def as_coco(data):
    return json.loads(as_results(data)), json.loads(as_data_set(data))


def with_columns(data, unit="", **columns):
    columns = UserColumns.of({name: pl.Series(values) for name, values in columns.items()})
    return replace(data, metadata=ImageMetadata(columns, unit))


def without(data, is_dropped):
    return replace(data, detections=data.detections.take(np.flatnonzero(~is_dropped)))


def test_matches_have_each_outcome_and_every_digit(command):
    command.json(f"{RUN} --matches out.csv", FILES)
    table = pd.read_csv(command.folder / "out.csv")
    assert table[["image", "outcome", "error"]].fillna("").to_numpy().tolist() == [
        ["a.jpg", "TP", ""],
        ["a.jpg", "FP", "duplicate"],
        ["a.jpg", "FN", "missed"],
        ["b.jpg", "FP", "class"],
        ["b.jpg", "FN", "localisation or class"],
        ["c.jpg", "FP", "location"],
        ["c.jpg", "FP", "background"],
        ["c.jpg", "FN", "localisation or class"],
    ]
    assert table["iou"].dropna().tolist() == pytest.approx([9 / 10, 8 / 10, 1, 3 / 10, 0])
    assert table["score"][0] == 0.912345678901234
    assert table["object_class"][3] == "dog"


def test_a_threshold_turns_a_find_into_a_miss_in_both_tables():
    result = pickle.loads(pickle.dumps(evaluate_detections(frame(FOUND), frame(TRUTH), at=0.95)))
    assert Counter(result.matches["outcome"]) == {"ignored": 5, "FN": 4}
    assert result.per_image["fn"].to_dict() == {"a.jpg": 2, "b.jpg": 1, "c.jpg": 1}
    assert result.per_image["precision"].isna().all()


@pytest.mark.parametrize("seed", range(3))
def test_slices_merges_and_sizes_equal_pycocotools_on_edited_files(seed):
    found, truth = scattered(seed)
    truth["images"] = [image | {"site": "ab"[image["id"] % 2]} for image in truth["images"]]

    def expected(edit):
        ours, theirs = ([new for new in map(edit, side) if new] for side in (found, truth["annotations"]))
        return reference.twelve(ours, truth | {"annotations": theirs})

    odd = expected(lambda one: one["image_id"] % 2 and one)[0]
    assert evaluate_detections(found, truth, by="site").groups["b"]["mean"]["map"] == pytest.approx(odd)
    assert evaluate_detections(found, truth, where="site!=a").mean["map"] == pytest.approx(odd)
    first, second, *_ = truth["categories"]
    merged = expected(lambda one: one | {"category_id": first["id"]} if one["category_id"] == second["id"] else one)
    result = evaluate_detections(found, truth, merge={"both": [first["name"], second["name"]]})
    assert result.mean["map"] == pytest.approx(merged[0])
    ignored = expected(lambda one: one["category_id"] != first["id"] and one)[0]
    assert evaluate_detections(found, truth, ignore_class=first["name"]).mean["map"] == pytest.approx(ignored)
    as_one = expected(lambda one: one | {"category_id": first["id"]})[0]
    assert evaluate_detections(found, truth, class_agnostic=True).mean["map"] == pytest.approx(as_one)
    # More ranges than the matcher takes at once, of which the last is COCO's large.
    sizes = evaluate_detections(found, truth, sizes=(1, 2, 3, 4, 5, 32, 96)).sizes
    theirs = [np.nan if value == -1 else value for value in reference.twelve(found, truth)[4:6]]
    assert [size["map"] for size in sizes[-2:]] == pytest.approx(theirs, nan_ok=True)


@pytest.mark.parametrize(
    "text", ["Image;Light\nA;day\nimg/b.png;night\n\nc;night\n", "file\tlight\nc.jpg\tnight\nb.jpg\tNIGHT\n"]
)
def test_metadata_joins_under_any_usual_spelling(command, text):
    assert command.json(f"{RUN} --metadata m.csv --where light=night", FILES | {"m.csv": text})["images"] == 2


def test_metadata_can_go_by_cocos_ids():
    truth = {
        "images": [{"id": 1, "file_name": "2.jpg"}, {"id": 2, "file_name": "1.jpg"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}],
    }
    table = pd.DataFrame({"image_id": [1, 2], "site": ["x", "y"]})
    assert evaluate_detections([], truth, metadata=table).per_image["site"].to_dict() == {"2.jpg": "x", "1.jpg": "y"}


@pytest.mark.parametrize(
    ("options", "metadata", "words"),
    [
        ("--by light", None, "--metadata"),
        ("--by site", "image,light\na.jpg,day\n", "The images' metadata has 'light'"),
        ("--where light=dusk", "image,light\na.jpg,day\n", "'dusk'"),
        ("", "image,light\nx.jpg,day\n", "names none of the images"),
        ("", "image,light\na.jpg,day\na.jpg,night\n", "m.csv, line 3"),
        ("--choose-on light=day", "image,light\na,day\nb,day\nc,day\n", "others confirm"),
        ("--merge cat,cow=pet", None, "no class 'cow'"),
        ("--merge cat,dog", None, "A,B=NAME"),
        ("--ignore-class cat --ignore-class dog", None, "Every class"),
        ("--sizes 32,16", None, "rising"),
        ("--at 0.5 --precision 0.9", None, "not both"),
        ("--matches t.csv", None, "one of the files to read"),
        ("--review .", None, "not an empty folder"),
        ("--review out", None, "--image-size"),
    ],
)
def test_refusals(command, options, metadata, words):
    given = f"--metadata m.csv {options}" if metadata else options
    assert words in command.refusal(f"{RUN} {given}", FILES | {"m.csv": metadata or ""})


def test_without_classes_their_names_need_not_agree(command):
    files = {"t.csv": TRUTH, "f.csv": "image,score,xmin,ymin,xmax,ymax\nb.jpg,0.7,0,0,10,10\n"}
    assert command.json(f"{RUN} --class-agnostic", files)["mean"]["map"] == pytest.approx(26 / 101)


def test_a_split_in_the_metadata_is_followed(command):
    files = FILES | {"m.csv": "image,split\na.jpg,val\nb.jpg,train\nc.jpg,test\n"}
    document = command.json(f"{RUN} --metadata m.csv --beta 1", files)
    chosen = document["thresholds"]["all"]
    assert document["images"] == 2
    assert (chosen["chosen"]["tp"], chosen["confirmed"]["tp"], chosen["confirmed"]["fn"]) == (1, 0, 1)
    assert command.json(f"{RUN} --metadata m.csv --as-is")["images"] == 3


def test_an_images_influence_is_the_derivative_of_ap():
    data = simulate(30, 1, Faults())
    protocol = COCO.at(0.5)
    verdicts = judge(data, protocol)
    label, images, _, influence = next(_influences(data, protocol))
    rows = verdicts.of(label)

    def weighted_ap(weights):
        own = weights[verdicts.ranked.image[rows]]
        objects = weights[data.truth.image[data.truth.label == label]].sum()
        is_tp = verdicts.is_tp[rows]
        return average_precision_score(is_tp, -rows, sample_weight=own) * (own @ is_tp) / objects

    slopes = [(weighted_ap(1 + 1e-6 * (np.arange(30) == image)) - weighted_ap(np.ones(30))) / 1e-6 for image in images]
    assert influence / verdicts.totals[label] == pytest.approx(slopes, abs=1e-6)


def test_a_weak_slice_is_named_and_sound_ones_are_not():
    altitude = np.arange(240) % 8 * 10 + 60
    data = with_columns(simulate(240, 2, Faults()), altitude=altitude, light=["day", "night", "dusk"] * 80)
    assert search_slices(data, COCO).weak == []
    found = data.detections
    is_dropped = (found.label == 1) & (altitude[found.image] >= 110) & (np.arange(len(found)) % 4 > 0)
    (gap,) = search_slices(without(data, is_dropped), COCO).weak
    assert (gap.name, str(gap.condition)) == ("square", "altitude>=110")


def test_copies_of_one_frame_count_once_when_their_video_is_known():
    found, truth = as_coco(simulate(30, 3, Faults()))
    worse = found[::2]

    def repeated(records, key):
        return [one | {key: 30 * copy + one[key]} for copy in range(5) for one in records]

    frames = [{"id": number, "video": number % 30} for number in range(150)]
    objects = [one | {"id": number} for number, one in enumerate(repeated(truth["annotations"], "image_id"), 1)]
    longer = truth | {"images": frames, "annotations": objects}
    both = {"old": repeated(found, "image_id"), "new": repeated(worse, "image_id")}

    def width(detections, truth, **options):
        low, high = compare_detectors(detections, truth, **options).comparison[0]["interval"]
        return high - low

    once = width({"old": found, "new": worse}, truth)
    assert width(both, longer) == pytest.approx(once, rel=0.15)
    assert width(both, longer, unit="none") == pytest.approx(once / 5**0.5, rel=0.2)


def test_each_classs_threshold_is_scikit_learns_and_is_confirmed_on_the_other_images():
    data = with_columns(simulate(120, 4, Faults()), half=["x", "y"] * 60)
    result = evaluate_detections(*as_coco(data), precision=0.9, per_class=True, choose_on="half=x")
    table = evaluate_detections(*as_coco(data)).matches.dropna(subset="score")
    chooses = table["image"].map(data.images.index) % 2 == 0
    for name in data.classes:
        own = table[chooses & (table["class"] == name)]
        precision, recall, cuts = precision_recall_curve(own["outcome"] == "TP", own["score"])
        best = recall[:-1][precision[:-1] >= 0.9].max()
        cut = cuts[(precision[:-1] >= 0.9) & (recall[:-1] == best)].max()
        kept = Counter(table["outcome"][~chooses & (table["class"] == name) & (table["score"] >= cut)])
        found = result.thresholds[name]
        assert (found["threshold"], found["confirmed"]["tp"], found["confirmed"]["fp"]) == (cut, kept["TP"], kept["FP"])


def test_a_class_that_cannot_reach_its_target_is_said_exported_and_fails_a_gate(command):
    done = command.run(f"{RUN} --precision 0.9 --per-class --thresholds out.json --brief b.html --fail-under 0", FILES)
    assert done.status == 1
    assert "'dog' cannot reach 90% precision" in done.err
    exported = json.loads((command.folder / "out.json").read_text())
    assert (exported["thresholds"]["cat"], "dog" in exported["target_missed"]) == (0.912345678901234, True)
    assert "Do not ship" in (command.folder / "b.html").read_text()


@pytest.mark.parametrize("freedom", [4, 9, 30, 500])
@pytest.mark.parametrize("tail", [0.025, 0.001])
def test_students_t(freedom, tail):
    assert _student(stats.norm.isf(tail), freedom) == pytest.approx(stats.t.isf(tail, freedom), rel=0.04)


def test_with_one_class_its_spread_is_that_of_map():
    models = [simulate(60, 5, Faults(), name, luck) for luck, name in enumerate("ab")]
    models = [replace(data, truth=data.truth.take(np.flatnonzero(data.truth.label == 0))) for data in models]
    resamples = resampled(Detectors(tuple(models)), COCO)
    assert resamples.classes.errors[0, 1, 0] == pytest.approx(np.diff(resamples.draws).std())


@pytest.mark.parametrize("shape", SHAPES)
def test_a_regression_in_one_class_fails_among_several_checkpoints(command, shape):
    old = simulate(60, 6, Faults())
    old = old if shape == "box" else with_shape(old, shape, Faults(), 6)
    old = with_columns(old, light=["day", "night"] * 30)
    new = without(old, (old.detections.label == 0) & (old.detections.image % 3 > 0))
    files = {"old.json": as_results(old), "same.json": as_results(old), "new.json": as_results(new)}
    files |= {"t.json": as_data_set(old), "sigmas.txt": " ".join(map(str, getattr(old.geometry, "sigmas", None) or ()))}
    options = f"--truth t.json --shape {shape} --fail-if class-worse --json"
    options += " --sigmas sigmas.txt" if shape == "keypoints" else ""
    more = "--by light --sizes 50 --per-class --matches m.csv --brief b.html --review out --image-size 640x480"
    done = command.run(f"detection old.json same.json new.json {options} {more}", files)
    assert done.status == 1, done.err
    same, worse = json.loads(done.out)["comparison"]
    assert {one["outcome"] for one in same["per_class"].values()} == {"identical"}
    assert [name for name, one in worse["per_class"].items() if one["outcome"] == "worse"] == ["circle"]
    assert "Do not ship" in (command.folder / "b.html").read_text()
    _, *by_class = json.loads(done.out)["thresholds"].values()
    assert Counter(pd.read_csv(command.folder / "m.csv")["outcome"])["TP"] == sum(
        one["chosen"]["tp"] for one in by_class
    )
    assert command.run(f"detection old.json same.json {options}").status == 0


def test_a_rare_class_that_is_no_longer_reported_is_worse():
    old = simulate(60, 6, Faults())
    is_kept = (old.truth.label > 0) | (old.truth.image < 3)
    old = replace(old, truth=old.truth.take(np.flatnonzero(is_kept)))
    new = replace(without(old, old.detections.label == 0), name="new")
    resamples = resampled(Detectors((old, new)), COCO)
    assert resamples.classes.units[0] <= 3
    assert resamples.class_differences("new", old.name)["circle"].outcome == "worse"


def test_class_worse_is_refused_for_scores(command):
    assert "for detectors" in command.refusal("ap s.csv --baseline b --fail-if class-worse")


def test_flat_has_each_class():
    result = evaluate_detections(frame(FOUND), frame(TRUTH), protocol="voc10")
    assert (result.flat()["ap_cat"], result.flat()["ap_dog"]) == (pytest.approx(1 / 3), 0)


def test_the_accumulator_copies_its_batches_and_survives_a_faulty_one():
    accumulator = DetectionAccumulator(shape="mask")
    masks = np.zeros((1, 20, 20), bool)
    masks[0, :10, :10] = True
    truth = [{"masks": masks.copy(), "labels": [0]}]
    accumulator.update([{"masks": masks, "labels": [0], "scores": [0.5]}], truth)
    masks[:] = ~masks  # as a loop reuses its buffer
    with pytest.raises(InputError, match="scores"):
        accumulator.update([{"masks": masks, "labels": [0], "scores": [1, 2]}], truth)
    accumulator.update([{"masks": masks, "labels": [0], "scores": [0.9]}], truth)
    assert accumulator.compute().mean["map"] == pytest.approx(51 / 101 / 2)
    accumulator.reset()
    with pytest.raises(InputError, match="nothing to score"):
        accumulator.compute()
    with pytest.raises(TypeError):
        DetectionAccumulator(protocl="coco")
