"""``ap-explorer threshold``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.conventions import CONVENTIONS, Counting
from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice, listing
from ..core.text import ap_text
from ..core.thresholds import rule_of
from ..kind import MAIN
from ..present.downloads import csv_bytes
from ..present.report import report as as_report
from ..present.saving import CSV, HTML, write_file
from ..scores.data import Scores
from ..scores.read.files import CONFIRMING, LABELS, ScoreFiles
from ..scores.read.roles import ScoreOptions
from ..scores.selection import CHOOSING, Split, checked_parts, column_named, split_words
from ..scores.sentences import Words
from ..scores.splits import split_note, stated_split
from ..scores.summary.base import ScoreSettings
from ..scores.summary.brief import DecisionBrief
from ..scores.summary.decision import Decision
from ..scores.summary.mistakes import MistakesQuery, ScoreMistakes
from ..scores.units import with_unit
from . import output
from . import scores as given
from .gate import Gate


def threshold(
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
    at: Annotated[float | None, typer.Option(metavar="T", help="Use this threshold, and no rule.")] = None,
    beta: Annotated[float | None, typer.Option(metavar="B", help="The best F-beta. The default is F1.")] = None,
    precision: Annotated[float | None, typer.Option(metavar="P", help="The most recall with this precision.")] = None,
    recall: Annotated[float | None, typer.Option(metavar="R", help="The most precision with this recall.")] = None,
    alerts: Annotated[float | None, typer.Option(metavar="N", help="The most found with this many alerts.")] = None,
    costs: Annotated[
        tuple[float, float] | None, typer.Option(metavar="FALSE_ALARM MISS", help="The lowest cost.")
    ] = None,
    choose_on: Annotated[
        list[str] | None, typer.Option(metavar="COL=VALUE", help="The rows on which the rule chooses.")
    ] = None,
    confirm_on: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE|FILE", help="The rows that confirm it. By default, all the others."),
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Give each segment of this column too.")] = None,
    mistakes: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write every false alarm and miss.")] = None,
    brief: Annotated[Path | None, typer.Option(metavar="OUT.html", help="Write one page for whoever decides.")] = None,
    words: Annotated[
        tuple[str, str], typer.Option(metavar="ROWS POSITIVES", help="Your own, such as: customers buyers.")
    ] = ("", ""),
    report: output.Report = None,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """Choose a threshold by a rule, and confirm it on other rows."""
    deliver = output.Delivery(report, as_json, markdown, figure, Gate(fail_under, fail_if))
    split, second = _split(choose_on or [], confirm_on or [])
    deliver.checked(baseline, [file, labels, second], (mistakes, CSV), (brief, HTML))
    check_choice(convention, CONVENTIONS, "convention")
    rule = rule_of(beta, precision, recall, alerts, costs)
    if at is not None and any(target is not None for target in (beta, precision, recall, alerts, costs)):
        raise InputError("Give a threshold (--at) or a rule, but not both.")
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
        split=split,
        unit=unit,
        as_is=AsIs(as_is),
    )
    sources = {MAIN: given.sources(file), LABELS: given.sources(labels), CONFIRMING: given.sources(second)}
    files = ScoreFiles(sources, encoding, sheet, options, ";".join(total_positives or ()), finds_classes=False)
    settings = ScoreSettings(convention, Counting(ties, grid), at, rule, words=Words.of(*words), explained=False)
    settings = replace(settings, cross_validate=not as_is, binned=True)

    def headline(scores: Scores) -> str:
        alone = replace(scores, series=scores.series[:1])
        (title, value), *_ = _decision(alone, settings, options).headline().items()
        return f"{scores.headline(convention, settings.counting)}; {title} {ap_text(value)}"

    scores, files = given.read(files, baseline, headline)
    scores = _model_first(scores, baseline and given.baseline_in(scores, files, baseline))
    segments = "" if by is None else column_named(given.spelling(files, by), scores.columns)
    settings = replace(settings, by=segments, compare=baseline is not None, reading=given.filtering(files))
    decision = _decision(scores, settings, options)
    scores, settings = decision.scores, decision.settings
    if mistakes:
        listed = ScoreMistakes(scores, settings, MistakesQuery(tuple(scores.columns)))
        write_file(mistakes, csv_bytes(listed.table(), as_written=True))
    if brief:
        write_file(brief, as_report(DecisionBrief(scores, settings)))
    deliver(decision)


def _decision(scores: Scores, settings: ScoreSettings, options: ScoreOptions) -> Decision:
    """On the split that the user names; or else, for a rule, on the one that the file states."""
    as_is, split = options.as_is.everything, options.split
    scores = with_unit(scores, options.unit, as_is)
    if not (split and any(split)):
        split = None if as_is or settings.threshold is not None else stated_split(scores.series[0])
        scores = replace(scores, notes=(*scores.notes, split_note(split, scores.columns))) if split else scores
    if split is None:
        if not scores.series[0].positives:
            raise InputError(f"{scores.name} has no positives, so no threshold can be judged. Check the label.")
        return Decision(scores, settings)
    choosing, confirming = zip(*(checked_parts(series, split) for series in scores.series), strict=True)
    settings = replace(settings, choosing=choosing, split=split_words(split, scores.columns))
    return Decision(replace(scores, series=confirming), settings)


def _split(choose_on: list[str], confirm_on: list[str]) -> tuple[Split, Path | None]:
    if len(confirm_on) != 1 or (set(confirm_on[0]) & set("=<>") and not Path(confirm_on[0]).is_file()):
        return Split(tuple(choose_on), tuple(confirm_on)), None
    return Split((CHOOSING, *choose_on), (CHOOSING.replace("=", "!="),)), Path(confirm_on[0])


def _model_first(scores: Scores, baseline: str | None) -> Scores:
    if scores.kind != "models":
        raise InputError(f"A threshold is for one class, and there are {listing(scores.named)}. Name it (--positive).")
    if len(models := [series for series in scores.series if series.name != baseline]) > 1:
        names = listing(series.name for series in models)
        raise InputError(f"A threshold is for one model, and there are {names}. Choose one (--score, or --where).")
    return replace(scores, series=(models[0], scores.named[baseline]) if baseline else (models[0],))
