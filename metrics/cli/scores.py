"""The options of ``ap`` and ``threshold`` that say how scores are read, and the reading."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.conventions import CONVENTIONS, GRIDS, TIES
from ..core.errors import InputError, check_choice
from ..core.text import listing, quoted
from ..scores.data import Scores
from ..scores.kind import SCORES
from ..scores.read.files import ScoreFiles
from ..tables.conditions import in_words
from ..tables.join import JOINS
from ..tables.source import Source
from . import output

File = Annotated[Path, typer.Argument(help="Scores and labels, or a folder of the VOC kit's results.")]
Labels = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Labels in a separate file, or the VOC kit's folder.")
]
Label = Annotated[list[str] | None, typer.Option(metavar="COL", help="The label column. Repeat for multi-label data.")]
Score = Annotated[list[str] | None, typer.Option(metavar="COL", help="A score column. Repeat for several.")]
Weight = Annotated[str | None, typer.Option(metavar="COL", help="A column of row weights, or none.")]
Where = Annotated[
    list[str] | None, typer.Option(metavar="COL=VALUE", help="Keep only these rows. Also !=, <, <=, > and >=.")
]
Unit = Annotated[
    str | None,
    typer.Option(metavar="COL", help="Group rows by this column, such as a customer, in intervals and tests; or none."),
]
Totals = Annotated[
    list[str] | None, typer.Option(metavar="N|CLASS=N", help="All positives, with those never detected.")
]
LowerIsBetter = Annotated[bool, typer.Option("--lower-is-better", help="Lower scores rank first, as with distances.")]

HigherIsBetter = Annotated[
    bool, typer.Option("--higher-is-better", help="Higher scores rank first, whatever their column is called.")
]
Join = Annotated[
    str | None, typer.Option(metavar="|".join(JOINS), help="How rows are joined to those of the labels' file.")
]
DropMissing = Annotated[bool, typer.Option("--drop-missing", help="Leave out rows without a score or label.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
Ties = Annotated[str, typer.Option(metavar="|".join(TIES), help="How equal scores rank.")]
Grid = Annotated[str, typer.Option(metavar="|".join(GRIDS), help="How recall levels are computed.")]
Convention = Annotated[
    str, typer.Option(metavar="|".join(CONVENTIONS), help="Which AP the intervals, comparisons, gates and report use.")
]
Baseline = Annotated[str | None, typer.Option(metavar="COL", help="The score column to compare with.")]
Pair = Annotated[bool, typer.Option("--pair", help="Compare a long table's models row by row, however few they share.")]


def sources(path: Path | None) -> tuple[Source, ...]:
    """Return the file at a path, or the VOC kit's files in a folder; or nothing, if there is no path."""
    if path is None:
        return ()
    if not path.is_dir():
        return (Source.of_path(path),)
    paths = [one for one in sorted(path.glob("*.txt")) if "_" in one.stem]  # the kit also has train.txt and val.txt
    if not paths:
        inside = [str(one) for one in sorted(path.iterdir()) if one.is_file()]
        ending = f": it holds {listing(inside, most=3)}." if inside else "."
        raise InputError(
            f"{path} is a folder, which is read only if it holds the VOC kit's files, such as comp1_cls_val_cat.txt "
            f"or cat_val.txt. Name a file instead{ending}"
        )
    return tuple(map(Source.of_path, paths))


def direction(lower_is_better: bool, higher_is_better: bool) -> bool | None:
    """Return whether lower scores are better, or None if the user has not said."""
    if lower_is_better and higher_is_better:
        raise InputError("Give --lower-is-better or --higher-is-better, but not both.")
    if not lower_is_better and not higher_is_better:
        return None
    return lower_is_better


def read(files: ScoreFiles, baseline: str | None, headline: Callable[[Scores], str]) -> tuple[Scores, ScoreFiles]:
    """Return the scores and the files as they were read. A baseline that --score left out is read as well."""
    if files.options.join is not None:
        check_choice(files.options.join, JOINS, "join")
    scores = output.read(SCORES, files, headline)
    if files.options.scores and baseline is not None and baseline not in scores.named:
        files = replace(files, options=replace(files.options, scores=(*files.options.scores, baseline)))
        scores = output.read(SCORES, files, headline)
    return scores, files


def filtering(files: ScoreFiles) -> dict[str, str]:
    """Return the line of a report's settings that says which rows were kept, if not all were."""
    where = files.options.where
    tables = files.progress.tables
    if not where or not tables:
        return {}
    return {"Only": f"rows where {in_words(where, tables[0].names)}"}


def spelling(files: ScoreFiles, column: str) -> str:
    """Return a column's name as the file spells it."""
    if not files.progress.tables:
        return column
    return files.progress.tables[0].column(column).name


def baseline_in(scores: Scores, files: ScoreFiles, baseline: str) -> str:
    """Return the name of the model that is the baseline, having checked that there is another to compare."""
    if baseline not in scores.named:
        baseline = spelling(files, baseline)
    if scores.kind != "models" or len(scores.series) < 2:
        raise InputError("A baseline needs two or more models as score columns (--score), without classes or groups.")
    if baseline not in scores.named:
        raise InputError(f"The baseline {quoted(baseline)} is not one of the scores {listing(scores.named)}.")
    return baseline
