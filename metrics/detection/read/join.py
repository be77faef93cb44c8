"""Both sides on the same pictures, classes and scale. Where a format is open, the reading that fits the truth wins."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...album import Album
from ...core.arrays import Array
from ...core.doubts import Applied, Doubt, doubts_among
from ...core.errors import Cure, InputError, Note, Option, counted, listing, quoted
from ..boxes import Boxes, Found, Mend, Truth
from ..overlaps import Overlaps, overlaps
from . import doubts
from .class_doubts import OnObjects, reassigned, renumbered
from .classes import Classes, Vocabulary
from .listed import Listed
from .options import IN_ORDER, Options, Rescale
from .pictures import Pictures, codes, join_pictures

_SAMPLE = 1000
"""How many of the best detections a reading is tried on."""
_SIZE_CURES = (
    Cure("Give the folder of pictures", Option.IMAGES),
    Cure("Or their size, if they all have the same", Option.IMAGE_SIZE),
)


@dataclass(eq=False)
class _Placed:
    """One reading of the detections, on the truth's scale."""

    found: Listed
    truth: Listed
    pictures: Pictures
    sizes: Array
    in_pixels: bool = True
    measured: bool = True
    rescale: Rescale | None = None

    def _scaled(self, side: Listed, image: Array) -> Array:
        if not (side.fractions and self.in_pixels):
            return side.box
        return side.box * np.tile(np.nan_to_num(self.sizes, nan=1), (2, 1))[:, image]

    @cached_property
    def box(self) -> Array:
        box = self._scaled(self.found, image := self.pictures.of_found)
        return self.rescale.undone(box, np.nan_to_num(self.sizes, nan=1)[:, image]) if self.rescale else box

    @cached_property
    def true_box(self) -> Array:
        return self._scaled(self.truth, self.pictures.of_truth)

    def _on_objects(self, rows: Array) -> Overlaps:
        pairs = overlaps(self.box[:, rows], self.pictures.of_found[rows], self.true_box, self.pictures.of_truth, 0.5)
        return pairs._replace(found=rows[pairs.found])

    def _best_rows(self, most: int) -> Array:
        return doubts.best_rows(np.zeros(0) if self.found.score is None else self.found.score, most)

    @cached_property
    def fit(self) -> Overlaps:
        """Where the best detections lie on an object of any class."""
        return self._on_objects(self._best_rows(_SAMPLE))

    def on_objects(self, classes: Classes, thorough: bool = False) -> OnObjects:
        """Each object once, with the most confident detection on it. One of its own class comes first."""
        pairs = self._on_objects(self._best_rows(50 * _SAMPLE)) if thorough else self.fit
        both = OnObjects(self.found.label.gather(pairs.found), self.truth.label.gather(pairs.true))
        explained = np.isin(pairs.found, pairs.found[np.equal(*both.sides(classes))])
        usable = np.flatnonzero(np.equal(*both.sides(classes)) | ~explained)
        firsts = usable[np.unique(pairs.true[usable], return_index=True)[1]]  # pairs are in the order of confidence
        return OnObjects(both.found.gather(firsts), both.true.gather(firsts))


def _place(found: Listed, truth: Listed, pictures: Pictures, options: Options, album: Album) -> _Placed:
    sides = ((found, pictures.of_found), (truth, pictures.of_truth))
    rescale = Rescale.of(options.rescale) if options.rescale else None
    relative = [(side, image) for side, image in sides if side.fractions or (rescale and side is found)]
    needed = np.unique(np.concatenate([np.zeros(0, int), *(image[image >= 0] for _, image in relative)]))
    sizes = pictures.sizes(needed, album, options.image_size)
    unknown = needed[np.isnan(sizes[0, needed])]
    if rescale and found.fractions:
        raise InputError(f"The boxes of {found.name} are fractions, and only pixels can be scaled back.")
    if not len(unknown):
        return _Placed(found, truth, pictures, sizes, rescale=rescale)
    if not (pixels := [side for side, image in sides if len(image) and not side.fractions]):
        return _Placed(found, truth, pictures, sizes, in_pixels=False, measured=False)
    if len(unknown := unknown[np.isin(unknown, pictures.of_found) & np.isin(unknown, pictures.of_truth)]):
        names = listing((pictures.names[image] for image in unknown), most=3)
        if rescale:
            raise InputError(f"To scale the boxes of {found.name} back, the size of {names} is needed.", *_SIZE_CURES)
        raise InputError(
            f"The boxes of {pixels[0].name} are in pixels and those of {relative[0][0].name} in fractions, and the "
            f"size of {names} is unknown.",
            *_SIZE_CURES,
        )
    return _Placed(found, truth, pictures, sizes, measured=False, rescale=rescale)


def _clearly_best(fits: Sequence[int], tried: int) -> int:
    """The first, unless another fits far better."""
    best = int(np.argmax(fits))
    return best if fits[best] > 2 * fits[0] and fits[best] >= min(tried, _SAMPLE) / 10 else 0


def _class_doubt(placed: _Placed, vocabulary: Vocabulary, plain: Classes) -> Doubt | None:
    names, on_objects = (placed.found.name, placed.truth.name), placed.on_objects(plain)
    if doubt := renumbered(*names, vocabulary, on_objects, plain):
        return doubt
    has_strays = len(plain.names) > len(vocabulary.true_names)
    if has_strays or reassigned(*names, vocabulary, on_objects, plain):  # rare classes need more than the sample
        return reassigned(*names, vocabulary, placed.on_objects(plain, thorough=True), plain)
    return None


def _classes(placed: _Placed, options: Options, names: Mapping[str, str]) -> tuple[Classes, list[str]]:
    found, truth = placed.found, placed.truth
    vocabulary = Vocabulary(found, truth, names, is_mapped=bool(options.class_map))
    if (options.class_shift or options.class_map == IN_ORDER) and not vocabulary.ours.numbers and len(found.label):
        raise InputError(f"The classes of {found.name} are names, so they cannot be shifted or counted.")
    classes, notes = vocabulary.joined(options.class_shift or 0, options.class_map), list[str]()
    is_open = options.class_shift is None and not options.class_map
    on_objects = placed.on_objects(classes)
    if is_open and vocabulary.shiftable and found.has_ids and truth.fractions and not truth.has_ids:
        # Ultralytics' JSON has counted its classes from 0 in some releases, and from 1 in others.
        lowered = vocabulary.joined(-1)
        fits = [on_objects.agreeing(one) for one in (classes, lowered)]
        if _clearly_best(fits, len(on_objects.found)) or (classes.unnamed and not lowered.unnamed):
            fact = f"The classes of {found.name} fit {truth.name} when -1 is added to them, so it was."
            notes.append(Applied(fact, Cure("To keep them as they are, say so", Option.CLASS_SHIFT, "0")))
            classes = lowered
    if is_open and not notes:
        notes += filter(None, [_class_doubt(placed, vocabulary, classes)])
    count, agreeing = len(on_objects.found), on_objects.agreeing(classes)
    if not notes and count >= 10 and agreeing < count / 4:
        notes.append(
            f"Of {count:,} objects that the best detections in {found.name} lie on, {agreeing:,} get their class."
        )
    if classes.unnamed and (names or found.names) and not notes:
        notes.append(f"The list of names does not reach the class {quoted(classes.unnamed[0])} of {found.name}.")
    return classes, [*notes, *vocabulary.notes]


def _laid_out(readings: Sequence[Listed], layout: str | None) -> Sequence[Listed]:
    if not layout:
        return readings
    fitting = [one for one in readings if one.layout == layout] or [replace(readings[0], layout=layout)]
    return [replace(one, guess=one.guess if len(fitting) > 1 else "") for one in fitting]


def join(
    readings: Sequence[Listed], truths: Sequence[Listed], options: Options, album: Album, names: Mapping[str, str]
) -> Boxes:
    """The boxes as the files and the options have them, and as they would be if a likely fault were mended."""
    if readings[0].score is None and len(readings[0].image):
        found, true = readings[0], truths[0]
        swapped = f" {true.name} has scores: are the two given the wrong way round?" if true.score is not None else ""
        cure = "Ultralytics saves them with save_conf=True." if found.fractions else "Give each one's confidence."
        raise InputError(f"{found.name} has no scores, and AP needs them to rank the boxes. {cure}{swapped}")
    boxes, placed = _joined(readings, truths, options, album, names)
    misplaced = list(doubts.misplaced(boxes, placed.found, placed.truth, options))
    mends, notes = [], [note for note in boxes.notes if not isinstance(note, Doubt) or not note.cures]
    for doubt in (*(misplaced or [one for one in doubts_among(boxes.notes) if one.cures]), *doubts.repeated(boxes)):
        with suppress(InputError):  # what suits the sample may not suit every box
            mended = _joined(readings, truths, options.answered(doubt.cures[0]), album, names)[0]
            mends.append(Mend(options.as_is.waive([doubt])[0], mended))
    detections, objects = len(boxes.found.score), len(boxes.truth.image)
    if not mends and detections >= 10 and len(set(placed.fit.found)) < min(detections, objects, _SAMPLE) / 20:
        fact = f"Hardly any of the best detections in {boxes.name} lies on an object. Were the pictures resized?"
        notes.append(Note(fact, Cure("Or a box's four numbers may mean something else", Option.BOXES)))
    return replace(boxes, notes=options.as_is.waive(notes), mends=tuple(mends))


def _joined(
    readings: Sequence[Listed], truths: Sequence[Listed], options: Options, album: Album, names: Mapping[str, str]
) -> tuple[Boxes, _Placed]:
    truth = _laid_out(truths, options.truth_boxes)[0].checked(Option.TRUTH_BOXES)
    first, *others = _laid_out(readings, options.boxes)
    pictures = join_pictures(first, truth)
    tried = [_place(first.checked(Option.BOXES), truth, pictures, options, album)]
    for other in others:
        with suppress(InputError):
            tried.append(_place(other.checked(Option.BOXES), truth, pictures, options, album))
    placed = tried[_clearly_best([len(set(one.fit.found)) for one in tried], len(first.image))]
    found, (classes, notes) = placed.found, _classes(placed, options, names)
    kept = np.flatnonzero(pictures.of_found >= 0)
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
    if options.drop_repeats:
        detections = doubts.without_repeats(detections)
        notes.append(f"Counting each detection once leaves out {counted(len(kept) - len(detections.score), 'repeat')}.")
    every_note = (*found.notes, *truth.notes, *pictures.notes, *notes)
    boxes = Boxes(found.name, pictures.names, classes.names, true, detections, placed.in_pixels, every_note)
    return replace(boxes, measured=placed.measured, sizes=placed.sizes, album=album), placed
