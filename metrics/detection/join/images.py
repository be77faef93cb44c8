"""Which image of the ground truth each detection is on, and how large that image is."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import InputError
from ...core.text import counted, listing, quoted
from ...image_store import IMAGE_FILE, ImageStore, Size, bare, is_decorated, stem, undecorated
from ..annotations import ImageInfo, RawAnnotations

ImagePairs = dict[str, str]
"""The ground truth's key for each of the detections' keys that has one."""

_WHOLE_NUMBER = re.compile(r"-?\d{1,18}")


class ImagesDiffer(InputError):
    """The two sides have no image in common, or their names do not say which is which."""


def codes(values: pl.Series, numbering: Mapping[str, int]) -> Array:
    """Return each value's number in ``numbering``, or -1."""
    # Casting to an Enum looks every value up at once. One that is missing gets -1, and so picks the -1 at the end.
    places = values.cast(pl.Enum(list(numbering)), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
    return np.array([*numbering.values(), -1], np.intp).take(places.to_numpy())


def _codes_of_runs(values: pl.Series, numbering: Mapping[str, int]) -> Array:
    """Return the same as ``codes``, more quickly where equal values lie together."""
    lengths, distinct = values.rle().struct.unnest()
    return codes(distinct, numbering).repeat(lengths.to_numpy())


def every_image(side: RawAnnotations) -> dict[str, ImageInfo]:
    """Return a side's images by their keys: those with boxes, and those that are only listed."""
    keys = side.image.rle().struct.field("value")  # an image's rows mostly lie together, so this leaves few
    return dict.fromkeys(keys.unique(maintain_order=True), ImageInfo()) | side.images


def _names(images: dict[str, ImageInfo]) -> dict[str, str]:
    """Each key's file name, or else the key itself. A Mac stores an accent apart from its letter; here they are one."""
    return {key: unicodedata.normalize("NFC", info.file or key).replace("\\", "/") for key, info in images.items()}


def _likeness(name: str, other: str) -> tuple[int, bool]:
    """How many of their innermost folders two paths share, and whether their files' names are the very same."""
    *folders, file = name.split("/")
    *other_folders, other_file = other.split("/")
    pairs = zip(reversed(folders), reversed(other_folders), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))), file == other_file


def _most_alike(name: str, keys: list[str], names: dict[str, str]) -> list[str]:
    """Those of the keys whose names are most like this one."""
    if len(keys) == 1:
        return keys
    likeness = {key: _likeness(name, names[key]) for key in keys}
    best = max(likeness.values())
    return [key for key in keys if likeness[key] == best]


class _ByName:
    """Joins images by their stems, from the strictest spelling to the loosest. Folders tell namesakes apart."""

    def __init__(
        self,
        detections: RawAnnotations,
        truth: RawAnnotations,
        detected_images: dict[str, str],
        true_images: dict[str, str],
    ):
        self.detections_name = detections.name
        self.truth_name = truth.name
        self.detected_images = detected_images
        self.true_images = true_images
        self.pairs: ImagePairs = {}

    def joined(self) -> ImagePairs:
        self._join(stem, self.true_images)
        self._join(lambda name: bare(stem(name)).casefold(), self.true_images)
        self._keep_folders_apart()
        self._join_decorated()
        return self.pairs

    def _join(self, spelling: Callable[[str], str], true_images: dict[str, str]) -> None:
        if len(self.pairs) == len(self.detected_images):
            return
        namesakes: defaultdict[str, list[str]] = defaultdict(list)
        for key, name in true_images.items():
            namesakes[spelling(name)].append(key)
        for key, name in self.detected_images.items():
            if key in self.pairs:
                continue
            candidates = namesakes.get(spelling(name))
            if candidates:
                best = _most_alike(name, candidates, true_images)
                if len(best) > 1:
                    raise ImagesDiffer(
                        f"Several images in {self.truth_name} could be the {quoted(name)} of {self.detections_name}: "
                        f"{listing((true_images[one] for one in best), most=3)}. Give each image a name of its own."
                    )
                self.pairs[key] = best[0]

    def _claims(self) -> dict[str, list[str]]:
        """The true images that several of the detections' were joined to."""
        claims: defaultdict[str, list[str]] = defaultdict(list)
        for key, true in self.pairs.items():
            claims[true].append(key)
        return {true: keys for true, keys in claims.items() if len(keys) > 1}

    def _keep_folders_apart(self) -> None:
        """Two spellings of a name are one image, but the same name in two folders is not."""
        for true, keys in self._claims().items():
            if len({self.detected_images[key].rpartition("/")[0] for key in keys}) > 1:
                best = _most_alike(self.true_images[true], keys, self.detected_images)
                if len(best) > 1:
                    raise self._several_for(true, best)
                for key in set(keys) - set(best):
                    del self.pairs[key]

    def _join_decorated(self) -> None:
        """Roboflow's altered copies of one image differ only in their decoration, so those are never joined."""
        taken = set(self.pairs.values())
        if any(is_decorated(self.detected_images[key]) for key in self.pairs):
            return
        self._join(undecorated, {key: name for key, name in self.true_images.items() if key not in taken})
        for true, keys in self._claims().items():
            if true not in taken:
                raise self._several_for(true, keys)

    def _several_for(self, true: str, keys: list[str]) -> ImagesDiffer:
        names = listing((self.detected_images[key] for key in keys), most=3)
        return ImagesDiffer(
            f"Several images in {self.detections_name} could be the {quoted(self.true_images[true])} "
            f"of {self.truth_name}: {names}. Give the detections of just one run."
        )


def _by_id(detected_images: dict[str, ImageInfo], true_images: dict[str, ImageInfo]) -> ImagePairs:
    """Return the pairs that have the same id. A file's name, such as 1.jpg, is never taken for an id."""
    true_keys = {bare(key): key for key in true_images} | {key: key for key in true_images}
    ids = {key: info.id or key for key, info in detected_images.items() if info.id or not IMAGE_FILE.search(key)}
    pairs = {key: true_keys.get(image_id) or true_keys.get(bare(image_id)) for key, image_id in ids.items()}
    return {key: true for key, true in pairs.items() if true is not None}


def _pairs(
    detections: RawAnnotations,
    truth: RawAnnotations,
    detected_images: dict[str, ImageInfo],
    true_images: dict[str, ImageInfo],
    by: str,
) -> tuple[ImagePairs, str]:
    """The pairs; and "id" or "name", if joining by that instead would pair the images differently."""

    def by_name() -> ImagePairs:
        return _ByName(detections, truth, _names(detected_images), _names(true_images)).joined()

    by_id = _by_id(detected_images, true_images) if truth.has_image_ids else {}
    if by == "id":
        return by_id, ""
    if by:
        return by_name(), ""
    truth_has_names = any(info.file for info in true_images.values()) or not truth.has_image_ids
    if not truth_has_names:
        return by_id or by_name(), ""
    if any(info.file for info in detected_images.values()) and detections.has_image_ids:
        return by_name(), ""
    has_every_id = detections.has_image_ids and len(by_id) == len(detected_images)
    if has_every_id and not _could_pass_for_ids(true_images):
        return by_id, ""
    try:
        named = by_name()
    except ImagesDiffer:
        if by_id and detections.has_image_ids:
            return by_id, ""
        raise
    # Bare numbers could be ids or stems, and Ultralytics writes the stem of 000139.jpg as the id 139.
    prefers_ids = len(by_id) >= len(named) if detections.has_image_ids else not named
    if prefers_ids:
        return by_id, _if_open("name", chosen=by_id, other=named)
    return named, _if_open("id", chosen=named, other=by_id)


def _could_pass_for_ids(images: dict[str, ImageInfo]) -> bool:
    """Whether some file is named by a number that is not its own id. COCO's own, such as 000139.jpg, never are."""
    stems = ((key, stem(info.file)) for key, info in images.items())
    return any(name.isdecimal() and bare(name) != key for key, name in stems)


def _if_open(other_way: str, *, chosen: ImagePairs, other: ImagePairs) -> str:
    """Return ``other_way`` if it gives other pairs, and at least half as many; or else nothing."""
    is_open = other != chosen and 2 * len(other) >= len(chosen) > 0
    return other_way if is_open else ""


@dataclass(frozen=True, eq=False)
class JoinedImages:
    """One list of images for both sides, and where each box lies in it."""

    names: list[str]
    known_sizes: list[Size | None]
    positions: dict[str, int]
    """By the ground truth's keys."""
    of_truth: Array
    of_detections: Array
    """Each box's image, or -1 for a detection that is left out."""
    seen: Array
    """For each image, whether the detections name it, with or without a box."""
    shared: int
    """How many images both sides have."""
    has_strays: bool
    """Whether some detections are on images that the ground truth lacks."""
    other_way: str
    """"id" or "name", if joining by that would pair the images differently."""
    notes: list[str]

    def sizes(self, needed: Array, image_store: ImageStore, usual: Size | None) -> Array:
        """Widths and heights with the shape (2, n), and NaN where unknown. Only the needed images are measured."""
        sizes = list(self.known_sizes)
        for image in needed.tolist():
            if sizes[image] is None and self.names[image] in image_store:
                sizes[image] = image_store.size(self.names[image])
        if usual:
            for image, name in enumerate(self.names):
                if not sizes[image] and name not in image_store:
                    sizes[image] = usual
        return np.array([size or (np.nan, np.nan) for size in sizes], float).reshape(-1, 2).T


def _shown(images: dict[str, ImageInfo]) -> str:
    return listing((info.file or key for key, info in images.items()), most=3)


def join_images(detections: RawAnnotations, truth: RawAnnotations, by: str = "") -> JoinedImages:
    """Return one list of images for both sides. ``by`` is "id" or "name", if the user has said which joins them."""
    detected_images = every_image(detections)
    true_images = every_image(truth)
    pairs, other_way = _pairs(detections, truth, detected_images=detected_images, true_images=true_images, by=by)
    if detected_images and true_images and not pairs:
        raise ImagesDiffer(
            f"No image has the same name in {detections.name} ({_shown(detected_images)}) and in {truth.name} "
            f"({_shown(true_images)}). Name the images alike, or give the ground truth that goes with these detections."
        )
    shared = len(set(pairs.values()))
    counts = dict(detections.image.value_counts().iter_rows()) if len(pairs) < len(detected_images) else {}
    strays = {key: info for key, info in detected_images.items() if key not in pairs and key in counts}
    # A label file is often missing because its image has no objects.
    empty = {key: info for key, info in strays.items() if not _is_elsewhere(info.file or key, truth)}
    left_out = {key: info for key, info in strays.items() if key not in empty}
    notes = []
    for images, outcome in ((left_out, "are left out"), (empty, "are taken to have no objects, so those are false")):
        if images:
            notes.append(
                f"{detections.name} has {counted(sum(counts[key] for key in images), 'detection')} on images that "
                f"{truth.name} lacks: {_shown(images)}. They {outcome}."
            )
    for key, info in empty.items():
        pairs[key] = f"{key} (no ground truth)" if key in true_images else key
        true_images[pairs[key]] = info
    alike = [key for key, count in Counter(map(str.casefold, true_images)).items() if count > 1]
    if alike:
        notes.append(f"Images whose names differ only in letter case are kept apart, as with {quoted(alike[0])}.")

    order = sorted(true_images)
    if all(map(_WHOLE_NUMBER.fullmatch, order)):
        order.sort(key=int)
    place = {key: index for index, key in enumerate(order)}
    detected_sizes = {true: detected_images[key].size for key, true in pairs.items()}
    return JoinedImages(
        names=[true_images[key].file or key for key in order],
        known_sizes=[true_images[key].size or detected_sizes.get(key) for key in order],
        positions=place,
        of_truth=codes(truth.image, place),
        of_detections=_codes_of_runs(detections.image, {key: place[true] for key, true in pairs.items()}),
        seen=np.array([key in detected_sizes for key in order], bool),
        shared=shared,
        has_strays=bool(strays),
        other_way=other_way,
        notes=notes,
    )


def _is_elsewhere(name: str, truth: RawAnnotations) -> bool:
    """Whether an image that the ground truth lacks is known not to belong to it."""
    return truth.lists_every_image or stem(name) in truth.other_splits
