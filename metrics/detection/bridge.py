"""From one protocol's mAP to another's, a rule at a time; and the settings that somebody's mAP could have come from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.errors import quoted
from ..core.identify import Candidate, of_another
from ..core.memo import memoize
from .data import DetectionData
from .evaluation import evaluate, map_of
from .protocols import PROTOCOLS, Protocol
from .ranking import ranking

_CROWDS = {
    "regions": "A crowd excuses any detection inside it that has no other object.",
    "difficult": "A crowd is a difficult object, which excuses only a detection that matches its whole box.",
    "removed": "Crowds are taken out, so a detection on one is false.",
}


class ProtocolRule(NamedTuple):
    title: str
    words: Callable[[Protocol], str]


RULES = {
    "ious": ProtocolRule(
        "IoU needed",
        lambda p: (
            f"A detection needs an IoU of {p.iou_words}."
            if len(p.ious) == 1
            else "AP is averaged over ten IoUs, from 0.50 to 0.95."
        ),
    ),
    "plus_one": ProtocolRule(
        "Pixels in a side",
        lambda p: "A side counts the pixels at both of its ends." if p.plus_one else "A side is plain x2 − x1 long.",
    ),
    "best_only": ProtocolRule(
        "Second choices",
        lambda p: f"A detection whose best object is taken {'is false' if p.best_only else 'tries the next best'}.",
    ),
    "last_of_equals": ProtocolRule(
        "Equal overlaps",
        lambda p: (
            f"Of objects that overlap it equally, a detection takes the {'last' if p.last_of_equals else 'first'}."
        ),
    ),
    "ignores_difficult": ProtocolRule(
        "Difficult objects",
        lambda p: f"Difficult objects {'are ignored, as is a detection on one' if p.ignores_difficult else 'count'}.",
    ),
    "crowds": ProtocolRule("Crowds", lambda p: _CROWDS[p.crowds]),
    "drops_repeats": ProtocolRule(
        "Repeated labels",
        lambda p: f"A label that repeats another exactly {'is dropped' if p.drops_repeats else 'is an object'}.",
    ),
    "kept": ProtocolRule(
        "Detections kept",
        lambda p: (
            f"The best {p.kept:,} detections of a picture and class count." if p.kept else "Every detection counts."
        ),
    ),
    "area": ProtocolRule("Area", lambda p: f"AP is {p.area.words}."),
}
"""By the protocol's fields, in the order in which a bridge changes them."""


class BridgeStep(NamedTuple):
    title: str
    words: str
    map: float


def bridge(boxes: DetectionData, start: Protocol, end: Protocol) -> list[BridgeStep]:
    """The start, and then a step for each rule in which the two differ."""
    steps, now = [BridgeStep(start.title, f"Under the {start.title} protocol.", map_of(boxes, start))], start
    if not boxes.truth.repeats().any():  # the rule then makes no difference, and is no step
        now = replace(now, drops_repeats=end.drops_repeats)
    for field, rule in RULES.items():
        if getattr(now, field) != getattr(end, field):
            now = replace(now, **{field: getattr(end, field)})
            steps.append(BridgeStep(rule.title, rule.words(now), map_of(boxes, now)))
    return steps


_CUTS = (0.25, 0.5)
"""Confidences that tools keep by default when they predict, and that people forget to lower when they validate."""


@memoize(keep=1)
def candidates(boxes: DetectionData, iou: float) -> list[Candidate]:
    """Every protocol at the usual IoUs and at ``iou``, with the usual settings and slips."""
    return list(_candidates(boxes, iou))


def other_candidates(models: Sequence[DetectionData], shown: DetectionData, iou: float) -> Iterator[Candidate]:
    """The AP of each of one detector's classes, and then all that the other detectors could have been given."""
    for protocol in PROTOCOLS.values():
        table = evaluate(shown, protocol).per_class
        columns = {"ap_50": "at IoU 0.5"} | ({"ap": "over IoU 0.50 to 0.95"} if len(protocol.ious) > 1 else {})
        for column, ious in columns.items():
            title = f"{protocol.title} AP {ious}"
            for name, value in table[column].items():
                one = Candidate(title, (), value, protocol.used_by, 0, (None, protocol))
                yield from of_another(f"the class {quoted(name)}", [one])
    for boxes in models:
        if boxes is not shown:
            own = (replace(one, how=one.how and (one.how[0] or boxes, one.how[1])) for one in candidates(boxes, iou))
            yield from of_another(f"the detector {quoted(boxes.name)}", own)


def _candidates(boxes: DetectionData, iou: float) -> Iterator[Candidate]:
    score, deepest = boxes.found.score, ranking(boxes, None).deepest
    sets = {(): boxes} | {
        (f"scores cut at {cut:g}",): replace(boxes, found=boxes.found.take(np.flatnonzero(score >= cut)))
        for cut in _CUTS
        if (score < cut).any() and (score >= cut).any()
    }
    ten, ultralytics = PROTOCOLS["coco"].ious, PROTOCOLS["ultralytics"]
    between = replace(ultralytics, best_only=True, used_by="Ultralytics after 8.4.36 and before 8.4.176")
    for protocol in PROTOCOLS.values():
        variants: dict[tuple[str, ...], Protocol] = {(): protocol}
        if protocol is ultralytics:
            variants["YOLOv5's matching",] = between
        if protocol.plus_one:
            variants["no extra pixel in a side",] = replace(protocol, plus_one=False, used_by="")
        if boxes.truth.difficult.any():
            change = "difficult objects counted" if protocol.ignores_difficult else "difficult objects ignored"
            variants[change,] = replace(protocol, ignores_difficult=not protocol.ignores_difficult, used_by="")
        for kept in (300, 1000) if protocol.kept and deepest > protocol.kept else ():
            variants[f"{kept:,} detections kept",] = replace(protocol, kept=kept)
        for slips, data in sets.items():
            for departures, variant in variants.items():
                if not (slips and departures):
                    yield from _numbers(data, replace(variant, ious=ten), iou, departures + slips, len(slips))


def _numbers(
    boxes: DetectionData, protocol: Protocol, iou: float, departures: tuple[str, ...], slips: int
) -> Iterator[Candidate]:
    result = evaluate(boxes, protocol)
    values = {0.5: result.mean["map_50"], None: result.mean["map"], 0.75: result.mean["map_75"]}
    if iou not in values:
        values[iou] = map_of(boxes, protocol.at(iou))
    defined, usual = result.per_class["ap"].count() / max(len(result.per_class), 1), PROTOCOLS[protocol.key]

    def how(at: float | None) -> tuple[DetectionData | None, Protocol] | None:
        """Where the options of the command can say it."""
        asked = protocol if at is None else protocol.at(at)
        is_sayable = replace(asked, ious=usual.ious, kept=usual.kept, sizes=usual.sizes) == usual
        return (boxes if slips else None, asked) if is_sayable and (at or asked.ious == usual.ious) else None

    for at, value in values.items():
        title = f"{protocol.title} mAP {f'at IoU {at:g}' if at else 'over IoU 0.50 to 0.95'}"
        yield Candidate(title, departures, value, protocol.used_by, slips, how(at))
        if defined < 1:
            zeros = (*departures, "classes without objects counted as 0")
            yield Candidate(title, zeros, value * defined, "", slips + 1)
    for size in ("small", "medium", "large") if protocol.sizes else ():
        title = f"{protocol.title} mAP for {size} objects"
        yield Candidate(title, departures, result.mean[f"map_{size}"], protocol.used_by, slips, how(None))
