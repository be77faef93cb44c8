"""Which label means 'positive'."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, DecimalException

from .doubts import Doubt
from .errors import InputError
from .notes import NONE, Fix, Option
from .text import listing, quoted

PAIRS = (  # (positive, negative)
    ("1", "0"),
    ("1", "-1"),
    ("true", "false"),
    ("yes", "no"),
    ("tp", "fp"),
    ("t", "f"),
    ("y", "n"),
    ("pos", "neg"),
    ("positive", "negative"),
)
WORDS = frozenset(word for pair in PAIRS for word in pair)
WITH_DIFFICULT = frozenset(("-1", "0", "1"))
"""PASCAL VOC's labels: -1 is negative, 1 is positive, and 0 is 'difficult', which counts neither way."""
_ALIASES = {"true": "1", "1": "true", "false": "0", "0": "false"}
_LONGEST_TIDIED = 1000
"""Characters. Longer text is no real label, and would be slow to normalise or to read as a number."""
_MOST_DIGITS = 30
"""A longer number stays as it was written: spelling out '1e999999' would take a million digits."""


def normalised(text: str) -> str:
    """Unicode's compatible form. Sorting a long run of accents takes quadratic time, so long text stays as it is."""
    if len(text) > _LONGEST_TIDIED:
        return text
    return unicodedata.normalize("NFKC", text)


def label_key(value: object) -> str:
    """A label without what saving a file changes: padding, letter case, and '1.0' for '1'."""
    text = normalised(str(value)).strip().casefold().replace("\N{MINUS SIGN}", "-")
    if text[:2] in ("1:", "2:") and text[2:].isalpha() and text[2:] in WORDS:  # as Weka numbers its classes
        return text[2:]
    if len(text) > _LONGEST_TIDIED:
        return text
    number = _whole_number(text)
    return text if number is None else str(number)


def _whole_number(text: str) -> int | None:
    """The whole number that the text spells, as '1.0', '1,0' and '1e0' all spell 1; or else None."""
    if "_" in text:  # Decimal would read the label '1_2' as 12
        return None
    try:
        number = Decimal(text.replace(",", "."))
    except DecimalException:
        return None
    if not number.is_finite():
        return None
    if abs(number.adjusted()) >= _MOST_DIGITS:  # adjusted() is the exponent in scientific notation
        return None
    return int(number) if number == int(number) else None


def known_positive(keys: Iterable[str]) -> str | None:
    """The positive of a well-known pair, if the labels are one."""
    found = set(keys)
    if found == WITH_DIFFICULT:
        return "1"
    return next((pair[0] for pair in PAIRS if found <= set(pair)), None)


@dataclass(frozen=True)
class LabelRule:
    """What the labels mean: the key of the positive one, any that is ignored, and a note for the user."""

    positive: str
    ignored: str | None = None
    """The label of rows that count neither way."""
    note: str | None = None
    """Plain text, or a ``Doubt``: a subclass of str that also carries the choices to put to the user."""


def _three_labels(source_name: str) -> Doubt:
    """The doubt about a column of -1, 0 and 1.

    In PASCAL VOC's files, 0 is 'difficult' and -1 is negative. Elsewhere, -1 often marks a row with no label.
    """
    return Doubt(
        f"{source_name} holds -1, 0 and 1. Read as PASCAL VOC has them, "
        "the rows labelled 0 are 'difficult', and left out.",
        Fix("Leave out the rows labelled -1, and take 0 as negative", Option.IGNORE, "-1"),
        Fix("Leave out the rows labelled 0, and take -1 as negative", Option.IGNORE, "0"),
        Fix("Take both -1 and 0 as negative", Option.IGNORE, NONE),
    )


def left_out(label: str) -> str:
    """The note that rows with this label are not counted."""
    return f"Rows labelled {quoted(label)} are left out."


def label_rule(
    values: Iterable[object],
    positive: object | None,
    source_name: str,
    ignore: str | None = None,
    allow_difficult: bool = True,
) -> LabelRule:
    """Decide what the distinct labels in ``values`` mean.

    Parameters
    ----------
    positive
        The label that the user named as positive, or None to recognise a well-known pair.
    source_name
        What messages call the labels' source, such as "Column 'y' of a.csv".
    ignore
        The label whose rows are left out. None means that the user has not said, so a 'difficult' 0 may be left out.
        The word ``NONE`` is the user's answer that it should not be.
    allow_difficult
        Whether -1, 0 and 1 may be read as PASCAL VOC's. Pass False where they are known to be three classes.
    """
    shown = {label_key(value): str(value).strip() for value in values}
    if ignore is not None and label_key(ignore) in shown:
        rest = [text for key, text in shown.items() if key != label_key(ignore)]
        rule = label_rule(rest, positive, source_name, allow_difficult=False)
        note = f"{left_out(ignore)} {rule.note or ''}".strip()
        return LabelRule(rule.positive, ignored=label_key(ignore), note=note)
    if positive is None:
        key = known_positive(shown)
        if key is None:
            raise InputError(
                f"{source_name} holds {listing(sorted(shown.values()))}, and AP depends on which is the positive one.",
                Fix("Name it", Option.POSITIVE),
            )
    else:
        key = label_key(positive)
        if key not in shown and _ALIASES.get(key) in shown:
            key = _ALIASES[key]
        # With only one label, the rows may simply all be negative. With more, an absent positive is likely a slip.
        if key not in shown and len(shown) > 1:
            raise InputError(
                f"{source_name} never holds {quoted(positive)}.",
                Fix(f"Name one of {listing(sorted(shown.values()))} as the positive", Option.POSITIVE),
            )
    if key == "1" and set(shown) == WITH_DIFFICULT and allow_difficult and ignore != NONE:
        return LabelRule(key, ignored="0", note=_three_labels(source_name))
    if len(shown) > 2:
        others = listing(text for other, text in shown.items() if other != key)
        return LabelRule(key, note=f"{quoted(shown[key])} is the positive label; {others} all count as negative.")
    return LabelRule(key)
