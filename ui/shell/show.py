"""Putting results on the page. Users' text goes only through here, as escaped HTML and never as Markdown."""

import mimetypes
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.present import markup
from metrics.present.blocks import Gallery, RankedResults, Stat
from metrics.present.downloads import csv_bytes
from ui.shell.callbacks import button, callback, weakly

IMAGE_FORMAT = "image_format"


def text(words: str | None, kind: str = "p") -> None:
    """A paragraph, unless there are no words. ``kind`` is lead, p or small."""
    if words:
        st.html(markup.element("p", words, kind))


def heading(title: str, subject: str, place: DeltaGenerator | None = None) -> None:
    """The page's title, above a line that says which data it is about."""
    place = place or st.container(key="title")
    place.html(markup.element("h1", title) + markup.element("p", subject, "small"))


def section(title: str) -> None:
    """The heading of a part of the page."""
    st.html(markup.element("h2", title, "h2"))


def callout(messages: str | Iterable[str] | None, kind: str = "note") -> None:
    """One or more messages in a coloured box. ``kind`` is note, warning or error."""
    if isinstance(messages, str):
        messages = [messages]
    shown = list(messages or ())
    if shown:
        st.html(markup.callout(shown, kind))


def fixable(note: str, label: str, fix: Callable[[], object], key: str | None = None) -> None:
    """A warning, beside a button that deals with it."""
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
    """Notes on the data, which are folded away if there are more than two."""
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
    """A row of cards, each with one number."""
    st.html(markup.stats(items))


def table(frame: pd.DataFrame, current: int | None = None, tall: bool = False) -> None:
    """A table of text. The ``current`` row stands out, and a ``tall`` table scrolls."""
    st.html(markup.table(frame, current, tall))


def gallery(shown: Gallery) -> None:
    """Images side by side, with their annotations."""
    if shown.scenes:
        st.html(markup.gallery(shown))


def results(shown: RankedResults) -> None:
    """A query above its ranked results."""
    st.html(markup.results(shown))


def chart(figure: go.Figure, key: str, on_click: Callable[[int], object] | None = None) -> None:
    """A Plotly chart. ``on_click`` gets the first custom datum of the bar that was clicked."""
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "pan2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": st.session_state.get(IMAGE_FORMAT, "png"), "filename": key, "scale": 2},
    }
    if on_click is None:
        st.plotly_chart(figure, key=key, config=config)
        return

    def clicked() -> None:
        points = st.session_state[key]["selection"]["points"]
        if points and "customdata" in points[0]:
            on_click(int(points[0]["customdata"][0]))

    st.plotly_chart(figure, key=key, config=config, on_select=callback(clicked), selection_mode="points")


def download(label: str, name: str, make: Callable[[], pd.DataFrame], convention: str = "", own: bool = False) -> None:
    """A table as CSV, made only when it is asked for. ``own`` cells are the user's, and stay as they are."""
    download_file(label, name, lambda: csv_bytes(make(), convention, own))


def download_file(label: str, name: str, make: Callable[[], bytes]) -> None:
    """A file that is made only when it is asked for."""
    media_type, _ = mimetypes.guess_type(name)
    icon = ":material/download:"
    st.download_button(label, weakly(make), name, media_type, on_click="ignore", icon=icon, type="tertiary")


def named(name: str, detail: str) -> None:
    """A name, above a small line about it."""
    st.html(markup.element("p", name) + markup.element("p", detail, "small"))


def chip(words: str) -> None:
    """A few words in a pill."""
    st.html(markup.element("p", words, "unusual"), width="content")


def undoable(words: str, undo: Callable[[], None], key: str, label: str = "Undo") -> None:
    """A chip with a button, for something that changes the numbers and could otherwise be out of sight."""
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall", width="content"):
        chip(words)
        button(label, undo, key=key, type="tertiary", icon=":material/restart_alt:")


def unusual(settings: Sequence[str], reset: Callable[[], None], key: str, label: str = "Reset") -> None:
    """A chip for any settings that are not the usual ones, with a button that resets them."""
    if settings:
        undoable(f"Counted with {'; '.join(settings)}.", reset, f"reset_{key}", label)
