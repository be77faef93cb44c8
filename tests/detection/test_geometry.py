"""A new geometry is one declaration. This one is intervals on a line, and nothing else knows of it."""

from dataclasses import dataclass, replace
from urllib.parse import unquote

import numpy as np
import pytest

from metrics.core.errors import InputError
from metrics.detection.bridge import bridge
from metrics.detection.confusion import NONE, confusion
from metrics.detection.data import DetectionData, Detections, Detectors, GroundTruth
from metrics.detection.errors import errors
from metrics.detection.evaluation import evaluate, map_of
from metrics.detection.geometry import GEOMETRIES
from metrics.detection.geometry.boxes import Boxes
from metrics.detection.geometry.declaration import Geometry, Shapes
from metrics.detection.kind import DETECTION
from metrics.detection.protocols import PROTOCOLS, SizeRange
from metrics.detection.resampling import resampled
from metrics.detection.summary.base import DetectionSettings
from metrics.detection.summary.mistakes import DetectionMistakes
from metrics.detection.summary.overview import Overview
from metrics.packing import require
from metrics.present.drawing import Drawing, Stroke
from metrics.present.report import report
from metrics.share_payload import SharePayload, pack, unpack


@dataclass
class Intervals(Shapes):
    """Stored as a plain list of (start, end), which is not an array."""

    ends: list

    def __len__(self):
        return len(self.ends)

    def take(self, rows):
        return Intervals([self.ends[row] for row in rows])

    @classmethod
    def concatenate(cls, parts):
        return cls([ends for part in parts for ends in part.ends])

    @property
    def nbytes(self):
        return 16 * len(self)

    def area(self):
        return np.array([end - start for start, end in self.ends], float)

    def bounds(self):
        return np.array([(start, 0, end, 1) for start, end in self.ends], float).reshape(-1, 4).T

    def identity(self):
        return np.array(self.ends, float).reshape(-1, 2).T

    def drawing(self, row):
        points = [(x, 10) for x in self.ends[row]]
        return Drawing.of(Stroke("line", points), Stroke("dots", points))

    def cell_text(self, row):
        return "{:g} to {:g}".format(*self.ends[row])


@dataclass(frozen=True)
class IntervalGeometry(Geometry):
    key = "interval"

    def overlap(self, detections, truth, pairs, rules):
        start, end = detections.take(pairs.detection).identity()
        true_start, true_end = truth.take(pairs.truth).identity()
        shared = (np.minimum(end, true_end) - np.maximum(start, true_start)).clip(0)
        union = (end - start) + (true_end - true_start) - shared
        return shared / np.where(pairs.is_crowd, end - start, union)

    def pack(self, writer, shapes):
        return {"ends": writer.column(np.array(shapes.ends, float))}

    def unpack(self, reader, entries, count):
        ends = reader.numbers(entries["ends"], "f").reshape(count, 2)
        require((ends[:, 0] < ends[:, 1]).all())
        return Intervals(ends.tolist())


@dataclass(frozen=True)
class NearnessGeometry(IntervalGeometry):
    """As with poses, two can match though their bounds do not meet, by a constant and the object's stated area."""

    sigma: float
    key = "nearness"

    def can_overlap_apart(self, rules):
        return True

    def overlap(self, detections, truth, pairs, rules):
        gaps = detections.take(pairs.detection).identity() - truth.take(pairs.truth).identity()
        return np.exp(-np.abs(gaps).max(axis=0) / (self.sigma * pairs.truth_area))

    def pack_constants(self, writer):
        return {"sigma": writer.column(np.array([self.sigma]))}

    @classmethod
    def unpack_constants(cls, reader, entries):
        (sigma,) = reader.numbers(entries["sigma"], "f", low=1e-9)
        return cls(sigma)


INTERVALS = IntervalGeometry()
SPEECH = 0
MUSIC = 1
OBJECTS = [(SPEECH, 0, 10), (SPEECH, 20, 30), (SPEECH, 40, 50), (MUSIC, 60, 80), (MUSIC, 85, 90)]
DETECTIONS = [
    (SPEECH, 0, 10, 0.9),  # a true positive
    (SPEECH, 1, 10, 0.8),  # a duplicate
    (SPEECH, 20, 28, 0.7),  # a true positive, with an IoU of 0.8
    (SPEECH, 40, 43, 0.6),  # too loose, with an IoU of 0.3
    (SPEECH, 60, 80, 0.5),  # on music
    (MUSIC, 92, 100, 0.4),  # on nothing
    (MUSIC, 60, 75, 0.3),  # a true positive, with an IoU of 0.75
]
# Speech finds 2 of its 3 objects, at precisions of 1 and 2/3. Music finds 1 of its 2, at a precision of 1/2.
ALL_POINT_MAP = ((1 + 2 / 3) / 3 + (1 / 2) / 2) / 2
# Of the 101 recalls, 34 are up to 1/3, 33 more are up to 2/3, and 51 are up to 1/2.
COCO_MAP_50 = ((34 + 33 * 2 / 3) / 101 + (51 / 2) / 101) / 2
AT_HALF = PROTOCOLS["coco"].at(0.5)


def recording(objects=OBJECTS, detections=DETECTIONS, geometry=INTERVALS):
    def columns(rows):
        return {
            "image": np.zeros(len(rows), int),
            "label": np.array([row[0] for row in rows]),
            "shapes": Intervals([row[1:3] for row in rows]),
        }

    return DetectionData(
        name="Segmenter",
        images=["recording"],
        classes=["speech", "music"],
        geometry=geometry,
        truth=GroundTruth.unmarked(**columns(objects)),
        detections=Detections(**columns(detections), score=np.array([row[3] for row in detections])),
        sizes=np.array([[100.0], [20.0]]),
    )


def test_map_is_as_worked_out_by_hand():
    data = recording()
    assert map_of(data, PROTOCOLS["voc10"]) == pytest.approx(ALL_POINT_MAP)
    assert evaluate(data, PROTOCOLS["coco"]).mean["map_50"] == pytest.approx(COCO_MAP_50)


def test_the_bridge_and_the_resamples_lead_to_the_same_values():
    data = recording()
    steps = bridge(data, AT_HALF, PROTOCOLS["voc10"])
    assert (steps[0].map, steps[-1].map) == pytest.approx((COCO_MAP_50, ALL_POINT_MAP))
    assert resampled(Detectors((data,)), AT_HALF).draws.mean() == pytest.approx(COCO_MAP_50)


def test_the_kinds_of_error():
    found = errors(recording(), AT_HALF)
    counts = {kind: len(rows) for kind, rows in found.rows.items()}
    assert counts == {"class": 1, "location": 1, "both": 0, "duplicate": 1, "background": 1, "missed": 1}
    # Without the detection on nothing, music's precision doubles at its 51 recalls.
    assert found.gains["background"] == pytest.approx((51 / 2) / 101 / 2)


def test_the_confusion():
    cells = confusion(recording(), AT_HALF, 0.5).cells.set_index(["actual", "said"])["count"].to_dict()
    assert cells == {(SPEECH, SPEECH): 2, (SPEECH, NONE): 1, (MUSIC, SPEECH): 1, (MUSIC, NONE): 1, (NONE, SPEECH): 2}


@pytest.mark.parametrize("question", [Overview, DetectionMistakes])
def test_the_report_draws_the_intervals(question):
    html = unquote(report(question(recording(), DetectionSettings(only_that_iou=True))).decode())
    assert f"mAP is {COCO_MAP_50:.4f}" in html
    assert 'd="M0.2000 0.5000L0.2800 0.5000"' in html  # the detection from 20 to 28, on an image of 100 by 20
    assert 'd="M0.2000 0.5000h0M0.2800 0.5000h0"' in html
    assert '<div class="ap-strokes' in html  # and not inline SVG, which Streamlit would remove
    assert "left:20.00%;top:50.00%;width:8.00%" in html


def through_a_link(data):
    payload = SharePayload(DETECTION, Detectors((data,)))
    return unpack(payload.format, pack(payload, 1), 1).data.models[0]


@pytest.mark.parametrize("geometry", [INTERVALS, NearnessGeometry(0.5)])
def test_a_link_holds_the_shapes_and_their_geometry(geometry, monkeypatch):
    monkeypatch.setitem(GEOMETRIES, geometry.key, type(geometry))
    data = recording(geometry=geometry)
    opened = through_a_link(data)
    assert opened.geometry == geometry
    assert map_of(opened, AT_HALF) == map_of(data, AT_HALF) > 0


def test_a_link_with_an_unknown_geometry_or_unsound_shapes_is_refused(monkeypatch):
    with pytest.raises(InputError):
        through_a_link(recording())
    monkeypatch.setitem(GEOMETRIES, INTERVALS.key, IntervalGeometry)
    with pytest.raises(InputError):
        through_a_link(recording(objects=[(SPEECH, 10, 0)]))


def test_instances_can_be_taken_and_concatenated():
    detections = recording().detections
    both = Detections.concatenate([detections.take(np.array([6, 6])), detections.take(np.array([2]))])
    assert [both.shapes.cell_text(row) for row in range(len(both))] == ["60 to 75", "60 to 75", "20 to 28"]
    assert both.score.tolist() == [0.3, 0.3, 0.7]
    assert Boxes.around(both.shapes).cell_text(2) == "8 × 1 at (20, 0)"


def test_a_detection_inside_a_crowd_is_ignored():
    data = recording([(SPEECH, 0, 10), (SPEECH, 20, 90)], [(SPEECH, 30, 35, 0.9), (SPEECH, 0, 10, 0.8)])
    data = replace(data, truth=replace(data.truth, crowd=np.array([False, True])))
    assert map_of(data, AT_HALF) == pytest.approx(1)


def test_shapes_can_match_though_their_bounds_do_not_meet():
    sides = [(SPEECH, 0, 1)], [(SPEECH, 5, 6, 0.9)]
    assert map_of(recording(*sides), AT_HALF) == 0
    assert map_of(recording(*sides, NearnessGeometry(100)), AT_HALF) == pytest.approx(1)  # exp(-5 / 100)


def test_the_overlap_is_given_the_area_that_the_files_state():
    data = recording([(SPEECH, 0, 1)], [(SPEECH, 5, 6, 0.9)], NearnessGeometry(1))
    assert map_of(data, AT_HALF) == 0  # exp(-5)
    assert map_of(replace(data, truth=replace(data.truth, area=np.array([100.0]))), AT_HALF) == pytest.approx(1)


def test_size_ranges_and_recall_caps_are_the_protocols():
    ranges = (SizeRange("short", 0, 15, "up to 15"), SizeRange("long", 15, np.inf, "beyond 15"))
    protocol = replace(AT_HALF, sizes=True, size_ranges=ranges, lower_recall_caps=(2,), max_detections=20)
    mean = evaluate(recording(), protocol).mean
    assert list(mean) == ["map", "map_50", "map_short", "map_long", "mar_2", "mar_20", "mar_short", "mar_long"]
    assert mean["mar_2"] == pytest.approx((1 / 3 + 1 / 2) / 2)
    assert (mean["map_long"], mean["mar_short"]) == pytest.approx((1, (2 / 3 + 0) / 2))
