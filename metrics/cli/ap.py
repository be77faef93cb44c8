"""``ap-explorer ap``."""

from dataclasses import replace
from typing import Annotated

import typer

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.notes import Fix, Note, Option
from ..core.text import listing, quoted
from ..kind import MAIN
from ..present.summary import CombinedSummary, Summary
from ..scores.data import Scores
from ..scores.read.files import LABELS, ScoreFiles
from ..scores.read.roles import ScoreOptions
from ..scores.summary.base import ScoreSettings
from ..scores.summary.groups import ModelsByGroup
from ..scores.summary.models import summarise
from ..scores.units import with_unit
from ..tables import names
from ..tables.segments import is_measure
from . import output
from . import scores as score_input
from .gate import Gate


def ap(
    file: score_input.File,
    labels: score_input.Labels = None,
    label: score_input.Label = None,
    score: score_input.Score = None,
    positive: output.Positive = None,
    ignore: output.Ignore = None,
    weight: score_input.Weight = None,
    where: score_input.Where = None,
    unit: score_input.Unit = None,
    total_positives: score_input.Totals = None,
    lower_is_better: score_input.LowerIsBetter = False,
    higher_is_better: score_input.HigherIsBetter = False,
    join: score_input.Join = None,
    as_is: output.AsItIs = False,
    drop_missing: score_input.DropMissing = False,
    sheet: score_input.Sheet = None,
    encoding: output.Encoding = None,
    ties: score_input.Ties = "group",
    grid: score_input.Grid = "exact",
    convention: score_input.Convention = "step",
    baseline: score_input.Baseline = None,
    pair: score_input.Pair = False,
    by: Annotated[
        str | None, typer.Option(metavar="COL", help="Give AP for each value of this column, and mAP.")
    ] = None,
    interval: output.WithInterval = False,
    report: output.Report = None,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    require: output.Require = None,
    config: output.Config = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """AP of scores and labels, under all five conventions."""
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if, require=require),
        band=interval,
    )
    delivery.check(inputs=[config, file, labels], has_baseline=baseline is not None)
    check_choice(convention, CONVENTIONS, "convention")
    settings = ScoreSettings(convention, Counting(ties, grid), interval=interval, explained=report is not None)
    options = ScoreOptions(
        labels=tuple(label or ()),
        scores=tuple(score or ()),
        positive=positive,
        weight=weight,
        by=by,
        lower_is_better=score_input.direction(lower_is_better, higher_is_better),
        drop_missing=drop_missing,
        ignore=ignore,
        pair=pair,
        join=join,
        where=tuple(where or ()),
        unit=unit,
        as_is=AsIs(as_is),
    )
    sources = {MAIN: score_input.sources(file), LABELS: score_input.sources(labels)}
    totals = ";".join(total_positives or ())
    files = ScoreFiles(sources, encoding, sheet=sheet, options=options, totals=totals, finds_classes=False)

    def headline(scores: Scores) -> str:
        return _grouped(scores, by).headline(convention, settings.counting)

    scores, files = score_input.read(files, baseline, headline)
    if unit is not None or interval or report or figure or baseline is not None:  # AP itself needs no unit
        scores = with_unit(scores, unit, as_is, by and score_input.spelling(files, by))
    models = scores
    scores = _grouped(scores, by) if by else _with_pooling_noted(scores, files)
    settings = replace(settings, reading=score_input.filtering(files))
    if baseline is not None:
        settings = replace(settings, baseline=score_input.baseline_in(scores, files, baseline), compare=True)
    if interval or baseline is not None:  # as many as ap_interval draws, however large the data
        settings = replace(settings, resamples=RESAMPLES)
    summary: Summary = summarise(scores, settings)
    if by:
        summary = CombinedSummary(summary, ModelsByGroup(models, replace(settings, by=_column(models, by))))
    delivery.deliver(summary)


def _column(scores: Scores, by: str) -> str:
    """Return the column of groups. Refuse one that is not there, or scores that are divided into classes already."""
    known = {names.words(name): name for name in scores.columns}
    column = by if by in scores.columns else known.get(names.words(by)) or known.get(("column", by))
    if scores.kind != "models" or column is None:
        raise InputError(
            f"Grouping by {quoted(by)} needs one label column and one score column for each model beside it, but the "
            f"scores are {listing(scores.named)}. If there are classes, choose the positive (--positive)."
        )
    return column


def _grouped(scores: Scores, by: str | None) -> Scores:
    """Return one model's scores split into a group for each value of the column ``by``. Several models stay whole."""
    if by is None:
        return scores
    column = _column(scores, by)
    series, *others = scores.series
    return scores if others else scores.split(series, column, binned=is_measure(series.columns.whole[column]))


def _with_pooling_noted(scores: Scores, files: ScoreFiles) -> Scores:
    """Return the scores, with a note if the file has a column of groups that are being scored as one."""
    if scores.kind != "models" or not files.progress.by:
        return scores
    fact = f"All values of column {quoted(files.progress.by)} are pooled."
    note = Note(fact, Fix("For the AP of each, and mAP, group by it", Option.BY))
    return replace(scores, notes=(*scores.notes, note))
