"""Columns that say which rows trained a model, which are for tuning it, and which test it."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

from ..core.columns import UserColumns
from ..core.doubts import AppliedNote
from ..core.errors import InputError
from ..core.labels import label_key
from ..core.notes import Fix, Option
from ..core.series import Series
from ..tables import names
from ..tables.conditions import Condition
from .selection import Split, checked_parts, split_words

MOST_PARTS = 8
"""A column with more values than this is no split."""
_NAMED_A_SPLIT = names.vocabulary("split splits set subset partition dataset phase stage fold sample usage")
_FLAGS = ("istrain", "istraining", "intrain", "train", "training")
"""The names of a yes-or-no column that marks the training rows."""


class Part(Enum):
    """A part of a split, with the words that name it."""

    TRAINING = names.vocabulary("train training")
    VALIDATION = names.vocabulary("validation valid val dev tune tuning calibration calib")
    TEST = names.vocabulary("test testing holdout heldout hold eval evaluation oot")


class SplitColumn(NamedTuple):
    """A column that divides the rows into training, validation and test rows, or some of those."""

    name: str
    parts: dict[Part, list[str]]
    """The column's values that stand for each part."""


def _part_of(value: str) -> Part | None:
    """The one part that a value names, if any.

    'train2017' and 'Test A' count, but 'trainval' and 'train/test' do not.
    """
    parts = [part for part in Part if names.says(value, part.value)]
    return parts[0] if len(parts) == 1 else None


def is_named_a_split(name: str) -> bool:
    """Whether a column's name is like 'split' or 'is_train'."""
    return names.says(name, _NAMED_A_SPLIT) or "".join(names.words(name)) in _FLAGS


def as_split(name: str, values: Sequence[str]) -> SplitColumn | None:
    """The column as a split, if its name and its distinct values say that it is one."""
    if not 0 < len(values) <= MOST_PARTS:
        return None
    if "".join(names.words(name)) in _FLAGS and set(map(label_key, values)) <= {"0", "1", "true", "false"}:
        marked = [value for value in values if label_key(value) in ("1", "true")]
        if not marked:
            return None
        return SplitColumn(name, {Part.TRAINING: marked})
    parts: dict[Part, list[str]] = {}
    for value in values:
        part = _part_of(value)
        if part:
            parts.setdefault(part, []).append(value)
    # Under another name, 'train' could be a vehicle, and 'test' and 'dev' could be environments.
    speaks_for_itself = Part.TRAINING in parts and len(parts) > 1
    is_a_split = speaks_for_itself or (bool(parts) and names.says(name, _NAMED_A_SPLIT))
    return SplitColumn(name, parts) if is_a_split else None


def stated_split(columns: UserColumns) -> Split | None:
    """Choosing on the validation rows and confirming on the test rows, if a column has both."""
    for name, column in columns.whole.items():
        if column.values.head(100).n_unique() > MOST_PARTS:
            continue
        values = columns.text(name).unique(maintain_order=True)
        split = as_split(name, values.head(MOST_PARTS + 1).to_list())
        if split is None or not {Part.VALIDATION, Part.TEST} <= split.parts.keys():
            continue
        choose_on = tuple(str(Condition(name, "=", value)) for value in split.parts[Part.VALIDATION])
        confirm_on = tuple(str(Condition(name, "=", value)) for value in split.parts[Part.TEST])
        if len(choose_on) + len(confirm_on) == len(values):
            return Split(choose_on)  # the test rows are all the others
        return Split(choose_on, confirm_on)
    return None


def stated_settings(series: Series) -> dict[str, str]:
    """The app's settings for the split that the rows state, if there is one that a threshold can be chosen by."""
    split = stated_split(series.columns)
    if split is None:
        return {}
    try:
        checked_parts(series, split)
    except InputError:
        return {}
    return {"choose_on": "\n".join(split.choose_on), "confirm_on": "\n".join(split.confirm_on)}


def split_note(split: Split, known: Collection[str]) -> AppliedNote:
    """The note that says which split was taken from the file."""
    choosing, confirming = split_words(split, known)
    fact = f"The threshold is chosen on {choosing}, and confirmed on {confirming}."
    return AppliedNote(fact, Fix("You can choose it on others", Option.CHOOSE_ON))
