"""What a table's names and contents say about its columns, and what the user has said."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from functools import cached_property
from itertools import chain
from typing import Any

import polars as pl

from ...core.doubts import MOST_CHOICES, AsIs, Doubt
from ...core.errors import InputError
from ...core.labels import known_positive, label_key
from ...core.limits import MOST_LABELS
from ...core.notes import NONE, SWITCHES, Fix, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.join import id_columns
from ...tables.table import Column, Table
from ..selection import Split
from .classes import by_name

_TICKS = names.vocabulary("x ✓ ✔ * + 1 y yes true")


@dataclass(frozen=True)
class ScoreOptions:
    """What the user has said about the data. Whatever is left open is worked out."""

    labels: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    positive: str | None = None
    weight: str | None = None
    """A column, or ``NONE``."""
    by: str | None = None
    total: float | None = None
    totals: Mapping[str, float] = field(default_factory=dict)
    lower_is_better: bool | None = None
    drop_missing: bool = False
    ignore: str | None = None
    pair: bool = False
    join: str | None = None
    where: tuple[str, ...] = ()
    split: Split | None = None
    """For a threshold: the rows that the user named, to choose it on and to confirm it on."""
    unit: str | None = None
    as_is: AsIs = field(default_factory=AsIs)

    def weight_column(self, table: Table) -> Column | None:
        """The column that the user named for weights; None if they named none, or switched weights off."""
        is_off = self.weight == NONE and NONE not in table.names
        if not self.weight or is_off:
            return None
        return table.column(self.weight)

    def others(self, table: Table) -> list[Column]:
        """The columns that have another use, and so are no label or score."""
        uses = [*self.where, *chain.from_iterable(self.split or ())]
        if self.unit:
            uses.append(self.unit)
        used_words = set()
        for text in uses:
            # A condition, such as 'age>30', starts with its column's name.
            name = text if text in table.names else re.split(r"[<>!=]", text)[0]
            if not names.says(name, names.LABEL | names.SCORE):
                used_words.add(names.words(name))
        columns = []
        if used_words:
            columns = [column for column in table.columns if names.words(column.name) in used_words]
        weight = self.weight_column(table)
        if weight:
            columns.append(weight)
        if self.by:
            columns.append(table.column(self.by))
        return columns

    def changes_for(self, choice: Fix) -> dict[str, Any]:
        """The fields that one of a doubt's choices sets, with their values."""
        changes: dict[str, Any] = {}
        for option, values in choice.settings.items():
            if option in (Option.LABEL, Option.SCORE):
                changes[f"{option}s"] = tuple(values)
            elif option in (Option.LOWER_IS_BETTER, Option.HIGHER_IS_BETTER):
                changes["lower_is_better"] = option is Option.LOWER_IS_BETTER
            elif option is Option.AS_IS:
                changes["as_is"] = self.as_is.also(values[0])
            elif option in SWITCHES:
                changes[option.name.lower()] = True
            else:
                changes[option.name.lower()] = values[0]
        return changes


def parse_totals(entries: Iterable[str]) -> tuple[float | None, dict[str, float]]:
    """Parse entries such as '15', or 'cat=15' and 'dog=9'. Return the total for the file, and those for classes."""
    totals: dict[str, float] = {}
    for entry in entries:
        name, _, number = (part.strip() for part in entry.rpartition("="))
        is_number = re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", number)
        mixes_both_forms = totals and "" in {name, *totals}  # the total for the file has no name
        if not is_number or name in totals or mixes_both_forms:
            raise InputError(
                f"{quoted(entry)} cannot be used as a total of positives. "
                "Give one number, or CLASS=N once for each class.",
                Option.TOTAL_POSITIVES,
            )
        totals[name] = float(number) if "." in number else int(number)
    return totals.pop("", None), totals


@dataclass(frozen=True)
class Roles:
    """Which of a table's columns are the labels, the scores and the weights, with the notes on that reading."""

    labels: tuple[Column, ...]
    """Several for multi-label data, and the positives and negatives of a counts table."""
    scores: tuple[Column, ...]
    counts: bool = False
    doubts: tuple[Doubt, ...] = ()
    """Which columns are meant, where several would do."""
    notes: tuple[str, ...] = ()
    derived_from: tuple[Column, ...] = ()
    """The table's own columns, where the scores were worked out from them."""
    classes: bool = False
    """Whether the label is known to hold classes, although only one of them is scored."""
    weight: Column | None = None
    lower_is_better: frozenset[str] = frozenset()
    """The names of the scores of which that is so."""

    def without_rows(self) -> "Roles":
        """The same roles, with no cells but the first label's distinct values."""

        def emptied(columns: tuple[Column, ...]) -> tuple[Column, ...]:
            return tuple(column.holding([]) for column in columns)

        first, *others = self.labels
        distinct = first.holding([] if self.counts else [*first.spellings[:MOST_LABELS]])
        return replace(
            self,
            labels=(distinct, *emptied(tuple(others))),
            scores=emptied(self.scores),
            derived_from=emptied(self.derived_from),
            weight=self.weight and self.weight.holding([]),
        )

    def noting(self, note: str) -> "Roles":
        """A copy with one more note."""
        return replace(self, notes=(*self.notes, note))


class LabelSign(IntEnum):
    """How sure it is that a column is the label."""

    NONE = 0
    POSSIBLE = auto()
    TWO_VALUES = auto()
    YES_NO_OR_CLASS = auto()
    YES_NO_CLASS = auto()
    NAMED_FOR_A_SUBJECT = auto()
    NAMED = auto()
    TP_OR_FP = auto()


class ScoreSign(IntEnum):
    """How sure it is that a column is a score."""

    NONE = 0
    POSSIBLE = auto()
    NAMED_BUT_BINARY = auto()
    NUMBERS = auto()
    NAMED = auto()


def usual_positive(label: Column) -> str | None:
    """The key of the label that is positive by custom, such as 1 or 'yes'; None if the column has no such pair."""
    if label.is_binary:
        if not label.is_binary:
            return None
        return known_positive(map(label_key, label.spellings))
    return None


def positive_key(label: Column, given: str | None) -> str | None:
    """The key of the positive label: the one that the user gave, or else the usual one."""
    if given is None:
        return usual_positive(label)
    return label_key(given)


def is_ticked(column: Column) -> bool:
    """Whether it has one mark, such as 'x' or 1, in some rows and nothing in the others."""
    if not column.values.null_count() or not column.is_binary:
        return False
    keys = set(map(label_key, column.spellings))
    return len(keys) == 1 and keys <= _TICKS


def is_tp_or_fp(label: Column) -> bool:
    """Whether the labels are verdicts on detections that were matched elsewhere."""
    if names.words(label.header)[-1:] == ("tp",) and usual_positive(label):
        return True
    return label.is_binary and set(map(label_key, label.spellings)) <= {"tp", "fp"}


def label_sign(column: Column, table: Table) -> LabelSign:
    """Judge from a column's name and values how likely it is to be the label."""
    header = column.header
    named = names.says(header, names.LABEL)
    if names.says(header, names.PREDICTION | names.SCORE):
        return LabelSign.NONE
    if column.is_numeric and not column.is_whole:
        return LabelSign.POSSIBLE if named else LabelSign.NONE
    if is_tp_or_fp(column):
        return LabelSign.TP_OR_FP
    if named or names.words(header) == ("y",):
        if names.subject(header):
            return LabelSign.NAMED_FOR_A_SUBJECT
        return LabelSign.NAMED
    if names.says(header, names.CLASS) and not names.subject(header):
        if usual_positive(column):
            return LabelSign.YES_NO_CLASS
        return LabelSign.YES_NO_OR_CLASS
    if column.is_binary:
        is_yes_or_no = is_ticked(column) or (usual_positive(column) and len(column.spellings) > 1)
        return LabelSign.YES_NO_OR_CLASS if is_yes_or_no else LabelSign.TWO_VALUES
    repeats = column.values.head(1000).n_unique() < min(len(table), 1000) and len(table.columns) > 2
    if repeats or column.origin.file == table.label_file:
        return LabelSign.POSSIBLE
    return LabelSign.NONE


def score_sign(column: Column) -> ScoreSign:
    """Judge from a column's name and values how likely it is to be a score."""
    named = names.says(column.header, names.SCORE)
    predicts = names.says(column.header, names.PREDICTION)
    if not column.is_numeric:
        return ScoreSign.POSSIBLE if named else ScoreSign.NONE
    if column.is_binary:
        if named or predicts:
            return ScoreSign.NAMED_BUT_BINARY
        return ScoreSign.POSSIBLE
    if named or (predicts and not column.is_whole):
        return ScoreSign.NAMED
    return ScoreSign.NUMBERS


def likeliest(signs: Mapping[Column, int]) -> list[Column]:
    """The columns with the strongest sign; none if no column has any."""
    top = max(signs.values(), default=0)
    return [column for column, sign in signs.items() if top and sign == top]


def has_scores(table: Table) -> bool:
    """Whether any column but the ids is named as a score, or holds fractions."""
    ids = id_columns(table)
    return any(
        column not in ids and (names.says(column.header, names.SCORE) or (column.is_numeric and not column.is_whole))
        for column in table.columns
    )


def has_labels(table: Table) -> bool:
    """Whether any column but the ids is probably a label."""
    ids = id_columns(table)
    return any(label_sign(column, table) >= LabelSign.YES_NO_OR_CLASS for column in table.columns if column not in ids)


def spare_columns(table: Table, roles: Roles) -> list[Column]:
    """The columns that are neither labels nor scores, and from which no score was worked out."""
    taken = {column.name for column in (*roles.labels, *roles.scores, *roles.derived_from)}
    return [column for column in table.columns if column.name not in taken]


def class_column(table: Table, roles: Roles) -> Column | None:
    """The first column that looks like the class of a long table, if any does."""
    label = roles.labels[0]
    for column in spare_columns(table, roles):
        if not names.says(column.header, (names.CLASS - {"y"}) | {"label"}):
            continue
        if names.says(column.header, names.PREDICTION | names.SCORE):
            continue
        if column.is_numeric and not column.is_whole:
            continue
        if column.text.equals(label.text):
            continue
        is_the_prediction = roles.derived_from and set(column.spellings) <= set(label.spellings)
        if not is_the_prediction:
            return column
    return None


def column_choices(columns: Sequence[Column], role: Option) -> list[Fix]:
    """A choice for each column that could be the label, or the score. If there are many, the rest can be named."""
    choices = [Fix(f"The {role} is {quoted(column.name)}", role, column.name) for column in columns[:MOST_CHOICES]]
    if len(columns) > MOST_CHOICES:
        choices.append(Fix("Name another", role))
    return choices


class TableClues:
    """One table, as the layouts ask about it."""

    def __init__(self, table: Table, options: ScoreOptions) -> None:
        self.table = table
        self.options = options
        self.ids = id_columns(table)
        self.named_labels = tuple(dict.fromkeys(map(table.column, options.labels)))
        self.named_scores = tuple(dict.fromkeys(map(table.column, options.scores)))
        both = [column.name for column in self.named_labels if column in self.named_scores]
        if both:
            raise InputError(
                f"Column {listing(both)} of {table.name} is named as both label and score. Choose two columns."
            )
        taken = {*self.ids, *self.named_labels, *self.named_scores, *options.others(table)}
        self.free = [column for column in table.columns if column not in taken]

    @cached_property
    def label_signs(self) -> dict[Column, LabelSign]:
        """How likely each free column is to be the label. Where the labels have a file, only its columns count."""
        pool = [column for column in self.free if self.table.label_file in (None, column.origin.file)]
        return {column: label_sign(column, self.table) for column in pool if not names.is_weight(column.header)}

    def score_pool(self, labels: Collection[Column]) -> list[Column]:
        """The free columns that are neither among these labels nor from the file of labels."""
        taken = {label.name for label in labels}
        return [
            column for column in self.free if column.origin.file != self.table.label_file and column.name not in taken
        ]

    def score_signs(self, labels: Collection[Column] = ()) -> dict[Column, ScoreSign]:
        """How likely each column of the pool is to be a score."""
        return {column: score_sign(column) for column in self.score_pool(labels) if not names.is_weight(column.header)}

    @cached_property
    def numeric(self) -> list[Column]:
        """The scores that the user named, or else every column of numbers that could be one."""
        if self.named_scores:
            return list(self.named_scores)
        return [column for column, sign in self.score_signs().items() if sign >= ScoreSign.NUMBERS]

    def _label_candidates(self) -> list[Column]:
        """The columns that are likeliest to be the label."""
        signs = self.label_signs
        if max(signs.values(), default=0) < LabelSign.NAMED_FOR_A_SUBJECT and len(self.numeric) > 1:
            # No name says which it is, so look for a column whose values the score columns are named after.
            texts = [column for column, sign in signs.items() if sign and not column.is_numeric][:20]
            naming = [column for column in texts if by_name(column, self.numeric)]
            if naming:
                return naming[:1]
        labels = likeliest(signs)
        if not labels and len(self.table) < 10:  # among so few rows, classes that never repeat pass for ids
            return [column for column in self.ids if not column.is_numeric][:1]
        return labels

    @cached_property
    def labelled(self) -> Roles:
        """The label, before any score is chosen."""
        if self.named_labels:
            return Roles((self._with_literals(self.named_labels[0]), *self.named_labels[1:]), ())
        table = self.table
        labels = self._label_candidates()
        if not labels:
            raise InputError(
                f"{table.name} has no column of labels among {listing(table.names)}.",
                Fix("Name it", Option.LABEL),
                Fix("Or give the labels in a second file", Option.LABELS),
            )
        doubts: tuple[Doubt, ...] = ()
        if len(labels) > 1:
            fact = f"In {table.name}, the label could be {listing(column.name for column in labels)}."
            doubts = (Doubt(fact, *column_choices(labels, Option.LABEL)),)
        binary = [column for column in labels if column.is_binary]
        label = binary[0] if binary else labels[0]
        return Roles(labels=(self._with_literals(label),), scores=(), doubts=doubts)

    def _with_literals(self, label: Column) -> Column:
        """'NA' is a class where the user or a column of scores names it."""
        literal = replace(label, literal=True)
        if label.values.dtype != pl.String or not label.values.null_count() < label.missing_text.sum():
            return label
        unusual = set(literal.spellings) - set(label.spellings)
        named = {text for entry in by_name(literal, self.numeric) for text in entry.spellings}
        return literal if unusual <= named | {self.options.positive} else label

    @property
    def label(self) -> Column:
        return self.labelled.labels[0]

    def scored(self, scores: Iterable[Column], note: str = "", doubt: Doubt | None = None) -> Roles:
        """The roles with these scores beside the label, and any note or doubt about that choice."""
        doubts = self.labelled.doubts
        if doubt:
            doubts = (*doubts, doubt)
        roles = Roles(self.labelled.labels, tuple(scores), doubts=doubts)
        return roles.noting(note) if note else roles


def leaning(column: Column, label: Column) -> int:
    """1 if the column's name speaks of the positive class, -1 if of the negative, and else 0."""
    words = set(names.words(column.header))
    if "p0" in words:
        words = words - {"p0"} | {"0"}
    if words & names.NEGATIVE:
        return -1
    if words & names.POSITIVE.union(names.subject(label.header)):
        return 1
    return 0
