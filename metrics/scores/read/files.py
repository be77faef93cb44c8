"""Files of scores, what the user has said about them, and how far reading got."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...core.errors import InputError, Note, listing
from ...core.limits import Limits
from ...core.memo import remembered
from ...kind import MAIN, Admit, Files
from ...tables.forms import read_table
from ...tables.source import Source
from ...tables.table import Table, explained
from ..data import Scores
from .arrangement import Arrangement, arrange, combined, options_for
from .build import build_scores
from .layouts import choose_roles
from .models import as_models, long_parts
from .roles import Options, Roles, class_column, parse_totals
from .stacking import stacked
from .stated import with_stated_classes

LABELS = "labels"
CONFIRMING = "confirming"


class Chosen(NamedTuple):
    """The label and score columns that the user chose for one file."""

    labels: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()


@dataclass
class Reached:
    """Each stage is set once it has worked, so that the controls for it can be offered after a later fault."""

    sheets: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    """None of the VOC kit's, whose columns need no choosing."""
    roles: list[Roles] = field(default_factory=list)
    """For each table, up to any that is refused."""
    by: str = ""
    """The column that looks like the class of a long table."""

    @property
    def doubts(self) -> list[tuple[Note, ...]]:
        return [table.doubts + roles.doubts for table, roles in zip(self.tables, self.roles, strict=False)]


@remembered(keep=1)
def _table(source: Source, sheet: str | None, encoding: str | None, limits: Limits, admit: Admit | None) -> Table:
    """Remembered, so that choosing another column does not parse the file again."""
    table = with_stated_classes(read_table(source, limits, sheet, encoding))
    if admit:
        admit(table, sum(column.values.estimated_size() + 24 * len(table) for column in table.columns))
    return table


@dataclass(frozen=True, eq=False)
class ScoreFiles(Files[Scores]):
    sheet: str | None = None
    options: Options = field(default_factory=Options)
    totals: str = ""
    """Totals of positives as typed, with semicolons between."""
    guess: bool = True
    """Whether the likeliest of several readings is taken, since the app shows it. Else that is an error."""
    chosen: Mapping[int, Chosen] = field(default_factory=dict)
    """By the table's place. For the others, ``options`` names the columns."""
    reached: Reached = field(default_factory=Reached, init=False)

    def tables(self, role: str, limits: Limits, admit: Admit | None = None) -> list[Table]:
        return [_table(source, self.sheet, self.encoding, limits, admit) for source in self.of(role)]

    def read(self, limits: Limits, admit: Admit | None = None) -> Scores:
        tables, label_tables = self.tables(MAIN, limits, admit), self.tables(LABELS, limits, admit)
        self.reached.sheets = next((table.sheets for table in (*tables, *label_tables) if table.sheets), ())
        if label_tables and not tables:
            raise InputError(f"{listing(source.name for source in self.all)} holds the labels. Add the scores.")
        if not tables and self.of(CONFIRMING):
            raise InputError("There are only rows to confirm a threshold on. Add those to choose it on.")
        with explained((*tables, *label_tables)):
            scores = self._scores(arrange(tables, label_tables, self.options.drop_missing))
        if not (confirming := self.of(CONFIRMING)):
            return scores
        roles, options = next(iter(self.reached.roles), None), self.options
        headers = self.tables(CONFIRMING, limits, admit)[0].names
        if roles and not roles.derived_from and all(c.name in headers for c in roles.labels + roles.scores):
            labels, columns = (tuple(column.name for column in side) for side in (roles.labels, roles.scores))
            options = replace(options, labels=() if roles.counts else labels, scores=columns)
        second = ScoreFiles({MAIN: confirming}, self.encoding, self.sheet, options, self.totals, guess=False)
        return stacked(scores, second.read(limits, admit))

    def _scores(self, arrangement: Arrangement) -> Scores:
        reached, (total, totals) = (
            self.reached,
            parse_totals(filter(str.strip, self.totals.replace(";", "\n").splitlines())),
        )
        options = replace(self.options, total=total, totals=totals)
        if arrangement.voc_classes and (total is not None or totals or options.weight):
            raise InputError("The VOC kit's label files list every positive, so they take no totals and no weights.")
        reached.tables, reached.roles, own = () if arrangement.voc_classes else arrangement.tables, [], []
        for index, table in enumerate(arrangement.tables):
            chosen = self.chosen.get(index)
            own.append(
                options_for(arrangement, index, options) if chosen is None else replace(options, **chosen._asdict())
            )
            reached.roles.append(choose_roles(table, own[-1]))
        if not self.guess and (doubts := [doubt for each in reached.doubts for doubt in each]):
            raise InputError(
                " ".join(doubt.fact for doubt in doubts), *dict.fromkeys(c for d in doubts for c in d.cures)
            )
        if reached.tables and len(reached.roles[0].labels) == 1:
            column = class_column(reached.tables[0], reached.roles[0])
            reached.by = options.by or (column.name if column else "")
        by = (reached.by or None) if self.guess and totals else options.by
        if len(reached.tables) == 1 and not by and (long := long_parts(reached.tables[0], reached.roles[0], options)):
            return _long_models(reached.tables[0].name, long, reached.roles[0], own[0])
        each = zip(arrangement.tables, reached.roles, own, strict=True)
        parts = [build_scores(table, roles, replace(how, by=by)) for table, roles, how in each]
        return combined(arrangement, parts, options.pair)

    def role(self, source: Source, data: Scores | None) -> str:
        if source in self.of(CONFIRMING):
            return "rows to confirm on"
        label_files = [table.label_file for table in self.reached.tables]
        if source in self.of(LABELS) or source.name in label_files:
            return "labels"
        return "scores" if any(label_files) else "labels and scores" if self.reached.roles and label_files else ""


def _long_models(name: str, tables: list[Table], roles: Roles, options: Options) -> Scores:
    scores = tuple(column.name for column in roles.derived_from or roles.scores)
    options = replace(options, labels=(roles.labels[0].name,), scores=scores if len(scores) == 1 else ())
    parts = [build_scores(table, choose_roles(table, options), options) for table in tables]
    return replace(as_models(tables, parts, options.pair, [table.name for table in tables]), name=name)
