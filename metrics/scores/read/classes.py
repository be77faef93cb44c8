"""Matching score columns to classes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...core.arrays import Array
from ...core.cancellation import checkpoint
from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.labels import WITH_DIFFICULT, known_positive, label_key
from ...core.limits import MOST_CLASSES
from ...core.notes import Fix, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.table import Column
from ..class_order import better_order

_BETWEEN_CLASSES = "[;|,]"
_LONGEST_NAME = 500
_SENTIMENTS = {"-1": {"neg", "negative"}, "0": {"neu", "neut", "neutral"}, "1": {"pos", "positive"}}


@dataclass(frozen=True)
class ClassColumn:
    """A class, and the column of its scores."""

    name: str
    column: Column
    spellings: tuple[str, ...]
    """The values of the label column that make a row positive."""


def _joined(text: str) -> str:
    """'sea lion', 'sea-lion' and R's 'sea.lion' are all 'sea_lion'."""
    return re.sub(r"(?<=\w)-(?=[^\W\d])|[\s_]+|\.(?!\d)", "_", text)


def _key(text: str) -> str:
    return _joined(label_key(text))


def by_name(label: Column, columns: Sequence[Column]) -> list[ClassColumn]:
    """The columns named as prefix + class + suffix, under the pattern that covers most classes; or none."""
    if len(label.spellings) > MOST_CLASSES:
        return []
    columns = [column for column in columns if 0 < len(column.header) <= _LONGEST_NAME]
    sentiments = _by_sentiment(label, columns)
    if sentiments:
        return sentiments
    matches = [_by_name(label.spellings, columns, None)]
    for separators in (_BETWEEN_CLASSES, " "):
        if any(re.search(separators, text) for text in label.spellings):
            matches.append(_by_name(label.spellings, columns, separators))
            break
    return max(matches, key=lambda match: len({text for entry in match for text in entry.spellings}))


def _by_sentiment(label: Column, columns: Sequence[Column]) -> list[ClassColumn]:
    """The classes -1, 0 and 1, with columns named negative, neutral and positive."""
    if len(label.spellings) > 24 or set(map(label_key, label.spellings)) != WITH_DIFFICULT:
        return []
    found = [(key, c) for c in columns for key, words in _SENTIMENTS.items() if words & set(names.words(c.header))]
    if sorted(key for key, _ in found) != sorted(_SENTIMENTS):
        return []
    return [ClassColumn(key, c, tuple(text for text in label.spellings if label_key(text) == key)) for key, c in found]


def is_three_way(label: Column, columns: Sequence[Column]) -> bool:
    """Whether -1, 0 and 1 are three classes, rather than VOC's negative, difficult and positive."""
    if len(columns) != 3 or not label.is_binary or set(map(label_key, label.spellings)) != WITH_DIFFICULT:
        return False
    return sum_to_one(columns) or sum(bool(entry.spellings) for entry in by_name(label, columns)) == 3


def has_tags(label: Column, match: Sequence[ClassColumn]) -> bool:
    """Whether a label lists any number of classes, so that an empty one lists none."""
    if label.items is not None:
        return True
    classes_per_label = Counter(text for entry in match for text in entry.spellings)
    if max(classes_per_label.values(), default=0) > 1:
        return True
    return names.says(label.header, frozenset(("labels", "tags"))) and not sum_to_one([entry.column for entry in match])


_Pattern = tuple[str, str]
"""What comes before and after the class in a column's name."""


def _classes_in(spellings: list[str], separators: str | None) -> dict[str, list[tuple[str, str]]]:
    """For each class's key: how it is written, with the whole label that it is written in, each time."""
    classes: dict[str, list[tuple[str, str]]] = {}
    for spelling in spellings:
        checkpoint()
        parts = [spelling]
        if separators:
            parts = [part.strip() for part in re.split(separators, spelling) if part.strip()]
        for part in parts:
            classes.setdefault(_key(part), []).append((part, spelling))
    return classes


def _best_pattern(keys: Collection[str], headers: list[str]) -> tuple[_Pattern, dict[int, str]] | None:
    """The pattern that finds the most classes in the headers, and what it finds in each; None if under two."""
    # A few classes are enough to propose patterns. A number may be padded with zeros, or end with '.0'.
    patterns = {
        (header[: found.start()], header[found.end() :])
        for key in [key for key in keys if len(key) <= _LONGEST_NAME][:3]
        for header in headers
        for found in re.finditer(rf"(?<![\d.])0*{re.escape(key)}(\.0)?(?!\d)", header)
    }

    @cache
    def middles(pattern: _Pattern) -> dict[int, str]:
        prefix, suffix = pattern
        return {
            index: _key(header[len(prefix) : len(header) - len(suffix)])
            for index, header in enumerate(headers)
            if header.startswith(prefix) and header.endswith(suffix) and len(header) > len(prefix + suffix)
        }

    def classes_found(pattern: _Pattern) -> int:
        return len({key for key in middles(pattern).values() if key in keys})

    def merit(pattern: _Pattern) -> tuple[int, bool, int]:
        checkpoint()
        affix = "_".join(pattern)
        return classes_found(pattern), names.says(affix, names.SCORE), -len(affix)

    shortest = sorted(patterns, key=lambda pattern: (len("".join(pattern)), pattern))[:50]
    best = max(shortest, key=merit, default=None)
    if best is None or classes_found(best) < 2:
        return None
    return best, middles(best)


def _by_name(spellings: list[str], columns: Sequence[Column], separators: str | None) -> list[ClassColumn]:
    """Match columns to classes by name. With ``separators``, a label may list several classes, as in 'cat;dog'."""
    classes = _classes_in(spellings, separators)
    best = _best_pattern(classes, [_joined(names.folded(column.header)) for column in columns])
    if best is None:
        return []
    (prefix, suffix), found = best
    probabilities = all(columns[index].is_probability for index, key in found.items() if key in classes)
    twins = len(set(found.values())) < len(found)  # classes such as 'a' and 'A'
    result = []
    for index, key in found.items():
        column = columns[index]
        written = column.header[len(prefix) : len(column.header) - len(suffix)] or column.header
        if key not in classes:
            is_like_the_others = column.is_probability == probabilities and not names.says(column.header, names.KNOWN)
            if prefix or suffix or is_like_the_others:
                result.append(ClassColumn(written, column, ()))  # a class that no row has
            continue
        uses = [(part, spelling) for part, spelling in classes[key] if not twins or part == written]
        if uses and not key.lstrip("-").isdigit():
            name = uses[0][0]
        elif twins:
            name = written
        else:
            name = key
        result.append(ClassColumn(name, column, tuple(spelling for _, spelling in uses)))
    return result


def sum_to_one(columns: Sequence[Column]) -> bool:
    """Whether the columns add up to 1, give or take rounding, in each of the first 1,000 rows."""
    with np.errstate(invalid="ignore", over="ignore"):
        total = np.sum([column.numbers[:1000] for column in columns], axis=0)
    return not (np.abs(total - 1) > 0.02).any()


def class_columns(label: Column, columns: Sequence[Column]) -> tuple[list[ClassColumn], list[str]] | None:
    """Each column's class and any notes, or None where the columns are models of one yes-or-no label."""
    keys: dict[str, list[str]] = {}
    for spelling in label.spellings:
        keys.setdefault(label_key(spelling), []).append(spelling)
    match = by_name(label, columns)
    covered = {text for entry in match for text in entry.spellings}
    covers_every_class = len(covered) == len(label.spellings)
    if is_three_way(label, columns):
        if not covers_every_class:
            match = []  # p_0, p_1 and p_2 count the classes
    elif len(columns) < 2 or (known_positive(keys) and not (covers_every_class and sum_to_one(columns))):
        return None
    if match:
        lacking = [text for text in label.spellings if text not in covered]
        if lacking:
            raise InputError(
                f"{label.where(int(label.among(lacking).argmax()))}: no score column is named for {listing(lacking)}. "
                f"The score columns are {listing(column.name for column in columns)}. Add one, or correct the label."
            )
        used = {entry.column.name for entry in match}
        unused = [column.name for column in columns if column.name not in used]
        if unused:
            return match, [f"These columns name no class, and are not used: {listing(unused)}."]
        return match, []
    if len(keys) <= 2 and not (len(columns) == len(keys) and sum_to_one(columns)):
        return None
    return _by_position(label, columns, keys)


def _by_position(
    label: Column, columns: Sequence[Column], keys: dict[str, list[str]]
) -> tuple[list[ClassColumn], list[str]]:
    """Match the columns to the sorted classes, with notes on that. ``keys`` has each class's spellings."""
    numbered = all(re.fullmatch(r"-?\d{1,30}", key) for key in keys)
    if numbered:
        order = sorted(keys, key=int)
    else:
        order = sorted(keys, key=lambda key: keys[key][0])
    if len(order) != len(columns):
        if not (numbered and int(order[0]) >= 0 and int(order[-1]) < len(columns)):
            raise InputError(
                f"{label.place} has {len(keys):,} classes ({listing(order)}), but there are {len(columns):,} score "
                "columns and their names match none.",
                Fix("Name the columns after the classes, or name one class as the positive", Option.POSITIVE),
            )
        order = [str(index) for index in range(len(columns))]
    match = []
    for key, column in zip(order, columns, strict=True):
        name = key if numbered else keys[key][0]
        match.append(ClassColumn(name, column, tuple(keys.get(key, ()))))
    pairs = ", ".join(f"{quoted(entry.column.name)} is {quoted(entry.name)}" for entry in match[:3])
    if len(match) > 3:
        pairs += ", …"
    note = f"No score column is named for a class, so they are matched to the sorted classes by position: {pairs}."
    return match, [note, *order_doubts([(one.name, one.column, label.among(one.spellings)) for one in match])]


def order_doubts(classes: Sequence[tuple[str, Column, Array]]) -> list[Doubt]:
    """A doubt if columns that were matched by position fit the classes far better in another order.

    ``classes`` has each one's name, its scores, and which rows are of it.
    """
    titles, columns, positives = zip(*classes, strict=True)
    order = better_order(positives, [column.numbers for column in columns])
    if order is None:
        return []
    moved = [f"{quoted(columns[new].name)} is {quoted(titles[old])}" for old, new in enumerate(order) if new != old]
    pairs = ", ".join(moved[:4])
    if len(moved) > 4:
        pairs += ", …"
    fact = f"The score columns of {columns[0].origin.file} fit the classes far better in another order: {pairs}."
    reordered = Fix.repeating("Take them in that order", Option.SCORE, [columns[place].name for place in order])
    return [Doubt(fact, reordered, plain="Keep them in the file's order")]


def label_pairs(labels: Sequence[Column], scores: Sequence[Column]) -> list[tuple[Column, Column]]:
    """For multi-label data: the label and score columns whose names have the same subject."""

    def subject(column: Column) -> tuple[str, ...]:
        return names.subject(column.header)

    wanted = {subject(column): column for column in labels if subject(column)}
    return [(wanted.pop(subject(column)), column) for column in scores if subject(column) in wanted]
