"""Both sides on the same pictures, classes and scale. Where a format is open, the reading that fits the truth wins."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.arrays import Array
from ...core.errors import Cure, InputError, Note, Option, listing, quoted
from ..boxes import Boxes, Found, Truth
from ..overlaps import Overlaps, overlaps
from .classes import Classes, Vocabulary
from .listed import Listed, Options, Size
from .pictures import Pictures, codes, join_pictures

_SAMPLE = 1000
"""How many of the best detections a reading is tried on."""


@dataclass(eq=False)
class _Placed:
    """One reading of the detections, on the truth's scale."""

    found: Listed
    truth: Listed
    pictures: Pictures
    sizes: Array | None
    measured: bool = True

    def _scaled(self, side: Listed, image: Array) -> Array:
        return (
            side.box * np.tile(self.sizes, (2, 1))[:, image] if side.fractions and self.sizes is not None else side.box
        )

    @cached_property
    def box(self) -> Array:
        return self._scaled(self.found, self.pictures.of_found)

    @cached_property
    def true_box(self) -> Array:
        return self._scaled(self.truth, self.pictures.of_truth)

    @cached_property
    def fit(self) -> Overlaps:
        """Where the best detections lie on an object of any class."""
        score = np.zeros(0) if self.found.score is None else self.found.score
        rows = np.argpartition(-score, _SAMPLE)[:_SAMPLE] if len(score) > _SAMPLE else np.arange(len(score))
        pairs = overlaps(self.box[:, rows], self.pictures.of_found[rows], self.true_box, self.pictures.of_truth, 0.5)
        return pairs._replace(found=rows[pairs.found])


def _place(
    found: Listed, truth: Listed, pictures: Pictures, options: Options, measurers: Mapping[str, Callable[[], Size]]
) -> _Placed:
    sides = ((found, pictures.of_found), (truth, pictures.of_truth))
    relative = [(side, image) for side, image in sides if side.fractions]
    if not relative:
        return _Placed(found, truth, pictures, np.zeros((2, 0)))
    needed = np.unique(np.concatenate([image[image >= 0] for _, image in relative]))
    sizes = pictures.sizes(needed, measurers, options.image_size)
    if not len(unknown := needed[np.isnan(sizes[0, needed])]):
        return _Placed(found, truth, pictures, sizes)
    if not (pixels := [side for side, image in sides if len(image) and not side.fractions]):
        return _Placed(found, truth, pictures, None, measured=False)
    if len(unknown := unknown[np.isin(unknown, pictures.of_found) & np.isin(unknown, pictures.of_truth)]):
        raise InputError(
            f"The boxes of {pixels[0].name} are in pixels and those of {relative[0][0].name} in fractions, and the "
            f"size of {listing((pictures.names[image] for image in unknown), most=3)} is unknown.",
            Cure("Give the folder of pictures", Option.IMAGES),
            Cure("Or their size, if they all have the same", Option.IMAGE_SIZE),
        )
    return _Placed(found, truth, pictures, np.nan_to_num(sizes, nan=1), measured=False)


def _clearly_best(fits: Sequence[int], tried: int) -> int:
    """The first, unless another fits far better."""
    best = int(np.argmax(fits))
    return best if fits[best] > 2 * fits[0] and fits[best] >= min(tried, _SAMPLE) / 10 else 0


def _classes(placed: _Placed, options: Options, names: Mapping[str, str]) -> tuple[Classes, list[str]]:
    found, truth, pairs = placed.found, placed.truth, placed.fit
    vocabulary, given = Vocabulary(found, truth, names), options.class_shift
    if given and not vocabulary.ours.numbers and len(found.label):
        raise InputError(f"The classes of {found.name} are names, so they cannot be shifted.")
    shifts = (0, -1, 1) if given is None and vocabulary.shiftable else (given or 0,)
    ours, theirs, joins = (
        found.label.gather(pairs.found),
        truth.label.gather(pairs.true),
        list(map(vocabulary.joined, shifts)),
    )
    fits = [len(set(pairs.found[codes(ours, one.of_found) == codes(theirs, one.of_truth)])) for one in joins]
    on_objects, notes = len(set(pairs.found)), list[str]()
    best = _clearly_best(fits, on_objects)
    if found.has_ids and truth.fractions and not truth.has_ids and len(joins) > 1:  # Ultralytics' JSON, from either era
        best = best or int(bool(joins[0].unnamed) and not joins[1].unnamed)
        fact = f"The classes of {found.name} fit {truth.name} when {shifts[best]:+} is added to them, so it was."
        notes += [Note(fact, Cure("You can set the shift yourself", Option.CLASS_SHIFT))] if best else []
    elif best:
        fact = (
            f"The classes of {found.name} are used as they are, but fit {truth.name} far better with {shifts[best]:+}."
        )
        notes.append(
            Note(fact, Cure("If they count from another number, shift them", Option.CLASS_SHIFT, str(shifts[best])))
        )
        best = 0
    if not notes and on_objects >= 10 and fits[best] < on_objects / 4:
        fact = f"Of {on_objects:,} of the best detections that lie on an object, only {fits[best]:,} have its class."
        notes.append(Note(fact, Cure("If the two number their classes differently, name them", Option.NAMES)))
    if (unnamed := joins[best].unnamed) and (names or found.names) and not notes:
        notes.append(f"The list of names does not reach the class {quoted(unnamed[0])} of {found.name}.")
    return joins[best], [*notes, *vocabulary.notes]


def join(
    readings: Sequence[Listed],
    truth: Listed,
    options: Options,
    measurers: Mapping[str, Callable[[], Size]],
    names: Mapping[str, str],
) -> Boxes:
    pictures = join_pictures(readings[0], truth)
    tried = [_place(readings[0].checked(Option.BOXES), truth, pictures, options, measurers)]
    for other in readings[1:]:
        with suppress(InputError):
            tried.append(_place(other.checked(Option.BOXES), truth, pictures, options, measurers))
    placed = tried[_clearly_best([len(set(one.fit.found)) for one in tried], len(readings[0].image))]
    found, (classes, notes) = placed.found, _classes(placed, options, names)
    kept = np.flatnonzero(pictures.of_found >= 0)
    if (
        len(kept) >= 10
        and len(truth.image)
        and len(set(placed.fit.found)) < min(len(kept), len(truth.image), _SAMPLE) / 20
    ):
        fact = f"Hardly any of the best detections in {found.name} lies on an object. Were the pictures resized?"
        notes.append(Note(fact, Cure("Or a box's four numbers may mean something else", Option.BOXES)))
    own_area, unmarked = placed.true_box[2] * placed.true_box[3], np.zeros(len(truth.image), bool)
    true = Truth(
        pictures.of_truth,
        codes(truth.label, classes.of_truth),
        placed.true_box,
        own_area if truth.area is None or truth.fractions else np.where(truth.area >= 0, truth.area, own_area),
        unmarked if truth.crowd is None else truth.crowd,
        unmarked if truth.difficult is None else truth.difficult,
    )
    score, label = np.zeros(0) if found.score is None else found.score, codes(found.label, classes.of_found)
    rows = kept if len(kept) < len(score) else slice(None)  # which copies nothing
    detections = Found(pictures.of_found[rows], label[rows], placed.box[:, rows], score[rows])
    every_note = (*found.notes, *truth.notes, *pictures.notes, *notes)
    return Boxes(
        found.name,
        pictures.names,
        classes.names,
        true,
        detections,
        placed.sizes is not None,
        every_note,
        placed.measured,
    )
