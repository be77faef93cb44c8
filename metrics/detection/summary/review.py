"""Which labels are likely to be wrong, and what would correcting them change?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import pandas as pd

from ...core.arrays import Json
from ...core.errors import InputError
from ...core.text import ap_text, counted, quoted, signed_text
from ...present import comparing
from ...present.blocks import (
    Block,
    Card,
    Download,
    FileDownload,
    Gallery,
    Paging,
    Paragraph,
    Row,
    Slot,
    Slow,
    TableBlock,
)
from ...tables.members import Member, zipped
from ..data import DetectionData, Detectors
from ..evaluation import map_of
from ..protocols import Protocol
from ..resampling import resampled
from ..review import SUSPECT_TITLES, Suspect, corrected, suspects
from ..review_files import MOST_IMAGES, check_sizes, review_files, suspects_table
from ..scenes import Highlight, close_up, scene, score_text
from ..verdicts import judge
from .base import DetectionSummary

SHOWN = 6
_BIAS = (
    "The official number stands until the labels themselves are changed. Only what a detector disputes was looked at, "
    "so the corrected number flatters it."
)


def annotators_download(data: DetectionData, names: list[str], found: Callable[[], list[Suspect]]) -> Block:
    """Return the download of these images for annotators, or why there can be none."""
    try:
        check_sizes(data, names)
    except InputError as error:
        return Paragraph(error.note, "small")

    def make() -> bytes:
        files = review_files(data, names, found())
        return zipped(Member(PurePosixPath(path), content) for path, content in files.items())

    return FileDownload(f"{counted(len(names), 'image')} for CVAT or Label Studio", "review.zip", make)


@dataclass(frozen=True)
class LabelReview(DetectionSummary):
    """The likeliest label errors, and each detector's mAP with those that the user has confirmed corrected."""

    detectors: Detectors
    """All that were run on these images. The first is the baseline, unless another is named."""
    label_errors: frozenset[str] = frozenset()
    model_errors: frozenset[str] = frozenset()
    """The keys of the suspects that the user has marked either way."""
    page: int = 1
    named_baseline: str = ""
    asks = "Which labels may be wrong?"

    @property
    def single(self) -> Protocol:
        return self.standard.at(self.settings.iou)

    @property
    def suspects(self) -> list[Suspect]:
        return suspects(self.detectors, self.single)

    @property
    def confirmed(self) -> list[Suspect]:
        return [one for one in self.suspects if one.key in self.label_errors]

    @property
    def chosen(self) -> list[Suspect]:
        """Those for the annotators: the confirmed ones; or without any, the likeliest that were not dismissed."""
        return self.confirmed or [one for one in self.suspects if one.key not in self.model_errors][:MOST_IMAGES]

    @property
    def chosen_images(self) -> list[str]:
        return list(dict.fromkeys(one.image_name for one in self.chosen))

    def files(self) -> dict[str, bytes]:
        """Return the annotators' files, by their paths."""
        return review_files(self.data, self.chosen_images, self.chosen)

    @property
    def paging(self) -> Paging:
        return Paging(len(self.suspects), SHOWN, self.page)

    @property
    def lead(self) -> str:
        if not self.suspects:
            return "No detection disputes a label, and no label repeats another."
        agreed = " Those on which the detectors agree count for more." if len(self.detectors.models) > 1 else ""
        labels = counted(len(self.suspects), "label")
        return f"Here are {labels} that may be wrong or missing, the likeliest first.{agreed}"

    def words(self, suspect: Suspect) -> str:
        """Return why a label is suspected."""
        data = suspect.data
        name = quoted(suspect.class_name)
        if suspect.kind == "repeat":
            return f"This {name} all but coincides with another."
        score = score_text(judge(data, self.single).ranked.score[suspect.detection])
        if suspect.kind == "missing":
            words = f"{name} is detected at {score} where none is labelled."
        elif suspect.kind == "misplaced":
            words = f"{name} is detected at {score}, but its label lies too far off to match."
        else:
            labelled = quoted(data.classes[data.truth.label[suspect.truth]])
            words = f"It is labelled {labelled}, but detected as {name} at {score}."
        count = len(self.detectors.models)
        return words if count == 1 else f"{words} Detectors that say so: {suspect.agreeing} of {count}."

    def _card(self, rank: int, suspect: Suspect) -> Card:
        highlight = Highlight(suspect.image, detection=suspect.detection, truth=suspect.truth)
        drawn = close_up(suspect.data, scene(suspect.data, self.single, self.confidence, highlight, 0), highlight.image)
        title = Paragraph(f"{rank}. {SUSPECT_TITLES[suspect.kind]}?")
        gallery = Gallery([drawn._replace(caption=self.words(suspect))], has_key=False)
        return Card([title], [gallery, Slot("mark", (suspect.key,))])

    @property
    def corrected(self) -> Detectors:
        return corrected(self.detectors, self.single, self.label_errors)

    def effect(self) -> pd.DataFrame:
        """Return each detector's mAP as the labels stand, and with the confirmed errors corrected."""
        rows = []
        for before, after in zip(self.detectors.models, self.corrected.models, strict=True):
            official = map_of(before, self.protocol)
            corrected = map_of(after, self.protocol)
            rows.append((before.name, ap_text(official), ap_text(corrected), signed_text(corrected - official)))
        return pd.DataFrame(rows, columns=["Detector", "Official mAP", "If corrected", "Change"])

    def _verdicts(self) -> Iterator[Block]:
        """Yield the verdict between the detectors on either ground truth. Each needs its own resamples."""
        protocol = replace(self.protocol, sizes=False)
        named = self.detectors.named
        baseline = self.named_baseline if self.named_baseline in named else next(iter(named))

        def verdict(title: str, detectors: Detectors) -> Block:
            def ready() -> list[Block]:
                return [Paragraph(f"{title}: {resampled(detectors, protocol).differences(baseline)[0].verdict}")]

            return Slow(resampled, detectors, protocol, ready, comparing.waiting)

        yield verdict("Officially", self.detectors)
        yield verdict("If corrected", self.corrected)

    def numbers(self) -> dict[str, Json]:
        return {"label_errors": suspects_table(self.chosen).to_dict("records")}

    def terse(self) -> Iterator[Block]:
        images = counted(len(self.chosen_images), "image")
        yield Paragraph(
            f"For review: the {counted(len(self.chosen), 'label')} likeliest to be wrong or missing, on {images}."
        )

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        if not self.suspects:
            return
        part = self.paging.part
        cards: list[list[Block]] = [
            [self._card(rank, one)] for rank, one in enumerate(self.suspects[part], part.start + 1)
        ]
        cards += [[]] * (-len(cards) % 3)
        for start in range(0, len(cards), 3):
            yield Row(cards[start : start + 3], (1, 1, 1))
        yield Slot("suspect_pages")
        yield Paragraph("What would correcting them change?", "h2")
        if self.confirmed:
            yield Paragraph(f"With {counted(len(self.confirmed), 'label')} corrected as suggested:")
            yield TableBlock("corrected", self.effect(), convention=self.protocol.title)
            if len(self.detectors.models) > 1:
                yield from self._verdicts()
            yield Paragraph(_BIAS, "small")
        else:
            yield Paragraph("Mark some as label errors, to see mAP with those corrected.")
        yield annotators_download(self.data, self.chosen_images, lambda: self.chosen)
        yield Download("Every suggestion, as CSV", "suggestions.csv", lambda: suspects_table(self.suspects), "", True)
