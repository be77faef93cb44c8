"""The unit that was sampled, such as a customer with several rows. Intervals and tests must allow for it."""

from dataclasses import replace

from ..core.columns import UserColumn
from ..core.doubts import AppliedNote
from ..core.memo import memoize
from ..core.notes import NONE, Fix, Note, Option
from ..core.text import quoted
from ..tables import names
from ..tables.conditions import column_named
from .data import Scores
from .selection import refuse_totals

PEOPLE = names.vocabulary(
    "patient customer user subject participant client person household account speaker member student employee email"
)
_PERSONAL = names.vocabulary("phone telephone mobile address surname username lastname firstname ssn iban")
_NOT_SAMPLED = names.CLASS | names.LABEL | names.vocabulary("fold model run version split experiment")
_MANY = 30
"""An id with fewer values, such as a region's, names a few fixed segments rather than a sample."""

REPEATS = "Some rows share an id, and are counted as independent, so intervals may be too narrow."
"""For a reader who is not to learn the column's name."""


@memoize(keep=1)
def in_units(scores: Scores, unit: str) -> Scores:
    """The same scores, to be resampled in whole units of this column."""
    unit = column_named(unit, scores.columns)
    for series in scores.series:
        refuse_totals(series, "resampled in groups")
    return replace(scores, series=tuple(replace(series, unit=unit) for series in scores.series))


def _names_people(name: str) -> bool:
    """Whether a column's name says that it identifies people, as 'patient', 'customer_id' and a bare 'id' do."""
    own = set(names.words(name)) - names.ID - {"name", "no", "number", "code", "address"}
    return own <= PEOPLE and (bool(own) or names.words(name) == ("id",))


def names_individuals(column: UserColumn) -> bool:
    """Whether its values are people's names, ids or addresses, rather than kinds of people."""
    is_personal = _names_people(column.name) or names.says(column.name, _PERSONAL)
    has_addresses = column.spellings.head(1000).str.contains(r"\S@\S+\.\S").any()
    return bool(has_addresses) or (is_personal and len(column.spellings) > 2)


@memoize()
def repeated_ids(scores: Scores) -> tuple[str, int] | None:
    """A column of ids that repeat, and how many it has. People come before other things, and more before fewer."""
    first = scores.series[0]
    if first.counted or first.total_positives is not None:
        return None
    found = []
    for name in scores.columns:
        words = names.words(name)
        is_people = _names_people(name)
        is_id = bool(words) and words[-1] in names.ID - {"index", "idx"} and not names.says(name, _NOT_SAMPLED)
        if is_people or is_id:
            ids = first.columns.text(name)
            ids = ids.filter(ids != "")
            count = ids.n_unique()
            is_a_flag = count <= 2 and not is_id  # as 'member' is, with yes or no
            fewest = 2 if is_people else _MANY
            if fewest <= count <= 0.95 * len(ids) and not is_a_flag:
                found.append((is_people, count, name))
    if not found:
        return None
    _, count, name = max(found)
    return name, count


def _fact(scores: Scores, name: str, count: int) -> str:
    return f"The {scores.series[0].rows:,} rows have only {count:,} values of {quoted(name)}"


def unit_advice(scores: Scores) -> Note | None:
    """A note if ids repeat, where each row is nonetheless counted on its own."""
    if scores.series[0].unit:
        return None
    found = repeated_ids(scores)
    if found is None:
        return None
    fix = Fix("Group the rows by it", Option.UNIT, found[0])
    return Note(f"{_fact(scores, *found)}, so intervals may be too narrow.", fix)


def with_unit(scores: Scores, unit: str | None, as_is: bool = False, by: str | None = None) -> Scores:
    """In the unit that the user names; or else in that of any ids which repeat, with a note.

    ``by`` is a column of groups that are each scored alone. Within one of those, it has no units to resample.
    """
    if unit == NONE and NONE not in scores.columns:
        return scores
    if unit is not None:
        return in_units(scores, unit)
    found = repeated_ids(scores)
    if found is None or found[0] == by:
        return scores
    if as_is:
        advice = unit_advice(scores)
        if advice is None:
            return scores
        return replace(scores, notes=(*scores.notes, advice))
    undo = Fix("To take each row on its own, say so", Option.UNIT, NONE)
    note = AppliedNote(f"{_fact(scores, *found)}, so intervals and tests group the rows by it.", undo)
    return replace(in_units(scores, found[0]), notes=(*scores.notes, note))
