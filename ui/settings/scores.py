"""The settings of the pages about scores."""

import math
from dataclasses import dataclass

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES, Counting
from metrics.core.notes import NONE
from metrics.core.thresholds import RULES, Rule
from metrics.scores.listing import CELLS
from metrics.scores.selection import Split
from metrics.scores.sentences import Nouns
from ui.settings.common import CommonView
from ui.settings.fields import KindSettings, choice, lines, number

SCORE_SOURCES = {
    "tumours": "Sample: tumours",
    "digits": "Sample: ten classes",
    "tutorial": "Random: coin flips",
    "simulated": "Random: simulated model",
    "upload": "Your files",
    "paste": "Pasted rows",
    "link": "From the shared link",
}
COLUMN_SETTINGS = ("by", "bins", "where", "unit", "choose_on", "confirm_on")
"""Those that name a column of the visitor's."""
LIST_SETTINGS = ("shown", "having", "sort", "descending", "pair", "rows_page")
"""Those of the list of mistakes."""
SCORE_SETTINGS = KindSettings("data", ("model", "group", "threshold", "row", "find", *COLUMN_SETTINGS, *LIST_SETTINGS))


@dataclass(frozen=True)
class ScoreView(CommonView):
    """Which scores are shown, and how they are counted."""

    data: str = choice("tumours", SCORE_SOURCES)
    n: int = number(20, 1, 1e15, int)
    size: int = number(2000, 1, 1e15, int)
    positive_pct: float = number(10.0, 0, 100)
    separation: float = number(1.5, -10, 10)
    decimals: int | None = number(None, 0, 10, int)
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
    pin: float | None = number(None, -math.inf, math.inf)
    """A threshold that no change of data resets."""
    pin_from: str = ""
    """The rows on which ``rule`` chose it, in words, if it did."""
    convention: str = choice("step", CONVENTIONS)
    ties: str = choice("group", TIES)
    grid: str = choice("exact", GRIDS)
    threshold: float | None = number(None, -math.inf, math.inf)
    """Set by hand. Without it ``rule`` chooses, and without a rule it is the usual 0.5."""
    rows: str = ""
    positives: str = ""
    # /table
    row: int | None = number(None, 0, 1e15, int)
    all_rows: bool = False
    # /threshold
    rule: str = choice("", RULES)
    chart: str = choice("curve", ("curve", "measures", "roc"))
    expected_pct: float = number(1.0, 0.0001, 99.9999)
    elsewhere: bool = False
    brief: bool = False
    # /mistakes
    cell: str = choice("", CELLS)
    part: str = choice("confirming", ("confirming", "choosing", "all"))
    shown: str = ""
    """Columns, each followed by a line break. Without any break, the first few."""
    having: str = ""
    sort: str = ""
    descending: bool = False
    pair: str = ""
    rows_page: int = number(1, 1, 1e15, int)
    # /conventions
    find: str = ""

    @property
    def words(self) -> Nouns:
        return Nouns.of(self.rows, self.positives)

    @property
    def split(self) -> Split:
        return Split(() if self.choose_on == NONE else lines(self.choose_on), lines(self.confirm_on))

    @property
    def counting(self) -> Counting:
        return Counting(self.ties, self.grid)

    @property
    def threshold_rule(self) -> Rule | None:
        return self.with_targets(self.rule) if self.rule else None
