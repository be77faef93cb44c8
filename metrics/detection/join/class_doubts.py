"""Would the detections' classes fit the objects that they lie on far better under other numbers or names?"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl

from ...core.arrays import Array
from ...core.assignment import best_pairs
from ...core.doubts import Doubt
from ...core.notes import Fix, Option
from ...core.text import quoted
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

    detections: pl.Series
    truth: pl.Series

    def sides(self, classes: JoinedClasses) -> tuple[Array, Array]:
        """Return the detections' classes and the objects', as positions in the joined list."""
        return codes(self.detections, classes.of_detections), codes(self.truth, classes.of_truth)

    def agreeing(self, classes: JoinedClasses) -> int:
        """Return how many detections have their object's class."""
        predicted, actual = self.sides(classes)
        return int(np.count_nonzero(predicted == actual))


def _is_beyond_chance(predicted: Array, actual: Array, tries: int = 1) -> bool:
    """Return whether so many agree that a detector's classes cannot be unrelated to the objects'.

    A weak detector that always names one class agrees with the commonest, which shows nothing. ``tries`` is how many
    readings the best was picked from.
    """
    count = len(predicted)
    if not count:
        return False
    class_count = max(predicted.max(), actual.max()) + 1
    chance = np.bincount(predicted, minlength=class_count) @ np.bincount(actual, minlength=class_count) / count**2
    share = float(np.mean(predicted == actual))
    if share <= chance:
        return False
    # Chernoff's bound on the chance of so many agreeing, which holds for a few detections too.
    divergence = share * math.log(share / chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - chance))
    return count * divergence > math.log(tries) + _BEYOND_CHANCE**2 / 2 - 2


def _renumberings(name: str, truth: str, vocabulary: Vocabulary) -> dict[Doubt, JoinedClasses]:
    """Return the usual ways in which two tools number the same classes differently, each with its doubt."""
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
        fix = Fix("Take them in the ground truth's order", Option.CLASS_MAP, IN_ORDER, more)
        ways[Doubt(fact, fix, plain=_AS_THEY_ARE)] = vocabulary.joined(-first, IN_ORDER)
    return ways


def renumbered(
    name: str, truth: str, vocabulary: Vocabulary, on_objects: OnObjects, plain: JoinedClasses
) -> Doubt | None:
    """Return a doubt if most detections have their object's class under another numbering, but not as they are."""
    count = len(on_objects.detections)
    agreeing_as_is = on_objects.agreeing(plain)
    if not vocabulary.shiftable or agreeing_as_is > 0.75 * count:
        return None
    ways = _renumberings(name, truth, vocabulary)
    doubt = max(ways, key=lambda way: on_objects.agreeing(ways[way]))  # the first of equals is the simplest
    better = ways[doubt]
    agreeing = on_objects.agreeing(better)
    if agreeing <= 1.5 * agreeing_as_is or 2 * agreeing <= count:
        return None

    # A stray is a number that the ground truth lacks. With little to go on, it may just be a class with no object.
    true_classes = len(vocabulary.true_names)
    removes_strays = len(plain.names) > true_classes and len(better.names) == true_classes
    strays_are_telling = agreeing >= _SEVERAL or bool(vocabulary.truth.names)
    if removes_strays and strays_are_telling and agreeing >= max(0.8 * count, 3 * agreeing_as_is):
        return doubt
    predicted, actual = on_objects.sides(better)
    return doubt if _is_beyond_chance(predicted, actual, tries=len(ways)) else None


def reassigned(
    name: str, truth: str, vocabulary: Vocabulary, on_objects: OnObjects, plain: JoinedClasses
) -> Doubt | None:
    """Return a doubt if some assignment of the detections' classes to the truth's fits far better than their names."""
    predicted, actual = on_objects.sides(plain)
    counts = Counter(zip(predicted.tolist(), actual.tolist(), strict=True))
    if not counts:
        return None
    totals = np.bincount(predicted)
    moves = _clear_moves(counts, totals)
    if not _is_shuffled(moves, predicted=predicted, actual=actual, class_count=len(plain.names)):
        # A class that only the detections have, which lies on one that only the truth has, is another name for it.
        detected = set(plain.of_detections.values())
        true_classes = len(vocabulary.true_names)
        moves = {old: new for old, new in moves.items() if old >= true_classes and new not in detected}
        moves = {old: new for old, new in moves.items() if counts[old, new] >= max(_SEVERAL, 0.8 * totals[old])}
    if not moves:
        return None

    written = {label: value for value, label in plain.of_detections.items()}
    new_names = {vocabulary.detections.name(written[old]): plain.names[new] for old, new in moves.items()}
    pairs = sorted(new_names.items())
    examples = ", ".join(f"{quoted(old)} on {quoted(new)}" for old, new in pairs[:4])
    if len(pairs) > 4:
        examples += ", …"
    fact = f"The detections of {name} lie on other classes of {truth} than their own: {examples}."
    fix = Fix.repeating("Map the classes so", Option.CLASS_MAP, [f"{old}={new}" for old, new in pairs])
    return Doubt(fact, fix, plain=_AS_THEY_ARE)


def _clear_moves(counts: Counter[tuple[int, int]], totals: Array) -> dict[int, int]:
    """Return the classes that the best assignment moves, with where each goes, if most of its detections lie there.

    ``counts`` is by predicted and actual class, and ``totals`` by predicted class.
    """
    predicted, actual = np.array(list(counts)).T
    weights = np.array(list(counts.values())) + 0.5 * (predicted == actual)  # in a tie, a class stays as it is
    moves = {}
    for old, new in best_pairs(predicted, actual, weights).items():
        if old != new and 2 * counts[old, new] > totals[old] and counts[old, new] > 2 * counts[old, old]:
            moves[old] = new
    return moves


def _is_shuffled(moves: dict[int, int], *, predicted: Array, actual: Array, class_count: int) -> bool:
    """Return whether the moves put over a quarter of the detections right, and more than chance would."""
    new_label = np.array([moves.get(label, label) for label in range(class_count)])
    moved = new_label[predicted]
    gain = np.count_nonzero(moved == actual) - np.count_nonzero(predicted == actual)
    if 4 * gain <= len(predicted):
        return False
    is_involved = np.isin(predicted, list(moves)) | np.isin(actual, list(moves.values()))
    assignments = math.factorial(min(len(moves), 170))  # the largest factorial that a float holds
    return _is_beyond_chance(moved[is_involved], actual[is_involved], tries=assignments)
