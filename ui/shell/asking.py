"""Putting a doubt about the visitor's files to them. Until they answer, a page shows the question and nothing else."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from metrics.core.doubts import Doubt
from metrics.core.notes import Fix, Option
from metrics.core.text import counted
from ui.shell import show
from ui.shell.callbacks import button


class Unanswered(Exception):
    """Ends a page's body, once the question has been drawn."""


def ask(doubts: Sequence[Doubt], answer: Callable[[str, Fix], None], control: Callable[[Fix], None]) -> None:
    """Draw the first doubt, with a button for each choice. ``control`` draws the field of one that needs a value."""
    doubt, *others = doubts
    later = f" {counted(len(others), 'more question')} may follow." if others else ""
    show.heading("How should this be read?", f"The result depends on your answer, so none is shown yet.{later}")
    with st.container(key="question", width=760):
        show.text(doubt.fact, "lead")
        _class_table(doubt)
        for place, choice in enumerate(doubt.choices):
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                show.text(f"{choice.words}.")  # not on the button, which would read a user's names as Markdown
                if choice.is_complete:
                    # A late click on an earlier question's button must not answer this one.
                    key = f"choice_{place}_{abs(hash((doubt.file, doubt)))}"
                    button("Choose", answer, doubt.file, choice, key=key, type="primary")
                else:
                    control(choice)


def _class_table(doubt: Doubt) -> None:
    """The pairs of classes that the first choice would map, to be confirmed."""
    entries = doubt.choices[0].settings.get(Option.CLASS_MAP, [])
    pairs = [entry.rpartition("=")[::2] for entry in entries if "=" in entry]
    pairs = [(f"Class {old}" if old.isdecimal() else old, new) for old, new in pairs]
    if pairs:
        show.table(
            pd.DataFrame(pairs, columns=["The detections say", "The objects under them are"]), tall=len(pairs) > 8
        )
