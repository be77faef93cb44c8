"""One HTML file that needs nothing else: its charts, styles and downloads are all inside."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from ..core.lazy_import import pd
from . import markup
from .downloads import csv_bytes
from .summary import Block, Gallery, Paragraph, RankedResults, Summary, TableBlock

MOST_ROWS = 100
"""Tables are cut to this, so that a report does not grow with its data."""
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def _table(name: str, frame: pd.DataFrame, rows: int = 0, convention: str = "", as_written: bool = False) -> str:
    shown, rows = frame.head(MOST_ROWS), rows or len(frame)
    link = f"data:text/csv;base64,{base64.b64encode(csv_bytes(shown, convention, as_written)).decode()}"
    cut = f"These are {len(shown)} of {rows:,} rows. The app downloads them all."
    save = f'<div class="save"><a download="{escape(name)}.csv" href="{link}">CSV</a></div>'
    return markup.table(shown) + save + (markup.element("p", cut, "small") if rows > len(shown) else "")


def _html(block: Block, pictures: bool) -> str:
    if isinstance(block, Gallery):
        return markup.gallery(block if pictures else Gallery([scene._replace(picture="") for scene in block.scenes]))
    if isinstance(block, RankedResults):
        return markup.results(block if pictures else block.without_pictures())
    if isinstance(block, Paragraph):
        return markup.element("h2" if block.kind == "h2" else "p", block.words, block.kind) if block.words else ""
    if isinstance(block, TableBlock):
        return _table(block.name, block.frame, block.rows, block.convention, block.as_written)
    if isinstance(block, list):
        return markup.stats(block)
    data = escape(block.update_layout(template="plotly_white").to_json())
    buttons = '<button value="png">PNG</button><button value="svg">SVG</button>'
    return f'<figure><div class="chart" data-figure="{data}"></div><div class="save">{buttons}</div></figure>'


def report(summary: Summary, recipe: str = "", pictures: bool = False, first: Sequence[Block] = ()) -> bytes:
    """``recipe`` is a command or a link that gives the same numbers. Without ``pictures``, their frames are blank.

    The blocks of ``first`` come before the summary's own.
    """
    import plotly.offline

    title, subject = summary.heading()
    parts = [markup.element("h1", title), markup.element("p", subject, "small")]
    parts += [_html(block, pictures) for block in (*first, *summary.full())]
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("report.css", "report.js"))
    if not summary.is_one_page:
        parts += [
            *_appendix(summary, recipe),
            f"<script>{plotly.offline.get_plotlyjs()}</script><script>{script}</script>",
        ]
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{markup.element("title", title)}'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{markup.STYLE}{style}</style></head>"
        f'<body class="{"one-page" if summary.is_one_page else "report"}">{"".join(parts)}</body></html>'
    ).encode()


def _appendix(summary: Summary, recipe: str) -> Iterator[str]:
    if notes := summary.notes():
        yield from (markup.element("h2", "Notes"), markup.callout(notes))
    used = pd.DataFrame(summary.used().items(), columns=["Setting", "Value"])
    yield from (markup.element("h2", "Settings"), _table("settings", used))
    if recipe:
        yield from (markup.element("p", "To reproduce this report:"), markup.element("pre", recipe))
