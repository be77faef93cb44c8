"""Numbers as spreadsheets write them: decimal commas, thousands marks and percentages."""

from __future__ import annotations

import re

from ..core.lazy_import import pl

MISSING = ["", "nan", "na", "n/a", "#n/a", "<na>", "null"]
NO_NUMBER = [*MISSING, "-nan", "none", "-", "?", ".", "#div/0!", "#value!", "#num!", "#ref!", "#name?"]
_COMMA_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?$"
_POINT_GROUPS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?%?$"


class AmbiguousNumber(Exception):
    """A cell that could be read as two different numbers. ``row`` is the first that the mask ``rows`` marks."""

    def __init__(self, rows: pl.Series, why: str) -> None:
        super().__init__(why)
        self.row = int(rows.arg_true()[0])


def _check_points(cells: pl.Series, numbers: pl.Series) -> None:
    """Raises an error where a point may be a thousands mark: beside 984, 1.408 may well be a thousand and more."""
    pattern = rf"{_POINT_GROUPS}|^[-+]?\d{{1,3}}$"
    if not all(re.match(pattern, cell) for cell in cells.head(20).to_list() if cell):
        return
    points = cells.str.contains(".", literal=True)
    if points.any() and cells.str.contains(pattern).all():
        largest_whole = numbers.filter(~points).abs().to_numpy().max(initial=0)
        largest_with_point = numbers.filter(points).abs().to_numpy().max(initial=0)
        if largest_whole >= max(100, 10 * largest_with_point):
            raise AmbiguousNumber(points, "could have a decimal point or a thousands mark. Save plain numbers instead.")


def _without_commas(text: pl.Series, decimal_comma: bool, strict: bool) -> pl.Series:
    """The cells with a point for any decimal comma, and no thousands marks. The whole column settles which is which."""
    commas = text.str.contains(r"^[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?%?$")
    if not commas.any():
        return text
    with_comma = text.filter(commas)
    if with_comma.str.contains(_COMMA_GROUPS).all():
        # A decimal point anywhere, or two commas in one number, shows that commas mark thousands.
        if with_comma.str.contains(r"\.|,.*,").any() or text.str.contains(r"^[-+]?\d+\.\d+$").any():
            return text.str.replace_all(",", "", literal=True)
        if strict and not decimal_comma:
            raise AmbiguousNumber(commas, "could have a decimal comma or a thousands mark. Save plain numbers instead.")
    has_point_groups = text.str.contains(_POINT_GROUPS).fill_null(False)
    if strict and has_point_groups.any():
        points = text.str.contains(r"\.") & ~has_point_groups
        if points.any():
            raise AmbiguousNumber(points, "has a decimal point, and other cells a decimal comma. Use one of them.")
    ungrouped = text.str.replace_all(".", "", literal=True).zip_with(has_point_groups, text)
    return ungrouped.str.replace(",", ".", literal=True)


def parse_numbers(cells: pl.Series, decimal_comma: bool, strict: bool = True) -> pl.Series:
    """The cells as floats, with null for what is no number. If ``strict``, raises where one could be read two ways."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() == cells.null_count():
        if strict:
            _check_points(cells, plain)
        return plain
    text = cells.str.normalize("NFKC").str.replace_many(["−", "∞", " %"], ["-", "inf", "%"])
    text = text.str.replace_all(r"(\d)[ '’](\d{3})\b", "$1$2")  # spaces and apostrophes that mark thousands
    text = _without_commas(text, decimal_comma=decimal_comma, strict=strict)
    numbers = text.str.replace("%$", "e-2").cast(pl.Float64, strict=False)
    percent = text.str.ends_with("%")
    if strict and percent.any():
        bare = ~percent & (numbers.abs() > 1) & numbers.is_finite()
        if bare.any():
            raise AmbiguousNumber(bare, "has no % sign, and other cells do. Write them all the same way.")
    return numbers
