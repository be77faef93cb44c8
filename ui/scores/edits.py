"""Rows edited by hand. They are kept by the content of the original, so they return whenever it does."""

from metrics.core.series import Series
from metrics.scores.working import SMALL
from ui.shell.callbacks import button
from ui.shell.visit import Visit

_MOST_SERIES, _MOST_VERSIONS = 20, 100


def identity(series: Series) -> int:
    if len(series.score) > SMALL:
        return 0
    arrays = (None if array is None else array.tobytes() for array in (series.positive, series.score, series.weight))
    return hash((series.name, series.total_positives, series.lower_is_better, *arrays))


def latest(visit: Visit, original: Series) -> Series:
    if (linked := visit.linked_edit) is not None:
        visit.linked_edit = None
        record(visit, original, linked)
    return visit.edits.get(identity(original), [original])[-1]


def record(visit: Visit, original: Series, edited: Series) -> None:
    if key := identity(original):
        visit.edits[key] = [*visit.edits.pop(key, []), edited][-_MOST_VERSIONS:]
        visit.edits = dict(list(visit.edits.items())[-_MOST_SERIES:])


def _undo(visit: Visit, key: int, steps: int) -> None:
    if earlier := visit.edits.pop(key, [])[:-steps]:
        visit.edits[key] = earlier
    visit.renewals["editor"] += 1


def buttons(visit: Visit, original: Series, place: str) -> None:
    key = identity(original)
    button("Undo", _undo, visit, key, 1, key=f"undo_{place}", icon=":material/undo:")
    button("Undo all", _undo, visit, key, _MOST_VERSIONS, key=f"undo_all_{place}", type="tertiary")
