"""The sidebar for retrieval, and the rankings that it leads to."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from metrics import samples
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.memo import remembered
from metrics.kind import MAIN, Files
from metrics.retrieval.embeddings import DISTANCES, Embeddings
from metrics.retrieval.evaluation import Settings, survey
from metrics.retrieval.hits import Rankings, Search
from metrics.retrieval.kind import SEARCH
from metrics.retrieval.lists import random_lists
from metrics.retrieval.read.files import Role, SearchFiles
from metrics.retrieval.runs import Run
from metrics.tables.source import Source
from ui.share.parcel import Parcel
from ui.shell import controls, memory, show
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader
from ui.shell.view import SEARCH_SOURCES, View
from ui.shell.visit import Visit

_TYPED = "cat (4): cat, dog, cat, cat, fox\ndog (3): fox, dog, cat, dog, cat\nfox (2): fox, fox, dog, cat, dog"


def _grades() -> None:
    with st.container(horizontal=True, wrap=False):
        controls.number("Minimum grade", "min_grade", step=1.0, format="%g")
        controls.number("Junk grade", "junk_grade", step=1.0, format="%g", placeholder="None")
    st.toggle("Take out a query's own id", **controls.setting("exclude_self"))
    st.toggle("Skip queries missing from the run", **controls.setting("skip_missing"))


@remembered(keep=1)
def _generated(visit: Visit, queries: int, length: int, quality: float, seed: int) -> Search:
    search = Search((random_lists(queries, length, quality, seed),))
    return memory.claim(search, SEARCH.weigh(search))


def _typed(text: str) -> SearchFiles:
    return SearchFiles({Role.TYPED: (Source("The typed lists", text.encode()),)})


_LABELS_OF = {Role.VECTORS: Role.LABELS, Role.GALLERY: Role.GALLERY_LABELS}


def _first_that_works(tries: Iterable[Files[Search]]) -> Files[Search] | None:
    return next((files for files in tries if _data(files)), None)


def _data(files: Files[Search]) -> Search | None:
    return None if not files.all or isinstance(result := outcome(SEARCH, files), InputError) else result


class SearchPicker(Picker[Search]):
    kind, sources = SEARCH, SEARCH_SOURCES

    def opening(self) -> Search:
        return Search((samples.image_search(self.visit.view.distance),))

    def switch(self, source: str) -> None:
        short, view = ("example", "typed"), self.visit.view
        self.visit.change(k=3 if source in short else View.k if view.search in short else view.k)
        super().switch(source)

    def given(self, source: str) -> Search | None:
        view = self.visit.view
        if source == "images":
            show.text(f"Each picture searches for the others by its pixels. Data: {samples.DIGITS_CREDIT}", "small")
            return self.opening()
        if source == "example":
            return Search((samples.worked_lists(),))
        if source != "generated":
            return self._own(source)
        with st.container(horizontal=True, wrap=False):
            controls.number("Queries", "queries")
            controls.number("List length", "length")
        controls.slider("Quality", "quality", step=0.05)
        controls.number("Seed", "seed")
        return _generated(self.visit, view.queries, view.length, view.quality, view.seed)

    def _own(self, source: str) -> Search | None:
        held = self.held.files
        if source == "typed":
            text = held.setdefault(source, _typed(_TYPED)).all[0].data.decode()
            tie = controls.held("typed", text, lambda text: held.update(typed=_typed(text)))
            help = "In brackets, if you know it: how many relevant items exist. JSON works too."
            st.text_area("A query's class, then the classes retrieved", height=150, help=help, **tie)
        elif files := held.get(source):
            self.loaded(source, self.read(files))
            with st.expander("More about the files"):
                controls.encoding(
                    "search_encoding", files.encoding, lambda name: held.update({source: replace(files, encoding=name)})
                )
        else:
            return None
        if isinstance(result := self.read(held[source]), InputError):
            raise InputError(result.note)
        return result

    def receive(self, sources: tuple[Source, ...]) -> None:
        arrays = sorted((file for file in sources if file.name.endswith((".npy", ".npz"))), key=lambda f: -len(f.data))
        if arrays and len(sources) <= 2:
            labels = tuple(file for file in sources if file is not arrays[0])
            return self.load("embeddings", SearchFiles({Role.VECTORS: (arrays[0],), Role.LABELS: labels}))
        files: Files[Search] = SearchFiles().adding(MAIN, sources)
        if before := self.held.files.get("upload"):
            search = _data(before)
            judgments = [file for file in before.all if before.role(file, search) == "judgments"]
            namesakes = [file for file in before.all if file.name in {source.name for source in sources}]
            more = before.adding(MAIN, sources)
            tries = [files, more, before.without(*namesakes).adding(MAIN, sources)]  # a new set; one more; a correction
            tries.insert(2, before.without(*judgments).adding(Role.QRELS, sources) if len(sources) == 1 else more)
            files = _first_that_works(tries) or (tries[-1] if search is None or judgments else files)
        return self.load("upload", files)

    def _uploader(self, label: str, source: str, role: Role) -> None:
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

        uploader(label, role, receive)

    def more(self, data: Search) -> None:
        with st.container():
            if isinstance(data.runs[0], Embeddings):
                controls.select("Similarity", DISTANCES, controls.setting("distance"))
            elif isinstance(data.runs[0], Run):
                _grades()
            st.toggle("Skip queries with nothing relevant", **controls.setting("skip_empty"))
        if self.visit.view.search == "embeddings":
            self._uploader("Vectors: .npy, .npz, CSV or Parquet", "embeddings", Role.VECTORS)
            self._uploader("Their labels, if in a separate file", "embeddings", Role.LABELS)
            with st.expander("Search a separate gallery"):
                self._uploader("Gallery vectors", "embeddings", Role.GALLERY)
                self._uploader("Gallery labels", "embeddings", Role.GALLERY_LABELS)
            show.text(f"The limit is {Limits.of_app().pairs:,} pairs of query and gallery item.", "small")
        else:
            self.uploader("Upload runs with judgments, or label lists")
            with st.expander("Files: help and more"):
                show.text("TREC, BEIR, MS MARCO, JSON, CSV or Parquet. Drop a run and its judgments at once.", "small")
                self._uploader("Judgments, if not recognised", "upload", Role.QRELS)
                button("Use embeddings instead", self.switch, "embeddings", type="tertiary")


def pick_search(page: Page) -> tuple[Search, Parcel]:
    """The rankings, and what a link to a page that shows them must carry."""
    picker, distance = SearchPicker(page), page.view.distance
    search, is_own = picker.pick()
    parcel = Parcel(SEARCH, search) if is_own else Parcel()
    if not isinstance(vectors := search.runs[0], Embeddings) or vectors.distance == distance:
        return search, parcel
    try:
        return Search((vectors.at_distance(distance),)), parcel
    except InputError as error:
        with page.messages:
            show.callout(error.note, "error")
            show.text("Meanwhile, this page shows a sample.", "small")
        return picker.opening(), Parcel()


def unusual_rules(page: Page, search: Search) -> None:
    view, is_run = page.view, isinstance(search.runs[0], Run)
    titles = {
        "min_grade": is_run and f"a minimum grade of {view.min_grade:g}",
        "junk_grade": is_run and f"a junk grade of {view.junk_grade or 0:g}",
        "exclude_self": is_run and "a query's own id taken out",
        "skip_missing": is_run and "missing queries skipped",
        "skip_empty": "queries with nothing relevant skipped",
        "distance": isinstance(search.runs[0], Embeddings)
        and len(search.runs) == 1
        and f"similarity: {DISTANCES[view.distance]}",
    }
    changed = {
        name: title
        for name, title in titles.items()
        if isinstance(title, str) and getattr(view, name) != getattr(View, name)
    }
    show.unusual(
        list(changed.values()), partial(page.visit.change, **{name: getattr(View, name) for name in changed}), "rules"
    )


def rank(page: Page, runs: Iterable[Rankings], settings: Settings) -> None:
    """Do the long part now, with a progress bar. Everything else is then read from what it keeps."""
    bar = page.messages.empty()
    for run in runs:
        large = len(run.queries) * run.depth > 5e6
        survey(run, settings, (lambda share: bar.progress(share, "Ranking")) if large else None)
    bar.empty()
