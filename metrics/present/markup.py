"""Pieces of HTML. Every argument is plain text, and is escaped here."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from ..core.lazy_import import pd
from .summary import Gallery, Mark, RankedResults, ResultItem, Scene, Stat

STYLE = Path(__file__).with_name("markup.css").read_text("utf-8")
_NUMBER = re.compile(r"[-−+]?[\d∞][\d,./e+−…-]*%?( to \S+)?|undefined|unjudged|none|")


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


def _mark(mark: Mark) -> str:
    left, top, width, height = mark.box
    place = f"left:{left:.2%};top:{top:.2%};width:{width:.2%};height:{height:.2%}"
    states = {"ap-faint": mark.faint, "ap-high": top < 0.07, "ap-low": top + height > 0.93, "ap-far": left > 0.7}
    classes = " ".join([f"ap-mark ap-is-{mark.kind}", *filter(states.get, states)])
    tag = element("span", mark.tag[:1] if mark.faint else mark.tag, "tag") if mark.tag else ""
    return f'<div class="{classes}" style="{place}" title="{escape(mark.words)}">{tag}</div>'


def _scene(scene: Scene) -> str:
    picture = f'<img src="{escape(scene.picture)}" alt="">' if scene.picture else ""
    largest_first = sorted(scene.marks, key=lambda mark: (not mark.faint, -mark.box[2] * mark.box[3]))
    lines = "".join(element("li", mark.words) for mark in scene.marks)
    return (
        f'<figure class="ap-scene"><div class="ap-frame" role="img" aria-label="{escape(scene.title)}" '
        f'style="--aspect:{scene.aspect:.4f}">{picture}{"".join(map(_mark, largest_first))}</div>'
        f"<figcaption>{element('b', scene.title)} {escape(scene.caption)}</figcaption>"
        f"<details><summary>Every box, with its IoU and verdict</summary><ul>{lines}</ul></details></figure>"
    )


def gallery(shown: Gallery) -> str:
    names = {"right": "✓ right", "false": "✗ false", "object": "object", "missed": "? missed object"}
    key = "".join(element("span", words, f"key ap-is-{kind}") for kind, words in names.items())
    scenes = "".join(map(_scene, shown.scenes))
    if not any(scene.picture for scene in shown.scenes):
        key += element(
            "span",
            "The frames are blank because the images were not uploaded, or were left out of this link or report.",
            "small",
        )
    return f'<div class="ap-keys">{key}</div><div class="ap-gallery">{scenes}</div>' if scenes else ""


def _card(item: ResultItem) -> str:
    picture = f'<img src="{escape(item.picture)}" alt="" title="{escape(item.name)}">' if item.picture else ""
    name = "" if item.picture and item.name.isdigit() else element("div", item.name, "name")
    details = "".join(element("div", part, "item") for part in item.detail.split(" · "))
    state = f"ap-result ap-{item.kind}{' ap-beyond' if item.faint else ''}"
    return f'<div class="{state}">{element("b", item.verdict)}{picture}{name}{details}</div>'


def _passage(item: ResultItem) -> str:
    picture = f'<img src="{escape(item.picture)}" alt="">' if item.picture else ""
    about = element("span", " · ".join(filter(None, [item.name, item.detail])), "item")
    title = element("div", item.title, "title") if item.title else ""
    text = f'<p class="ap-text" tabindex="0">{escape(item.text)}</p>' if item.text else ""
    state = f"ap-passage ap-{item.kind}{' ap-beyond' if item.faint else ''}"
    return f'<div class="{state}">{picture}<div>{element("b", item.verdict)} {about}{title}{text}</div></div>'


def results(shown: RankedResults) -> str:
    """As passages to read if any result has a text, and else as a row of cards."""
    query, items = shown.query, [item for some in shown.lists.values() for item in some]
    draw, kind = (_passage, "passages") if any(item.title or item.text for item in items) else (_card, "results")
    leads = draw is _card and not query.title and "" in shown.lists  # the query is then the first card
    lists = "".join(
        f'<div>{element("p", title, "caption") if title else ""}<div class="ap-{kind}">'
        f"{_card(query) if leads and not title else ''}{''.join(map(draw, some))}</div></div>"
        for title, some in shown.lists.items()
    )
    above = "" if leads else _passage(query)
    return f'<div class="ap-search">{above}<div class="ap-lists ap-of-{kind}">{lists}</div></div>'


def overlap(iou: float) -> str:
    """Two equal squares that overlap by this IoU."""
    shared = (2 * iou / (1 + iou)) ** 0.5
    side, shift = 1 / (2 - shared), (1 - shared) / (2 - shared)
    squares = (
        ("ap-shared", shift, side - shift),
        ("ap-mark ap-is-object", 0, side),
        ("ap-mark ap-is-right", shift, side),
    )
    boxes = "".join(
        f'<div class="{kind}" style="left:{at:.1%};top:{at:.1%};width:{size:.1%};height:{size:.1%}"></div>'
        for kind, at, size in squares
    )
    words = f"IoU is the area that two boxes share, divided by the area that they cover. These two have {iou:g}."
    return f'<div class="ap-overlap"><div class="ap-squares">{boxes}</div>{element("p", words, "small")}</div>'
