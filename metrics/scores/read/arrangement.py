"""One or many files of scores and labels, read as one data set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...core.errors import InputError
from ...core.labels import label_key, left_out
from ...core.text import listing
from ...tables.join import join
from ...tables.source import stem
from ...tables.table import Table, make_table, unique_names
from ..data import Scores
from .boxes import refuse_boxes
from .models import as_models
from .roles import ScoreOptions, has_labels, has_scores

_VOC_RESULT = re.compile(r"comp\d+_(?:.*_)?(cls|det)_([^_]+)_(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class ScoredTables:
    """Tables that each hold labels and scores."""

    tables: tuple[Table, ...]
    voc_classes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def arrange(tables: Sequence[Table], label_tables: Sequence[Table], options: ScoreOptions) -> ScoredTables:
    """Work out which files hold what, and join those that belong together."""
    everything = [*tables, *label_tables]
    results = [table for table in everything if _VOC_RESULT.fullmatch(stem(table.name))]
    if results and len(everything) > 1 and (len(everything) > 2 or _is_voc_pair(results[0], everything)):
        return _voc_kit(results, [table for table in everything if table not in results], options.drop_missing)
    if not label_tables and len(tables) > 1:
        refuse_boxes(tables[0])
        label_tables = [table for table in tables if not has_scores(table)]
        if not label_tables:
            label_tables = [table for table in tables if has_labels(table)]
        if len(label_tables) == len(tables) and all(map(has_scores, tables)):
            return ScoredTables(tuple(tables))
        if any(map(has_scores, label_tables)):
            raise InputError(
                f"{listing(table.name for table in label_tables)} has labels and scores, but other files have "
                "no labels. Give every file its labels, or put the labels in a file of their own."
            )
        tables = [table for table in tables if table not in label_tables]
    if len(label_tables) > 1 or not tables or (len(tables) > 1 and not label_tables):
        raise InputError(
            f"Of {listing(table.name for table in everything)}, {len(tables)} look like scores and {len(label_tables)} "
            "like labels. Give one file of labels, and at least one of scores."
        )
    are_single_lines = all(len(table) == 1 and len(table.columns) > 1 and not table.headed for table in everything)
    if label_tables and are_single_lines:
        tables = [_upright(table) for table in tables]
        label_tables = [_upright(table) for table in label_tables]
    if label_tables and len(tables) == 1 and has_scores(label_tables[0]) and not has_scores(tables[0]):
        raise InputError(
            f"{tables[0].name} looks like the labels, and {label_tables[0].name} like the scores. Swap them."
        )
    if not label_tables:
        return ScoredTables((tables[0],))
    joined = join(
        label_tables[0], tables, drop_missing=options.drop_missing, how=options.join, as_is=options.as_is.everything
    )
    return ScoredTables((joined,))


def _upright(table: Table) -> Table:
    """Values that were saved on one line, as a column."""
    origin = replace(table.columns[0].origin, unit="value", lines=np.arange(1, len(table.columns) + 1))
    return make_table(origin, [""], [pl.concat([column.text for column in table.columns])])


def _voc_name(result: Table) -> tuple[str, str]:
    """The class of a results file, and the name of its labels file."""
    match = _VOC_RESULT.fullmatch(stem(result.name))
    assert match
    if match[1].lower() == "det":
        raise InputError(
            f"{result.name} holds boxes. Match them to the true boxes first, and give a score and TP or FP."
        )
    return match[3], f"{match[3]}_{match[2]}".casefold()


def _is_voc_pair(result: Table, tables: Sequence[Table]) -> bool:
    return any(stem(table.name).casefold() == _voc_name(result)[1] for table in tables)


def _voc_kit(results: list[Table], others: list[Table], drop_missing: bool) -> ScoredTables:
    """Join each of the VOC kit's results files to the labels file of its class."""
    labels = {stem(table.name).casefold(): table for table in others}
    results = sorted(results, key=_voc_name)
    wanted = [_voc_name(table)[1] for table in results]
    absent = [f"{name}.txt" for name in wanted if name not in labels]
    if absent:
        raise InputError(f"The VOC results need their label files too. Add {listing(absent)}.")
    for table in (*results, *(labels[name] for name in wanted)):
        if len(table.columns) != 2:
            raise InputError(
                f"{table.name} has {len(table.columns)} columns. A VOC file has two: an image and a number."
            )
    sets = {name.rpartition("_")[2] for name in wanted}  # the kit's folder also has the labels of other image sets
    unused = [table.name for name, table in labels.items() if name not in wanted and name.rpartition("_")[2] in sets]
    tables = tuple(
        join(_headed(labels[name], "label"), [_headed(result, "score")], drop_missing)
        for name, result in zip(wanted, results, strict=True)
    )
    classes = tuple(unique_names(_voc_name(table)[0] for table in results))
    if not unused:
        return ScoredTables(tables, classes)
    note = f"There are no results for {listing(unused)}, so mAP does not cover them."
    return ScoredTables(tables, classes, notes=(note,))


def _headed(table: Table, role: str) -> Table:
    """A VOC file's table, with its two columns named 'id' and ``role``."""
    columns = (replace(c, name=name, header=name) for c, name in zip(table.columns, ("id", role), strict=True))
    return replace(table, columns=tuple(columns))


def options_for(arrangement: ScoredTables, index: int, options: ScoreOptions) -> ScoreOptions:
    """The options for one of the tables. The columns that were named for the first serve any that has them."""
    if arrangement.voc_classes:
        has_difficult = "0" in map(label_key, arrangement.tables[index].column("label").spellings)
        ignore = options.ignore or None
        if ignore is None and has_difficult:
            ignore = "0"
        lower = bool(options.lower_is_better)
        return replace(
            options, labels=("label",), scores=("score",), positive=None, by=None, ignore=ignore, lower_is_better=lower
        )
    if index and not {*options.labels, *options.scores} <= set(arrangement.tables[index].names):
        return replace(options, labels=(), scores=())
    return options


def combined(arrangement: ScoredTables, parts: list[Scores], options: ScoreOptions) -> Scores:
    """One data set from the scores of each table."""
    if not arrangement.voc_classes:
        if len(parts) == 1:
            return parts[0]
        return as_models(arrangement.tables, parts, options)
    series = tuple(
        replace(part.series[0], name=name) for part, name in zip(parts, arrangement.voc_classes, strict=True)
    )
    notes = tuple(dict.fromkeys([*arrangement.notes, *(note for part in parts for note in part.notes)]))
    difficult = "Rows labelled 0 are left out: in the VOC kit's files, that marks a 'difficult' image."
    notes = tuple(difficult if note == left_out("0") else note for note in notes)
    if len(parts) == 1:
        return Scores(parts[0].name, series, notes=notes)
    return Scores("PASCAL VOC results", series, "classes", notes, paired=False)
