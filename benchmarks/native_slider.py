"""The live threshold's peer: the same chart, moved by Streamlit's own slider in a fragment."""

import streamlit as st

from metrics import random_scores
from metrics.core.curve import CountCurve
from metrics.core.series import Series
from metrics.scores.figures.curve import area_figure


@st.cache_resource
def simulated(rows: int) -> CountCurve:
    labels, scores = random_scores(rows, separation=1.5, prevalence=0.1)
    return Series("score", labels == 1, scores).curve()


@st.fragment
def chart(curve: CountCurve) -> None:
    st.plotly_chart(area_figure(curve, "voc10", curve.at(st.slider("Threshold", 0.0, 1.0, 0.5))), key="curve")


chart(simulated(int(st.query_params["size"])))
