"""The declaration of retrieval."""

import re

from ..core.limits import Limits
from ..kind import Kind
from ..present.summary import Summary
from ..tables.forms import Content, Text, as_table, glimpse
from ..tables.json_files import Document
from ..tables.source import Source
from .embeddings import Embeddings
from .evaluation import RetrievalSettings
from .hits import RetrievalData
from .packing import link_format, pack_search, unpack_search
from .read.files import RetrievalFiles
from .read.lists import lists_of_json
from .read.vectors import names_vectors
from .runs import Run
from .summary.comparison import RunsSummary
from .summary.overview import RetrievalSummary


def is_ranked(content: Content | None) -> bool:
    """A TREC run, or JSON with a list of predictions for each label."""
    if isinstance(content, Text):
        return bool(re.match(rb"\s*+\S++[ \t]++Q0[ \t]", content.content))
    return isinstance(content, Document) and lists_of_json(content) is not None


def _recognises(source: Source, limits: Limits) -> bool:
    """Or a table whose columns are named as a vector's."""
    if (content := glimpse(source, limits)) is None:
        return False
    return is_ranked(content) or names_vectors(as_table(content, limits))


def _summarise(search: RetrievalData) -> Summary:
    settings = RetrievalSettings(explained=True)
    return RunsSummary(search, settings) if len(search.runs) > 1 else RetrievalSummary(search.runs[0], settings)


def _weigh(search: RetrievalData) -> float:
    size = search.texts.nbytes + search.image_store.nbytes
    for run in search.runs:
        size += len(run.queries) * (1000 + 48 * min(run.depth, 100))
        if isinstance(run, Embeddings):
            size += sum(side.values.nbytes for side in (run.own, run.other) if side)
        elif isinstance(run, Run):
            size += 2 * run.ranked.estimated_size()
    return size


RETRIEVAL = Kind(
    "runs",
    "search results",
    "the rankings or vectors, with their ids, labels and judgments",
    "retrieval",
    "retrieval",
    _recognises,
    RetrievalFiles,
    _summarise,
    pack_search,
    unpack_search,
    _weigh,
    format_of=link_format,
    notes=lambda search: [note for run in search.runs for note in run.notes],
)
