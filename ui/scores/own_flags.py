"""The command's flags that read the visitor's own file of scores as the app has read it."""

from collections.abc import Sequence

from metrics.core.notes import NONE
from metrics.core.series import Series
from metrics.kind import MAIN
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import CONFIRMING, LABELS, ScoreFiles
from metrics.tables.source import Source
from ui.scores import edits
from ui.scores.columns import files_of
from ui.settings.fields import lines
from ui.shell.page import Page
from ui.shell.recipes import Input


def own_input(page: Page, loaded: Scores, models: Sequence[Series]) -> Input | None:
    """The visitor's file, with the flags that give ``models`` from it. None if one command cannot do that."""
    files = files_of(page.visit, "upload")
    if not _is_one_table_as_loaded(page, files, loaded):
        return None
    roles = files.progress.roles[0]
    options = files.progress.options[0]
    if options.as_is:  # the flag would leave more as it stands than the visitor has
        return None
    columns = [column.name for column in roles.scores]
    names = [model.name for model in models]
    needs_every_column = loaded.kind == "classes" or (roles.derived_from and len(columns) == 1)
    if not needs_every_column and not set(names) <= set(columns):
        return None

    labels_file = _labels_file(files)
    flags: dict[str, object] = {}
    if labels_file:
        flags["labels"] = labels_file.name
    if files.progress.sheets:
        flags["sheet"] = files.progress.sheets[0]
    if not roles.counts:
        flags["label"] = [column.name for column in roles.labels]
    if not roles.derived_from:
        flags["score"] = columns if needs_every_column else names
    flags |= {
        "positive": options.positive,
        "ignore": options.ignore,
        "weight": options.weight,
        "lower-is-better": options.lower_is_better,
        "higher-is-better": options.lower_is_better is False,
        "drop-missing": options.drop_missing,
        "join": options.join,
        "total-positives": _totals(files, loaded, models[0]),
        "encoding": files.encoding,
        "where": list(lines(page.view.where)),
    }
    if models[0].unit:
        flags["unit"] = models[0].unit
    elif page.view.unit == NONE:
        flags["unit"] = NONE
    scores_file = next(file for file in files.all if file is not labels_file)
    return Input(scores_file.name, flags)


def _is_one_table_as_loaded(page: Page, files: ScoreFiles, loaded: Scores) -> bool:
    """Whether the data on screen is one uploaded table, perhaps with a file of labels, and has not been edited."""
    last = page.visit.kind_state(SCORES).last
    if last is None or last[0] != "upload" or last[1].name != loaded.name or page.view.data != "upload":
        return False
    if edits.EDITED in loaded.notes or not page.screen.payload.data:
        return False
    is_one_table = len(files.progress.roles) == len(files.progress.tables) == 1
    return is_one_table and bool(files.of(MAIN)) and len(files.all) <= 2 and not files.of(CONFIRMING)


def _labels_file(files: ScoreFiles) -> Source | None:
    for file in files.all:
        if file in files.of(LABELS) or files.role(file, None) == "labels":
            return file
    return None


def _totals(files: ScoreFiles, loaded: Scores, model: Series) -> object:
    """The value of ``--total-positives``."""
    if loaded.totals:
        return [f"{name}={total}" for name, total in loaded.totals.items()]
    if loaded.kind == "models":
        return model.total_positives
    return files.totals or None
