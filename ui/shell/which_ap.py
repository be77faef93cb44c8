"""Type somebody's number, and get the settings that give it."""

from collections.abc import Callable, Iterable

import pandas as pd
import streamlit as st

from metrics.core.errors import InputError
from metrics.core.identify import Candidate, identify, parse_target
from metrics.present.blocks import Block, Paragraph, TableBlock
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.recipes import Recipe, show_recipe

_MOST = 8
Candidates = Callable[[], Iterable[Candidate]]


def which_ap(
    page: Page, setting: str, on_screen: Candidates, elsewhere: Candidates, recipe: Callable[..., Recipe]
) -> None:
    """Draw the field and its answer, which a report then has too.

    ``elsewhere`` gives what the other classes, models or runs would, and is tried if nothing on screen matches.
    ``recipe`` takes a candidate's ``how``.
    """
    label = "A number from a paper or a colleague, for this same data"
    st.text_input(label, max_chars=30, placeholder="0.2457, 24.57 or 24.57%", **controls.setting(setting))
    typed = getattr(page.view, setting).strip()
    if not typed:
        show.text("Every convention and option is tried, with the usual slips, to the digits that you type.", "small")
        return
    try:
        parse_target(typed)
    except InputError as error:
        show.callout(error.note, "error")
        return
    with st.spinner("Trying every setting"):
        candidates = list(on_screen())
        finding = identify(typed, candidates)
        if not finding.matches:
            finding = identify(typed, [*candidates, *elsewhere()])
    answer = finding.words(typed)
    blocks: list[Block] = [Paragraph(f"Which AP is {typed}?", "h2"), Paragraph(answer, "lead")]
    if finding.matches:
        show.callout(answer)
        _how_to_get(finding.matches[0], recipe)
    else:
        show.callout(answer, "warning")
    if len(finding.matches) > 1:
        rows = [
            {"Setting": match.description, "Value": f"{match.value:.6f}", "Used by": match.used_by}
            for match in finding.matches[:_MOST]
        ]
        show.table(pd.DataFrame(rows))
        blocks.append(TableBlock("matches", rows))
    page.pass_on("which_ap", blocks)


def _how_to_get(match: Candidate, recipe: Callable[..., Recipe]) -> None:
    if match.how is None:
        show.text("No option of the command gives this variant.", "small")
        return
    with st.expander("The command and the Python that give it", key="answer"):
        show_recipe(recipe(*match.how), "answer")
