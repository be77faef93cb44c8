"""A summary as text, Markdown or JSON."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from unicodedata import combining, east_asian_width

from ..core.arrays import Json
from .blocks import Block, Paragraph, TableBlock, flattened
from .escaping import printable
from .summary import Summary


def plain(value: Json) -> Json:
    """With null for NaN and the infinities, which JSON lacks."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def as_json(summary: Summary, notes: list[str]) -> str:
    """The summary's numbers, and the notes."""
    return json.dumps(plain(summary.numbers() | {"notes": notes}), indent=2)


def _width(text: str) -> int:
    """In a terminal's cells: an accent takes none, and a Chinese character two."""
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text if not combining(letter))


def _table(cells: list[list[str]]) -> Iterator[str]:
    """The first column at the left, and the others at the right. A narrow terminal wraps it, and cuts off no digit."""
    cells = [list(map(printable, row)) for row in cells]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for place, row in enumerate(cells):
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        yield "   ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip()
        if place == 0:
            yield "─" * (sum(widths) + 3 * (len(widths) - 1))
    yield ""


def with_headline_marked(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with a mark on the column or the row that a gate's floor is held against."""
    for block in flattened(blocks):
        if isinstance(block, TableBlock) and block.headline:
            header, *rows = block.cells
            marked = {block.headline: f"{block.headline} (gate)"}
            header = [marked.get(title, title) for title in header]
            rows = [[marked.get(first, first), *rest] for first, *rest in rows]
            yield block._replace(content=[dict(zip(header, row, strict=True)) for row in rows])
        else:
            yield block


def as_text(blocks: Iterable[Block], notes: Iterable[str]) -> str:
    """The sentences and tables among the blocks, and then the notes."""
    lines: list[str] = []
    for block in flattened(blocks):
        if isinstance(block, TableBlock):
            lines += _table(block.cells)
        elif isinstance(block, Paragraph) and block.words:
            lines.append(printable(block.words))
    return "\n".join([*lines, *(f"Note: {printable(note)}" for note in notes)])


def _inert(text: str) -> str:
    """The text, escaped so that it makes no markup, link or mention. A word joiner after @ defuses the last."""
    text = re.sub(
        r"[\\`*_\[\]<>|~$#&!]|:(?=//|\w++:)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )", r"\\\g<0>", printable(text).strip()
    )
    return re.sub(r"(?<!\w)@", "@\u2060", text)


def as_markdown(heading: tuple[str, str], blocks: Iterable[Block], notes: list[str], verdict: str = "") -> str:
    """For a pull request's summary."""
    title, subject = heading
    parts = [f"### {_inert(title)}"]
    if verdict:
        parts.append(f"**{_inert(verdict)}**")
    parts.append(_inert(subject))
    for block in flattened(blocks):
        if isinstance(block, TableBlock):
            header, *rows = (list(map(_inert, row)) for row in block.cells)
            sides = [":--", *["--:"] * (len(header) - 1)]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, sides, *rows)))
        elif isinstance(block, Paragraph):
            parts.append(_inert(block.words or ""))
    return "\n\n".join(filter(None, [*parts, "\n".join(f"- {_inert(note)}" for note in notes)]))
