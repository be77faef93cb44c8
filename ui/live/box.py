"""A detection that can be dragged over its image. Its IoU follows the pointer, and the rest follows the release."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from metrics.present import markup
from metrics.present.blocks import Gallery, Scene
from ui.shell.callbacks import callback

_CSS = Path(__file__).with_name("box.css").read_text("utf-8")
_JS = Path(__file__).with_name("box.js").read_text("utf-8")


def live_box(
    scene: Scene, aims: list[tuple[float, ...]], enough: float, move: Callable[[float, float], object]
) -> None:
    """Draw a scene whose first mark can be dragged. ``move`` gets its left and top on release.

    ``aims`` are the objects of its class, and ``enough`` is the IoU threshold. All places are shares of the image.
    """

    def released() -> None:
        match st.session_state["live_box"]["place"]:
            case [int(left) | float(left), int(top) | float(top)] if 0 <= left <= 1 and 0 <= top <= 1:
                move(left, top)

    moving, *rest = scene.marks
    html = markup.gallery(Gallery([scene._replace(marks=rest)]))
    data = {"html": html, "box": moving.box, "aims": aims, "enough": enough}
    component = st.components.v2.component(
        "live_box", html="<div class='stage'></div>", css=markup.STYLE + _CSS, js=_JS
    )
    component(key="live_box", data=data, on_place_change=callback(released))
