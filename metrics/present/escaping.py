"""How users' text stays text in charts, spreadsheets and terminals."""

import html
import re

import pandas as pd
import polars as pl


def chart_text(text: str, most: int = 40) -> str:
    """Text for a Plotly label, which would otherwise read tags, templates and TeX."""
    short = text if len(text) <= most else text[: most - 1] + "…"
    return html.escape(short, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A CSV in which no spreadsheet takes a user's text for a formula."""

    def disarm(column: pl.Series) -> pl.Series:
        return column.str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1")

    names = disarm(pl.Series([str(name) for name in table.columns]))
    columns = [pl.Series(name, table.iloc[:, index], nan_to_null=True) for index, name in enumerate(names)]
    safe = pl.DataFrame([disarm(column) if column.dtype == pl.String else column for column in columns])
    return safe.write_csv(include_bom=True).encode()


def printable(text: str) -> str:
    """Without control characters, by which a file could command the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
