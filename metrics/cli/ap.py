"""``ap-explorer ap``."""

from dataclasses import replace
from typing import Annotated

import typer

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.doubts import AsIs
from ..core.errors import Fix, InputError, Note, Option, check_choice, listing, quoted
from ..kind import MAIN
from ..scores.data import Scores
from ..scores.read.files import LABELS, ScoreFiles
from ..scores.read.roles import ScoreOptions
from ..scores.segments import is_measure
from ..scores.summary.base import ScoreSettings
from ..scores.summary.models import summarise
from ..scores.units import with_unit
from ..tables import names
from . import output
from . import scores as given
from .gate import Gate


def ap(
    file: given.File,
    labels: given.Labels = None,
    label: given.Label = None,
    score: given.Score = None,
    positive: output.Positive = None,
    ignore: output.Ignore = None,
    weight: given.Weight = None,
    where: given.Where = None,
    unit: given.Unit = None,
    total_positives: given.Totals = None,
    lower_is_better: given.LowerIsBetter = False,
    higher_is_better: given.HigherIsBetter = False,
    join: given.Join = None,
    as_is: output.AsItIs = False,
    drop_missing: given.DropMissing = False,
    sheet: given.Sheet = None,
    encoding: output.Encoding = None,
    ties: given.Ties = "group",
    grid: given.Grid = "exact",
    convention: given.Convention = "step",
    baseline: given.Baseline = None,
    pair: given.Pair = False,
    by: Annotated[
        str | None, typer.Option(metavar="COL", help="Give AP for each value of this column, and mAP.")
    ] = None,
    interval: output.WithInterval = False,
    report: output.Report = None,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """AP of scores and labels, under all five conventions."""
    deliver = output.Delivery(report, as_json, markdown, figure, Gate(fail_under, fail_if), interval)
    deliver.checked(baseline, [file, labels])
    check_choice(convention, CONVENTIONS, "convention")
    settings = ScoreSettings(convention, Counting(ties, grid), interval=interval, explained=report is not None)
    options = ScoreOptions(
        labels=tuple(label or ()),
        scores=tuple(score or ()),
        positive=positive,
        weight=weight,
        by=by,
        lower_is_better=given.direction(lower_is_better, higher_is_better),
        drop_missing=drop_missing,
        ignore=ignore,
        pair=pair,
        join=join,
        where=tuple(where or ()),
        unit=unit,
        as_is=AsIs(as_is),
    )
    sources = {MAIN: given.sources(file), LABELS: given.sources(labels)}
    files = ScoreFiles(sources, encoding, sheet, options, ";".join(total_positives or ()), finds_classes=False)

    def headline(scores: Scores) -> str:
        return _grouped(scores, by).headline(convention, settings.counting)

    scores, files = given.read(files, baseline, headline)
    if unit is not None or interval or report or figure or baseline is not None:  # AP itself needs no unit
        scores = with_unit(scores, unit, as_is, by and given.spelling(files, by))
    scores = _with_pooling_noted(_grouped(scores, by), files)
    settings = replace(settings, reading=given.filtering(files))
    if baseline is not None:
        settings = replace(settings, baseline=given.baseline_in(scores, files, baseline), compare=True)
    if interval or baseline is not None:  # as many as ap_interval draws, however large the data
        settings = replace(settings, resamples=RESAMPLES)
    deliver(summarise(scores, settings))


def _grouped(scores: Scores, by: str | None) -> Scores:
    if by is None:
        return scores
    known = {names.words(name): name for name in scores.columns}
    column = by if by in scores.columns else known.get(names.words(by)) or known.get(("column", by))
    if scores.kind != "models" or len(scores.series) > 1 or column is None:
        raise InputError(
            f"Grouping by {quoted(by)} needs one label column and one score column beside it, but the scores are "
            f"{listing(scores.named)}. Choose one (--score, or --where for a long table's models), and if there are "
            "classes, the positive (--positive)."
        )
    return scores.split(scores.series[0], column, binned=is_measure(scores.series[0].columns.whole[column]))


def _with_pooling_noted(scores: Scores, files: ScoreFiles) -> Scores:
    if scores.kind != "models" or not files.progress.by:
        return scores
    fact = f"All values of column {quoted(files.progress.by)} are pooled."
    note = Note(fact, Fix("For the AP of each, and mAP, group by it", Option.BY))
    return replace(scores, notes=(*scores.notes, note))
