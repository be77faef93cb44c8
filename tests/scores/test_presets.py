"""Each preset against its tool where that can run here, and each snippet by running it."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from mean_average_precision import utils as port
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pytest import approx

import metrics
from metrics.core.identify import identify
from metrics.core.series import Series
from metrics.scores.candidates import score_candidates
from metrics.scores.presets import PRESETS, ROWS_FILE, rows_table, snippet
from metrics.scores.read.roles import ScoreOptions
from tests.reference import Rows, rows
from tests.samples import scores_of


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def printed(code):
    values = []
    exec(code, {"print": values.append})
    (value,) = values
    return value


def check_snippets(data, series, plain):
    for preset in PRESETS.values():
        expected = float(data.aps(preset.counting.ties, preset.counting.grid)[preset.convention])
        assert printed(snippet(preset, series, plain)) == approx(expected), preset.key


@settings(max_examples=40)
@given(rows())
def test_snippets_on_the_saved_rows(data):
    rows_table(data.series()).to_csv(ROWS_FILE, index=False)
    check_snippets(data, data.series(), None)


@pytest.mark.parametrize("total", [None, 1.0])
def test_snippets_reach_full_recall_with_weights_that_round(total):
    series = Rows([1] * 10, list(range(10)), [0.1] * 10, total).series()
    rows_table(series).to_csv(ROWS_FILE, index=False)
    assert [printed(snippet(preset, series, None)) for preset in PRESETS.values()] == approx([1] * len(PRESETS))


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize(
    ("file", "label", "score", "weight"),
    [("a.csv", "label", "score", None), ("it's {a}\\b.csv", "l'étiquette\\n", "p(y={1})'); 1/0 #", "class")],
)
def test_snippets_on_a_plain_file(separator, file, label, score, weight):
    labels, scores = metrics.random_scores(40, prevalence=0.5, decimals=1)
    weights = [0.5, 2, 0, 1] * 10 if weight else None
    columns = {label: np.where(labels, ["None", "none"] * 20, "some"), score: scores} | (
        {weight: weights} if weight else {}
    )
    pd.DataFrame(columns).to_csv(file, sep=separator, index=False)
    read = scores_of({file: Path(file).read_bytes()}, ScoreOptions((label,), (score,), "none", weight))
    assert read.plain is not None
    check_snippets(Rows(labels.tolist(), scores.tolist(), weights), read.series[0], read.plain)


def pycocotools_ap(labels, scores, total):
    """One image with ``total`` objects in a row. A positive is a box on one of them, and a negative is elsewhere."""

    def boxes(places, extras):
        coco = COCO()
        annotations = [
            {"id": index, "image_id": 1, "category_id": 1, "bbox": [20 * x, 0, 10, 10], "area": 100, "iscrowd": 0}
            | extra
            for index, (x, extra) in enumerate(zip(places, extras, strict=True), 1)
        ]
        coco.dataset = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": annotations}
        coco.createIndex()
        return coco

    found = boxes(np.where(labels, labels.cumsum() - 1, -5).tolist(), [{"score": score} for score in scores])
    evaluation = COCOeval(boxes(range(total), [{}] * total), found, "bbox")
    evaluation.params.iouThrs = np.array([0.5])
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][0, :, 0, 0, -1].mean()


@pytest.mark.parametrize("total", [20, 23, 25, 40, 50, 100])
@pytest.mark.parametrize("seed", range(3))
def test_the_pycocotools_preset_agrees_with_pycocotools(seed, total):
    labels, scores = metrics.random_scores(80, seed=seed, prevalence=0.25, decimals=1)
    preset = PRESETS["coco"]
    options = {
        "convention": preset.convention,
        "ties": preset.counting.ties,
        "grid": preset.counting.grid,
        "total_positives": total,
    }
    expected = pycocotools_ap(labels, scores, total)
    assert metrics.average_precision(labels, scores, **options) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_the_python_presets_of_voc_agree_with_a_port_of_the_kit(seed):
    labels, scores = metrics.random_scores(40, seed=seed, prevalence=0.25)
    found = labels[np.argsort(-scores)].cumsum()
    precision, recall = found / np.arange(1, 41), found / 10
    theirs = {
        "voc07py": port.compute_average_precision_with_recall_thresholds(precision, recall, np.arange(0, 1.1, 0.1)),
        "voc10": port.compute_average_precision(precision, recall),
    }
    for key, expected in theirs.items():
        options = {"convention": PRESETS[key].convention, **asdict(PRESETS[key].counting)}
        assert metrics.average_precision(labels, scores, **options) == approx(expected, abs=1e-12)


def test_the_kits_levels_are_matlabs():
    labels, scores = list(map(int, "1110001110000001111")), range(19, 0, -1)
    # Only the level 0.3 is missed: 0 to 0.2 have precision 1, 0.3 to 0.6 have 6/9, and 0.7 to 1 have 10/19.
    expected = (3 + 4 * 6 / 9 + 4 * 10 / 19) / 11
    assert metrics.average_precision(labels, scores, convention="voc07", **asdict(PRESETS["voc07"].counting)) == approx(
        expected
    )
    series = Series("score", np.array(labels) == 1, np.array(scores, float))
    (match,) = identify("0.70654", score_candidates(series)).matches
    assert (match.description, match.used_by) == ("VOC 2007, 11-point, with MATLAB's grid", "VOC kit, 2007")
