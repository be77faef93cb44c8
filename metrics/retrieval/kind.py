"""The declaration of retrieval."""

import re

from ..core.limits import Limits
from ..kind import Kind
from ..present.summary import Summary
from ..tables.forms import Content, TextContent, as_table, glimpse
from ..tables.json_files import JsonDocument
from ..tables.source import Source
from .embeddings import Embeddings
from .evaluation import RetrievalSettings
from .hits import RetrievalData
from .packing import link_format, pack_retrieval, unpack_retrieval
from .read.files import RetrievalFiles
from .read.lists import lists_of_json
from .read.vectors import names_vectors
from .runs import Run
from .summary.comparison import RetrievalComparison
from .summary.overview import RetrievalSummary


def is_ranked(content: Content | None) -> bool:
    """Whether the content is a TREC run, or JSON with a list of predictions for each label."""
    if isinstance(content, TextContent):
        return bool(re.match(rb"\s*+\S++[ \t]++Q0[ \t]", content.content))
    return isinstance(content, JsonDocument) and lists_of_json(content) is not None


def _recognises(source: Source, limits: Limits) -> bool:
    """Whether the file starts as rankings do, or as a table whose columns are named as a vector's."""
    content = glimpse(source, limits)
    if content is None:
        return False
    return is_ranked(content) or names_vectors(as_table(content, limits))


def _summarise(data: RetrievalData) -> Summary:
    settings = RetrievalSettings(explained=True)
    if len(data.runs) > 1:
        return RetrievalComparison(data, settings)
    return RetrievalSummary(data.runs[0], settings)


def _weigh(data: RetrievalData) -> float:
    """An estimate in bytes, with room for each query's measures and top hits."""
    size = data.texts.nbytes + data.image_store.nbytes
    for run in data.runs:
        size += len(run.queries) * (1000 + 48 * min(run.depth, 100))
        if isinstance(run, Embeddings):
            size += sum(side.values.nbytes for side in (run.own, run.other) if side)
        elif isinstance(run, Run):
            size += 2 * run.ranked.estimated_size()
    return size


RETRIEVAL = Kind(
    key="runs",  # stored in links, so it cannot change
    holds="search results",
    shares="the rankings or vectors, with their ids, labels and judgments",
    page="retrieval",
    command="retrieval",
    recognises=_recognises,
    files=RetrievalFiles,
    summarise=_summarise,
    pack=pack_retrieval,
    unpack=unpack_retrieval,
    weigh=_weigh,
    format_of=link_format,
    notes=lambda data: [note for run in data.runs for note in run.notes],
)
