"""What is known about each image: from the fields of COCO's images, or from a table with a row for each."""

from dataclasses import replace

import polars as pl

from ...core.columns import UserColumns
from ...core.errors import InputError
from ...core.text import counted, listing, quoted
from ...image_store import ImageStore, bare
from ...tables.table import Column, Table
from ..annotations import RawAnnotations
from ..data import Correction, DetectionData, ImageMetadata
from .images import JoinedImages

MOST_COLUMNS = 50


def stated_metadata(truth: RawAnnotations, images: JoinedImages) -> ImageMetadata:
    """Return the fields that the ground truth's own file has for its images."""
    columns: dict[str, list[str | None]] = {}
    for key, info in truth.images.items():
        for name, value in info.fields:
            if name not in columns and len(columns) < MOST_COLUMNS:
                columns[name] = [None] * len(images.names)
            if name in columns and key in images.positions:
                columns[name][images.positions[key]] = value
    return ImageMetadata(UserColumns.of({name: pl.Series(values, dtype=pl.String) for name, values in columns.items()}))


def image_ids(truth: RawAnnotations, images: JoinedImages) -> list[str]:
    """Return COCO's id of each joined image, or nothing if the ground truth has none."""
    if not truth.has_image_ids:
        return []
    ids = [""] * len(images.names)
    for key, position in images.positions.items():
        ids[position] = key
    return ids


def with_metadata(data: DetectionData, table: Table, names: Column) -> DetectionData:
    """Return the data with a table's other columns as its images' metadata. ``names`` says which image a row is for."""
    others = [column for column in table.columns if column is not names]
    if not 0 < len(others) <= MOST_COLUMNS:
        raise InputError(
            f"{table.name} has {counted(len(others), 'column')} beside the first, which must name the images. "
            f"Give from 1 to {MOST_COLUMNS}, such as light or site."
        )
    rows = _rows_of_images(data, names, others)
    unlisted = [name for name, row in zip(data.images, rows, strict=True) if row is None]
    if len(unlisted) == len(rows):
        raise InputError(
            f"{names.place} names none of the images that are scored. It has "
            f"{listing(names.text.drop_nulls(), most=2)}, and they are {listing(data.images, most=2)}. "
            "Give each row its image's name."
        )
    notes = list(table.notes)
    if unlisted:
        notes.append(f"{table.name} has no row for {counted(len(unlisted), 'image')}: {listing(unlisted, most=3)}.")
    positions = pl.Series(rows, dtype=pl.UInt32)
    added = UserColumns.of({column.name: column.text.gather(positions) for column in others})
    return replace(
        data,
        metadata=ImageMetadata(UserColumns({**data.metadata.columns.whole, **added.whole})),
        notes=(*data.notes, *notes),
        corrections=tuple(Correction(note, with_metadata(fixed, table, names)) for note, fixed in data.corrections),
    )


def _rows_of_images(data: DetectionData, names: Column, others: list[Column]) -> list[int | None]:
    """Return each image's row, or None. Rows go by the images' names, unless more of them have COCO's ids."""
    first_rows: dict[str, int] = {}
    for row, name in enumerate(names.text):
        if name is None:
            continue
        first = first_rows.setdefault(name, row)
        if first != row and any(column.text[first] != column.text[row] for column in others):
            raise InputError(f"{names.where(row)}: {quoted(name)} has an earlier row that differs. Keep one of them.")
    index = ImageStore(dict.fromkeys(first_rows, b""))  # it knows every usual spelling of a name
    by_name = [first_rows.get(image, first_rows.get(index.file_of(image))) for image in data.images]
    rows_by_id = {bare(name): row for name, row in first_rows.items()}
    by_id = [rows_by_id.get(bare(image_id)) for image_id in data.image_ids]

    def found(rows: list[int | None]) -> int:
        return len(rows) - rows.count(None)

    is_called_an_id = names.header.lower().endswith("id")
    if found(by_id) > found(by_name) or (by_id and is_called_an_id and found(by_id) == found(by_name)):
        return by_id
    return by_name
