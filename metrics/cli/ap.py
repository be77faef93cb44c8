"""``ap-explorer ap``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.bootstrap import RESAMPLES
from ..core.conventions import CONVENTIONS, GRIDS, TIES, Counting
from ..core.errors import Cure, InputError, Note, Option, check_choice, listing, quoted
from ..kind import MAIN
from ..scores.data import Scores
from ..scores.kind import SCORES
from ..scores.read.files import LABELS, ScoreFiles
from ..scores.read.roles import Options
from ..scores.summary.base import Settings
from ..scores.summary.several import summarise
from ..tables.source import Source
from . import output


def ap(
    file: Annotated[Path, typer.Argument(help="Scores and labels, or a folder of the VOC kit's results.")],
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labels in a separate file, or the VOC kit's folder.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="The label column. Repeat for multi-label data.")
    ] = None,
    score: Annotated[list[str] | None, typer.Option(metavar="COL", help="A score column. Repeat for several.")] = None,
    positive: output.Positive = None,
    ignore: output.Ignore = None,
    weight: Annotated[str | None, typer.Option(metavar="COL", help="A column of row weights.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COL", help="Give AP for each value of this column, and mAP.")
    ] = None,
    total_positives: Annotated[
        list[str] | None, typer.Option(metavar="N|CLASS=N", help="All positives, with those never detected.")
    ] = None,
    lower_is_better: Annotated[bool, typer.Option("--lower-is-better", help="The scores are distances.")] = False,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Leave out rows without a score or label.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")] = None,
    encoding: output.Encoding = None,
    ties: Annotated[str, typer.Option(metavar="|".join(TIES), help="How equal scores rank.")] = "group",
    grid: Annotated[str, typer.Option(metavar="|".join(GRIDS), help="How recall levels are computed.")] = "exact",
    convention: Annotated[
        str, typer.Option(metavar="|".join(CONVENTIONS), help="For intervals, comparisons and the report.")
    ] = "step",
    interval: output.WithInterval = False,
    baseline: Annotated[str | None, typer.Option(metavar="COL", help="Compare the other scores with this one.")] = None,
    pair: Annotated[
        bool, typer.Option("--pair", help="Compare a long table's models on the ids that all have.")
    ] = False,
    report: output.Report = None,
    as_json: output.AsJson = False,
) -> None:
    """AP of scores and labels, under all five conventions."""
    check_choice(convention, CONVENTIONS, "convention")
    settings = Settings(convention, Counting(ties, grid), interval=interval, explained=report is not None)
    options = Options(
        tuple(label or ()),
        tuple(score or ()),
        positive,
        weight,
        by,
        lower_is_better=lower_is_better,
        drop_missing=drop_missing,
        ignore=ignore,
        pair=pair,
    )
    totals = ";".join(total_positives or ())
    scores, baseline = _read(
        ScoreFiles({MAIN: _sources(file), LABELS: _sources(labels)}, encoding, sheet, options, totals, guess=False),
        baseline,
    )
    if interval or baseline is not None:  # as many as ap_interval draws, however large the data
        settings = replace(settings, baseline=baseline, compare=baseline is not None, resamples=RESAMPLES)
    output.deliver(summarise(scores, settings), report, as_json)


def _sources(path: Path | None) -> tuple[Source, ...]:
    if path is None or not path.is_dir():
        return () if path is None else (Source.of_path(path),)
    paths = [one for one in sorted(path.glob("*.txt")) if "_" in one.stem]  # the kit also has train.txt and val.txt
    if not paths:
        inside = [str(one) for one in sorted(path.iterdir()) if one.is_file()]
        raise InputError(
            f"{path} is a folder, which is read only if it holds the VOC kit's files, such as comp1_cls_val_cat.txt "
            "or cat_val.txt. Name a file instead" + (f": it holds {listing(inside, most=3)}." if inside else ".")
        )
    return tuple(map(Source.of_path, paths))


def _read(files: ScoreFiles, baseline: str | None) -> tuple[Scores, str | None]:
    """The scores, in any groups that were asked for, and the baseline as the file spells it."""
    scores, by = output.read(SCORES, files), files.options.by
    if files.options.scores and baseline is not None and baseline not in scores.named:  # it is a further column
        files = replace(files, options=replace(files.options, scores=(*files.options.scores, baseline)))
        scores = output.read(SCORES, files)
    table = next(iter(files.reached.tables), None)
    if by is not None:
        by = table.column(by).name if table else by
        if scores.kind != "models" or len(scores.series) > 1 or by not in scores.columns:
            raise InputError(
                f"Grouping by {quoted(by)} needs one label column and one score column beside it, but the scores are "
                f"{listing(scores.named)}. Choose one (--score), and if there are classes, the positive (--positive)."
            )
        scores = scores.split(scores.series[0], by)
    elif scores.kind == "models" and files.reached.by:
        fact = f"All values of column {quoted(files.reached.by)} are pooled."
        note = Note(fact, Cure("For the AP of each, and mAP, group by it", Option.BY))
        scores = replace(scores, notes=(*scores.notes, note))
    if baseline is None:
        return scores, None
    baseline = table.column(baseline).name if table and baseline not in scores.named else baseline
    if scores.kind != "models" or len(scores.series) < 2:
        raise InputError("A baseline needs two or more models as score columns (--score), without classes or groups.")
    if baseline not in scores.named:
        raise InputError(f"The baseline {quoted(baseline)} is not one of the scores {listing(scores.named)}.")
    return scores, baseline
