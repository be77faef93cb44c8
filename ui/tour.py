"""The tour's steps: one idea and one thing to move in each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from metrics import samples
from metrics.core.text import ap_text, count_text, percent_text
from metrics.core.thresholds import at_prevalence
from metrics.present.blocks import RankedResults, Stat
from metrics.retrieval.evaluation import RetrievalSettings, evaluate
from metrics.retrieval.result_content import ResultContent
from metrics.retrieval.summary.overview import RetrievalSummary
from metrics.scores.figures.curve import area_figure
from metrics.scores.figures.threshold import crowd_figure
from metrics.scores.sentences import Nouns
from ui.detection.lesson import drag_a_box
from ui.live import live_threshold
from ui.settings.view import View
from ui.shell import controls, show
from ui.shell.page import Page

_WORDS = Nouns("payments", "frauds")


@dataclass(frozen=True)
class TourStep:
    """One screen of the tour: the idea in a few sentences, a thing to try, and what draws it."""

    title: str
    idea: str
    task: str
    draw: Callable[[Page], None]


def _threshold(parts: tuple[str, ...], page: Page) -> None:
    story = samples.fraud_story()
    point = story.curve().at(page.view.tour_threshold)
    live_threshold(story, point, _WORDS, lambda value: page.visit.change(tour_threshold=value), "", parts, touring=True)


def _rarity(page: Page) -> None:
    titles = {key: f"1 in {int(key):,}" for key in ("4", "10", "100", "1000")}
    controls.segments(
        "How many payments are fraud", titles, controls.setting("tour_rarity"), label_visibility="visible"
    )
    curve = at_prevalence(samples.fraud_story().curve(), 1 / int(page.view.tour_rarity), 10_000)
    models = {"Our model": curve.at(View.tour_threshold), "A useless model that flags nothing": curve.at(np.inf)}
    for column, (name, point) in zip(st.columns(2, gap="large"), models.items(), strict=True):
        found = count_text(round(point.tp))
        frauds = count_text(round(point.tp + point.fn))
        alerts = count_text(round(point.tp + point.fp))
        right = count_text(round(point.tp + point.tn))
        precision = (percent_text(point.precision), f"{found} of {alerts} alerts") if point.fp else ("—", "no alerts")
        with column:
            st.subheader(name, anchor=False)
            show.stats(
                [
                    Stat("Accuracy", percent_text(point.accuracy), f"{right} of 10,000 right", True),
                    Stat("Recall", percent_text(point.recall), f"{found} of {frauds} frauds"),
                    Stat("Precision", *precision),
                ]
            )
            outcomes = ("frauds found", "missed", "false alarms", "honest, left alone")
            show.chart(crowd_figure(point, outcomes), f"crowd_{bool(point.fp)}")
    show.text(
        "Each block is the 10,000 payments. Our model's precision falls as fraud gets rarer. It is the same model, but "
        "there are far more honest payments to flag by mistake. That is a real cost, and accuracy hides it too."
    )


def _drawing(page: Page) -> None:
    story = samples.fraud_story()
    threshold = page.view.tour_drawn
    curve = story.curve()
    left, right = st.columns(2, gap="large")
    with left:
        point = curve.at(threshold)
        live_threshold(
            story, point, _WORDS, lambda value: page.visit.change(tour_drawn=value), "drawn", (), touring=True
        )
    with right:
        figure = area_figure(curve, None, point, upto=curve.rows_within(threshold), height=300)
        show.chart(_large(figure.update_traces(name="You are here", selector={"meta": "threshold"})), "drawn")
    show.text("The curve starts at the top left, before anything is flagged. A perfect model stays at the top.")


def _area(page: Page) -> None:
    story = samples.fraud_story()
    key = page.view.tour_voc
    aps = story.every_ap()
    titles = {"voc10": "Newer rule (VOC 2010+)", "voc07": "Older rule (VOC 2007)"}
    how = {
        "voc10": "There is one strip for each fraud. Its height is the best precision you can have while finding at "
        "least that many, so it can stand above a dip. AP is their average height.",
        "voc07": "The older rule measures that same height at 11 evenly spaced points, and averages those. So one "
        "model gets two slightly different numbers: always ask which rule was used.",
    }
    left, right = st.columns(2, gap="large")
    with left:
        controls.segments("Rule", titles, controls.setting("tour_voc"))
        show.text(how[key])
        show.stats(Stat(title, ap_text(aps[k]), f"{aps[k]:.0%} of the chart", k == key) for k, title in titles.items())
        show.text(
            f"A perfect model gets 1. Guessing gets about {story.chance:g}, the share of payments that are fraud."
        )
    with right:
        show.chart(_large(area_figure(story.curve(), key, chance=story.chance)), "area")


def _search(page: Page) -> None:
    rankings = samples.image_search("cosine")
    k = page.view.tour_k
    telling = RetrievalSummary(rankings, RetrievalSettings(cuts=(10,), explained=True), asked="")
    query = telling.position
    ranking = telling.ranking.head(10)
    relevant = telling.relevant
    result = evaluate(rankings, replace(telling.settings, cuts=(k,)))
    row = result.per_query.iloc[query]
    hits = int(ranking["hit"].head(k).sum())
    controls.slider("How many results you look at (experts call this k)", "tour_k", width=480)
    result_content = ResultContent(image_store=samples.image_store())
    found = result_content.items(ranking, k, words=("right", "wrong"))
    show.results(RankedResults(result_content.query(rankings, query, "Looking for"), {"": found}))
    show.stats(
        [
            Stat(f"Precision in the top {k}", percent_text(row[f"precision@{k}"]), f"{hits} of these {k} are right"),
            Stat(
                f"Recall in the top {k}, or recall@{k}",
                percent_text(row[f"recall@{k}"]),
                f"{hits} of the {relevant} other 3s: a short list can hold only a few",
            ),
            Stat("AP of this search", ap_text(row["map"]), "grades the whole list, not just the top"),
            Stat(
                "mAP: mean average precision",
                ap_text(result.mean["map"]),
                "the average AP, searching once for every image",
                True,
            ),
        ]
    )
    show.text(f"Images: {samples.DIGITS_CREDIT}", "small")


def _large(figure: go.Figure) -> go.Figure:
    axis = {"title_font_size": 16, "tickfont_size": 15, "tickformat": ".0%"}
    figure.update_xaxes(title_text="Recall: frauds found", **axis).update_yaxes(**axis)
    return figure.update_layout(legend_font_size=15)


STEPS = (
    TourStep(
        "Each payment has one of four outcomes",
        "A bank's model scores each card payment: the higher, the more suspicious. Of these 20 made-up payments, the "
        "5 dots are fraud and the squares are honest. A payment that scores at or above the threshold is flagged, "
        "which raises an alert.",
        "drag the pink line. No position finds every fraud without false alarms.",
        partial(_threshold, ("matrix",)),
    ),
    TourStep(
        "Precision and recall",
        "Two questions matter. Precision: of the payments we flag, how many are really fraud? "
        "Recall: of all the frauds, how many do we find?",
        "drag the line left, and recall rises while precision tends to fall. Drag it right for the opposite.",
        partial(_threshold, ("precision", "recall")),
    ),
    TourStep(
        "Why not just use accuracy?",
        "Accuracy is the share of all decisions that are right. Imagine 10,000 payments. When fraud is rare, doing "
        "nothing is nearly always right, so accuracy hides failure.",
        "make fraud rarer, and watch the useless model win on accuracy while it finds nothing.",
        _rarity,
    ),
    TourStep(
        "Lowering the threshold draws a curve",
        "Back to our 20 payments. Each threshold has its own precision and recall, which is one dot on this chart. "
        "Passing a fraud moves the curve right. Passing an honest payment, a false alarm, makes it drop.",
        "drag the pink line slowly to the left.",
        _drawing,
    ),
    TourStep(
        "AP is the shaded area",
        "Average precision (AP) turns the whole curve into one number, so that models can be compared before anyone "
        "chooses a threshold. The more of the chart is shaded, the better the model.",
        "switch between two common rules for measuring it. Both come from PASCAL VOC, an image-recognition contest.",
        _area,
    ),
    TourStep(
        "The same idea grades a search",
        "We show a search a handwritten 3, and it lists other images, most alike first. The other 3s play the part "
        "of the frauds, and how far down the list you look is the threshold.",
        "look at more results. More 3s are found, but wrong images creep in.",
        _search,
    ),
    TourStep(
        "And it grades boxes on an image",
        "A detector draws a box around each thing that it finds. The box is right if it overlaps the true one enough: "
        "the area that they share must be half of the area that they cover. That share is called IoU. Right and false "
        "boxes then give each class an AP, and mAP is their mean.",
        "drag the box onto the large circle, until its IoU reaches 0.5.",
        drag_a_box,
    ),
)
