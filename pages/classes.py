"""AP for each class or group, and mAP."""

import streamlit as st

from metrics.scores.figures.bars import class_figure
from ui.scores import classes
from ui.shell import controls, show
from ui.shell.frame import frame

with frame("classes") as page:
    summary = classes.open_classes(page)
    scores, table = summary.scores, summary.table
    show.text(summary.lead, "lead")
    show.stats(summary.stats)
    controls.convention(not scores.series[0].counted)

    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(
            class_figure(table, summary.unit), "bars", lambda row: classes.go(page, scores, table["name"][row], "")
        )
        show.text("Click a bar to open its curve.", "small")
    with right:
        show.chart(summary.overlay(summary.telling), "overlay")
        if len(summary.telling) < table["ap"].count():
            show.text(f"{len(summary.telling)} of the curves, at even steps from the best to the worst.", "small")

    st.header(f"Every {summary.unit.lower()}", anchor=False)
    classes.every_class(page, summary)
