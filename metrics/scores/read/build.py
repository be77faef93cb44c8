"""From a table and its roles to Scores, checking every row that is used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.columns import UserColumns
from ...core.doubts import Doubt
from ...core.errors import NONE, Fix, InputError, Option, counted, listing, quoted
from ...core.labels import PAIRS, label_key, label_rule, left_out
from ...core.limits import MOST_LABELS
from ...core.series import Series
from ...tables import names
from ...tables.join import id_columns
from ...tables.table import Column, RowOrigin, Table, unique_names
from ..data import PlainFile, Scores
from ..selection import in_words, selected
from .classes import class_columns, has_tags, label_pairs, order_doubts
from .roles import Roles, ScoreOptions, is_ticked, spare_columns


class Problem(NamedTuple):
    """A series to be."""

    name: str
    label: Column
    score: Column
    positive: Array
    counting: Array | None = None
    """Which rows count at all, if not every one does."""
    tagged: bool = False
    """Whether an empty label is a negative, as it is among lists of classes or among ticks."""


def build_scores(table: Table, roles: Roles, options: ScoreOptions) -> Scores:
    if roles.counts:
        return _from_counts(table, roles, options)
    weight = roles.weight
    if weight and weight in roles.labels:
        raise InputError(
            f"{weight.place} is the label, so it cannot be the weight too.", Fix("Choose another", Option.WEIGHT)
        )
    notes = [*table.notes, *roles.notes]
    if options.ignore not in (None, NONE) and all(
        label_key(options.ignore) != label_key(t) for c in roles.labels for t in c.spellings
    ):
        notes.append(f"No row of {table.name} is labelled {quoted(options.ignore)}, so none is ignored.")
    kind, problems = _problems(roles, options, notes)
    used = [problem.score for problem in problems] + ([weight] if weight else [])
    tagged = {problem.label.name for problem in problems if problem.tagged}
    labels = [(label, _unlabelled(label, label.name in tagged)) for label in roles.labels]
    keep = _complete_rows(wanted_rows(table, options), labels, used, options, notes)
    if weight and (bad := keep & ((weight.numbers < 0) | np.isinf(weight.numbers))).any():
        raise InputError(f"{weight.where(int(bad.argmax()))}: a weight must be a finite number, 0 or more. Correct it.")
    if problems[0].counting is not None and all(one.counting is problems[0].counting for one in problems):
        keep &= problems[0].counting
    if not keep.any():
        raise InputError(f"No row of {table.name} has both a label and a score. Check which columns are chosen.")

    ids, titles = _row_ids(table, roles.labels[0].origin), [problem.name for problem in problems]
    series: list[Series] = []
    weights = None if weight is None else weight.numbers
    spare = UserColumns.of(
        {column.name: column.values for column in spare_columns(table, roles) if column is not weight}
    )
    kept = spare if keep.all() else spare.take(np.flatnonzero(keep)).settled()
    totals = _totals(kind, titles, options, weighted=weight is not None)
    for name, problem, total in zip(unique_names(titles), problems, totals, strict=True):
        lower = problem.score.name in roles.lower_is_better
        part = Series(name, problem.positive, problem.score.numbers, weights, lower_is_better=lower, ids=ids)
        rows = keep if problem.counting is None else keep & problem.counting
        columns = kept if rows is keep or (rows == keep).all() else spare.take(np.flatnonzero(rows))
        if not rows.all():
            places = np.flatnonzero(rows)
            part = replace(part.take(places), table_rows=None if series else places)  # the first serves for pairing
        series.append(replace(part, total_positives=total, columns=columns))

    plain = _plain(table, roles, problems[0].positive, weight) if kind == "models" and keep.all() else None
    paired = len({part.rows for part in series}) == 1
    return Scores(table.name, tuple(series), kind, tuple(dict.fromkeys(notes)), options.totals, paired, plain)


def wanted_rows(table: Table, options: ScoreOptions) -> Array:
    """Rows that a filter leaves out need no label or score."""
    if not options.where:
        return np.ones(len(table), bool)
    rows = selected(UserColumns.of({column.name: column.values for column in table.columns}), options.where)
    if not rows.any():
        raise InputError(f"{table.name} has no row where {in_words(options.where, table.names)}. Loosen the filter.")
    return rows


def _problems(
    roles: Roles, options: ScoreOptions, notes: list[str]
) -> tuple[Literal["models", "classes"], list[Problem]]:
    label = roles.labels[0]
    if len(roles.labels) > 1:
        return "classes", _multi_label(roles, options, notes)
    if options.positive is None and (classes := _classes(label, roles.scores, options.ignore, notes)):
        return "classes", classes
    labelled = _yes_or_no(label, options, notes, roles.classes)
    return "models", [Problem(column.name, label, column, *labelled) for column in roles.scores]


def _classes(label: Column, scores: Sequence[Column], ignore: str | None, notes: list[str]) -> list[Problem]:
    ignored = [] if ignore is None else [text for text in label.spellings if label_key(text) == label_key(ignore)]
    counting = ~label.among(ignored) if ignored else None
    if not (
        found := class_columns(replace(label, values=label.text.replace(ignored, None)) if ignored else label, scores)
    ):
        return []
    match, tagged = found[0], has_tags(label, found[0])
    notes += [*found[1], *(left_out(str(ignore)) for _ in ignored[:1])]
    if tagged and (empty := label.text.null_count()):
        notes.append(
            f"An empty {quoted(label.name)} means no class, so such rows ({empty:,}) are negatives for every class."
        )
    return [Problem(entry.name, label, entry.column, label.among(entry.spellings), counting, tagged) for entry in match]


def _row_ids(table: Table, origin: RowOrigin) -> pl.Series:
    column = next(iter(id_columns(table)), None)
    if column is None or (names.is_index(column.header) and table.headed):
        return pl.Series(origin.unit, origin.lines)
    return column.text.fill_null("").alias("id")


class _Labelled(NamedTuple):
    """The last three fields of a problem."""

    positive: Array
    counting: Array | None = None
    tagged: bool = False


def _ticked(label: Column, options: ScoreOptions, notes: list[str]) -> _Labelled:
    """A column with one value and blanks. Without its blank rows there would be no negatives, and AP would be 1."""
    tick, blanks = label.spellings[0], counted(label.text.null_count(), "blank row")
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
    return _Labelled(label.among(label.spellings), tagged=True)


def _yes_or_no(label: Column, options: ScoreOptions, notes: list[str], classes: bool = False) -> _Labelled:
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
        rule = label_rule(keys, options.positive, label.place, options.ignore, classes)
    except InputError:
        pair = next((pair for pair in PAIRS if set(pair) < set(keys.values())), None)
        if pair is None or options.positive is not None:
            raise
        ignored = options.ignore and label_key(options.ignore)
        row = int(label.among(text for text, key in keys.items() if key not in (*pair, ignored)).argmax())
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
        return _Labelled(positive)
    return _Labelled(positive, ~label.among(text for text, key in keys.items() if key == rule.ignored))


def _multi_label(roles: Roles, options: ScoreOptions, notes: list[str]) -> list[Problem]:
    labels, scores = roles.labels, roles.scores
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
        Problem(label.header or score.name, label, score, *_yes_or_no(label, options, notes)) for label, score in pairs
    ]
    if not is_named:
        notes += order_doubts([(one.name, one.score, one.positive) for one in problems])
    return problems


def _unlabelled(label: Column, tagged: bool) -> Array:
    return label.missing_text & label.text.is_not_null().to_numpy() if tagged else label.missing_text


def _complete_rows(
    wanted: Array, labels: list[tuple[Column, Array]], numeric: list[Column], options: ScoreOptions, notes: list[str]
) -> Array:
    """``labels`` has each column with its missing rows."""
    keep, first = wanted.copy(), ""
    for column, missing in (*((column, column.missing_numbers()) for column in numeric), *labels):
        if (missing := missing & wanted).any():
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
    given = [*options.totals.values(), *([] if options.total is None else [options.total])]
    if not weighted and any(total % 1 for total in given):
        raise InputError("Without weights, a total of positives must be a whole number.", Option.TOTAL_POSITIVES)
    if kind == "models":
        if options.totals and not options.by:
            raise InputError(
                "There are totals for each class.", Fix("Name the column that holds the classes", Option.BY)
            )
        return [sum(options.totals.values()) if options.totals else options.total] * len(series)
    totals = {label_key(name): total for name, total in options.totals.items()}
    if options.total is not None or totals.keys() - set(map(label_key, series)):
        raise InputError(
            f"The classes are {listing(series)}.",
            Fix("Give their totals of positives as CLASS=N", Option.TOTAL_POSITIVES),
        )
    return [totals.get(label_key(name)) for name in series]


def _plain(table: Table, roles: Roles, positive: Array, weight: Column | None) -> PlainFile | None:
    label, numeric = roles.labels[0], [*roles.scores, *([weight] if weight else [])]
    if (
        table.plain_separator is None
        or roles.derived_from
        or any(column.name != column.header for column in (label, *numeric))
    ):
        return None
    if any(column.values.head(1000).str.contains("[,%]").any() for column in numeric):
        return None
    spellings = tuple(label.text.filter(positive).unique(maintain_order=True))
    return PlainFile(table.name, table.plain_separator, label.name, spellings, weight.name if weight else None)


def _from_counts(table: Table, roles: Roles, options: ScoreOptions) -> Scores:
    if options.where:
        table, options = table.take(np.flatnonzero(wanted_rows(table, options))), replace(options, where=())
        labels, scores = (tuple(table.column(one.name) for one in side) for side in (roles.labels, roles.scores))
        roles = replace(roles, labels=labels, scores=scores)
    if roles.weight or len(roles.scores) > 1:
        raise InputError(
            f"{table.name} is a counts table, which takes no weights.", Fix("Choose one score column", Option.SCORE)
        )
    for column in roles.labels:
        counts = column.complete_numbers()
        if (bad := (counts < 0) | (counts != np.floor(counts)) | (counts >= 2**53 / len(counts))).any():
            raise InputError(
                f"{column.where(int(bad.argmax()))}: a count must be a whole number, 0 or more. Correct it."
            )
    weight = np.column_stack([column.numbers for column in roles.labels]).ravel().astype(np.int64)
    if not weight.any():
        raise InputError(f"Every count in {table.name} is 0. Make the table again from rows with labels.")
    score, twice = roles.scores[0], np.arange(len(table)).repeat(2)
    total = _totals("models", [score.name], options)[0]
    positive = np.tile([True, False], len(table))
    lower = score.name in roles.lower_is_better
    series = Series(score.name, positive, score.complete_numbers()[twice], weight, total, lower, counted=True)
    columns = {c.name: c.values.gather(twice) for c in table.columns if c not in roles.labels + roles.scores}
    series = replace(series, columns=UserColumns.of(columns))
    note = (
        f"{table.name} is a counts table. Tie orders, the costliest mistakes, editing and paired comparison need rows."
    )
    return Scores(table.name, (series,), "models", (*table.notes, *roles.notes, note), options.totals)
