"""Deciding what a visitor means by new files: another search, one more run, a correction, or texts and pictures."""

from collections.abc import Iterable, Sequence

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.kind import MAIN, Files
from metrics.retrieval.hits import Search
from metrics.retrieval.kind import SEARCH, is_ranked
from metrics.retrieval.read.files import EXHIBITS, Role, SearchFiles
from metrics.retrieval.read.sorting import as_vectors, sorted_out
from metrics.tables.forms import glimpse
from metrics.tables.source import Source
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader

_LABELS_OF = {Role.VECTORS: Role.LABELS, Role.GALLERY: Role.GALLERY_LABELS}


def _first_that_works(tries: Iterable[Files[Search]]) -> Files[Search] | None:
    return next((files for files in tries if _data(files)), None)


def _data(files: Files[Search]) -> Search | None:
    return None if not files.all or isinstance(result := outcome(SEARCH, files), InputError) else result


class Receiver(Picker[Search]):
    def receive(self, sources: tuple[Source, ...]) -> None:
        """Texts and pictures join whatever is loaded, and stay when the rankings are replaced, if they still fit."""
        try:
            roles = sorted_out(sources, Limits.of_app())
            source, files = self._with(roles.pop(MAIN, []))
        except InputError as error:
            self.visit.link_faults = [error.note]
            return
        before = self.held.files.get(source, SearchFiles())
        bare = files.without(*(file for role in EXHIBITS for file in files.of(role)))
        tries = [bare, bare]
        for role in EXHIBITS:
            new, old = roles.get(role, []), () if role in roles and role != Role.PICTURES else before.of(role)
            tries = [tries[0].adding(role, [*old, *new]), tries[1].adding(role, new)]
        self.load(source, files := _first_that_works(tries) or tries[0])
        is_namesake = any(old.name == new.name for old in before.of(MAIN) for new in sources)
        earlier, search = (_data(before), _data(files)) if is_namesake else (None, None)
        if earlier and search and len(search.runs) > len(earlier.runs):
            self.visit.change(run=search.runs[-1].name)  # or else a corrected run would seem to change nothing

    def _with(self, sources: Sequence[Source]) -> tuple[str, Files[Search]]:
        """The source that these files are for, and its files once they have come."""
        held, is_vectors = self.held.files, self.visit.view.search == "embeddings"
        if not sources:
            source = "embeddings" if is_vectors else "upload"
            return source, held.get(source, SearchFiles())
        files: Files[Search] = SearchFiles().adding(MAIN, sources)
        is_array = any(file.name.endswith((".npy", ".npz")) for file in sources)
        if (is_array or not _data(files)) and (roles := as_vectors(sources, Limits.of_app())):
            return "embeddings", SearchFiles({role: tuple(some) for role, some in roles.items()})
        if is_vectors and len(sources) == 1 and (vectors := held.get("embeddings")):
            labelled = vectors.without(*vectors.of(Role.LABELS)).adding(Role.LABELS, sources)
            if _data(labelled):
                return "embeddings", labelled
        if before := held.get("upload"):
            before = before.without(*(file for role in EXHIBITS for file in before.of(role)))
            search = _data(before)
            judgments = [file for file in before.all if before.role(file, search) == "judgments"]
            namesakes = [file for file in before.all if file.name in {source.name for source in sources}]
            more = before.adding(MAIN, sources)
            tries = [files, more, before.without(*namesakes).adding(MAIN, sources)]  # a new set; one more; a correction
            tries.insert(2, before.without(*judgments).adding(Role.QRELS, sources) if len(sources) == 1 else more)
            files = _first_that_works(tries) or (tries[-1] if search is None or judgments else files)
        return "upload", files

    def role_uploader(self, label: str, source: str, role: Role) -> None:
        def receive(sources: tuple[Source, ...]) -> None:
            before = self.held.files.get(source, SearchFiles())
            search = _data(before)
            same = [
                file
                for file in before.all
                if file in before.of(role) or (role is Role.QRELS and before.role(file, search) == "judgments")
            ]
            files = before.without(*same).adding(role, sources)
            if same and (labels := files.of(_LABELS_OF.get(role, ""))):  # which were for the vectors before
                files = _first_that_works([files.without(*labels)]) or files
            self.load(source, files)

        def anything(sources: tuple[Source, ...]) -> None:
            is_run = role is Role.VECTORS and is_ranked(glimpse(sources[0], Limits.of_app()))
            (self.receive if is_run else receive)(sources)

        uploader(label, role, anything)
