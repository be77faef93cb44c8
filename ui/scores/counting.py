"""The controls for how the AP of scores is counted: the convention, ties and the recall grid."""

from collections.abc import Iterable

import streamlit as st

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES
from metrics.present.blocks import Stat
from ui.shell import controls, show

_TITLES = {key: convention.short for key, convention in CONVENTIONS.items()}


def convention(has_rows: bool) -> None:
    """The switch between conventions, with the other options beside it."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="convention", width="content"):
        controls.segments("Convention", _TITLES, controls.setting("convention"))
        options(has_rows)


def convention_cards(cards: Iterable[Stat], keys: Iterable[str]) -> None:
    """A card for each of these conventions. The switch lies over them, unseen."""
    titles = {key: _TITLES[key] for key in keys}
    with st.container(key="cards"):
        show.stats(cards)
        controls.segments("Convention", titles, controls.setting("convention"), width="stretch")


def options(has_rows: bool) -> None:
    """The ties and the grid, in a popover."""
    with show.expert("counting", width="content"), st.popover("Options", type="tertiary"):
        ties_and_grid(has_rows)


def ties_and_grid(has_rows: bool) -> None:
    """The two select boxes. A counts table has no rows, so its ties cannot be ordered."""
    ties = "How equal scores rank." if has_rows else "A tie order needs rows, and a counts table has none."
    grid = "In floating point, a recall of 3/10 falls just short of the level 0.3. NumPy and MATLAB round differently."
    controls.select("Ties", TIES, controls.setting("ties", row=None), help=ties, disabled=not has_rows)
    controls.select("Recall grid", GRIDS, controls.setting("grid"), help=grid)
