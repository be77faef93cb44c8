"""The Python entry points for retrieval."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from numpy.typing import ArrayLike

from ..core.arrays import numbers, shaped, warn_if_reordered
from ..core.errors import InputError, listing, spelled
from ..present.result import Origin, with_origin
from .embeddings import Embeddings, Vectors
from .evaluation import DEFAULT_K, Evaluation, Settings, check_cuts, evaluate
from .hits import Rankings, Rules, Search
from .ids import holds_sets, lists_of_ids
from .lists import as_list, label_lists
from .read.layouts import judged_runs, table_of
from .summary.overview import SearchSummary


def evaluate_lists(
    predictions: Iterable[Iterable[object]],
    labels: Iterable[object],
    *,
    k: int | Iterable[int] = DEFAULT_K,
    relevant: ArrayLike | None = None,
    convention: str = "trec",
    skip_empty: bool = False,
) -> Evaluation:
    """Measures for lists of retrieved classes. An item is a hit when its class is the query's label.

    A label that is itself a list or a set holds the query's relevant ids, and ``predictions`` those retrieved.
    ``relevant`` is how many relevant items exist for each query; by default, the hits in its list.
    ``convention`` is ``trec``, ``min``, ``hits``, ``oxford``, ``interpolated`` or ``levels``.

    >>> evaluate_lists([["cat", "dog", "cat"]], ["cat"], k=1, relevant=[4]).mean["recall@1"]
    0.25
    >>> evaluate_lists([["d4", "d1"]], [{"d1", "d9"}]).mean["map"]
    0.25
    """
    warn_if_reordered(predictions=predictions, labels=labels, relevant=relevant)
    settings, labels = Settings(convention, skip_empty=skip_empty), as_list(labels, "The label lists: labels")
    if not holds_sets(labels):
        return _evaluate(label_lists(predictions, labels, relevant), k, settings)
    if relevant is not None:
        raise InputError("labels holds each query's relevant ids, so relevant has nothing to add. Leave it out.")
    return _evaluate(lists_of_ids("The lists", predictions, labels), k, settings)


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
) -> Evaluation:
    """Measures for a run and its judgments: each a path, a DataFrame or ``{query: {doc: value}}``.

    A document is relevant from ``min_grade`` up. Those of ``junk_grade``, and with ``exclude_self``
    the one whose id is the query's, are taken out before counting. A judged query that is missing
    from the run, or has nothing relevant, scores 0 unless it is skipped.

    >>> evaluate_run({"q": {"a": 0.9, "b": 0.5}}, {"q": {"b": 1}}).mean["map"]
    0.5
    """
    rankings, *others = judged_runs([table_of(run, "run")], table_of(qrels, "qrels"))
    if others:
        systems = listing(one.name for one in (rankings, *others))
        raise InputError(f"The run holds several systems: {systems}. Give the rows of one at a time.")
    return _evaluate(
        rankings, k, Settings(convention, Rules(min_grade, junk_grade, exclude_self), skip_missing, skip_empty)
    )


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
) -> Evaluation:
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
    warn_if_reordered(embeddings=embeddings, labels=labels, cameras=cameras)
    warn_if_reordered(gallery=gallery, gallery_labels=gallery_labels, gallery_cameras=gallery_cameras)

    def side(name: str, prefix: str, values: ArrayLike, labels: ArrayLike, cameras: ArrayLike | None) -> Vectors:
        seen_by = None if cameras is None else shaped(cameras, f"{prefix}cameras")
        return Vectors(name, numbers(values, name, 2), shaped(labels, f"{prefix}labels"), cameras=seen_by)

    own, other = side("embeddings", "", embeddings, labels, cameras), None
    if gallery is not None and gallery_labels is not None:
        other = side("gallery", "gallery_", gallery, gallery_labels, gallery_cameras)
    return _evaluate(Embeddings("embeddings", own, other, distance), k, Settings(convention, skip_empty=skip_empty))


def _evaluate(rankings: Rankings, k: int | Iterable[int], settings: Settings) -> Evaluation:
    settings = replace(settings, cuts=check_cuts(k))
    result = evaluate(rankings, settings)
    query = (
        {"map": settings.convention, "k": min(settings.cuts[-1], 1000), **asdict(settings.rules)}
        if settings.cuts
        else {}
    )
    query |= {"skip_missing": settings.skip_missing, "skip_empty": settings.skip_empty}
    query |= {"distance": rankings.distance} if isinstance(rankings, Embeddings) else {}
    summary = partial(SearchSummary, rankings, replace(settings, cuts=settings.cuts or DEFAULT_K, explained=True))
    origin = Origin("runs", Search((rankings,), rankings.own_texts), summary, "retrieval", query)
    return with_origin(replace(result, notes=list(map(spelled, result.notes))), origin)
