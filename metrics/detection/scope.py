"""Which images and classes are scored: a filter on the metadata, classes merged or ignored, and the sampled unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from ..core.memo import memoize
from ..core.notes import NONE, Fix, Option
from ..core.text import counted, listing, quoted
from ..scores.splits import MOST_PARTS, Part, as_split
from ..tables import names
from ..tables.conditions import Condition, column_named, in_words, selected
from .data import ONLY_CLASS, Correction, DetectionData, Detectors, Instances, ScopeNote, only_images

Side = TypeVar("Side", bound=Instances)
_RECORDINGS = names.vocabulary("video clip sequence seq recording flight patient subject study slide")
"""Things of which a test set has several images, which are then far more alike than others."""
_NO_METADATA = "The images have no metadata."
_GIVE_METADATA = Fix("Give a table with a row for each image", Option.METADATA)


@dataclass(frozen=True)
class Scope:
    """What a user has said about which images and classes count."""

    where: tuple[str, ...] = ()
    """Conditions on the metadata, such as ``altitude>=110``."""
    merge: tuple[str, ...] = ()
    """Entries such as ``Car,Van=Vehicle``."""
    ignore: tuple[str, ...] = ()
    class_agnostic: bool = False
    unit: str = ""
    """A column; or ``NONE``, for each image on its own. By default, any column of videos or the like."""
    as_is: bool = False
    """Whether to act on nothing that the metadata says."""


def merge_entries(merge: Mapping[str, Sequence[str]] | Sequence[str] | None) -> tuple[str, ...]:
    """Return merges as the command spells them, from those or from a mapping of each new name to its classes."""
    if isinstance(merge, Mapping):
        return tuple(f"{','.join(as_texts(old))}={new}" for new, old in merge.items())
    return as_texts(merge)


def as_texts(given: object) -> tuple[str, ...]:
    """Return one value, several or None as a tuple of texts."""
    if given is None:
        return ()
    return tuple(map(str, given)) if isinstance(given, list | tuple | set) else (str(given),)


def metadata_column(data: DetectionData, name: str) -> str:
    """Return the column of the metadata that has this name, or a looser spelling of it. Refuse if there is none."""
    _require_metadata(data)
    return column_named(name, data.metadata.columns.whole, beside="The images' metadata has")


def images_where(data: DetectionData, conditions: Sequence[str]) -> Array:
    """Return which images meet the conditions."""
    _require_metadata(data)
    for text in conditions:
        Condition.of(text, data.metadata.columns.whole, beside="The images' metadata has")
    return selected(data.metadata.columns, conditions)


def _require_metadata(data: DetectionData) -> None:
    if not data.metadata.columns:
        raise InputError(_NO_METADATA, _GIVE_METADATA)


def in_scope(detectors: Detectors, scope: Scope) -> Detectors:
    """Return the detectors on the images and classes that count: the very same value, if all do as they stand."""
    return _in_scope(detectors, scope) or detectors


@memoize(keep=2)
def _in_scope(detectors: Detectors, scope: Scope) -> Detectors | None:
    known = list(dict.fromkeys(name for data in detectors.models for name in data.classes))
    renames = _renames(scope, known)
    models = tuple(_scoped(data, scope, renames) for data in detectors.models)
    return None if models == detectors.models else replace(detectors, models=models)


def _scoped(data: DetectionData, scope: Scope, renames: Mapping[str, str | None]) -> DetectionData:
    result = _with_unit(_filtered(_without_training(data, scope), scope.where), scope)
    if renames:
        result = _noting(_relabelled(result, renames), " ".join(_class_notes(scope, renames)))
    if result is data:
        return data
    corrections = (Correction(note, _scoped(fixed, scope, renames)) for note, fixed in data.corrections)
    return replace(result, corrections=tuple(corrections))


def _noting(data: DetectionData, fact: str, *fixes: Fix) -> DetectionData:
    return replace(data, notes=(*data.notes, ScopeNote(fact, *fixes)))


def _without_training(data: DetectionData, scope: Scope) -> DetectionData:
    """Leave out the images that a split marks as the training's, unless the user's own filter is on that column."""
    columns = data.metadata.columns
    for name, column in columns.whole.items():
        split = as_split(name, column.spellings.head(MOST_PARTS + 1).to_list())
        if scope.as_is or split is None or Part.TRAINING not in split.parts:
            continue
        is_training = column.text.is_in(split.parts[Part.TRAINING]).to_numpy()
        if is_training.all() or any(Condition.of(text, columns.whole).column == name for text in scope.where):
            continue
        fact = f"Left out: {counted(is_training.sum(), 'image')} that {quoted(name)} marks as training data."
        return _noting(only_images(data, ~is_training), fact, Fix("To score those, filter on it", Option.WHERE))
    return data


def _filtered(data: DetectionData, where: tuple[str, ...]) -> DetectionData:
    if not where:
        return data
    keep = images_where(data, where)
    words = in_words(where, data.metadata.columns.whole)
    if not keep.any():
        raise InputError(f"There is no image where {words}. Loosen the filter.")
    return _noting(only_images(data, keep), f"Only the {counted(keep.sum(), 'image')} where {words} are scored.")


def _with_unit(data: DetectionData, scope: Scope) -> DetectionData:
    if scope.unit == NONE:
        unit = ""
    elif scope.unit:
        unit = metadata_column(data, scope.unit)
    else:
        unit = data.metadata.unit or ("" if scope.as_is else _recording_column(data))
    if unit == data.metadata.unit:
        return data
    data = replace(data, metadata=replace(data.metadata, unit=unit))
    if not unit:
        return data
    fact = f"Intervals and tests allow for {len(data.images):,} images having only {data.units.max() + 1:,} "
    return _noting(data, f"{fact}{data.metadata.unit_words}.", Fix("Or take each alone", Option.UNIT, NONE))


def _recording_column(data: DetectionData) -> str:
    """Return the name of a column such as 'video' or 'patient_id' whose values repeat, if there is one."""
    for name, column in data.metadata.columns.whole.items():
        words = set(names.words(name)) - names.ID - {"name"}
        if words and words <= _RECORDINGS and 1 < len(column.spellings) < len(data.images):
            return name
    return ""


def _class_named(name: str, known: Sequence[str]) -> str:
    alike = [one for one in known if one.casefold() == name.strip().casefold()]
    if name not in known and len(alike) != 1:
        raise InputError(f"There is no class {quoted(name)}. Choose among {listing(known, most=20)}.")
    return name if name in known else alike[0]


def listed_classes(text: str, known: Sequence[str]) -> list[str]:
    """Return the classes between the commas. A class's own name may have some, so the longest that fits is taken."""
    parts = text.split(",")
    classes = []
    while parts:
        lengths = [length for length in range(len(parts), 1, -1) if ",".join(parts[:length]) in known]
        length = lengths[0] if lengths else 1
        classes.append(_class_named(",".join(parts[:length]), known))
        del parts[:length]
    return classes


def _renames(scope: Scope, known: Sequence[str]) -> dict[str, str | None]:
    """Return the new name of each class that changes; or None, for one that is ignored."""
    renames: dict[str, str | None] = {}
    for entry in scope.merge:
        old, _, new = entry.rpartition("=")
        if not old or not new.strip():
            raise InputError(f"{quoted(entry)} cannot merge classes. Give A,B=NAME, as in Car,Van=Vehicle.")
        for name in listed_classes(old, known):
            if renames.setdefault(name, new.strip()) != new.strip():
                raise InputError(f"The class {quoted(name)} is in two merges. Keep it in one.")
    renames = {
        new: new for new in renames.values() if new and new in known
    } | renames  # a class takes in those named for it
    for text in scope.ignore:
        merged = [old for old, new in renames.items() if new == text]
        renames |= dict.fromkeys(merged or [_class_named(text, known)])
    if known and all(renames.get(name, name) is None for name in known):
        raise InputError("Every class is ignored, so nothing is left to score. Keep at least one.")
    if scope.class_agnostic:
        renames = {name: renames.get(name, name) and ONLY_CLASS for name in known}
    return renames


def _class_notes(scope: Scope, renames: Mapping[str, str | None]) -> list[str]:
    by_new_name: dict[str | None, list[str]] = {}
    for old, new in renames.items():
        by_new_name.setdefault(new, []).append(old)
    notes = []
    for new, classes in by_new_name.items():
        if new is None:
            notes.append(f"Ignored on both sides: {listing(classes)}.")
        elif scope.class_agnostic:
            notes.append("Classes are not told apart, so a detection can find an object of any class.")
        else:
            notes.append(f"Scored as the one class {quoted(new)}: {listing(classes)}.")
    return notes


def _relabelled(data: DetectionData, renames: Mapping[str, str | None]) -> DetectionData:
    new_names = [renames.get(name, name) for name in data.classes]
    classes = [name for name in dict.fromkeys(new_names) if name is not None]
    positions = {name: position for position, name in enumerate(classes)}
    new_label = np.array([-1 if name is None else positions[name] for name in new_names], np.intp)

    def relabel(side: Side) -> Side:
        kept = side.take(np.flatnonzero(new_label[side.label] >= 0))
        return replace(kept, label=new_label[kept.label])

    # A merged class is as frequent as the most frequent of its parts.
    frequency: dict[str | None, str] = {}
    for name, letter in zip(new_names, data.class_frequency, strict=False):
        frequency[name] = max(letter, frequency.get(name, ""), key=" rcf".find)
    return replace(
        data,
        classes=classes,
        truth=relabel(data.truth),
        detections=relabel(data.detections),
        class_frequency=tuple(frequency[name] for name in classes if name in frequency),
    )
