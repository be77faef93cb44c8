"""One HTML file that needs nothing else: its charts, styles and downloads are all inside."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from ..core.lazy_import import pd
from . import markup
from .blocks import MOST_ROWS, Block, Content, Gallery, Paragraph, RankedResults, TableBlock, flattened
from .downloads import csv_bytes
from .summary import Summary

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def _table(table: TableBlock) -> str:
    """The table's start, with a link that saves those rows as CSV."""
    shown = table.frame.head(MOST_ROWS)
    rows = table.rows or len(table.frame)
    content = base64.b64encode(csv_bytes(shown, table.convention, table.as_written)).decode()
    link = f'<a download="{escape(table.name)}.csv" href="data:text/csv;base64,{content}">CSV</a>'
    html = f'{markup.table(shown, table.current)}<div class="save">{link}</div>'
    if rows > len(shown):
        html += markup.element("p", f"These are {len(shown)} of {rows:,} rows. The app downloads them all.", "small")
    return html


def _paragraph(paragraph: Paragraph) -> str:
    if not paragraph.words:
        return ""
    if paragraph.kind in ("note", "warning"):
        return markup.callout([paragraph.words], paragraph.kind)
    return markup.element("h2" if paragraph.kind == "h2" else "p", paragraph.words, paragraph.kind)


def _html(block: Content, embeds_images: bool) -> str:
    if isinstance(block, Gallery):
        return markup.gallery(
            block if embeds_images else Gallery([scene._replace(thumbnail="") for scene in block.scenes])
        )
    if isinstance(block, RankedResults):
        return markup.results(block if embeds_images else block.without_images())
    if isinstance(block, Paragraph):
        return _paragraph(block)
    if isinstance(block, TableBlock):
        return _table(block)
    if isinstance(block, list):
        return markup.stats(block)
    data = escape(block.update_layout(template="plotly_white").to_json())
    buttons = '<button value="png">PNG</button><button value="svg">SVG</button>'
    return f'<figure><div class="chart" data-figure="{data}"></div><div class="save">{buttons}</div></figure>'


def report(
    summary: Summary,
    recipe: str = "",
    embeds_images: bool = False,
    answers: Mapping[str, Sequence[Block]] | None = None,
) -> bytes:
    """The summary as one HTML file.

    ``recipe`` is a command or a link that gives the same numbers. Without ``embeds_images``, their frames are blank.
    ``answers`` are what a page has shown in its slots.
    """
    import plotly.offline

    title, subject = summary.heading()
    parts = [markup.element("h1", title), markup.element("p", subject, "small")]
    parts += [_html(block, embeds_images) for block in flattened(summary.full(), answers)]
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    script = Path(__file__).with_name("report.js").read_text("utf-8")
    if not summary.is_one_page:
        parts += _notes_and_settings(summary, recipe)
        parts.append(f"<script>{plotly.offline.get_plotlyjs()}</script><script>{script}</script>")
    kind = "one-page" if summary.is_one_page else "report"
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{markup.element("title", title)}'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{markup.STYLE}{style}</style></head>"
        f'<body class="{kind}">{"".join(parts)}</body></html>'
    ).encode()


def _notes_and_settings(summary: Summary, recipe: str) -> Iterator[str]:
    notes = summary.notes()
    if notes:
        yield markup.element("h2", "Notes")
        yield markup.callout(notes)
    yield markup.element("h2", "Settings")
    yield _table(TableBlock("settings", pd.DataFrame(summary.used().items(), columns=["Setting", "Value"])))
    if recipe:
        yield markup.element("p", "To reproduce this report:")
        yield markup.element("pre", recipe)
