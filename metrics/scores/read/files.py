"""Files of scores, what the user has said about them, and how far reading got."""

from dataclasses import dataclass, field, replace

from ...core.errors import InputError, listing
from ...core.limits import Limits
from ...core.memo import remembered
from ...kind import MAIN, Admit, Files
from ...tables.forms import read_table
from ...tables.source import Source
from ...tables.table import Table
from ..data import Scores
from .arrangement import arrange, read_scores
from .layouts import choose_roles
from .roles import Options, Roles, class_column, parse_totals

LABELS = "labels"


@dataclass
class Reached:
    """Each stage is set once it has worked, so that the controls for it can be offered after a later fault."""

    sheets: tuple[str, ...] = ()
    table: Table | None = None
    """None for the VOC kit's files, whose columns need no choosing."""
    roles: Roles | None = None
    by: str = ""
    """The column that looks like the class of a long table."""


@remembered(keep=1)
def _table(source: Source, sheet: str | None, encoding: str | None, limits: Limits, admit: Admit | None) -> Table:
    """Remembered, so that choosing another column does not parse the file again."""
    table = read_table(source, limits, sheet, encoding)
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
    reached: Reached = field(default_factory=Reached, init=False)

    def tables(self, role: str, limits: Limits, admit: Admit | None = None) -> list[Table]:
        return [_table(source, self.sheet, self.encoding, limits, admit) for source in self.of(role)]

    def read(self, limits: Limits, admit: Admit | None = None) -> Scores:
        reached, options = self.reached, self.options
        tables, label_tables = self.tables(MAIN, limits, admit), self.tables(LABELS, limits, admit)
        reached.sheets = next((table.sheets for table in (*tables, *label_tables) if table.sheets), ())
        if self.of(LABELS) and not tables:
            raise InputError(f"{listing(source.name for source in self.all)} holds the labels. Add the scores.")
        arrangement = arrange(tables, label_tables, options.drop_missing)
        if not arrangement.voc_classes:
            reached.table = arrangement.tables[0]
            reached.roles = choose_roles(reached.table, options)
            column = class_column(reached.table, reached.roles) if len(reached.roles.labels) == 1 else None
            reached.by = options.by or (column.name if column else "")
        total, totals = parse_totals(filter(str.strip, self.totals.replace(";", "\n").splitlines()))
        by = reached.by if self.guess and totals else options.by
        return read_scores(arrangement, replace(options, total=total, totals=totals, by=by or None), self.guess)
