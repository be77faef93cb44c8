"""Rows edited by hand. They are kept by the content of the original, so they return whenever it does."""

from dataclasses import replace

import numpy as np

from metrics.core.memo import memoize
from metrics.core.series import Series
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.working import SMALL
from ui.settings.scores import COLUMN_SETTINGS
from ui.shell.callbacks import button
from ui.shell.visit import Visit

EDITED = "Some rows were edited by hand."
_MOST_SERIES = 20
_MOST_VERSIONS = 100


def identity(series: Series) -> int:
    """A hash of the series' content, or 0 for one that is too large to edit."""
    if len(series.score) > SMALL:
        return 0
    arrays = [array.tobytes() for array in (series.positive, series.score, series.weight) if array is not None]
    return hash((series.name, series.total_positives, series.lower_is_better, *arrays))


def latest(visit: Visit, original: Series) -> Series:
    """The series as it was last edited, or itself."""
    if not visit.edits:
        return original
    return visit.edits.get(identity(original), [original])[-1]


def applied(visit: Visit, scores: Scores) -> Scores:
    """The scores with every edit. Filters, groups and splits all start from these, so that every page agrees."""
    series = tuple(latest(visit, one) for one in scores.series)
    return scores if series == scores.series else _with_series(scores, series)


@memoize(keep=1)
def _with_series(scores: Scores, series: tuple[Series, ...]) -> Scores:
    first = series[0]
    same_rows = all(
        one.row_names(np.arange(len(one.score))) == first.row_names(np.arange(len(first.score))) for one in series
    )
    same_labels = scores.kind != "models" or all(np.array_equal(one.positive, first.positive) for one in series)
    paired = scores.paired and same_rows and same_labels
    return replace(scores, series=series, paired=paired, plain=None, notes=(*scores.notes, EDITED))


def take_from_link(visit: Visit, scores: Scores) -> bool:
    """Apply the edit that an earlier release put beside a link's data. Whether it has replaced that data.

    Such an edit was made to the rows on screen, which may have been a segment, and it kept none of their columns.
    """
    edited = visit.linked_edit
    view = visit.view
    visit.linked_edit = None
    if edited is None:
        return False
    if edited.name in scores.named and not scores.columns:
        record(visit, scores.named[edited.name], edited)
        return False
    visit.kind_state(SCORES).linked = Scores(f"{scores.name}: {edited.name}", (edited,), notes=(*scores.notes, EDITED))
    visit.set_source(SCORES, "link")
    visit.view = view.changed(data="link").without(*COLUMN_SETTINGS, "group")
    return True


def record(visit: Visit, original: Series, edited: Series) -> None:
    """Keep a new version of a series. The oldest versions, and the series edited longest ago, make room."""
    key = identity(original)
    if key:
        visit.edits[key] = [*visit.edits.pop(key, []), edited][-_MOST_VERSIONS:]
        visit.edits = dict(list(visit.edits.items())[-_MOST_SERIES:])


def _undo(visit: Visit, key: int, steps: int) -> None:
    earlier = visit.edits.pop(key, [])[:-steps]
    if earlier:
        visit.edits[key] = earlier
    visit.renewals["editor"] += 1


def buttons(visit: Visit, original: Series, place: str) -> None:
    """Draw Undo and Undo all. ``place`` tells two pairs on one page apart."""
    key = identity(original)
    button("Undo", _undo, visit, key, 1, key=f"undo_{place}", icon=":material/undo:")
    button("Undo all", _undo, visit, key, _MOST_VERSIONS, key=f"undo_all_{place}", type="tertiary")
