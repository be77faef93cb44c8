"""Every AP that these scores could have been given, slips included."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ..core.arrays import Json
from ..core.conventions import CONVENTIONS, GRIDS, TIES, USUAL, Counting
from ..core.identify import Candidate, of_another
from ..core.memo import memoize
from ..core.series import Series
from ..core.text import quoted
from .data import Scores
from .diagnose import roc_auc
from .presets import PRESETS
from .sentences import UNITS

_WORDS = {
    "float": "a floating-point grid",
    "matlab": "MATLAB's grid",
    "order": "ties in file order",
    "best": "positives first in ties",
    "worst": "positives last in ties",
}


@memoize()
def score_candidates(series: Series) -> list[Candidate]:
    """The series' AP under every convention, tie rule, grid and common slip; and its ROC AUC."""
    return list(_candidates(series))


def _variants(series: Series) -> dict[tuple[str, ...], Json]:
    """For each set of slips, in words: the fields of the series that it changes."""
    swapped: Json = {"positive": ~series.positive, "total_positives": None}
    reversed_: Json = {"lower_is_better": not series.lower_is_better}
    variants: dict[tuple[str, ...], Json] = {
        (): {},
        ("the labels swapped",): swapped,
        ("the scores reversed",): reversed_,
        ("the labels swapped", "the scores reversed"): swapped | reversed_,
    }
    if series.total_positives is not None:
        variants["missed positives not counted",] = {"total_positives": None}
    if series.weight is not None and not series.counted:
        variants["the weights ignored",] = {"weight": None, "total_positives": None}
    with np.errstate(over="ignore"):
        rounded = series.score.astype(np.float32)
    if series.score.dtype == np.float64 and len(np.unique(rounded)) < len(np.unique(series.score)):
        variants["the scores rounded to 32 bits",] = {"score": rounded}
    return variants


def _candidates(series: Series) -> Iterator[Candidate]:
    tools = {(preset.convention, preset.counting): preset.title for preset in PRESETS.values()}
    tools["trapezoid", USUAL] = "scikit-learn's auc(recall, precision)"
    tie_rules = ["group"] if series.counted else list(TIES)
    for slips, changes in _variants(series).items():
        variant = replace(series, **changes) if changes else series
        for ties, grid in product(tie_rules, GRIDS):
            options = [_WORDS[choice] for choice in (ties, grid) if choice in _WORDS]
            for key, value in variant.every_ap(Counting(ties, grid)).items():
                if grid == "exact" or CONVENTIONS[key].levels:
                    tool = "" if slips else tools.get((key, Counting(ties, grid)), "")
                    how = Scores(series.name, (variant,)), key, Counting(ties, grid)
                    yield Candidate(
                        CONVENTIONS[key].title, (*options, *slips), value, used_by=tool, slips=len(slips), how=how
                    )
    area = roc_auc(replace(series.recall_steps(), total=series.found), series.negatives)
    yield Candidate("ROC AUC, which is not AP", (), area, used_by="scikit-learn's roc_auc_score", slips=1)
    yield Candidate("ROC AUC, which is not AP", ("the labels swapped",), 1 - area, used_by="", slips=2)


def mean_candidates(classes: Scores) -> Iterator[Candidate]:
    """The means over classes or groups, under each convention."""
    for average, aps in classes.means().items():
        for key, value in aps.items():
            tool = f"scikit-learn, with average='{average}'" if key == "step" else ""
            yield Candidate(
                f"{average.title()} mAP, {CONVENTIONS[key].title}", (), value, used_by=tool, how=(classes, key, USUAL)
            )
    each = [series.every_ap()["step"] for series in classes.series]
    if np.isnan(each).any():
        title = f"Macro mAP, {CONVENTIONS['step'].title}"
        zeros = (f"{classes.kind} without positives counted as 0",)
        yield Candidate(title, zeros, float(np.nan_to_num(each).mean()), "scikit-learn, with average='macro'")


def other_candidates(scores: Scores, shown: Series) -> Iterator[Candidate]:
    """The AP of each other model, class or group, under each convention."""
    for series in scores.series:
        if series is not shown:
            alone = Scores(series.name, (series,))
            each = (
                Candidate(CONVENTIONS[key].title, (), ap, used_by="", how=(alone, key, USUAL))
                for key, ap in series.every_ap().items()
            )
            yield from of_another(f"the {UNITS[scores.kind].lower()} {quoted(series.name)}", each)
