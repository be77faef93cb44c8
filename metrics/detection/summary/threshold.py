"""Where should the confidence threshold be?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.curve import OperatingPoint
from ...core.text import counted, percent_range, percent_text, quoted
from ...core.thresholds import Rule, brief_threshold
from ...present import standalone
from ...present.blocks import Block, Chart, FileDownload, Paragraph, Slot, Stat, TableBlock, long_table
from ...scores.figures.threshold import measures_figure
from .base import DetectionSummary

SCOPE = "It holds for all classes, and the images on every page follow it. mAP counts every detection all the same."
_PER_CLASS_SCOPE = "This chart, and the images on other pages, have one threshold for all classes."
_COLUMNS = ["Class", "Threshold", "Objects", "TP", "FP", "Precision", "Recall"]
_STANDINGS = {"met": "Met", "likely": "Met, but not surely", "doubtful": "Short, but not surely", "missed": "Missed"}


def _aim(rule: Rule) -> str:
    """Return what a rule aims at, in the words of detection."""
    aim = rule.words("objects")
    if rule.key == "f":
        return f"the best balance of the two ({aim.removeprefix('the best ')})"
    return aim


@dataclass(frozen=True)
class Threshold(DetectionSummary):
    """A confidence threshold for all classes or for each, and the precision and recall that it gives."""

    asks = "Where should the confidence threshold be?"

    @property
    def has_images(self) -> bool:
        return False

    @property
    def confidence(self) -> float:
        return self.choice.point.threshold

    @property
    def lead(self) -> str:
        if self.thresholds.is_per_class:
            point = self.expected
            return (
                f"With a threshold for each class, the detector finds {point.tp:,} of "
                f"{counted(point.tp + point.fn, 'object')}, with {counted(point.fp, 'false alarm')}. "
                f"Each is chosen for {_aim(self.settings.rule)}."
            )
        point = self.choice.point
        how = ""
        if self.settings.confidence is None and not self.choice.shortfall:
            how = f" That gives {_aim(self.settings.rule)}."
        if not point.tp + point.fp:
            return f"No detection is kept, so all {counted(point.fn, 'object')} are missed.{how}"
        where = "on the images that chose it" if self.thresholds.method else "here"
        return (
            f"Keeping the detections with a confidence of {self.confidence_text} or more finds {point.tp:,} of "
            f"{counted(point.tp + point.fn, 'object')} {where}, with {counted(point.fp, 'false alarm')}.{how}"
        )

    @cached_property
    def standings(self) -> dict[str, str]:
        """How each class stands to a required precision or recall, if it has objects or detections to show that."""
        requirement = self.thresholds.policy.requirement
        if requirement is None:
            return {}
        standings: dict[str, str] = {}
        for name, one in self.thresholds.classes.items():
            point = one.outcomes.point
            is_defined = not math.isnan(getattr(point, requirement.key))
            finds_nothing = self.thresholds.is_per_class and point.fn > 0
            if one.choice.shortfall or is_defined or finds_nothing:
                standings[name] = one.standing(requirement)
        return standings

    @property
    def missing_the_target(self) -> list[str]:
        """A sentence for each class that does not reach the required precision or recall, the worst first."""
        requirement = self.thresholds.policy.requirement
        if requirement is None:
            return []
        measure = requirement.key
        target = f"{100 * requirement.targets[0]:.10g}% {measure}"
        found = []
        for name, one in self.thresholds.classes.items():
            point = one.outcomes.point
            if one.choice.shortfall:
                most = getattr(one.choice.point, measure)
                found.append(
                    (most, f"{quoted(name)} cannot reach {target} at any threshold: the most is {percent_text(most)}.")
                )
            elif self.standings.get(name) == "missed" and math.isnan(getattr(point, measure)):
                found.append((0, f"No detection of {quoted(name)} reaches its threshold on the other images."))
            elif self.standings.get(name) == "missed":
                value = getattr(point, measure)
                found.append((value, f"{quoted(name)} gets {percent_text(value)}, clearly short of {target}."))
        return [sentence for _, sentence in sorted(found)]

    @property
    def warning(self) -> str:
        """The sentences on what falls short of the target."""
        sentences = self.missing_the_target
        shown = sentences[:3]
        if len(sentences) > len(shown):
            shown.append(f"{counted(len(sentences) - len(shown), 'more class falls', 'more classes fall')} short.")
        if self.thresholds.is_per_class:
            return " ".join(shown)
        if shown:
            shown.append("A threshold for each class may do better.")
        return " ".join([self.choice.shortfall or "", *shown]).strip()

    def unmet(self) -> list[str]:
        requirement = self.thresholds.policy.requirement
        if self.thresholds.is_per_class or requirement is None:
            return self.missing_the_target
        if self.thresholds.overall.standing(requirement) != "missed":
            return []
        value = percent_text(getattr(self.expected, requirement.key))
        return [self.choice.shortfall or f"On other images, {requirement.key} is {value}, clearly short of the target."]

    @property
    def expected(self) -> OperatingPoint:
        """What the thresholds can be expected to do on new images."""
        return replace(self.thresholds.outcomes.point, threshold=self.confidence)

    @property
    def basis(self) -> str:
        """The sentence on whether the numbers come from the images that chose the confidence."""
        found = self.thresholds
        if found.split_words:
            choosing, confirming = found.split_words
            return f"The {choosing} chose the threshold, and these numbers are from {confirming}."
        if found.method:
            return (
                "Precision and recall are cross-validated: each image is judged at a threshold that other images chose."
            )
        is_chosen = self.settings.confidence is None
        return "The threshold was chosen on these same images, which flatters it." if is_chosen else ""

    @property
    def _ranges(self) -> list[str]:
        """The intervals of precision and recall, if both are defined. Verdicts on one image may be alike."""
        intervals = self.thresholds.outcomes.intervals.values()
        if any(math.isnan(low) for low, _ in intervals):
            return []
        return [percent_range(ends) for ends in intervals]

    @property
    def sureness(self) -> str:
        """The sentences on how far precision and recall can be trusted."""
        ranges = self._ranges
        if not ranges:
            return self.basis
        precision, recall = ranges
        words = (
            f"{self.basis} Precision is {percent_text(self.expected.precision)} (95% interval {precision}), and "
            f"recall is {percent_text(self.expected.recall)} ({recall})."
        )
        point = self.choice.point
        kept = point.tp + point.fp
        every = (self.verdicts.is_tp | self.verdicts.is_fp).sum()
        lowest_score = self.verdicts.curve(None).thresholds[-1]
        if self.settings.confidence is None and kept >= 0.95 * every and 0.05 <= lowest_score < 1:
            words += (
                f" It keeps {kept:,} of {every:,} detections, so a threshold below any in the files might do better."
            )
        return words.strip()

    @property
    def stats(self) -> list[Stat]:
        point = self.expected
        confidence = "By class" if self.thresholds.is_per_class else self.confidence_text
        images = max(self.thresholds.images, 1)
        return [
            Stat("Confidence threshold", confidence, f"at {self.overlap} {self.settings.iou:g}", chosen=True),
            Stat("Precision", percent_text(point.precision), "of the detections kept are right"),
            Stat("Recall", percent_text(point.recall), "of the objects are found"),
            Stat("FP per image", f"{point.fp / images:.2f}", f"{counted(point.fp, 'false alarm')} in all"),
        ]

    def figure(self) -> go.Figure:
        rule = self.settings.rule
        beta = rule.targets[0] if rule.key == "f" else 1
        figure = measures_figure(self.verdicts.curve(None), self.choice.point, beta)
        return figure.update_xaxes(title_text="Confidence threshold")

    def standalone_figure(self, band: bool = False) -> go.Figure:
        point = self.expected
        ranges = " and ".join(self._ranges)
        shares = f"precision {percent_text(point.precision)}, recall {percent_text(point.recall)}"
        how = {"": "", "cross-validation": ", cross-validated", "held-out images": ", on held-out images"}
        at = "each class's threshold" if self.thresholds.is_per_class else self.confidence_text
        parts = [f"At {at}{how[self.thresholds.method]}: {shares}"]
        if band and ranges:
            parts.append(f"95% intervals {ranges}")
        parts += [f"{self.protocol.title} at {self.overlap} {self.settings.iou:g}", self.heading()[1]]
        return standalone.titled(
            self.figure(), self.settings.title or "Precision and recall by confidence threshold", " · ".join(parts)
        )

    @cached_property
    def exact_table(self) -> pd.DataFrame:
        """Each class at its threshold, with every digit, the lowest recall first."""
        requirement = self.thresholds.policy.requirement
        rows = []
        for name, one in self.thresholds.classes.items():
            point = one.outcomes.point
            row = {"Class": name, "Threshold": one.threshold, "Objects": point.tp + point.fn, "TP": point.tp}
            row |= {"FP": point.fp, "Precision": point.precision, "Recall": point.recall}
            if requirement:
                row["Target"] = _STANDINGS.get(self.standings.get(name, ""), "Nothing to judge")
            if point.tp + point.fn + point.fp:
                rows.append(row)
        table = pd.DataFrame(rows, columns=list(rows[0]) if rows else _COLUMNS)
        return table.sort_values("Recall", kind="stable", ignore_index=True)

    def table(self) -> pd.DataFrame:
        """Return the same as text. A threshold that every class shares is left out."""
        table = self.exact_table.copy()
        for title in ("Objects", "TP", "FP"):
            table[title] = table[title].map("{:,}".format)
        for title in ("Precision", "Recall"):
            table[title] = table[title].map(percent_text)
        if not self.thresholds.is_per_class:
            return table.drop(columns="Threshold")
        table["Threshold"] = [self._threshold_text(name) for name in table["Class"]]
        return table

    def _threshold_text(self, name: str) -> str:
        own = self.thresholds.classes[name]
        text = brief_threshold(self.verdicts.curve(self.data.classes.index(name)), own.threshold)
        return f"{text}, as for all" if own.is_shared else text

    def deployment(self) -> bytes:
        """Return the thresholds as a JSON file."""
        return self.thresholds.for_deployment(self.single)

    def numbers(self) -> dict[str, Json]:
        return {"rule": self.settings.policy.words, "thresholds": self.thresholds.entries()}

    def terse(self) -> Iterator[Block]:
        yield Paragraph(f"{self.lead} {self.sureness}")
        yield Paragraph(self.warning, "warning")
        yield TableBlock("thresholds", self.table())

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield self.stats
        yield Paragraph(self.sureness, "small")
        yield Slot("controls")
        yield Paragraph(self.warning, "warning")
        is_per_class = self.thresholds.is_per_class
        chart = [Chart("choice", self.figure()), Paragraph(_PER_CLASS_SCOPE if is_per_class else SCOPE, "small")]
        classes = [
            Paragraph(f"Each class, at {'its own' if is_per_class else 'that'} threshold", "h2"),
            *long_table("classes", self.table(), exact=self.exact_table),
            FileDownload("The thresholds, as JSON", "thresholds.json", self.deployment),
        ]
        yield from (*classes, *chart) if is_per_class else (*chart, *classes)
