"""Every AP that these scores could have been given, slips included."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ..core.arrays import Json
from ..core.conventions import CONVENTIONS, GRIDS, TIES, USUAL, Counting
from ..core.identify import Candidate
from ..core.memo import remembered
from ..core.series import Series
from .diagnose import roc_auc
from .presets import PRESETS

_WORDS = {
    "float": "a floating-point grid",
    "matlab": "MATLAB's grid",
    "order": "ties in file order",
    "best": "positives first in ties",
    "worst": "positives last in ties",
}


@remembered()
def score_candidates(series: Series) -> list[Candidate]:
    return list(_candidates(series))


def _candidates(series: Series) -> Iterator[Candidate]:
    tools = {(preset.convention, preset.counting): preset.title for preset in PRESETS.values()}
    tools["trapezoid", USUAL] = "scikit-learn's auc(recall, precision)"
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
    for slips, changes in variants.items():
        variant = replace(series, **changes) if changes else series
        for ties, grid in product(("group",) if series.counted else TIES, GRIDS):
            options = [_WORDS[choice] for choice in (ties, grid) if choice in _WORDS]
            for key, value in variant.every_ap(Counting(ties, grid)).items():
                if grid == "exact" or CONVENTIONS[key].levels:
                    tool = "" if slips else tools.get((key, Counting(ties, grid)), "")
                    how = changes, key, Counting(ties, grid)
                    yield Candidate(CONVENTIONS[key].title, (*options, *slips), value, tool, len(slips), how)
    area = roc_auc(replace(series.rises(), total=series.found), series.negatives)
    yield Candidate("ROC AUC, which is not AP", (), area, "scikit-learn's roc_auc_score", 1)
    yield Candidate("ROC AUC, which is not AP", ("the labels swapped",), 1 - area, "", 2)
