"""Is the new detector really better?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Json
from ...core.bootstrap import RESAMPLES, too_few
from ...core.compare import DIFFERENCE_INTERVAL, OUTCOME_TITLES, Difference
from ...core.notes import with_their_owners
from ...core.text import ap_text, counted, interval_text, listing, quoted, signed_text
from ...present import comparing, standalone
from ...present.bars import value_figure
from ...present.blocks import Block, Chart, Gallery, Paragraph, Row, Slot, Slow, TableBlock, long_table
from ...present.summary import Summary
from .. import figures
from ..data import Detectors
from ..protocols import Protocol
from ..resampling import AT_THIS_SIZE, LARGER_SETS, Resamples, resampled, shared_images
from ..scenes import Highlight, counts_by_image, scene
from .base import DetectionSettings, iou_detail
from .overview import Overview

_CLASSES_SHOWN = 12
_CLASSES_NAMED = 5
_IMAGES_SHOWN = 3


@dataclass(frozen=True)
class DetectorComparison(Summary):
    """One detector's interval, or several detectors against a baseline."""

    detectors: Detectors
    settings: DetectionSettings
    named_baseline: str = ""
    named_rival: str = ""
    remark = None

    @cached_property
    def each(self) -> dict[str, Overview]:
        """Each detector's overview, by its name."""
        return {name: Overview(data, self.settings) for name, data in self.detectors.named.items()}

    @property
    def baseline(self) -> str:
        return self.named_baseline if self.named_baseline in self.each else self.detectors.models[0].name

    @property
    def others(self) -> list[str]:
        return [name for name in self.each if name != self.baseline]

    @property
    def rival(self) -> str:
        """The detector that is set against the baseline in detail: the one that was named, or else the last."""
        if self.named_rival in self.others:
            return self.named_rival
        return self.others[-1] if self.others else self.baseline

    @property
    def resampling(self) -> Protocol:
        """The protocol under which the images are resampled."""
        return replace(self.each[self.baseline].protocol, sizes=False)

    @property
    def comparison(self) -> Resamples:
        return resampled(self.detectors, self.resampling)

    @property
    def overlap(self) -> str:
        return self.resampling.overlap

    @property
    def convention(self) -> str:
        return self.resampling.title

    @property
    def sureness(self) -> str:
        """The sentences on the interval of the one detector's mAP."""
        ends = self.comparison.intervals[self.rival]
        if math.isnan(sum(ends)):
            return ""
        rough = too_few(self.comparison.evidence, self.comparison.unit)
        interval = f"The 95% interval of {self.comparison.measure} is {interval_text(ends)}, {AT_THIS_SIZE}."
        resamples = len(self.comparison.draws)
        if resamples < RESAMPLES:
            interval += f" For this many detections, it uses {resamples} resamples."
        return f"{interval} {LARGER_SETS} {rough}".strip()

    def comparison_table(self, measure: str) -> pd.DataFrame:
        table = self.comparison.table(self.baseline, measure, self.comparison.intervals)
        return table.rename(columns={"95% interval": f"95% interval, {AT_THIS_SIZE}"})

    def figure(self) -> go.Figure:
        area = self.resampling.area
        return figures.overlay_figure({name: one.verdicts.heights(area, None) for name, one in self.each.items()})

    @cached_property
    def changes(self) -> pd.Series:
        """The change in each class's AP from the baseline to the rival, the largest gain first."""
        old = self.each[self.baseline].result.per_class["ap"]
        new = self.each[self.rival].result.per_class["ap"]
        return (new - old).dropna().sort_values(ascending=False, kind="stable")

    def by_class(self, name: str) -> dict[str, Difference]:
        """Return each class's difference between one detector and the baseline, the largest loss first."""
        return self.comparison.class_differences(name, self.baseline)

    def class_differences(self) -> list[Difference]:
        return [gap for name in self.others for gap in self.by_class(name).values()]

    def class_words(self, name: str) -> str:
        """Return the sentences on the classes in which one detector is clearly worse or better than the baseline."""
        old = self.each[self.baseline].result.per_class["ap"]
        new = self.each[name].result.per_class["ap"]
        gaps = self.by_class(name)
        sentences = []
        for outcome, order in (("worse", list(gaps)), ("better", list(reversed(gaps)))):
            moves = [
                f"{quoted(label)} (AP {ap_text(old[label])} to {ap_text(new[label])})"
                for label in order
                if gaps[label].outcome == outcome
            ]
            if len(moves) > _CLASSES_NAMED:
                moves[_CLASSES_NAMED:] = [f"{len(moves) - _CLASSES_NAMED:,} more"]
            if moves:
                sentences.append(f"{quoted(name)} is clearly {outcome} on {', '.join(moves)}.")
        if not sentences:
            sentences.append(f"No class is clearly worse or better under {quoted(name)}.")
        rare = [label for label, gap in gaps.items() if gap.obstacle]
        if rare:
            sentences.append(f"Too rare to judge: {listing(rare, most=3)}.")
        return " ".join(sentences)

    def exact_class_table(self) -> pd.DataFrame:
        """Return each class under the baseline and the rival, with every digit, the largest loss first."""
        old = self.each[self.baseline].result.per_class
        new = self.each[self.rival].result.per_class["ap"]
        rows = [
            (label, old["objects"][label], old["ap"][label], new[label], gap.value, gap.low, gap.high, gap.outcome)
            for label, gap in self.by_class(self.rival).items()
        ]
        return pd.DataFrame(
            rows, columns=["class", "objects", "baseline_ap", "ap", "difference", "low", "high", "outcome"]
        )

    def class_table(self) -> pd.DataFrame:
        """Return the same as text."""
        rows = []
        for label, objects, old, new, gap, low, high, outcome in self.exact_class_table().itertuples(index=False):
            verdict = OUTCOME_TITLES[outcome]
            interval = "too rare" if math.isnan(low) else interval_text((low, high), signed=True)
            rows.append((label, f"{objects:,}", ap_text(old), ap_text(new), signed_text(gap), interval, verdict))
        titles = ["Class", "Objects", "Baseline's AP", "AP", "Difference", DIFFERENCE_INTERVAL, "Against baseline"]
        return pd.DataFrame(rows, columns=titles)

    def _class_verdicts(self) -> Iterator[Block]:
        yield Paragraph(self.class_words(self.rival))
        yield from long_table("classes", self.class_table(), self.convention, exact=self.exact_class_table())
        yield Paragraph(
            "Some class could differ by luck, so these intervals are widened for the number of classes.", "small"
        )

    def _verdict(self) -> Iterator[Block]:
        """Yield the answer for mAP, and a warning for each detector under which some class is clearly worse."""
        yield from comparing.verdict(self.comparison, self.baseline, None)
        losing = [name for name in self.others if any(gap.outcome == "worse" for gap in self.by_class(name).values())]
        yield Paragraph(" ".join(map(self.class_words, losing)), "warning")

    def headline(self) -> dict[str, float]:
        if len(self.others) < 2:  # the one detector has its own
            return {}
        return {f"mAP ({self.convention}) of {name}": self.comparison.value(name) for name in self.others}

    @property
    def columns_shown(self) -> list[str]:
        return self.each[self.baseline].columns_shown

    def moved_figure(self) -> go.Figure:
        """Return a chart of the classes whose AP changed most."""
        largest = self.changes.abs().nlargest(_CLASSES_SHOWN).index
        shown = self.changes[self.changes.index.isin(largest)]
        return value_figure(shown.to_dict(), "Change in AP", signed=True)

    def differing(self) -> list[Gallery]:
        """Return the images on which the two differ most in their number of mistakes, each at its own confidence."""
        pair = [self.each[self.baseline], self.each[self.rival]]
        image_positions, image_count = shared_images([overview.data for overview in pair])
        mistakes = np.full((2, image_count), math.nan)
        for row, overview in enumerate(pair):
            counts = counts_by_image(overview.data, overview.single, overview.confidence)
            mistakes[row, image_positions[row]] = counts.fp + counts.fn
        gap = np.nan_to_num(np.abs(mistakes[1] - mistakes[0]))
        widest = np.argsort(-gap, kind="stable")[:_IMAGES_SHOWN]

        galleries = []
        for shared_image in widest[gap[widest] > 0]:
            scenes = []
            for overview, positions in zip(pair, image_positions, strict=True):
                highlight = Highlight(int(np.argmax(positions == shared_image)))
                drawn = scene(overview.data, overview.single, overview.confidence, highlight, side=560)
                scenes.append(drawn._replace(title=f"{overview.data.name}, on {drawn.title}:"))
            galleries.append(Gallery(scenes))
        return galleries

    @property
    def differing_words(self) -> str:
        old = self.each[self.baseline].confidence_text
        new = self.each[self.rival].confidence_text
        return f"At an {self.overlap} of {self.settings.iou:g}, and with confidence thresholds of {old} and {new}."

    @property
    def has_images(self) -> bool:
        return self.each[self.rival].has_images

    def heading(self) -> tuple[str, str]:
        protocol = self.resampling
        images = counted(len(self.each[self.baseline].data.images), "image")
        subject = f"{counted(len(self.each), 'detector')} · {images} · {protocol.title} mAP {iou_detail(protocol)}"
        data = self.each[self.baseline].data
        if data.other_geometries:
            subject += f" · scored by {data.geometry.plural}"
        return self.settings.title or comparing.TITLE, subject

    def standalone_figure(self, band: bool = False) -> go.Figure:
        figure = self.figure()
        protocol = self.resampling
        for trace, (name, one) in zip(figure.data, self.each.items(), strict=True):
            ends = f" ({interval_text(self.comparison.intervals[name])})" if band else ""
            trace.name = f"{trace.name}: {ap_text(one.result.mean['map'])}{ends}"
        title = (
            self.settings.title or f"Precision and recall at {self.overlap} {self.settings.iou:g}: means over classes"
        )
        intervals = f", with 95% intervals {AT_THIS_SIZE}" if band else ""
        return standalone.titled(
            figure, title, f"Each detector's {protocol.title} mAP {iou_detail(protocol)}{intervals}"
        )

    def differences(self) -> list[Difference]:
        return self.comparison.differences(self.baseline)

    def numbers(self) -> dict[str, Json]:
        gaps = []
        for gap in self.differences():
            per_class = {
                label: {"difference": one.value, "interval": (one.low, one.high), "outcome": one.outcome}
                for label, one in self.by_class(gap.name).items()
            }
            gaps.append(gap.entry(self.resampling.key) | {"per_class": per_class})
        interval = {"map": self.comparison.intervals[self.rival], "covers": f"the mean mAP {AT_THIS_SIZE}"}
        numbers: dict[str, Json] = {"interval": interval}
        if gaps:
            numbers["comparison"] = gaps
            numbers["models"] = {name: one.result.mean for name, one in self.each.items()}
        return numbers

    def terse(self) -> Iterator[Block]:
        if self.others:
            for gap in self.differences():
                yield Paragraph(f"{gap.verdict} {self.class_words(gap.name)}")
            yield TableBlock("comparison", self.comparison_table("mAP"), convention=self.convention)
        else:
            ends = interval_text(self.comparison.intervals[self.rival])
            yield Paragraph(f"The 95% interval of mAP, {AT_THIS_SIZE}, is {ends}. {LARGER_SETS}")
        yield Paragraph(self.comparison.method, "small")
        if self.others:
            yield Paragraph(f"The rest is about {quoted(self.rival)}.")

    def full(self) -> Iterator[Block]:
        if not self.others:
            yield from self.terse()
            return
        job = resampled, self.detectors, self.resampling
        yield Slow(*job, self._verdict, comparing.waiting)
        yield Slot("controls")
        yield Slow(*job, self._evidence, lambda refusal: ())
        yield Paragraph("Which classes moved?", "h2")
        yield Slot("rival")
        yield Slow(*job, self._class_verdicts, lambda refusal: ())
        means = Paragraph(
            f"Each curve is a mean over the classes, at an {self.overlap} of {self.settings.iou:g}.", "small"
        )
        yield Row([[Chart("moved", self.moved_figure())], [Chart("overlay", self.figure()), means]])
        yield Paragraph("Where they differ most", "h2")
        yield Slot("iou")
        pairs = self.differing()
        words = self.differing_words if pairs else "They make as many mistakes as each other on every image."
        yield Paragraph(words, "small")
        yield from pairs

    def _evidence(self) -> Iterator[Block]:
        return comparing.evidence(self.comparison, self.baseline, self.comparison_table("mAP"), self.convention)

    @property
    def advice(self) -> list[str]:
        return with_their_owners({name: one.advice for name, one in self.each.items()})

    def notes(self) -> list[str]:
        return with_their_owners({name: one.notes() for name, one in self.each.items()})

    def used(self) -> dict[str, str]:
        used = self.each[self.rival].used()
        if self.others:
            used["Baseline"] = self.baseline
        return used
