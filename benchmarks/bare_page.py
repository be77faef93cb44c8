"""The peer of a change on a page: Streamlit with one control and the same chart, and nothing else."""

import streamlit as st

from metrics import samples
from metrics.core.conventions import CONVENTIONS
from metrics.scores.figures.curve import area_figure

classes, titles = samples.digits().named, {convention.short: key for key, convention in CONVENTIONS.items()}
if st.query_params["change"] == "class":
    series, title = classes[st.selectbox("Class", list(classes))], "VOC 2010+"
else:
    series, title = classes["Digit 0"], st.segmented_control("Convention", list(titles), default="VOC 2010+") or "COCO"
curve = series.curve()
st.plotly_chart(area_figure(curve, titles[title], curve.at(0.5), chance=series.chance, height=310), key="curve")
