"""mAP, recall@k and hit rate for a search, and the working of any query."""

import streamlit as st

from metrics.retrieval.candidates import retrieval_candidates
from ui.retrieval import searching
from ui.shell import show
from ui.shell.frame import frame
from ui.shell.which_ap import which_ap

with frame("retrieval") as page:
    summary = searching.open_search(page)
    show.text(summary.lead, "lead")
    ranges = searching.headline(summary)
    searching.choices(page, summary)
    searching.top_results(summary)

    left, right = st.columns(2, gap="medium")
    with left:
        st.header("As k grows", anchor=False)
        show.chart(summary.k_figure(), "against_k")
    with right:
        st.header("The mean curve", anchor=False)
        show.chart(summary.curve_figure(), "mean_curve")

    st.header("Query by query", anchor=False)
    searching.by_query(page, summary)

    st.header("mAP under every convention", anchor=False)
    show.table(summary.convention_table())

    left, right = st.columns(2, gap="medium")
    with left:
        st.header("Every measure", anchor=False)
        show.table(summary.measure_table(ranges))
        searching.by_class(summary)
    with right:
        st.header("Which mAP is this?", anchor=False)
        which_ap("find_map", lambda: retrieval_candidates(summary.rankings, summary.settings.rules, summary.k))
