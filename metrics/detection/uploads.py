"""Files that come without roles, as in the app: which are ground truth, which are detections, and which go together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Self

from ..core.doubts import about
from ..core.errors import Fix, InputError, Option, ServerBusy, counted, listing, quoted
from ..core.limits import MOST_MODELS, Limits
from ..image_store import ImageStore, StoredImage, undecorated
from ..kind import MAIN, Admit, Files
from ..tables.members import REPEATED
from ..tables.source import LocalSource, Source
from .data import Correction, DetectionData, Detectors
from .join.assembly import JoinResult, Sides, join
from .join.coverage import on_shared_images
from .join.images import ImagesDiffer
from .join.regions import REGIONS_TOPIC
from .options import SHARED_OPTIONS, DetectionOptions
from .read.data_yaml import UploadedFiles, class_names
from .read.groups import Group, SortedFiles, may_hold_boxes
from .read.project import SPLIT_ORDER, Project, merged, split_rank
from .read.reader import GroupReader, LoadedGroup
from .splits import ChosenTruth, best_truth, detections_group, truth_candidates

_TRAINING = SPLIT_ORDER.index("train")
"""The rank of a split that is seldom read."""


class DetectionRole(StrEnum):
    TRUTH = "truth"
    DETECTIONS = "detections"


class _Entry(NamedTuple):
    """A group of files, where it came from, and what it is."""

    source: Source
    group: Group
    role: DetectionRole

    @property
    def file(self) -> str:
        return _file_of(self.source, self.group)


def _file_of(source: Source, group: Group) -> str:
    """Tells a group from any other, such as a folder of the same name in another zip."""
    if isinstance(source, LocalSource):
        return f"{source.path.parent.name}/{source.path.name}"
    name = group.members[0].path.name if group.is_one_file else group.name
    return name if name == source.name else f"{source.name}/{name}"


class _Upload:
    """Every file, sorted out and given its role. The ground truth is read only once it is chosen."""

    def __init__(self, files: "DetectionFiles", limits: Limits) -> None:
        self.files = files
        self.limits = limits
        self.entries: list[_Entry] = []
        """The latest first."""
        self.roles: dict[Source, list[str]] = {}
        self.notes: list[str] = []
        self.faults: list[InputError] = []
        self._sides: dict[tuple[Group, bool], LoadedGroup] = {}
        given = sorted(
            ((one, role) for role in files.sources for one in files.of(role)), key=lambda pair: pair[0].serial
        )
        self.projects = {source: self._project(source) for source, _ in given}
        self.whole = self._as_one_project()
        for group in self.whole.heap.groups:  # before any is parsed, which takes a hundred times as long
            if len(group.members) > 1 and group.members[0].path.suffix == ".txt" and split_rank(group) < _TRAINING:
                lines = sum(one.content.count(b"\n") for one in group.members if isinstance(one.content, bytes))
                limits.check("rows", lines, group.name)
        for source, role in given:
            for group in self._groups(source, role):
                self._add(source, role, group)

    def _project(self, source: Source) -> Project:
        if isinstance(source, LocalSource):
            project = Project.of_path(source.path, self.limits, self.files.encoding)
        else:
            project = Project.of_source(source, self.limits, self.files.encoding)
        for member in project.members:
            if member.path.parts[0] == REPEATED and may_hold_boxes(member):
                raise InputError(
                    f"Several of the files are called {quoted(member.path.name)}. "
                    "Upload their folders, or a zip, so that they can be told apart."
                )
            if len(project.members) > 1 and member.path.suffix.lower() == ".zip":
                self.faults.append(InputError(f"{member.path} is a zip inside {source.name}. Upload it on its own."))
                self.notes.append(f"{member.path} was left out, as a zip inside a zip.")
        self.roles[source] = [counted(len(project.heap.images), "image")] if project.heap.images else []
        self.roles[source] += ["class names"] if project.heap.class_names else []
        return project

    def _groups(self, source: Source, role: str) -> list[Group]:
        """A folder on disk is searched for its side just as the command searches it."""
        project = self.projects[source]
        if not isinstance(source, LocalSource):
            return project.heap.groups
        reader = GroupReader(project, self.limits)
        if role == DetectionRole.DETECTIONS:
            return [detections_group(reader)]
        return list(truth_candidates(reader))[::-1] if role == DetectionRole.TRUTH else []

    def _as_one_project(self) -> Project:
        """A browser sends a folder's parts as separate files, so images and class names serve every source."""
        projects = list(self.projects.values())[::-1]
        heap = SortedFiles(
            groups=[group for project in projects for group in project.heap.groups],
            images=[image for project in projects for image in project.heap.images],
            class_names=[names for project in projects for names in project.heap.class_names],
        )
        members = [member for project in reversed(projects) for member in project.members]
        return Project("The upload", heap, UploadedFiles(members), self.files.encoding, members)

    def _reader(self, source: Source, group: Group) -> GroupReader:
        project = self.projects[source] if isinstance(source, LocalSource) else self.whole
        return GroupReader(project, self.limits, self.files.options_of(_file_of(source, group)).columns)

    def read(self, source: Source, group: Group, is_truth: bool) -> LoadedGroup:
        if (group, is_truth) not in self._sides:
            try:
                self._sides[group, is_truth] = self._reader(source, group).read(group, is_truth)
            except InputError as error:
                error.note = about(_file_of(source, group), error.note)
                raise
        return self._sides[group, is_truth]

    def _add(self, source: Source, role: str, group: Group) -> None:
        try:
            roles = self._roles_of(source, group) if role == MAIN else [DetectionRole(role)]
        except InputError as error:
            is_in_a_folder = "/" in group.name or group.name != source.name
            if isinstance(error, ServerBusy) or not is_in_a_folder or not group.is_one_file:
                raise
            self.faults.append(error)  # a folder may hold other tables, such as a training run's results.csv
            self.notes.append(f"{group.name} was left out. {getattr(error.note, 'fact', error.note)}")
        else:
            self.entries[:0] = [_Entry(source, group, one) for one in roles]

    def _roles_of(self, source: Source, group: Group) -> list[DetectionRole]:
        """Detections have scores, and ground truth has none."""
        if len(group.members) > 1 and not group.format.both_sides:
            is_empty = not any(member.start(1) for member in group.members)
            return [
                DetectionRole.DETECTIONS
                if is_empty or self._reader(source, group).has_scores(group)
                else DetectionRole.TRUTH
            ]
        detected = self.read(source, group, is_truth=False).readings[0]
        if group.format.both_sides:
            true = self.read(source, group, is_truth=True).readings[0]
            has_truth = len(true) > 0 and not true.has_scores
            return [DetectionRole.TRUTH] * has_truth + [DetectionRole.DETECTIONS] * (
                detected.has_scores or not has_truth
            )
        is_bare_list = not len(detected) and not detected.lists_every_image
        is_cocos_results = detected.has_image_ids and detected.score is not None and not detected.lists_every_image
        return [
            DetectionRole.DETECTIONS if detected.has_scores or is_bare_list or is_cocos_results else DetectionRole.TRUTH
        ]

    def truths(self) -> list[_Entry]:
        """What a data.yaml points at, sibling folders together, and each group alone: the likeliest first."""
        single = [entry for entry in self.entries if entry.role is DetectionRole.TRUTH]
        if all(isinstance(entry.source, LocalSource) for entry in single):
            return single
        owners = {entry.group.members[0].path: entry for entry in single}
        wholes = [*self.whole.yaml_groups(), *self._merged(single)]
        found = (next((owners[m.path] for m in group.members if m.path in owners), None) for group in wholes)
        entries = [owner._replace(group=group) for owner, group in zip(found, wholes, strict=True) if owner]
        return sorted([*entries, *single], key=lambda entry: split_rank(entry.group))

    def _merged(self, entries: list[_Entry]) -> Iterator[Group]:
        """Folders go together only if they came in one source, or lie in one folder."""
        by_origin: dict[object, list[_Entry]] = {}
        for entry in entries:
            top, *rest = entry.group.members[0].path.parts
            by_origin.setdefault(top if len(rest) > 1 else entry.source, []).append(entry)
        for same in by_origin.values():
            yield from merged([entry.group for entry in same], same[0].source.name)

    def detectors(self) -> list[_Entry]:
        """The latest first. Sibling folders are one detector's if they hold different images."""
        entries = [entry for entry in self.entries if entry.role is DetectionRole.DETECTIONS]
        for whole in list(self._merged(entries)):
            # Each of MOTChallenge's sequences has a det.txt.
            stems = [str(one.path) if one.path.stem == "det" else undecorated(one.path.stem) for one in whole.members]
            if len(set(stems)) == len(stems):
                parts = [entry for entry in entries if _within(entry.group, whole)]
                entries[entries.index(parts[0])] = parts[0]._replace(group=whole)
                entries = [entry for entry in entries if entry not in parts]
        return entries

    def lacking(self) -> InputError:
        names = listing((entry.group.name for entry in self.entries), most=3)
        if self.faults:
            return self.faults[0]
        if not self.entries:
            return InputError("There are no boxes in these files yet. Add the ground truth, and the detections.")
        if all(entry.role is DetectionRole.DETECTIONS for entry in self.entries):
            return InputError(
                f"There are detections in {names}, but no truth to score them against. Add the true boxes."
            )
        return InputError(
            f"There are true boxes in {names}, but no detections. Add those, each with its score. "
            "If they are among these, they have no scores: Ultralytics saves them with save_conf=True."
        )

    def join(self, detector: _Entry, truth: LoadedGroup) -> JoinResult:
        detected = self.read(detector.source, detector.group, is_truth=False)
        true = truth.readings[0]
        # Where both sides count the same classes, the ground truth's names serve for the detections too.
        counts_alike = true.class_names and (detected.readings[0].has_image_ids or not true.has_image_ids)
        names_files = self.whole.heap.class_names
        names = class_names(names_files[0], self.files.encoding) if names_files and not counts_alike else {}
        images: dict[str, StoredImage] = {str(member.path): member.content for member in self.whole.heap.images}
        sides = Sides(detected.readings, truth.readings, ImageStore.of(images, truth.images), names)
        return join(sides, self.files.options_of(detector.file))

    def best_truth(self, detector: _Entry) -> ChosenTruth:
        sources = {entry.group: entry.source for entry in self.truths()}
        return best_truth(
            self.read(detector.source, detector.group, is_truth=False).readings[0],
            sources,
            lambda group: self.read(sources[group], group, is_truth=True),
            lambda truth: self.join(detector, truth),
        )

    def note_roles(self, truth: Group, detectors: Sequence[_Entry]) -> None:
        """Say what became of each source, and of any group that was not used."""
        used = {DetectionRole.TRUTH: [truth], DetectionRole.DETECTIONS: [entry.group for entry in detectors]}
        unused = []
        for entry in reversed(self.entries):
            is_used = any(_within(entry.group, group) for group in used[entry.role])
            self.roles[entry.source].append(entry.role if is_used else f"{entry.role}, not used")
            unused += [] if is_used else [entry.group.name]
        if unused:
            self.notes.append(
                f"The truth is {truth.name}, which leaves out {listing(unused, most=3)}. "
                "To use another, remove the files that you do not want."
            )


def _within(part: Group, whole: Group) -> bool:
    """Whether any of a group's files are among another's."""
    members = set(map(id, whole.members))
    return any(id(member) in members for member in part.members)


def distinctly(models: Sequence[DetectionData]) -> tuple[DetectionData, ...]:
    """With a name for each, since two detectors' files often have the same."""
    names = [boxes.name for boxes in models]
    renamed = []
    for place, boxes in enumerate(models):
        earlier = names[:place].count(boxes.name)
        renamed.append(replace(boxes, name=f"{boxes.name} ({earlier + 1})") if earlier else boxes)
    return tuple(renamed)


@dataclass(frozen=True, eq=False)
class DetectionFiles(Files[Detectors]):
    options: DetectionOptions = field(default_factory=DetectionOptions)
    detectors: list[str] = field(default_factory=list, init=False)
    """The file of each detector, once reading has got that far, so that its options can be offered after a fault."""

    def options_of(self, file: str) -> DetectionOptions:
        return replace(self.options, **self.answers.get(file, {}))

    def answered(self, file: str, choice: Fix) -> Self:
        """What is said of the ground truth, or of the images, holds for every detector."""
        changes = self.options_of(file).changes_for(choice)
        shared = {name: changes.pop(name) for name in SHARED_OPTIONS if name in changes}
        if choice.option is Option.AS_IS and choice.value == REGIONS_TOPIC:
            shared["as_is"] = self.options.as_is.also(choice.value)
        return replace(self, options=replace(self.options, **shared)).with_options(file, **changes)

    def role(self, source: Source, data: Detectors | None) -> str:
        return data.roles.get(source.serial, "") if data else ""

    def read(self, limits: Limits, admit: Admit | None = None) -> Detectors:
        """The latest detections choose the ground truth. Any others that share its images are scored too."""
        upload = _Upload(self, limits)
        detectors = upload.detectors()
        if not detectors or all(entry.role is DetectionRole.DETECTIONS for entry in upload.entries):
            raise upload.lacking()
        if len(detectors) > MOST_MODELS:
            raise InputError(
                f"These files hold {len(detectors):,} detectors, and the limit is {MOST_MODELS}. Remove some."
            )
        self.detectors[:] = [entry.file for entry in reversed(detectors)]
        latest, *earlier = detectors
        chosen = upload.best_truth(latest)
        used = [(latest, chosen.joined.boxes)]
        for entry in earlier:
            try:
                used.insert(0, (entry, upload.join(entry, chosen.truth).boxes))
            except ImagesDiffer:
                self.detectors.remove(entry.file)
        upload.note_roles(chosen.group, [entry for entry, _ in used])

        models = [_owned(boxes, entry.file, upload.notes) for entry, boxes in used]
        limits.check("rows", sum(len(boxes.found.score) for boxes in models), "The number of detections")
        if self.options.skip_missing:
            models = on_shared_images(models)
        roles = {source.serial: "; ".join(dict.fromkeys(words)) or "not used" for source, words in upload.roles.items()}
        return Detectors(distinctly(models), roles)


def _owned(boxes: DetectionData, file: str, more_notes: Sequence[str]) -> DetectionData:
    """With every note's cures tied to the detector's file."""
    notes = tuple(about(file, note) for note in (*more_notes, *boxes.notes))
    corrections = tuple(Correction(about(file, note), answered) for note, answered in boxes.corrections)
    return replace(boxes, notes=notes, corrections=corrections, file=file)
