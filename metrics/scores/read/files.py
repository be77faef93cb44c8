"""Files of scores, what the user has said about them, and how far reading got."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from ...core.doubts import Doubt, doubts_among, for_file
from ...core.errors import InputError
from ...core.limits import Limits
from ...core.memo import forget, memoize
from ...core.notes import Fix, Note, Option
from ...core.text import listing
from ...kind import MAIN, Admit, Files
from ...tables.forms import read_table
from ...tables.source import Source
from ...tables.table import Table, explained
from ..data import Scores
from .arrangement import ScoredTables, arrange, combined, options_for
from .build import build_scores
from .layouts import choose_roles
from .models import as_models, long_parts
from .named import with_direction_checked
from .roles import Roles, ScoreOptions, class_column, parse_totals
from .stacking import stacked
from .stated import with_stated_classes
from .training import without_training_rows

LABELS = "labels"
CONFIRMING = "confirming"

_KEPT_ROWS = 250_000
"""A plain table with more is not kept once it has been read. Parsing it again takes a moment, and saves much memory."""


@dataclass
class ReadingProgress:
    """Each stage is set once it has worked, so that the controls for it can be offered after a later fault.

    It holds previews, and not the files' rows, which as text take several times the memory of their scores.
    """

    sheets: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    """None of the VOC kit's, whose columns need no choosing."""
    options: list[ScoreOptions] = field(default_factory=list)
    """For each table, with its own answers."""
    roles: list[Roles] = field(default_factory=list)
    """For each table, up to any that is refused."""
    by: str = ""
    """The column that looks like the class of a long table."""


@memoize(keep=1)
def _table(source: Source, sheet: str | None, encoding: str | None, limits: Limits, admit: Admit | None) -> Table:
    """Parse a file into a table.

    Remembered, so that choosing another column does not parse the file again.
    """
    table = with_stated_classes(read_table(source, limits, sheet, encoding))
    if admit:
        admit(table, sum(column.values.estimated_size() + 24 * len(table) for column in table.columns))
    return table


@dataclass(frozen=True, eq=False)
class ScoreFiles(Files[Scores]):
    """The files of scores and labels, with the user's options. ``read`` makes ``Scores`` of them."""

    sheet: str | None = None
    options: ScoreOptions = field(default_factory=ScoreOptions)
    totals: str = ""
    """Totals of positives as typed, with semicolons between."""
    finds_classes: bool = True
    """Whether totals for each class find their column of classes unaided, since the app shows which it is."""
    progress: ReadingProgress = field(default_factory=ReadingProgress, init=False)

    def tables(self, role: str, limits: Limits, admit: Admit | None = None) -> list[Table]:
        """Each file of this role, as a table."""
        return [
            _table(source, sheet=self.sheet, encoding=self.encoding, limits=limits, admit=admit)
            for source in self.of(role)
        ]

    def read(self, limits: Limits, admit: Admit | None = None) -> Scores:
        tables = self.tables(MAIN, limits, admit)
        label_tables = self.tables(LABELS, limits, admit)
        self.progress.sheets = next((table.sheets for table in (*tables, *label_tables) if table.sheets), ())
        if label_tables and not tables:
            raise InputError(f"{listing(source.name for source in self.all)} holds the labels. Add the scores.")
        if not tables and self.of(CONFIRMING):
            raise InputError("There are only rows to confirm a threshold on. Add those to choose it on.")
        with explained((*tables, *label_tables)):
            scores = self._scores(arrange(tables, label_tables, self.options))
        for source, table in zip(self.of(MAIN), tables, strict=True):
            if table.plain_separator and len(table) > _KEPT_ROWS and not doubts_among(scores.notes):
                forget(source)
        if not self.of(CONFIRMING):
            return scores
        return stacked(scores, self._confirming_scores(limits, admit))

    def _confirming_scores(self, limits: Limits, admit: Admit | None) -> Scores:
        """Read the files that confirm a threshold, by the first table's columns if they have those."""
        options = self.progress.options[0]
        headers = self.tables(CONFIRMING, limits, admit)[0].names
        if self.progress.roles:
            roles = self.progress.roles[0]
            if not roles.derived_from and all(column.name in headers for column in roles.labels + roles.scores):
                if roles.counts:
                    labels: tuple[str, ...] = ()
                else:
                    labels = tuple(column.name for column in roles.labels)
                options = replace(options, labels=labels, scores=tuple(column.name for column in roles.scores))
        files = ScoreFiles(
            {MAIN: self.of(CONFIRMING)},
            self.encoding,
            sheet=self.sheet,
            options=options,
            totals=self.totals,
            answers=self.answers,
        )
        return files.read(limits, admit)

    def answered(self, file: str, choice: Fix) -> Self:
        if choice.option is Option.SHEET:
            return replace(self, sheet=choice.value)
        if not file:
            return replace(self, options=replace(self.options, **self.options.changes_for(choice)))
        before = replace(self.options, **self.answers.get(file, {}))
        return self.with_options(file, **before.changes_for(choice))

    def _scores(self, arrangement: ScoredTables) -> Scores:
        """Give each table's columns their roles and build its scores, recording each stage in ``progress``."""
        total, totals = parse_totals(filter(str.strip, self.totals.replace(";", "\n").splitlines()))
        options = replace(self.options, total=total, totals=totals)
        if arrangement.voc_classes and (total is not None or totals or options.weight):
            raise InputError("The VOC kit's label files list every positive, so they take no totals and no weights.")
        progress = self.progress
        progress.options = [
            replace(options_for(arrangement, index, options), **self.answers.get(table.name, {}))
            for index, table in enumerate(arrangement.tables)
        ]
        tables = tuple(map(without_training_rows, arrangement.tables, progress.options))
        progress.tables = () if arrangement.voc_classes else tuple(table.preview() for table in tables)
        progress.roles = []
        every_roles = []
        for table, own in zip(tables, progress.options, strict=True):
            with _asking_first(table.doubts, own):
                every_roles.append(choose_roles(table, own))
            progress.roles.append(every_roles[-1].without_rows())
        if progress.tables and len(every_roles[0].labels) == 1:
            column = class_column(tables[0], every_roles[0])
            guessed = column.name if column else ""
            progress.by = progress.options[0].by or guessed
        parts = []
        for table, roles, own in zip(tables, every_roles, progress.options, strict=True):
            if self.finds_classes and totals:
                own = replace(own, by=progress.by or None)
            parts.append(_scores_of(table, roles, own, may_be_long=len(tables) == 1))
        return combined(replace(arrangement, tables=tables), parts, options)

    def role(self, source: Source, data: Scores | None) -> str:
        if source in self.of(CONFIRMING):
            return "rows to confirm on"
        label_files = [table.label_file for table in self.progress.tables]
        if source in self.of(LABELS) or source.name in label_files:
            return "labels"
        if any(label_files):
            return "scores"
        if self.progress.roles and label_files:
            return "labels and scores"
        return ""


@contextmanager
def _asking_first(doubts: Sequence[Doubt], options: ScoreOptions) -> Iterator[None]:
    """A refusal inside may only follow from a wrong guess at the sheet or the columns, so those are asked instead."""
    try:
        yield
    except InputError:
        open_doubts = doubts_among(options.as_is.waive(doubts))
        if open_doubts:
            raise InputError(open_doubts[0].fact, *open_doubts[0].fixes) from None
        raise


def _scores_of(table: Table, roles: Roles, options: ScoreOptions, may_be_long: bool) -> Scores:
    """One table's scores. The answers to its doubts, and any undoing of its notes, are for this table alone."""
    with _asking_first((*table.doubts, *roles.doubts), options):
        tables: list[Table] = []
        notes: list[str] = []
        if may_be_long:
            tables, notes = long_parts(table, roles, options)
        if tables:
            scores = _long_models(table.name, tables, roles, options)
        else:
            scores = build_scores(table, roles, options)
    scores = with_direction_checked(scores, roles, options)
    notes = [*table.doubts, *roles.doubts, *notes, *scores.notes]
    for_all_files = (*table.doubts, *(note for note in table.notes if _is_about_the_join(note)))
    owned = []
    for note in options.as_is.waive(notes):
        if note in for_all_files:
            owned.append(note)
        else:
            owned.append(for_file(table.name, note))
    return replace(scores, notes=tuple(dict.fromkeys(owned)))


def _is_about_the_join(note: str) -> bool:
    return isinstance(note, Note) and any(fix.option is Option.JOIN for fix in note.fixes)


def _long_models(name: str, tables: list[Table], roles: Roles, options: ScoreOptions) -> Scores:
    """The scores of a long table's models, from a table for each."""
    scores = tuple(column.name for column in roles.derived_from or roles.scores)
    if len(scores) != 1:
        scores = ()
    options = replace(options, labels=(roles.labels[0].name,), scores=scores, where=())
    # The direction is the whole column's, whatever one model's rows may say.
    options = replace(options, lower_is_better=bool(roles.lower_is_better))
    parts = [build_scores(table, choose_roles(replace(table, name=name), options), options) for table in tables]
    models = as_models(tables, parts, options, [table.name for table in tables])
    return replace(models, name=name, notes=(*roles.notes, *models.notes))
