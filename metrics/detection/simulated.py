"""Scenes of plain shapes, and a simulated detector whose faults can be turned up and down."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from ..core.arrays import Array
from ..image_store import ImageStore
from .data import DetectionData, Detections, GroundTruth
from .geometry.boxes import BOX, Boxes

WIDTH = 640
HEIGHT = 480
CELLS = np.array([(x, y) for x in (115, 320, 525) for y in (125, 355)])
"""Each object has a cell of the image to itself."""
_STAR = [(0.5, 0), (0.63, 0.36), (1, 0.38), (0.7, 0.62), (0.81, 1), (0.5, 0.78), (0.19, 1), (0.3, 0.62), (0, 0.38)]
OUTLINES = {
    "circle": [((1 + np.cos(turn)) / 2, (1 + np.sin(turn)) / 2) for turn in np.linspace(0, 2 * np.pi, 65)],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
    "diamond": [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)],
    "star": [*_STAR, (0.37, 0.36)],
}
_SHARES = (0.3, 0.25, 0.2, 0.15, 0.1)
_HARDNESS = np.array([0.6, 0.8, 1.0, 1.3, 1.6])
_INKS = ("#7fa6c9", "#a79bd0", "#8fbfc4", "#c9a9bd", "#9aa7b8")
_MOST_FALSE_ALARMS = 4
"""In each image."""


@dataclass(frozen=True)
class Faults:
    """How much of each fault the detector has, from 0, for none of it, to 1."""

    loose: float = 0.3
    confused: float = 0.1
    duplicates: float = 0.15
    false_alarms: float = 0.3
    misses: float = 0.1


class Task(NamedTuple):
    """What the simulated detector is set to find."""

    truth: GroundTruth
    image_count: int
    class_count: int
    hardness: Array
    """For each object, how hard it is to find and to place. About 1 is usual."""
    background_boxes: Callable[[np.random.Generator, int], Array]
    """Draws that many boxes (4, n) at random places, to be false positives."""


def outline_of(label: int, box: Array, radians: float = 0) -> Array:
    """Return (points, 2): a class's outline in a box, turned clockwise about its centre."""
    centred = (np.array(list(OUTLINES.values())[label]) - 0.5) * box[2:]
    cos = np.cos(radians)
    sin = np.sin(radians)
    return centred @ np.array([[cos, sin], [-sin, cos]]) + box[:2] + box[2:] / 2


def _draw_scene(label: Array, boxes: Array, radians: Array, image_height: int = HEIGHT) -> bytes:
    """Return an image of the shapes. It is drawn at twice its size and then reduced, which smooths their edges."""
    image = Image.new("RGB", (2 * WIDTH, 2 * image_height), "#eef2f6")
    for shape, box, angle in zip(label, boxes.T, radians, strict=True):
        ImageDraw.Draw(image).polygon((2 * outline_of(shape, box, angle)).ravel().tolist(), _INKS[shape])
    buffer = io.BytesIO()
    image.reduce(2).save(buffer, "BMP")
    return buffer.getvalue()


def scene_images(names: list[str], truth: GroundTruth, boxes: Array, radians: Array) -> ImageStore:
    """Return each scene's image, which is drawn only when it is shown. The objects are in the order of their scenes."""
    edges = np.searchsorted(truth.image, np.arange(len(names) + 1))
    parts = [slice(start, end) for start, end in pairwise(edges)]
    drawings = [partial(_draw_scene, truth.label[part], boxes[:, part], radians[part]) for part in parts]
    return ImageStore(dict(zip(names, drawings, strict=True)))


def _random_squares(rng: np.random.Generator, centres: Array) -> Array:
    """Return boxes (4, n) of random sizes, each somewhere within 100 pixels of one of the ``centres`` (n, 2)."""
    side = np.exp(rng.uniform(np.log(26), np.log(190), len(centres)))
    corner = centres.T - side / 2 + rng.uniform(-0.5, 0.5, (2, len(side))) * (200 - side)
    return np.vstack([corner, side, side]).round()


def _jittered(rng: np.random.Generator, boxes: Array, amount: Array) -> Array:
    """Return the boxes moved and resized at random, each by about ``amount`` of its size."""
    noise = rng.normal(size=boxes.shape) * amount
    size = boxes[2:] * np.exp(noise[2:])
    centre = boxes[:2] + boxes[2:] * (0.5 + noise[:2])
    return np.vstack([centre - size / 2, size])


def _random_truth(rng: np.random.Generator, scenes: int) -> GroundTruth:
    """Return from two to six objects for each scene, in cells chosen at random."""
    object_counts = rng.integers(2, 7, (scenes, 1))
    is_filled = rng.permuted(np.arange(len(CELLS)) < object_counts, axis=1)
    image, cell = np.nonzero(is_filled)
    label = rng.choice(len(OUTLINES), len(image), p=_SHARES)
    return GroundTruth.unmarked(image=image, label=label, shapes=Boxes(_random_squares(rng, CELLS[cell])))


def _squares_anywhere(rng: np.random.Generator, count: int) -> Array:
    return _random_squares(rng, rng.uniform((100, 100), (WIDTH - 100, HEIGHT - 100), (count, 2)))


def random_detections(rng: np.random.Generator, task: Task, faults: Faults) -> Detections:
    """Return what a detector with these faults reports.

    Every detection that it could make is drawn, whatever the faults, and those only decide which are kept.
    """
    truth = task.truth
    count = len(truth)
    true_boxes = Boxes.around(truth.shapes).xywh
    class_count = task.class_count
    hardness = task.hardness
    looseness = rng.exponential(size=count)
    is_seen = rng.random(count) ** hardness >= faults.misses
    is_confused = rng.random(count) ** hardness < faults.confused
    wrong_label = (truth.label + rng.integers(1, class_count, count)) % class_count
    label = np.where(is_confused, wrong_label, truth.label)
    logit = rng.normal(2, 1, count) - faults.loose * looseness * 2 - is_confused
    boxes = _jittered(rng, true_boxes, faults.loose * hardness * (0.1 + 0.15 * looseness))

    duplicate_boxes = _jittered(rng, boxes, np.full(count, 0.07))
    is_duplicated = is_seen & (rng.random(count) < faults.duplicates)
    duplicate_logit = logit - rng.exponential(1.2, count)

    alarm_count = task.image_count * _MOST_FALSE_ALARMS
    alarm_boxes = task.background_boxes(rng, alarm_count)
    alarm_label = rng.integers(class_count, size=alarm_count)
    alarm_logit = rng.normal(-1.5, 1.5, alarm_count)
    is_alarm_raised = rng.random(alarm_count) < faults.false_alarms
    alarm_image = np.arange(alarm_count) // _MOST_FALSE_ALARMS

    parts = [
        _detections(image=truth.image, label=label, boxes=boxes, logit=logit),
        _detections(image=truth.image, label=label, boxes=duplicate_boxes, logit=duplicate_logit),
        _detections(image=alarm_image, label=alarm_label, boxes=alarm_boxes, logit=alarm_logit),
    ]
    is_kept = np.concatenate([is_seen, is_duplicated, is_alarm_raised])
    return Detections.concatenate(parts).take(np.flatnonzero(is_kept))


def _detections(*, image: Array, label: Array, boxes: Array, logit: Array) -> Detections:
    """Return detections with their boxes and scores rounded, as a detector's file has them."""
    score = 1 / (1 + np.exp(-logit))
    return Detections(image=image, label=label, shapes=Boxes(boxes.round(1)), score=score.round(3))


def simulate(scenes: int, seed: int, faults: Faults, name: str = "Simulated detector", luck: int = 0) -> DetectionData:
    """Return made-up scenes, and what a detector with these faults finds in them.

    The seed fixes the scenes, and with ``luck`` every draw, so that more of a fault only adds to it.
    """
    truth = _random_truth(np.random.default_rng(seed), scenes)
    true_boxes = Boxes.around(truth.shapes).xywh
    task = Task(
        truth=truth,
        image_count=scenes,
        class_count=len(OUTLINES),
        hardness=_HARDNESS[truth.label] * (70 / true_boxes[2]) ** 0.3,  # small objects are harder
        background_boxes=_squares_anywhere,
    )
    detections = random_detections(np.random.default_rng([seed, luck]), task, faults)
    names = [f"scene {number + 1}" for number in range(scenes)]
    return DetectionData(
        name=name,
        images=names,
        classes=list(OUTLINES),
        geometry=BOX,
        truth=truth,
        detections=detections,
        sizes=np.tile([[WIDTH], [HEIGHT]], scenes).astype(float),
        image_store=scene_images(names, truth, true_boxes, np.zeros(len(truth))),
    )


def one_scene(left: float, top: float) -> DetectionData:
    """Return two circles and a star, with three detections. The most confident, a circle's, is where it is put."""
    name = "A made-up image:"
    height = 340
    image = np.zeros(3, int)
    label = np.array([0, 0, 4])
    true_boxes = np.array([[330, 130, 150, 150], [40, 50, 140, 140], [195, 200, 110, 110]], float).T
    detected_boxes = np.array([[left, top, 150, 150], [48, 58, 140, 138], [190, 206, 108, 110]], float).T
    score = np.array([0.9, 0.8, 0.7])
    return DetectionData(
        name="One scene",
        images=[name],
        classes=list(OUTLINES),
        geometry=BOX,
        truth=GroundTruth.unmarked(image=image, label=label, shapes=Boxes(true_boxes)),
        detections=Detections(image=image, label=label, shapes=Boxes(detected_boxes), score=score),
        sizes=np.array([[WIDTH], [height]], float),
        image_store=ImageStore({name: partial(_draw_scene, label, true_boxes, np.zeros(3), height)}),
    )
