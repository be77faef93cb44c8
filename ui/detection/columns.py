"""Pointing at the columns of a file whose format is not known."""

from collections.abc import Callable

import streamlit as st

from metrics.detection.box_formats import BOX_FORMATS
from metrics.detection.read.formats.pointing import BOX_ROLES, ColumnsNeeded, as_option
from ui.shell import show
from ui.shell.callbacks import button

_TITLES = {"cx": "Centre x", "cy": "Centre y", "xmin": "Left", "ymin": "Top", "xmax": "Right", "ymax": "Bottom"}


def point_at_columns(needed: ColumnsNeeded, apply: Callable[..., None]) -> None:
    """Draw a box for each role, filled in where a column's name suggests it. ``apply`` takes ``columns``."""
    key = f"point_{hash((needed.file, *needed.titles))}"

    def column_for(role: str, placeholder: str = "Choose a column") -> int | None:
        return st.selectbox(
            _TITLES.get(role, role.capitalize()),
            range(1, len(needed.titles) + 1),
            index=needed.guess[role] - 1 if role in needed.guess else None,
            format_func=lambda number: f"{number}. {needed.titles[number - 1]}",
            placeholder=placeholder,
            key=f"{key}_{role}",
            width=215,
        )

    show.heading("Which column is which?", "The result depends on your answer, so none is shown yet.")
    with st.container(key="question", width=920):
        show.text(
            f"{needed.file} is in no format that is known here. If it has a row for each box, point at its columns.",
            "lead",
        )
        guessed = [name for name, roles in BOX_ROLES.items() if needed.guess.keys() >= set(roles)]
        with st.container(horizontal=True):
            chosen = {
                "image": column_for("image"),
                "class": column_for("class", "None: one class"),
                "score": column_for("score", "None: ground truth"),
            }
            box_format = st.selectbox(
                "Box format",
                list(BOX_ROLES),
                index=list(BOX_ROLES).index(guessed[0]) if guessed else 0,
                format_func=lambda name: BOX_FORMATS[name].capitalize(),
                key=f"{key}_format",
                width=215,
            )
        with st.container(horizontal=True):
            box = {role: column_for(role) for role in BOX_ROLES[box_format]}
        roles = {role: number for role, number in (chosen | box).items() if number}
        is_complete = bool(chosen["image"]) and all(box.values()) and len(set(roles.values())) == len(roles)
        button("Read it so", lambda: apply(columns=as_option(roles)), type="primary", disabled=not is_complete)
        if not is_complete:
            show.text("The image and each of the box's four coordinates need a column of their own.", "small")
