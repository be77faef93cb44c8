"""The Python entry points for a threshold and for a comparison."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

from numpy.typing import ArrayLike

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import OperatingPoint
from ..core.errors import InputError, MetricWarning, check_choice, spelled
from ..core.lazy_import import pd
from ..core.text import ap_text, count_text, interval_text, threshold_text
from ..core.thresholds import Rule, choose, rule_of
from ..present.result import Origin, Result, with_origin
from ..present.summary import Block, Paragraph, TableBlock
from .data import Scores
from .inputs import Labelling, models_of, series_of
from .summary.base import ScoreSettings
from .summary.decision import Decision
from .summary.models import ModelsSummary, resampled_models

_MEASURES = ("precision", "recall", "f1", "tp", "fp", "fn", "tn")


@dataclass(frozen=True, eq=False, repr=False)
class ChosenPoint(Result, OperatingPoint):
    """A threshold, with its outcomes on the rows that chose it."""

    confirmed: OperatingPoint | None = field(default=None, kw_only=True)
    """Its cross-validated outcomes: what to expect on new rows."""

    def _outcomes(self, point: OperatingPoint) -> dict[str, float]:
        return {name: getattr(point, name) for name in ("threshold", *_MEASURES)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OperatingPoint) and astuple(self)[:5] == astuple(other)[:5]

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
    names = {"f": ["beta"], "cost": ["alarm_cost", "miss_cost"], "budget": ["budget"]}.get(rule.key)
    targets = dict(zip(names, rule.targets, strict=True)) if names else {f"{rule.key}_pct": 100 * rule.targets[0]}
    return {"rule": rule.key, **targets} | ({"budget": int(rule.targets[0])} if rule.key == "budget" else {})


def choose_threshold(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    beta: float = 1,
    precision: float | None = None,
    recall: float | None = None,
    alerts: float | None = None,
    costs: Sequence[float] | None = None,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    total_positives: float | None = None,
    unit: ArrayLike | None = None,
    ignore: object = None,
    as_is: bool = False,
) -> ChosenPoint:
    """The ``OperatingPoint`` with the best F-beta, or the one that another rule chooses.

    That is the most recall at a ``precision``, the most precision at a ``recall``, the most found within so many
    ``alerts``, or the lowest ``costs`` of a false alarm and a miss. A target out of reach gives the nearest point,
    with a ``MetricWarning``.

    Its outcomes are those of the rows that chose it, which flatter it. ``.confirmed`` has what to expect on new rows,
    by cross-validation, in which the rows of one ``unit`` stay together. With ``as_is``, that is None.

    >>> choose_threshold([1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1], precision=0.9).threshold
    0.9
    """
    rule = rule_of(None if beta == 1 else beta, precision, recall, alerts, costs)
    series = series_of(y_true, y_score, Labelling(pos_label, ignore, as_is), sample_weight, total_positives, unit)
    choice, scores = choose(series.curve(), rule), Scores("Scores", (replace(series, name="score"),))
    if choice.shortfall:
        warnings.warn(choice.shortfall.replace("shown here", "which is returned"), MetricWarning, stacklevel=2)
    decision = Decision(scores, ScoreSettings(rule=rule, cross_validate=not as_is))
    confirmed = replace(decision.result, threshold=choice.point.threshold) if decision.is_cross_validated else None
    query = {"convention": "step", "unit": series.unit, "in_sample": as_is, **_rule_query(rule)}
    origin = Origin("scores", scores, lambda: decision, "threshold", query)
    return with_origin(ChosenPoint(*astuple(choice.point), confirmed=confirmed), origin)


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Result):
    ap: dict[str, float]
    interval: dict[str, tuple[float, float]]
    """By model, the best first."""
    comparison: list[dict[str, object]]
    """For each model but the baseline: ``name``, ``difference``, ``interval``, ``outcome`` and ``verdict``."""
    notes: list[str]

    def _numbers(self) -> dict[str, float]:
        gaps = pd.DataFrame(self.comparison).set_index("name")["difference"]
        return {f"{name}_ap": ap for name, ap in self.ap.items()} | gaps.add_suffix("_difference").to_dict()

    def _blocks(self) -> Iterator[Block]:
        yield from (Paragraph(str(gap["verdict"])) for gap in self.comparison)
        rows = (
            {"Model": n, "AP": ap_text(ap), "95% interval": interval_text(self.interval[n])}
            for n, ap in self.ap.items()
        )
        yield TableBlock("models", list(rows))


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
    """Each model against the baseline, on the same 1,000 resamples of the rows, or of each row's ``unit``.

    ``y_scores`` is a dict or a DataFrame of each model's scores. An ``outcome`` is ``better``, ``worse``,
    ``unclear`` or ``identical``.
    """
    check_choice(convention, CONVENTIONS, "convention")
    scores, baseline = (
        models_of(y_true, y_scores, Labelling(pos_label, ignore, as_is), sample_weight, unit),
        str(baseline),
    )
    if len(scores.series) < 2:
        raise InputError("A comparison needs two or more models, as in {'old': a, 'new': b}.")
    check_choice(baseline, scores.named, "model")
    settings = ScoreSettings(convention, Counting(ties, grid), baseline=baseline, compare=True, resamples=RESAMPLES)
    summary = ModelsSummary(scores, settings)
    comparison, ranges = summary.comparison, resampled_models(scores, summary.resampling)[1]
    result = ModelComparison(
        {name: comparison.value(name) for name in comparison.ranked},
        {name: ranges[name][convention] for name in comparison.ranked},
        summary.numbers()["comparison"],
        list(map(spelled, summary.notes())),
    )
    query = {"convention": convention, "ties": ties, "grid": grid, "baseline": baseline, "unit": scores.series[0].unit}
    return with_origin(result, Origin("scores", scores, lambda: summary, "compare", query))
