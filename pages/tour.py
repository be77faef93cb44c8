"""Five minutes for someone who has never heard of AP."""

from functools import partial

import streamlit as st

from ui.scores.welcome import ask_for_files
from ui.shell import controls, show
from ui.shell.frame import frame
from ui.shell.page import Page
from ui.shell.presenting import back_button, next_button
from ui.tour import STEPS


def back_and_next(page: Page, place: str) -> None:
    number = page.view.step
    back_button(partial(page.visit.change, step=number - 1), number == 1, place)
    if number < len(STEPS):
        next_button("Next", partial(page.visit.change, step=number + 1), place)
    else:
        next_button("Try your own data", partial(ask_for_files, page), place)


with frame("tour") as page, st.container(key="tour"):
    number = page.view.step
    step = STEPS[number - 1]
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(step.title, f"Step {number} of {len(STEPS)}")
        controls.segments("Step", {index: str(index) for index in range(1, len(STEPS) + 1)}, controls.setting("step"))
        back_and_next(page, "top")
    show.text(step.idea, "lead")
    show.callout(f"Try it: {step.task}")
    with st.container(key=f"step_{number}"):
        step.draw(page)
    with st.container(key="tour_foot", horizontal=True, horizontal_alignment="distribute"):  # shown only on a phone
        back_and_next(page, "foot")
