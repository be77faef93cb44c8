"""The brief: one page for whoever decides whether a detector ships."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...core.arrays import Json
from ...core.text import ap_text, counted, listing, percent_text, quoted
from ...present.blocks import Block, Paragraph, TableBlock
from ...present.summary import Summary
from ..errors import KINDS
from .base import iou_detail
from .comparison import DetectorComparison
from .mistakes import DetectionMistakes
from .slices import SliceBreakdown
from .threshold import Threshold

TITLE = "Should it ship?"
_MOST_CLASSES = 6


@dataclass(frozen=True)
class DetectorBrief(Summary):
    """Whether to ship a detector, at which thresholds, how sure that is, and where it fails."""

    compared: DetectorComparison
    """The detector is its rival, or its only one."""
    failures: tuple[str, ...] = ()
    """Why a gate of the user's fails, if one does."""
    is_one_page = True

    @cached_property
    def threshold(self) -> Threshold:
        return Threshold(self.compared.each[self.compared.rival].data, self.compared.settings)

    @property
    def columns_shown(self) -> list[str]:
        weak = SliceBreakdown(self.threshold.data, self.threshold.settings).search.weak
        return [*self.threshold.columns_shown, *(gap.condition.column for gap in weak)]

    def heading(self) -> tuple[str, str]:
        return self.compared.settings.title or TITLE, self.threshold.heading()[1]

    def _classes_that_are(self, *standings: str) -> list[str]:
        """Return the classes that stand so to the target. With one threshold, the target is for all together."""
        found = self.threshold.thresholds
        requirement = found.policy.requirement
        if requirement is None:
            return []
        if not found.is_per_class:
            return [""] if found.overall.standing(requirement) in standings else []
        return [name for name, standing in self.threshold.standings.items() if standing in standings]

    @property
    def _on_the_target(self) -> tuple[bool, str]:
        """Whether any target stands in the way of shipping, and the reason as a phrase."""
        requirement = self.threshold.thresholds.policy.requirement
        if requirement is None:
            return False, ""
        target = f"the target of {100 * requirement.targets[0]:.10g}% {requirement.key}"
        findings = (
            ("missed", True, f"it misses {target}"),
            ("doubtful", True, f"it is not shown to meet {target}"),
            ("likely", False, f"it meets {target}, though not beyond doubt"),
        )
        for standing, blocks, words in findings:
            classes = self._classes_that_are(standing)
            if classes:
                return blocks, f"{words} for {listing(classes, most=3)}" if any(classes) else words
        return False, f"it clearly meets {target}"

    @property
    def recommendation(self) -> str:
        compared = self.compared
        name = quoted(compared.rival)
        baseline = quoted(compared.baseline)
        blocks, on_target = self._on_the_target
        if self.failures:
            return f"Do not ship {name} yet: it fails what was required of it. {' '.join(self.failures)}"
        if compared.others:
            gap = compared.comparison.difference(compared.rival, compared.baseline)
            losses = [label for label, one in compared.by_class(compared.rival).items() if one.outcome == "worse"]
            if gap.outcome == "worse":
                return f"Do not ship {name}: it is clearly worse than {baseline}."
            if losses:
                return f"Do not ship {name} yet: it is clearly worse than {baseline} on {listing(losses, most=3)}."
            if gap.outcome != "better":
                return f"This data gives no reason to replace {baseline}: {name} is not clearly better."
            if blocks:
                return f"Do not ship {name} yet: it beats {baseline}, but {on_target}."
            also = f" And {on_target}." if on_target else ""
            return f"Ship {name}: it is clearly better than {baseline}, and no class is clearly worse.{also}"
        if blocks:
            return f"Do not ship {name} yet: {on_target}."
        if on_target:
            return f"Ship {name}: {on_target}."
        return f"Ship {name} if the numbers below are good enough. No precision or recall was required of it."

    @property
    def _outcome(self) -> str:
        threshold = self.threshold
        point = threshold.expected
        at = "each class's own threshold" if threshold.thresholds.is_per_class else threshold.confidence_text
        return (
            f"Keep the detections whose confidence reaches {at}. That finds {percent_text(point.recall)} of the "
            f"objects, and {percent_text(point.precision)} of the detections kept are right."
        )

    def _failures(self) -> Iterator[str]:
        threshold = self.threshold
        aps = threshold.result.per_class["ap"].dropna()
        if len(aps) > 1:
            objects = counted(threshold.result.per_class["objects"][aps.idxmin()], "object")
            yield f"The weakest class is {quoted(aps.idxmin())}, with an AP of {ap_text(aps.min())} on {objects}."
        errors = DetectionMistakes(threshold.data, threshold.settings).errors
        costliest = errors.largest_first[0]
        if len(errors.rows[costliest]):
            kind = KINDS[costliest]
            yield f"The costliest kind of error is “{kind.title.lower()}”. {kind.meaning}"
        if threshold.data.metadata.columns:
            yield SliceBreakdown(threshold.data, threshold.settings).finding

    def full(self) -> Iterator[Block]:
        threshold = self.threshold
        compared = self.compared
        yield Paragraph(self.recommendation, "lead")

        yield Paragraph("At which thresholds?", "h2")
        yield Paragraph(f"{self._outcome} {threshold.warning}".strip())
        table = threshold.table()
        yield TableBlock("thresholds", table.head(_MOST_CLASSES), rows=len(table))

        yield Paragraph("How sure are we?", "h2")
        yield Paragraph(threshold.sureness)
        if compared.others:
            gap = compared.comparison.difference(compared.rival, compared.baseline)
            yield Paragraph(f"Does it beat {quoted(compared.baseline)}?", "h2")
            yield Paragraph(f"{gap.verdict} {compared.class_words(compared.rival)}")

        yield Paragraph("Where does it fail?", "h2")
        yield Paragraph(" ".join(self._failures()) or "It makes no mistake on these images.")
        protocol = threshold.protocol
        grade = f"Its {protocol.title} mAP, {iou_detail(protocol)}, is {ap_text(threshold.result.mean['map'])}."
        meaning = "AP grades how well a class is found, from 0 to 1, and mAP is the mean over the classes."
        judged = f"A detection is right at an {threshold.overlap} of {threshold.settings.iou:g}."
        yield Paragraph(" ".join([meaning, grade, judged, *threshold.data.scope_notes]), "small")

    def terse(self) -> Iterator[Block]:
        return self.full()

    def numbers(self) -> dict[str, Json]:
        return {"recommendation": self.recommendation}

    def notes(self) -> list[str]:
        return self.threshold.notes()

    def used(self) -> dict[str, str]:
        return self.compared.used()
