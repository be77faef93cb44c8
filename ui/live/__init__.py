"""The live threshold. Every stop's counts and words are sent at once, so a drag needs no server."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from metrics.core.curve import CountCurve, OperatingPoint
from metrics.core.memo import memoize
from metrics.core.series import Series
from metrics.core.text import amount, count_text, percent_text, threshold_text
from metrics.core.thresholds import brief_threshold
from metrics.scores import sentences, sweep
from metrics.scores.sentences import Nouns
from ui.shell.callbacks import callback
from ui.shell.visit import current

_HTML = Path(__file__).with_name("threshold.html").read_text("utf-8")
_CSS = Path(__file__).with_name("threshold.css").read_text("utf-8")
_JS = Path(__file__).with_name("threshold.js").read_text("utf-8")
OUTCOME_PARTS = ("matrix", "precision", "recall", "accuracy", "f1")
_FIELDS = (
    "place",
    "x",
    "y",
    "threshold",
    "brief",
    "alerts",
    "tp",
    "fp",
    "fn",
    "tn",
    "precision",
    "recall",
    "accuracy",
    "f1",
)


def _stop(curve: CountCurve, point: OperatingPoint, axis: sweep.Axis) -> list[object]:
    """What is shown at one threshold, in the order of ``_FIELDS``."""
    alerts = point.tp + point.fp
    height = point.precision if alerts else 1
    return [
        *(round(value, 5) for value in (axis.place(point.threshold), point.recall, height)),
        threshold_text(point.threshold),
        brief_threshold(curve, point.threshold),
        *map(count_text, (alerts, point.tp, point.fp, point.fn, point.tn)),
        *map(percent_text, (point.precision, point.recall, point.accuracy, point.f1)),
    ]


@memoize()
def _track(series: Series) -> tuple[sweep.Axis, dict[float, list[object]], dict[str, object]]:
    curve = series.curve()
    axis = sweep.Axis.of(curve)
    lanes: Sequence[object]
    if sweep.has_dots(curve):
        lanes = [sweep.dots(curve, axis, counts) for counts in (curve.tp, curve.fp)]
        has_one_scale = True
    else:
        lanes, has_one_scale = sweep.histograms(curve, axis)
    drawing: dict[str, object] = {
        "dots": sweep.has_dots(curve),
        "lanes": lanes,
        "caption": "Score" if has_one_scale else "Score (heights above and below are on different scales)",
        "ticks": [(axis.place(value), threshold_text(value)) for value in axis.round_values(6)],
    }
    return axis, {value: _stop(curve, curve.at(value), axis) for value in sweep.stops(curve, axis)}, drawing


def live_threshold(
    series: Series,
    point: OperatingPoint,
    words: Nouns,
    change: Callable[[float], object],
    chart: str = "",
    parts: tuple[str, ...] = OUTCOME_PARTS,
    touring: bool = False,
    open_cell: Callable[[str], object] | None = None,
) -> None:
    """Draw the scores with a threshold to drag, and its outcomes. ``change`` gets the threshold on release.

    ``chart`` is the key of a chart whose marker moves along. When ``touring``, its curve is drawn along too.
    """
    axis, stops, drawing = _track(series)
    stops = stops | {point.threshold: _stop(series.curve(), point, axis)}
    order = sorted(stops)

    def released() -> None:
        try:
            value = float(st.session_state["live"]["threshold"])
        except (TypeError, ValueError):
            return
        if not math.isnan(value):
            change(value)

    def clicked() -> None:
        cell = st.session_state["live"]["cell"]
        if open_cell and cell in ("tp", "fp", "fn", "tn"):
            open_cell(cell)

    data = {
        "fields": _FIELDS,
        "stops": [stops[value] for value in order],
        "index": order.index(point.threshold),
        "drawing": drawing,
        "lower": series.lower_is_better,
        "sentences": sentences.OUTCOME,
        "words": {
            "positives": words.positives,
            "others": words.others,
            "total": count_text(point.tp + point.fn),
            "every_positive": amount(point.tp + point.fn, words.positives),
            "every_row": amount(point.tp + point.fp + point.fn + point.tn, words.rows),
        },
        "chart": chart,
        "parts": parts,
        "touring": touring,
        "plain": current().view.present,
        "opens": open_cell is not None,
    }
    component = st.components.v2.component("live_threshold", html=_HTML, css=_CSS, js=_JS)
    component(key="live", data=data, on_threshold_change=callback(released), on_cell_change=callback(clicked))
