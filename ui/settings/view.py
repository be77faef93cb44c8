"""Every setting of every page, as one value that reads from and writes to a URL's query.

Field names are query parameters, and a missing one means its default. Links are kept for ever, so a name never
changes. A default can: an address carries a version, and ``_EARLIER_DEFAULTS`` has what its missing settings meant.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.text import listing, quoted
from metrics.share_payload import LINK_VERSION, NEWER
from ui.settings.common import LONGEST_WORDS
from ui.settings.detection import DETECTION_SETTINGS, DetectionView
from ui.settings.fields import Setting
from ui.settings.retrieval import RETRIEVAL_SETTINGS, RetrievalView
from ui.settings.scores import SCORE_SETTINGS, ScoreView
from ui.settings.tour import TourView

KIND_SETTINGS = {"scores": SCORE_SETTINGS, "runs": RETRIEVAL_SETTINGS, "boxes": DETECTION_SETTINGS}
"""By the key of each kind of data."""
DATA_SETTINGS = {"baseline", "rival", *(name for own in KIND_SETTINGS.values() for name in own.names)}
"""Those that name something in the data."""
_EARLIER_DEFAULTS: dict[int, dict[str, Setting]] = {
    2: {"data": "tutorial", "convention": "voc10", "boxes": "simulated", "in_sample": True, "against_leader": True}
}
"""For each version of an address: the defaults that the next one changed."""
_GENERATED_ROWS = ("n", "size")


@dataclass(frozen=True)
class View(TourView, DetectionView, RetrievalView, ScoreView):
    """All the kinds' settings together, since they stay as the visitor moves between kinds."""

    def changed(self, **settings: Setting) -> View:
        return replace(self, **settings)

    def without(self, *names: str) -> View:
        """With these settings back at their defaults."""
        return self.changed(**{name: _FIELDS[name].default for name in names})

    def to_query(self) -> dict[str, str]:
        """The settings that differ from their defaults, and the version."""
        query = {}
        for name, spec in _FIELDS.items():
            value = getattr(self, name)
            if value != spec.default:
                query[name] = _as_text(value)
        return query | {"v": str(LINK_VERSION)}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[View, list[str]]:
        """The view, and what was wrong with any setting. Parameters that are not ours are ignored."""
        values, faults = _defaults_of(query)
        for name in _FIELDS:
            if name in query:
                try:
                    values[name] = _parse(name, query[name])
                except InputError as error:
                    faults.append(ignored(name, query[name], str(error)))
        return cls(**values), faults


_FIELDS = {spec.name: spec for spec in fields(View)}


def _as_text(value: Setting) -> str:
    if isinstance(value, str):
        return value
    return repr(value + 0).removesuffix(".0")  # adding 0 makes True into 1


def _defaults_of(query: Mapping[str, str]) -> tuple[dict[str, Setting], list[str]]:
    """The settings that an address's version implies, and any fault in that version. A bare address is today's."""
    is_bare = not query.keys() & {*_FIELDS, "d", "s", "kind"}
    text = query.get("v", str(LINK_VERSION) if is_bare else "2")
    if not re.fullmatch(r"[0-9]{1,6}", text):
        return {}, [ignored("v", text, "It must be a whole number.")]
    if int(text) > LINK_VERSION:
        return {}, [NEWER]
    defaults: dict[str, Setting] = {}
    for version in sorted(_EARLIER_DEFAULTS, reverse=True):
        if int(text) <= version:
            defaults |= _EARLIER_DEFAULTS[version]
    return defaults, []


def ignored(name: str, text: str, reason: str) -> str:
    """The message for a setting in a link that cannot be used."""
    return f"This link's {name} is {quoted(text)}, so the default is shown instead. {reason}"


def bounds(name: str) -> tuple[Setting, Setting]:
    """The lowest and the highest value of a numeric setting."""
    spec = _FIELDS[name].metadata
    if name in _GENERATED_ROWS:
        return spec["low"], Limits.of_app().generated_rows
    return spec["low"], spec["high"]


def _parse_number(name: str, text: str) -> float:
    kind = _FIELDS[name].metadata["kind"]
    low, high = bounds(name)
    try:
        value = kind(text)
    except ValueError:
        value = math.nan
    if name in _GENERATED_ROWS and value > high:
        raise InputError(f"The limit is {high:,} generated rows. In Python, metrics.random_scores makes more.")
    if not low <= value <= high:
        what = "whole number" if kind is int else "number"
        raise InputError(f"It must be a {what} from {low:,} to {high:,}.")
    return value


def _parse(name: str, text: str) -> Setting:
    """A setting's value from its text in a URL."""
    spec = _FIELDS[name].metadata
    if "kind" in spec:
        return _parse_number(name, text)
    is_switch = _FIELDS[name].default is False
    options = ("0", "1") if is_switch else spec.get("options")
    if options is not None and text not in options:
        raise InputError(f"It must be one of {listing(options)}.")
    if name in ("title", "rows", "positives") and len(text) > LONGEST_WORDS:
        raise InputError(f"It can have up to {LONGEST_WORDS} characters.")
    return text == "1" if is_switch else text
