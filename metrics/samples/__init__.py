"""The data that the app opens on. README.md, beside this file, credits it."""

import io
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from ..core.columns import UserColumns
from ..core.series import Series
from ..image_store import ImageStore
from ..retrieval.embeddings import DISTANCES, Embeddings, Vectors
from ..retrieval.hits import RetrievalData
from ..retrieval.lists import LabelLists, label_lists
from ..scores.data import Scores

_FOLDER = Path(__file__).parent
_UCI = "UCI Machine Learning Repository, CC BY 4.0"
TUMOURS_CREDIT = f"Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian; {_UCI}."
DIGITS_CREDIT = f"Optical Recognition of Handwritten Digits, by Alpaydin and Kaynak; {_UCI}."


@cache
def tumours() -> Scores:
    """Several models' scores for which tumours are malignant, with each tumour's size as another column."""
    table = pl.read_csv(_FOLDER / "tumours.csv")
    label, size, *models = table.get_columns()
    positive = label.to_numpy() == 1
    columns = UserColumns.of({size.name: size})
    series = tuple(Series(model.name, positive=positive, score=model.to_numpy(), columns=columns) for model in models)
    return Scores("Tumour sample", series)


@cache
def digits() -> Scores:
    """One model's scores for handwritten digits, as a series for each of the ten classes."""
    label, *classes = pl.read_csv(_FOLDER / "digits.csv").get_columns()
    series = tuple(
        Series(column.name, positive=label.to_numpy() == digit, score=column.to_numpy())
        for digit, column in enumerate(classes)
    )
    return Scores("Digit sample", series, "classes")


@cache
def pictures() -> Vectors:
    """Pictures of digits as vectors of 8 by 8 pixels, shape (pictures, 64), with ink from 0 to 16."""
    with np.load(_FOLDER / "pictures.npz") as file:
        pixels = file["pixels"].astype(float)
        labels = np.char.add("digit ", file["labels"].astype(str))
    return Vectors("Digit pictures", values=pixels, labels=labels)


def _drawn(row: int) -> bytes:
    """One digit as a BMP file: black on white, enlarged, and with a margin."""
    ink = np.pad(pictures().values[row].reshape(8, 8), 1)
    brightness = (255 - ink * 255 / 16).astype(np.uint8)
    picture = Image.fromarray(brightness).resize((80, 80), Image.Resampling.NEAREST)
    buffer = io.BytesIO()
    picture.save(buffer, "BMP")
    return buffer.getvalue()


@cache
def image_store() -> ImageStore:
    """The digits' pictures, named by their number from 1. Each is drawn only when it is shown."""
    return ImageStore({str(row + 1): partial(_drawn, row) for row in range(len(pictures().values))})


@cache
def image_search(distance: str) -> Embeddings:
    """Rankings in which each picture searches for the others by its raw pixels."""
    return Embeddings("Digit pictures", pictures(), distance=distance)


@cache
def image_runs() -> RetrievalData:
    """The digits' rankings under each distance, as runs to compare."""
    runs = tuple(replace(image_search(key), name=title) for key, title in DISTANCES.items())
    return RetrievalData(runs, image_store=image_store())


@cache
def worked_lists() -> LabelLists:
    """Three short lists of classes, to work through by hand. Each holds all of its query's relevant items."""
    retrieved = [[1, 0, 1, 2, 6], [7, 4, 3, 2, 1], [4, 3, 6, 5, 2]]
    return label_lists(retrieved, labels=[1, 2, 3], relevant=[2, 1, 1], name="Worked example")


@cache
def fraud_story() -> Series:
    """Twenty made-up card payments, five of them fraud, in an order that shows every idea of the tour."""
    scores = [95, 90, 84, 78, 72, 66, 58, 44, 40, 36, 33, 29, 26, 22, 19, 15, 12, 8, 5, 1]
    return Series("Fraud score", positive=np.isin(scores, (95, 90, 72, 66, 33)), score=np.array(scores) / 100)
