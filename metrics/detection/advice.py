"""Signs that mAP is low because of the files and not the detector, each with what would fix it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.doubts import Doubt, ask, for_file
from ..core.memo import memoize
from ..core.notes import Fix, Note, Option
from ..core.text import ap_text, counted, quoted
from .data import DetectionData
from .evaluation import map_of
from .protocols import Protocol
from .ranking import most_objects_in_a_group, ranking

_ENOUGH_DETECTIONS = 20
"""Detections, for their lowest score to tell anything."""
_LOWEST = 10
"""How many of the lowest scores show whether they were cut."""
_USUAL_CAPS = (100, 200, 300, 500, 1000)


class Advice(NamedTuple):
    """What is worth saying about a detector's files, the most pressing first."""

    corrections: list[str]
    """Each says what mAP would become."""
    warnings: list[str]
    """Only running the detector again can fix these."""
    remarks: list[str]


@memoize()
def advice(data: DetectionData, protocol: Protocol) -> Advice:
    """Return the signs that the files or the protocol's cap hold this detector's mAP down."""
    corrections: list[str] = [_with_map(note, map_of(corrected, protocol)) for note, corrected in data.corrections]
    on_cap = _advice_on_cap(data, protocol)
    return Advice(
        corrections=[*corrections, *on_cap.corrections],
        warnings=[*_detectors_own_cap(data), *_cut_scores(data)],
        remarks=on_cap.remarks,
    )


def ask_about(data: DetectionData, protocol: Protocol) -> None:
    """Raise a ``DoubtError`` if the reader had a doubt about this data."""
    corrected = dict(data.corrections)

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        chosen = data if choice.option is Option.AS_IS else corrected[doubt]
        return f"mAP {ap_text(map_of(chosen, protocol))}"

    ask(data.findings, headline_with)


def _with_map(note: str, corrected_map: float) -> Note:
    """Return the note, saying also what mAP would be after its fix."""
    if not isinstance(note, Note):
        note = Note(note)
    longer = Note(f"{note.fact} With that fixed, mAP would be {ap_text(corrected_map)}.", *note.fixes)
    return for_file(getattr(note, "file", ""), longer)


def _advice_on_cap(data: DetectionData, protocol: Protocol) -> Advice:
    """Return a remark if the protocol's cap drops detections, or a correction if an image has more objects than it."""
    cap = protocol.max_detections
    dropped = len(data.detections) - len(ranking(data, cap, protocol.caps_whole_image).rows)
    if not dropped or cap is None:
        return Advice(corrections=[], warnings=[], remarks=[])
    fact = f"Only the best {cap:,} detections of {protocol.cap_words} count, which leaves out {dropped:,}."
    most_objects = most_objects_in_a_group(data)
    if most_objects <= cap or protocol.caps_whole_image:
        remark = Note(fact, Fix("You can keep more", Option.MAX_DETECTIONS))
        return Advice(corrections=[], warnings=[], remarks=[remark])
    enough = ranking(data, None).most_in_an_image
    fact += f" One image has {most_objects:,} objects of a class, so no detector could find them all."
    note = Note(fact, Fix("Keep more", Option.MAX_DETECTIONS, str(enough)))
    uncapped_map = map_of(data, replace(protocol, max_detections=enough))
    return Advice(corrections=[_with_map(note, uncapped_map)], warnings=[], remarks=[])


def _detectors_own_cap(data: DetectionData) -> Iterator[str]:
    """Yield a warning if the detector stopped at a usual limit, on an image that has more objects than that."""
    detections = np.bincount(data.detections.image, minlength=len(data.images))
    objects = np.bincount(data.truth.image, minlength=len(data.images))
    most = detections.max(initial=0)
    is_capped = (detections == most) & (objects > most)
    if most in _USUAL_CAPS and is_capped.any():
        image = is_capped.argmax()
        yield (
            f"No image has more than {most:,} detections, but {quoted(data.images[image])} has "
            f"{counted(objects[image], 'object')}. Run the detector again with a higher limit, such as max_det."
        )


def _cut_scores(data: DetectionData) -> Iterator[str]:
    """Yield a warning if the scores seem to have been cut at a threshold.

    The lowest scores of a cut list crowd against a round number. Those of an uncut list thin out.
    """
    score = data.detections.score
    if len(score) < _ENOUGH_DETECTIONS or not 0.1 <= score.min() < score.max() <= 1:
        return
    lowest = np.sort(np.partition(score, _LOWEST)[: _LOWEST + 1])
    spacing = (lowest[-1] - lowest[0]) / _LOWEST
    cut = math.floor(round(lowest[0] * 20, 4)) / 20  # the multiple of 0.05 at or below the lowest
    is_crowded = spacing <= 0.005 and lowest[0] - cut <= 4 * spacing
    is_right_at_it = lowest[0] - cut <= 0.001 and (lowest != lowest.round(2)).any()  # by chance, one time in fifty
    if is_crowded or is_right_at_it:
        yield (
            f"No score in {data.name} is below {cut:g}, so they seem to have been cut there. That ends each curve "
            "early, and usually lowers mAP, by an amount that these files cannot show. "
            "To score the whole curve, run the detector again with a confidence threshold of 0.001."
        )
