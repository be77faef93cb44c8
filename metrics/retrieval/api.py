"""The Python entry points for retrieval."""

import re
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import polars as pl
from numpy.typing import ArrayLike

from ..core.arrays import numbers, shaped
from ..core.doubts import AsIs, Doubt, ask
from ..core.errors import InputError
from ..core.indexes import check_indexes
from ..core.notes import Fix, spelled
from ..core.text import ap_text, listing
from ..present.result import ResultSource
from ..present.summary import Summary
from ..tables.table import Table
from .embeddings import Embeddings, Vectors
from .evaluation import DEFAULT_K, RetrievalResult, RetrievalSettings, check_cuts, evaluate
from .hits import Rankings, RelevanceRules, RetrievalData
from .ids import holds_sets, lists_of_ids
from .judging import Question, to_judge_table
from .lists import as_list, label_lists
from .measures import cuts_of
from .options import ChunkMap, RunOptions
from .read.extras import chunk_map_of, filled_in, query_columns_of
from .read.layouts import judged_runs, plain_table, table_of
from .read.pairs import PairColumns
from .settling import with_options
from .summary.comparison import RetrievalComparison
from .summary.overview import RetrievalSummary
from .summary.segments import QuerySegments


def evaluate_lists(
    predictions: Iterable[Iterable[object]],
    labels: Iterable[object],
    *,
    k: int | Iterable[int] = DEFAULT_K,
    relevant: ArrayLike | None = None,
    convention: str = "trec",
    skip_empty: bool = False,
    chunk_separator: str | None = None,
    chunk_map: object = None,
    drop_repeats: bool = False,
    baseline: object = None,
    measure: str = "map",
    as_is: bool = False,
) -> RetrievalResult:
    """Compute retrieval measures for lists of retrieved classes or ids.

    Parameters
    ----------
    predictions : iterable of iterables
        For each query, the classes or ids that were retrieved, the best first.
    labels : iterable
        Each query's class: an item is a hit when it has that class. A label that is itself a list or a set holds the
        query's relevant ids.
    k : int or iterable of int, default=(1, 5, 10)
        The ranks at which measures such as recall@k are cut.
    relevant : array-like of shape (n_queries,), optional
        With classes, how many relevant items exist for each query. Without it, recall and nDCG are undefined, and mAP
        is over the hits only.
    convention : {"trec", "min", "hits", "oxford", "interpolated", "levels"}, default="trec"
        How each query's AP is defined.
    skip_empty : bool, default=False
        Leave out the queries that have nothing relevant. Otherwise they score 0.
    chunk_separator : str, optional
        What separates a document's id from its chunk's. Each document then counts once, at its best chunk.
    chunk_map : path, DataFrame or dict, optional
        Each chunk's document, where its id does not say.
    drop_repeats : bool, default=False
        Count a document that repeats in a ranking once, at its best rank.
    baseline : optional
        Other predictions for the same queries, to compare with.
    measure : str, default="map"
        The measure of that comparison, such as ``"ndcg@10"``.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    RetrievalResult
        With ``mean`` (a dict), ``per_query`` (a DataFrame) and ``notes``; for classes, ``per_class`` and ``class_mean``
        too.

    Examples
    --------
    >>> evaluate_lists([["cat", "dog", "cat"]], ["cat"], k=1, relevant=[4]).mean["recall@1"]
    0.25
    >>> evaluate_lists([["d4", "d1"]], [{"d1", "d9"}]).mean["map"]
    0.25
    """
    settings = RetrievalSettings(convention, skip_empty=skip_empty)
    inputs = {"predictions": predictions, "labels": labels, "relevant": relevant}
    check_indexes(inputs, as_is, lambda **inputs: _headline(_lists(**inputs), settings))
    options = RunOptions(None, chunk_separator, AsIs(as_is), _chunk_map(chunk_map), drop_repeats)

    def read(given: object) -> Rankings:
        lists = _lists(given, labels, relevant)
        return _read_or_ask(lambda options: lists, options, settings)

    return _evaluate(read(predictions), k, settings, None if baseline is None else read(baseline), measure)


def _chunk_map(given: object) -> ChunkMap | None:
    if given is None:
        return None
    if isinstance(given, Mapping):
        given = pl.DataFrame({"chunk": list(map(str, given)), "document": list(map(str, given.values()))})
    return chunk_map_of(plain_table(given, "chunk_map"))


def _lists(predictions: object, labels: object, relevant: ArrayLike | None) -> Rankings:
    """Read the lists as ids if each label is a collection, and else as classes."""
    labels = as_list(labels, "The label lists: labels")
    if not holds_sets(labels):
        return label_lists(predictions, labels, relevant)
    if relevant is not None:
        raise InputError("labels holds each query's relevant ids, so relevant has nothing to add. Leave it out.")
    return lists_of_ids("The lists", predictions, labels)


def _headline(rankings: Rankings, settings: RetrievalSettings) -> str:
    return f"mAP {ap_text(evaluate(rankings, settings).mean['map'])}"


def _read_or_ask(read: Callable[[RunOptions], Rankings], options: RunOptions, settings: RetrievalSettings) -> Rankings:
    """Read the rankings. If that leaves a doubt, raise it, with the mAP that each answer would give."""

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        answered = replace(options, **options.changes_for(choice))
        return _headline(with_options(read(answered), answered), settings)

    rankings = with_options(read(options), options)
    ask(rankings.notes, headline_with)
    return rankings


def evaluate_run(
    run: object,
    qrels: object,
    *,
    k: int | Iterable[int] = DEFAULT_K,
    convention: str = "trec",
    min_grade: float = 1,
    junk_grade: float | None = None,
    skip_missing: bool = False,
    skip_empty: bool = False,
    exclude_self: bool = False,
    judged_only: bool = False,
    queries: object = None,
    by: str | None = None,
    rank_by: str | None = None,
    chunk_separator: str | None = None,
    chunk_map: object = None,
    drop_repeats: bool = False,
    baseline: object = None,
    measure: str = "map",
    as_is: bool = False,
) -> RetrievalResult:
    """Compute retrieval measures for a run and its relevance judgments.

    Parameters
    ----------
    run : path, DataFrame or dict
        The retrieved documents, as in ``{query: {doc: score}}``.
    qrels : path, DataFrame or dict
        The judgments, as in ``{query: {doc: grade}}``.
    k : int or iterable of int, default=(1, 5, 10)
        The ranks at which measures such as recall@k are cut.
    convention : {"trec", "min", "hits", "oxford", "interpolated", "levels"}, default="trec"
        How each query's AP is defined.
    min_grade : float, default=1
        A document is relevant from this grade up.
    junk_grade : float, optional
        Documents of this grade are taken out before counting.
    skip_missing : bool, default=False
        Leave out the judged queries that are missing from the run. Otherwise they score 0.
    skip_empty : bool, default=False
        Leave out the queries that have nothing relevant. Otherwise they score 0.
    exclude_self : bool, default=False
        Take out the document whose id is the query's before counting.
    judged_only : bool, default=False
        Take the unjudged results out of the ranking, as trec_eval's ``-J`` does.
    queries : path or DataFrame, optional
        A table of the queries, with their ids and the column ``by``.
    by : str, optional
        The column whose segments are each scored too.
    rank_by : {"score", "distance", "rank"}, optional
        What orders the run. By default, this is worked out from its columns.
    chunk_separator : str, optional
        What separates a document's id from its chunk's. Each document then counts once, at its best chunk.
    chunk_map : path, DataFrame or dict, optional
        Each chunk's document, where its id does not say.
    drop_repeats : bool, default=False
        Count a document that repeats in a ranking once, at its best rank.
    baseline : optional
        Another run, in any of the same forms, to compare with.
    measure : str, default="map"
        The measure of that comparison, such as ``"ndcg@10"``.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    RetrievalResult
        With ``mean`` (a dict), ``per_query`` and ``to_judge`` (DataFrames), ``notes``, and any ``comparison`` and
        ``groups``.

    Examples
    --------
    >>> evaluate_run({"q": {"a": 0.9, "b": 0.5}}, {"q": {"b": 1}}).mean["map"]
    0.5
    """
    qrels_table = table_of(qrels, "qrels")
    if isinstance(qrels_table, Table):
        qrels_table = filled_in(qrels_table)

    def read(run_table: Table | PairColumns, options: RunOptions) -> Rankings:
        rankings, *others = judged_runs([run_table], qrels_table, lambda name: options)
        if others:
            systems = listing(one.name for one in (rankings, *others))
            raise InputError(f"The run holds several systems: {systems}. Give the rows of one at a time.")
        return rankings

    settings = RetrievalSettings(
        convention,
        rules=RelevanceRules(min_grade, junk_grade, exclude_self, judged_only),
        skip_missing=skip_missing,
        skip_empty=skip_empty,
    )
    options = RunOptions(rank_by, chunk_separator, AsIs(as_is), _chunk_map(chunk_map), drop_repeats)
    rankings = _read_or_ask(partial(read, table_of(run, "run")), options, settings)
    other = None
    if baseline is not None:
        other = _read_or_ask(partial(read, table_of(baseline, "baseline")), options, settings)
    result = _evaluate(rankings, k, settings, other, measure)
    if by is None:
        return result
    columns = pl.DataFrame() if queries is None else query_columns_of(plain_table(queries, "queries"))
    by_segment = QuerySegments(rankings, replace(settings, cuts=check_cuts(k)), query_columns=columns, by=by)
    return replace(result, groups=by_segment.numbers()["groups"])


def evaluate_embeddings(
    embeddings: ArrayLike,
    labels: ArrayLike,
    *,
    k: int | Iterable[int] = DEFAULT_K,
    gallery: ArrayLike | None = None,
    gallery_labels: ArrayLike | None = None,
    cameras: ArrayLike | None = None,
    gallery_cameras: ArrayLike | None = None,
    distance: str = "cosine",
    convention: str = "trec",
    skip_empty: bool = False,
    as_is: bool = False,
) -> RetrievalResult:
    """Compute retrieval measures for vectors with classes: leave-one-out, or against a gallery.

    Equal similarities keep gallery order.

    Parameters
    ----------
    embeddings : array-like of shape (n_queries, n_features)
        The queries' vectors. Without a gallery, each is searched for among all the others.
    labels : array-like of shape (n_queries,)
        Each query's class. A result is a hit when it has that class.
    k : int or iterable of int, default=(1, 5, 10)
        The ranks at which measures such as recall@k are cut.
    gallery : array-like of shape (n_items, n_features), optional
        The vectors to search among.
    gallery_labels : array-like of shape (n_items,), optional
        Their classes. They are needed with a gallery.
    cameras : array-like of shape (n_queries,), optional
        Each query's camera. A result with the query's class and camera is taken out before counting, as in Market-1501.
    gallery_cameras : array-like of shape (n_items,), optional
        The camera of each vector in the gallery.
    distance : {"cosine", "euclidean", "dot"}, default="cosine"
        How vectors are compared.
    convention : {"trec", "min", "hits", "oxford", "interpolated", "levels"}, default="trec"
        How each query's AP is defined.
    skip_empty : bool, default=False
        Leave out the queries that have nothing relevant. Otherwise they score 0.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    RetrievalResult
        With ``mean`` and ``class_mean`` (dicts), ``per_query`` and ``per_class`` (DataFrames), and ``notes``.

    Examples
    --------
    >>> evaluate_embeddings([[1, 0], [1, 1], [0, 1], [-1, 1]], ["a", "a", "b", "b"], k=1).mean["hit_rate@1"]
    0.75
    """
    if (gallery is None) != (gallery_labels is None):
        raise InputError("Give gallery and gallery_labels together, or neither.")
    if gallery is None and gallery_cameras is not None:
        raise InputError("gallery_cameras needs a gallery.")
    settings = RetrievalSettings(convention, skip_empty=skip_empty)
    own = {"embeddings": embeddings, "labels": labels, "cameras": cameras}
    other = {"gallery": gallery, "gallery_labels": gallery_labels, "gallery_cameras": gallery_cameras}

    def rankings(**changed: Any) -> Embeddings:
        given = own | other | changed
        searched = None if gallery is None else _vectors(given, *other)
        return Embeddings("embeddings", _vectors(given, *own), searched, distance)

    for inputs in (own, other):
        check_indexes(inputs, as_is, lambda **changed: _headline(rankings(**changed), settings))
    return _evaluate(rankings(), k, settings)


def _vectors(given: dict[str, Any], values: str, labels: str, cameras: str) -> Vectors:
    """Make vectors from the three arguments in ``given`` that have these names."""
    seen_by = None if given[cameras] is None else shaped(given[cameras], cameras)
    return Vectors(values, numbers(given[values], values, 2), shaped(given[labels], labels), cameras=seen_by)


def _app_query(rankings: Rankings, settings: RetrievalSettings) -> dict[str, object]:
    """The app's settings that give the same numbers."""
    query: dict[str, object] = {}
    if settings.cuts:
        query = {"map": settings.convention, "k": min(settings.cuts[-1], 1000), **asdict(settings.rules)}
    query["skip_missing"] = settings.skip_missing
    query["skip_empty"] = settings.skip_empty
    if isinstance(rankings, Embeddings):
        query["distance"] = rankings.distance
    return query


def _evaluate(
    rankings: Rankings,
    k: int | Iterable[int],
    settings: RetrievalSettings,
    baseline: Rankings | None = None,
    measure: str = "map",
) -> RetrievalResult:
    """Evaluate the rankings at the cuts ``k``, and return the result with its notes spelled and its source."""
    measure = measure.lower()
    settings = replace(settings, cuts=check_cuts((*cuts_of(measure), *check_cuts(k))))
    result = evaluate(rankings, settings)
    notes = [spelled(note) for note in result.notes]

    report_settings = replace(settings, cuts=settings.cuts or DEFAULT_K, explained=True)
    data = RetrievalData((rankings,), rankings.own_texts)
    summary: Callable[[], Summary] = partial(RetrievalSummary, rankings, report_settings)
    query = _app_query(rankings, settings)
    comparison = []
    if baseline is not None:
        if baseline.name == rankings.name:
            baseline = copy(baseline)
            baseline.name = "The baseline"
        data = RetrievalData((baseline, rankings), rankings.own_texts | baseline.own_texts)
        summary = partial(RetrievalComparison, data, report_settings, measure=measure)
        compared = RetrievalComparison(data, settings, measure=measure)
        comparison = compared.numbers()["comparison"]
        notes = [spelled(note) for note in compared.notes()]
        query |= {"kind": "search", "measure": re.sub(r"@\d+", "@k", measure)}
        for cut in cuts_of(measure):
            query["k"] = min(cut, 1000)
    question = Question(settings.rules, measure, data.runs[0].name)
    source = ResultSource(
        kind="runs",
        data=data,
        summary=summary,
        page="retrieval" if baseline is None else "compare",
        query=query,
        tables={"to_judge": partial(to_judge_table, data, question)},
    )
    return replace(result, notes=notes, source=source, comparison=comparison)
