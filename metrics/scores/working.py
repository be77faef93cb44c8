"""The working behind an AP: the threshold table and the sum, in exact fractions for small data."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from ..core.arrays import Array, previous
from ..core.conventions import CONVENTIONS, Counting
from ..core.curve import CountCurve
from ..core.errors import check_choice
from ..core.lazy_import import pd
from ..core.series import Series
from ..core.text import ap_text, count_text, short_thresholds, threshold_text

SMALL = 100
"""Up to this many rows, fractions are easier to follow than decimals."""
TITLES = {
    "threshold": "Threshold",
    "positives_in": "Positives in",
    "negatives_in": "Negatives in",
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
    "tn": "TN",
    "precision": "Precision",
    "recall": "Recall",
    "envelope": "Envelope",
    "share": "Share of AP",
}


def is_small(curve: CountCurve) -> bool:
    """Whether the curve has whole counts, some positives, and few enough rows to be worked in fractions."""
    return curve.tp.dtype.kind == "i" and 0 < curve.total_positives <= SMALL - curve.negatives


def rows_to_full_recall(curve: CountCurve) -> int:
    """How many rows of the table it takes for recall to reach 1; all of them, if it never does."""
    complete = len(curve.rise_rows) and curve.recall[-1] >= 1
    if complete:
        return int(curve.rise_rows[-1]) + 2  # with the start point, and that last rise itself
    return len(curve.tp) + 1


def shares(curve: CountCurve, convention: str, exact: bool = False) -> Array:
    """What each rise of recall adds to AP. A sampled level goes to the rise that first reaches it."""
    recall_steps = curve.recall_steps.exact() if exact else curve.recall_steps
    terms = CONVENTIONS[convention].terms(recall_steps, curve.grid)
    parts = terms.weight * terms.height / terms.divisor
    if terms.rise is None:
        return parts
    earned = np.zeros(len(recall_steps.tp) + 1, parts.dtype)
    np.add.at(earned, terms.rise, parts)
    return earned[:-1]


def ap_so_far(curve: CountCurve, convention: str, row: int) -> float:
    """The shares of the table's rows up to this one, added up."""
    return float(shares(curve, convention)[: np.searchsorted(curve.rise_rows, row)].sum())


def worked_table(curve: CountCurve, convention: str, start: int = 0, stop: int | None = None) -> pd.DataFrame:
    """Rows ``start`` to ``stop`` of the table. Row 0 is the start point, where nothing is let in."""
    check_choice(convention, CONVENTIONS, "convention")
    length = len(curve.tp) + 1
    stop = length if stop is None else min(stop, length)
    rows = np.arange(start, stop)

    def at(values: Array, rows: Array, first: float) -> Array:
        """The curve's values at these rows of the table, with ``first`` at the start point."""
        if not len(values):
            return np.full(len(rows), first)
        return np.where(rows > 0, values[np.maximum(rows - 1, 0)], first)

    tp = at(curve.tp, rows, 0)
    fp = at(curve.fp, rows, 0)
    recall_steps = curve.recall_steps
    rise = np.searchsorted(recall_steps.tp, tp)
    gain = tp - at(curve.tp, rows - 1, 0)
    earned = np.full(len(rows), np.nan)
    if curve.total_positives:
        earned = np.append(shares(curve, convention), 0)[rise] * (gain > 0)
    columns = {
        "threshold": at(curve.thresholds, rows, curve.start),
        "positives_in": gain,
        "negatives_in": fp - at(curve.fp, rows - 1, 0),
        "tp": tp,
        "fp": fp,
        "fn": curve.total_positives - tp,
        "tn": curve.negatives - fp,
        "precision": at(curve.precision, rows, 1.0),
        "recall": tp / (curve.total_positives or np.nan),
        "envelope": recall_steps.envelope_at(rise),
        "share": earned,
    }
    return pd.DataFrame(columns, index=rows)


def _precision_fraction(tp: int, fp: int) -> str:
    return f"{tp}/{tp + fp}" if tp + fp else "1"


def _share_text(share: float) -> str:
    return "undefined" if np.isnan(share) else f"{share:.4g}"


def readable_table(curve: CountCurve, convention: str, start: int = 0, stop: int | None = None) -> pd.DataFrame:
    """The rows of ``worked_table`` as text, under their titles."""
    table = worked_table(curve, convention, start, stop)
    text = table.map(count_text)
    text["threshold"] = table["threshold"].map(threshold_text)
    if is_small(curve):
        rise = np.searchsorted(curve.recall_steps.tp, table["tp"])
        text["precision"] = [_precision_fraction(tp, fp) for tp, fp in table[["tp", "fp"]].to_numpy()]
        text["recall"] = [f"{tp}/{curve.total_positives:g}" for tp in table["tp"]]
        text["envelope"] = list(map(str, curve.recall_steps.exact().envelope_at(rise)))
        earned = np.append(shares(curve, convention, exact=True), 0)[rise]
        text["share"] = list(map(str, np.where(table["positives_in"] != 0, earned, 0)))
    else:
        for name in ("precision", "recall", "envelope"):
            text[name] = table[name].map(ap_text)
        text["share"] = [_share_text(share) for share in table["share"]]
    return text.rename(columns=TITLES)


def level_table(curve: CountCurve, convention: str) -> pd.DataFrame:
    """The envelope at each recall level that the convention samples, as text."""
    terms_of = CONVENTIONS[convention].terms
    if is_small(curve):
        envelope = list(map(str, terms_of(curve.recall_steps.exact(), curve.grid).height))
    else:
        envelope = list(map(ap_text, terms_of(curve.recall_steps, curve.grid).height))
    levels = [f"{level:.3g}" for level in np.linspace(0, 1, len(envelope))]
    return pd.DataFrame({"Recall level": levels, "Envelope": envelope})


def sum_parts(curve: CountCurve, convention: str) -> tuple[list[tuple[int, Fraction]], int, Fraction]:
    """For small data: the sum's terms as (multiple, height), its divisor, and its value."""
    terms = CONVENTIONS[convention].terms(curve.recall_steps.exact(), curve.grid)
    parts = [(int(weight), Fraction(height)) for weight, height in zip(terms.weight, terms.height, strict=True)]
    if len(parts) > 6:  # gather equal neighbours, so that the sum fits on a page
        ends = np.flatnonzero(np.append(terms.height[1:] != terms.height[:-1], True))
        totals = np.cumsum([weight for weight, _ in parts])[ends]
        parts = [(int(weight), parts[end][1]) for weight, end in zip(totals - previous(totals), ends, strict=True)]
    return parts, int(terms.divisor), Fraction(terms.value)


def sum_text(curve: CountCurve, convention: str, latex: bool = False) -> str:
    """The sum written out, such as ``(1 + 1 + 3/4) / 3 = 11/12 ≈ 0.9167``."""

    def fraction(value: Fraction) -> str:
        if latex and value.denominator > 1:
            return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
        return str(value)

    parts, divisor, value = sum_parts(curve, convention)
    times = r" \times " if latex else " × "
    terms = []
    for weight, height in parts:
        multiple = f"{weight}{times}" if weight > 1 else ""
        terms.append(multiple + fraction(height))
    added = " + ".join(terms)
    steps = [f"({added or 0}) / {divisor}"]
    if value.denominator < 10**9:
        steps.append(fraction(value))
    sign = r"\approx" if latex else "≈"
    if (value * 10**4).denominator == 1:  # four decimals are exact
        sign = "="
    return f"{' = '.join(steps)} {sign} {ap_text(float(value))}"


def _marked(name: str, is_positive: bool) -> str:
    """A row's name after a tick or a cross. A number gets a '#', so that it is not read as a count."""
    mark = "✓" if is_positive else "✗"
    return f"{mark} #{name}" if name.isdigit() else f"{mark} {name}"


def threshold_table(series: Series, counting: Counting, convention: str, start: int, stop: int) -> pd.DataFrame:
    """The worked table as text, with one column for the samples let in. Small data has them by name."""
    curve = series.curve(counting)
    table = readable_table(curve, convention, start, stop)
    counts = worked_table(curve, convention, start, stop)
    if is_small(curve) and series.weight is None:
        ties = "order" if counting.ties == "group" else counting.ties
        order = series.ranked(ties)
        marks = [_marked(name, hit) for name, hit in zip(series.row_names(order), series.positive[order], strict=True)]
        ends = counts["tp"] + counts["fp"]
        sizes = counts["positives_in"] + counts["negatives_in"]
        entering = [", ".join(marks[end - size : end]) for end, size in zip(ends, sizes, strict=True)]
    else:
        entering = [
            ", ".join(f"{count_text(count)} {mark}" for count, mark in zip(pair, "✓✗", strict=True) if count)
            for pair in counts[["positives_in", "negatives_in"]].to_numpy()
        ]
    table[TITLES["threshold"]] = short_thresholds(counts["threshold"].tolist())
    table.insert(1, "Let in", entering)
    return table.drop(columns=[TITLES["positives_in"], TITLES["negatives_in"]])
