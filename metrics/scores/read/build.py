"""From a table and its roles to Scores, checking every row that is used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.columns import UserColumns
from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.labels import PAIRS, label_key, label_rule, left_out
from ...core.limits import MOST_LABELS
from ...core.notes import NONE, Fix, Option
from ...core.series import Series
from ...core.text import counted, listing, quoted
from ...tables import names
from ...tables.conditions import in_words, selected
from ...tables.join import id_columns
from ...tables.table import Column, RowOrigin, Table, unique_names
from ..data import PlainFile, Scores
from .classes import class_columns, has_tags, label_pairs, order_doubts
from .roles import Roles, ScoreOptions, is_ticked, spare_columns


class BinaryProblem(NamedTuple):
    """One yes-or-no question, which will become a series: its columns, and which rows are positive."""

    name: str
    label: Column
    score: Column
    positive: Array
    counting: Array | None = None
    """Which rows count at all, if not every one does."""
    tagged: bool = False
    """Whether an empty label is a negative, as it is among lists of classes or among ticks."""


def build_scores(table: Table, roles: Roles, options: ScoreOptions) -> Scores:
    """Make a series for each model or class of a table, refusing any row in use that has a bad value."""
    if roles.counts:
        return _from_counts(table, roles, options)
    weight = roles.weight
    if weight and weight in roles.labels:
        raise InputError(
            f"{weight.place} is the label, so it cannot be the weight too.", Fix("Choose another", Option.WEIGHT)
        )
    notes = [*table.notes, *roles.notes]
    if options.ignore not in (None, NONE):
        label_keys = (label_key(text) for column in roles.labels for text in column.spellings)
        if label_key(options.ignore) not in label_keys:
            notes.append(f"No row of {table.name} is labelled {quoted(options.ignore)}, so none is ignored.")
    kind, problems = _problems(roles, options, notes)
    keep = _rows_to_keep(table, roles, problems, options=options, notes=notes)
    totals = _totals(kind, [problem.name for problem in problems], options, weighted=weight is not None)
    series = _series_of(table, roles, problems, keep=keep, totals=totals)

    plain = None
    if kind == "models" and keep.all():
        plain = _plain(table, roles, problems[0].positive, weight)
    return Scores(
        name=table.name,
        series=tuple(series),
        kind=kind,
        notes=tuple(dict.fromkeys(notes)),
        totals=options.totals,
        paired=len({one.rows for one in series}) == 1,
        plain=plain,
    )


def _rows_to_keep(
    table: Table, roles: Roles, problems: list[BinaryProblem], options: ScoreOptions, notes: list[str]
) -> Array:
    """A mask of the rows that pass the filter, have all their values, and are not ignored by every problem alike."""
    weight = roles.weight
    numeric = [problem.score for problem in problems]
    if weight:
        numeric.append(weight)
    tagged = {problem.label.name for problem in problems if problem.tagged}
    labels = [(label, _unlabelled(label, label.name in tagged)) for label in roles.labels]
    keep = _complete_rows(wanted_rows(table, options), labels=labels, numeric=numeric, options=options, notes=notes)
    if weight:
        bad = keep & ((weight.numbers < 0) | np.isinf(weight.numbers))
        if bad.any():
            where = weight.where(int(bad.argmax()))
            raise InputError(f"{where}: a weight must be a finite number, 0 or more. Correct it.")
    counting = problems[0].counting
    if counting is not None and all(problem.counting is counting for problem in problems):
        keep &= counting
    if not keep.any():
        raise InputError(f"No row of {table.name} has both a label and a score. Check which columns are chosen.")
    return keep


def _series_of(
    table: Table, roles: Roles, problems: list[BinaryProblem], keep: Array, totals: list[float | None]
) -> list[Series]:
    """A series for each problem, of the kept rows that count for it."""
    ids = _row_ids(table, roles.labels[0].origin)
    weights = None if roles.weight is None else roles.weight.numbers
    spare = UserColumns.of(
        {column.name: column.values for column in spare_columns(table, roles) if column is not roles.weight}
    )
    kept_columns = spare
    if not keep.all():
        kept_columns = spare.take(np.flatnonzero(keep)).settled()

    series: list[Series] = []
    series_names = unique_names([problem.name for problem in problems])
    for name, problem, total in zip(series_names, problems, totals, strict=True):
        lower = problem.score.name in roles.lower_is_better
        part = Series(name, problem.positive, problem.score.numbers, weight=weights, lower_is_better=lower, ids=ids)
        rows = keep
        columns = kept_columns
        if problem.counting is not None:
            rows = keep & problem.counting
            if (rows != keep).any():
                columns = spare.take(np.flatnonzero(rows))
        if not rows.all():
            places = np.flatnonzero(rows)
            table_rows = None if series else places  # the first serves for pairing
            part = replace(part.take(places), table_rows=table_rows)
        series.append(replace(part, total_positives=total, columns=columns))
    return series


def wanted_rows(table: Table, options: ScoreOptions) -> Array:
    """A mask of the rows that pass the user's filter. The others need no label or score."""
    if not options.where:
        return np.ones(len(table), bool)
    rows = selected(UserColumns.of({column.name: column.values for column in table.columns}), options.where)
    if not rows.any():
        raise InputError(f"{table.name} has no row where {in_words(options.where, table.names)}. Loosen the filter.")
    return rows


def _problems(
    roles: Roles, options: ScoreOptions, notes: list[str]
) -> tuple[Literal["models", "classes"], list[BinaryProblem]]:
    """Whether the score columns are models or classes, and a problem for each."""
    label = roles.labels[0]
    if len(roles.labels) > 1:
        return "classes", _multi_label(roles, options, notes)
    if options.positive is None:
        classes = _classes(label, roles.scores, options.ignore, notes)
        if classes:
            return "classes", classes
    labelled = _yes_or_no(label, options, notes, roles.classes)
    return "models", [BinaryProblem(column.name, label, column, *labelled) for column in roles.scores]


def _classes(label: Column, scores: Sequence[Column], ignore: str | None, notes: list[str]) -> list[BinaryProblem]:
    """A problem for each class of the label; none if the scores are models of one yes-or-no label."""
    ignored = []
    if ignore is not None:
        ignored = [text for text in label.spellings if label_key(text) == label_key(ignore)]
    counting = None
    counted_label = label
    if ignored:
        counting = ~label.among(ignored)
        counted_label = replace(label, values=label.text.replace(ignored, None))
    found = class_columns(counted_label, scores)
    if not found:
        return []
    match, match_notes = found
    notes += match_notes
    if ignored:
        notes.append(left_out(str(ignore)))
    tagged = has_tags(label, match)
    empty = label.text.null_count()
    if tagged and empty:
        notes.append(
            f"An empty {quoted(label.name)} means no class, so such rows ({empty:,}) are negatives for every class."
        )
    return [
        BinaryProblem(
            entry.name, label, entry.column, positive=label.among(entry.spellings), counting=counting, tagged=tagged
        )
        for entry in match
    ]


def _row_ids(table: Table, origin: RowOrigin) -> pl.Series:
    """What the user knows each row by: its id, or else its line in the file."""
    ids = id_columns(table)
    if not ids or (names.is_index(ids[0].header) and table.headed):
        return pl.Series(origin.unit, origin.lines).shrink_dtype()
    return ids[0].text.fill_null("").alias("id")


class _BinaryLabels(NamedTuple):
    """The last three fields of a problem."""

    positive: Array
    counting: Array | None = None
    tagged: bool = False


def _ticked(label: Column, options: ScoreOptions, notes: list[str]) -> _BinaryLabels:
    """A column with one value and blanks. Without its blank rows there would be no negatives, and AP would be 1."""
    tick = label.spellings[0]
    blanks = counted(label.text.null_count(), "blank row")
    if options.positive is None:
        notes.append(
            Doubt(
                f"{label.place} holds only {quoted(tick)}, and {blanks}.",
                Fix(f"{quoted(tick)} is positive, and a blank is negative", Option.POSITIVE, tick),
                Fix("A blank is a missing label, so leave those rows out", Option.DROP_MISSING),
            )
        )
    else:
        notes.append(f"In {quoted(label.name)}, a blank counts as negative: {blanks}.")
    return _BinaryLabels(label.among(label.spellings), tagged=True)


def _yes_or_no(label: Column, options: ScoreOptions, notes: list[str], classes: bool = False) -> _BinaryLabels:
    """Which rows of a label column are positive, and which count at all."""
    if not label.spellings:
        raise InputError(f"{label.place} is empty.", Fix("Fill in the labels, or choose another column", Option.LABEL))
    if len(label.spellings) > MOST_LABELS:
        raise InputError(
            f"{label.place} has {len(label.spellings):,} different values, too many for labels.",
            Fix("Choose another column", Option.LABEL),
        )
    keys = {spelling: label_key(spelling) for spelling in label.spellings}
    if len(set(keys.values())) == 1 and label.text.null_count() and not options.drop_missing:
        is_named = options.positive is not None and label_key(options.positive) in keys.values()
        if is_named or (options.positive is None and is_ticked(label)):
            return _ticked(label, options, notes)
    try:
        rule = label_rule(keys, options.positive, label.place, ignore=options.ignore, allow_difficult=not classes)
    except InputError:
        # A usual pair, such as yes and no, with a stray third value is likelier a slip than three classes.
        pairs = [pair for pair in PAIRS if set(pair) < set(keys.values())]
        if not pairs or options.positive is not None:
            raise
        pair = pairs[0]
        ignored = options.ignore and label_key(options.ignore)
        strays = [text for text, key in keys.items() if key not in (*pair, ignored)]
        row = int(label.among(strays).argmax())
        raise InputError(
            f"{label.where(row)}: {quoted(label.text[row])} is neither {quoted(pair[0])} nor {quoted(pair[1])}. "
            "Correct it if it is a slip.",
            Fix("Otherwise, name the positive label", Option.POSITIVE),
            Fix("Or leave out the rows that have this one", Option.IGNORE, label.text[row]),
        ) from None
    if rule.note:
        notes.append(rule.note)
    positive = label.among(text for text, key in keys.items() if key == rule.positive)
    if rule.ignored is None:
        return _BinaryLabels(positive)
    return _BinaryLabels(positive, ~label.among(text for text, key in keys.items() if key == rule.ignored))


def _multi_label(roles: Roles, options: ScoreOptions, notes: list[str]) -> list[BinaryProblem]:
    """A problem for each label column, with the score column of the same name, or else of the same position."""
    labels = roles.labels
    scores = roles.scores
    if len(labels) != len(scores):
        raise InputError(
            f"There are {len(labels)} label columns and {counted(len(scores), 'score column')}. "
            "Choose one label column, or one for each score column."
        )
    pairs = label_pairs(labels, scores)
    is_named = len(pairs) == len(labels)
    if not is_named:
        in_order = list(zip(labels, scores, strict=True))
        if any(pair not in in_order for pair in pairs):
            alone = [c.name for c in (*labels, *scores) if not any(c in pair for pair in pairs)]
            raise InputError(
                f"The columns {listing(alone)} have no partner of the same name. Name both after the class."
            )
        pairs = in_order
        notes.append("The score columns are not named after the label columns, so they are matched by position.")
    problems = [
        BinaryProblem(label.header or score.name, label, score, *_yes_or_no(label, options, notes))
        for label, score in pairs
    ]
    if not is_named:
        notes += order_doubts([(one.name, one.score, one.positive) for one in problems])
    return problems


def _unlabelled(label: Column, tagged: bool) -> Array:
    """Which rows lack a label. Among tags, an empty cell is a label too: it lists no class."""
    if tagged:
        return label.missing_text & label.text.is_not_null().to_numpy()
    return label.missing_text


def _complete_rows(
    wanted: Array, labels: list[tuple[Column, Array]], numeric: list[Column], options: ScoreOptions, notes: list[str]
) -> Array:
    """A mask of the wanted rows that lack no value. Others are refused, unless the user has said to drop them.

    ``labels`` has each column with its missing rows.
    """
    keep = wanted.copy()
    first = ""
    numbers = [(column, column.missing_numbers()) for column in numeric]
    for column, missing_anywhere in (*numbers, *labels):
        missing = missing_anywhere & wanted
        if missing.any():
            first = first or column.where(int(missing.argmax()))
            keep &= ~missing
    if first:
        rows = counted(int(np.count_nonzero(wanted & ~keep)), "row")
        if not options.drop_missing:
            raise InputError(
                f"{first}: the value is missing.",
                Fix(f"Fill it in, or leave out the {rows} with a missing value", Option.DROP_MISSING),
            )
        notes.append(f"Left out {rows} with a missing value, the first at {first}.")
    return keep


def _totals(kind: str, series: list[str], options: ScoreOptions, weighted: bool = False) -> list[float | None]:
    """The total of positives that the user gave for each of the named series, or None."""
    given = list(options.totals.values())
    if options.total is not None:
        given.append(options.total)
    if not weighted and any(total % 1 for total in given):
        raise InputError("Without weights, a total of positives must be a whole number.", Option.TOTAL_POSITIVES)
    if kind == "models":
        if options.totals and not options.by:
            raise InputError(
                "There are totals for each class.", Fix("Name the column that holds the classes", Option.BY)
            )
        total = sum(options.totals.values()) if options.totals else options.total
        return [total] * len(series)
    totals = {label_key(name): total for name, total in options.totals.items()}
    if options.total is not None or totals.keys() - set(map(label_key, series)):
        raise InputError(
            f"The classes are {listing(series)}.",
            Fix("Give their totals of positives as CLASS=N", Option.TOTAL_POSITIVES),
        )
    return [totals.get(label_key(name)) for name in series]


def _plain(table: Table, roles: Roles, positive: Array, weight: Column | None) -> PlainFile | None:
    """How one ``read_csv`` call would read this table as we did; None if it would not."""
    label = roles.labels[0]
    numeric = list(roles.scores)
    weight_name = None
    if weight:
        numeric.append(weight)
        weight_name = weight.name
    if table.plain_separator is None or roles.derived_from:
        return None
    if any(column.name != column.header for column in (label, *numeric)):
        return None
    if any(column.values.head(1000).str.contains("[,%]").any() for column in numeric):
        return None
    spellings = tuple(label.text.filter(positive).unique(maintain_order=True))
    return PlainFile(
        name=table.name, separator=table.plain_separator, label=label.name, positives=spellings, weight=weight_name
    )


def _from_counts(table: Table, roles: Roles, options: ScoreOptions) -> Scores:
    """Read a counts table. Each of its rows becomes two, weighted by its positives and by its negatives."""
    if options.where:
        table = table.take(np.flatnonzero(wanted_rows(table, options)))
        options = replace(options, where=())
        labels = tuple(table.column(column.name) for column in roles.labels)
        scores = tuple(table.column(column.name) for column in roles.scores)
        roles = replace(roles, labels=labels, scores=scores)
    if roles.weight or len(roles.scores) > 1:
        raise InputError(
            f"{table.name} is a counts table, which takes no weights.", Fix("Choose one score column", Option.SCORE)
        )
    for column in roles.labels:
        counts = column.complete_numbers()
        bad = (counts < 0) | (counts != np.floor(counts)) | (counts >= 2**53 / len(counts))  # the sum must stay exact
        if bad.any():
            raise InputError(
                f"{column.where(int(bad.argmax()))}: a count must be a whole number, 0 or more. Correct it."
            )
    weight = np.column_stack([column.numbers for column in roles.labels]).ravel().astype(np.int64)
    if not weight.any():
        raise InputError(f"Every count in {table.name} is 0. Make the table again from rows with labels.")
    score = roles.scores[0]
    twice = np.arange(len(table)).repeat(2)
    total = _totals("models", [score.name], options)[0]
    positive = np.tile([True, False], len(table))
    lower = score.name in roles.lower_is_better
    series = Series(
        name=score.name,
        positive=positive,
        score=score.complete_numbers()[twice],
        weight=weight,
        total_positives=total,
        lower_is_better=lower,
        counted=True,
    )
    columns = {c.name: c.values.gather(twice) for c in table.columns if c not in roles.labels + roles.scores}
    series = replace(series, columns=UserColumns.of(columns))
    note = (
        f"{table.name} is a counts table. Tie orders, the costliest mistakes, editing and paired comparison need rows."
    )
    return Scores(table.name, (series,), notes=(*table.notes, *roles.notes, note), totals=options.totals)
