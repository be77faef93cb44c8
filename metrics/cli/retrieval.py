"""``ap-explorer retrieval`` and ``ap-explorer embeddings``."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..core.doubts import MOST_CHOICES, AsIs, DoubtError
from ..core.errors import InputError
from ..core.notes import Option
from ..core.text import ap_text, listing, quoted
from ..kind import MAIN
from ..present.downloads import csv_bytes
from ..present.saving import CSV, write_file
from ..present.summary import CombinedSummary, Summary
from ..retrieval import measures
from ..retrieval.costs import DISTANCES
from ..retrieval.evaluation import DEFAULT_K, RetrievalSettings, check_cuts, evaluate, query_metrics
from ..retrieval.hits import RelevanceRules, RetrievalData
from ..retrieval.judging import Question, to_judge_table
from ..retrieval.kind import RETRIEVAL
from ..retrieval.measures import CONVENTIONS, cuts_of
from ..retrieval.options import RANK_BY, RunOptions
from ..retrieval.read.files import RetrievalFiles, RetrievalRole
from ..retrieval.result_content import ResultContent
from ..retrieval.runs import Run
from ..retrieval.summary.comparison import RetrievalComparison
from ..retrieval.summary.overview import RetrievalSummary
from ..retrieval.summary.segments import QuerySegments
from ..tables.source import Source
from ..tables.table import unique_names
from . import output
from .gate import Gate
from .per_file import for_one_file, value_for

Cuts = Annotated[
    list[int] | None,
    typer.Option(
        "-k",
        metavar="K",
        help="How many top results count, as in recall@k. Repeat for several; 1, 5 and 10 by default.",
    ),
]
Convention = Annotated[str, typer.Option(metavar="|".join(CONVENTIONS), help="How a query's AP is defined.")]
SkipEmpty = Annotated[bool, typer.Option("--skip-empty", help="Leave out queries with nothing relevant.")]
Measure = Annotated[str, typer.Option(metavar="KEY", help="The measure to compare on, such as ndcg@10.")]
Queries = Annotated[Path | None, typer.Option(metavar="FILE", help="The queries' texts.")]
Corpus = Annotated[Path | None, typer.Option(metavar="FILE", help="The documents' texts. It may be of any size.")]
Images = Annotated[Path | None, typer.Option(metavar="DIR", help="Images that are named as the ids are.")]

EmbedTexts = Annotated[
    bool, typer.Option("--embed-texts", help="Put the files' own texts in a report or Markdown, as ids too.")
]


def retrieval(
    files: Annotated[
        list[Path],
        typer.Argument(
            help="A run, label lists, or a table of query, score and label. Of several, the first is the baseline."
        ),
    ],
    qrels: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The run's judgments. Repeat it to add more.")
    ] = None,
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
    judged_only: Annotated[
        bool, typer.Option("--judged-only", help="Take out the unjudged results, as trec_eval -J does.")
    ] = False,
    rank_by: Annotated[
        list[str] | None, typer.Option(metavar="|".join(RANK_BY), help="What ranks a run. Add @FILE for one of two.")
    ] = None,
    chunk_separator: Annotated[
        list[str] | None, typer.Option(metavar="S", help="Count each document once, at its best chunk: ID{S}N.")
    ] = None,
    chunk_map: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of each chunk's document.")] = None,
    drop_repeats: Annotated[
        bool, typer.Option("--drop-repeats", help="Count a document that repeats once, at its best rank.")
    ] = False,
    to_judge: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write the unjudged pairs that matter most.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COL", help="Give each segment of this column of --queries.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A run to compare with, or one of the file's systems.")
    ] = None,
    measure: Measure = "map",
    queries: Queries = None,
    corpus: Corpus = None,
    images: Images = None,
    encoding: output.Encoding = None,
    as_is: output.AsItIs = False,
    interval: output.WithInterval = False,
    report: output.Report = None,
    embed_texts: EmbedTexts = False,
    embed_pictures: output.EmbedImages = False,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    require: output.Require = None,
    config: output.Config = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """mAP, recall@k and more, for runs or label lists."""
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if, require=require),
        band=interval,
        embeds_images=embed_pictures,
    )
    file = files[0]
    if baseline is None and len(files) > 1:
        baseline = file
    delivery.check(
        inputs=[config, *files, *(qrels or ()), baseline, queries, corpus, images, chunk_map],
        has_baseline=baseline is not None,
        more_outputs=[(to_judge, CSV)],
    )
    if chunk_map and chunk_separator:
        raise InputError("Give --chunk-map or --chunk-separator, but not both.")
    measure = measure.lower()
    rules = RelevanceRules(
        min_grade=min_grade, junk_grade=junk_grade, exclude_self=exclude_self, judged_only=judged_only
    )
    settings = _with_cuts(
        RetrievalSettings(convention, rules, skip_missing=skip_missing, skip_empty=skip_empty),
        k,
        measure,
        is_drawn=bool(report or figure),
        has_baseline=baseline is not None,
    )
    first_qrels = qrels[0] if qrels else None
    roles: dict[str, Path | None] = {RetrievalRole.QRELS: first_qrels, RetrievalRole.CHUNK_MAP: chunk_map}
    given = _files(roles, queries=queries, corpus=corpus, images=images, encoding=encoding, as_is=as_is)
    given = replace(
        given, reads_query_columns=by is not None, options=replace(given.options, drop_repeats=drop_repeats)
    )
    more_qrels = tuple(Source.of_path(path) for path in (qrels or [])[1:])
    given = replace(given, sources={**given.sources, RetrievalRole.MORE_QRELS: more_qrels})
    baseline_is_file = baseline is not None and baseline.exists()
    paths = files
    if baseline and baseline_is_file:
        others = list(files)
        if len(files) > 1 and baseline in files:
            others.remove(baseline)
        paths = [*others, baseline]
    data = _read_runs(given, paths, partial(_headline, settings, measure), rank_by=rank_by, separators=chunk_separator)
    if rules != RelevanceRules() and not isinstance(data.runs[0], Run):
        raise InputError(
            f"{file.name} holds label lists, which have no grades or ids. Leave out the options for those."
        )
    baseline_name = None if baseline is None else _baseline(data, baseline, baseline_is_file)
    summary = _summary(data, settings, interval=interval, baseline=baseline_name, measure=measure, by=by)
    if to_judge:
        summary.numbers()  # any refusal comes before the file is written
        pairs = to_judge_table(data, Question(rules, measure, baseline_name or ""))
        write_file(to_judge, csv_bytes(pairs, as_written=True))
    delivery.deliver(summary, shares_texts=bool(queries or corpus or embed_texts))


def _read_runs(
    files: RetrievalFiles,
    paths: list[Path],
    headline: Callable[[RetrievalData], str],
    *,
    rank_by: list[str] | None,
    separators: list[str] | None,
) -> RetrievalData:
    """Read each run with the options that hold for its file. Among several, a question's answers are for one."""
    runs = dict(zip(unique_names(path.name for path in paths), paths, strict=True))
    sources = tuple(replace(Source.of_path(path), name=name) for name, path in runs.items())
    files = replace(files, sources={**files.sources, MAIN: sources})
    for name, path in runs.items():
        ranking = value_for(path, rank_by, paths, Option.RANK_BY)
        separator = value_for(path, separators, paths, Option.CHUNK_SEPARATOR)
        files = files.with_options(name, rank_by=ranking, chunk_separator=separator)
    try:
        return output.read(RETRIEVAL, files, headline)
    except DoubtError as error:
        if len(paths) == 1:
            raise
        raise for_one_file(error, runs.get(error.doubts[0].file, paths[0])) from None


def embeddings(
    file: Annotated[Path, typer.Argument(help="Vectors as rows: .npy, .npz, CSV or Parquet.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their classes, unless the file holds them.")
    ] = None,
    cameras: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take out results of the query's class and camera.")
    ] = None,
    gallery: Annotated[Path | None, typer.Option(metavar="FILE", help="Vectors to search; else leave-one-out.")] = None,
    gallery_labels: Annotated[Path | None, typer.Option(metavar="FILE", help="The gallery's classes.")] = None,
    gallery_cameras: Annotated[Path | None, typer.Option(metavar="FILE", help="The gallery's cameras.")] = None,
    distance: Annotated[str, typer.Option(metavar="|".join(DISTANCES), help="How vectors are compared.")] = "cosine",
    k: Cuts = None,
    convention: Convention = "trec",
    skip_empty: SkipEmpty = False,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Other vectors for the same items.")] = None,
    baseline_gallery: Annotated[Path | None, typer.Option(metavar="FILE", help="The baseline's gallery.")] = None,
    measure: Measure = "map",
    queries: Queries = None,
    corpus: Corpus = None,
    images: Images = None,
    encoding: output.Encoding = None,
    as_is: output.AsItIs = False,
    interval: output.WithInterval = False,
    report: output.Report = None,
    embed_texts: EmbedTexts = False,
    embed_pictures: output.EmbedImages = False,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    require: output.Require = None,
    config: output.Config = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """mAP, recall@k and more, for embeddings with class labels."""
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if, require=require),
        band=interval,
        embeds_images=embed_pictures,
    )
    if gallery is None and (gallery_labels or gallery_cameras):
        what = "labels" if gallery_labels else "cameras"
        raise InputError(f"The gallery's {what} are given without its vectors (--gallery).")
    measure = measure.lower()
    settings = _with_cuts(
        RetrievalSettings(convention, skip_empty=skip_empty),
        k,
        measure,
        is_drawn=bool(report or figure),
        has_baseline=baseline is not None,
    )
    paths: dict[str, Path | None] = {
        RetrievalRole.VECTORS: file,
        RetrievalRole.LABELS: labels,
        RetrievalRole.CAMERAS: cameras,
        RetrievalRole.GALLERY: gallery,
        RetrievalRole.GALLERY_LABELS: gallery_labels,
        RetrievalRole.GALLERY_CAMERAS: gallery_cameras,
        RetrievalRole.BASELINE: baseline,
        RetrievalRole.BASELINE_GALLERY: baseline_gallery,
    }
    delivery.check(inputs=[config, *paths.values(), queries, corpus, images], has_baseline=baseline is not None)
    files = replace(
        _files(paths, queries=queries, corpus=corpus, images=images, encoding=encoding, as_is=as_is), distance=distance
    )
    data = output.read(RETRIEVAL, files, partial(_headline, settings, measure))
    baseline_name = None if baseline is None else data.runs[-1].name
    summary = _summary(data, settings, interval=interval, baseline=baseline_name, measure=measure)
    delivery.deliver(summary, shares_texts=bool(queries or corpus or embed_texts))


def _files(
    paths: Mapping[str, Path | None],
    *,
    queries: Path | None,
    corpus: Path | None,
    images: Path | None,
    encoding: str | None,
    as_is: bool,
) -> RetrievalFiles:
    """Return the files by their roles. Texts and images may be large, so they stay on disk."""
    sources = {role: (Source.of_path(path),) for role, path in paths.items() if path is not None}
    large: dict[str, Path | None] = {
        RetrievalRole.QUERIES: queries,
        RetrievalRole.CORPUS: corpus,
        RetrievalRole.IMAGES: images,
    }
    on_disk = {role: path for role, path in large.items() if path}
    return RetrievalFiles(
        sources,
        encoding,
        on_disk=on_disk,
        options=RunOptions(as_is=AsIs(as_is)),
        numbers_texts=False,
        reads_query_columns=False,
    )


def _headline(settings: RetrievalSettings, measure: str, data: RetrievalData) -> str:
    """Return the measure of each run, as it is shown beside a choice of a doubt."""
    measures.check_defined(measure, data.runs)
    values = {run.name: ap_text(evaluate(run, settings).mean[measure]) for run in data.runs[:MOST_CHOICES]}
    parts = list(values.values())
    if len(values) > 1:
        parts = [f"{value} for {name}" for name, value in values.items()]
    return f"{measures.title(measure)} {', '.join(parts)}"


def _with_cuts(
    settings: RetrievalSettings, k: list[int] | None, measure: str, *, is_drawn: bool, has_baseline: bool
) -> RetrievalSettings:
    """Return the settings with the cuts that were given and any that the measure needs, and with working if needed."""
    given = check_cuts(k or DEFAULT_K)
    needed = [cut for cut in check_cuts(cuts_of(measure)) if cut not in given]
    # A verdict on mAP needs every convention, to say whether another would reverse it.
    judges_map = has_baseline and measure.startswith("map")
    return replace(settings, cuts=(*needed, *given), explained=is_drawn or judges_map)


def _baseline(data: RetrievalData, baseline: Path, baseline_is_file: bool) -> str:
    """Return the name of the run that --baseline means: a second file's only run, or one of the first's systems."""
    names = [run.name for run in data.runs]
    # Where a file holds several systems, each run is called "FILE: SYSTEM".
    if baseline_is_file:
        fitting = names[-1:]
    else:
        fitting = [name for name in names if name.endswith(f": {baseline}")]
    if len(names) < 2 and baseline_is_file:
        raise InputError(f"{baseline.name} looks like judgments, and a baseline is another run.")
    if not fitting or (baseline_is_file and ": " in fitting[0].removeprefix(baseline.name)):
        raise InputError(f"The baseline {quoted(baseline)} is no file with one run, and none of {listing(names)}.")
    return fitting[0]


def _summary(
    data: RetrievalData,
    settings: RetrievalSettings,
    *,
    interval: bool,
    baseline: str | None,
    measure: str,
    by: str | None = None,
) -> Summary:
    """Rank every run, and return the summary of the first, with any comparison against the baseline."""
    measures.check_defined(measure, data.runs)
    first, *others = sorted(data.runs, key=lambda run: run.name == baseline)
    for run in (first, *others):
        with output.progress_bar("Ranking") as progress:
            query_metrics(run, settings, progress)
    result_content = ResultContent(data.texts, data.image_store)
    overview = RetrievalSummary(first, settings, interval, result_content=result_content, measure=measure)
    parts: list[Summary] = [replace(overview, others=tuple(others))]
    if baseline is not None:
        parts = [
            overview,
            RetrievalComparison(data, settings, baseline, measure=measure, result_content=result_content),
        ]
    if by is not None:
        parts.append(
            QuerySegments(
                first, settings, others=tuple(others), measure=measure, query_columns=data.query_columns, by=by
            )
        )
    return CombinedSummary(*parts) if len(parts) > 1 else parts[0]
