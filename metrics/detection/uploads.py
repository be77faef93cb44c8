"""Files that come without roles, as in the app: which are ground truth, which are detections, and which go together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Self

from ..core.doubts import for_file
from ..core.errors import InputError, ServerBusy
from ..core.limits import MOST_MODELS, Limits
from ..core.notes import Fix, Option
from ..core.text import counted, listing, quoted
from ..image_store import undecorated
from ..kind import MAIN, Admit, Files
from ..tables.members import REPEATED, Member
from ..tables.source import LocalSource, Source
from .data import Correction, DetectionData, Detectors
from .join.coverage import on_shared_images
from .join.images import ImagesDiffer
from .join.metadata import with_metadata
from .join.regions import REGIONS_TOPIC
from .options import SHARED_OPTIONS, DetectionOptions
from .read.data_yaml import UploadedFiles
from .read.formats.pointing import ColumnsNeeded
from .read.groups import Group, SortedFiles, may_hold_boxes
from .read.metadata import could_hold_boxes, may_be_metadata, metadata_table
from .read.project import SPLIT_ORDER, Project, merged, split_rank
from .read.reader import GroupReader, SideFiles, faults_of
from .truth_choice import UnjoinedDetector, best_truth, detections_group, truth_candidates

_TRAINING = SPLIT_ORDER.index("train")
"""The rank of a split that is seldom read."""


class DetectionRole(StrEnum):
    """What a file holds: one of the two sides, or a row for each image."""

    TRUTH = "ground truth"
    DETECTIONS = "detections"
    METADATA = "metadata"


class _Entry(NamedTuple):
    """A group of files, where it came from, and what it is."""

    source: Source
    group: Group
    role: DetectionRole

    @property
    def file(self) -> str:
        return _file_of(self.source, self.group)


def _file_of(source: Source, group: Group) -> str:
    """Return a name that tells a group from any other, such as a folder of the same name in another zip."""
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
        self.metadata: list[tuple[Source, Source]] = []
        """Each table with a row for each image, after the source that it came in."""
        self._sides: dict[tuple[Group, bool], SideFiles] = {}
        given = sorted(
            ((one, role) for role in files.sources for one in files.of(role)), key=lambda pair: pair[0].serial
        )
        self.metadata += [(source, source) for source, role in given if role == DetectionRole.METADATA]
        self.roles |= {source: [] for source, _ in self.metadata}
        given = [(source, role) for source, role in given if role != DetectionRole.METADATA]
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
        self.roles[source] = []
        if project.heap.images:
            self.roles[source].append(counted(len(project.heap.images), "image"))
        if project.heap.class_names:
            self.roles[source].append("class names")
        return project

    def _groups(self, source: Source, role: str) -> list[Group]:
        """Return a source's groups. A folder on disk is searched for its side just as the command searches it."""
        project = self.projects[source]
        if not isinstance(source, LocalSource):
            return project.heap.groups
        reader = GroupReader(project, self.limits)
        if role == DetectionRole.DETECTIONS:
            return [detections_group(reader)]
        if role == DetectionRole.TRUTH:
            return list(truth_candidates(reader))[::-1]
        return []

    def _as_one_project(self) -> Project:
        """Return all the sources as one project.

        A browser sends a folder's parts as separate files, so images and class names serve every source.
        """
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

    def side_files(self, source: Source, group: Group, is_truth: bool) -> SideFiles:
        """Return a group as one side. It is always the same value, so that it is read at most once."""
        if (group, is_truth) not in self._sides:
            file = _file_of(source, group)
            with faults_of(file):
                self._sides[group, is_truth] = SideFiles(self._reader(source, group), group, is_truth, file=file)
        return self._sides[group, is_truth]

    def _add(self, source: Source, role: str, group: Group) -> None:
        """Enter a group under the role that it was given, or else under those that its content shows."""
        try:
            roles = self._roles_of(source, group) if role == MAIN else [DetectionRole(role)]
        except InputError as error:
            if group.is_one_file and self._take_as_metadata(source, group.members[0], error):
                return
            is_in_a_folder = "/" in group.name or group.name != source.name
            if isinstance(error, ServerBusy) or not is_in_a_folder or not group.is_one_file:
                raise
            self.faults.append(error)  # a folder may hold other tables, such as a training run's results.csv
            self.notes.append(f"{group.name} was left out. {getattr(error.note, 'fact', error.note)}")
        else:
            self.entries[:0] = [_Entry(source, group, one) for one in roles]

    def _take_as_metadata(self, source: Source, member: Member, refusal: InputError) -> bool:
        """Keep a file that was refused as boxes, if it has a row for each image. Return whether it was kept."""
        if not isinstance(refusal.note, ColumnsNeeded):
            return False
        file = Source(member.path.name, member.read())
        table = may_be_metadata(file, self.limits, self.files.encoding)
        if table is None:
            return False
        self.metadata.append((source, file))
        if could_hold_boxes(table):
            self.faults.append(refusal)  # which is raised if a side turns out to be lacking
        return True

    def with_metadata(self, data: DetectionData) -> DetectionData:
        """Return a detector's data with the columns of every table of metadata."""
        latest_by_name = {file.name: (source, file) for source, file in self.metadata}
        for source, file in latest_by_name.values():
            try:
                data = with_metadata(data, *metadata_table(file, self.limits, self.files.encoding))
            except InputError as error:
                if file.name == source.name:
                    raise
                data = replace(data, notes=(*data.notes, f"{file.name} was left out. {error.note}"))
            else:
                self.roles[source].append(DetectionRole.METADATA)
        return data

    def _roles_of(self, source: Source, group: Group) -> list[DetectionRole]:
        """Return which sides a group holds. Detections have scores, and ground truth has none."""
        if group.format.both_sides:
            detected = self.side_files(source, group, is_truth=False).read().readings[0]
            true = self.side_files(source, group, is_truth=True).read().readings[0]
            if not len(true) or true.has_scores:
                return [DetectionRole.DETECTIONS]
            if detected.has_scores:
                return [DetectionRole.TRUTH, DetectionRole.DETECTIONS]
            return [DetectionRole.TRUTH]
        if self._is_detections(source, group):
            return [DetectionRole.DETECTIONS]
        return [DetectionRole.TRUTH]

    def _is_detections(self, source: Source, group: Group) -> bool:
        """Return whether a group that holds only one side holds the detections."""
        if len(group.members) > 1:
            is_empty = not any(member.start(1) for member in group.members)
            return is_empty or self._reader(source, group).has_scores(group)
        detected = self.side_files(source, group, is_truth=False).read().readings[0]
        is_bare_list = not len(detected) and not detected.lists_every_image
        is_cocos_results = detected.has_image_ids and detected.score is not None and not detected.lists_every_image
        return detected.has_scores or is_bare_list or is_cocos_results

    def truths(self) -> list[_Entry]:
        """Return what may be the ground truth, the likeliest first.

        That is what a data.yaml points at, sibling folders together, and each group alone.
        """
        single = [entry for entry in self.entries if entry.role is DetectionRole.TRUTH]
        if all(isinstance(entry.source, LocalSource) for entry in single):
            return single
        owners = {entry.group.members[0].path: entry for entry in single}
        wholes = []
        for group in [*self.whole.yaml_groups(), *self._merged(single)]:
            parts = [owners[member.path] for member in group.members if member.path in owners]
            if parts:
                wholes.append(parts[0]._replace(group=group))
        return sorted([*wholes, *single], key=lambda entry: split_rank(entry.group))

    def _merged(self, entries: list[_Entry]) -> Iterator[Group]:
        """Yield sibling folders as one group, if they came in one source or lie in one folder."""
        by_origin: dict[object, list[_Entry]] = {}
        for entry in entries:
            top, *rest = entry.group.members[0].path.parts
            origin = top if len(rest) > 1 else entry.source
            by_origin.setdefault(origin, []).append(entry)
        for same in by_origin.values():
            yield from merged([entry.group for entry in same], same[0].source.name)

    def detectors(self) -> list[_Entry]:
        """Return the detectors, the latest first. Sibling folders are one detector's if they hold different images."""
        entries = [entry for entry in self.entries if entry.role is DetectionRole.DETECTIONS]
        for whole in list(self._merged(entries)):
            stems = [_image_key(member) for member in whole.members]
            if len(set(stems)) == len(stems):
                parts = [entry for entry in entries if _within(entry.group, whole)]
                entries[entries.index(parts[0])] = parts[0]._replace(group=whole)
                entries = [entry for entry in entries if entry not in parts]
        return entries

    def lacking(self) -> InputError:
        """Return the error that says which side is missing."""
        names = listing((entry.group.name for entry in self.entries), most=3)
        if self.faults:
            return self.faults[0]
        if not self.entries:
            return InputError("There are no boxes in these files yet. Add the ground truth, and the detections.")
        if all(entry.role is DetectionRole.DETECTIONS for entry in self.entries):
            return InputError(
                f"There are detections in {names}, but no ground truth to score them against. Add its files."
            )
        return InputError(
            f"There is ground truth in {names}, but no detections. Add those, each with its score. "
            "If they are among these, they have no scores: Ultralytics saves them with save_conf=True."
        )

    def unjoined(self, detector: _Entry) -> UnjoinedDetector:
        """Read one detector's files, and return them with the upload's images and class names."""
        names_files = self.whole.heap.class_names
        names_file = names_files[0] if names_files else None
        return UnjoinedDetector(
            detections=self.side_files(detector.source, detector.group, is_truth=False).read(),
            options=self.files.options_of(detector.file),
            images={str(member.path): member.content for member in self.whole.heap.images},
            names_file=names_file,
            encoding=self.files.encoding,
        )

    def truth_files(self) -> Iterator[SideFiles]:
        """Yield each of ``truths`` once, still unread."""
        sources = {entry.group: entry.source for entry in self.truths()}
        for group, source in sources.items():
            yield self.side_files(source, group, is_truth=True)

    def note_roles(self, truth: Group, detectors: Sequence[_Entry]) -> None:
        """Say what became of each source, and of any group that was not used."""
        used = {DetectionRole.TRUTH: [truth], DetectionRole.DETECTIONS: [entry.group for entry in detectors]}
        unused = []
        for entry in reversed(self.entries):
            if any(_within(entry.group, group) for group in used[entry.role]):
                self.roles[entry.source].append(entry.role)
            else:
                self.roles[entry.source].append(f"{entry.role}, not used")
                unused.append(entry.group.name)
        if unused:
            self.notes.append(
                f"The ground truth is {truth.name}, which leaves out {listing(unused, most=3)}. "
                "To use another, remove the files that you do not want."
            )


def _image_key(member: Member) -> str:
    """Return what tells the images of a file of detections from those of other files."""
    if member.path.stem == "det":  # each of MOTChallenge's sequences has a det.txt
        return str(member.path)
    return undecorated(member.path.stem)


def _within(part: Group, whole: Group) -> bool:
    """Whether any of a group's files are among another's."""
    members = set(map(id, whole.members))
    return any(id(member) in members for member in part.members)


def with_distinct_names(models: Sequence[DetectionData]) -> tuple[DetectionData, ...]:
    """Return the detectors with a different name for each, since two detectors' files often have the same."""
    names = [data.name for data in models]
    renamed = []
    for place, data in enumerate(models):
        earlier = names[:place].count(data.name)
        if earlier:
            renamed.append(replace(data, name=f"{data.name} ({earlier + 1})"))
        else:
            renamed.append(data)
    return tuple(renamed)


@dataclass(frozen=True, eq=False)
class DetectionFiles(Files[Detectors]):
    """The files of an upload, and what the user has said about them."""

    options: DetectionOptions = field(default_factory=DetectionOptions)
    detectors: list[str] = field(default_factory=list, init=False)
    """The file of each detector, once reading has got that far, so that its options can be offered after a fault."""

    def options_of(self, file: str) -> DetectionOptions:
        """Return the options, with the answers that were given for one detector's file."""
        return replace(self.options, **self.answers.get(file, {}))

    def answered(self, file: str, choice: Fix) -> Self:
        """Return the files with one of a doubt's choices made for ``file``.

        What is said of the ground truth, or of the images, holds for every detector.
        """
        changes = self.options_of(file).changes_for(choice)
        shared = {name: changes.pop(name) for name in SHARED_OPTIONS if name in changes}
        if choice.option is Option.AS_IS and choice.value == REGIONS_TOPIC:
            shared["as_is"] = self.options.as_is.also(choice.value)
        return replace(self, options=replace(self.options, **shared)).with_options(file, **changes)

    def role(self, source: Source, data: Detectors | None) -> str:
        return data.roles.get(source.serial, "") if data else ""

    def read(self, limits: Limits, admit: Admit | None = None) -> Detectors:
        """Read every detector. The latest chooses the ground truth, and any others that share its images join it."""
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
        chosen = best_truth(upload.unjoined(latest), upload.truth_files())
        used = [(latest, chosen.joined.data)]
        for entry in earlier:
            try:
                used.insert(0, (entry, upload.unjoined(entry).join_to(chosen.truth).data))
            except ImagesDiffer:
                self.detectors.remove(entry.file)
        upload.note_roles(chosen.group, [entry for entry, _ in used])

        models = [_owned(upload.with_metadata(data), entry.file, upload.notes) for entry, data in used]
        limits.check("rows", sum(len(data.detections) for data in models), "The number of detections")
        if self.options.skip_missing:
            models = on_shared_images(models)
        roles = {source.serial: "; ".join(dict.fromkeys(words)) or "not used" for source, words in upload.roles.items()}
        return Detectors(with_distinct_names(models), roles)


def _owned(data: DetectionData, file: str, more_notes: Sequence[str]) -> DetectionData:
    """Return the data with ``more_notes``, and with every note's fixes tied to the detector's file."""
    notes = tuple(for_file(file, note) for note in (*more_notes, *data.notes))
    corrections = tuple(Correction(for_file(file, note), answered) for note, answered in data.corrections)
    return replace(data, notes=notes, corrections=corrections, file=file)
