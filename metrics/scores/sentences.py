"""Results in plain words, using the presenter's own names for things."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import OperatingPoint
from ..core.series import Series
from ..core.text import amount, ap_text, count_text, percent_text
from ..tables import names
from .data import Scores

OUTCOME = {  # by the number of alerts
    "none": "At a threshold of {brief} the model raises no alerts, so it finds none of the {every_positive}.",
    "some": "At a threshold of {brief} the model flags {alerts} of {every_row}. "
    "It finds {tp} of the {every_positive}, and {precision} of its alerts are right.",
}
UNITS = {"models": "Model", "classes": "Class", "groups": "Group"}
CURVE_KEY = "Each point on the curve is one threshold. AP is the shaded area: the more, the better."
TABLE_KEY = (
    "Each row lowers the threshold and lets in positives (✓) or negatives (✗). "
    "The envelope, or interpolated precision, is the best precision at this recall or beyond."
)


@dataclass(frozen=True)
class Nouns:
    """What the presenter calls the rows and the positives, in the plural."""

    rows: str = "rows"
    positives: str = "positives"

    @property
    def others(self) -> str:
        if self.positives == Nouns.positives:
            return "negatives"
        return f"other {self.rows}"

    def beside_unit(self, unit: str) -> Nouns:
        """Rows cannot be counted as 'customers' if the column ``unit``, such as customer_id, repeats its customers."""
        singular = self.rows.casefold().removesuffix("s")
        if self.rows == Nouns.rows or singular not in names.words(unit):
            return self
        is_plain = self.positives == Nouns.positives or self.positives.endswith(" cases")
        if is_plain:
            positives = self.positives
        else:
            positives = f"{self.positives.removesuffix('s')} records"
        return Nouns(f"{self.rows.removesuffix('s')} records", positives)

    @classmethod
    def of(cls, rows: str, positive: str) -> Nouns:
        """Make them from what was typed. 'fraud' becomes 'fraud cases', to be counted; a plural is kept as it is."""
        positive = positive.strip()
        plural = positive.endswith("s") and not positive.endswith(("ss", "is", "us"))
        if plural:
            positives = positive
        elif positive:
            positives = f"{positive} cases"
        else:
            positives = "positives"
        return cls(rows.strip() or "rows", positives)


def outcome(threshold: str, point: OperatingPoint, words: Nouns) -> str:
    """Say what the model flags and finds at a threshold."""
    alerts = point.tp + point.fp
    template = OUTCOME["some"] if alerts else OUTCOME["none"]
    return template.format(
        brief=threshold,
        alerts=count_text(alerts),
        every_row=amount(alerts + point.fn + point.tn, words.rows),
        tp=count_text(point.tp),
        every_positive=amount(point.tp + point.fn, words.positives),
        precision=percent_text(point.precision),
    )


def expectation(threshold: str, point: OperatingPoint, words: Nouns) -> str:
    """Say what to expect on new rows. ``point`` is from rows that had no part in choosing the threshold."""
    if not point.tp + point.fp:
        return f"The threshold is {threshold}, but the rule flags none of the {words.rows} that had no part in it."
    return (
        f"At a threshold of {threshold}, expect the model to find {percent_text(point.recall)} of the "
        f"{words.positives} among new {words.rows}, and {percent_text(point.precision)} of its alerts to be right."
    )


def meaning(ap: float, chance: float, words: Nouns) -> str:
    """Say what this AP means, beside the chance level."""
    if math.isnan(ap):
        return f"AP is undefined, because there are no {words.positives} to find."
    return (
        f"Average precision (AP) says how well the scores put {words.positives} ahead of other {words.rows}: "
        f"here {ap_text(ap)}, where 1 is perfect and guessing gets about {chance:.2g}."
    )


def story(series: Series, words: Nouns, known: str) -> str:
    """Say what the model does and on how much it is tested. ``known`` is the data's own story, if it has one."""
    end = "bottom" if series.lower_is_better else "top"
    task = known or f"A model scores {words.rows}, and tries to put the {words.positives} at the {end}."
    return (
        f"{task} The test has {amount(series.rows, words.rows)}, "
        f"and {amount(series.positives, words.positives)} among them."
    )


def what_ap_is(words: Nouns) -> str:
    """Say what AP measures, for someone who has never heard of it."""
    return (
        f"AP says how well the model puts the {words.positives} at the top of its list. It is not the share of "
        f"{words.positives} that are found: that depends on the threshold."
    )


def trade(words: Nouns) -> str:
    """Say what moving the threshold gains and costs."""
    return (
        f"The threshold decides which {words.rows} are flagged. Drag it to flag more, and the model finds more "
        f"{words.positives} but raises more false alarms. AP stays the same."
    )


def naming(shown: float, usual: float) -> str | None:
    """Say that scikit-learn gives another number, if it does.

    ``shown`` is the all-point AP on screen, and ``usual`` is scikit-learn's, which groups ties.
    """
    if ap_text(shown) == ap_text(usual):
        return None
    return (
        "scikit-learn, and many tutorials that say “VOC 2010+”, mean the non-interpolated "
        f"{ap_text(usual)}, not {ap_text(shown)}."
    )


_STEPS = {
    "voc07": ("voc10", "sampling, since VOC 2007 looks at only 11 recall levels"),
    "coco101": ("voc10", "sampling, since COCO looks at only 101 recall levels"),
    "voc10": ("step", "interpolation, which fills each dip in the curve with the best precision further on"),
    "trapezoid": ("step", "the trapezoid's straight lines, which count precision that no threshold gives"),
}
"""Each convention is one step from another, and all lead to non-interpolated AP: the other, and the step's cause."""


def _steps_from(convention: str) -> set[str]:
    """The conventions on the way from this one to non-interpolated AP, without that last."""
    steps = set()
    while convention in _STEPS:
        steps.add(convention)
        convention, _ = _STEPS[convention]
    return steps


def gap(aps: dict[str, float]) -> str:
    """How far the conventions differ, and the largest cause among those that lie between the two extremes."""
    low = min(aps, key=lambda key: aps[key])
    high = max(aps, key=lambda key: aps[key])
    if ap_text(aps[low]) == ap_text(aps[high]):
        return f"All five conventions give {ap_text(aps[low])} on this data."
    whole = aps[high] - aps[low]
    rising = _steps_from(high)
    falling = _steps_from(low)
    parts = {key: aps[key] - aps[_STEPS[key][0]] for key in rising - falling}
    parts |= {key: aps[_STEPS[key][0]] - aps[key] for key in falling - rising}
    largest = max(sorted(parts), key=lambda key: parts[key])
    size = ap_text(parts[largest])
    _, cause = _STEPS[largest]
    if size == ap_text(whole):
        reason = f"All of it comes from {cause}."
    elif parts[largest] > whole:
        reason = f"It comes from {cause}, and other differences take back a part of that."
    else:
        reason = f"The largest part, {size}, comes from {cause}."
    return (
        f"The same data gives {ap_text(aps[low])} ({CONVENTIONS[low].short}) to {ap_text(aps[high])} "
        f"({CONVENTIONS[high].short}), a gap of {ap_text(whole)}. {reason}"
    )


def one_of_the_classes(scores: Scores, convention: str, counting: Counting) -> str:
    """Say that one class is shown, and give the mAP of them all."""
    mean = ap_text(scores.means(counting)["macro"][convention])
    return f"This is one of {len(scores.series):,} classes. mAP, the mean of their APs, is {mean}."


def per_thousand(point: OperatingPoint, words: Nouns) -> str:
    """Say what to expect in every 1,000 rows. ``point`` is from a curve scaled to 1,000 cases."""

    def rounded(count: float) -> float:
        return round(count, 1) if count >= 0.1 else count

    tp, fp, fn = map(rounded, (point.tp, point.fp, point.fn))
    return (
        f"In every 1,000 {words.rows}, expect to find {amount(tp, words.positives)}, miss {count_text(fn)}, "
        f"and raise {amount(fp, 'false alarms')}."
    )


def if_prevalence(share: float, ap: float, words: Nouns) -> str:
    """Say what AP would be if this share of the rows were positive."""
    return f"If {share * 100:g}% of {words.rows} were {words.positives}, AP would be {ap_text(ap)}."


def subject(scores: Scores, words: Nouns | None = None) -> str:
    """Which data this is, and how large."""
    first = scores.series[0]
    words = words or Nouns()
    if scores.kind == "groups":
        rows = sum(series.rows for series in scores.series)
    else:
        rows = first.rows
    parts = [scores.name]
    if scores.paired or scores.kind == "groups":
        parts.append(amount(rows, words.rows))
    if scores.paired and scores.kind == "models":
        parts.append(amount(first.positives, words.positives))
    if len(scores.series) > 1:
        parts.append(f"{len(scores.series):,} {scores.kind}")
    return " · ".join(parts)
