"""The comparison page, for models."""

from dataclasses import replace

import streamlit as st

from metrics import samples
from metrics.present.comparing import TITLE
from metrics.scores.kind import SCORES
from metrics.scores.summary.models import ScoresComparison
from ui.scores import counting
from ui.scores.picker import PickedScores, pick_scores, screen, summary_settings, unusual_settings
from ui.shell import comparison, controls, layout, show
from ui.shell.page import Page


def show_models(page: Page) -> None:
    """Draw the page. With only one model, it has a sample to show."""
    picked = pick_scores(page)
    scores = picked.scores
    view = page.view
    why_a_sample = ""
    if scores.kind != "models" or len(scores.series) < 2:
        fix = "To compare yours, load several score columns or files."
        if comparison.offers_sample(page, SCORES, scores.name, f"{scores.name} has one model. {fix}"):
            return
        why_a_sample = f"{scores.name} has one model, so this page shows a sample. {fix}"
        scores = samples.tumours()
        picked = PickedScores(scores, scores, own=False)
    summary = ScoresComparison(scores, replace(summary_settings(page, scores), baseline=view.baseline))
    if view.against_leader and view.baseline not in scores.named:
        summary = ScoresComparison(scores, replace(summary.settings, baseline=summary.table["name"][0]))
    page.screen = replace(screen(page, summary, picked), names=comparison.names(view, scores.named))
    show.heading(page.title or TITLE, summary.heading()[1])
    with st.container(key="notes"):
        show.text(why_a_sample, "small")
        unusual_settings(page, summary, scores)
        page.notes(scores.notes, summary.remarks)

    def choose() -> None:
        with controls.row():
            comparison.choose_baseline(list(scores.named), summary.baseline, width=260)
            counting.convention(not scores.series[0].counted)

    layout.draw(summary.full(), {"controls": choose})
    if why_a_sample:
        show.text(f"Data: {samples.TUMOURS_CREDIT}", "small")
