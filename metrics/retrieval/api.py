"""The Python entry points for retrieval."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from ..core.arrays import numbers, shaped
from ..core.doubts import AsIs, Doubt, ask
from ..core.errors import Fix, InputError, listing, spelled
from ..core.indexes import check_indexes
from ..core.text import ap_text
from ..present.result import Origin, with_origin
from .embeddings import Embeddings, Vectors
from .evaluation import DEFAULT_K, RetrievalResult, RetrievalSettings, check_cuts, evaluate
from .hits import Rankings, RelevanceRules, RetrievalData
from .ids import holds_sets, lists_of_ids
from .lists import as_list, label_lists
from .options import RunOptions
from .read.layouts import judged_runs, table_of
from .settling import with_options
from .summary.overview import RetrievalSummary


def evaluate_lists(
    predictions: Iterable[Iterable[object]],
    labels: Iterable[object],
    *,
    k: int | Iterable[int] = DEFAULT_K,
    relevant: ArrayLike | None = None,
    convention: str = "trec",
    skip_empty: bool = False,
    chunk_separator: str | None = None,
    as_is: bool = False,
) -> RetrievalResult:
    """Measures for lists of retrieved classes. An item is a hit when its class is the query's label.

    A label that is itself a list or a set holds the query's relevant ids, and ``predictions`` those retrieved.
    ``relevant`` is how many relevant items exist for each query; without it, recall and nDCG are undefined, and mAP
    is over the hits only.
    ``convention`` is ``trec``, ``min``, ``hits``, ``oxford``, ``interpolated`` or ``levels``.

    >>> evaluate_lists([["cat", "dog", "cat"]], ["cat"], k=1, relevant=[4]).mean["recall@1"]
    0.25
    >>> evaluate_lists([["d4", "d1"]], [{"d1", "d9"}]).mean["map"]
    0.25
    """
    settings = RetrievalSettings(convention, skip_empty=skip_empty)
    inputs = {"predictions": predictions, "labels": labels, "relevant": relevant}
    check_indexes(inputs, as_is, lambda **inputs: _headline(_lists(**inputs), settings))
    lists, options = _lists(predictions, labels, relevant), RunOptions(None, chunk_separator, AsIs(as_is))
    return _evaluate(_read_or_ask(lambda options: lists, options, settings), k, settings)


def _lists(predictions: object, labels: object, relevant: ArrayLike | None) -> Rankings:
    labels = as_list(labels, "The label lists: labels")
    if not holds_sets(labels):
        return label_lists(predictions, labels, relevant)
    if relevant is not None:
        raise InputError("labels holds each query's relevant ids, so relevant has nothing to add. Leave it out.")
    return lists_of_ids("The lists", predictions, labels)


def _headline(rankings: Rankings, settings: RetrievalSettings) -> str:
    return f"mAP {ap_text(evaluate(rankings, settings).mean['map'])}"


def _read_or_ask(read: Callable[[RunOptions], Rankings], options: RunOptions, settings: RetrievalSettings) -> Rankings:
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
    rank_by: str | None = None,
    chunk_separator: str | None = None,
    as_is: bool = False,
) -> RetrievalResult:
    """Measures for a run and its judgments: each a path, a DataFrame or ``{query: {doc: value}}``.

    A document is relevant from ``min_grade`` up. Those of ``junk_grade``, and with ``exclude_self``
    the one whose id is the query's, are taken out before counting. A judged query that is missing
    from the run, or has nothing relevant, scores 0 unless it is skipped.

    ``rank_by`` is ``score``, ``distance`` or ``rank``. With a ``chunk_separator``, each document counts once, at its
    best chunk. A run that has two readings raises an ``InputError`` that lists them, unless it is taken ``as_is``.

    >>> evaluate_run({"q": {"a": 0.9, "b": 0.5}}, {"q": {"b": 1}}).mean["map"]
    0.5
    """
    run_table, qrels_table = table_of(run, "run"), table_of(qrels, "qrels")

    def read(options: RunOptions) -> Rankings:
        rankings, *others = judged_runs([run_table], qrels_table, lambda name: options)
        if others:
            systems = listing(one.name for one in (rankings, *others))
            raise InputError(f"The run holds several systems: {systems}. Give the rows of one at a time.")
        return rankings

    settings = RetrievalSettings(
        convention, RelevanceRules(min_grade, junk_grade, exclude_self), skip_missing, skip_empty
    )
    return _evaluate(_read_or_ask(read, RunOptions(rank_by, chunk_separator, AsIs(as_is)), settings), k, settings)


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
    """Measures for vectors with classes: leave-one-out, or against a ``gallery``.

    ``distance`` is ``cosine``, ``euclidean`` or ``dot``. Equal similarities keep gallery order. With ``cameras``, a
    result with the query's class and camera is taken out before counting, as in Market-1501.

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
    """From the arguments of these three names."""
    seen_by = None if given[cameras] is None else shaped(given[cameras], cameras)
    return Vectors(values, numbers(given[values], values, 2), shaped(given[labels], labels), cameras=seen_by)


def _evaluate(rankings: Rankings, k: int | Iterable[int], settings: RetrievalSettings) -> RetrievalResult:
    settings = replace(settings, cuts=check_cuts(k))
    result = evaluate(rankings, settings)
    query = (
        {"map": settings.convention, "k": min(settings.cuts[-1], 1000), **asdict(settings.rules)}
        if settings.cuts
        else {}
    )
    query |= {"skip_missing": settings.skip_missing, "skip_empty": settings.skip_empty}
    query |= {"distance": rankings.distance} if isinstance(rankings, Embeddings) else {}
    summary = partial(RetrievalSummary, rankings, replace(settings, cuts=settings.cuts or DEFAULT_K, explained=True))
    origin = Origin("runs", RetrievalData((rankings,), rankings.own_texts), summary, "retrieval", query)
    return with_origin(replace(result, notes=list(map(spelled, result.notes))), origin)
