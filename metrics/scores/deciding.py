"""The Python entry points for a threshold and for a comparison."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial

from numpy.typing import ArrayLike

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import OperatingPoint
from ..core.errors import InputError, MetricWarning, check_choice, spelled
from ..core.later import pd
from ..core.text import ap_text, count_text, interval_text, threshold_text
from ..core.thresholds import Rule, choose, rule_of
from ..present.result import Origin, Result, with_origin
from ..present.summary import Block, Listing, Passage
from .data import Scores
from .inputs import models_of, series_of
from .summary.base import Settings
from .summary.decision import Decision
from .summary.models import ModelsSummary, resampled_models


class ChosenPoint(Result, OperatingPoint):
    """An operating point that knows the curve which it was chosen on."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OperatingPoint) and astuple(self) == astuple(other)

    __hash__ = OperatingPoint.__hash__

    def _numbers(self) -> dict[str, float]:
        return {
            name: getattr(self, name) for name in ("threshold", "precision", "recall", "f1", "tp", "fp", "fn", "tn")
        }

    def _blocks(self) -> Iterator[Block]:
        writers = {"threshold": threshold_text, "precision": ap_text, "recall": ap_text, "f1": ap_text}
        yield Listing(
            "point", [{name: writers.get(name, count_text)(value) for name, value in self._numbers().items()}]
        )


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
) -> ChosenPoint:
    """The ``OperatingPoint`` with the best F-beta, or the one that another rule chooses.

    That is the most recall at a ``precision``, the most precision at a ``recall``, the most found within so many
    ``alerts``, or the lowest ``costs`` of a false alarm and a miss. A target out of reach gives the nearest point,
    with a ``MetricWarning``. Confirm it on other rows with ``pr_curve(...).at(point.threshold)``.

    >>> choose_threshold([1, 0, 1, 0], [0.9, 0.6, 0.5, 0.1], precision=0.9).threshold
    0.9
    """
    rule = rule_of(None if beta == 1 else beta, precision, recall, alerts, costs)
    series = series_of(y_true, y_score, pos_label, sample_weight, total_positives)
    choice, scores = choose(series.curve(), rule), Scores("Scores", (replace(series, name="score"),))
    if choice.shortfall:
        warnings.warn(choice.shortfall.replace("shown here", "which is returned"), MetricWarning, stacklevel=2)
    summary, query = partial(Decision, scores, Settings(rule=rule)), {"convention": "step", **_rule_query(rule)}
    return with_origin(ChosenPoint(*astuple(choice.point)), Origin("scores", scores, summary, "threshold", query))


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
        yield from (Passage(str(gap["verdict"])) for gap in self.comparison)
        rows = (
            {"Model": n, "AP": ap_text(ap), "95% interval": interval_text(self.interval[n])}
            for n, ap in self.ap.items()
        )
        yield Listing("models", list(rows))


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
) -> ModelComparison:
    """Each model against the baseline, on the same 1,000 resamples of the rows, or of each row's ``unit``.

    ``y_scores`` is a dict or a DataFrame of each model's scores. An ``outcome`` is ``better``, ``worse``,
    ``unclear`` or ``identical``.
    """
    check_choice(convention, CONVENTIONS, "convention")
    scores, baseline = models_of(y_true, y_scores, pos_label, sample_weight, unit), str(baseline)
    if len(scores.series) < 2:
        raise InputError("A comparison needs two or more models, as in {'old': a, 'new': b}.")
    check_choice(baseline, scores.named, "model")
    settings = Settings(convention, Counting(ties, grid), baseline=baseline, compare=True, resamples=RESAMPLES)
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
