"""Files that come without roles: which are the truth, which are detections, and which go together."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import NamedTuple, Self

import numpy as np

from ...album import Album, Stored
from ...core.doubts import about
from ...core.errors import Busy, Cure, InputError, counted, listing, quoted
from ...core.limits import MOST_MODELS, Limits
from ...kind import MAIN, Admit, Files
from ...tables.members import REPEATED, Member, members_of
from ...tables.source import Source
from ..boxes import Boxes, Detectors, Mend
from . import tree
from .groups import Group, Holds, groups_of
from .join import join
from .listed import Listed
from .options import Options
from .pictures import join_pictures
from .side import Reader


class Role(StrEnum):
    TRUTH = "truth"
    DETECTIONS = "detections"


class _Side(NamedTuple):
    source: Source
    role: Role
    readings: list[Listed]
    pictures: dict[str, Stored]

    @property
    def name(self) -> str:
        return self.readings[0].name

    @property
    def file(self) -> str:
        """Tells it from any other, such as a folder of the same name in another zip."""
        return self.name if self.name == self.source.name else f"{self.source.name}/{self.name}"


def _has_scores(listed: Listed) -> bool:
    """Open Images gives each true box a confidence of 1, and a text file may end a line with a flag for difficult."""
    return listed.score is not None and not np.isin(listed.score, (0, 1)).all()


@dataclass
class _Heap:
    """Every file, sorted out and read."""

    limits: Limits
    encoding: str | None
    sides: list[_Side] = field(default_factory=list)
    pictures: list[Member] = field(default_factory=list)
    names: list[Member] = field(default_factory=list)
    roles: dict[Source, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    def fill(self, files: "DetectionFiles") -> None:
        given = sorted(((s, role) for role in files.sources for s in files.of(role)), key=lambda pair: pair[0].serial)
        groups = []
        for source, role in given:
            members, self.roles[source] = members_of(source, self.limits), []
            for twin in (m for m in members if m.path.parts[0] == REPEATED and tree.may_hold_boxes(m)):
                raise InputError(
                    f"Several of the files are called {quoted(twin.path.name)}. "
                    "Upload their folders, or a zip, so that they can be told apart."
                )
            for inner in (m for m in members if len(members) > 1 and m.path.suffix.lower() == ".zip"):
                self.faults.append(InputError(f"{inner.path} is a zip inside {source.name}. Upload it on its own."))
                self.notes.append(f"{inner.path} was left out, as a zip inside a zip.")
            groups += [(source, role, group) for group in groups_of(members, source.name)]
        for source, _, group in groups:
            if group.holds is Holds.PICTURES:
                self.pictures += group.members
                self.roles[source].append(counted(len(group.members), "picture"))
            elif group.holds is Holds.NAMES and self._names_classes(group.members[0]):
                self.names.insert(0, group.members[0])
                self.roles[source].append("class names")
        for source, role, group in groups:
            if group.holds not in (Holds.PICTURES, Holds.NAMES, Holds.OTHER):
                self._add(source, role, group, "/" in group.name or group.name != source.name)

    def _names_classes(self, member: Member) -> bool:
        """A training run leaves other YAML beside its data.yaml."""
        return member.path.suffix.lower() not in (".yaml", ".yml") or b"names" in member.read()

    def _add(self, source: Source, role: str, group: Group, in_a_folder: bool) -> None:
        try:
            self.sides.append(self._read(source, Role(role), group) if role != MAIN else self._told(source, group))
        except InputError as error:
            if isinstance(error, Busy) or not in_a_folder or group.holds is not Holds.WHOLE:
                raise
            self.faults.append(error)  # a folder may hold other tables, such as a training run's results.csv
            self.notes.append(f"{group.name} was left out. {error.note}")

    def _told(self, source: Source, group: Group) -> _Side:
        """Detections have scores, and the truth has none."""
        if group.holds in (Holds.VOC, Holds.LABELME):
            return self._read(source, Role.TRUTH, group)
        side = self._read(source, Role.DETECTIONS, group)
        first = side.readings[0]
        if _has_scores(first) or not (len(first.image) or first.complete):
            return side
        if first.has_ids and (first.score is None or first.complete):
            return side._replace(role=Role.TRUTH)
        with suppress(InputError):
            return side if first.has_ids else self._read(source, Role.TRUTH, group)
        return side

    def _read(self, source: Source, role: Role, group: Group) -> _Side:
        reader, name = Reader(role is Role.TRUTH, self.limits, self.encoding), group.name
        if group.holds is Holds.WHOLE or (group.holds is Holds.TEXT and name == str(group.members[0].path)):
            found = reader.file(Source(PurePosixPath(name).name, group.members[0].read()))
        elif role is Role.TRUTH:
            found = reader.members(name, group.members + self.pictures, self.names)
        else:
            found = reader.members(name, group.members, [])
        return _Side(source, role, reader.finished(found), reader.pictures)

    def of(self, role: Role) -> list[_Side]:
        """The latest first."""
        return [side for side in reversed(self.sides) if side.role is role]

    def lacking(self) -> InputError:
        names = listing((side.name for side in self.sides), most=3)
        if self.faults:
            return self.faults[0]
        if not self.sides:
            return InputError("There are no boxes in these files yet. Add the true boxes, and the detections.")
        if not self.of(Role.TRUTH):
            return InputError(
                f"There are detections in {names}, but no truth to score them against. Add the true boxes."
            )
        return InputError(
            f"There are true boxes in {names}, but no detections. Add those, each with its score. "
            "If they are among these, they have no scores: Ultralytics saves them with save_conf=True."
        )


def _shared(found: _Side, truth: _Side) -> int:
    with suppress(InputError):
        pictures = join_pictures(found.readings[0], truth.readings[0])
        return 1 + len(np.intersect1d(pictures.of_found, pictures.of_truth))
    return 0


def _distinct(names: Sequence[str]) -> Iterator[str]:
    for place, name in enumerate(names):
        yield f"{name} ({earlier + 1})" if (earlier := names[:place].count(name)) else name


def distinctly(models: Sequence[Boxes]) -> tuple[Boxes, ...]:
    """Two detectors' files often have the same name."""
    names = _distinct([boxes.name for boxes in models])
    return tuple(replace(boxes, name=name) for boxes, name in zip(models, names, strict=True))


@dataclass(frozen=True, eq=False)
class DetectionFiles(Files[Detectors]):
    options: Options = field(default_factory=Options)
    detectors: list[str] = field(default_factory=list, init=False)
    """The file of each detector, once reading has got that far, so that its options can be offered after a fault."""

    def options_of(self, file: str) -> Options:
        return replace(self.options, **self.answers.get(file, {}))

    def answered(self, file: str, choice: Cure) -> Self:
        """What is said of the truth, or of the pictures, holds for every detector."""
        changes = self.options_of(file).changes_for(choice)
        shared = {name: changes.pop(name) for name in ("truth_boxes", "image_size") if name in changes}
        return replace(self, options=replace(self.options, **shared)).with_options(file, **changes)

    def role(self, source: Source, data: Detectors | None) -> str:
        return data.roles.get(source.serial, "") if data else ""

    def read(self, limits: Limits, admit: Admit | None = None) -> Detectors:
        """The latest detections are scored against the truth that shares the most pictures with them."""
        heap = _Heap(limits, self.encoding)
        heap.fill(self)
        truths, detections = heap.of(Role.TRUTH), heap.of(Role.DETECTIONS)
        if not truths or not detections:
            raise heap.lacking()
        truth = max(truths, key=lambda one: _shared(detections[0], one)) if len(truths) > 1 else truths[0]
        used = [detections[0], *(side for side in detections[1:] if _shared(side, truth))][::-1]
        self.detectors[:] = [side.file for side in used]
        if len(used) > MOST_MODELS:
            raise InputError(f"These files hold {len(used):,} detectors, and the limit is {MOST_MODELS}. Remove some.")
        unused = [side for side in heap.sides if not any(side is one for one in (truth, *used))]
        if unused:
            heap.notes.append(
                f"The truth is {truth.name}, which leaves out {listing((side.name for side in unused), most=3)}. "
                "To use another, remove the files that you do not want."
            )
        for side in heap.sides:
            heap.roles[side.source].append(f"{side.role}, not used" if any(side is s for s in unused) else side.role)

        album, true = Album(tree.pictures(heap.pictures) | truth.pictures), truth.readings[0]
        names = tree.class_names(heap.names[0], self.encoding) if heap.names else {}
        models = []
        for side in used:
            by_number = true.names and (side.readings[0].has_ids or not true.has_ids)  # the truth's names then serve
            boxes = join(side.readings, truth.readings, self.options_of(side.file), album, {} if by_number else names)
            notes = tuple(about(side.file, note) for note in (*heap.notes, *boxes.notes))
            mends = tuple(Mend(about(side.file, note), mended) for note, mended in boxes.mends)
            models.append(replace(boxes, notes=notes, mends=mends, file=side.file))
        limits.check("rows", sum(len(boxes.found.score) for boxes in models), "The number of detections")
        roles = {source.serial: "; ".join(dict.fromkeys(words)) or "not used" for source, words in heap.roles.items()}
        return Detectors(distinctly(models), roles)
