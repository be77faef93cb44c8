"""Would the detections' classes fit the objects that they lie on far better under other numbers or names?"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.assignment import best_pairs
from ...core.doubts import Doubt
from ...core.errors import Fix, Option, quoted
from ..options import IN_ORDER
from .classes import JoinedClasses, Vocabulary
from .images import codes

_AS_THEY_ARE = "Keep the classes as they are"
_BEYOND_CHANCE = 4.5
"""Standard errors."""
_SEVERAL = 5
"""Detections that must agree, before a class of one side alone is taken for one of the other side alone."""


class OnObjects(NamedTuple):
    """Confident detections that lie on an object: each one's class as written, and that of the object."""

    found: pl.Series
    true: pl.Series

    def sides(self, classes: JoinedClasses) -> tuple[Array, Array]:
        return codes(self.found, classes.of_found), codes(self.true, classes.of_truth)

    def agreeing(self, classes: JoinedClasses) -> int:
        return int(np.count_nonzero(np.equal(*self.sides(classes))))


def _is_beyond_chance(found: Array, true: Array, tries: int = 1) -> bool:
    """Whether so many agree that a detector's classes cannot be unrelated to the objects'.

    A weak detector that always names one class agrees with the commonest, which shows nothing. ``tries`` is how many
    readings the best was picked from.
    """
    size = max(found.max(initial=0), true.max(initial=0)) + 1
    chance = np.bincount(found, minlength=size) @ np.bincount(true, minlength=size) / max(len(found), 1) ** 2
    share = float(np.mean(found == true)) if len(found) else 0
    if share <= chance:
        return False
    # Chernoff's bound on the chance of so many agreeing, which holds for a few detections too.
    divergence = share * math.log(share / chance) + (
        0 if share == 1 else (1 - share) * math.log((1 - share) / (1 - chance))
    )
    return len(found) * divergence > math.log(tries) + _BEYOND_CHANCE**2 / 2 - 2


def _renumberings(name: str, truth: str, vocabulary: Vocabulary) -> dict[Doubt, JoinedClasses]:
    """The usual ways in which two tools number the same classes differently."""
    ways = {}
    for shift in (1, -1):
        fact = f"The classes of {name} fit {truth} far better with {shift:+} added to their numbers."
        fix = Fix(f"Shift the classes by {shift:+}", Option.CLASS_SHIFT, str(shift))
        ways[Doubt(fact, fix, plain=_AS_THEY_ARE)] = vocabulary.joined(shift)
    count = len(vocabulary.true_names)
    for first in (0, 1):
        fact = (
            f"The classes of {name} seem to count the {count:,} classes of {truth} from {first}, and not to be its ids."
        )
        more = ((Option.CLASS_SHIFT, "-1"),) if first else ()
        fix = Fix("Take them in the truth's order", Option.CLASS_MAP, IN_ORDER, more)
        ways[Doubt(fact, fix, plain=_AS_THEY_ARE)] = vocabulary.joined(-first, IN_ORDER)
    return ways


def renumbered(
    name: str, truth: str, vocabulary: Vocabulary, on_objects: OnObjects, plain: JoinedClasses
) -> Doubt | None:
    """The way of numbering under which most detections have their object's class, if they do not as they are."""
    as_is = on_objects.agreeing(plain)
    if not vocabulary.shiftable or as_is > 0.75 * len(on_objects.found):
        return None
    ways = _renumberings(name, truth, vocabulary)
    doubt = max(ways, key=lambda way: on_objects.agreeing(ways[way]))  # the first of equals is the simplest
    better, agreeing = ways[doubt], on_objects.agreeing(ways[doubt])
    if agreeing <= 1.5 * as_is or 2 * agreeing <= len(on_objects.found):
        return None
    strays = [len(one.names) - len(vocabulary.true_names) for one in (plain, better)]  # numbers that the truth lacks
    is_telling = agreeing >= _SEVERAL or bool(vocabulary.theirs.names)  # else a stray may be a class with no object
    gains_the_strays = (
        is_telling and strays[0] > 0 == strays[1] and agreeing >= max(0.8 * len(on_objects.found), 3 * as_is)
    )
    return doubt if gains_the_strays or _is_beyond_chance(*on_objects.sides(better), len(ways)) else None


def reassigned(
    name: str, truth: str, vocabulary: Vocabulary, on_objects: OnObjects, plain: JoinedClasses
) -> Doubt | None:
    """The best assignment of the detections' classes to the truth's, if it fits far better than their names do."""
    found, true = on_objects.sides(plain)
    counts = Counter(zip(found.tolist(), true.tolist(), strict=True))
    if not counts:
        return None
    rows, columns = np.array(list(counts)).T
    best = best_pairs(rows, columns, np.array(list(counts.values())) + 0.5 * (rows == columns))
    totals = np.bincount(found)
    moves = {old: new for old, new in best.items() if old != new and 2 * counts[old, new] > totals[old]}
    moves = {old: new for old, new in moves.items() if counts[old, new] > 2 * counts[old, old]}
    moved = np.array([moves.get(label, label) for label in range(len(plain.names))])[found]
    among = np.isin(found, list(moves)) | np.isin(true, list(moves.values()))
    gain = np.count_nonzero(moved == true) - np.count_nonzero(found == true)
    is_shuffled = 4 * gain > len(found) and _is_beyond_chance(
        moved[among], true[among], math.factorial(min(len(moves), 170))
    )
    if not is_shuffled:
        # A class that only the detections have, which lies on one that only the truth has, is another name for it.
        detected, known = set(plain.of_found.values()), len(vocabulary.true_names)
        moves = {old: new for old, new in moves.items() if old >= known and new not in detected}
        moves = {old: new for old, new in moves.items() if counts[old, new] >= max(_SEVERAL, 0.8 * totals[old])}
    if not moves:
        return None
    ours, written = vocabulary.ours, {label: value for value, label in plain.of_found.items()}
    pairs = {ours.names.get(ours.key(written[old]), written[old]): plain.names[new] for old, new in moves.items()}
    pairs = dict(sorted(pairs.items()))
    some = ", ".join(f"{quoted(old)} on {quoted(new)}" for old, new in list(pairs.items())[:4])
    fact = f"The detections of {name} lie on other classes of {truth} than their own: {some}{', …' * (len(pairs) > 4)}."
    fix = Fix.repeating("Map the classes so", Option.CLASS_MAP, [f"{old}={new}" for old, new in pairs.items()])
    return Doubt(fact, fix, plain=_AS_THEY_ARE)
