"""Pages of real handwritten digits, and what two trained detectors found on them."""

import io
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageChops, ImageOps

from ..detection.data import DetectionData, Detections, Detectors, GroundTruth
from ..detection.geometry.boxes import Boxes, BoxGeometry
from ..image_store import ImageStore
from . import DIGITS_CREDIT, digit_images

WIDTH = 420
HEIGHT = 315
BOX = ["left", "top", "width", "height"]
TRUTH_FILE = Path(__file__).with_name("handwriting_truth.csv")
FOUND_FILE = Path(__file__).with_name("handwriting_found.csv")
STORY = f"A small trained network finds real digits, laid out on pages by code. Data: {DIGITS_CREDIT}"
_CLASSES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def ink(digits: pl.DataFrame) -> Image.Image:
    """Return one page, 255 where it is darkest. Each row names a digit's image, and its box."""
    page = Image.new("L", (WIDTH, HEIGHT))
    for row, left, top, width, height in digits.select("picture", *BOX).rows():
        cells = np.pad(digit_images().values[row].reshape(8, 8), 1).astype(np.float32)
        smooth = Image.fromarray(cells).resize((width, height), Image.Resampling.BICUBIC, box=(1.8, 0.7, 8.2, 9.3))
        sharpened = ((np.asarray(smooth) - 4) * 36).clip(0, 255).astype(np.uint8)
        layer = Image.new("L", page.size)
        layer.paste(Image.fromarray(sharpened), (left, top))
        page = ImageChops.lighter(page, layer)
    return page


def _draw_page(digits: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    ImageOps.colorize(ink(digits), "#f4f1e8", "#3d4a63").save(buffer, "BMP")
    return buffer.getvalue()


def _boxes(table: pl.DataFrame) -> Boxes:
    return Boxes(table[BOX].to_numpy().T.astype(float))


@cache
def _detectors() -> tuple[DetectionData, ...]:
    """Return the baseline, and then the newer detector."""
    objects = pl.read_csv(TRUTH_FILE)
    truth = GroundTruth.unmarked(
        image=objects["page"].to_numpy(), label=objects["digit"].to_numpy(), shapes=_boxes(objects)
    )
    pages = {f"page {page['page'][0] + 1}": page for page in objects.partition_by("page")}
    image_store = ImageStore({name: partial(_draw_page, digits) for name, digits in pages.items()})
    sizes = np.tile([[WIDTH], [HEIGHT]], len(pages)).astype(float)

    models = []
    for table in pl.read_csv(FOUND_FILE).partition_by("detector"):
        detections = Detections(
            image=table["page"].to_numpy(),
            label=table["digit"].to_numpy(),
            shapes=_boxes(table),
            score=table["score"].to_numpy(),
        )
        data = DetectionData(
            name=table["detector"][0],
            images=list(pages),
            classes=_CLASSES,
            geometry=BoxGeometry(),
            truth=truth,
            detections=detections,
            sizes=sizes,
            image_store=image_store,
        )
        models.append(data)
    return tuple(models)


@cache
def handwriting(with_baseline: bool) -> Detectors:
    """Return the sample's detector, after its baseline if that is wanted."""
    models = _detectors()
    return Detectors(models) if with_baseline else Detectors(models[1:])
