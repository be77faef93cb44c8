"""Type somebody's number, and get the settings that give it."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from metrics.core.errors import InputError
from metrics.core.identify import Candidate, identify, parse_target
from metrics.core.text import ap_text
from ui.shell import controls, show
from ui.shell.recipes import Recipe, show_recipe
from ui.shell.visit import current

_MOST = 8


def which_ap(setting: str, candidates: Callable[[], Iterable[Candidate]], recipe: Callable[..., Recipe]) -> None:
    """``recipe`` takes a candidate's ``how``."""
    label = "A number from a paper or a colleague, for this same data"
    st.text_input(label, max_chars=30, placeholder="0.2457, 24.57 or 24.57%", **controls.setting(setting))
    if not (typed := getattr(current().view, setting).strip()):
        show.text("Every convention and option is tried, with the usual slips, to the digits that you type.", "small")
        return
    try:
        parse_target(typed)
    except InputError as error:
        show.callout(error.note, "error")
        return
    with st.spinner("Trying every setting"):
        finding = identify(typed, candidates())
    if not finding.matches:
        nearest = finding.nearest
        hint = f" The nearest is {ap_text(nearest.value)}: {nearest.description}." if nearest else ""
        show.callout(f"No setting gives {typed}, so it may come from other data.{hint}", "warning")
        return
    first, count = finding.matches[0], len(finding.matches)
    several = (
        f"{count} settings match, and more digits may tell them apart. The simplest: " if count > 1 else f"{typed} is "
    )
    show.callout(f"{several}{first.description}." + (f" Used by: {first.used_by}." if first.used_by else ""))
    if first.how is None:
        show.text("No option of the command gives this variant.", "small")
    else:
        with st.expander("The command and the Python that give it", key="answer"):
            show_recipe(recipe(*first.how), "answer")
    if count > 1:
        rows = (
            {"Setting": m.description, "Value": f"{m.value:.6f}", "Used by": m.used_by} for m in finding.matches[:_MOST]
        )
        show.table(pd.DataFrame(rows))
