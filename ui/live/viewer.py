"""A page of images, any of which opens at full size. The browser zooms, pans and places the labels."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from metrics.core.arrays import Json
from metrics.present import markup
from metrics.present.blocks import Paging, Scene
from ui.shell.callbacks import callback

_HTML = Path(__file__).with_name("viewer.html").read_text("utf-8")
_CSS = Path(__file__).with_name("viewer.css").read_text("utf-8")
_JS = Path(__file__).with_name("viewer.js").read_text("utf-8")


class Opened(NamedTuple):
    """The image that is at full size."""

    number: int
    """Its place in the whole list, from 1."""
    scenes: Mapping[str, Scene]
    """By the title of each detector's pane. The first has the image."""


def _as_json(scene: Scene) -> dict[str, Json]:
    marks = [
        {**mark._asdict(), "box": list(map(float, mark.box)), "faint": bool(mark.faint)}
        | {
            "strokes": [
                {"kind": kind, "points": [[float(x), float(y)] for x, y in points]} for kind, points in mark.strokes
            ]
        }
        for mark in scene.marks
    ]
    return scene._asdict() | {"marks": marks}


def viewer(scenes: Sequence[Scene], paging: Paging, opened: Opened | None, open_image: Callable[[int], object]) -> None:
    """Draw a page of scenes. ``open_image`` gets the number of the image to show at full size, or 0 for none."""

    def asked() -> None:
        match st.session_state["viewer"]["open"]:
            case {"number": int(number)} if 0 <= number <= paging.total:
                open_image(number)

    data: dict[str, Json] = {
        "scenes": list(map(_as_json, scenes)),
        "first": paging.part.start + 1,
        "total": paging.total,
    }
    data["key"] = markup.key_to_colours(scenes)
    if opened:
        panes = [_as_json(scene) | {"name": name} for name, scene in opened.scenes.items()]
        data["opened"] = {"number": opened.number, "panes": panes}
    component = st.components.v2.component("viewer", html=_HTML, css=markup.STYLE + _CSS, js=_JS)
    component(key="viewer", data=data, on_open_change=callback(asked))
