"""Confidence thresholds, for all classes or for each: chosen by a rule, and confirmed on other images."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from ..core.arrays import Array, Json, as_float
from ..core.bootstrap import Interval
from ..core.columns import UserColumns
from ..core.cross_validation import FLAGGED, cross_validated
from ..core.curve import OperatingPoint
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.series import Series
from ..core.shares import share_interval
from ..core.thresholds import Choice, Rule, choose, rule_of
from ..scores.selection import Split, split_words
from ..scores.splits import stated_split
from .data import DetectionData, only_images
from .protocols import Protocol
from .scope import images_where
from .verdicts import Verdicts, judge

Method = Literal["", "cross-validation", "held-out images"]
"""How thresholds are confirmed, if they are."""
ALL = "all"
"""The key of the threshold that all classes share."""


@dataclass(frozen=True)
class Policy:
    """How the thresholds are chosen."""

    rule: Rule = field(default_factory=Rule)
    at: float | None = None
    """A threshold that was set by hand, instead."""
    per_class: bool = False
    choose_on: tuple[str, ...] = ()
    """Conditions for the images on which the rule chooses. The others confirm."""
    confirms: bool = True
    """Without such conditions, whether to use a split in the metadata, or else to cross-validate."""

    @property
    def words(self) -> str:
        if self.at is not None:
            return "set by hand"
        return self.rule.words("objects")

    @property
    def requirement(self) -> Rule | None:
        """The rule, if it is a precision or a recall that must be reached."""
        return self.rule if self.at is None and self.rule.is_requirement else None


def policy_of(at: float | None, targets: Sequence[Any], per_class: bool, choose_on: tuple[str, ...]) -> Policy | None:
    """Return the policy that a user's options make, or None if they ask for none. ``targets`` are ``rule_of``'s."""
    has_rule = any(target is not None for target in targets)
    if at is not None and (has_rule or per_class):
        raise InputError("Give one threshold, or have a rule choose for all classes or for each, but not both.")
    if at is not None and math.isnan(as_float(at, "The threshold")):
        raise InputError("The threshold must be a number, such as 0.25.")
    if at is None and not (has_rule or per_class or choose_on):
        return None
    return Policy(rule_of(*targets), None if at is None else float(at), per_class, choose_on)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The true positives, false positives and objects of each unit that has any."""

    units: Array
    tp: Array
    fp: Array
    objects: Array

    @classmethod
    def of(cls, units: Array, *, tp_images: Array, fp_images: Array, object_images: Array) -> "Outcomes":
        """Return the counts, given the image of each true positive, each false positive and each object."""
        present = np.unique(units[np.concatenate([fp_images, object_images])])
        tp, fp, objects = (
            np.bincount(np.searchsorted(present, units[images]), minlength=len(present))
            for images in (tp_images, fp_images, object_images)
        )
        return cls(present, tp=tp, fp=fp, objects=objects)

    @classmethod
    def pooled(cls, parts: "list[Outcomes]") -> "Outcomes":
        """Return the sum of one or more classes' counts."""
        units, positions = np.unique(np.concatenate([part.units for part in parts]), return_inverse=True)
        counts = np.hstack([[part.tp, part.fp, part.objects] for part in parts])
        tp, fp, objects = (np.bincount(positions, row).astype(int) for row in counts)
        return cls(units, tp=tp, fp=fp, objects=objects)

    @cached_property
    def point(self) -> OperatingPoint:
        """The totals. They may come from several thresholds, so the point has none."""
        tp = int(self.tp.sum())
        return OperatingPoint(math.nan, tp, int(self.fp.sum()), int(self.objects.sum()) - tp, 0)

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """The 95% intervals of precision and recall, which allow for one unit's verdicts being alike."""
        return {
            "precision": share_interval(self.tp, self.tp + self.fp),
            "recall": share_interval(self.tp, self.objects),
        }


class ClassThreshold(NamedTuple):
    """A threshold, and what it does for one class or for all."""

    choice: Choice
    """With its outcomes on the images that chose it."""
    outcomes: Outcomes
    """On images that had no part in the choice, if the thresholds have a ``method``."""
    is_shared: bool = False
    """Whether the class has the threshold of all classes, rather than one of its own."""

    @property
    def threshold(self) -> float:
        return self.choice.point.threshold

    def standing(self, requirement: Rule) -> Literal["met", "likely", "doubtful", "missed"]:
        """Return how it stands to a required precision or recall: by the whole interval, or else by the estimate."""
        (wanted,) = requirement.targets
        low, high = self.outcomes.intervals[requirement.key]
        if self.choice.shortfall or not high >= wanted:
            return "missed"
        if low >= wanted:
            return "met"
        return "likely" if getattr(self.outcomes.point, requirement.key) >= wanted else "doubtful"


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The threshold for all classes, and each class at its own or at that one."""

    policy: Policy
    overall: ClassThreshold
    classes: dict[str, ClassThreshold]
    """Those that have objects or detections."""
    method: Method
    split_words: tuple[str, str] | None
    """Which images chose, and which confirmed."""
    images: int
    """How many the outcomes are from."""

    @property
    def is_per_class(self) -> bool:
        return self.policy.per_class and self.policy.at is None and bool(self.classes)

    @cached_property
    def outcomes(self) -> Outcomes:
        """What the thresholds in force do, over all classes."""
        if self.is_per_class:
            return Outcomes.pooled([one.outcomes for one in self.classes.values()])
        return self.overall.outcomes

    def floors(self, data: DetectionData) -> Array:
        """Return the threshold in force for each of the data's classes."""
        return np.array([self.classes.get(name, self.overall).threshold for name in data.classes])

    def entries(self) -> dict[str, Json]:
        """Return the thresholds as the command's JSON has them."""
        chosen = {ALL: self.overall}
        if self.policy.per_class:
            chosen |= {f"{name} (class)" if name == ALL else name: one for name, one in self.classes.items()}
        entries = {}
        for name, one in chosen.items():
            entry = {"threshold": one.threshold, "chosen": _entry(one.choice.point), "shortfall": one.choice.shortfall}
            if self.method:
                how = {"interval": one.outcomes.intervals, "method": self.method}
                entry["confirmed"] = _entry(one.outcomes.point) | how
            entries[name] = entry
        return entries

    def for_deployment(self, protocol: Protocol) -> bytes:
        """Return a JSON file with each class's threshold. One that keeps nothing is null."""
        floors = {name: one.threshold if math.isfinite(one.threshold) else None for name, one in self.classes.items()}
        requirement = self.policy.requirement
        missed = [name for name, one in self.classes.items() if requirement and one.standing(requirement) == "missed"]
        content = {
            "keep": "score >= threshold",
            "rule": self.policy.words,
            "iou": protocol.ious[0],
            "thresholds": floors,
            "target_missed": missed,
        }
        return f"{json.dumps(content, indent=2, ensure_ascii=False)}\n".encode()


def _entry(point: OperatingPoint) -> dict[str, Json]:
    counts = {"tp": point.tp, "fp": point.fp, "fn": point.fn}
    return counts | {"precision": point.precision, "recall": point.recall, "f1": point.f1}


@memoize(keep=3)
def thresholds(data: DetectionData, protocol: Protocol, policy: Policy) -> Thresholds:
    """Choose the thresholds and confirm them, under a protocol that has one IoU threshold."""
    split = split_of(data, policy)
    choosing, confirming = parts_of(data, policy)
    chooser = judge(choosing, protocol)
    confirmer = _Confirmer(confirming, judge(confirming, protocol))
    choice = choice_for_all(data, protocol, policy)

    shared_kept = None
    if split is None and policy.confirms and policy.at is None:
        shared_kept = confirmer.cross_validated(None, policy.rule)
    is_cross_validated = shared_kept is not None
    if shared_kept is None:
        shared_kept = confirmer.kept_at(choice.point.threshold)

    whole = judge(data, protocol)
    classes = {}
    for label in np.flatnonzero((whole.totals > 0) | (np.diff(whole.ranked.class_edges) > 0)).tolist():
        curve = chooser.curve(label)
        if policy.per_class and policy.at is None and curve.total_positives and len(curve.thresholds):
            own = choose(curve, policy.rule)
            kept = confirmer.cross_validated(label, policy.rule) if is_cross_validated else None
            if kept is None:
                # A class on one image alone has nothing to be chosen on once that is held out.
                kept = shared_kept if is_cross_validated else confirmer.kept_at(own.point.threshold)
            classes[data.classes[label]] = ClassThreshold(own, confirmer.outcomes(label, kept))
        else:
            shared = Choice(curve.at(choice.point.threshold))
            classes[data.classes[label]] = ClassThreshold(
                shared, confirmer.outcomes(label, shared_kept), is_shared=True
            )

    overall = ClassThreshold(choice, confirmer.outcomes(None, shared_kept))
    if split is None:
        method: Method = "cross-validation" if is_cross_validated else ""
        return Thresholds(policy, overall, classes, method, split_words=None, images=len(data.images))
    chose, confirmed = split_words(split, data.metadata.columns.whole, "images")
    return Thresholds(policy, overall, classes, "held-out images", (chose, confirmed), len(confirming.images))


def choice_for_all(data: DetectionData, protocol: Protocol, policy: Policy) -> Choice:
    """Return the threshold that all classes share, without the work of confirming it."""
    choosing, _ = parts_of(data, policy)
    curve = judge(choosing, protocol).curve(None)
    return choose(curve, policy.rule) if policy.at is None else Choice(curve.at(policy.at))


def split_of(data: DetectionData, policy: Policy) -> Split | None:
    """Return which images choose and which confirm, if the user or the metadata says."""
    if policy.choose_on:
        images_where(data, policy.choose_on)  # which refuses a faulty condition
        return Split(policy.choose_on)
    return stated_split(data.metadata.columns) if policy.confirms and policy.at is None else None


def parts_of(data: DetectionData, policy: Policy) -> tuple[DetectionData, DetectionData]:
    """Return the images that choose, and those that confirm. Without a split, all do both."""
    split = split_of(data, policy)
    return _parts(data, split) if split else (data, data)


@memoize(keep=1)
def _parts(data: DetectionData, split: Split) -> tuple[DetectionData, DetectionData]:
    """Return the images that choose, and those that confirm. A unit that has both kinds only chooses."""
    chooses = images_where(data, split.choose_on)
    confirms = images_where(data, split.confirm_on) if split.confirm_on else ~chooses
    confirms = confirms & ~np.isin(data.units, data.units[chooses])
    if not chooses.any() or not confirms.any():
        words, _ = split_words(split, data.metadata.columns.whole, "images")
        raise InputError(
            f"The {words} take in {'all' if chooses.any() else 'none'} of the "
            f"{data.metadata.unit_words}. Some must choose the threshold, and others confirm it."
        )
    return only_images(data, chooses), only_images(data, confirms)


class _Confirmer:
    """Counts what is kept on the confirming images. What is kept is a mask of their ranked detections."""

    def __init__(self, data: DetectionData, verdicts: Verdicts) -> None:
        self.verdicts = verdicts
        self.units = data.units
        self.object_images = data.truth.image[verdicts.is_counted]
        self.object_labels = data.truth.label[verdicts.is_counted]

    def kept_at(self, threshold: float) -> Array:
        return self.verdicts.ranked.score >= threshold

    def cross_validated(self, label: int | None, rule: Rule) -> Array | None:
        """Return what is kept at the thresholds that the rule chooses on other units; or None, if there are none."""
        verdicts = self.verdicts
        rows = np.sort(verdicts.of(label))
        rows = rows[verdicts.is_tp[rows] | verdicts.is_fp[rows]]
        objects = verdicts.totals.sum() if label is None else verdicts.totals[label]
        series = Series(
            "",
            verdicts.is_tp[rows],
            verdicts.ranked.score[rows],
            total_positives=int(objects),
            columns=UserColumns.of({"unit": pl.Series(self.units[verdicts.ranked.image[rows]])}),
            unit="unit",
        )
        held_out = cross_validated(series, rule) if len(rows) else None
        if held_out is None:
            return None
        kept = np.zeros(len(verdicts.is_tp), bool)
        kept[rows] = held_out.flagged(FLAGGED)
        return kept

    def outcomes(self, label: int | None, kept: Array) -> Outcomes:
        verdicts = self.verdicts
        part = slice(None) if label is None else verdicts.ranked.of_class(label)
        images = verdicts.ranked.image[part]
        return Outcomes.of(
            self.units,
            tp_images=images[kept[part] & verdicts.is_tp[part]],
            fp_images=images[kept[part] & verdicts.is_fp[part]],
            object_images=self.object_images if label is None else self.object_images[self.object_labels == label],
        )
