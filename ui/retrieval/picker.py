"""The sidebar for retrieval, and the rankings that it leads to."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from metrics import samples
from metrics.core.doubts import doubts_among
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.memo import memoize
from metrics.core.text import quoted
from metrics.retrieval.costs import DISTANCES
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.evaluation import RetrievalSettings, query_metrics
from metrics.retrieval.hits import Rankings, RetrievalData
from metrics.retrieval.judging import Judgment, judged_runs_of, with_judgments
from metrics.retrieval.kind import RETRIEVAL
from metrics.retrieval.lists import random_lists
from metrics.retrieval.read.files import RetrievalFiles, RetrievalRole
from metrics.retrieval.result_content import ResultContent
from metrics.retrieval.runs import Run
from metrics.retrieval.summary.comparison import RetrievalComparison
from metrics.retrieval.summary.overview import RetrievalSummary
from metrics.retrieval.summary.segments import QuerySegments
from metrics.retrieval.texts import Texts
from metrics.share_payload import SharePayload
from metrics.tables.source import Source
from ui.retrieval.receiving import Receiver
from ui.settings.retrieval import RETRIEVAL_SOURCES
from ui.settings.view import View
from ui.shell import controls, memory, show
from ui.shell.callbacks import button
from ui.shell.page import Page, Screen
from ui.shell.visit import Visit

_TYPED = "cat (4): cat, dog, cat, cat, fox\ndog (3): fox, dog, cat, dog, cat\nfox (2): fox, fox, dog, cat, dog"


def _grades() -> None:
    with st.container(horizontal=True, wrap=False):
        controls.number("Minimum grade", "min_grade", step=1.0, format="%g")
        controls.number("Junk grade", "junk_grade", step=1.0, format="%g", placeholder="None")
    st.toggle("Take out unjudged results", **controls.setting("judged_only"))
    st.toggle("Take out a query's own id", **controls.setting("exclude_self"))
    st.toggle("Skip queries missing from the run", **controls.setting("skip_missing"))


@memoize(keep=1)
def _generated(visit: Visit, queries: int, length: int, quality: float, seed: int) -> RetrievalData:
    data = RetrievalData((random_lists(queries, length, quality, seed),))
    return memory.claim(data, RETRIEVAL.weigh(data))


def _typed(text: str) -> RetrievalFiles:
    return RetrievalFiles({RetrievalRole.TYPED: (Source("The typed lists", text.encode()),)})


_MORE = {
    "upload": {
        RetrievalRole.QRELS: "Judgments, if not recognised",
        RetrievalRole.MORE_QRELS: "More judgments, to add to those",
        RetrievalRole.CHUNK_MAP: "Each chunk's document",
    },
    "embeddings": {
        RetrievalRole.BASELINE: "Other vectors for the same rows, to compare",
        RetrievalRole.CAMERAS: "Cameras, for re-identification",
        RetrievalRole.GALLERY: "Gallery vectors, to search among",
        RetrievalRole.GALLERY_LABELS: "Gallery labels",
        RetrievalRole.GALLERY_CAMERAS: "Gallery cameras",
        RetrievalRole.BASELINE_GALLERY: "The other vectors' gallery",
    },
}
_TEXTS = {
    RetrievalRole.QUERIES: "Queries' texts, if not recognised",
    RetrievalRole.CORPUS: "Documents' texts, if not recognised",
}


class RetrievalPicker(Receiver):
    """The sidebar for retrieval."""

    kind, sources = RETRIEVAL, RETRIEVAL_SOURCES

    def opening(self) -> RetrievalData:
        return RetrievalData((samples.image_search(self.visit.view.distance),), image_store=samples.image_store())

    def switch(self, source: str) -> None:
        """Go to another source. Short lists get a small k, which goes again when they do."""
        short = ("example", "typed")
        if source in short:
            self.visit.change(k=3)
        elif self.visit.view.search in short:
            self.visit.change(k=View.k)
        super().switch(source)

    def given(self, source: str) -> RetrievalData | None:
        view = self.visit.view
        if source == "images":
            show.text(f"Each image searches for the others by its pixels. Data: {samples.DIGITS_CREDIT}", "small")
            return self.opening()
        if source == "example":
            return RetrievalData((samples.worked_lists(),))
        if source != "generated":
            return self._own(source)
        with st.container(horizontal=True, wrap=False):
            controls.number("Queries", "queries")
            controls.number("List length", "length")
        controls.slider("Quality", "quality", step=0.05)
        controls.number("Seed", "seed")
        return _generated(self.visit, view.queries, view.length, view.quality, view.seed)

    def _own(self, source: str) -> RetrievalData | None:
        """Draw the controls for typed lists or uploaded files, and return their data if there is any."""
        by_source = self.kind_state.files
        if source == "typed":
            text = by_source.setdefault(source, _typed(_TYPED)).all[0].data.decode()
            binding = controls.bind("typed", text, lambda text: by_source.update(typed=_typed(text)))
            help = "In brackets, if you know it: how many relevant items exist. JSON works too."
            st.text_area("A query's class, then the classes retrieved", height=150, help=help, **binding)
        files = by_source.get(source)
        if not files:
            return None
        result = self.read(files)

        def set_encoding(name: str | None) -> None:
            by_source[source] = replace(files, encoding=name)

        if source != "typed":
            self.loaded(source, result)
            with st.expander("More about the files"):
                controls.encoding("search_encoding", files.encoding, set_encoding)
        if isinstance(result, InputError):
            raise InputError(result.note)
        if not doubts_among(RETRIEVAL.notes(result)):
            self.kind_state.working = files
        return result

    def more(self, data: RetrievalData) -> None:
        with st.container():
            if isinstance(data.runs[0], Embeddings):
                controls.select("Similarity", DISTANCES, controls.setting("distance"))
            elif isinstance(data.runs[0], Run):
                _grades()
            st.toggle("Skip queries with nothing relevant", **controls.setting("skip_empty"))
        source = "embeddings" if self.visit.view.search == "embeddings" else "upload"
        if source == "embeddings":
            self.role_uploader("Vectors: .npy, .npz, CSV or Parquet", source, RetrievalRole.VECTORS)
            self.role_uploader("Their labels, if in a separate file", source, RetrievalRole.LABELS)
            self.uploader("Images or texts, named as the rows are")
        else:
            self.uploader("Upload runs, judgments, vectors, texts or images")
        with st.expander("Files: help and more"):
            if source == "embeddings":
                show.text(f"The limit is {Limits.of_app().pairs:,} pairs of query and gallery item.", "small")
            else:
                show.text("TREC, BEIR, MS MARCO, JSON, CSV or Parquet, all at once or in turn.", "small")
                button("Use embeddings instead", self.switch, "embeddings", type="tertiary")
            self.uploader("A whole folder", folder=True)
            for role, label in (_MORE[source] | _TEXTS).items():
                self.role_uploader(label, source, role)


def collection_key(data: RetrievalData) -> Hashable:
    """What stays the same when another run or more judgments come for the same queries."""
    run = judged_runs_of(data)[0]
    first_judged = run.qrels["doc"].head(1).to_list()
    return hash(tuple(data.own_ids.get(one, one) for one in (*run.queries, *first_judged)))


def judgments_of(visit: Visit, data: RetrievalData) -> tuple[Judgment, ...]:
    """The visitor's own judgments for this data's collection, the latest last."""
    return visit.kind_state(RETRIEVAL).work.get(collection_key(data), ())


class PickedRetrieval(NamedTuple):
    """The data that a page works on."""

    data: RetrievalData
    """At the visitor's distance."""
    source: RetrievalData | None = None
    """As a link would hold it, if it is the visitor's own."""
    as_loaded: RetrievalData | None = None
    """Without the visitor's own judgments, if it is of runs that they can judge."""

    @property
    def result_content(self) -> ResultContent:
        return ResultContent(self.data.texts, self.data.image_store)


@memoize(keep=1)
def _at_distance(data: RetrievalData, distance: str) -> RetrievalData:
    runs = (run.at_distance(distance) if isinstance(run, Embeddings) else run for run in data.runs)
    return replace(data, runs=tuple(runs))


def pick_retrieval(page: Page) -> PickedRetrieval:
    """Draw the sidebar, and return its data, with any vectors ranked at the visitor's distance."""
    picker = RetrievalPicker(page)
    distance = page.view.distance
    data, is_own = picker.pick()
    first = data.runs[0]
    if is_own and all(isinstance(run, Run) for run in data.runs):
        judged = with_judgments(data, judgments_of(page.visit, data))
        return PickedRetrieval(judged, source=judged, as_loaded=data)
    source = data if is_own else None
    if not isinstance(first, Embeddings) or first.distance == distance:
        return PickedRetrieval(data, source)
    try:
        return PickedRetrieval(_at_distance(data, distance), source)
    except InputError as error:
        with page.messages:
            show.callout(error.note, "error")
            show.text("Meanwhile, this page shows a sample.", "small")
        return PickedRetrieval(picker.opening())


def screen(page: Page, summary: RetrievalSummary | RetrievalComparison, picked: PickedRetrieval) -> Screen:
    """What Share and the report may take. Texts leave only if the visitor has ticked them, or they came in a link."""
    data = picked.source
    if data is None:
        return Screen(summary)
    linked = page.visit.kind_state(RETRIEVAL).linked
    if linked is not None and linked in (data, picked.as_loaded):
        return Screen(summary, SharePayload(RETRIEVAL, data), {"run": page.view.run, "judging": False})
    by = summary.by if isinstance(summary, QuerySegments) else ""
    if data.query_columns.width:
        data = data.with_only_column(by)
    if isinstance(summary, RetrievalSummary) and len(data.runs) > 1:
        data = data.only(next(run for run in data.runs if run.name == summary.rankings.name))
    has_texts = bool(data.texts)
    names = {"run": "", "queries_by": by, "judging": False}
    carried = f"The queries' {quoted(by)} goes with it." if by else ""
    if has_texts and not page.visit.shares_texts:
        data = data.without_texts
        summary = replace(summary, result_content=replace(summary.result_content, texts=Texts()))
    return Screen(summary, SharePayload(RETRIEVAL, data), names, carried, has_texts=has_texts)


def unusual_rules(page: Page, data: RetrievalData) -> None:
    """Draw chips for the settings and answers that change this data's numbers, with buttons that reset them."""
    view = page.view
    titles = {}
    if isinstance(data.runs[0], Run):
        titles = {
            "min_grade": f"a minimum grade of {view.min_grade:g}",
            "junk_grade": f"a junk grade of {view.junk_grade or 0:g}",
            "judged_only": "unjudged results taken out",
            "exclude_self": "a query's own id taken out",
            "skip_missing": "missing queries skipped",
        }
    titles["skip_empty"] = "queries with nothing relevant skipped"
    if isinstance(data.runs[0], Embeddings) and data is not samples.image_runs():
        titles["distance"] = f"similarity: {DISTANCES[view.distance]}"
    defaults = {name: getattr(View, name) for name in titles if getattr(view, name) != getattr(View, name)}
    show.unusual([titles[name] for name in defaults], partial(page.visit.change, **defaults), "rules")
    _answers(page)


def _answers(page: Page) -> None:
    """What the visitor has said about each of their files."""
    kind_state = page.visit.kind_state(RETRIEVAL)
    source = page.view.search
    files = kind_state.files.get(source)
    if files is None or not page.screen.payload:
        return
    titles = []
    for file, own in files.answers.items():
        words = {
            "rank_by": f"ranked by {own.get('rank_by')}",
            "chunk_separator": "by document",
            "drop_repeats": "with each document once",
            "as_is": "as it stands",
        }
        titles += [f"{file} {words[name]}" for name in own]
    show.unusual(titles, lambda: kind_state.files.update({source: replace(files, answers={})}), "answers")


def rank(page: Page, runs: Iterable[Rankings], settings: RetrievalSettings) -> None:
    """Do the long part now, with a progress bar. Everything else is then read from what it keeps."""
    bar = page.messages.empty()
    for run in runs:
        if len(run.queries) * run.depth > 5e6:
            query_metrics(run, settings, lambda share: bar.progress(share, "Ranking"))
        else:
            query_metrics(run, settings, None)
    bar.empty()
