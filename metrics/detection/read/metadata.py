"""A table with a row for each image, which says what is known about it."""

from contextlib import suppress

from ...core.doubts import ask
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.text import listing
from ...tables.forms import read_table
from ...tables.source import Source
from ...tables.table import Column, Table
from .formats.table import column_of_images, guessed_roles

_NUMBERS_OF_A_BOX = 4


def metadata_table(source: Source, limits: Limits, encoding: str | None) -> tuple[Table, Column]:
    """Return the table, and its column that names the images: the one so called, or else the first."""
    table = read_table(source, limits, None, encoding)
    ask(table.doubts, lambda doubt, choice: "")
    if not table.headed:
        raise InputError(
            f"{table.name} has no header: its first row has {listing(column.text[0] for column in table.columns)}. "
            "Name its columns, as in image,light,site."
        )
    return table, column_of_images(table) or table.columns[0]


def may_be_metadata(source: Source, limits: Limits, encoding: str | None) -> Table | None:
    """Return a file's table if it names each image once, and has no column that is called a box's or a score."""
    with suppress(InputError):
        table = read_table(source, limits, None, encoding)
        roles = guessed_roles(table)
        if (
            table.headed
            and roles.keys() - {"class"} == {"image"}
            and roles["image"].text.drop_nulls().is_unique().all()
        ):
            return table
    return None


def could_hold_boxes(table: Table) -> bool:
    """Return whether a table has enough columns of numbers to hold a box for each image, under other names."""
    return sum(column.is_numeric for column in table.columns) >= _NUMBERS_OF_A_BOX
