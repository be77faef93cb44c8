"""Which picture of the truth each detection is on, and how large that picture is."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from ...album import Album, Size, bare, stem
from ...core.arrays import Array
from ...core.errors import InputError, counted, listing, quoted
from .listed import Listed, Picture


def codes(values: pl.Series, numbering: Mapping[str, int]) -> Array:
    """Each value's number, or -1."""
    places = values.cast(pl.Enum(list(numbering)), strict=False).to_physical().cast(pl.Int32).fill_null(-1)
    return np.array([*numbering.values(), -1], np.intp).take(places.to_numpy())


def _all(side: Listed) -> dict[str, Picture]:
    return dict.fromkeys(side.image.unique(maintain_order=True), Picture()) | side.pictures


_Key = Callable[[str, Picture], str]
_BY_ID: list[_Key] = [lambda key, picture: key, lambda key, picture: bare(key)]
_BY_NAME: list[_Key] = [
    lambda key, picture: picture.file or key,
    lambda key, picture: stem(picture.file or key),
    lambda key, picture: bare(stem(picture.file or key)).casefold(),
]


def _joined(found: Listed, truth: Listed, ours: dict[str, Picture], theirs: dict[str, Picture]) -> dict[str, str]:
    """The truth's key for each of the detections' keys that has one, by the first way that joins the most."""
    both_named = all(not side.has_ids or any(one.file for one in side.pictures.values()) for side in (found, truth))
    ways = [*_BY_ID, *_BY_NAME] if found.has_ids else [*_BY_NAME, *_BY_ID]
    best: dict[str, str] = {}
    clash: list[str] = []
    for way in _BY_NAME if both_named and found.has_ids else ways:
        index = {way(*pair): pair[0] for pair in theirs.items()}
        joined = {key: index[name] for key, picture in ours.items() if (name := way(key, picture)) in index}
        if len(joined) > len(best):
            uses = Counter(way(*pair) for pair in theirs.items())
            best, clash = joined, [key for key in joined if uses[way(key, ours[key])] > 1]
        if len(best) == len(ours):
            break
    if clash:
        raise InputError(
            f"Several pictures in {truth.name} could be the {quoted(clash[0])} of {found.name}. "
            "Give each picture a name of its own."
        )
    return best


@dataclass(frozen=True, eq=False)
class Pictures:
    names: list[str]
    known_sizes: list[Size | None]
    of_truth: Array
    of_found: Array
    """-1 for a detection that is left out."""
    notes: list[str]

    def sizes(self, needed: Array, album: Album, usual: Size | None) -> Array:
        """Two rows, of widths and heights, which are NaN where unknown. Only those that are needed are measured."""
        sizes = [
            known or (None if usual is None or name in album else usual)
            for name, known in zip(self.names, self.known_sizes, strict=True)
        ]
        for image in needed.tolist():
            if sizes[image] is None and self.names[image] in album:
                sizes[image] = album.size(self.names[image])
        return np.array([size or (np.nan, np.nan) for size in sizes], float).reshape(-1, 2).T


def join_pictures(found: Listed, truth: Listed) -> Pictures:
    ours, theirs = _all(found), _all(truth)
    joined, notes = _joined(found, truth, ours, theirs), []
    if ours and theirs and not joined:
        raise InputError(
            f"None of the pictures in {found.name} ({listing(map(_shown, ours.items()), most=3)}) is in {truth.name} "
            f"({listing(map(_shown, theirs.items()), most=3)}). "
            "Are they from another split? Give the truth that goes with them."
        )
    counts = dict(found.image.value_counts().iter_rows()) if len(joined) < len(ours) else {}
    strays = [key for key in ours if key not in joined and key in counts]
    if strays:
        outcome = "They are left out" if truth.complete else "They are taken to have no objects, so those are false"
        notes.append(
            f"{found.name} has {counted(sum(map(counts.__getitem__, strays)), 'detection')} on pictures that "
            f"{truth.name} lacks: {listing((_shown((key, ours[key])) for key in strays), most=3)}. {outcome}."
        )
    for key in [] if truth.complete else strays:
        joined[key] = f"{key} (no truth)" if key in theirs else key
        theirs[joined[key]] = ours[key]
    if alike := [key for key, count in Counter(map(str.casefold, theirs)).items() if count > 1]:
        notes.append(f"Pictures whose names differ only in letter case are kept apart, as with {quoted(alike[0])}.")
    order = sorted(theirs)
    if all(re.fullmatch(r"-?\d{1,18}", key) for key in order):
        order.sort(key=int)
    place, sizes = (
        {key: index for index, key in enumerate(order)},
        {true: ours[key].size for key, true in joined.items()},
    )
    return Pictures(
        [_shown((key, theirs[key])) for key in order],
        [theirs[key].size or sizes.get(key) for key in order],
        codes(truth.image, place),
        codes(found.image, {key: place[true] for key, true in joined.items()}),
        notes,
    )


def _shown(pair: tuple[str, Picture]) -> str:
    return pair[1].file or pair[0]
