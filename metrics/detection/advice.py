"""Signs that mAP is low because of the files and not the detector, each with what would mend it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.doubts import Doubt, about, ask
from ..core.errors import Fix, Note, Option, counted, quoted
from ..core.memo import memoize
from ..core.text import ap_text
from .data import DetectionData
from .evaluation import map_of
from .protocols import Protocol
from .ranking import ranking

_ENOUGH = 20
"""Detections, for their lowest score to tell anything."""
_LOWEST = 10
"""How many of the lowest scores show whether they were cut."""
_USUAL_CAPS = (100, 200, 300, 500, 1000)


class Advice(NamedTuple):
    corrections: list[str]
    """Each says what mAP would become."""
    warnings: list[str]
    """Only running the detector again can mend these."""
    remarks: list[str]


@memoize()
def advice(boxes: DetectionData, protocol: Protocol) -> Advice:
    corrections: list[str] = [_promising(mend.note, map_of(mend.boxes, protocol)) for mend in boxes.corrections]
    found = Advice(corrections, [*_own_cap(boxes), *_cut_scores(boxes)], [])
    _cap(boxes, protocol, found)
    return found


def ask_about(boxes: DetectionData, protocol: Protocol) -> None:
    """Raise a ``DoubtError`` if the reader had a doubt about these boxes."""
    mended = dict(boxes.corrections)

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        return f"mAP {ap_text(map_of(boxes if choice.option is Option.AS_IS else mended[doubt], protocol))}"

    ask(boxes.findings, headline_with)


def _promising(note: str, value: float) -> Note:
    fact, fixes = (note.fact, note.fixes) if isinstance(note, Note) else (note, ())
    return about(getattr(note, "file", ""), Note(f"{fact} Mended, mAP would be {ap_text(value)}.", *fixes))


def _cap(boxes: DetectionData, protocol: Protocol, found: Advice) -> None:
    cut = len(boxes.found.score) - len(ranking(boxes, protocol.kept).rows)
    if not cut or protocol.kept is None:
        return
    fact = f"Only the best {protocol.kept:,} detections of a picture and class count, which leaves out {cut:,}."
    truth = boxes.truth
    groups = (truth.image * len(boxes.classes) + truth.label)[~truth.crowd]
    most = int(np.unique(groups, return_counts=True)[1].max(initial=0))
    if most <= protocol.kept:
        found.remarks.append(Note(fact, Fix("You can keep more", Option.MAX_DETECTIONS)))
        return
    enough = ranking(boxes, None).deepest
    fact += f" One picture has {most:,} objects of a class, so no detector could find them all."
    note = Note(fact, Fix("Keep more", Option.MAX_DETECTIONS, str(enough)))
    found.corrections.append(_promising(note, map_of(boxes, replace(protocol, kept=enough))))


def _own_cap(boxes: DetectionData) -> Iterator[str]:
    found, true = (np.bincount(side.image, minlength=len(boxes.images)) for side in (boxes.found, boxes.truth))
    if (most := found.max(initial=0)) in _USUAL_CAPS:
        for image in np.flatnonzero((found == most) & (true > most))[:1]:
            yield (
                f"No picture has more than {most:,} detections, but {quoted(boxes.images[image])} has "
                f"{counted(true[image], 'object')}. Run the detector again with a higher limit, such as max_det."
            )


def _cut_scores(boxes: DetectionData) -> Iterator[str]:
    """The lowest scores of a cut list crowd against a round number. Those of an uncut list thin out."""
    score = boxes.found.score
    if len(score) < _ENOUGH or not 0.1 <= score.min() < score.max() <= 1:
        return
    lowest = np.sort(np.partition(score, _LOWEST)[: _LOWEST + 1])
    spacing = (lowest[-1] - lowest[0]) / _LOWEST
    cut = math.floor(round(lowest[0] * 20, 4)) / 20
    is_crowded = spacing <= 0.005 and lowest[0] - cut <= 4 * spacing
    is_right_at_it = lowest[0] - cut <= 0.001 and (lowest != lowest.round(2)).any()  # by chance, one time in fifty
    if is_crowded or is_right_at_it:
        yield (
            f"No score in {boxes.name} is below {cut:g}, so they seem to have been cut there. That ends each curve "
            "early, and usually lowers mAP, by an amount that these files cannot show. "
            "To score the whole curve, run the detector again with a confidence threshold of 0.001."
        )
