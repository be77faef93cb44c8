"""Rules for choosing a threshold, and what a curve becomes at another prevalence.

tests/core/test_thresholds.py checks each rule against a search of every threshold.
"""

import decimal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .arrays import ROUNDING, Array, as_float, ratio
from .curve import CountCurve, OperatingPoint
from .errors import InputError
from .memo import memoize
from .text import amount, quoted, threshold_text


@dataclass(frozen=True)
class Choice:
    """The threshold that a rule chose, with its outcomes."""

    point: OperatingPoint
    shortfall: str | None = None
    """Set when the target cannot be reached; ``point`` is then the nearest that can."""


_TIE = 1e-13
"""Merits this close differ only by rounding. A user's target gets the wider ``ROUNDING``."""
_RULED_OUT = -1
"""The merit of a candidate that misses the target, or whose precision is undefined. Any other's is higher."""


def _counts(curve: CountCurve) -> tuple[Array, Array]:
    """The candidates' true and false positives: alerting on nothing, then each threshold."""
    return np.append(0, curve.tp[curve.stops]), np.append(0, curve.fp[curve.stops])


def _choose(curve: CountCurve, merit: Array, shortfall: str | None = None) -> Choice:
    """Return the candidate of the highest merit, and among equals the one with the fewest alerts.

    Candidate 0 alerts on nothing, and candidate i on every row down to ``curve.stops[i - 1]``.
    """
    can_alert_on_nothing = curve.rows_within(curve.start) == 0  # no threshold keeps out an infinite score
    first = 0 if can_alert_on_nothing else 1
    best = merit[first:].max()
    is_as_good = merit[first:] >= best - abs(best) * _TIE
    candidate = first + int(is_as_good.argmax())  # the first that is
    rows = int(curve.stops[candidate - 1]) + 1 if candidate else 0
    return Choice(curve.point(rows), shortfall)


def _unreached(measure: str, wanted: float, most: float, reason: str = "") -> str | None:
    """A sentence that says so if the most that any threshold gives is less than is wanted."""
    if most >= wanted - ROUNDING:
        return None
    places = next((n for n in range(1, 10) if f"{most:.{n}%}" != f"{wanted:.{n}%}"), 10)
    best = f"{max(most, 0):.{places}%}"
    return f"No threshold reaches {100 * wanted:.12g}% {measure}{reason}. The most is {best}, shown here."


def best_f(curve: CountCurve, beta: float = 1) -> Choice:
    """The highest F-beta, in which recall matters beta times as much as precision."""
    tp, fp = _counts(curve)
    return _choose(curve, ratio(tp, beta**2 * curve.total_positives + tp + fp, 0))


def at_precision(curve: CountCurve, wanted: float) -> Choice:
    """The most recall with at least this precision."""
    tp, fp = _counts(curve)
    precision = ratio(tp, tp + fp, _RULED_OUT)
    allowed = precision >= min(wanted, precision.max()) - ROUNDING
    shortfall = _unreached("precision", wanted=wanted, most=precision.max())
    return _choose(curve, np.where(allowed, tp, _RULED_OUT), shortfall)


def at_recall(curve: CountCurve, wanted: float) -> Choice:
    """The most precision with at least this recall; among equals, the most recall."""
    tp, fp = _counts(curve)
    if not curve.total_positives:
        return _choose(curve, tp, "Recall is undefined, because there are no positives.")
    recall = tp / curve.total_positives
    allowed = recall >= min(wanted, recall[-1]) - ROUNDING
    precision = np.where(allowed, ratio(tp, tp + fp, _RULED_OUT), _RULED_OUT)
    is_most_precise = precision >= precision.max() - _TIE
    shortfall = _unreached("recall", wanted=wanted, most=recall[-1], reason=", because some positives have no score")
    return _choose(curve, np.where(is_most_precise, recall, _RULED_OUT), shortfall)


def within_budget(curve: CountCurve, alerts: float) -> Choice:
    """The most positives found with at most this many alerts."""
    tp, fp = _counts(curve)
    allowed = tp + fp <= alerts * (1 + ROUNDING)
    shortfall = None
    if len(tp) > 1 and not allowed[1]:
        shortfall = (
            f"Even the strictest threshold raises {amount(tp[1] + fp[1], 'alerts')}, so this budget allows none."
        )
    return _choose(curve, np.where(allowed, tp, -1), shortfall)


def within_share(curve: CountCurve, share: float) -> Choice:
    """The most positives found with alerts on at most this share of the rows."""
    tp, fp = _counts(curve)
    return within_budget(curve, share * (tp[-1] + fp[-1]))


def within_each(curve: CountCurve, alerts: float, segments: float) -> Choice:
    """The most positives found with this many alerts for each segment, such as a month, on average."""
    return within_budget(curve, alerts * segments)


def lowest_cost(curve: CountCurve, false_alarm: float, miss: float) -> Choice:
    """The lowest total cost, given that of one false alarm and that of one miss."""
    tp, fp = _counts(curve)
    return _choose(curve, -(false_alarm * fp + miss * (curve.total_positives - tp)))


def f_score(point: OperatingPoint, beta: float) -> float:
    """F-beta at this point; NaN with neither positives nor alerts."""
    whole = beta**2 * (point.tp + point.fn) + point.tp + point.fp
    return (1 + beta**2) * point.tp / whole if whole else float("nan")


def brief_threshold(curve: CountCurve, threshold: float) -> str:
    """The threshold as text, if that is short; or else a looser one with the fewest digits that selects the same."""
    exact = threshold_text(threshold)
    if len(exact) > 8:
        if curve.lower_is_better:
            looser = decimal.ROUND_CEILING
        else:
            looser = decimal.ROUND_FLOOR
        for digits in range(4, 17):
            short = float(decimal.Context(digits, looser).create_decimal(repr(float(threshold))))
            if curve.rows_within(short) == curve.rows_within(threshold):
                return threshold_text(short)
    return exact


def per_thousand(point: OperatingPoint) -> OperatingPoint:
    """The same outcomes, scaled to add up to 1,000."""
    total = sum((point.tp, point.fp, point.fn, point.tn)) or 1
    return OperatingPoint(
        point.threshold,
        tp=1000 * point.tp / total,
        fp=1000 * point.fp / total,
        fn=1000 * point.fn / total,
        tn=1000 * point.tn / total,
    )


def cost(point: OperatingPoint, false_alarm: float, miss: float) -> float:
    """The total cost at this point, given that of one false alarm and that of one miss."""
    return false_alarm * point.fp + miss * point.fn


class _Way(NamedTuple):
    """A way to choose a threshold. Its description has a place for each target."""

    title: str
    choose: Callable[..., Choice]
    description: str


RULES = {
    "f": _Way("Best F-score", best_f, "the best F{:g}"),
    "precision": _Way("Required precision", at_precision, "the most recall with a precision of at least {:.10g}"),
    "recall": _Way("Required recall", at_recall, "the most precision with a recall of at least {:.10g}"),
    "budget": _Way("Budget of alerts", within_budget, "the most positives, where the budget of alerts is {:,.0f}"),
    "share": _Way("Alerts as a share", within_share, "the most positives, with alerts on at most {:.2%} of the rows"),
    "each": _Way(
        "Alerts for each segment", within_each, "the most positives, with {:,.0f} alerts in each of {:g} segments"
    ),
    "cost": _Way("Lowest cost", lowest_cost, "the lowest cost, at {:,.10g} for a false alarm and {:,.10g} for a miss"),
}


class Rule(NamedTuple):
    """A key of ``RULES``, with the user's targets."""

    key: str = "f"
    targets: tuple[float, ...] = (1,)
    """The arguments of the rule's function, after the curve."""

    @property
    def is_requirement(self) -> bool:
        """Whether it is a precision or a recall that must be reached."""
        return self.key in ("precision", "recall")

    def words(self, positives: str = "positives") -> str:
        """What it chooses a threshold for, such as "the best F1"."""
        return RULES[self.key].description.format(*self.targets).replace("positives", positives)


def rule_of(
    beta: float | None = None,
    precision: float | None = None,
    recall: float | None = None,
    alerts: float | str | None = None,
    costs: Sequence[float] | None = None,
) -> Rule:
    """The rule for the one target that is given, which is checked. Without any, the best F1."""
    targets = {"f": beta, "precision": precision, "recall": recall, "budget": alerts, "cost": costs}
    given = {key: target for key, target in targets.items() if target is not None}
    if len(given) > 1:
        raise InputError(f"Give one rule, not {' and '.join(RULES[key].title.lower() for key in given)}.")
    if not given:
        given = {"f": 1}
    ((key, target),) = given.items()
    if key == "budget" and isinstance(target, str):
        return _budget_of(target)
    values = tuple(as_float(value, RULES[key].title) for value in np.ravel(target))
    low, high, wanted = _RANGES[key]
    expected = 2 if key == "cost" else 1
    if len(values) != expected or not all(low <= value <= high for value in values):
        raise InputError(f"{wanted}; got {quoted(target)}.")
    return Rule(key, values)


def _budget_of(text: str) -> Rule:
    """The rule for a budget that is written as a count, or as a percentage of the rows."""
    is_share = text.strip().endswith("%")
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = -1
    if not 0 <= value <= (100 if is_share else 1e300):
        raise InputError(f"{_RANGES['budget'][2]}, or a share such as 2%; got {quoted(text)}.")
    return Rule("share", (value / 100,)) if is_share else Rule("budget", (value,))


_RANGES = {
    "f": (1e-6, 1e6, "Beta must be a number above 0, such as 1"),
    "precision": (0, 1, "The required precision must be from 0 to 1, such as 0.8"),
    "recall": (0, 1, "The required recall must be from 0 to 1, such as 0.8"),
    "budget": (0, 1e300, "The budget of alerts must be a number, 0 or more"),
    "cost": (0, 1e100, "The costs must be two numbers, 0 or more: of a false alarm, and of a miss"),
}


@memoize()
def choose(curve: CountCurve, rule: Rule) -> Choice:
    """The threshold that the rule chooses on this curve."""
    return RULES[rule.key].choose(curve, *rule.targets)


@memoize(keep=1)
def at_prevalence(curve: CountCurve, share: float, cases: float = 1000) -> CountCurve:
    """The curve for ``cases`` rows of which ``share`` are positive, if each class keeps its scores."""
    if not 0 < share < 1:
        raise InputError("The share of positives must be above 0 and below 100%.")
    if not curve.total_positives or not curve.negatives:
        raise InputError("Another prevalence needs both positives and negatives in the data.")
    positives = share * cases
    negatives = (1 - share) * cases
    tp = curve.recall * positives
    fp = curve.fp / curve.negatives * negatives
    return replace(curve, tp=tp, fp=fp, total_positives=positives, unscaled_recall=curve.recall)
