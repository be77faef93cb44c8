"""Scenes of plain shapes, and a simulated detector whose faults can be turned up and down."""

import io
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from ..core.arrays import Array
from ..image_store import ImageStore
from .data import DetectionData, Detections, GroundTruth

WIDTH, HEIGHT = 640, 480
_CELLS = np.array([(x, y) for x in (115, 320, 525) for y in (125, 355)])
"""Each object has a cell of the picture to itself."""
_STAR = [(0.5, 0), (0.63, 0.36), (1, 0.38), (0.7, 0.62), (0.81, 1), (0.5, 0.78), (0.19, 1), (0.3, 0.62), (0, 0.38)]
_SHAPES = {
    "circle": [((1 + np.cos(turn)) / 2, (1 + np.sin(turn)) / 2) for turn in np.linspace(0, 2 * np.pi, 65)],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "triangle": [(0.5, 0), (1, 1), (0, 1)],
    "diamond": [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)],
    "star": [*_STAR, (0.37, 0.36)],
}
_SHARES = (0.3, 0.25, 0.2, 0.15, 0.1)
_HARDNESS = np.array([0.6, 0.8, 1.0, 1.3, 1.6])
_INKS = ("#7fa6c9", "#a79bd0", "#8fbfc4", "#c9a9bd", "#9aa7b8")
_ALARMS = 4
"""In each picture, at the most."""


@dataclass(frozen=True)
class Faults:
    """Each from 0, for none of it, to 1."""

    loose: float = 0.3
    confused: float = 0.1
    duplicates: float = 0.15
    false_alarms: float = 0.3
    misses: float = 0.1


def _drawn(label: Array, box: Array, tall: int = HEIGHT) -> bytes:
    picture = Image.new("RGB", (2 * WIDTH, 2 * tall), "#eef2f6")
    for shape, (left, top, width, height) in zip(label, 2 * box.T, strict=True):
        outline = [(left + x * width, top + y * height) for x, y in list(_SHAPES.values())[shape]]
        ImageDraw.Draw(picture).polygon(outline, _INKS[shape])
    picture.reduce(2).save(buffer := io.BytesIO(), "BMP")
    return buffer.getvalue()


def _boxes(rng: np.random.Generator, centres: Array) -> Array:
    side = np.exp(rng.uniform(np.log(26), np.log(190), len(centres)))
    corner = centres.T - side / 2 + rng.uniform(-0.5, 0.5, (2, len(side))) * (200 - side)
    return np.vstack([corner, side, side]).round()


def _shaken(rng: np.random.Generator, box: Array, amount: Array) -> Array:
    noise = rng.normal(size=box.shape) * amount
    size = box[2:] * np.exp(noise[2:])
    return np.vstack([box[:2] + box[2:] * (0.5 + noise[:2]) - size / 2, size])


def simulate(scenes: int, seed: int, faults: Faults, name: str = "Simulated detector", luck: int = 0) -> DetectionData:
    """The seed fixes the scenes, and with ``luck`` every draw, so that more of a fault only adds to it."""
    rng = np.random.default_rng(seed)
    image, cell = np.nonzero(rng.permuted(np.arange(6) < rng.integers(2, 7, (scenes, 1)), axis=1))
    label, box, unmarked = rng.choice(5, len(image), p=_SHARES), _boxes(rng, _CELLS[cell]), np.zeros(len(image), bool)
    truth = GroundTruth(image, label, box, box[2] * box[3], unmarked, unmarked)

    rng, count = np.random.default_rng([seed, luck]), len(image)
    hard, shake = _HARDNESS[label] * (70 / box[2]) ** 0.3, rng.exponential(size=count)
    seen = rng.random(count) ** hard >= faults.misses
    said = np.where(rng.random(count) ** hard < faults.confused, (label + rng.integers(1, 5, count)) % 5, label)
    certainty = rng.normal(2, 1, count) - faults.loose * shake * 2 - (said != label)
    first = _shaken(rng, box, faults.loose * hard * (0.1 + 0.15 * shake))
    second, repeated = _shaken(rng, first, np.full(count, 0.07)), seen & (rng.random(count) < faults.duplicates)
    doubt, alarms = certainty - rng.exponential(1.2, count), scenes * _ALARMS
    stray = _boxes(rng, rng.uniform((100, 100), (WIDTH - 100, HEIGHT - 100), (alarms, 2)))
    every = Detections(
        np.concatenate([image, image, np.arange(alarms) // _ALARMS]),
        np.concatenate([said, said, rng.integers(5, size=alarms)]),
        np.hstack([first, second, stray]).round(1),
        (1 / (1 + np.exp(-np.concatenate([certainty, doubt, rng.normal(-1.5, 1.5, alarms)])))).round(3),
    )
    found = every.take(np.flatnonzero(np.concatenate([seen, repeated, rng.random(alarms) < faults.false_alarms])))

    names, starts = [f"scene {number + 1}" for number in range(scenes)], np.searchsorted(image, np.arange(1, scenes))
    parts = zip(names, np.split(label, starts), np.split(box, starts, axis=1), strict=True)
    image_store = ImageStore({scene: partial(_drawn, shapes, places) for scene, shapes, places in parts})
    return DetectionData(
        name,
        names,
        list(_SHAPES),
        truth,
        found,
        sizes=np.tile([[WIDTH], [HEIGHT]], scenes) * 1.0,
        image_store=image_store,
    )


def one_scene(left: float, top: float) -> DetectionData:
    """Two circles and a star. The most confident of three detections is a circle's, and is wherever it is put."""
    label, box = (
        np.array([0, 0, 4]),
        np.array([[330, 130, 150, 150], [40, 50, 140, 140], [195, 200, 110, 110]], float).T,
    )
    image, unmarked, tall = np.zeros(3, int), np.zeros(3, bool), 340
    guessed = np.array([[left, top, 150, 150], [48, 58, 140, 138], [190, 206, 108, 110]], float).T
    truth, found = (
        GroundTruth(image, label, box, box[2] * box[3], unmarked, unmarked),
        Detections(image, label, guessed, np.array([0.9, 0.8, 0.7])),
    )
    sizes, image_store = (
        np.array([[WIDTH], [tall]], float),
        ImageStore({"A made-up picture:": partial(_drawn, label, box, tall)}),
    )
    return DetectionData(
        "One scene", list(image_store.files), list(_SHAPES), truth, found, sizes=sizes, image_store=image_store
    )
