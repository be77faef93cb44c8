"""The comparison page, for models."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from metrics import samples
from metrics.core.errors import InputError
from metrics.core.limits import MOST_MODELS
from metrics.core.text import ap_text
from metrics.scores.kind import SCORES
from metrics.scores.summary.models import ModelsSummary, resampled_models
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings
from ui.shell import comparison, controls, show
from ui.shell.background import when_ready
from ui.shell.page import Page


def show_models(page: Page) -> None:
    picked = pick_scores(page)
    scores, view, why = picked.scores, page.view, ""
    if scores.kind != "models" or len(scores.series) < 2:
        fix = "To compare yours, load several score columns or files."
        if comparison.offers_sample(page, SCORES, scores.name, f"{scores.name} has one model. {fix}"):
            return
        why = f"{scores.name} has one model, so this page shows a sample. {fix}"
        scores = samples.tumours()
    summary = ModelsSummary(scores, replace(summary_settings(page, scores), baseline=view.baseline))
    if view.against_leader and view.baseline not in scores.named:
        summary = ModelsSummary(scores, replace(summary.settings, baseline=summary.table["name"][0]))
    page.screen = replace(
        screen(page, summary, PickedScores(scores, scores, False) if why else picked),
        names=comparison.names(view, scores.named),
    )
    show.heading(page.title or comparison.TITLE, summary.heading()[1])
    with st.container(key="notes"):
        show.text(why, "small")
        unusual_settings(page, summary, scores)
        page.notes(scores.notes, summary.remarks)

    ready, waiting = None, comparison.RESAMPLING
    with st.container():
        try:
            ready = when_ready(resampled_models, scores, summary.resampling)
        except InputError as error:
            waiting = error.note
        if ready:
            comparison.verdict(summary)
        else:
            show.callout(waiting)
    with controls.row():
        controls.select("Baseline", list(scores.named), controls.setting("baseline", summary.baseline), width=260)
        controls.convention(not scores.series[0].counted)
    with st.container():
        if ready:
            comparison.differences(summary)
            comparison.table(summary, "AP")
        else:
            show.table(pd.DataFrame({"Name": summary.table["name"], "AP": summary.table["ap"].map(ap_text)}), tall=True)
    st.header("The curves", anchor=False)
    show.chart(summary.overlay(list(scores.named)[:MOST_MODELS]), "overlay")
    if why:
        show.text(f"Data: {samples.TUMOURS_CREDIT}", "small")
