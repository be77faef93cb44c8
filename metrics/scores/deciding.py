"""The Python entry points for a threshold and for a comparison."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import OperatingPoint
from ..core.errors import InputError, MetricWarning, check_choice
from ..core.lazy_import import pd
from ..core.notes import spelled
from ..core.text import ap_text, count_text, interval_text, listing, threshold_text
from ..core.thresholds import Rule, choose, rule_of
from ..present.blocks import Block, Paragraph, TableBlock
from ..present.result import Result, ResultSource
from .data import Scores
from .inputs import LabelOptions, models_of, series_of
from .summary.base import ScoreSettings
from .summary.decision import Decision
from .summary.models import ScoresComparison, resampled_models

_MEASURES = ("precision", "recall", "f1", "tp", "fp", "fn", "tn")


@dataclass(frozen=True, eq=False, repr=False)
class ChosenPoint(Result, OperatingPoint):
    """A threshold, with its outcomes on the rows that chose it. It equals any ``OperatingPoint`` with the same.

    Attributes
    ----------
    threshold : float
        Scores at or above it are predicted positive.
    tp, fp, fn, tn : float
        The true and false positives, and the false and true negatives. ``precision``, ``recall`` and ``f1`` follow from
        them.
    confirmed : OperatingPoint or None
        The cross-validated outcomes: what to expect on new rows.
    source : ResultSource or None
        As in ``Result``.
    """

    confirmed: OperatingPoint | None = field(default=None, kw_only=True)

    def _outcomes(self, point: OperatingPoint) -> dict[str, float]:
        return {name: getattr(point, name) for name in ("threshold", *_MEASURES)}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OperatingPoint):
            return False
        ours = (self.threshold, self.tp, self.fp, self.fn, self.tn)
        theirs = (other.threshold, other.tp, other.fp, other.fn, other.tn)
        return ours == theirs

    __hash__ = OperatingPoint.__hash__

    def _numbers(self) -> dict[str, float]:
        confirmed = {f"confirmed_{name}": getattr(self.confirmed, name) for name in _MEASURES if self.confirmed}
        return self._outcomes(self) | confirmed

    def _blocks(self) -> Iterator[Block]:
        writers = {"threshold": threshold_text, "precision": ap_text, "recall": ap_text, "f1": ap_text}
        points = {"On the rows that chose it": self, "Cross-validated": self.confirmed}
        rows = [
            {"": title} | {name: writers.get(name, count_text)(value) for name, value in self._outcomes(point).items()}
            for title, point in points.items()
            if point is not None
        ]
        yield TableBlock("point", rows)


def _rule_query(rule: Rule) -> dict[str, object]:
    """The app's settings that select this rule."""
    query: dict[str, object] = {"rule": rule.key}
    if rule.key == "f":
        query["beta"] = rule.targets[0]
    elif rule.key == "cost":
        query["alarm_cost"], query["miss_cost"] = rule.targets
    elif rule.key == "budget":
        query["budget"] = int(rule.targets[0])
    elif rule.key == "share":
        query["alert_pct"] = 100 * rule.targets[0]
    else:
        query[f"{rule.key}_pct"] = 100 * rule.targets[0]
    return query


def choose_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    beta: float = 1,
    precision: float | None = None,
    recall: float | None = None,
    alerts: float | str | None = None,
    costs: Sequence[float] | None = None,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    total_positives: float | None = None,
    unit: ArrayLike | None = None,
    ignore: object = None,
    as_is: bool = False,
) -> ChosenPoint:
    """Choose the threshold with the best F-beta, or the one that another rule asks for.

    Give at most one of ``beta``, ``precision``, ``recall``, ``alerts`` and ``costs``. A target out of reach gives the
    nearest point, with a ``MetricWarning``.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true label of each row.
    y_score : array-like of shape (n_samples,)
        The score of each row. Higher means more likely to be positive.
    beta : float, default=1
        Choose the best F-beta, in which recall matters ``beta`` times as much as precision.
    precision : float, optional
        Choose the most recall with at least this precision.
    recall : float, optional
        Choose the most precision with at least this recall.
    alerts : float or str, optional
        A count, or a share of the rows such as ``"2%"``.
        Choose the most positives found with at most this many rows flagged.
    costs : (float, float), optional
        Choose the lowest total cost, given the costs of a false alarm and of a miss.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    total_positives : float, optional
        The number of all positives, with those that have no row, such as objects that a detector missed.
    unit : array-like of shape (n_samples,), optional
        What each row belongs to, such as a customer. The rows of one unit stay together in cross-validation.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError``; and do not cross-validate.

    Returns
    -------
    ChosenPoint
        The threshold, with its outcomes on the rows that chose it, which flatter it. ``confirmed`` has what to expect
        on new rows, by cross-validation; with ``as_is``, it is None.

    Examples
    --------
    >>> choose_threshold([1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1], precision=0.9).threshold
    0.9
    """
    stated_beta = None if beta == 1 else beta
    rule = rule_of(beta=stated_beta, precision=precision, recall=recall, alerts=alerts, costs=costs)
    label_options = LabelOptions(pos_label, ignore, as_is)
    series = series_of(y_true, y_score, label_options, sample_weight=sample_weight, total=total_positives, unit=unit)
    choice = choose(series.curve(), rule)
    if choice.shortfall:
        warnings.warn(choice.shortfall.replace("shown here", "which is returned"), MetricWarning, stacklevel=2)

    scores = Scores("Scores", (replace(series, name="score"),))
    settings = ScoreSettings(rule=rule, cross_validate=not as_is)
    decision = Decision(scores, settings)
    confirmed = None
    if decision.is_cross_validated:
        confirmed = replace(decision.result, threshold=choice.point.threshold)

    query = {"convention": "step", "unit": series.unit, "in_sample": as_is, **_rule_query(rule)}
    summary = partial(Decision, scores, settings)
    source = ResultSource(kind="scores", data=scores, summary=summary, page="threshold", query=query)
    return ChosenPoint(**asdict(choice.point), confirmed=confirmed, source=source)


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Result):
    """Each model's AP, and how it differs from the baseline's.

    Attributes
    ----------
    ap : dict of str to float
        By model, the best first.
    interval : dict of str to (float, float)
        The 95% interval of each model's AP.
    comparison : list of dict
        For each model but the baseline: ``name``, ``difference``, ``interval``, ``outcome`` and ``verdict``; and for
        detectors, ``per_class``.
    notes : list of str
        What was skipped or assumed.
    source : ResultSource or None
        As in ``Result``.
    """

    ap: dict[str, float]
    interval: dict[str, tuple[float, float]]
    comparison: list[dict[str, Any]]
    notes: list[str]

    def _numbers(self) -> dict[str, float]:
        gaps = pd.DataFrame(self.comparison).set_index("name")["difference"]
        numbers = {f"{name}_ap": ap for name, ap in self.ap.items()} | gaps.add_suffix("_difference").to_dict()
        for gap in self.comparison:
            for label, of_class in gap.get("per_class", {}).items():
                numbers[f"{gap['name']}_{label}_difference"] = of_class["difference"]
        return numbers

    def _blocks(self) -> Iterator[Block]:
        for difference in self.comparison:
            yield Paragraph(str(difference["verdict"]))
            worse = [label for label, one in difference.get("per_class", {}).items() if one["outcome"] == "worse"]
            if worse:
                yield Paragraph(f"{difference['name']} is clearly worse on {listing(worse)}.")
        rows = [
            {"Model": name, "AP": ap_text(ap), "95% interval": interval_text(self.interval[name])}
            for name, ap in self.ap.items()
        ]
        yield TableBlock("models", rows)


def compare_models(
    y_true: ArrayLike,
    y_scores: Mapping[str, ArrayLike],
    *,
    baseline: str,
    unit: ArrayLike | None = None,
    convention: str = "step",
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    ties: str = "group",
    grid: str = "exact",
    ignore: object = None,
    as_is: bool = False,
) -> ModelComparison:
    """Compare each model's AP with the baseline's, on the same 1,000 resamples of the rows or units.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,)
        The true label of each row.
    y_scores : dict or DataFrame
        Each model's scores, of shape (n_samples,), under its name.
    baseline : str
        The name of the model that the others are compared with.
    unit : array-like of shape (n_samples,), optional
        What each row belongs to, such as a customer. The rows of one unit are resampled together.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,), optional
        The weight of each row: finite, and 0 or more.
    ties : {"group", "order", "best", "worst"}, default="group"
        How equal scores rank: together, in the order given, positives first, or positives last.
    grid : {"exact", "matlab", "float"}, default="exact"
        Whether the recall levels of ``voc07`` and ``coco101`` are exact, or the floats of the original code.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    ModelComparison
        With each model's ``ap`` and ``interval``, and a ``comparison`` whose ``outcome`` is ``better``, ``worse``,
        ``unclear`` or ``identical``.

    Examples
    --------
    >>> models = {"old": [0.5, 0.5] * 50, "new": [0.9, 0.1] * 50}
    >>> compare_models([1, 0] * 50, models, baseline="old").comparison[0]["outcome"]
    'better'
    """
    check_choice(convention, CONVENTIONS, "convention")
    label_options = LabelOptions(pos_label, ignore, as_is)
    scores = models_of(y_true, y_scores, label_options, sample_weight=sample_weight, unit=unit)
    baseline = str(baseline)
    if len(scores.series) < 2:
        raise InputError("A comparison needs two or more models, as in {'old': a, 'new': b}.")
    check_choice(baseline, scores.named, "model")
    settings = ScoreSettings(convention, Counting(ties, grid), baseline=baseline, compare=True, resamples=RESAMPLES)
    summary = ScoresComparison(scores, settings)
    comparison = summary.comparison
    _, intervals = resampled_models(scores, summary.resampling)

    query = {"convention": convention, "ties": ties, "grid": grid, "baseline": baseline, "unit": scores.series[0].unit}
    source = ResultSource(
        kind="scores", data=scores, summary=partial(ScoresComparison, scores, settings), page="compare", query=query
    )
    return ModelComparison(
        ap={name: comparison.value(name) for name in comparison.ranked},
        interval={name: intervals[name][convention] for name in comparison.ranked},
        comparison=summary.numbers()["comparison"],
        notes=[spelled(note) for note in summary.notes()],
        source=source,
    )
