"""Which label means 'positive'."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, DecimalException

from .doubts import Doubt
from .errors import NONE, Fix, InputError, Option, listing, quoted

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
_ALIASES = {"true": "1", "1": "true", "false": "0", "0": "false"}


def normalised(text: str) -> str:
    """Unicode's compatible form. Sorting a long run of accents takes quadratic time, so long text stays as it is."""
    if len(text) > 1000:
        return text
    return unicodedata.normalize("NFKC", text)


def label_key(value: object) -> str:
    """A label without what saving a file changes: padding, letter case, and '1.0' for '1'."""
    text = normalised(str(value)).strip().casefold().replace("−", "-")
    if text[:2] in ("1:", "2:") and text[2:].isalpha() and text[2:] in WORDS:  # as Weka numbers its classes
        return text[2:]
    if len(text) > 1000:
        return text
    try:
        number = Decimal(text.replace(",", "."))
        if "_" not in text and number.is_finite() and abs(number.adjusted()) < 30 and number == int(number):
            return str(int(number))
    except DecimalException:
        pass
    return text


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


def _three_labels(place: str) -> Doubt:
    """The doubt about a column of -1, 0 and 1.

    In PASCAL VOC's files, 0 is 'difficult' and -1 is negative. Elsewhere, -1 often marks a row with no label.
    """
    return Doubt(
        f"{place} holds -1, 0 and 1. Read as PASCAL VOC has them, the rows labelled 0 are 'difficult', and left out.",
        Fix("Leave out the rows labelled -1, and take 0 as negative", Option.IGNORE, "-1"),
        Fix("Leave out the rows labelled 0, and take -1 as negative", Option.IGNORE, "0"),
        Fix("Take both -1 and 0 as negative", Option.IGNORE, NONE),
    )


def left_out(label: str) -> str:
    """The note that rows with this label are not counted."""
    return f"Rows labelled {quoted(label)} are left out."


def label_rule(
    values: Iterable[object], positive: object | None, place: str, ignore: str | None = None, classes: bool = False
) -> LabelRule:
    """Decide what the distinct ``values`` mean. Where they are known to be ``classes``, none is 'difficult'."""
    shown = {label_key(value): str(value).strip() for value in values}
    if ignore is not None and label_key(ignore) in shown:
        rest = [text for key, text in shown.items() if key != label_key(ignore)]
        rule = label_rule(rest, positive, place, classes=True)
        note = f"{left_out(ignore)} {rule.note or ''}".strip()
        return LabelRule(rule.positive, ignored=label_key(ignore), note=note)
    if positive is None:
        key = known_positive(shown)
        if key is None:
            raise InputError(
                f"{place} holds {listing(sorted(shown.values()))}, and AP depends on which is the positive one.",
                Fix("Name it", Option.POSITIVE),
            )
    else:
        key = label_key(positive)
        if key not in shown and _ALIASES.get(key) in shown:
            key = _ALIASES[key]
        if key not in shown and len(shown) > 1:
            raise InputError(
                f"{place} never holds {quoted(positive)}.",
                Fix(f"Name one of {listing(sorted(shown.values()))} as the positive", Option.POSITIVE),
            )
    if key == "1" and set(shown) == WITH_DIFFICULT and not classes and ignore != NONE:
        return LabelRule(key, ignored="0", note=_three_labels(place))
    if len(shown) > 2:
        others = listing(text for other, text in shown.items() if other != key)
        return LabelRule(key, note=f"{quoted(shown[key])} is the positive label; {others} all count as negative.")
    return LabelRule(key)
