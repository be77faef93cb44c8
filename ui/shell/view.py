"""Every setting of every page, as one value that reads from and writes to a URL's query.

Field names are query parameters, and a missing one means its default. Links are kept for ever, so a name never
changes. A default can: an address carries a version, and ``_EARLIER_DEFAULTS`` has what its missing settings meant.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES, Counting
from metrics.core.errors import NONE, InputError, listing, quoted
from metrics.core.limits import Limits
from metrics.core.thresholds import RULES, Rule
from metrics.detection.errors import KINDS
from metrics.detection.protocols import PROTOCOLS
from metrics.retrieval import measures
from metrics.retrieval.embeddings import DISTANCES
from metrics.retrieval.evaluation import RetrievalSettings
from metrics.retrieval.hits import RelevanceRules
from metrics.scores.listing import CELLS
from metrics.scores.selection import Split
from metrics.scores.sentences import Words
from metrics.share_payload import LINK_VERSION, NEWER
from ui.shell.places import SECTIONS
from ui.shell.sources import BOX_SOURCES, SCORE_SOURCES, SEARCH_SOURCES

LONGEST_WORDS = 100
Setting = Any
"""The value of one of the view's fields."""


def _choice(default: str, options: Collection[str]) -> Setting:
    return field(default=default, metadata={"options": options})


def _number(default: float | None, low: float, high: float, kind: type = float) -> Setting:
    return field(default=default, metadata={"kind": kind, "low": kind(low), "high": kind(high)})


@dataclass(frozen=True)
class View:
    data: str = _choice("tutorial", SCORE_SOURCES)
    n: int = _number(20, 1, 1e15, int)
    seed: int = _number(1001, 0, 2**32 - 1, int)
    size: int = _number(2000, 1, 1e15, int)
    positive_pct: float = _number(10.0, 0, 100)
    separation: float = _number(1.5, -10, 10)
    decimals: int | None = _number(None, 0, 10, int)
    model: str = ""
    by: str = ""
    bins: bool = False
    group: str = ""
    where: str = ""
    """Conditions, one to a line, as are ``choose_on`` and ``confirm_on``."""
    unit: str = ""
    choose_on: str = ""
    """Where either of these two is empty, an upload's own columns fill it in. ``NONE`` keeps them from doing so."""
    confirm_on: str = ""
    pin: float | None = _number(None, -math.inf, math.inf)
    """A threshold that no change of data resets."""
    pin_from: str = ""
    """The rows on which ``rule`` chose it, in words, if it did."""
    convention: str = _choice("voc10", CONVENTIONS)
    ties: str = _choice("group", TIES)
    grid: str = _choice("exact", GRIDS)
    threshold: float | None = _number(None, -math.inf, math.inf)
    """Set by hand. Without it ``rule`` chooses, and without a rule it is the usual 0.5."""
    title: str = ""
    titled: str = _choice("", SECTIONS)
    """The kind of data that the title is for. In an address, none means the page's own."""
    present: bool = False
    rows: str = ""
    positives: str = ""
    # /table
    row: int | None = _number(None, 0, 1e15, int)
    all_rows: bool = False
    # /threshold
    rule: str = _choice("", RULES)
    beta: float = _number(1.0, 0.01, 100)
    precision_pct: float = _number(80.0, 0, 100)
    recall_pct: float = _number(80.0, 0, 100)
    budget: int = _number(10, 0, 1e15, int)
    alarm_cost: float = _number(1.0, 0, 1e12)
    miss_cost: float = _number(5.0, 0, 1e12)
    chart: str = _choice("curve", ("curve", "measures", "roc"))
    expected_pct: float = _number(1.0, 0.0001, 99.9999)
    elsewhere: bool = False
    brief: bool = False
    in_sample: bool = False
    """Whether a rule's threshold is judged on the rows that chose it, rather than by cross-validation."""
    # /mistakes
    cell: str = _choice("", CELLS)
    part: str = _choice("confirming", ("confirming", "choosing", "all"))
    shown: str = ""
    """Columns, each followed by a line break. Without any break, the first few."""
    having: str = ""
    sort: str = ""
    descending: bool = False
    pair: str = ""
    rows_page: int = _number(1, 1, 1e15, int)
    # /conventions and /compare
    find: str = ""
    baseline: str = ""
    against_leader: bool = False
    """Whether the best model or run is the baseline when none is named, rather than the first."""
    rival: str = ""
    # /retrieval
    search: str = _choice("images", SEARCH_SOURCES)
    queries: int = _number(50, 1, 2000, int)
    length: int = _number(20, 1, 200, int)
    quality: float = _number(0.4, 0, 1)
    distance: str = _choice("cosine", DISTANCES)
    run: str = ""
    k: int = _number(10, 1, 1000, int)
    map: str = _choice("trec", measures.CONVENTIONS)
    min_grade: float = _number(1.0, -1e6, 1e6)
    junk_grade: float | None = _number(None, -1e6, 1e6)
    skip_missing: bool = False
    skip_empty: bool = False
    exclude_self: bool = False
    query: str = ""
    cut: bool = False
    find_map: str = ""
    measure: str = _choice("map", measures.KEYS)
    query_class: str = ""
    first_class: str = ""
    query_page: int = _number(1, 1, 1e15, int)
    # Detection
    boxes: str = _choice("simulated", BOX_SOURCES)
    scenes: int = _number(60, 1, 5000, int)
    loose: float = _number(0.3, 0, 1)
    confused: float = _number(0.1, 0, 1)
    duplicates: float = _number(0.15, 0, 1)
    false_alarms: float = _number(0.3, 0, 1)
    misses: float = _number(0.1, 0, 1)
    protocol: str = _choice("coco", PROTOCOLS)
    iou: float = _number(0.5, 0.05, 0.95)
    max_detections: int | None = _number(None, 1, 1e9, int)
    confidence: float | None = _number(None, -math.inf, math.inf)
    """Set by hand. Without it ``confidence_rule`` chooses, with the targets of /threshold."""
    confidence_rule: str = _choice("f", RULES)
    detector: str = ""
    label: str = ""
    picture: str = ""
    box: int = _number(1, 1, 1e15, int)
    bridge: str = _choice("", PROTOCOLS)
    own_ious: bool = False
    find_boxes: str = ""
    error: str = _choice("", (*KINDS, "all"))
    error_page: int = _number(1, 1, 1e15, int)
    actual: str = ""
    said: str = ""
    cell_page: int = _number(1, 1, 1e15, int)
    # /tour
    step: int = _number(1, 1, 7, int)
    tour_threshold: float = _number(0.5, -math.inf, math.inf)
    tour_rarity: str = _choice("4", ("4", "10", "100", "1000"))
    tour_drawn: float = _number(0.87, -math.inf, math.inf)
    tour_voc: str = _choice("voc10", ("voc07", "voc10"))
    tour_k: int = _number(7, 1, 10, int)
    tour_x: int = _number(385, 0, 490, int)
    tour_y: int = _number(60, 0, 190, int)

    @property
    def words(self) -> Words:
        return Words.of(self.rows, self.positives)

    @property
    def search_settings(self) -> RetrievalSettings:
        rules = RelevanceRules(self.min_grade, self.junk_grade, self.exclude_self)
        return RetrievalSettings(self.map, rules, self.skip_missing, self.skip_empty, (self.k,), explained=True)

    @property
    def split(self) -> Split:
        return Split(() if self.choose_on == NONE else lines(self.choose_on), lines(self.confirm_on))

    @property
    def counting(self) -> Counting:
        return Counting(self.ties, self.grid)

    @property
    def threshold_rule(self) -> Rule | None:
        return self.with_targets(self.rule) if self.rule else None

    def with_targets(self, rule: str) -> Rule:
        targets = {
            "f": (self.beta,),
            "precision": (self.precision_pct / 100,),
            "recall": (self.recall_pct / 100,),
            "budget": (self.budget,),
            "cost": (self.alarm_cost, self.miss_cost),
        }
        return Rule(rule, targets[rule])

    def changed(self, **settings: Setting) -> View:
        return replace(self, **settings)

    def without(self, *names: str) -> View:
        return self.changed(**{name: _FIELDS[name].default for name in names})

    def to_query(self) -> dict[str, str]:
        changed = {name: value for name, spec in _FIELDS.items() if (value := getattr(self, name)) != spec.default}
        return {
            name: value if isinstance(value, str) else repr(value + 0).removesuffix(".0")
            for name, value in changed.items()
        } | {"v": str(LINK_VERSION)}

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> tuple[View, list[str]]:
        """The view, and what was wrong with any setting. Parameters that are not ours are ignored."""
        values, faults = _defaults_of(query)
        for name in filter(query.__contains__, _FIELDS):
            try:
                values[name] = _parse(name, query[name])
            except InputError as error:
                faults.append(ignored(name, query[name], str(error)))
        return cls(**values), faults


_FIELDS = {spec.name: spec for spec in fields(View)}

_EARLIER_DEFAULTS: dict[int, dict[str, Setting]] = {2: {"in_sample": True, "against_leader": True}}
"""For each version of an address: the defaults that the next one changed."""


def _defaults_of(query: Mapping[str, str]) -> tuple[dict[str, Setting], list[str]]:
    """The settings that an address's version implies, and any fault in that version. A bare address is today's."""
    text = query.get("v", "2" if query.keys() & {*_FIELDS, "d", "s", "kind"} else str(LINK_VERSION))
    if not re.fullmatch(r"[0-9]{1,6}", text):
        return {}, [ignored("v", text, "It must be a whole number.")]
    if int(text) > LINK_VERSION:
        return {}, [NEWER]
    defaults: dict[str, Setting] = {}
    for version in sorted(_EARLIER_DEFAULTS, reverse=True):
        defaults |= _EARLIER_DEFAULTS[version] if int(text) <= version else {}
    return defaults, []


def lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split("\n")))


def ignored(name: str, text: str, reason: str) -> str:
    return f"This link's {name} is {quoted(text)}, so the default is shown instead. {reason}"


def bounds(name: str) -> tuple[Setting, Setting]:
    spec = _FIELDS[name].metadata
    return spec["low"], Limits.of_app().generated_rows if name in ("n", "size") else spec["high"]


def _parse(name: str, text: str) -> Setting:
    spec = _FIELDS[name].metadata
    if "kind" in spec:
        low, high = bounds(name)
        try:
            value = spec["kind"](text)
        except ValueError:
            value = math.nan
        if name in ("n", "size") and value > high:
            raise InputError(f"The limit is {high:,} generated rows. In Python, metrics.random_scores makes more.")
        if not low <= value <= high:
            raise InputError(f"It must be a {'whole ' if spec['kind'] is int else ''}number from {low:,} to {high:,}.")
        return value
    is_switch = _FIELDS[name].default is False
    options = ("0", "1") if is_switch else spec.get("options", (text,))
    if text not in options:
        raise InputError(f"It must be one of {listing(options)}.")
    if name in ("title", "rows", "positives") and len(text) > LONGEST_WORDS:
        raise InputError(f"It can have up to {LONGEST_WORDS} characters.")
    return text == "1" if is_switch else text
