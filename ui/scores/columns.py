"""The controls for how a file is read. One that cures a fault is shown again beside its message."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from metrics.core.errors import Option
from metrics.core.labels import known_positive, label_key
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import ScoreFiles
from metrics.scores.read.roles import Options
from ui.shell import controls, show
from ui.shell.view import Setting
from ui.shell.visit import Visit

_MOST_CHOICES = 200
_MOST_CHIPS = 30


def files_of(visit: Visit, source: str) -> ScoreFiles:
    files = visit.held(SCORES).files.get(source)
    return files if isinstance(files, ScoreFiles) else ScoreFiles()


@dataclass
class Columns:
    visit: Visit
    files: ScoreFiles
    scores: Scores | None
    place: str = "side"

    def draw(self) -> None:
        self.sheet()
        self.label()
        self.score()
        self.positive()
        with st.expander("More about the file"):
            self.weight()
            self.total_positives()
            st.toggle("Lower scores are better", **self._option("lower_is_better", self.files.options.lower_is_better))
            st.toggle("Leave out incomplete rows", **self._option("drop_missing", self.files.options.drop_missing))
            if self.files.reached.table:
                st.toggle("Several label columns", key="several_labels")
            self.encoding()
        if (table := self.files.reached.table) is not None:
            with st.expander("Preview"):
                show.table(
                    pd.DataFrame(
                        {c.name: c.values.head(5).cast(str).fill_null("").to_list() for c in table.columns[:12]}
                    )
                )

    def cure(self, option: str | None) -> None:
        here = replace(self, place="cure")
        drawing: dict[str | None, Callable[[], None]] = {
            Option.SHEET: here.sheet,
            Option.LABEL: here.label,
            Option.SCORE: here.score,
            Option.POSITIVE: here.positive,
            Option.WEIGHT: here.weight,
            Option.TOTAL_POSITIVES: here.total_positives,
            Option.ENCODING: here.encoding,
            Option.BY: here.by,
        }
        if option == Option.DROP_MISSING:
            st.button("Leave those rows out", on_click=lambda: self.set_options(drop_missing=True))
        elif option in drawing:
            with st.container(width=360):
                drawing[option]()

    def confirm(self) -> None:
        """Make what was guessed the user's own choice."""
        roles, sheets = self.files.reached.roles, self.files.reached.sheets
        if roles is not None:
            labels, scores = (tuple(column.name for column in side) for side in (roles.labels, roles.scores))
            options = replace(self.files.options, labels=() if roles.counts else labels, scores=scores)
            self._set(options=options, sheet=next(iter(sheets), None))

    def sheet(self) -> None:
        if len(sheets := self.files.reached.sheets) > 1:
            tie = controls.held(
                f"{self.place}_sheet", sheets[0], lambda sheet: self._set(sheet=sheet, options=Options())
            )
            controls.select("Sheet", sorted(sheets), tie)

    def label(self) -> None:
        table, roles = self.files.reached.table, self.files.reached.roles
        if table is None or (roles and roles.counts):
            return

        def choose(labels: list[str]) -> None:
            scores = tuple(name for name in self.files.options.scores if name not in labels)
            self.set_options(labels=tuple(labels), scores=scores, positive=None)

        chosen = [column.name for column in roles.labels] if roles else list(self.files.options.labels)
        if len(chosen) > 1 or st.session_state.get("several_labels"):
            self._several("Labels", chosen, choose)
        else:
            tie = controls.held(
                f"{self.place}_label", next(iter(chosen), None), lambda name: choose([name] if name else [])
            )
            controls.select("Label", table.names, tie)

    def score(self) -> None:
        if self.files.reached.table is not None:
            roles = self.files.reached.roles
            chosen = [column.name for column in roles.scores] if roles else list(self.files.options.scores)
            self._several("Score", chosen, lambda scores: self.set_options(scores=tuple(scores)))

    def positive(self) -> None:
        roles = self.files.reached.roles
        if roles is None or len(roles.labels) > 1:
            return
        spellings = {label_key(text): text for text in reversed(roles.labels[0].spellings[:_MOST_CHOICES])}
        given, scores = self.files.options.positive, self.scores
        as_classes = scores is not None and scores.kind == "classes"
        chosen = spellings.get(label_key(given or (None if as_classes else known_positive(spellings)) or ""), given)
        choices = sorted({*spellings.values(), *filter(None, [chosen])})
        placeholder = "Each class in turn" if as_classes else "Choose one"
        controls.select("Positive value", choices, self._option("positive", chosen), placeholder=placeholder)

    def weight(self) -> None:
        if (table := self.files.reached.table) is not None:
            tie = self._option("weight", self.files.options.weight)
            controls.select("Weight", table.names, tie, placeholder="None")

    def by(self) -> None:
        if (table := self.files.reached.table) is not None:
            controls.select("Column of classes", table.names, self._option("by", self.files.options.by))

    def total_positives(self) -> None:
        if self.files.reached.table is not None:
            by_class = bool(self.files.reached.by) or bool(self.scores and self.scores.kind == "classes")
            st.text_input(
                "Total of positives",
                placeholder="cat=15; dog=9" if by_class else "Only those in the file",
                help="All positives, with those that have no row. One number, or CLASS=N for each class.",
                **controls.held(f"{self.place}_totals", self.files.totals, lambda text: self._set(totals=text)),
            )

    def encoding(self) -> None:
        controls.encoding(f"{self.place}_encoding", self.files.encoding, lambda name: self._set(encoding=name))

    def _several(self, label: str, chosen: list[str], choose: Callable[[list[str]], None]) -> None:
        assert self.files.reached.table is not None
        tie = controls.held(f"{self.place}_{label}", chosen if len(chosen) <= _MOST_CHIPS else [], choose)
        placeholder = f"{len(chosen):,} columns" if chosen else "Choose"
        options = {"default": tie.pop("value"), "placeholder": placeholder, "select_all": False, "wrap": True}
        st.multiselect(label, self.files.reached.table.names, **options, **tie)

    def _option(self, name: str, value: Setting) -> controls.Tie:
        return controls.held(f"{self.place}_{name}", value, lambda entered: self.set_options(**{name: entered}))

    def set_options(self, **options: Setting) -> None:
        self._set(options=replace(self._latest().options, **options))
        if options.keys() & {"labels", "scores"}:
            self.visit.switch(SCORES, self.visit.view.data)

    def _set(self, **changes: Setting) -> None:
        self.visit.held(SCORES).files[self.visit.view.data] = replace(self._latest(), **changes)

    def _latest(self) -> ScoreFiles:
        return files_of(self.visit, self.visit.view.data)
