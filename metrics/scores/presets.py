"""Settings that compute AP as a known tool does, each with code that recomputes the number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..core.arrays import ROUNDING
from ..core.conventions import Counting
from ..core.lazy_import import pd
from ..core.series import Series
from .data import PlainFile

ROWS_FILE = "rows.csv"
_RANKED = """\
order = np.argsort(-score, kind="stable")  # ties stay in file order
found = np.cumsum((y * weight)[order])
precision = found / np.cumsum(weight[order])
envelope = np.maximum.accumulate(precision[::-1])[::-1]
"""


@dataclass(frozen=True)
class Preset:
    """A tool's convention, tie rule and grid, with Python that computes AP as it does."""

    key: str
    title: str
    convention: str
    counting: Counting
    code: str


def _at_levels(levels: str) -> str:
    return f"{_RANKED}first = np.searchsorted(found / total, {levels})\nprint(np.append(envelope, 0)[first].mean())"


PRESETS = {
    preset.key: preset
    for preset in (
        Preset(
            key="sklearn",
            title="scikit-learn",
            convention="step",
            counting=Counting("group", "exact"),
            code="ap = average_precision_score(y, score, sample_weight=weight)\n"
            "print(ap * weight[y].sum() / total)  # scaled if some positives have no row",
        ),
        Preset(
            key="voc07",
            title="VOC kit, 2007",
            convention="voc07",
            counting=Counting("order", "matlab"),
            code=_at_levels("[0.1 * i if i <= 5 else 1 - 0.1 * (10 - i) for i in range(11)]"),
        ),
        Preset(
            key="voc10",
            title="VOC kit, 2010+",
            convention="voc10",
            counting=Counting("order", "exact"),
            code=f"{_RANKED}print(np.diff(found, prepend=0) @ envelope / total)",
        ),
        Preset(
            key="voc07py",
            title="Python ports of VOC 2007",
            convention="voc07",
            counting=Counting("order", "float"),
            code=_at_levels("np.linspace(0, 1, 11)"),
        ),
        Preset(
            key="coco",
            title="pycocotools",
            convention="coco101",
            counting=Counting("order", "float"),
            code=_at_levels("np.linspace(0, 1, 101)"),
        ),
    )
}


def rows_table(series: Series) -> pd.DataFrame:
    """The rows in use, in the plainest form, for a snippet to read."""
    table = pd.DataFrame({"label": series.positive.astype(int), "score": series.score})
    if series.weight is None:
        return table
    return table.assign(weight=series.weight)


def _total(series: Series) -> str:
    """The code for the total of positives."""
    if series.positives > series.found * (1 + ROUNDING):
        return str(series.positives)
    # Weights are added in rank order, so that rounding cannot keep recall from reaching 1.
    if series.weight is None:
        return "y.sum()"
    return 'np.cumsum((y * weight)[np.argsort(-score, kind="stable")])[-1]'


def snippet(preset: Preset, series: Series, plain: PlainFile | None) -> str:
    """Code for the user's own file if it is plain, and otherwise for ``rows_table`` saved as ROWS_FILE."""
    if plain:
        file = plain
        score = series.name
    else:
        weight_column = None if series.weight is None else "weight"
        file = PlainFile(name=ROWS_FILE, separator=",", label="label", positives=("1",), weight=weight_column)
        score = "score"
    separator = "" if file.separator == "," else f", sep={file.separator!r}"
    sign = "-" if series.lower_is_better else ""

    lines = ["import numpy as np", "import pandas as pd"]
    if preset.key == "sklearn":
        lines.append("from sklearn.metrics import average_precision_score")
    lines += ["", f"rows = pd.read_csv({file.name!r}{separator}, dtype=str, keep_default_na=False)"]
    weight = "np.ones(len(y))"
    if file.weight:
        lines.append(f"rows = rows[rows[{file.weight!r}].astype(float) > 0]")
        weight = f"rows[{file.weight!r}].astype(float).to_numpy()"
    lines.append(f"y = rows[{file.label!r}].isin({list(file.positives)!r}).to_numpy()")
    lines.append(f"score = {sign}rows[{score!r}].astype(float).to_numpy()")
    if preset.key == "sklearn" and not np.isfinite(series.score).all():
        lines.append("score = np.unique(score, return_inverse=True)[1]  # ranks, since scikit-learn refuses infinity")
    lines += [f"weight = {weight}", f"total = {_total(series)}"]
    return "\n".join([*lines, preset.code, ""])
