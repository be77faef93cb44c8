"""What the comparison page needs for every kind."""

from collections.abc import Collection, Sequence

import streamlit as st

from metrics.kind import AnyKind
from metrics.present.comparing import TITLE
from ui.settings.view import View
from ui.shell import controls, show
from ui.shell.page import Page


def offers_sample(page: Page, kind: AnyKind, name: str, lack: str) -> bool:
    """Offer a sample to a visitor whose data has nothing to compare. Returns whether that is the whole page."""
    title = st.empty()
    is_offered = page.offers_sample(kind, lack)
    if is_offered:
        show.heading(page.title or TITLE, name, title)
    return is_offered


def choose_baseline(compared: Sequence[str], baseline: str, width: int) -> None:
    """The select box for the one that the others are set against."""
    controls.select("Baseline", compared, controls.setting("baseline", baseline), width=width)


def names(view: View, compared: Collection[str]) -> dict[str, str]:
    """The settings ``baseline`` and ``rival``, where they name something that is on screen."""
    settings = {"baseline": view.baseline, "rival": view.rival}
    return {setting: name for setting, name in settings.items() if name in compared}
