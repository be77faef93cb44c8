"""Pieces of HTML. Every argument is plain text, and is escaped here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from ..core.lazy_import import pd
from .blocks import Gallery, Mark, RankedResults, ResultItem, Scene, Stat
from .drawing import Drawing, Stroke

STYLE = Path(__file__).with_name("markup.css").read_text("utf-8")
_NUMBER = re.compile(r"[-−+]?[\d∞][\d,./e+−…-]*%?( to \S+)?|undefined|unjudged|none|")


def element(tag: str, text: str, kind: str = "") -> str:
    """Return an element that holds this text. Its class is ``ap-`` and then ``kind``, or else the tag."""
    return f'<{tag} class="ap-{kind or tag}">{escape(text)}</{tag}>'


def _classes(always: str, **when: bool) -> str:
    """Return the value of a class attribute: ``always``, and then ``ap-NAME`` for each keyword that is true."""
    return " ".join([always, *(f"ap-{name}" for name, applies in when.items() if applies)])


def callout(texts: Iterable[str], kind: str = "note") -> str:
    """Return a box with a paragraph for each text. ``kind`` is note, warning or error."""
    role = "alert" if kind == "error" else "note"
    paragraphs = "".join(element("p", text) for text in texts)
    return f'<div class="ap-callout ap-{kind}" role="{role}">{paragraphs}</div>'


def stats(items: Iterable[Stat]) -> str:
    """Return a row of cards, each with one number."""
    cards = []
    for item in items:
        label = element("div", item.label, "label")
        value = element("div", item.value, "value")
        detail = element("div", item.detail, "detail")
        if item.yardstick:
            detail += element("div", item.yardstick, "detail")
        cards.append(f'<div class="{_classes("ap-stat", chosen=item.chosen)}">{label}{value}{detail}</div>')
    return f'<div class="ap-stats">{"".join(cards)}</div>'


def table(frame: pd.DataFrame, current: int | None = None, tall: bool = False) -> str:
    """Return a table. The row at position ``current`` stands out, and those after it fade. A tall table scrolls."""
    rows = [list(map(str, row)) for row in frame.itertuples(index=False)]
    kinds = [_column_kind([row[column] for row in rows]) for column in range(frame.shape[1])]

    def line(tag: str, texts: Iterable[str], state: str = "") -> str:
        cells = "".join(element(tag, text, kind) for text, kind in zip(texts, kinds, strict=True))
        return f'<tr class="{state}">{cells}</tr>'

    head = line("th", map(str, frame.columns))
    body = "".join(line("td", row, _row_state(position, current)) for position, row in enumerate(rows))
    return (
        f'<div class="{_classes("ap-table", tall=tall)}" tabindex="0"><table>'
        f"<thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )


def _column_kind(cells: list[str]) -> str:
    """Return the class that decides how a column is aligned and wrapped."""
    if all(_NUMBER.fullmatch(cell) for cell in cells):
        return "number"
    if any(len(cell) > 32 for cell in cells):
        return "prose"
    return "word"


def _row_state(position: int, current: int | None) -> str:
    if current is None or position < current:
        return ""
    return "ap-now" if position == current else "ap-later"


def _image(url: str, title: str | None = None) -> str:
    """Return an image, or nothing if there is no URL."""
    if not url:
        return ""
    if title is None:
        return f'<img src="{escape(url)}" alt="">'
    return f'<img src="{escape(url)}" alt="" title="{escape(title)}">'


def _optional(tag: str, text: str, kind: str) -> str:
    """Return an element, or nothing if there is no text."""
    return element(tag, text, kind) if text else ""


def _mark(mark: Mark) -> str:
    """Return a mark's box, with its tag, over any strokes. Near an edge of the image, the tag moves inwards."""
    left, top, width, height = mark.box
    place = f"left:{left:.2%};top:{top:.2%};width:{width:.2%};height:{height:.2%}"
    classes = _classes(
        f"ap-mark ap-is-{mark.kind}",
        faint=mark.faint,
        high=top < 0.07,
        low=top + height > 0.93,
        far=left > 0.7,
        stroked=bool(mark.strokes),
    )
    tag_text = mark.tag.partition(" ")[0] if mark.faint else mark.tag
    tag = _optional("span", tag_text, "tag")
    return f'{_strokes(mark)}<div class="{classes}" style="{place}" title="{escape(mark.words)}">{tag}</div>'


def _strokes(mark: Mark) -> str:
    """Return a mark's strokes on a layer that covers the image, or nothing if it has none.

    Streamlit removes inline SVG. So the layer is filled with the mark's colour, and the SVG is a mask over that.
    """
    if not mark.strokes:
        return ""
    is_dashed = mark.kind not in ("right", "false")
    paths = "".join(_path(stroke, is_dashed) for stroke in mark.strokes)
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1" preserveAspectRatio="none">{paths}</svg>'
    classes = _classes(f"ap-strokes ap-is-{mark.kind}", faint=mark.faint)
    return f'<div class="{classes}" style="mask-image:url(data:image/svg+xml,{quote(svg)})"></div>'


def _path(stroke: Stroke, is_dashed: bool) -> str:
    """Return a stroke in SVG. Its points are shares of the image, and its width is in pixels of the screen."""
    points = [f"{x:.4f} {y:.4f}" for x, y in stroke.points]
    if stroke.kind == "dots":
        steps = "".join(f"M{point}h0" for point in points)  # a line of no length shows only its round cap
        pen = 'stroke-width="7" stroke-linecap="round"'
    else:
        steps = "M" + "L".join(points)
        if stroke.kind == "outline":
            steps += "Z"
        pen = 'stroke-width="2.5"'
        if is_dashed:
            pen += ' stroke-dasharray="6 4"'
    return f'<path d="{steps}" fill="none" stroke="black" vector-effect="non-scaling-stroke" {pen}/>'


def _scene(scene: Scene) -> str:
    # Later marks lie on top, so the faint and the large go first, and the small can still be pointed at.
    bottom_first = sorted(scene.marks, key=lambda mark: (not mark.faint, -mark.box[2] * mark.box[3]))
    marks = "".join(map(_mark, bottom_first))
    lines = "".join(element("li", mark.words) for mark in scene.marks)
    return (
        f'<figure class="ap-scene"><div class="ap-frame" role="img" aria-label="{escape(scene.title)}" '
        f'style="--aspect:{scene.aspect:.4f}">{_image(scene.thumbnail)}{marks}</div>'
        f"<figcaption>{element('b', scene.title)} {escape(scene.caption)}</figcaption>"
        f"<details><summary>Every detection and object, with its verdict</summary><ul>{lines}</ul></details></figure>"
    )


def key_to_colours(scenes: Sequence[Scene]) -> str:
    """Return what the marks' colours mean, and why the frames are blank if they are."""
    names = {"right": "✓ TP: right", "false": "✗ FP: false alarm", "object": "ground truth", "missed": "FN: missed"}
    key = "".join(element("span", words, f"key ap-is-{kind}") for kind, words in names.items())
    if not any(scene.thumbnail for scene in scenes):
        why = "The frames are blank because the images were not uploaded, or were left out of this link or report."
        key += element("span", why, "small")
    return f'<div class="ap-keys">{key}</div>' if scenes else ""


def gallery(shown: Gallery) -> str:
    """Return the scenes under a key to their colours, or nothing if there are none."""
    if not shown.scenes:
        return ""
    key = key_to_colours(shown.scenes) if shown.has_key else ""
    scenes = "".join(map(_scene, shown.scenes))
    return f'{key}<div class="ap-gallery">{scenes}</div>'


def _card(item: ResultItem) -> str:
    image = _image(item.thumbnail, title=item.name)
    name = element("div", item.name, "name")
    if item.thumbnail and item.name.isdigit():
        name = ""
    details = "".join(element("div", part, "item") for part in item.detail.split(" · "))
    classes = _classes(f"ap-result ap-{item.kind}", beyond=item.faint)
    return f'<div class="{classes}">{element("b", item.verdict)}{image}{name}{details}</div>'


def _passage(item: ResultItem) -> str:
    verdict = element("b", item.verdict)
    about = element("span", " · ".join(part for part in (item.name, item.detail) if part), "item")
    title = _optional("div", item.title, "title")
    text = ""
    if item.text:
        text = f'<p class="{_classes("ap-text", whole=item.whole)}" tabindex="0">{escape(item.text)}</p>'
    classes = _classes(f"ap-passage ap-{item.kind}", beyond=item.faint)
    return f'<div class="{classes}">{_image(item.thumbnail)}<div>{verdict} {about}{title}{text}</div></div>'


def results(shown: RankedResults) -> str:
    """Return a query and its results: as passages to read if any result has a text, and else as rows of cards."""
    has_texts = any(item.title or item.text for items in shown.lists.values() for item in items)
    kind = "passages" if has_texts else "results"
    draw = _passage if has_texts else _card
    query_is_first_card = not has_texts and not shown.query.title and "" in shown.lists
    lists = []
    for title, items in shown.lists.items():
        if query_is_first_card and not title:
            items = [shown.query, *items]
        drawn = "".join(map(draw, items))
        lists.append(f'<div>{_optional("p", title, "caption")}<div class="ap-{kind}">{drawn}</div></div>')
    above = "" if query_is_first_card else _passage(shown.query)
    return f'<div class="ap-search">{above}<div class="ap-lists ap-of-{kind}">{"".join(lists)}</div></div>'


def overlap(iou: float) -> str:
    """Return two equal squares that overlap by this IoU, with a sentence on what IoU is."""
    # Unit squares that share an area s cover 2 - s, so s = 2 IoU / (1 + IoU). They are offset along the diagonal.
    shared_side = (2 * iou / (1 + iou)) ** 0.5
    side = 1 / (2 - shared_side)
    shift = (1 - shared_side) / (2 - shared_side)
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


def overlap_of_shapes(true: Drawing, detected: Drawing, words: str) -> str:
    """Return an object and a detection, given as shares of a square, beside a sentence on how they overlap."""
    marks = [
        Mark(box=true.box, strokes=true.strokes, kind="object", tag="", words=""),
        Mark(box=detected.box, strokes=detected.strokes, kind="right", tag="", words=""),
    ]
    drawn = "".join(map(_strokes, marks))
    return f'<div class="ap-overlap"><div class="ap-squares">{drawn}</div>{element("p", words, "small")}</div>'
