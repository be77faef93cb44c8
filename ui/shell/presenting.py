"""Going forward and back through a talk, by button or by key. streamlit_internals/keys.js presses the buttons."""

from collections.abc import Callable

from ui.shell.callbacks import button
from ui.shell.page import Page


def next_button(label: str, go: Callable[[], object], place: str = "top") -> None:
    """A button that the right arrow and PageDown press too. ``place`` tells two on one page apart."""
    button(label, go, key=f"forward_{place}", type="primary")


def back_button(go: Callable[[], object], disabled: bool, place: str = "top") -> None:
    """A button that the left arrow and PageUp press too."""
    button("Back", go, key=f"backward_{place}", disabled=disabled)


def offer_tour(page: Page) -> None:
    """The way from a presented result to the tour's first step."""
    next_button("New to this? Take the tour", lambda: page.go("tour", step=1))
