"""``ap-explorer threshold``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.conventions import CONVENTIONS, Counting
from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.text import ap_text, listing
from ..core.thresholds import Rule, rule_of
from ..kind import MAIN
from ..present.downloads import csv_bytes
from ..present.report import report as as_report
from ..present.saving import CSV, HTML, write_file
from ..scores.data import Scores
from ..scores.read.files import CONFIRMING, LABELS, ScoreFiles
from ..scores.read.roles import ScoreOptions
from ..scores.selection import CHOOSING, Split, checked_parts, split_words
from ..scores.sentences import Nouns
from ..scores.splits import split_note, stated_split
from ..scores.summary.base import ScoreSettings, with_segments_counted
from ..scores.summary.brief import DecisionBrief
from ..scores.summary.decision import Decision
from ..scores.summary.mistakes import MistakesQuery, ScoreMistakes
from ..scores.units import with_unit
from ..tables.conditions import column_named
from . import output
from . import scores as score_input
from .gate import Gate


def threshold(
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
    at: output.At = None,
    beta: output.Beta = None,
    precision: output.Precision = None,
    recall: output.Recall = None,
    alerts: Annotated[
        str | None,
        typer.Option(
            metavar="N|P%",
            help="Choose the threshold that finds the most with this many alerts, or this share of the rows.",
        ),
    ] = None,
    per_group: Annotated[
        bool, typer.Option("--per-group", help="That many alerts are for each segment of --by, such as a month.")
    ] = False,
    costs: output.Costs = None,
    choose_on: Annotated[
        list[str] | None, typer.Option(metavar="COL=VALUE", help="The rows on which the rule chooses.")
    ] = None,
    confirm_on: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE|FILE", help="The rows that confirm it. By default, all the others."),
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Give each segment of this column too.")] = None,
    mistakes: Annotated[Path | None, typer.Option(metavar="OUT.csv", help="Write every false alarm and miss.")] = None,
    brief: output.Brief = None,
    words: Annotated[
        tuple[str, str],
        typer.Option(
            metavar="ROWS POSITIVES", help="What the brief calls rows and positives, such as: customers buyers."
        ),
    ] = ("", ""),
    report: output.Report = None,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    require: output.Require = None,
    config: output.Config = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """Choose a threshold by a rule, and confirm it on other rows."""
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if, require=require),
    )
    split, confirming_file = _split(choose_on or [], confirm_on or [])
    delivery.check(
        inputs=[config, file, labels, confirming_file],
        has_baseline=baseline is not None,
        more_outputs=[(mistakes, CSV), (brief, HTML)],
    )
    check_choice(convention, CONVENTIONS, "convention")
    rule = rule_of(beta=beta, precision=precision, recall=recall, alerts=alerts, costs=costs)
    if at is not None and any(target is not None for target in (beta, precision, recall, alerts, costs)):
        raise InputError("Give a threshold (--at) or a rule, but not both.")
    if per_group:
        if rule.key != "budget" or by is None:
            raise InputError("--per-group needs a number of alerts (--alerts), and a column of segments (--by).")
        rule = Rule("each", (*rule.targets, 1))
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
        split=split,
        unit=unit,
        as_is=AsIs(as_is),
    )
    sources = {
        MAIN: score_input.sources(file),
        LABELS: score_input.sources(labels),
        CONFIRMING: score_input.sources(confirming_file),
    }
    totals = ";".join(total_positives or ())
    files = ScoreFiles(sources, encoding, sheet=sheet, options=options, totals=totals, finds_classes=False)
    settings = ScoreSettings(
        convention,
        Counting(ties, grid),
        threshold=at,
        rule=rule,
        words=Nouns.of(*words),
        explained=False,
        cross_validate=not as_is,
        binned=True,
    )

    def headline(scores: Scores) -> str:
        alone = replace(scores, series=scores.series[:1])
        (title, value), *_ = _decision(alone, settings, options).headline().items()
        return f"{scores.headline(convention, settings.counting)}; {title} {ap_text(value)}"

    scores, files = score_input.read(files, baseline, headline)
    scores = _model_first(scores, baseline and score_input.baseline_in(scores, files, baseline))
    segments = "" if by is None else column_named(score_input.spelling(files, by), scores.columns)
    settings = replace(settings, by=segments, compare=baseline is not None, reading=score_input.filtering(files))
    with output.progress_bar("Choosing"):
        decision = _decision(scores, settings, options)
        if mistakes:
            listed = ScoreMistakes(decision.scores, decision.settings, MistakesQuery(tuple(decision.scores.columns)))
            write_file(mistakes, csv_bytes(listed.table(), as_written=True))
        if brief:
            failures = delivery.gate.shortfalls(decision)
            write_file(brief, as_report(DecisionBrief(decision.scores, decision.settings, failures)))
    delivery.deliver(decision)


def _decision(scores: Scores, settings: ScoreSettings, options: ScoreOptions) -> Decision:
    """Return the decision on the split that the user names; or else, for a rule, on the one that the file states."""
    as_is = options.as_is.everything
    scores = with_unit(scores, options.unit, as_is)
    split = None
    if options.split and any(options.split):
        split = options.split
    elif not as_is and settings.threshold is None:
        split = stated_split(scores.series[0].columns)
        if split:
            scores = replace(scores, notes=(*scores.notes, split_note(split, scores.columns)))
    if split is None:
        if not scores.series[0].positives:
            raise InputError(f"{scores.name} has no positives, so no threshold can be judged. Check the label.")
        return Decision(scores, with_segments_counted(settings, scores.series[0]))
    choosing, confirming = zip(*(checked_parts(series, split) for series in scores.series), strict=True)
    settings = replace(settings, choosing=choosing, split=split_words(split, scores.columns))
    return Decision(replace(scores, series=confirming), with_segments_counted(settings, confirming[0]))


def _split(choose_on: list[str], confirm_on: list[str]) -> tuple[Split, Path | None]:
    """Return which rows choose and which confirm, and the file of those that confirm if they have their own."""
    if len(confirm_on) == 1:
        (given,) = confirm_on
        has_operator = any(sign in given for sign in "=<>")
        if not has_operator or Path(given).is_file():
            return Split((CHOOSING, *choose_on), (CHOOSING.replace("=", "!="),)), Path(given)
    return Split(tuple(choose_on), tuple(confirm_on)), None


def _model_first(scores: Scores, baseline: str | None) -> Scores:
    """Return the scores with the one model first and any baseline second. Refuse classes, or several models."""
    if scores.kind != "models":
        raise InputError(f"A threshold is for one class, and there are {listing(scores.named)}. Name it (--positive).")
    models = [series for series in scores.series if series.name != baseline]
    if len(models) > 1:
        names = listing(series.name for series in models)
        raise InputError(f"A threshold is for one model, and there are {names}. Choose one (--score, or --where).")
    if baseline:
        return replace(scores, series=(models[0], scores.named[baseline]))
    return replace(scores, series=(models[0],))
