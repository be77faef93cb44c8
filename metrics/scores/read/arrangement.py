"""One or many files of scores and labels, read as one data set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.errors import InputError, Note, listing, quoted
from ...core.series import Series
from ...tables.join import join, match_rows, shared_ids
from ...tables.source import stem
from ...tables.table import Table, make_table, unique_names
from ..data import Scores
from .boxes import refuse_boxes
from .roles import Options, has_labels, has_scores

_VOC_RESULT = re.compile(r"comp\d+_(?:.*_)?(cls|det)_([^_]+)_(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Arrangement:
    """Tables that each hold labels and scores."""

    tables: tuple[Table, ...]
    voc_classes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def arrange(tables: Sequence[Table], label_tables: Sequence[Table], drop_missing: bool = False) -> Arrangement:
    """Work out which files hold what, and join those that belong together."""
    everything = [*tables, *label_tables]
    results = [table for table in everything if _VOC_RESULT.fullmatch(stem(table.name))]
    if results and len(everything) > 1 and (len(everything) > 2 or _is_voc_pair(results[0], everything)):
        return _voc_kit(results, [table for table in everything if table not in results], drop_missing)
    if not label_tables and len(tables) > 1:
        refuse_boxes(tables[0])
        label_tables = [table for table in tables if not has_scores(table)]
        label_tables = label_tables or [table for table in tables if has_labels(table)]
        if len(label_tables) == len(tables) and all(map(has_scores, tables)):
            return Arrangement(tuple(tables))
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
    if label_tables and all(len(t) == 1 < len(t.columns) and not t.headed for t in everything):
        tables, label_tables = list(map(_upright, tables)), list(map(_upright, label_tables))
    if label_tables and len(tables) == 1 and has_scores(label_tables[0]) and not has_scores(tables[0]):
        raise InputError(
            f"{tables[0].name} looks like the labels, and {label_tables[0].name} like the scores. Swap them."
        )
    return Arrangement((join(label_tables[0], tables, drop_missing) if label_tables else tables[0],))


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


def _voc_kit(results: list[Table], others: list[Table], drop_missing: bool) -> Arrangement:
    labels = {stem(table.name).casefold(): table for table in others}
    results = sorted(results, key=_voc_name)
    wanted = [_voc_name(table)[1] for table in results]
    if absent := [f"{name}.txt" for name in wanted if name not in labels]:
        raise InputError(f"The VOC results need their label files too. Add {listing(absent)}.")
    for table in (*results, *(labels[name] for name in wanted)):
        if len(table.columns) != 2:
            raise InputError(
                f"{table.name} has {len(table.columns)} columns. A VOC file has two: an image and a number."
            )
    sets = {name.rpartition("_")[2] for name in wanted}  # the kit's folder also has the labels of other image sets
    unused = [table.name for name, table in labels.items() if name not in wanted and name.rpartition("_")[2] in sets]
    return Arrangement(
        tuple(
            join(_headed(labels[name], "label"), [_headed(t, "score")], drop_missing)
            for name, t in zip(wanted, results, strict=True)
        ),
        tuple(unique_names(_voc_name(table)[0] for table in results)),
        (f"There are no results for {listing(unused)}, so mAP does not cover them.",) if unused else (),
    )


def _headed(table: Table, role: str) -> Table:
    columns = (replace(c, name=name, header=name) for c, name in zip(table.columns, ("id", role), strict=True))
    return replace(table, columns=tuple(columns))


def options_for(arrangement: Arrangement, index: int, options: Options) -> Options:
    """The options for one of the tables. The columns that were named for the first serve any that has them."""
    if arrangement.voc_classes:
        return replace(options, labels=("label",), scores=("score",), positive=None, by=None)
    if index and not {*options.labels, *options.scores} <= set(arrangement.tables[index].names):
        return replace(options, labels=(), scores=())
    return options


def combined(arrangement: Arrangement, parts: list[Scores]) -> Scores:
    """One data set from the scores of each table."""
    if not arrangement.voc_classes:
        return parts[0] if len(parts) == 1 else _models(arrangement.tables, parts)
    series = tuple(
        replace(part.series[0], name=name) for part, name in zip(parts, arrangement.voc_classes, strict=True)
    )
    facts = (
        note.fact if isinstance(note, Note) else note for part in parts for note in part.notes
    )  # the kit leaves no choice
    notes = tuple(dict.fromkeys([*arrangement.notes, *facts]))
    if len(parts) == 1:
        return Scores(parts[0].name, series, notes=notes)
    return Scores("PASCAL VOC results", series, "classes", notes, paired=False)


def _models(tables: Sequence[Table], parts: list[Scores]) -> Scores:
    """Files that each have their own labels. They are paired only when ids and labels are the same in all."""
    if any(part.kind != "models" for part in parts):
        raise InputError("Files with a score for each class are read one at a time. Load just one.")
    notes = [note for part in parts for note in part.notes]
    orders = [
        _order(tables[0], parts[0].series[0], table, part.series[0])
        for table, part in zip(tables[1:], parts[1:], strict=True)
    ]
    reasons = [order for order in orders if isinstance(order, str)]
    groups = [part.series for part in parts]
    if reasons:
        notes.append(f"{reasons[0]} The files are therefore compared as separate samples, not row by row.")
    else:
        groups[1:] = [
            tuple(series.take(np.asarray(order), total_positives=series.total_positives) for series in group)
            for group, order in zip(groups[1:], orders, strict=True)
        ]
    titles = unique_names(
        stem(part.name) + (f": {series.name}" if len(part.series) > 1 else "")
        for part in parts
        for series in part.series
    )
    series = tuple(
        replace(one, name=title) for one, title in zip((s for group in groups for s in group), titles, strict=True)
    )
    name = ", ".join(part.name for part in parts)
    columns = {} if reasons else parts[0].columns
    return Scores(name, series, "models", tuple(dict.fromkeys(notes)), columns, parts[0].totals, not reasons)


def _order(first: Table, ours: Series, other: Table, theirs: Series) -> Array | str:
    """The other file's rows in the first one's order, or why the two cannot be paired."""
    ids = shared_ids(first, other)
    if ours.counted or theirs.counted or ids is None:
        return f"{first.name} and {other.name} share no id column."
    if not len(first) == len(other) == ours.rows == theirs.rows:
        return f"{first.name} and {other.name} do not score the same rows."
    try:
        order = match_rows(*ids)[1]
    except InputError:
        return f"{first.name} and {other.name} do not have the same ids, each once."
    differs = ours.positive != theirs.positive[order]
    if ours.weight is not None and theirs.weight is not None:
        differs |= ours.weight != theirs.weight[order]
    if differs.any():
        row = quoted(ids[0].text[int(differs.argmax())])
        return f"{first.name} and {other.name} disagree on the label or weight of {row}."
    return order
