"""Counts tables: all that a curve needs of data too large to hold, made by one GROUP BY."""

import math
import warnings
from typing import Any

import numpy as np

from ..core.arrays import Array, previous
from ..core.conventions import RecallSteps
from ..core.doubts import Doubt, ask
from ..core.errors import InputError, MetricWarning, check_whole
from ..core.labels import LabelRule, label_key, label_rule
from ..core.lazy_import import nw
from ..core.limits import MOST_FRAME_LABELS
from ..core.notes import Fix, Option, spelled
from ..core.text import ap_text, counted, listing, quoted
from .public_curve import Curve

Frame = Any
"""A frame of any engine that Narwhals knows, or its wrapper for one."""


def score_counts(
    frame: Frame,
    *,
    label: str,
    score: str,
    pos_label: object = None,
    decimals: int | None = None,
    ignore: object = None,
    as_is: bool = False,
) -> Frame:
    """Reduce rows to a table of ``score``, ``positives`` and ``negatives``, best score first.

    The work runs on the frame's own engine. One small query runs at once, to find the labels and any missing values.

    Parameters
    ----------
    frame : DataFrame
        A pandas, Polars, DuckDB, Dask or Spark frame.
    label : str
        The column of labels.
    score : str
        The column of scores.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    decimals : int, optional
        Round the scores to this many decimals, which keeps the table small.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.

    Returns
    -------
    DataFrame
        A frame of the same engine, lazy if the input was. ``Curve.from_counts`` takes its columns.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"y": [1, 0, 1], "p": [0.9, 0.9, 0.2]})
    >>> score_counts(rows, label="y", score="p").to_dict("list")
    {'score': [0.9, 0.2], 'positives': [1, 1], 'negatives': [1, 0]}
    """
    if decimals is not None:
        check_whole(decimals, "decimals", 0, 15)
    try:
        table = nw.from_native(frame)
    except TypeError:
        raise InputError(
            f"frame is a {type(frame).__name__}. Give a pandas, Polars, DuckDB, Dask or Spark frame."
        ) from None
    schema = table.collect_schema()
    for name in (label, score):
        if name not in schema:
            raise InputError(f"There is no column {quoted(name)}. The columns are {listing(schema.names())}.")
    if not schema[score].is_numeric():
        raise InputError(f"Column {quoted(score)} holds {schema[score]}, not numbers. Convert it first.")
    rows = table.select(label=nw.col(label), score=nw.col(score).cast(nw.Float64))
    labels = _labels(rows, label, score, is_whole=schema[score].is_integer())

    def rule_for(ignore: object) -> LabelRule:
        ignored = None if ignore is None else str(ignore)
        return label_rule(labels, pos_label, f"Column {quoted(label)}", ignored)

    def headline_with(doubt: Doubt, choice: Fix) -> str:
        ignored = choice.value if choice.option is Option.IGNORE else ignore
        rule = rule_for(ignored)
        counts = _counted(rows, labels, rule, decimals).lazy().collect()
        curve = Curve.from_counts(*(counts[name].to_numpy() for name in ("score", "positives", "negatives")))
        return f"AP {ap_text(curve.ap())}"

    rule = rule_for(ignore)
    if isinstance(rule.note, Doubt):
        if not as_is:
            ask([rule.note], headline_with)
        warnings.warn(spelled(rule.note), MetricWarning, stacklevel=2)
    return nw.maybe_reset_index(_counted(rows, labels, rule, decimals)).to_native()


def _counted(rows: Frame, labels: list[object], rule: LabelRule, decimals: int | None) -> Frame:
    """Count the positives and negatives at each score, on the frame's own engine."""
    positives = [value for value in labels if label_key(value) == rule.positive]
    negatives = [value for value in labels if label_key(value) not in (rule.positive, rule.ignored)]
    if rule.ignored is not None:
        rows = rows.filter(nw.col("label").is_in(positives + negatives))
    positive = nw.lit(0, nw.Int64)
    if positives:
        positive = nw.col("label").is_in(positives).cast(nw.Int64)
    if decimals is None:
        rounded = nw.col("score")
    else:
        rounded = nw.col("score").round(decimals)
    return (
        rows.select(score=rounded + 0.0, positives=positive, negatives=1 - positive)  # + 0.0 joins -0.0 to 0.0
        .group_by("score")
        .agg(nw.col("positives", "negatives").sum())
        .with_columns(nw.col("positives", "negatives").cast(nw.Int64))
        .sort("score", descending=True)
    )


def _labels(rows: Frame, label: str, score: str, is_whole: bool) -> list[object]:
    """The distinct labels, once it is clear that no row lacks a label or a score."""
    missing = (nw.col("score").is_null() | nw.col("score").is_nan().fill_null(False)).cast(nw.Int64)
    facts = rows.select(
        "label", missing=missing, huge=(nw.col("score").abs() > 2.0**53).fill_null(False).cast(nw.Int64)
    )
    found = facts.group_by("label").agg(nw.col("missing", "huge").sum(), rows=nw.len()).lazy().collect()
    if not 0 < len(found) <= MOST_FRAME_LABELS:
        raise InputError(f"Column {quoted(label)} holds {counted(len(found), 'label')}. Name a column of classes.")
    blank = [
        null or label_key(value) in ("", "nan")
        for value, null in zip(found["label"].to_list(), found["label"].is_null().to_list(), strict=True)
    ]
    lacking = {
        label: sum(count for count, is_blank in zip(found["rows"].to_list(), blank, strict=True) if is_blank),
        score: sum(found["missing"].to_list()),
    }
    for name, count in lacking.items():
        if count:
            raise InputError(
                f"Column {quoted(name)} has no value in {counted(count, 'row')}. Fill or filter them first."
            )
    if is_whole and found["huge"].sum():
        message = f"Column {quoted(score)} holds integers beyond 2**53, so close ones may tie. Subtract their minimum."
        warnings.warn(message, MetricWarning, stacklevel=3)
    return found["label"].to_list()


def ap_bounds(recall_steps: RecallSteps) -> tuple[float, float]:
    """The lowest and highest non-interpolated AP of any scores that round to these counts.

    Lowest: in each bucket the negatives come first, then the positives one by one. Highest: its
    positives come first, tied together, so that each gets the precision of the last.
    """
    if not recall_steps.total:
        return float("nan"), float("nan")
    tp_before = previous(recall_steps.tp).astype(float)
    gain = recall_steps.gain.astype(float)
    fp = recall_steps.fp.astype(float)
    # The sum, for i from 1 to gain, of (tp_before + i) / (tp_before + i + fp), which is 1 - fp / (tp_before + fp + i).
    lowest = gain - fp * _harmonic_gap(tp_before + fp, gain)
    highest = gain * recall_steps.tp / (recall_steps.tp + recall_steps.fp_before)
    return float(lowest.sum() / recall_steps.total), float(highest.sum() / recall_steps.total)


def _harmonic_gap(start: Array, count: Array) -> Array:
    """1/(start + 1) + ... + 1/(start + count): from a table up to 1,000, and by Euler-Maclaurin beyond."""
    edge = 1000
    stop = start + count
    table = np.append(0, np.cumsum(1 / np.arange(1, edge + 1)))
    near = table[np.minimum(stop, edge).astype(int)] - table[np.minimum(start, edge).astype(int)]
    a = np.maximum(start, edge)
    b = np.maximum(stop, edge)
    return near + np.log1p((b - a) / a) - (b - a) / (2 * a * b) + (1 / a**2 - 1 / b**2) / 12


def bounds_note(recall_steps: RecallSteps) -> str:
    """State ``ap_bounds`` in a sentence, rounded outwards to six decimals."""
    low, high = ap_bounds(recall_steps)
    return (
        "If the scores were rounded, the non-interpolated AP of the unrounded ones lies between "
        f"{math.floor(low * 1e6 + 1e-6) / 1e6:.6f} and {math.ceil(high * 1e6 - 1e-6) / 1e6:.6f}."
    )
