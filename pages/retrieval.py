"""mAP, recall@k and hit rate for a search, with any query's results."""

import streamlit as st

from metrics.retrieval.summary.overview import RetrievalSummary
from ui.retrieval import searching
from ui.shell import show
from ui.shell.frame import frame

with frame("retrieval") as page:
    summary = searching.open_search(page, "How good is the search?", RetrievalSummary)
    show.text(summary.lead, "lead")
    ranges = searching.headline(summary)
    searching.choices(page, summary)
    searching.top_results(page, summary)

    left, right = st.columns(2, gap="medium")
    with left:
        st.header("As k grows", anchor=False)
        show.chart(summary.k_figure(), "against_k")
    with right:
        st.header("The mean curve", anchor=False)
        show.chart(summary.curve_figure(), "mean_curve")

    left, right = st.columns(2, gap="medium")
    with left:
        st.header("Query by query", anchor=False)
        searching.by_query(page, summary)
    with right:
        st.header("Every measure", anchor=False)
        show.table(summary.measure_table(ranges))
    if page.view.find_map:  # which a link to this page may ask
        searching.which_map(page, summary)
