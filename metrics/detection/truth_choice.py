"""Which of a project's files are the detections, and which split of its ground truth goes with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from ..core.errors import InputError, ServerBusy
from ..core.text import listing
from ..image_store import ImageStore, StoredImage, undecorated
from ..tables.members import Member
from .join.assembly import JoinResult, Sides, join
from .join.images import ImagesDiffer, every_image
from .options import DetectionOptions
from .read.data_yaml import class_names
from .read.groups import Group
from .read.project import SPLIT_ORDER, split_of, split_rank
from .read.reader import GroupReader, LoadedGroup, SideFiles


def detections_group(reader: GroupReader) -> Group:
    """Return the files of a project that are its detections: those with scores, as a run's folder has others too."""
    groups = list(reader.project.candidates())
    if not groups:
        raise reader.project.without_boxes()
    if len(groups) == 1:
        return groups[0]
    scored = [group for group in groups if _has_scores(reader, group)]
    if not scored:
        return groups[0]
    alike = [group.name for group in scored if group.format is scored[0].format and len(group.members) == 1]
    if len(alike) > 1 and len(scored[0].members) == 1:
        raise InputError(f"{reader.project.name} has several files of detections: {listing(alike)}. Give just one.")
    return scored[0]


def _has_scores(reader: GroupReader, group: Group) -> bool:
    """Return whether a group has scores. One that cannot be read has none."""
    try:
        return reader.has_scores(group)
    except InputError:
        return False


def truth_candidates(reader: GroupReader) -> Iterator[Group]:
    """Yield the groups of a project that may be its ground truth.

    Detections may lie in the same project. They are passed over, unless there is nothing else.
    """
    has_others = len(reader.project.heap.groups) > 1
    passed_over = []
    is_empty = True
    for group in reader.project.candidates():
        may_be_detections = has_others and not group.split and not group.format.both_sides
        if may_be_detections and _has_scores(reader, group):
            passed_over.append(group)
        else:
            is_empty = False
            yield group
    if is_empty and not passed_over:
        raise reader.project.without_boxes()
    if is_empty:
        yield passed_over[0]


@dataclass(frozen=True, kw_only=True)
class UnjoinedDetector:
    """A detector's files as they were read, with all else that is needed to join them to any ground truth."""

    detections: LoadedGroup
    options: DetectionOptions
    images: Mapping[str, StoredImage]
    """Those that came with it. The ground truth's own replace them."""
    given_images: Mapping[str, StoredImage] = field(default_factory=dict)
    """Those that the user pointed at, which replace any others."""
    given_names: Mapping[str, str] = field(default_factory=dict)
    """The user's names for bare class numbers."""
    names_file: Member | None = None
    """A file of such names that came with it, which is read only if the ground truth's will not serve."""
    encoding: str | None = None

    @cached_property
    def image_stems(self) -> set[str]:
        """The names of its images, without what tools add to them."""
        images = every_image(self.detections.readings[0])
        return {undecorated(info.file or key) for key, info in images.items()}

    def join_to(self, truth: LoadedGroup) -> JoinResult:
        """Join the detections to this ground truth."""
        sides = Sides(
            detections=self.detections.readings,
            truth=truth.readings,
            class_names=self._class_names(truth),
            image_store=ImageStore.of(self.images, truth.images, self.given_images),
        )
        return join(sides, self.options)

    def _class_names(self, truth: LoadedGroup) -> Mapping[str, str]:
        true = truth.readings[0]
        # Where both sides count the same classes, the ground truth's names serve for the detections too.
        counts_alike = true.class_names and (self.detections.readings[0].has_image_ids or not true.has_image_ids)
        if self.names_file is None or counts_alike:
            return self.given_names
        return class_names(self.names_file, self.encoding)


class ChosenTruth(NamedTuple):
    """The ground truth that goes with some detections: its files, what they hold, and the join of the two sides."""

    group: Group
    truth: LoadedGroup
    joined: JoinResult


def best_truth(detector: UnjoinedDetector, candidates: Iterable[SideFiles]) -> ChosenTruth:
    """Return the first candidate that the detections plainly belong to; or else the one that shares the most images.

    There must be at least one. A large training split is read only if it could be the answer.
    """
    tried: list[ChosenTruth] = []
    faults: list[InputError] = []
    for candidate in candidates:
        group = candidate.group
        is_per_image = group.format.many_files and not group.format.whole_data_sets
        stems = (undecorated(member.path.stem) for member in group.members)
        if is_per_image and (tried or faults) and detector.image_stems.isdisjoint(stems):
            continue
        try:
            for truth, joined in _joins(detector, candidate.read()):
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


def _joins(detector: UnjoinedDetector, truth: LoadedGroup) -> Iterator[tuple[LoadedGroup, JoinResult]]:
    """Yield the join with the whole ground truth.

    If its splits have images of the same names, as those of a CVAT project can, yield a join with each instead.
    """
    try:
        yield truth, detector.join_to(truth)
    except ImagesDiffer as error:
        has_joined = False
        for part in _splits(truth):
            try:
                yield part, detector.join_to(part)
                has_joined = True
            except ImagesDiffer:
                continue
        if not has_joined:
            raise error from None


def _splits(truth: LoadedGroup) -> Iterator[LoadedGroup]:
    """Yield each split of the ground truth on its own, if it has several."""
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
