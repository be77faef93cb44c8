"""Deciding what a visitor means by new files: another search, one more run, a correction, or texts and images."""

from collections.abc import Sequence

from metrics.core.doubts import doubts_among
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.kind import MAIN, Files
from metrics.retrieval.collection import is_judged, is_same_collection
from metrics.retrieval.hits import RetrievalData
from metrics.retrieval.kind import RETRIEVAL, is_ranked
from metrics.retrieval.read.files import CONTENT_ROLES, RetrievalFiles, RetrievalRole
from metrics.retrieval.read.sorting import as_vectors, files_by_role
from metrics.tables.forms import glimpse
from metrics.tables.source import Source
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader

_LABELS_OF = {RetrievalRole.VECTORS: RetrievalRole.LABELS, RetrievalRole.GALLERY: RetrievalRole.GALLERY_LABELS}


def _data(files: Files[RetrievalData]) -> RetrievalData | None:
    """What the files give, or None if there are none or they cannot be read."""
    if not files.all:
        return None
    result = outcome(RETRIEVAL, files)
    return None if isinstance(result, InputError) else result


def _is_sound(files: Files[RetrievalData]) -> bool:
    data = _data(files)
    return data is not None and not doubts_among(RETRIEVAL.notes(data)) and all(map(is_judged, data.runs))


def _best(tries: Sequence[Files[RetrievalData]]) -> Files[RetrievalData] | None:
    """The first that is plainly right; or else the first that can be read at all."""
    for is_good_enough in (_is_sound, _data):
        for files in tries:
            if is_good_enough(files):
                return files
    return None


def _without_content(files: Files[RetrievalData]) -> Files[RetrievalData]:
    return files.without(*(file for role in CONTENT_ROLES for file in files.of(role)))


def _with_second_vectors(before: Files[RetrievalData], vectors: Sequence[Source]) -> Files[RetrievalData] | None:
    """New vectors beside the earlier ones, if they are another model's for the very same rows."""
    earlier = before.of(RetrievalRole.VECTORS)
    if len(vectors) != 1 or not earlier or earlier[0].name == vectors[0].name or before.of(RetrievalRole.GALLERY):
        return None
    both = before.without(*before.of(RetrievalRole.BASELINE)).adding(RetrievalRole.BASELINE, vectors)
    data = _data(both)
    if data is None or len(data.runs) != 2 or not is_same_collection(*data.runs):
        return None
    # If the new file has labels of its own, they must be the same too.
    alone = _data(RetrievalFiles({RetrievalRole.VECTORS: tuple(vectors)}))
    return both if alone is None or is_same_collection(data.runs[0], alone.runs[0]) else None


class Receiver(Picker[RetrievalData]):
    """The part of the retrieval sidebar that takes files."""

    def receive(self, sources: tuple[Source, ...]) -> None:
        """Take new files of any role. Texts and images join what is loaded, and stay while the collection does."""
        try:
            roles = files_by_role(sources, Limits.of_app())
            source, files = self._with(roles.pop(MAIN, []))
            chunk_maps = roles.get(RetrievalRole.CHUNK_MAP)
            if chunk_maps:
                files = files.without(*files.of(RetrievalRole.CHUNK_MAP)).adding(RetrievalRole.CHUNK_MAP, chunk_maps)
        except InputError as error:
            self.visit.link_faults = [error.note]
            return
        before = self.kind_state.files.get(source, RetrievalFiles())
        only_new = _without_content(files)
        with_old = only_new
        outdated = self._outdated(only_new)
        for role in CONTENT_ROLES:
            new = roles.get(role, [])
            is_replaced = role in roles and role not in (RetrievalRole.IMAGES, RetrievalRole.MORE_QRELS)
            old = [] if is_replaced else [file for file in before.of(role) if file not in outdated]
            if role == RetrievalRole.MORE_QRELS:  # a file that has been filled in further replaces its namesake
                old = [file for file in old if file.name not in {one.name for one in new}]
            with_old = with_old.adding(role, [*old, *new])
            only_new = only_new.adding(role, new)
        if _data(with_old) is None and _data(only_new) is not None:  # the old texts do not fit the new files
            self._load(source, only_new, sources)
        else:
            self._load(source, with_old, sources)

    def _outdated(self, files: Files[RetrievalData]) -> list[Source]:
        """The files that were last on screen, if these are of another collection, which may use the same ids."""
        data = _data(files)
        last = self.kind_state.last
        shown = self.kind_state.working
        if data is None or last is None or shown is None or is_same_collection(last[1].runs[0], data.runs[0]):
            return []
        return shown.all

    def _load(self, source: str, files: Files[RetrievalData], new: Sequence[Source]) -> None:
        """Load the files. A corrected run or a second set of vectors is shown, or it would seem to do nothing."""
        before = self.kind_state.files.get(source, RetrievalFiles())
        self.load(source, files)
        is_namesake = any(old.name == one.name for old in before.of(MAIN) for one in new)
        if is_namesake or set(new) & set(files.of(RetrievalRole.BASELINE)):
            earlier = _data(before)
            data = _data(files)
            if earlier and data and (len(data.runs) > len(earlier.runs) or not is_namesake):
                self.visit.change(run=data.runs[-1].name)

    def _with(self, sources: Sequence[Source]) -> tuple[str, Files[RetrievalData]]:
        """The source that these files are for, and its files once they have come."""
        by_source = self.kind_state.files
        shows_vectors = self.visit.view.search == "embeddings"
        if not sources:
            source = "embeddings" if shows_vectors else "upload"
            return source, by_source.get(source, RetrievalFiles())
        alone: Files[RetrievalData] = RetrievalFiles().adding(MAIN, sources)
        vectors = by_source.get("embeddings") if shows_vectors else None
        is_array = any(file.name.endswith((".npy", ".npz")) for file in sources)
        roles = None
        if is_array or not _data(alone):
            roles = as_vectors(sources, Limits.of_app())
        if roles:
            both = None
            if vectors and roles.keys() == {RetrievalRole.VECTORS}:
                both = _with_second_vectors(vectors, roles[RetrievalRole.VECTORS])
            return "embeddings", both or RetrievalFiles({role: tuple(some) for role, some in roles.items()})
        if vectors and len(sources) == 1:
            labelled = vectors.without(*vectors.of(RetrievalRole.LABELS)).adding(RetrievalRole.LABELS, sources)
            if _data(labelled):
                return "embeddings", labelled
        if "upload" in by_source:
            return "upload", _joined(_without_content(by_source["upload"]), sources, alone)
        return "upload", alone

    def role_uploader(self, label: str, source: str, role: RetrievalRole) -> None:
        """Draw an uploader for a file whose role the visitor states."""

        def receive(sources: tuple[Source, ...]) -> None:
            if role is RetrievalRole.VECTORS and is_ranked(glimpse(sources[0], Limits.of_app())):
                self.receive(sources)  # a run, dropped in the wrong place
            else:
                self._receive_as(source, role, sources)

        uploader(label, role, receive)

    def _receive_as(self, source: str, role: RetrievalRole, sources: tuple[Source, ...]) -> None:
        before = self.kind_state.files.get(source, RetrievalFiles())
        replaced = list(before.of(role))
        if role is RetrievalRole.VECTORS:
            both = _with_second_vectors(before, sources)
            if both:
                self._load(source, both, sources)
                return
            if replaced:
                replaced += before.of(RetrievalRole.BASELINE)
        elif role is RetrievalRole.QRELS:
            replaced += _judgments(before)
        files = before.without(*replaced).adding(role, sources)
        old_labels = files.of(_LABELS_OF.get(role, ""))
        if replaced and old_labels:  # they were for the vectors before, so they go if the new ones have their own
            without_them = files.without(*old_labels)
            if _data(without_them):
                files = without_them
        self.load(source, files)


def _judgments(files: Files[RetrievalData]) -> list[Source]:
    data = _data(files)
    return [file for file in files.all if files.role(file, data) == "judgments"]


def _joined(
    before: Files[RetrievalData], sources: Sequence[Source], alone: Files[RetrievalData]
) -> Files[RetrievalData]:
    """The earlier runs and judgments with new files, in the likeliest way that works."""
    judgments = _judgments(before)
    names = {source.name for source in sources}
    corrected = before.without(*(file for file in before.all if file.name in names)).adding(MAIN, sources)
    tries = [alone, before.adding(MAIN, sources)]
    if len(sources) == 1:
        tries.append(before.without(*judgments).adding(RetrievalRole.QRELS, sources))
    tries.append(corrected)
    if len(before.all) > 1:  # the latest file may be the first half of another collection
        latest = max(before.all, key=lambda file: file.serial)
        tries.append(RetrievalFiles().adding(MAIN, [latest, *sources]))
    best = _best(tries)
    if best:
        return best
    return corrected if _data(before) is None or judgments else alone
