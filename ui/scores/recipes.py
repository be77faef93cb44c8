"""Reproducing a page of scores: from the visitor's own file where one command can read it, and else from plain rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from metrics.core.conventions import CONVENTIONS, USUAL
from metrics.core.errors import NONE
from metrics.core.series import Series
from metrics.core.thresholds import Rule
from metrics.kind import MAIN
from metrics.present.downloads import csv_bytes
from metrics.scores.data import Scores
from metrics.scores.diagnose import is_reversed
from metrics.scores.kind import SCORES
from metrics.scores.presets import ROWS_FILE
from metrics.scores.read.files import CONFIRMING, LABELS
from metrics.scores.segments import is_measure, segments
from metrics.scores.summary.base import ScoresSummary
from metrics.scores.summary.classes import ClassesSummary
from metrics.scores.summary.decision import Decision
from metrics.scores.summary.mistakes import ScoreMistakes
from metrics.scores.summary.models import ModelsSummary
from ui.scores import edits
from ui.scores.columns import files_of
from ui.shell.page import Page
from ui.shell.recipes import Recipe, call, command, rule_flags, script, unless
from ui.shell.view import lines


def _rows(series: Series, **more: object) -> pd.DataFrame:
    rows = pd.DataFrame({"label": series.positive.astype(int), "score": series.score.astype(float)})
    extras = {"weight": series.weight, "unit": series.units, **more}
    return rows.assign(**{name: values for name, values in extras.items() if values is not None})


@dataclass(frozen=True)
class _Maker:
    page: Page
    summary: ScoresSummary
    loaded: Scores
    is_loaded: bool
    """Whether the summary's series are the loaded ones, or their groups, or their parts in the split."""

    @property
    def first(self) -> Series:
        return self.summary.scores.series[0]

    @property
    def counting(self) -> dict[str, object]:
        counting = self.summary.counting
        return {"ties": unless(counting.ties, USUAL.ties), "grid": unless(counting.grid, USUAL.grid)}

    @property
    def interval(self) -> bool:
        return self.first.weight is None or (self.first.total_positives is None and not self.first.counted)

    def _own(self, models: Sequence[Series]) -> tuple[str, dict[str, object]] | None:
        """The file, and the flags that read it as the app has."""
        view, files = self.page.view, files_of(self.page.visit, "upload")
        last, progress = self.page.visit.kind_state(SCORES).last, files.progress
        is_one = (
            view.data == "upload" and last and last[0] == "upload" and len(progress.roles) == len(progress.tables) == 1
        )
        if not (self.is_loaded and is_one and files.of(MAIN) and len(files.all) <= 2 and not files.of(CONFIRMING)):
            return None
        roles, options, labels = progress.roles[0], progress.options[0], files.role
        columns, names = [column.name for column in roles.scores], [one.name for one in models]
        is_whole = self.loaded.kind == "classes" or (roles.derived_from and len(columns) == 1)
        if options.as_is:  # the flag would leave more as it stands than the visitor has
            return None
        if last is None or last[1].name != self.loaded.name or not (is_whole or set(names) <= set(columns)):
            return None
        apart = next((one for one in files.all if one in files.of(LABELS) or labels(one, None) == "labels"), None)
        flags: dict[str, object] = {"labels": apart and apart.name, "sheet": next(iter(progress.sheets), None)}
        flags["label"] = None if roles.counts else [column.name for column in roles.labels]
        flags["score"] = None if roles.derived_from else columns if is_whole else names
        flags |= {"positive": options.positive, "ignore": options.ignore, "weight": options.weight}
        flags |= {"lower-is-better": options.lower_is_better, "higher-is-better": options.lower_is_better is False}
        flags |= {"drop-missing": options.drop_missing, "join": options.join}
        flags["total-positives"] = [f"{name}={total}" for name, total in self.loaded.totals.items()] or (
            models[0].total_positives if self.loaded.kind == "models" else files.totals or None
        )
        flags |= {"encoding": files.encoding, "where": list(lines(view.where))}
        flags["unit"] = models[0].unit or (NONE if view.unit == NONE else None)
        return next(one.name for one in files.all if one is not apart), flags

    def _plain(self, scores: Sequence[str] = ("score",)) -> tuple[str, dict[str, object]]:
        first = self.first
        flags: dict[str, object] = {"label": "label", "score": list(scores), "unit": "unit" if first.unit else None}
        flags |= {"weight": None if first.weight is None else "weight", "lower-is-better": first.lower_is_better}
        is_backwards = not first.lower_is_better and all(map(is_reversed, self.summary.scores.series))
        flags["higher-is-better"] = is_backwards  # or the command would ask
        return ROWS_FILE, flags | {"total-positives": first.total_positives}

    def _arguments(self, rows: str = "rows", score: str = "'score'") -> list[str]:
        sign, weight = "-" if self.first.lower_is_better else "", f"sample_weight={rows}['weight']"
        return [f"{rows}['label']", f"{sign}{rows}[{score}]", *([] if self.first.weight is None else [weight])]

    def _recipe(self, commands: list[str], python: list[str], table: Callable[[], pd.DataFrame]) -> Recipe:
        read = f"rows = pd.read_csv({ROWS_FILE!r}, keep_default_na=False)"
        return Recipe(commands, script([read, *python]), {ROWS_FILE: lambda: csv_bytes(table(), as_written=True)})

    @cached_property
    def _options(self) -> dict[str, object]:
        return {"convention": self.summary.settings.convention, **self.counting}

    def model(self) -> Recipe:
        first, total = self.first, self.first.total_positives
        file, flags = (
            first in self.loaded.series
            and self.loaded.kind == "models"
            and not self.loaded.totals
            and self._own([first])
        ) or self._plain()
        python = [f"print({call('average_precision', *self._arguments(), **self._options, total_positives=total)})"]
        if self.page.slug == "conventions":
            each = call(
                "average_precision", *self._arguments(), "convention=key", **self.counting, total_positives=total
            )
            python = [f"for key in {list(CONVENTIONS)!r}:", f"    print(key, {each})"]
        if self.interval:
            arguments = [*self._arguments(), *(["unit=rows['unit']"] if first.unit else [])]
            python.append(f"print({call('ap_interval', *arguments, **self._options, total_positives=total)})")
        return self._recipe(
            [command("ap", file, flags | self._options | {"interval": self.interval})], python, lambda: _rows(first)
        )

    def classes(self) -> Recipe:
        scores, by = self.summary.scores, self.summary.settings.by
        own, totals = self._own([scores.whole] if scores.whole else scores.series), {}
        if own and scores.whole:
            binned = self.summary.settings.binned and len(scores.series) != len(
                segments(scores.whole.columns.whole[by], False).names
            )
            own = (own[0], own[1] | {"by": by}) if binned == is_measure(scores.whole.columns.whole[by]) else None
        if any(one.total_positives is not None for one in scores.series):
            totals = {one.name: one.positives for one in scores.series}
        file, flags = self._plain()
        flags |= {"by": "group", "total-positives": [f"{name}={total}" for name, total in totals.items()]}
        file, flags = own or (file, flags)
        arguments = [*self._arguments("part"), *(["total_positives=totals[str(name)]"] if totals else [])]
        ap = call("average_precision", *arguments, **self._options)
        python = [f"totals = {totals!r}", "aps = dict.fromkeys(totals, 0.0)"] if totals else ["aps = {}"]
        python += ["for name, part in rows.groupby('group', sort=False):", f"    aps[str(name)] = {ap}"]
        python.append("print(aps, pd.Series(aps).mean())")
        return self._recipe(
            [command("ap", file, flags | self._options)],
            python,
            lambda: pd.concat(_rows(one, group=one.name) for one in scores.series),
        )

    def models(self, summary: ModelsSummary) -> Recipe:
        models = summary.scores.series
        if not summary.scores.paired:  # which no one file can hold as models
            return replace(self, is_loaded=False).classes()
        titles = [f"score of {one.name}" for one in models]
        baseline, own = titles[list(summary.scores.named).index(summary.baseline)], self._own(models)
        file, flags = own or self._plain(titles)
        flags |= self._options | {"baseline": summary.baseline if own else baseline, "interval": self.interval}
        arguments = [*self._arguments(score=repr(titles)), *(["unit=rows['unit']"] if self.first.unit else [])]
        python = [f"print({call('compare_models', *arguments, baseline=baseline, **self._options)})"]
        if (total := self.first.total_positives) is not None:
            ap = call("average_precision", *self._arguments(score="name"), **self._options, total_positives=total)
            python = [f"for name in {titles!r}:", f"    print(name, {ap})"]
        columns = {title: one.score.astype(float) for title, one in zip(titles, models, strict=True)}
        return self._recipe(
            [command("ap", file, flags)], python, lambda: _rows(self.first, **columns).drop(columns="score")
        )

    def decision(self, summary: Decision) -> Recipe:
        settings, view, first = summary.settings, self.page.view, self.first
        by_rule = summary.rule is not None and (
            not settings.split or view.part == "confirming" or self.page.slug != "mistakes"
        )
        is_split, by = bool(settings.split) and by_rule, settings.by if summary.segments else ""
        is_plain = (
            self.loaded.kind == "models" and not (view.group or self.loaded.totals) and (is_split or not settings.split)
        )
        is_plain = is_plain and view.choose_on != NONE  # the command would take the split that the file states
        if own := is_plain and (not by or settings.binned) and self._own(summary.scores.series[:1]):
            split = {"choose-on": list(view.split.choose_on), "confirm-on": list(view.split.confirm_on)}
            file, flags = own[0], own[1] | split | {"by": by or None}
        else:
            file, flags = self._plain()
            flags |= {"choose-on": "part=choosing" if is_split else None, "by": "group" if by else None}
        flags |= rule_flags(summary.rule) if summary.rule and by_rule else {"at": summary.threshold}
        flags["as-is"] = view.in_sample
        flags |= self._options | {"mistakes": "mistakes.csv" if isinstance(summary, ScoreMistakes) else None}
        sign, total = -1 if first.lower_is_better else 1, first.total_positives
        python = [
            f"threshold = {sign * summary.threshold!r}"
            if math.isfinite(summary.threshold)
            else f"threshold = float('{sign * summary.threshold}')"
        ]
        if summary.rule and by_rule:
            chosen = call(
                "choose_threshold", *self._arguments("chosen"), **rule_flags(summary.rule), total_positives=total
            )
            python = [
                "chosen = rows[rows['part'] == 'choosing']" if is_split else "chosen = rows",
                f"threshold = {chosen}.threshold",
            ]
        python += ["rows = rows[rows['part'] == 'confirming']"] if is_split else []
        python += [f"point = {call('pr_curve', *self._arguments(), total_positives=total)}.at(threshold)"]
        python += ["print(point, point.precision, point.recall)"]
        if summary.is_cross_validated:
            unit = ["unit=rows['unit']"] if first.unit else []
            chosen = call(
                "choose_threshold",
                *self._arguments(),
                *unit,
                **rule_flags(summary.rule or Rule()),
                total_positives=total,
            )
            python = [f"point = {chosen}", "print(point)"]

        def table() -> pd.DataFrame:
            def rows(series: Series, part: str) -> pd.DataFrame:
                found = segments(series.columns.whole[by], settings.binned) if by else None
                groups = found and np.array(found.names, object)[series.columns.own(found.codes)]
                return _rows(series, part=part if is_split else None, group=groups)

            return pd.concat([*([rows(summary.choosing, "choosing")] if is_split else []), rows(first, "confirming")])

        return self._recipe([command("threshold", file, flags)], python, table)


def recipe(page: Page, summary: ScoresSummary, loaded: Scores) -> Recipe:
    maker = _Maker(page, summary, loaded, edits.EDITED not in loaded.notes and bool(page.screen.payload.data))
    if isinstance(summary, Decision):
        return maker.decision(summary)
    if isinstance(summary, ModelsSummary):
        return maker.models(summary)
    return maker.classes() if isinstance(summary, ClassesSummary) else maker.model()
