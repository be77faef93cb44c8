"""``ap-explorer ap``."""

from dataclasses import replace
from typing import Annotated

import typer

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, Counting
from ..core.errors import Cure, InputError, Note, Option, check_choice, listing, quoted
from ..kind import MAIN
from ..scores.data import Scores
from ..scores.read.files import LABELS, ScoreFiles
from ..scores.read.roles import Options
from ..scores.segments import is_measure
from ..scores.summary.base import Settings
from ..scores.summary.models import summarise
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
    deliver = output.Delivery(report, as_json, markdown, figure, Gate(fail_under, fail_if), interval).checked(baseline)
    check_choice(convention, CONVENTIONS, "convention")
    settings = Settings(convention, Counting(ties, grid), interval=interval, explained=report is not None)
    options = Options(tuple(label or ()), tuple(score or ()), positive, weight, by, ignore=ignore, pair=pair)
    options = replace(options, lower_is_better=lower_is_better, drop_missing=drop_missing)
    options = replace(options, where=tuple(where or ()), reserved=(unit,) if unit else ())
    sources = {MAIN: given.sources(file), LABELS: given.sources(labels)}
    files = ScoreFiles(sources, encoding, sheet, options, ";".join(total_positives or ()), guess=False)
    scores, files = given.read(files, baseline, unit)
    if interval or report or baseline is not None:
        scores = given.with_unit_advice(scores)
    scores, settings = _grouped(scores, files), replace(settings, reading=given.filtering(files))
    if baseline is not None:
        settings = replace(settings, baseline=given.baseline_in(scores, files, baseline), compare=True)
    if interval or baseline is not None:  # as many as ap_interval draws, however large the data
        settings = replace(settings, resamples=RESAMPLES)
    deliver(summarise(scores, settings))


def _grouped(scores: Scores, files: ScoreFiles) -> Scores:
    if files.options.by is not None:
        by = given.spelling(files, files.options.by)
        if scores.kind != "models" or len(scores.series) > 1 or by not in scores.columns:
            raise InputError(
                f"Grouping by {quoted(by)} needs one label column and one score column beside it, but the scores are "
                f"{listing(scores.named)}. Choose one (--score), and if there are classes, the positive (--positive)."
            )
        return scores.split(scores.series[0], by, binned=is_measure(scores.series[0].columns.whole[by]))
    if scores.kind == "models" and files.reached.by:
        fact = f"All values of column {quoted(files.reached.by)} are pooled."
        note = Note(fact, Cure("For the AP of each, and mAP, group by it", Option.BY))
        return replace(scores, notes=(*scores.notes, note))
    return scores
