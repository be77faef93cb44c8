"""Numbers as spreadsheets write them: decimal commas, thousands marks and percentages."""

from __future__ import annotations

import re

from ..core.lazy_import import pl

MISSING = ["", "nan", "na", "n/a", "#n/a", "<na>", "null"]
NO_NUMBER = [*MISSING, "-nan", "none", "-", "?", ".", "#div/0!", "#value!", "#num!", "#ref!", "#name?"]
_COMMA_GROUPS = r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?%?$"
_POINT_GROUPS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?%?$"


class AmbiguousNumber(Exception):
    def __init__(self, rows: pl.Series, why: str) -> None:
        super().__init__(why)
        self.row = int(rows.arg_true()[0])


def _check_points(cells: pl.Series, numbers: pl.Series) -> None:
    """Beside 984 and other whole numbers, 1.408 may well be a thousand and more."""
    pattern = rf"{_POINT_GROUPS}|^[-+]?\d{{1,3}}$"
    if not all(re.match(pattern, cell) for cell in cells.head(20).to_list() if cell):
        return
    points = cells.str.contains(".", literal=True)
    if points.any() and cells.str.contains(pattern).all():
        whole, pointed = (numbers.filter(rows).abs().to_numpy().max(initial=0) for rows in (~points, points))
        if whole >= max(100, 10 * pointed):
            raise AmbiguousNumber(points, "could have a decimal point or a thousands mark. Save plain numbers instead.")


def parse_numbers(cells: pl.Series, decimal_comma: bool, strict: bool = True) -> pl.Series:
    """Floats, with null for what is no number. The whole column settles what a comma means."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() == cells.null_count():
        if strict:
            _check_points(cells, plain)
        return plain
    text = cells.str.normalize("NFKC").str.replace_many(["−", "∞", " %"], ["-", "inf", "%"])
    text = text.str.replace_all(r"(\d)[ '’](\d{3})\b", "$1$2")
    commas = text.str.contains(r"^[-+]?[\d.]*,[\d,.]+([eE][-+]?\d+)?%?$")
    if commas.any():
        with_comma = text.filter(commas)
        grouped = with_comma.str.contains(_COMMA_GROUPS).all()
        if grouped and (with_comma.str.contains(r"\.|,.*,").any() or text.str.contains(r"^[-+]?\d+\.\d+$").any()):
            text = text.str.replace_all(",", "", literal=True)
        elif grouped and strict and not decimal_comma:
            raise AmbiguousNumber(commas, "could have a decimal comma or a thousands mark. Save plain numbers instead.")
        else:
            marked = text.str.contains(_POINT_GROUPS).fill_null(False)
            if strict and marked.any() and (points := text.str.contains(r"\.") & ~marked).any():
                raise AmbiguousNumber(points, "has a decimal point, and other cells a decimal comma. Use one of them.")
            text = (
                text.str.replace_all(".", "", literal=True).zip_with(marked, text).str.replace(",", ".", literal=True)
            )
    numbers = text.str.replace("%$", "e-2").cast(pl.Float64, strict=False)
    percent = text.str.ends_with("%")
    if strict and percent.any() and (bare := ~percent & (numbers.abs() > 1) & numbers.is_finite()).any():
        raise AmbiguousNumber(bare, "has no % sign, and other cells do. Write them all the same way.")
    return numbers
