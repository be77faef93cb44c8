"""Pieces of HTML. Every argument is plain text, and is escaped here."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

import pandas as pd

from .summary import Stat

STYLE = Path(__file__).with_name("markup.css").read_text("utf-8")
_NUMBER = re.compile(r"[-−+]?[\d∞][\d,./e+−…-]*%?( to \S+)?|undefined|unjudged|")


def element(tag: str, text: str, kind: str = "") -> str:
    return f'<{tag} class="ap-{kind or tag}">{escape(text)}</{tag}>'


def callout(texts: Iterable[str], kind: str = "note") -> str:
    """``kind`` is note, warning or error."""
    role = "alert" if kind == "error" else "note"
    return f'<div class="ap-callout ap-{kind}" role="{role}">{"".join(element("p", text) for text in texts)}</div>'


def stats(items: Iterable[Stat]) -> str:
    cards = (
        f'<div class="ap-stat{" ap-chosen" if item.chosen else ""}">{element("div", item.label, "label")}'
        f"{element('div', item.value, 'value')}{element('div', item.detail, 'detail')}</div>"
        for item in items
    )
    return f'<div class="ap-stats">{"".join(cards)}</div>'


def table(frame: pd.DataFrame, current: int | None = None, tall: bool = False) -> str:
    """The row at position ``current`` stands out, and those after it fade. A tall table scrolls."""
    rows = [list(map(str, row)) for row in frame.itertuples(index=False)]
    kinds = [
        "number"
        if all(_NUMBER.fullmatch(row[j]) for row in rows)
        else "prose"
        if any(len(row[j]) > 32 for row in rows)
        else "word"
        for j in range(frame.shape[1])
    ]

    def line(tag: str, cells: Iterable[str], state: str = "") -> str:
        return f'<tr class="{state}">{"".join(element(tag, *pair) for pair in zip(cells, kinds, strict=True))}</tr>'

    body = "".join(
        line("td", row, "" if current is None or index < current else "ap-now" if index == current else "ap-later")
        for index, row in enumerate(rows)
    )
    return (
        f'<div class="ap-table{" ap-tall" if tall else ""}" tabindex="0"><table>'
        f"<thead>{line('th', map(str, frame.columns))}</thead><tbody>{body}</tbody></table></div>"
    )
