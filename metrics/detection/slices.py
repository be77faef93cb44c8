"""Slices of the images by their metadata, and the search for a class that is weak in one.

The search rests on each image's influence on a class's AP: how AP would change if the image counted a little more.
The influences of a slice add up to about how far its AP lies from the whole's, so thousands of slices can be tried
without matching anything again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.cancellation import checkpoint
from ..core.columns import UserColumn
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.text import quoted, threshold_text
from ..tables.conditions import Condition
from ..tables.periods import NewestVerdict, between_periods, periods_of
from ..tables.segments import EMPTY, as_numbers, has_order, segments
from .data import Correction, DetectionData, Detectors, ImageMetadata, only_images
from .evaluation import DetectionResult, evaluate
from .matching import match
from .protocols import Protocol
from .resampling import resampled

MOST_SLICES = 200
FEWEST_OBJECTS = 10
"""Of a class, in a slice and outside it, for the two to be compared."""
_MOST_SEARCHED = 50
"""A column with more values than this names individuals, rather than conditions."""
_MOST_CUTS = 9
_LEVEL = 0.05
_DRAWS = 4000
_MOST_UNITS = 400
"""More units than this are dealt into as many groups, which tell as much and cost less."""
_MOST_NAMED = 3


class Slice(NamedTuple):
    """Some of the images, and the detector's result on them alone."""

    name: str
    images: int
    result: DetectionResult

    @property
    def objects(self) -> int:
        return int(self.result.per_class["objects"].sum())


def slice_masks(data: DetectionData, column: str) -> dict[str, Array]:
    """Return which images are in each slice of a column: a value, a bin of its numbers or a period of its dates."""
    found = segments(data.metadata.columns.whole[column], True)
    used = np.unique(found.codes).tolist()
    if len(used) > MOST_SLICES:
        raise InputError(
            f"The column {quoted(column)} has {len(used):,} values, and the limit is {MOST_SLICES} slices. "
            "Choose another column, or filter the images first."
        )
    return {found.names[code]: found.codes == code for code in used}


def sliceable(data: DetectionData) -> list[str]:
    """Return the columns that divide the images into a few slices. The unit's own do not count."""
    names = []
    for name, column in data.metadata.columns.whole.items():
        if name != data.metadata.unit and (has_order(column) or len(column.spellings) <= _MOST_SEARCHED):
            count = len(np.unique(segments(column, True).codes))
            if 1 < count < len(data.images):
                names.append(name)
    return names


@memoize(keep=3)
def slices(data: DetectionData, protocol: Protocol, column: str) -> list[Slice]:
    """Score each slice of a column on its own."""
    return [
        Slice(name, int(keep.sum()), evaluate(only_images(data, keep), protocol))
        for name, keep in slice_masks(data, column).items()
    ]


@memoize(keep=1)
def newest_verdicts(data: DetectionData, job: tuple[Protocol, str]) -> list[NewestVerdict]:
    """Return the verdict on the newest period, if the column holds dates. ``job`` is a protocol and that column.

    Only the classes that both sides have are scored, since mAP would otherwise follow the mix of classes.
    """
    protocol, column = job
    periods = periods_of(data.metadata.columns.whole[column])
    if periods is None:
        return []
    sides = [only_images(data, keep) for keep in (periods.newest, periods.earlier)]
    shared = np.intersect1d(sides[0].truth.label, sides[1].truth.label)
    resamples = []
    for side in sides:
        truth = side.truth.take(np.flatnonzero(np.isin(side.truth.label, shared)))
        resamples.append(resampled(Detectors((replace(side, truth=truth),)), replace(protocol, sizes=False)))
    newest, earlier = resamples
    comparison = between_periods(newest, earlier, f"{newest.measure} over the classes that both have")
    return [NewestVerdict(data.name, periods.name, comparison)]


class SliceGap(NamedTuple):
    """A class whose AP, on the images that meet a condition, is lower than on the others."""

    name: str
    condition: Condition
    ap: float
    objects: int
    other_ap: float
    other_objects: int


class _Trial(NamedTuple):
    """One class, tried in one slice."""

    label: int
    condition: Condition
    images: Array
    size: float
    """The slice's influence, over the square root of its number of objects. A weak slice's is below 0."""
    is_clear: bool = False


class SliceSearch(NamedTuple):
    """What a search of every class in every slice finds."""

    weak: list[SliceGap]
    """The gaps that chance does not explain, one for each class at most, the widest first."""
    widest: SliceGap | None
    """The widest gap for its number of objects, whether or not chance explains it."""
    tried: int


@memoize(keep=2)
def search_slices(data: DetectionData, protocol: Protocol) -> SliceSearch:
    """Look for weak slices. If no class depends on any column, the chance that one is called weak is at most 5%."""
    columns = sliceable(data)
    if not columns or not len(data.truth):
        return SliceSearch([], None, 0)
    protocol = replace(protocol, sizes=False)
    influences = list(_influences(data, protocol))
    level = _LEVEL / (len(columns) + data.metadata.withheld)
    trials = []
    for name in columns:
        trials += _trials(data, influences, _candidates(data.metadata.columns.whole[name]), level)
    trials.sort(key=lambda trial: trial.size)

    widest_by_class: dict[int, _Trial] = {}
    for trial in trials:
        if trial.is_clear:
            widest_by_class.setdefault(trial.label, trial)
    gaps = [_measured(data, protocol, trial) for trial in list(widest_by_class.values())[:_MOST_NAMED]]
    widest = _measured(data, protocol, trials[0]) if trials else None
    return SliceSearch([gap for gap in gaps if gap], widest, len(trials))


def _measured(data: DetectionData, protocol: Protocol, trial: _Trial) -> SliceGap | None:
    """Return the class's own AP on either side, unless it is no lower in the slice after all."""
    name = data.classes[trial.label]
    inside = evaluate(only_images(data, trial.images), protocol).per_class.loc[name]
    outside = evaluate(only_images(data, ~trial.images), protocol).per_class.loc[name]
    if not inside["ap"] < outside["ap"]:
        return None
    return SliceGap(
        name=name,
        condition=trial.condition,
        ap=float(inside["ap"]),
        objects=int(inside["objects"]),
        other_ap=float(outside["ap"]),
        other_objects=int(outside["objects"]),
    )


def _candidates(column: UserColumn) -> dict[Condition, Array]:
    """Return the slices to try: for numbers, those above and below each of a few cuts; and else each value."""
    numbers = as_numbers(column) if has_order(column) else None
    if numbers is None:
        found = segments(column, True)
        codes = [code for code in np.unique(found.codes).tolist() if found.names[code] != EMPTY]
        return {Condition(column.name, "=", found.names[code]): found.codes == code for code in codes}
    values = numbers[column.codes]
    known = values[~np.isnan(values)]
    cuts = np.unique(known)
    if len(cuts) > _MOST_CUTS + 1:
        cuts = np.unique(np.quantile(known, np.linspace(0, 1, _MOST_CUTS + 2)[:-1], method="lower"))
    candidates = {}
    for cut in cuts[1:].tolist():
        candidates[Condition(column.name, ">=", threshold_text(cut))] = values >= cut
        candidates[Condition(column.name, "<", threshold_text(cut))] = values < cut
    return candidates


class _Influence(NamedTuple):
    """For the images that have objects or detections of one class: their objects, and their influence on its AP."""

    label: int
    images: Array
    objects: Array
    influence: Array


def _influences(data: DetectionData, protocol: Protocol) -> Iterator[_Influence]:
    """Yield, for each class with enough objects, the derivative of its non-interpolated AP by each image's weight.

    An object lowers AP, by adding to recall's denominator. A true positive adds its own precision, and raises that of
    every later one. A false positive lowers that of every later one. Constant factors are left out.
    """
    matches = match(data, protocol)
    is_counted = matches.is_counted[0]
    image_count = len(data.images)
    totals = np.bincount(data.truth.label[is_counted], minlength=len(data.classes))
    for label in np.flatnonzero(totals >= 2 * FEWEST_OBJECTS).tolist():
        checkpoint()
        part = matches.ranked.of_class(label)
        of_detections = np.zeros(part.stop - part.start)
        summed_precision = 0.0
        for iou in range(len(protocol.ious)):
            is_tp = (matches.is_tp[part] >> iou) & 1 == 1
            is_ignored = (matches.is_ignored[part] >> iou) & 1 == 1
            is_fp = ~is_tp & ~is_ignored & matches.can_be_false[0, part]
            tp = np.cumsum(is_tp)
            seen = np.maximum(tp + np.cumsum(is_fp), 1)
            precision = is_tp * tp / seen
            of_detections += is_tp * (precision + _from_here_on(is_tp * (seen - tp) / seen**2))
            of_detections -= is_fp * _from_here_on(precision / seen)
            summed_precision += precision.sum()
        objects = np.bincount(data.truth.image[is_counted & (data.truth.label == label)], minlength=image_count)
        influence = np.bincount(matches.ranked.image[part], of_detections, image_count)
        influence = influence - objects * summed_precision / totals[label]
        images = np.flatnonzero((objects > 0) | (influence != 0))
        yield _Influence(label, images=images, objects=objects[images], influence=influence[images])


def _from_here_on(values: Array) -> Array:
    """Return the sum of each value and all after it."""
    return np.cumsum(values[::-1])[::-1]


def _trials(
    data: DetectionData, influences: list[_Influence], candidates: dict[Condition, Array], level: float
) -> list[_Trial]:
    """Try each class in each slice. A gap is clear if it exceeds the most extreme that chance gives among all of them.

    Chance is mimicked by flipping the sign of each unit's term at random, the same way for every class and slice: a
    wild bootstrap. It allows for images that differ in how many objects they have, and for slices that overlap.
    """
    rng = np.random.default_rng(0)
    units = data.units
    units = rng.permutation(units.max() + 1)[units] % _MOST_UNITS
    signs = rng.choice([-1.0, 1.0], (_MOST_UNITS, _DRAWS))
    lowest_by_chance = np.zeros(_DRAWS)
    trials = []
    z_scores = []
    for label, images, objects, influence in influences:
        checkpoint()
        scaled_terms = []
        for condition, keep in candidates.items():
            inside = objects[keep[images]].sum()
            if min(inside, objects.sum() - inside) < FEWEST_OBJECTS:
                continue
            share = inside / objects.sum()
            terms = np.bincount(units[images], (keep[images] - share) * influence, _MOST_UNITS)
            error = np.linalg.norm(terms)
            if error > 1e-9:
                scaled_terms.append(terms / error)
                z_scores.append(terms.sum() / error)
                trials.append(_Trial(label, condition, keep, size=terms.sum() / np.sqrt(inside * (1 - share))))
        if scaled_terms:
            lowest_by_chance = np.minimum(lowest_by_chance, (np.array(scaled_terms) @ signs).min(axis=0))
    limit = np.quantile(lowest_by_chance, level, method="lower") - 1e-9
    return [trial._replace(is_clear=z < limit) for trial, z in zip(trials, z_scores, strict=True)]


def with_only_columns(detectors: Detectors, shown: Iterable[str]) -> Detectors:
    """Return the detectors with no metadata but these columns, and numbers in place of the units' names."""
    if not detectors.models[0].metadata.columns:
        return detectors
    return _with_only_columns(detectors, frozenset(shown))


@memoize(keep=4)
def _with_only_columns(detectors: Detectors, shown: frozenset[str]) -> Detectors:
    models = []
    for data in detectors.models:
        metadata = data.metadata
        columns = metadata.columns.only({*shown, metadata.unit})
        if metadata.unit not in shown:
            columns = columns.numbering(metadata.unit)
        kept = ImageMetadata(columns, metadata.unit, metadata.withheld + len(set(sliceable(data)) - shown))
        corrections = (Correction(note, replace(fixed, metadata=ImageMetadata())) for note, fixed in data.corrections)
        models.append(replace(data, metadata=kept, corrections=tuple(corrections)))
    return replace(detectors, models=tuple(models))
