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
from ..retrieval.costs import DISTANCES
from ..retrieval.embeddings import Embeddings, Vectors
from ..retrieval.hits import RetrievalData
from ..retrieval.lists import LabelLists, label_lists
from ..scores.data import Scores

_FOLDER = Path(__file__).parent
_UCI = "UCI Machine Learning Repository, CC BY 4.0"
TUMOURS_CREDIT = f"Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian; {_UCI}."
TUMOURS_STORY = "A model scores breast tumours by how likely each is to be a cancer."
IMAGE_SEARCH_STORY = "Each handwritten digit searches for others that look like it. A right answer is the same digit."
DIGITS_CREDIT = f"Optical Recognition of Handwritten Digits, by Alpaydin and Kaynak; {_UCI}."


@cache
def tumours() -> Scores:
    """Return several models' scores for the same tumours, with each tumour's size as a column to group by."""
    table = pl.read_csv(_FOLDER / "tumours.csv")
    label, size, *models = table.get_columns()
    positive = label.to_numpy() == 1
    columns = UserColumns.of({size.name: size})
    series = tuple(Series(model.name, positive, model.to_numpy(), columns=columns) for model in models)
    return Scores("Tumour sample", series)


@cache
def digits() -> Scores:
    """Return one classifier's scores for each of the ten digits."""
    label, *classes = pl.read_csv(_FOLDER / "digits.csv").get_columns()
    series = tuple(
        Series(column.name, label.to_numpy() == digit, column.to_numpy()) for digit, column in enumerate(classes)
    )
    return Scores("Digit sample", series, "classes")


@cache
def digit_images() -> Vectors:
    """Return images of digits, each as a vector of 8 by 8 pixels from 0 to 16, with its label."""
    with np.load(_FOLDER / "pictures.npz") as file:
        return Vectors("Digit images", file["pixels"].astype(float), np.char.add("digit ", file["labels"].astype(str)))


def _draw_digit(row: int) -> bytes:
    ink = np.pad(digit_images().values[row].reshape(8, 8), 1)
    image = Image.fromarray((255 - ink * 255 / 16).astype(np.uint8)).resize((80, 80), Image.Resampling.NEAREST)
    buffer = io.BytesIO()
    image.save(buffer, "BMP")
    return buffer.getvalue()


@cache
def image_store() -> ImageStore:
    """Return the images of ``digit_images``, named by their row from 1, and drawn only when shown."""
    return ImageStore({str(row + 1): partial(_draw_digit, row) for row in range(len(digit_images().values))})


@cache
def image_search(distance: str) -> Embeddings:
    """Return a search in which each image looks for the others by its raw pixels."""
    return Embeddings("Digit images", digit_images(), distance=distance)


@cache
def image_runs() -> RetrievalData:
    """Return the image search under every distance, as runs to compare."""
    return RetrievalData(
        tuple(replace(image_search(key), name=title) for key, title in DISTANCES.items()), image_store=image_store()
    )


@cache
def worked_lists() -> LabelLists:
    """Return three short ranked lists, each of which holds all of its query's relevant items."""
    return label_lists([[1, 0, 1, 2, 6], [7, 4, 3, 2, 1], [4, 3, 6, 5, 2]], [1, 2, 3], [2, 1, 1], "Worked example")


@cache
def fraud_story() -> Series:
    """Return twenty made-up card payments, five of them fraud, in an order that shows every idea of the tour."""
    scores = [95, 90, 84, 78, 72, 66, 58, 44, 40, 36, 33, 29, 26, 22, 19, 15, 12, 8, 5, 1]
    return Series("Fraud score", np.isin(scores, (95, 90, 72, 66, 33)), np.array(scores) / 100)
