"""From one protocol's mAP to another's, a rule at a time; and the settings that somebody's mAP could have come from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.identify import Candidate, of_another
from ..core.memo import memoize
from ..core.text import quoted
from .data import DetectionData
from .evaluation import evaluate, map_of
from .protocols import PROTOCOLS, Protocol, protocol_for, usual_protocols
from .ranking import ranking

_CROWDS = {
    "regions": "A crowd excuses any detection inside it that has no other object.",
    "difficult": "A crowd is a difficult object, which excuses only a detection that matches its whole box.",
    "removed": "Crowds are taken out, so a detection on one is an FP.",
}


class ProtocolRule(NamedTuple):
    """One rule in which protocols differ: its title, and the sentence that says what a protocol does about it."""

    title: str
    words: Callable[[Protocol], str]
    with_it: tuple[str, ...] = ()
    """Other fields of the protocol that change in the same step."""


def _iou_words(protocol: Protocol) -> str:
    if len(protocol.ious) == 1:
        return f"A detection needs an {protocol.overlap} of {protocol.iou_words}."
    return f"AP is averaged over ten {protocol.overlap} thresholds, from 0.50 to 0.95."


def _cap_words(protocol: Protocol) -> str:
    if protocol.max_detections:
        return f"The best {protocol.max_detections:,} detections of {protocol.cap_words} count."
    return "Every detection counts."


def _switch(field: str, title: str, *, on: str, off: str) -> ProtocolRule:
    """Return the rule for a field of ``Protocol`` that is either on or off."""
    return ProtocolRule(title, lambda protocol: on if getattr(protocol, field) else off)


RULES = {
    "ious": ProtocolRule("IoU threshold", _iou_words),
    "exceeds": _switch(
        "exceeds",
        "At the threshold",
        on="An overlap must be above the threshold.",
        off="An overlap that equals the threshold is enough.",
    ),
    "prob_iou": _switch(
        "prob_iou",
        "ProbIoU",
        on="Rotated boxes are compared as Gaussians, by ProbIoU.",
        off="Rotated boxes are compared by the IoU of their polygons.",
    ),
    "area_from_box": _switch(
        "area_from_box",
        "Object's area",
        on="OKS takes 0.53 of an object's box as its area.",
        off="OKS takes the area that the ground truth states.",
    ),
    "ignores_unlabelled": _switch(
        "ignores_unlabelled",
        "Objects without keypoints",
        on="An object without a labelled keypoint is ignored, as is a detection on one.",
        off="An object without a labelled keypoint counts, and is always missed.",
    ),
    "ignores_unverified": _switch(
        "ignores_unverified",
        "Classes not looked for",
        on="A detection is ignored if nobody looked for its class on that image.",
        off="A detection is an FP even if nobody looked for its class on that image.",
    ),
    "ignores_partly_labelled": _switch(
        "ignores_partly_labelled",
        "Classes labelled in part",
        on="An unmatched detection is ignored if its class is labelled only in part on that image.",
        off="An unmatched detection is an FP even if its class is labelled only in part on that image.",
    ),
    "plus_one": _switch(
        "plus_one",
        "Pixels in a side",
        on="A side counts the pixels at both of its ends.",
        off="A side is plain x2 − x1 long.",
    ),
    "best_only": _switch(
        "best_only",
        "Second choices",
        on="A detection whose best object is taken is an FP.",
        off="A detection whose best object is taken tries the next best.",
    ),
    "last_of_equals": _switch(
        "last_of_equals",
        "Equal overlaps",
        on="Of objects that overlap it equally, a detection takes the last.",
        off="Of objects that overlap it equally, a detection takes the first.",
    ),
    "ignores_difficult": _switch(
        "ignores_difficult",
        "Difficult objects",
        on="Difficult objects are ignored, as is a detection on one.",
        off="Difficult objects count.",
    ),
    "crowds": ProtocolRule("Crowds", lambda protocol: _CROWDS[protocol.crowds]),
    "drops_repeats": _switch(
        "drops_repeats",
        "Repeated labels",
        on="A label that repeats another exactly is dropped.",
        off="A label that repeats another exactly is an object.",
    ),
    "max_detections": ProtocolRule("Detections kept", _cap_words, with_it=("caps_whole_image",)),
    "area": ProtocolRule("Area", lambda protocol: f"AP is {protocol.area.words}."),
}
"""By the protocol's fields, in the order in which a bridge changes them."""


class BridgeStep(NamedTuple):
    """A rule that has just been changed, and mAP after the change."""

    title: str
    words: str
    map: float


def bridge(data: DetectionData, start: Protocol, end: Protocol) -> list[BridgeStep]:
    """Return mAP under ``start``, and then after each rule in which the two differ is changed to that of ``end``."""
    steps = [BridgeStep(start.title, f"Under the {start.title} protocol.", map_of(data, start))]
    current = start
    if not data.truth.repeats().any():  # the rule then makes no difference, and is no step
        current = replace(current, drops_repeats=end.drops_repeats)
    for field, rule in RULES.items():
        changed = replace(current, **{name: getattr(end, name) for name in (field, *rule.with_it)})
        if changed != current:
            current = changed
            steps.append(BridgeStep(rule.title, rule.words(current), map_of(data, current)))
    return steps


def bridge_to_shape(data: DetectionData, start: Protocol, other: DetectionData, end: Protocol) -> list[BridgeStep]:
    """Return mAP in one shape, and then in the ``other``. Each has its own form of the same protocol."""
    plural = data.geometry.plural
    first = BridgeStep(plural.capitalize(), f"Under {start.title}, for {plural}.", map_of(data, start))
    changed, *rest = bridge(other, replace(end, prob_iou=False), end)  # ProbIoU gets a step of its own
    words = f"Overlap is measured between {other.geometry.plural}."
    return [first, changed._replace(title="Shape", words=words), *rest]


def _usual(data: DetectionData) -> list[Protocol]:
    return [protocol_for(data, key) for key in usual_protocols(data)]


_USUAL_CUTS = (0.25, 0.5)
"""Confidences that tools keep by default when they predict, and that people forget to lower when they validate."""
_HIGHER_CAPS = (300, 1000)


@memoize(keep=1)
def candidates(data: DetectionData, iou: float) -> list[Candidate]:
    """Return the mAP of every protocol at the usual IoUs and at ``iou``, with the usual settings and slips."""
    ten_ious = PROTOCOLS["coco"].ious
    cut_data = _with_scores_cut(data)
    possible: list[Candidate] = []
    for usual in _usual(data):
        protocol = replace(usual, ious=ten_ious)
        possible += _candidates_under(data, protocol, iou)
        for departure, variant in _variants(data, protocol).items():
            possible += _candidates_under(data, variant, iou, departures=(departure,))
        for slip, cut in cut_data.items():
            possible += _candidates_under(cut, protocol, iou, departures=(slip,), slips=1)
    return possible


def other_candidates(models: Sequence[DetectionData], shown: DetectionData, iou: float) -> Iterator[Candidate]:
    """Yield the AP of each of one detector's classes, and then all that the other detectors could have been given."""
    for protocol in _usual(shown):
        yield from _class_candidates(shown, protocol)
    for data in models:
        if data is not shown:
            own = [_tied_to(data, candidate) for candidate in candidates(data, iou)]
            yield from of_another(f"the detector {quoted(data.name)}", own)


def _class_candidates(data: DetectionData, protocol: Protocol) -> Iterator[Candidate]:
    per_class = evaluate(data, protocol).per_class
    titles = {"ap_50": f"{protocol.title} AP at {protocol.overlap} 0.5"}
    if len(protocol.ious) > 1:
        titles["ap"] = f"{protocol.title} AP over {protocol.overlap} 0.50 to 0.95"
    for column, title in titles.items():
        for name, value in per_class[column].items():
            candidate = Candidate(title, departures=(), value=value, used_by=protocol.used_by, how=(None, protocol))
            yield from of_another(f"the class {quoted(name)}", [candidate])


def _tied_to(data: DetectionData, candidate: Candidate) -> Candidate:
    """Return the candidate with its own detector in ``how``, where None would mean the one on screen."""
    if candidate.how is None:
        return candidate
    cut, protocol = candidate.how
    return replace(candidate, how=(cut or data, protocol))


def _with_scores_cut(data: DetectionData) -> dict[str, DetectionData]:
    """Return the data after each usual cut that drops some detections but not all, by the words for that slip."""
    score = data.detections.score
    cut_data = {}
    for cut in _USUAL_CUTS:
        kept = np.flatnonzero(score >= cut)
        if 0 < len(kept) < len(score):
            cut_data[f"scores cut at {cut:g}"] = replace(data, detections=data.detections.take(kept))
    return cut_data


def _variants(data: DetectionData, protocol: Protocol) -> dict[str, Protocol]:
    """Return the protocol with each common change that could matter for this data, by the words for the change."""
    variants = {}
    if protocol.key == "ultralytics":
        used_by = "Ultralytics after 8.4.36 and before 8.4.176"
        variants["YOLOv5's matching"] = replace(protocol, best_only=True, used_by=used_by)
    if protocol.plus_one:
        variants["no extra pixel in a side"] = replace(protocol, plus_one=False, used_by="")
    if data.truth.difficult.any():
        change = "difficult objects counted" if protocol.ignores_difficult else "difficult objects ignored"
        variants[change] = replace(protocol, ignores_difficult=not protocol.ignores_difficult, used_by="")
    if protocol.max_detections and ranking(data, None).most_in_an_image > protocol.max_detections:
        for cap in _HIGHER_CAPS:
            variants[f"{cap:,} detections kept"] = replace(protocol, max_detections=cap)
    return variants


def _candidates_under(
    data: DetectionData, protocol: Protocol, iou: float, *, departures: tuple[str, ...] = (), slips: int = 0
) -> Iterator[Candidate]:
    """Yield each number that might be called mAP under a protocol that has ten IoU thresholds."""
    result = evaluate(data, protocol)
    by_iou = {0.5: result.mean["map_50"], None: result.mean["map"], 0.75: result.mean["map_75"]}
    if iou not in by_iou:
        by_iou[iou] = map_of(data, protocol.at(iou))
    share_with_objects = result.per_class["ap"].count() / max(len(result.per_class), 1)
    cut_data = data if slips else None

    def candidate(title: str, value: float, at_iou: float | None) -> Candidate:
        asked = _as_options(data, protocol, at_iou)
        how = None if asked is None else (cut_data, asked)
        return Candidate(title, departures=departures, value=value, used_by=protocol.used_by, slips=slips, how=how)

    for at_iou, value in by_iou.items():
        scope = f"at {protocol.overlap} {at_iou:g}" if at_iou else f"over {protocol.overlap} 0.50 to 0.95"
        title = f"{protocol.title} mAP {scope}"
        yield candidate(title, value, at_iou)
        if share_with_objects < 1:
            with_zeros = (*departures, "classes without objects counted as 0")
            yield Candidate(title, departures=with_zeros, value=value * share_with_objects, used_by="", slips=slips + 1)
    if protocol.sizes:
        for size in protocol.size_ranges:
            yield candidate(f"{protocol.title} mAP for {size.name} objects", result.mean[f"map_{size.name}"], None)


def _as_options(data: DetectionData, protocol: Protocol, iou: float | None) -> Protocol | None:
    """Return the protocol at ``iou``, or at all of its own, if the command's options can ask for that; or else None."""
    usual = protocol_for(data, protocol.key)
    if iou is None and protocol.ious != usual.ious:
        return None
    asked = protocol if iou is None else protocol.at(iou)
    without_options = replace(asked, ious=usual.ious, max_detections=usual.max_detections, sizes=usual.sizes)
    return asked if without_options == usual else None
