"""Five minutes for someone who has never heard of AP."""

import streamlit as st

from ui.scores.welcome import ask_for_files
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.frame import frame
from ui.tour import STEPS

with frame("tour") as page, st.container(key="tour"):
    number = page.view.step
    visit = page.visit
    step = STEPS[number - 1]
    with st.container(horizontal=True, vertical_alignment="center"):
        show.heading(step.title, f"Step {number} of {len(STEPS)}")
        controls.segments("Step", {index: str(index) for index in range(1, len(STEPS) + 1)}, controls.setting("step"))
        button("Back", lambda: visit.change(step=number - 1), disabled=number == 1)
        if number < len(STEPS):
            button("Next", lambda: visit.change(step=number + 1), type="primary")
        else:
            button("Try your own data", ask_for_files, page, type="primary")
    show.text(step.idea, "lead")
    show.callout(f"Try it: {step.task}")
    with st.container(key=f"step_{number}"):
        step.draw(page)
