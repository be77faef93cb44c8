"""Pages of real handwritten digits, and what two trained detectors found on them."""

import io
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image, ImageChops, ImageOps

from ..core.arrays import Array
from ..detection.data import DetectionData, Detections, Detectors, GroundTruth
from ..image_store import ImageStore
from . import pictures

WIDTH = 420
HEIGHT = 315
BOX = ["left", "top", "width", "height"]
TRUTH_FILE = Path(__file__).with_name("handwriting_truth.csv")
FOUND_FILE = Path(__file__).with_name("handwriting_found.csv")


def ink(digits: pl.DataFrame) -> Image.Image:
    """Draws one page in grey, with 255 where the ink is darkest. Each row names a digit's picture, and its box."""
    page = Image.new("L", (WIDTH, HEIGHT))
    for picture, left, top, width, height in digits.select("picture", *BOX).rows():
        cells = np.pad(pictures().values[picture].reshape(8, 8), 1).astype(np.float32)
        smooth = Image.fromarray(cells).resize((width, height), Image.Resampling.BICUBIC, box=(1.8, 0.7, 8.2, 9.3))
        strokes = ((np.asarray(smooth) - 4) * 36).clip(0, 255).astype(np.uint8)  # more contrast, for sharp edges
        layer = Image.new("L", page.size)
        layer.paste(Image.fromarray(strokes), (left, top))
        page = ImageChops.lighter(page, layer)
    return page


def _drawn(digits: pl.DataFrame) -> bytes:
    """One page as a BMP file, in the colours of paper and ink."""
    page = ImageOps.colorize(ink(digits), "#f4f1e8", "#3d4a63")
    buffer = io.BytesIO()
    page.save(buffer, "BMP")
    return buffer.getvalue()


def _columns(table: pl.DataFrame) -> tuple[Array, Array, Array]:
    """Each row's page and digit, shape (boxes,), and its box, shape (4, boxes)."""
    return table["page"].to_numpy(), table["digit"].to_numpy(), table[BOX].to_numpy().T.astype(float)


@cache
def _detectors() -> tuple[DetectionData, ...]:
    table = pl.read_csv(TRUTH_FILE)
    pages = {f"page {page['page'][0] + 1}": page for page in table.partition_by("page")}
    page, digit, box = _columns(table)
    unmarked = np.zeros(len(page), bool)
    on_pages = partial(
        DetectionData,
        images=list(pages),
        classes=["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"],
        truth=GroundTruth(page, digit, box, box[2] * box[3], unmarked, unmarked),
        sizes=np.tile([[WIDTH], [HEIGHT]], len(pages)) * 1.0,
        image_store=ImageStore({name: partial(_drawn, digits) for name, digits in pages.items()}),
    )
    return tuple(
        on_pages(found["detector"][0], found=Detections(*_columns(found), found["score"].to_numpy()))
        for found in pl.read_csv(FOUND_FILE).partition_by("detector")
    )


@cache
def handwriting(with_baseline: bool) -> Detectors:
    """The sample's detector; or with ``with_baseline`` both detectors, the baseline first."""
    if with_baseline:
        return Detectors(_detectors())
    return Detectors(_detectors()[1:])
