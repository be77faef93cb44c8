"""mAP for an object detector, with its curve, its classes, and one picture judged."""

import streamlit as st

from metrics.detection.summary.overview import Overview
from ui.detection import choices
from ui.detection.opening import choose_protocol, how_sure, open_question
from ui.shell import controls, show
from ui.shell.frame import frame

with frame("detection") as page:
    summary = open_question(page, lambda boxes, settings: Overview(boxes, settings, page.view.picture))
    show.text(summary.plain_lead, "lead")
    show.stats(summary.stats)
    how_sure(page, summary)
    with controls.row():
        choose_protocol()
        choices.label(summary, picture="")
        choices.iou(page, drawn=True)

    left, right = st.columns(2, gap="medium")
    with left:
        show.gallery(summary.judged_picture())
        choices.picture(page, summary)
        choices.confidence(page, summary)
    with right:
        show.chart(summary.curve_figure(), "curve")
        show.text(f"The more of the chart is shaded, the better. {summary.area_words}", "small")

    st.header("AP by class", anchor=False)
    choices.class_bars(page, summary.class_figure(), summary.class_aps.index)
    with st.expander(f"Every number of the {summary.protocol.title} protocol"):
        show.table(summary.measures())
