"""Which of a project's files are the detections, and which split of its ground truth goes with them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from ..core.errors import InputError, ServerBusy, listing
from ..image_store import undecorated
from .annotations import RawAnnotations
from .join.assembly import JoinResult
from .join.images import ImagesDiffer, every_image
from .read.groups import Group
from .read.project import SPLIT_ORDER, split_of, split_rank
from .read.reader import GroupReader, LoadedGroup


def detections_group(reader: GroupReader) -> Group:
    """A run's folder holds other tables too. The detections are the files that have scores."""
    groups = list(reader.project.candidates())
    if not groups:
        raise reader.project.without_boxes()
    scored = []
    for group in groups if len(groups) > 1 else ():
        with suppress(InputError):
            scored += [group] if reader.has_scores(group) else []
    alike = [group.name for group in scored if group.format is scored[0].format and len(group.members) == 1]
    if len(alike) > 1 and len(scored[0].members) == 1:
        raise InputError(f"{reader.project.name} has several files of detections: {listing(alike)}. Give just one.")
    return (scored or groups)[0]


def truth_candidates(reader: GroupReader) -> Iterator[Group]:
    """Detections may lie in the same project. They are passed over, unless there is nothing else."""
    has_others = len(reader.project.heap.groups) > 1
    passed_over = []
    is_empty = True
    for group in reader.project.candidates():
        is_detections = False
        if has_others and not group.split and not group.format.both_sides:
            with suppress(InputError):
                is_detections = reader.has_scores(group)
        if is_detections:
            passed_over.append(group)
        else:
            is_empty = False
            yield group
    if is_empty and not passed_over:
        raise reader.project.without_boxes()
    if is_empty:
        yield passed_over[0]


class ChosenTruth(NamedTuple):
    group: Group
    truth: LoadedGroup
    joined: JoinResult


def best_truth(
    detections: RawAnnotations,
    candidates: Iterable[Group],
    read: Callable[[Group], LoadedGroup],
    join_with: Callable[[LoadedGroup], JoinResult],
) -> ChosenTruth:
    """The first candidate that the detections plainly belong to; or else the one that shares the most images.

    There must be at least one. A large training split is read only if it could be the answer.
    """
    stems = cache(lambda: {undecorated(info.file or key) for key, info in every_image(detections).items()})
    tried: list[ChosenTruth] = []
    faults: list[InputError] = []
    for group in candidates:
        is_per_image = group.format.many_files and not group.format.whole_data_sets
        if is_per_image and (tried or faults) and not any(undecorated(m.path.stem) in stems() for m in group.members):
            continue
        try:
            for truth, joined in _joins(read(group), join_with):
                is_validation = split_rank(group) == 0
                if not joined.hardly_fits and (is_validation or not joined.placement.images.has_strays):
                    return ChosenTruth(group, truth, joined)
                tried.append(ChosenTruth(group, truth, joined))
        except InputError as error:
            # To go on after a faulty label file would be to score against a part of the ground truth.
            if isinstance(error, ServerBusy) or (is_per_image and not tried and not isinstance(error, ImagesDiffer)):
                raise
            faults.append(error)
    if not tried:
        raise faults[0]
    return max(tried, key=lambda one: (not one.joined.hardly_fits, one.joined.placement.images.shared))


def _joins(
    truth: LoadedGroup, join_with: Callable[[LoadedGroup], JoinResult]
) -> Iterator[tuple[LoadedGroup, JoinResult]]:
    """With the whole; or with each of its splits, if those have images of the same names, as a CVAT project can."""
    try:
        yield truth, join_with(truth)
    except ImagesDiffer as error:
        has_joined = False
        for part in _splits(truth):
            try:
                yield part, join_with(part)
                has_joined = True
            except ImagesDiffer:
                continue
        if not has_joined:
            raise error from None


def _splits(truth: LoadedGroup) -> Iterator[LoadedGroup]:
    first = truth.readings[0]
    images = every_image(first)
    by_split: defaultdict[tuple[str, PurePosixPath], list[str]] = defaultdict(list)
    for key, info in images.items():
        by_split[split_of(PurePosixPath(info.file or key).parent)].append(key)
    if len(by_split) < 2:
        return
    for split, folder in sorted(by_split, key=lambda pair: SPLIT_ORDER.index(pair[0])):
        keys = by_split[split, folder]
        rows = first.image.is_in(keys).arg_true().to_numpy()
        note = f"{first.name} has images of the same names in several splits. Those of '{folder}' were used."
        own = {key: images[key] for key in keys}
        yield truth._replace(readings=[replace(one.take(rows), images=own).noting(note) for one in truth.readings])
