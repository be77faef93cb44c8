"""The settings that several kinds of data share."""

from dataclasses import dataclass

from metrics.core.thresholds import Rule
from ui.settings.fields import choice, number

LONGEST_WORDS = 100
OWN_WORDS = ("title", "titled", "rows", "positives")
"""What a visitor can type about their own data."""
SECTION_KEYS = ("scores", "detection", "search")
"""The values of the query parameter ``kind``."""


@dataclass(frozen=True)
class CommonView:
    """The title, the targets of a threshold's rules, and who is compared with whom."""

    seed: int = number(1001, 0, 2**32 - 1, int)
    title: str = ""
    titled: str = choice("", SECTION_KEYS)
    """The kind of data that the title is for. In an address, none means the page's own."""
    present: bool = False
    # /threshold
    beta: float = number(1.0, 0.01, 100)
    precision_pct: float = number(80.0, 0, 100)
    recall_pct: float = number(80.0, 0, 100)
    budget: int = number(10, 0, 1e15, int)
    alert_pct: float = number(5.0, 0, 100)
    alarm_cost: float = number(1.0, 0, 1e12)
    miss_cost: float = number(5.0, 0, 1e12)
    in_sample: bool = False
    """Whether a rule's threshold is judged on the rows that chose it, rather than by cross-validation."""
    # /compare
    baseline: str = ""
    against_leader: bool = False
    """Whether the best model or run is the baseline when none is named, rather than the first."""
    rival: str = ""

    def with_targets(self, rule: str) -> Rule:
        """The rule of that key, with the targets that are set for it."""
        targets = {
            "f": (self.beta,),
            "precision": (self.precision_pct / 100,),
            "recall": (self.recall_pct / 100,),
            "budget": (self.budget,),
            "share": (self.alert_pct / 100,),
            "each": (self.budget, 1),  # the page counts the segments
            "cost": (self.alarm_cost, self.miss_cost),
        }
        return Rule(rule, targets[rule])
