"""The controls for how files are read. One that fixes a fault is shown again beside its message."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from metrics.core.labels import known_positive, label_key
from metrics.core.notes import NONE, Option
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import ScoreFiles
from metrics.scores.read.roles import Roles, ScoreOptions
from metrics.tables.table import Table
from ui.settings.fields import Setting
from ui.settings.scores import COLUMN_SETTINGS
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.visit import Visit

_MOST_CHOICES = 200
_MOST_CHIPS = 30
_MOST_FILES = 30


class ChosenColumns(NamedTuple):
    """The label and score columns of one file."""

    labels: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()


def files_of(visit: Visit, source: str) -> ScoreFiles:
    """The visitor's files of scores from one source, which may be none."""
    files = visit.kind_state(SCORES).files.get(source)
    return files if isinstance(files, ScoreFiles) else ScoreFiles()


def _identity(files: ScoreFiles) -> int:
    return hash((files.sheet, files.encoding, *(source.serial for source in files.all)))


@dataclass
class ColumnControls:
    """The controls for one set of files. ``scores`` is what they gave, and ``place`` keeps two copies' keys apart."""

    visit: Visit
    files: ScoreFiles
    scores: Scores | None
    place: str = "side"

    @property
    def tables(self) -> tuple[Table, ...]:
        return self.files.progress.tables[:_MOST_FILES]

    @property
    def options(self) -> ScoreOptions:
        """The options that hold for every table. With only one, its own answers are among them."""
        each = self.files.progress.options
        return each[0] if len(each) == 1 else self.files.options

    def roles(self, index: int = 0) -> Roles | None:
        """What each column of a table was taken for, if the reading got that far."""
        roles = self.files.progress.roles
        return roles[index] if index < len(roles) else None

    def draw(self) -> None:
        """Draw all the controls, and a preview of each table."""
        self.sheet()
        for index, table in enumerate(self.tables):
            with st.container(border=len(self.tables) > 1):
                self._name(table)
                self.label(index)
                self.score(index)
        self.positive()
        with st.expander("More about the file"):
            self._more()
        if self.tables:
            with st.expander("Preview"):
                for table in self.tables:
                    self._name(table)
                    first = {c.name: c.values.fill_null("").to_list() for c in table.columns[:12]}
                    show.table(pd.DataFrame(first))

    def _name(self, table: Table) -> None:
        if len(self.tables) > 1:
            show.text(table.name, "small")

    def _more(self) -> None:
        roles = self.roles()
        is_lower = bool(self.options.lower_is_better)
        if roles and len(self.tables) == 1:  # its column's name may have said so
            is_lower = bool(roles.lower_is_better)
        self.ignore()
        self.weight()
        self.total_positives()
        st.toggle("Lower scores are better", **self._option("lower_is_better", is_lower))
        st.toggle("Leave out incomplete rows", **self._option("drop_missing", self.options.drop_missing))
        if self.tables:
            st.toggle("Several label columns", key="several_labels")
        self.encoding()

    def fix(self, option: str | None) -> None:
        """Draw the one control that sets an option, for the place beside a message."""
        here = replace(self, place="fix")
        faulty = min(len(self.files.progress.roles), max(len(self.tables) - 1, 0))  # the first table without roles
        drawing: dict[str | None, Callable[[], None]] = {
            Option.SHEET: here.sheet,
            Option.LABEL: partial(here.label, faulty),
            Option.SCORE: partial(here.score, faulty),
            Option.POSITIVE: here.positive,
            Option.WEIGHT: here.weight,
            Option.TOTAL_POSITIVES: here.total_positives,
            Option.ENCODING: here.encoding,
            Option.BY: here.by,
        }
        if option == Option.DROP_MISSING:
            button("Leave those rows out", lambda: self.set_options(drop_missing=True))
        elif option in drawing:
            with st.container(width=360):
                drawing[option]()

    def sheet(self) -> None:
        def choose(sheet: str) -> None:
            self._set(sheet=sheet, options=ScoreOptions(), answers={})

        sheets = self.files.progress.sheets
        if len(sheets) > 1:
            controls.select("Sheet", sorted(sheets), self._binding("sheet", sheets[0], choose))

    def _given(self, index: int) -> ChosenColumns:
        options = self.files.progress.options[index]
        return ChosenColumns(options.labels, options.scores)

    def _shown(self, index: int) -> ChosenColumns:
        """The columns that were read, or else those that the visitor asked for."""
        roles = self.roles(index)
        if roles is None:
            return self._given(index)
        labels = tuple(column.name for column in roles.labels)
        scores = tuple(column.name for column in roles.derived_from or roles.scores)
        return ChosenColumns(labels, scores)

    def _choose(self, index: int, chosen: ChosenColumns) -> None:
        """The first table's columns also serve any other table that has them, and no choice of its own."""
        self._set(answers=self._latest().with_options(self.tables[index].name, **chosen._asdict()).answers)
        if index == 0:
            self._set(options=replace(self._latest().options, **chosen._asdict()))
        uses = {name: getattr(self.visit.view, name) for name in COLUMN_SETTINGS}  # the file is still the same
        self.visit.switch(SCORES, self.visit.view.data)
        self.visit.change(**uses)

    def _choose_labels(self, index: int, labels: list[str]) -> None:
        scores = tuple(name for name in self._given(index).scores if name not in labels)
        self._choose(index, ChosenColumns(tuple(labels), scores))
        self.set_options(positive=None)

    def label(self, index: int) -> None:
        roles = self.roles(index)
        chosen = self._shown(index).labels
        if not self.tables or (roles and roles.counts):
            return
        if len(chosen) > 1 or st.session_state.get("several_labels"):
            self._several("Labels", index, chosen, partial(self._choose_labels, index))
            return

        def choose(name: str | None) -> None:
            labels = [name] if name else []
            self._choose_labels(index, labels)

        showing = chosen[0] if chosen else None
        controls.select("Label", self.tables[index].names, self._binding(f"label{index}", showing, choose))

    def score(self, index: int) -> None:
        def choose(scores: list[str]) -> None:
            self._choose(index, self._given(index)._replace(scores=tuple(scores)))

        if self.tables:
            self._several("Score", index, self._shown(index).scores, choose)

    def _label_values(self) -> dict[str, str]:
        """Each value of the label column, in the spelling that comes first, by its key."""
        roles = self.roles()
        if roles is None:
            return {}
        return {label_key(text): text for text in reversed(roles.labels[0].spellings[:_MOST_CHOICES])}

    def positive(self) -> None:
        roles = self.roles()
        if roles is None or len(roles.labels) > 1:
            return
        spellings = self._label_values()
        spellings.pop(label_key(self.options.ignore or ""), None)
        as_classes = self.scores is not None and self.scores.kind == "classes"
        positive = self.options.positive
        if not positive and not as_classes:
            positive = known_positive(spellings)
        chosen = spellings.get(label_key(positive or ""), self.options.positive)
        choices = set(spellings.values())
        if chosen:
            choices.add(chosen)
        placeholder = "Each class in turn" if as_classes else "Choose one"
        controls.select("Positive value", sorted(choices), self._option("positive", chosen), placeholder=placeholder)

    def ignore(self) -> None:
        given = self.options.ignore
        choices = set(self._label_values().values())
        if given:
            choices.add(given)
        if choices:
            controls.select(
                "Leave out rows labelled", sorted(choices), self._option("ignore", given), placeholder="None"
            )

    def weight(self) -> None:
        if self.tables:
            roles = self.roles()
            name = self.options.weight if roles is None else roles.weight and roles.weight.name
            binding = self._binding("weight", name or None, lambda entered: self.set_options(weight=entered or NONE))
            controls.select("Weight", self.tables[0].names, binding, placeholder="None")

    def by(self) -> None:
        if self.tables:
            controls.select("Column of classes", self.tables[0].names, self._option("by", self.options.by))

    def total_positives(self) -> None:
        if self.tables:
            by_class = bool(self.files.progress.by) or bool(self.scores and self.scores.kind == "classes")
            st.text_input(
                "Total of positives",
                placeholder="cat=15; dog=9" if by_class else "Such as 15",
                help="All positives, with those that have no row. One number, or CLASS=N for each class.",
                **self._binding("totals", self.files.totals, lambda text: self._set(totals=text)),
            )

    def encoding(self) -> None:
        key = f"{self.place}_encoding_{_identity(self.files)}"
        controls.encoding(key, self.files.encoding, lambda name: self._set(encoding=name))

    def _several(self, label: str, index: int, chosen: Sequence[str], choose: Callable[[list[str]], None]) -> None:
        """A box for several of a table's columns. Very many are only counted."""
        names = self.tables[index].names
        chips = []
        if len(chosen) <= _MOST_CHIPS:
            chips = [name for name in chosen if name in names]
        placeholder = f"{len(chosen):,} columns" if chosen else "Choose"
        controls.several(label, names, self._binding(f"{label}{index}", chips, choose), placeholder=placeholder)

    def _binding(self, name: str, value: Setting, change: Callable[[Setting], object]) -> controls.Binding:
        """A binding for these files alone, since a rerun can deliver a widget's value from the files before."""
        return controls.bind(f"{self.place}_{name}_{_identity(self.files)}", value, change)

    def _option(self, name: str, value: Setting) -> controls.Binding:
        return self._binding(name, value, lambda entered: self.set_options(**{name: entered}))

    def set_options(self, **options: Setting) -> None:
        """Set options for every table, whatever was answered for one."""
        latest = self._latest()
        answers = {
            file: {name: value for name, value in own.items() if name not in options}
            for file, own in latest.answers.items()
        }
        self._set(options=replace(latest.options, **options), answers=answers)

    def _set(self, **changes: Setting) -> None:
        """Change how the files are read, unless others have taken their place since the control was drawn."""
        latest = self._latest()
        if _identity(latest) == _identity(self.files):
            self.visit.kind_state(SCORES).files[self.visit.view.data] = replace(latest, **changes)

    def _latest(self) -> ScoreFiles:
        return files_of(self.visit, self.visit.view.data)
