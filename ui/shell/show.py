"""Putting results on the page. Users' text goes only through here, as escaped HTML and never as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.present import markup
from metrics.present.downloads import csv_bytes
from metrics.present.summary import Block, Gallery, Paragraph, RankedResults, Stat, TableBlock
from ui.shell.callbacks import button, callback

IMAGE_FORMAT = "image_format"
_ROWS = 200


def text(words: str | None, kind: str = "p") -> None:
    """``kind`` is lead, p or small."""
    if words:
        st.html(markup.element("p", words, kind))


def heading(title: str, subject: str, place: DeltaGenerator | None = None) -> None:
    (place or st.container(key="title")).html(markup.element("h1", title) + markup.element("p", subject, "small"))


def callout(messages: str | Iterable[str] | None, kind: str = "note") -> None:
    """``kind`` is note, warning or error."""
    if shown := [messages] if isinstance(messages, str) else list(messages or ()):
        st.html(markup.callout(shown, kind))


def fixable(note: str, label: str, fix: Callable[[], object], key: str | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        callout(note, "warning")
        button(label, fix, key=key)


def aside(words: str, label: str, fix: Callable[[], object]) -> None:
    """Advice that is no fault. Without a label it has no button."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(markup.element("p", words, "small"), width="content")
        if label:
            button(label, fix, type="tertiary", icon=":material/arrow_forward:")


def notes(messages: Iterable[str]) -> None:
    shown = list(dict.fromkeys(messages))
    if len(shown) > 2:
        with st.expander(f"{len(shown)} notes on this data"):
            callout(shown)
    else:
        callout(shown)


def expert(name: str, **options: Any) -> DeltaGenerator:
    """A container that the presenting view hides."""
    return st.container(key=f"expert_{name}", **options)


def stats(items: Iterable[Stat]) -> None:
    st.html(markup.stats(items))


def table(frame: pd.DataFrame, current: int | None = None, tall: bool = False) -> None:
    st.html(markup.table(frame, current, tall))


def long_table(frame: pd.DataFrame, name: str, convention: str = "") -> None:
    """Its start, and all of it to download."""
    table(frame.head(_ROWS), tall=True)
    text(f"These are the first {_ROWS} of {len(frame):,} rows." if len(frame) > _ROWS else None, "small")
    download("CSV", name, lambda: frame, convention)


def gallery(shown: Gallery) -> None:
    if shown.scenes:
        st.html(markup.gallery(shown))


def results(shown: RankedResults) -> None:
    st.html(markup.results(shown))


def chart(figure: go.Figure, key: str, on_click: Callable[[int], object] | None = None) -> None:
    """``on_click`` gets the first custom datum of the bar that was clicked."""
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "pan2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": st.session_state.get(IMAGE_FORMAT, "png"), "filename": key, "scale": 2},
    }
    selection: dict[str, Any] = {}
    if on_click is not None:

        def clicked() -> None:
            for point in st.session_state[key]["selection"]["points"][:1]:
                if "customdata" in point:
                    on_click(int(point["customdata"][0]))

        selection = {"on_select": callback(clicked), "selection_mode": "points"}
    st.plotly_chart(figure, key=key, config=config, **selection)


def blocks(parts: Iterable[Block], key: str) -> None:
    """As a report has them."""
    for place, block in enumerate(parts):
        if isinstance(block, Paragraph) and block.kind == "h2":
            st.html(markup.element("h2", block.words or ""))
        elif isinstance(block, Paragraph):
            text(*block)
        elif isinstance(block, TableBlock):
            table(block.frame)
        elif isinstance(block, Gallery):
            gallery(block)
        elif isinstance(block, RankedResults):
            results(block)
        elif isinstance(block, list):
            stats(block)
        else:
            chart(block, f"{key}_{place}" if place else key)


def download(label: str, name: str, make: Callable[[], pd.DataFrame], convention: str = "", own: bool = False) -> None:
    """A table as CSV, made only when it is asked for. ``own`` cells are the user's, and stay as they are."""
    st.download_button(
        label,
        callback(lambda: csv_bytes(make(), convention, own)),
        name,
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
        type="tertiary",
    )


def headline(items: Iterable[Stat], waiting: bool) -> None:
    """Numbers whose intervals may still be on their way."""
    with st.container():
        stats(item._replace(detail=item.detail or "95% interval: resampling…") if waiting else item for item in items)


def named(name: str, detail: str) -> None:
    st.html(markup.element("p", name) + markup.element("p", detail, "small"))


def chip(words: str) -> None:
    st.html(markup.element("p", words, "unusual"), width="content")


def undoable(words: str, undo: Callable[[], None], key: str, label: str = "Undo") -> None:
    """Something that changes the numbers, and that could otherwise be out of sight."""
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall", width="content"):
        chip(words)
        button(label, undo, key=key, type="tertiary", icon=":material/restart_alt:")


def unusual(settings: Sequence[str], reset: Callable[[], None], key: str, label: str = "Reset") -> None:
    if settings:
        undoable(f"Counted with {'; '.join(settings)}.", reset, f"reset_{key}", label)
