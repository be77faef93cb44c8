"""Thermal images from a drone, with their real labels, under the simulated detector."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from ..core.arrays import Array
from ..core.columns import UserColumns
from ..detection.data import DetectionData, Detections, GroundTruth, ImageMetadata
from ..detection.geometry.boxes import BOX, Boxes
from ..detection.simulated import Faults, Task, random_detections
from ..image_store import ImageStore

STORY = (
    "A drone's thermal camera looks for people, cars and bicycles. The images and labels are real "
    "(HIT-UAV, by Suo and others, 2023; CC BY 4.0), and the detector is simulated."
)
OPENING_IMAGE = "1_60_60_0_00513.jpg"
"""It has a TP, an FP and an FN, far enough apart for their tags to be read."""
_FOLDER = Path(__file__).with_name("hituav")
_SIZE = np.array([[640.0], [512.0]])
_USUAL_SIDE = 20
"""In pixels. Smaller objects are harder for the detector, and larger ones easier."""


@cache
def _labelled() -> DetectionData:
    """Return the images, their labels and their conditions, with no detections yet."""
    conditions = pl.read_csv(_FOLDER / "conditions.csv")
    objects = pl.read_csv(_FOLDER / "truth.csv")
    images = conditions["image"].to_list()
    classes = sorted(objects["class"].unique())
    corners = objects.select("xmin", "ymin", "xmax", "ymax").to_numpy().T
    truth = GroundTruth.unmarked(
        image=np.array([images.index(name) for name in objects["image"]]),
        label=np.array([classes.index(name) for name in objects["class"]]),
        shapes=Boxes(np.vstack([corners[:2], corners[2:] - corners[:2]])),
    )
    no_rows = np.zeros(0, int)
    return DetectionData(
        name="Drone images",
        images=images,
        classes=classes,
        geometry=BOX,
        truth=truth,
        detections=Detections(image=no_rows, label=no_rows, shapes=Boxes(np.zeros((4, 0))), score=np.zeros(0)),
        sizes=np.tile(_SIZE, len(images)),
        image_store=ImageStore({name: _FOLDER / name for name in images}),
        metadata=ImageMetadata(UserColumns.of(conditions.drop("image").to_dict())),
    )


def simulate_on_drone_images(seed: int, faults: Faults, name: str, luck: int = 0) -> DetectionData:
    """Return what a detector with these faults would report. It is drawn from the labels, and never sees a pixel."""
    data = _labelled()
    sides = Boxes.around(data.truth.shapes).xywh[2:]

    def background_boxes(rng: np.random.Generator, count: int) -> Array:
        """Boxes with the sizes of real objects, anywhere within the image."""
        size = rng.choice(sides, count, axis=1)
        corner = rng.random((2, count)) * (_SIZE - size)
        return np.vstack([corner, size])

    task = Task(
        truth=data.truth,
        image_count=len(data.images),
        class_count=len(data.classes),
        hardness=(_USUAL_SIDE / np.sqrt(sides.prod(axis=0))) ** 0.5,
        background_boxes=background_boxes,
    )
    return replace(data, name=name, detections=random_detections(np.random.default_rng([seed, luck]), task, faults))
