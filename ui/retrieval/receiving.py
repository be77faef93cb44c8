"""Deciding what a visitor means by new files: another search, one more run, a correction, or texts and pictures."""

from collections.abc import Sequence

from metrics.core.doubts import doubts_among
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.kind import MAIN, Files
from metrics.retrieval.collection import is_judged, is_same_collection
from metrics.retrieval.hits import RetrievalData
from metrics.retrieval.kind import RETRIEVAL, is_ranked
from metrics.retrieval.read.files import CONTENT_ROLES, RetrievalFiles, RetrievalRole
from metrics.retrieval.read.sorting import as_vectors, sorted_out
from metrics.tables.forms import glimpse
from metrics.tables.source import Source
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader

_LABELS_OF = {RetrievalRole.VECTORS: RetrievalRole.LABELS, RetrievalRole.GALLERY: RetrievalRole.GALLERY_LABELS}


def _data(files: Files[RetrievalData]) -> RetrievalData | None:
    result = outcome(RETRIEVAL, files) if files.all else None
    return None if isinstance(result, InputError) else result


def _is_sound(files: Files[RetrievalData]) -> bool:
    search = _data(files)
    return search is not None and not doubts_among(RETRIEVAL.notes(search)) and all(map(is_judged, search.runs))


def _best(tries: Sequence[Files[RetrievalData]]) -> Files[RetrievalData] | None:
    """The first that is plainly right; or else the first that can be read at all."""
    return next(filter(_is_sound, tries), None) or next(filter(_data, tries), None)


def _without_exhibits(files: Files[RetrievalData]) -> Files[RetrievalData]:
    return files.without(*(file for role in CONTENT_ROLES for file in files.of(role)))


def _with_second_vectors(before: Files[RetrievalData], vectors: Sequence[Source]) -> Files[RetrievalData] | None:
    """New vectors beside the earlier ones, if they are another model's for the very same rows."""
    earlier = before.of(RetrievalRole.VECTORS)
    if len(vectors) != 1 or not earlier or earlier[0].name == vectors[0].name or before.of(RetrievalRole.GALLERY):
        return None
    both = before.without(*before.of(RetrievalRole.BASELINE)).adding(RetrievalRole.BASELINE, vectors)
    search = _data(both)
    if search is None or len(search.runs) != 2 or not is_same_collection(*search.runs):
        return None
    alone = _data(
        RetrievalFiles({RetrievalRole.VECTORS: tuple(vectors)})
    )  # with labels of its own, which must be the same too
    return both if alone is None or is_same_collection(search.runs[0], alone.runs[0]) else None


class Receiver(Picker[RetrievalData]):
    def receive(self, sources: tuple[Source, ...]) -> None:
        """Texts and pictures join whatever is loaded, and stay for as long as the collection is the same."""
        try:
            roles = sorted_out(sources, Limits.of_app())
            source, files = self._with(roles.pop(MAIN, []))
        except InputError as error:
            self.visit.link_faults = [error.note]
            return
        before = self.kind_state.files.get(source, RetrievalFiles())
        with_old = only_new = _without_exhibits(files)
        outdated = self._outdated(only_new)
        for role in CONTENT_ROLES:
            new = roles.get(role, [])
            is_replaced = role in roles and role != RetrievalRole.PICTURES
            old = [] if is_replaced else [file for file in before.of(role) if file not in outdated]
            with_old = with_old.adding(role, [*old, *new])
            only_new = only_new.adding(role, new)
        self._load(source, next(filter(_data, [with_old, only_new]), with_old), sources)

    def _outdated(self, files: Files[RetrievalData]) -> list[Source]:
        """The files that were last on screen, if these are of another collection, which may use the same ids."""
        search, last, shown = _data(files), self.kind_state.last, self.kind_state.working
        if search is None or last is None or shown is None or is_same_collection(last[1].runs[0], search.runs[0]):
            return []
        return shown.all

    def _load(self, source: str, files: Files[RetrievalData], new: Sequence[Source]) -> None:
        """A corrected run or a second set of vectors is shown, or else it would seem to change nothing."""
        before = self.kind_state.files.get(source, RetrievalFiles())
        self.load(source, files)
        is_namesake = any(old.name == one.name for old in before.of(MAIN) for one in new)
        if is_namesake or set(new) & set(files.of(RetrievalRole.BASELINE)):
            earlier, search = _data(before), _data(files)
            if earlier and search and (len(search.runs) > len(earlier.runs) or not is_namesake):
                self.visit.change(run=search.runs[-1].name)

    def _with(self, sources: Sequence[Source]) -> tuple[str, Files[RetrievalData]]:
        """The source that these files are for, and its files once they have come."""
        kind_state = self.kind_state.files
        shows_vectors = self.visit.view.search == "embeddings"
        if not sources:
            source = "embeddings" if shows_vectors else "upload"
            return source, kind_state.get(source, RetrievalFiles())
        alone: Files[RetrievalData] = RetrievalFiles().adding(MAIN, sources)
        vectors = kind_state.get("embeddings") if shows_vectors else None
        is_array = any(file.name.endswith((".npy", ".npz")) for file in sources)
        roles = as_vectors(sources, Limits.of_app()) if is_array or not _data(alone) else None
        if roles:
            both = (
                vectors
                and roles.keys() == {RetrievalRole.VECTORS}
                and _with_second_vectors(vectors, roles[RetrievalRole.VECTORS])
            )
            return "embeddings", both or RetrievalFiles({role: tuple(some) for role, some in roles.items()})
        if vectors and len(sources) == 1:
            labelled = vectors.without(*vectors.of(RetrievalRole.LABELS)).adding(RetrievalRole.LABELS, sources)
            if _data(labelled):
                return "embeddings", labelled
        return "upload", _joined(
            _without_exhibits(kind_state["upload"]), sources, alone
        ) if "upload" in kind_state else alone

    def role_uploader(self, label: str, source: str, role: RetrievalRole) -> None:
        def receive(sources: tuple[Source, ...]) -> None:
            before = self.kind_state.files.get(source, RetrievalFiles())
            both = _with_second_vectors(before, sources) if role is RetrievalRole.VECTORS else None
            if both:
                self._load(source, both, sources)
                return
            same = list(before.of(role))
            same += _judgments(before) if role is RetrievalRole.QRELS else []
            same += before.of(RetrievalRole.BASELINE) if role is RetrievalRole.VECTORS and same else ()
            files = before.without(*same).adding(role, sources)
            labels = files.of(_LABELS_OF.get(role, ""))
            if same and labels:  # which were for the vectors before
                files = next(filter(_data, [files.without(*labels)]), files)
            self.load(source, files)

        def anything(sources: tuple[Source, ...]) -> None:
            is_run = role is RetrievalRole.VECTORS and is_ranked(glimpse(sources[0], Limits.of_app()))
            (self.receive if is_run else receive)(sources)

        uploader(label, role, anything)


def _judgments(files: Files[RetrievalData]) -> list[Source]:
    search = _data(files)
    return [file for file in files.all if files.role(file, search) == "judgments"]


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
    return _best(tries) or (corrected if _data(before) is None or judgments else alone)
