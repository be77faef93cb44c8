"""Reproducing a page of scores: from the visitor's own file where one command can read it, and else from plain rows.

The Python always reads plain rows, which the page offers to download.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics.core.conventions import CONVENTIONS, USUAL
from metrics.core.notes import NONE
from metrics.core.series import Series
from metrics.core.thresholds import Rule
from metrics.present.downloads import csv_bytes
from metrics.scores.data import Scores
from metrics.scores.diagnose import is_reversed
from metrics.scores.presets import ROWS_FILE
from metrics.scores.summary.base import ScoresSummary
from metrics.scores.summary.classes import ClassesSummary
from metrics.scores.summary.decision import Decision
from metrics.scores.summary.mistakes import ScoreMistakes
from metrics.scores.summary.models import ScoresComparison
from metrics.tables.segments import is_measure, segments
from ui.scores.own_flags import own_input
from ui.shell.page import Page
from ui.shell.recipes import Input, Recipe, call, command, rule_flags, script, unless


def recipe(page: Page, summary: ScoresSummary, loaded: Scores) -> Recipe:
    """The command and the Python that give the summary's numbers. ``loaded`` is the data that it was made from."""
    writer = _RecipeWriter(page, summary, loaded)
    if isinstance(summary, Decision):
        return writer.decision(summary)
    if isinstance(summary, ScoresComparison):
        return writer.models(summary)
    if isinstance(summary, ClassesSummary):
        return writer.classes(writer.own_classes())
    return writer.model()


def _rows(series: Series, **more: object) -> pd.DataFrame:
    """A series as plain rows. Of its weights, its units and ``more``, each that is not None is a column too."""
    rows = pd.DataFrame({"label": series.positive.astype(int), "score": series.score.astype(float)})
    extras = {"weight": series.weight, "unit": series.units, **more}
    return rows.assign(**{name: values for name, values in extras.items() if values is not None})


def _recipe(line: str, python: list[str], table: Callable[[], pd.DataFrame]) -> Recipe:
    read = f"rows = pd.read_csv({ROWS_FILE!r}, keep_default_na=False)"
    return Recipe([line], script([read, *python]), {ROWS_FILE: lambda: csv_bytes(table(), as_written=True)})


def _literal(number: float) -> str:
    """A number as Python, which has no literal for an infinity."""
    return repr(number) if math.isfinite(number) else f"float('{number}')"


@dataclass(frozen=True)
class _RecipeWriter:
    page: Page
    summary: ScoresSummary
    loaded: Scores

    @property
    def first(self) -> Series:
        return self.summary.scores.series[0]

    @property
    def counting(self) -> dict[str, object]:
        """The options for ties and the grid. The command and Python give them the same names."""
        counting = self.summary.counting
        return {"ties": unless(counting.ties, USUAL.ties), "grid": unless(counting.grid, USUAL.grid)}

    @property
    def options(self) -> dict[str, object]:
        return {"convention": self.summary.settings.convention, **self.counting}

    @property
    def has_interval(self) -> bool:
        first = self.first
        return first.weight is None or (first.total_positives is None and not first.counted)

    def _plain_input(self, score_columns: Sequence[str] = ("score",)) -> Input:
        """The file of plain rows, and the flags that read it."""
        first = self.first
        flags: dict[str, object] = {"label": "label", "score": list(score_columns)}
        if first.unit:
            flags["unit"] = "unit"
        if first.weight is not None:
            flags["weight"] = "weight"
        if first.lower_is_better:
            flags["lower-is-better"] = True
        elif all(map(is_reversed, self.summary.scores.series)):
            flags["higher-is-better"] = True  # or the command would ask
        flags["total-positives"] = first.total_positives
        return Input(ROWS_FILE, flags)

    def _arguments(self, rows: str = "rows", score: str = "'score'", with_unit: bool = False) -> list[str]:
        """The code for the labels, the scores and any weights, out of the data frame that is called ``rows``."""
        sign = "-" if self.first.lower_is_better else ""
        arguments = [f"{rows}['label']", f"{sign}{rows}[{score}]"]
        if self.first.weight is not None:
            arguments.append(f"sample_weight={rows}['weight']")
        if with_unit and self.first.unit:
            arguments.append(f"unit={rows}['unit']")
        return arguments

    def model(self) -> Recipe:
        """For one model's AP."""
        first = self.first
        total = first.total_positives
        own = None
        if first in self.loaded.series and self.loaded.kind == "models" and not self.loaded.totals:
            own = own_input(self.page, self.loaded, [first])
        file, flags = own or self._plain_input()

        if self.page.slug == "conventions":
            ap = call("average_precision", *self._arguments(), "convention=key", **self.counting, total_positives=total)
            python = [f"for key in {list(CONVENTIONS)!r}:", f"    print(key, {ap})"]
        else:
            ap = call("average_precision", *self._arguments(), **self.options, total_positives=total)
            python = [f"print({ap})"]
        if self.has_interval:
            interval = call("ap_interval", *self._arguments(with_unit=True), **self.options, total_positives=total)
            python.append(f"print({interval})")
        line = command("ap", file, flags | self.options | {"interval": self.has_interval})
        return _recipe(line, python, lambda: _rows(first))

    def own_classes(self) -> Input | None:
        """The visitor's file, if the command would divide it into the same classes or groups."""
        scores = self.summary.scores
        if not scores.whole:
            return own_input(self.page, self.loaded, scores.series)
        own = own_input(self.page, self.loaded, [scores.whole])
        if own is None:
            return None
        settings = self.summary.settings
        column = scores.whole.columns.whole[settings.by]
        is_binned = settings.binned and len(scores.series) != len(segments(column, False).names)
        if is_binned != is_measure(column):  # the command bins a measure, and nothing else
            return None
        return Input(own.file, own.flags | {"by": settings.by})

    def classes(self, own: Input | None) -> Recipe:
        """For the AP of each class or group, and their mean."""
        every_series = self.summary.scores.series
        totals = {}
        if any(series.total_positives is not None for series in every_series):
            totals = {series.name: series.positives for series in every_series}
        if own:
            file, flags = own
        else:
            file, flags = self._plain_input()
            flags |= {"by": "group", "total-positives": [f"{name}={total}" for name, total in totals.items()]}

        arguments = self._arguments("part")
        python = ["aps = {}"]
        if totals:
            arguments.append("total_positives=totals[str(name)]")
            python = [f"totals = {totals!r}", "aps = dict.fromkeys(totals, 0.0)"]
        python += [
            "for name, part in rows.groupby('group', sort=False):",
            f"    aps[str(name)] = {call('average_precision', *arguments, **self.options)}",
            "print(aps, pd.Series(aps).mean())",
        ]

        def table() -> pd.DataFrame:
            return pd.concat(_rows(series, group=series.name) for series in every_series)

        return _recipe(command("ap", file, flags | self.options), python, table)

    def models(self, summary: ScoresComparison) -> Recipe:
        """For several models against a baseline."""
        if not summary.scores.paired:  # no one table can hold them side by side, so each becomes a group of rows
            return self.classes(own=None)
        models = summary.scores.series
        titles = {model.name: f"score of {model.name}" for model in models}
        columns = list(titles.values())
        own = own_input(self.page, self.loaded, models)
        file, flags = own or self._plain_input(columns)
        baseline = summary.baseline if own else titles[summary.baseline]
        flags |= self.options | {"baseline": baseline, "interval": self.has_interval}

        total = self.first.total_positives
        if total is None:
            arguments = self._arguments(score=repr(columns), with_unit=True)
            comparison = call("compare_models", *arguments, baseline=titles[summary.baseline], **self.options)
            python = [f"print({comparison})"]
        else:
            ap = call("average_precision", *self._arguments(score="name"), **self.options, total_positives=total)
            python = [f"for name in {columns!r}:", f"    print(name, {ap})"]

        def table() -> pd.DataFrame:
            scores = {titles[model.name]: model.score.astype(float) for model in models}
            return _rows(self.first, **scores).drop(columns="score")

        return _recipe(command("ap", file, flags), python, table)

    def decision(self, summary: Decision) -> Recipe:
        """For a threshold and its outcomes."""
        settings = summary.settings
        view = self.page.view
        rule = summary.rule
        if settings.split and self.page.slug == "mistakes" and view.part != "confirming":
            rule = None  # the command lists only the confirming rows, so it is given the threshold itself
        is_split = bool(settings.split) and rule is not None
        by = settings.by if summary.segments else ""

        file, flags = self._decision_input(summary, is_split, by)
        if rule is None:
            flags["at"] = summary.threshold
        else:
            flags |= rule_flags(rule)
        flags["as-is"] = view.in_sample
        flags |= self.options
        if isinstance(summary, ScoreMistakes):
            flags["mistakes"] = "mistakes.csv"

        def rows(series: Series, part: str | None) -> pd.DataFrame:
            if not by:
                return _rows(series, part=part)
            groups = segments(series.columns.whole[by], settings.binned)
            return _rows(series, part=part, group=np.array(groups.names, object)[series.columns.own(groups.codes)])

        def table() -> pd.DataFrame:
            if is_split:
                return pd.concat([rows(summary.choosing, "choosing"), rows(self.first, "confirming")])
            return rows(self.first, None)

        return _recipe(command("threshold", file, flags), self._decision_python(summary, rule, is_split), table)

    def _decision_input(self, summary: Decision, is_split: bool, by: str) -> Input:
        view = self.page.view
        settings = summary.settings
        command_reads_the_same_rows = (
            self.loaded.kind == "models"
            and not view.group
            and not self.loaded.totals
            and (is_split or not settings.split)
            and view.choose_on != NONE  # the command would take the split that the file states
            and (not by or settings.binned)
        )
        own = own_input(self.page, self.loaded, [self.first]) if command_reads_the_same_rows else None
        if own:
            split = {"choose-on": list(view.split.choose_on), "confirm-on": list(view.split.confirm_on)}
            return Input(own.file, own.flags | split | {"by": by or None})
        file, flags = self._plain_input()
        if is_split:
            flags["choose-on"] = "part=choosing"
        if by:
            flags["by"] = "group"
        return Input(file, flags)

    def _decision_python(self, summary: Decision, rule: Rule | None, is_split: bool) -> list[str]:
        total = self.first.total_positives
        if summary.is_cross_validated:
            targets = rule_flags(summary.rule or Rule())
            point = call("choose_threshold", *self._arguments(with_unit=True), **targets, total_positives=total)
            return [f"point = {point}", "print(point)"]
        if rule is None:
            sign = -1 if self.first.lower_is_better else 1
            python = [f"threshold = {_literal(sign * summary.threshold)}"]
        else:
            chosen_rows = "rows[rows['part'] == 'choosing']" if is_split else "rows"
            point = call("choose_threshold", *self._arguments("chosen"), **rule_flags(rule), total_positives=total)
            python = [f"chosen = {chosen_rows}", f"threshold = {point}.threshold"]
        if is_split:
            python.append("rows = rows[rows['part'] == 'confirming']")
        curve = call("pr_curve", *self._arguments(), total_positives=total)
        return [*python, f"point = {curve}.at(threshold)", "print(point, point.precision, point.recall)"]
