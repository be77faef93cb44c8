"""Whatever ``explore`` and ``write_report`` are given, as data of one kind with its settings."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import untracked
from ..core.conventions import CONVENTIONS, USUAL, Counting
from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.limits import Limits
from ..core.notes import Option, as_arguments
from ..kind import MAIN
from ..present.result import Result, ResultSource, source_of
from ..scores.data import Scores
from ..scores.inputs import LabelOptions, classes_of, models_of
from ..scores.kind import SCORES
from ..scores.public_curve import Curve, scores_of
from ..scores.read.files import ScoreFiles
from ..scores.read.roles import ScoreOptions
from ..scores.splits import stated_settings
from ..scores.summary.base import ScoreSettings
from ..scores.summary.models import summarise
from ..scores.units import with_unit
from ..tables.source import Source


@dataclass(frozen=True)
class ExploreRequest:
    """The options that ``explore`` and ``write_report`` share."""

    label: str | None
    score: str | Sequence[str] | None
    pos_label: object
    sample_weight: ArrayLike | None
    unit: ArrayLike | None
    convention: str
    title: str
    ignore: object = None
    as_is: bool = False

    @property
    def label_options(self) -> LabelOptions:
        return LabelOptions(self.pos_label, self.ignore, self.as_is)


_ARGUMENTS = {
    Option.AS_IS: "as_is",
    Option.IGNORE: "ignore",
    Option.LABEL: "label",
    Option.POSITIVE: "pos_label",
    Option.SCORE: "score",
    Option.WEIGHT: "sample_weight",
}


def _source(given: object) -> Source:
    """Return a path's file, or a frame as a Parquet file in memory, so that both go through the same reader."""
    if isinstance(given, str | os.PathLike):
        return Source.of_path(given)
    frame = nw.from_native(given, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise InputError(f"Give labels and scores, a DataFrame, a path or a result; got one {type(given).__name__}.")
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    return Source("The frame", buffer.getvalue())


def _column_names(names: str | Sequence[str] | None) -> tuple[str, ...]:
    if isinstance(names, str):
        return (names,)
    return tuple(names or ())


def _text_or_none(label: object) -> str | None:
    return None if label is None else str(label)


def _of_table(given: object, asked: ExploreRequest) -> Scores:
    """Read the scores in a frame or a file."""
    weight = asked.sample_weight
    unit = asked.unit
    if not (isinstance(weight, str | None) and isinstance(unit, str | None)):
        raise InputError("With a frame or a path, sample_weight and unit are the names of columns.")
    options = ScoreOptions(
        labels=_column_names(asked.label or None),
        scores=_column_names(asked.score),
        positive=_text_or_none(asked.pos_label),
        weight=weight,
        ignore=_text_or_none(asked.ignore),
        unit=unit,
        as_is=AsIs(asked.as_is),
    )
    files = ScoreFiles({MAIN: (_source(given),)}, options=options)
    try:
        found = SCORES.read_or_ask(files, Limits.of_command(), lambda data: data.headline(asked.convention))
    except InputError as error:
        raise InputError("\n".join(error.lines(partial(as_arguments, arguments=_ARGUMENTS)))) from None
    return with_unit(found, unit, asked.as_is)


def _of_arrays(y_true: Any, y_score: Any, asked: ExploreRequest) -> Scores:
    """Read labels and scores as one model, several models, or classes.

    A table of scores is classes, unless it has named columns and the labels are yes or no.
    """
    is_table = not isinstance(y_score, Mapping) and np.ndim(y_score) == 2 and np.shape(y_score)[1] > 1
    is_binary = np.ndim(y_true) == 1 and set(np.asarray(y_true).tolist()) <= {0, 1}
    has_names = all(isinstance(name, str) for name in getattr(y_score, "columns", [0]))
    if is_table and not (has_names and (is_binary or asked.pos_label is not None)):
        if asked.unit is not None:
            raise InputError("A unit goes with one yes-or-no question, and y_score has a column for each class.")
        return classes_of(
            y_true, y_score, classes=None, sample_weight=asked.sample_weight, label_options=asked.label_options
        )
    if not is_table and not isinstance(y_score, Mapping):
        y_score = {"score": y_score}
    return models_of(y_true, y_score, asked.label_options, sample_weight=asked.sample_weight, unit=asked.unit)


def source_for(data: Sequence[object], asked: ExploreRequest) -> ResultSource:
    """Return the data and settings to show for labels and scores, or for one frame, path or result."""
    check_choice(asked.convention, CONVENTIONS, "convention")
    if len(data) not in (1, 2):
        raise InputError(f"Give labels and scores, or one DataFrame, path or result; got {len(data)} arguments.")
    first = data[0]
    if isinstance(first, Curve):
        scores, counting = scores_of(first)
        return _source_of_scores(scores, counting, asked)
    if isinstance(first, Result):
        source = source_of(first)
        return replace(source, query={**source.query, "title": asked.title})
    if len(data) == 1:
        return _source_of_scores(_of_table(first, asked), USUAL, asked)
    scores = _of_arrays(untracked(first), untracked(data[1]), asked)
    return _source_of_scores(scores, USUAL, asked)


def _page_for(scores: Scores) -> str:
    if scores.kind == "classes":
        return "classes"
    if len(scores.series) > 1:
        return "compare"
    return ""


def _source_of_scores(scores: Scores, counting: Counting, asked: ExploreRequest) -> ResultSource:
    settings = ScoreSettings(asked.convention, counting, title=asked.title, with_ids=False)
    query: dict[str, object] = {
        "convention": asked.convention,
        **vars(counting),
        "unit": scores.series[0].unit,
        "title": asked.title,
    }
    if not asked.as_is:
        query |= stated_settings(scores.series[0])
    summary = partial(summarise, scores, settings)
    return ResultSource(kind="scores", data=scores, summary=summary, page=_page_for(scores), query=query)
