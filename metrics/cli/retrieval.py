"""``ap-explorer retrieval`` and ``ap-explorer embeddings``."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError
from ..kind import MAIN
from ..retrieval.embeddings import DISTANCES
from ..retrieval.evaluation import DEFAULT_K, Settings, check_cuts, survey
from ..retrieval.hits import Rules, Search
from ..retrieval.kind import SEARCH
from ..retrieval.measures import CONVENTIONS
from ..retrieval.read.files import Role, SearchFiles
from ..retrieval.runs import Run
from ..retrieval.summary import SearchSummary
from ..tables.source import Source
from . import output

Cuts = Annotated[
    list[int] | None, typer.Option("-k", metavar="K", help="A cut. Repeat for several; 1, 5 and 10 by default.")
]
Convention = Annotated[str, typer.Option(metavar="|".join(CONVENTIONS), help="What a query's AP is.")]
SkipEmpty = Annotated[bool, typer.Option("--skip-empty", help="Leave out queries with nothing relevant.")]


def _read(paths: Mapping[str, Path | None], encoding: str | None, distance: str = "cosine") -> Search:
    sources = {role: (Source.of_path(path),) for role, path in paths.items() if path is not None}
    return output.read(SEARCH, SearchFiles(sources, encoding, distance))


def retrieval(
    file: Annotated[Path, typer.Argument(help="A run, label lists, or a table of query, score and label.")],
    qrels: Annotated[Path | None, typer.Option(metavar="FILE", help="The run's judgments.")] = None,
    k: Cuts = None,
    convention: Convention = "trec",
    min_grade: Annotated[float, typer.Option(metavar="G", help="The lowest grade that is relevant.")] = 1,
    junk_grade: Annotated[float | None, typer.Option(metavar="G", help="A grade to take out of the ranking.")] = None,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out judged queries that the run lacks.")
    ] = False,
    skip_empty: SkipEmpty = False,
    exclude_self: Annotated[
        bool, typer.Option("--exclude-self", help="Take out the document with the query's id.")
    ] = False,
    encoding: output.Encoding = None,
    interval: output.WithInterval = False,
    report: output.Report = None,
    as_json: output.AsJson = False,
) -> None:
    """mAP, recall@k and more, for a run with judgments or for label lists."""
    search = _read({MAIN: file, Role.QRELS: qrels}, encoding)
    rules = Rules(min_grade, junk_grade, exclude_self)
    if rules != Rules() and not isinstance(search.runs[0], Run):
        raise InputError(
            f"{file.name} holds label lists, which have no grades or ids. Leave out the options for those."
        )
    _show(search, k, Settings(convention, rules, skip_missing, skip_empty), interval, report, as_json)


def embeddings(
    file: Annotated[Path, typer.Argument(help="Vectors as rows: .npy, .npz, CSV or Parquet.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their classes, unless the file holds them.")
    ] = None,
    gallery: Annotated[Path | None, typer.Option(metavar="FILE", help="Vectors to search; else leave-one-out.")] = None,
    gallery_labels: Annotated[Path | None, typer.Option(metavar="FILE", help="The gallery's classes.")] = None,
    distance: Annotated[str, typer.Option(metavar="|".join(DISTANCES), help="How vectors are compared.")] = "cosine",
    k: Cuts = None,
    convention: Convention = "trec",
    skip_empty: SkipEmpty = False,
    encoding: output.Encoding = None,
    interval: output.WithInterval = False,
    report: output.Report = None,
    as_json: output.AsJson = False,
) -> None:
    """mAP, recall@k and more, for embeddings with class labels."""
    if gallery is None and gallery_labels is not None:
        raise InputError("The gallery's labels are given without its vectors (--gallery).")
    paths: dict[str, Path | None] = {
        Role.VECTORS: file,
        Role.LABELS: labels,
        Role.GALLERY: gallery,
        Role.GALLERY_LABELS: gallery_labels,
    }
    search = _read(paths, encoding, distance)
    _show(search, k, Settings(convention, skip_empty=skip_empty), interval, report, as_json)


def _show(
    search: Search, k: list[int] | None, settings: Settings, interval: bool, report: Path | None, as_json: bool
) -> None:
    settings = replace(settings, cuts=check_cuts(k or DEFAULT_K), explained=report is not None)
    with output.progress_bar("Ranking") as progress:
        survey(search.runs[0], settings, progress)
    output.deliver(SearchSummary(search.runs[0], settings, interval, others=search.runs[1:]), report, as_json)
