"""Results in plain words, using the presenter's own names for things."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..core.conventions import CONVENTIONS
from ..core.curve import OperatingPoint
from ..core.text import ap_text, count_text, percent_text, threshold_text
from .data import Scores

OUTCOME = {  # by the number of alerts
    "none": "At a threshold of {threshold} the model raises no alerts, so it finds none of the {total} {positives}.",
    "some": "At a threshold of {threshold} the model flags {alerts} of {all} {rows}. "
    "It finds {tp} of the {total} {positives}, and {precision} of its alerts are right.",
}
UNITS = {"models": "Model", "classes": "Class", "groups": "Group"}
TABLE_KEY = (
    "Each row lowers the threshold and lets in positives (✓) or negatives (✗). "
    "The envelope is the best precision at this recall or beyond."
)


@dataclass(frozen=True)
class Words:
    rows: str = "rows"
    positives: str = "positives"

    @property
    def others(self) -> str:
        return "negatives" if self.positives == Words.positives else f"other {self.rows}"

    @classmethod
    def of(cls, rows: str, positive: str) -> Words:
        """'fraud' becomes 'fraud cases', so that it can be counted; a plural is kept as it is."""
        positive = positive.strip()
        plural = positive.endswith("s") and not positive.endswith(("ss", "is", "us"))
        return cls(rows.strip() or "rows", positive if plural else f"{positive} cases" if positive else "positives")


def outcome(point: OperatingPoint, words: Words) -> str:
    alerts = point.tp + point.fp
    return OUTCOME["some" if alerts else "none"].format(
        threshold=threshold_text(point.threshold),
        alerts=count_text(alerts),
        all=count_text(alerts + point.fn + point.tn),
        tp=count_text(point.tp),
        total=count_text(point.tp + point.fn),
        precision=percent_text(point.precision),
        rows=words.rows,
        positives=words.positives,
    )


def meaning(ap: float, chance: float, words: Words) -> str:
    if math.isnan(ap):
        return f"AP is undefined, because there are no {words.positives} to find."
    return (
        f"Average precision (AP) says how well the scores put {words.positives} ahead of other {words.rows}: "
        f"here {ap_text(ap)}, where 1 is perfect and guessing gets about {chance:.2g}."
    )


def naming(aps: dict[str, float]) -> str | None:
    if ap_text(aps["voc10"]) == ap_text(aps["step"]):
        return None
    return (
        "scikit-learn, and many tutorials that speak of “VOC 2010+”, mean the non-interpolated "
        f"{ap_text(aps['step'])}, not {ap_text(aps['voc10'])}."
    )


def gap(aps: dict[str, float]) -> str:
    """How far the conventions differ, and the largest reason."""
    low, high = min(aps, key=lambda key: aps[key]), max(aps, key=lambda key: aps[key])
    if ap_text(aps[low]) == ap_text(aps[high]):
        return f"All five conventions give {ap_text(aps[low])} on this data."
    reasons = [
        (
            aps["voc10"] - aps["step"],
            "interpolation, which fills each dip in the curve with the best precision further on",
        ),
        (abs(aps["voc07"] - aps["voc10"]), "sampling, since VOC 2007 looks at only 11 recall levels"),
        (
            abs(aps["trapezoid"] - aps["step"]),
            "the trapezoid's straight lines, which count precision that no threshold gives",
        ),
    ]
    size, reason = max(reasons)
    return (
        f"The same data gives {ap_text(aps[low])} ({CONVENTIONS[low].short}) to {ap_text(aps[high])} "
        f"({CONVENTIONS[high].short}), a gap of {ap_text(aps[high] - aps[low])}. "
        f"The largest part, {ap_text(size)}, comes from {reason}."
    )


def per_thousand(point: OperatingPoint, words: Words) -> str:
    """``point`` is from a curve scaled to 1,000 cases."""
    tp, fp, fn = (count_text(round(value, 1) if value >= 0.1 else value) for value in (point.tp, point.fp, point.fn))
    return (
        f"In every 1,000 {words.rows}, expect to find {tp} {words.positives}, miss {fn}, and raise {fp} false alarms."
    )


def if_prevalence(share: float, ap: float, words: Words) -> str:
    return f"If {share * 100:g}% of {words.rows} were {words.positives}, AP would be {ap_text(ap)}."


def subject(scores: Scores, words: Words | None = None) -> str:
    """Which data this is, and how large."""
    first, words = scores.series[0], words or Words()
    rows = sum(series.rows for series in scores.series) if scores.kind == "groups" else first.rows
    parts = [scores.name]
    if scores.paired or scores.kind == "groups":
        parts.append(f"{rows:,} {words.rows}")
    if scores.paired and scores.kind == "models":
        parts.append(f"{count_text(first.positives)} {words.positives}")
    if len(scores.series) > 1:
        parts.append(f"{len(scores.series):,} {scores.kind}")
    return " · ".join(parts)
