"""A visitor's own scores in the sidebar: taking files or pasted rows, and asking about them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.core.errors import InputError
from metrics.core.notes import NONE
from metrics.core.text import quoted
from metrics.kind import MAIN
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import CONFIRMING, LABELS, ScoreFiles
from metrics.scores.read.roles import ScoreOptions
from metrics.scores.selection import CHOOSING
from metrics.tables.source import Source
from ui.scores.columns import ColumnControls, files_of
from ui.settings.fields import Setting
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader
from ui.shell.visit import Visit

_USES = ("model", "by", "bins", "unit", "where", "choose_on", "confirm_on")
"""The settings that name columns, and so still apply to a new file with the same ones."""
_COLUMN_OPTIONS = ("labels", "scores", "positive", "weight")
PASTE_EXAMPLE = "label\tscore\n1\t0.9\n0\t0.4"
_PASTED = "The pasted text"
_TEMPLATE = pd.DataFrame({"id": ["a", "b", "c", "d"], "label": [1, 0, 1, 0], "score": [0.9, 0.7, 0.4, 0.1]})


def own_scores(picker: Picker[Scores], source: str) -> Scores | None:
    """Draw the controls for the visitor's upload or paste, and return its scores if it can be read."""
    page = picker.page
    kind_state = picker.kind_state
    files = files_of(picker.visit, source)
    if source == "paste":
        pasted = "".join(file.data.decode() for file in files.all)
        binding = controls.bind("pasted", pasted, partial(paste, page.visit))
        st.text_area("Labels and scores, from a spreadsheet", placeholder=PASTE_EXAMPLE, height=150, **binding)
    if not files.all:
        return None
    result = picker.read(files)
    if source == "upload":
        picker.loaded(source, result)
    if isinstance(result, InputError):
        columns = ColumnControls(page.visit, files, None)
        columns.draw()
        with page.messages:
            _show_fault(columns, result)
        return None
    ColumnControls(page.visit, files, result).draw()
    if source == "upload":
        kind_state.working = files
    is_new = kind_state.last is None or kind_state.last[1] is not result
    if is_new and result.kind == "models" and files.progress.by in result.columns:
        page.visit.change(by=page.view.by or files.progress.by)
    return result


def _is_sure(files: ScoreFiles) -> bool:
    """Whether they can be read, with no doubt as to which sheet and columns are meant."""
    if isinstance(outcome(SCORES, files), InputError):
        return False
    if any(table.doubts for table in files.progress.tables):
        return False
    return not any(roles.doubts for roles in files.progress.roles)


def _show_fault(columns: ColumnControls, fault: InputError) -> None:
    """Draw the message, beside the control that fixes it."""
    kind_state = columns.visit.kind_state(SCORES)
    earlier = kind_state.working
    show.callout(fault.note, "error")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns.fix(fault.option)
        if columns.visit.view.data == "upload" and earlier and earlier.of(MAIN) != columns.files.of(MAIN):
            button("Go back to the earlier files", lambda: kind_state.files.update(upload=earlier))


def paste(visit: Visit, text: str) -> None:
    """Take pasted text. With the same header it is the same table, edited, so all that was said of it still holds."""
    before = files_of(visit, "paste")
    sources = (Source(_PASTED, text.encode()),) if text.strip() else ()
    files = ScoreFiles({MAIN: sources}, "utf-8")
    first_lines = {one.data.strip().partition(b"\n")[0] for one in (*before.all, *sources)}
    if sources and before.all and len(first_lines) == 1:
        visit.kind_state(SCORES).files["paste"] = replace(before, sources=files.sources)
        visit.change(row=None)
    else:
        visit.kind_state(SCORES).files["paste"] = files
        visit.switch(SCORES, "paste")


def receive(visit: Visit, role: str, sources: tuple[Source, ...]) -> None:
    """Take new files. Scores replace what is loaded, unless they are to be added, or each is half of a whole."""
    before = files_of(visit, "upload")
    if role == LABELS:
        visit.load(SCORES, "upload", before.without(*before.of(LABELS)).adding(LABELS, sources))
        return
    if role != MAIN or not before.of(MAIN):
        visit.load(SCORES, "upload", before.adding(MAIN, sources))
        return
    alone = ScoreFiles().adding(MAIN, sources)
    new_names = {source.name for source in sources}
    namesakes = [old for old in before.of(MAIN) if old.name in new_names]
    joined = before.without(*namesakes).adding(MAIN, sources)
    if _is_sure(before):
        belong_together = 0 < len(namesakes) < len(before.all)  # one of several files is corrected
    else:
        belong_together = not _is_sure(alone)  # each lacks what the other has
    if belong_together and _is_sure(joined):
        visit.load(SCORES, "upload", joined)
    else:
        _replace_files(visit, before, alone)


def _replace_files(visit: Visit, before: ScoreFiles, files: ScoreFiles) -> None:
    """Load new files. If their columns are the same, what the visitor chose for the old ones still holds."""
    uses = {name: getattr(visit.view, name) for name in _USES if getattr(visit.view, name)}
    if uses.get("choose_on") == CHOOSING:  # which names a second file, and no column
        del uses["choose_on"]
    chosen = [
        {name: getattr(options, name) for name in _COLUMN_OPTIONS if getattr(options, name)}
        for options in before.progress.options
    ]
    still_hold = visit.view.data == "upload" and (uses or any(chosen)) and _same_columns(before, files)
    if not still_hold:
        visit.load(SCORES, "upload", files)
        return
    for table, options in zip(files.progress.tables, chosen, strict=True):
        files = files.with_options(table.name, **options)
    visit.load(SCORES, "upload", files)
    visit.change(**uses)


def _same_columns(before: ScoreFiles, files: ScoreFiles) -> bool:
    """Whether the new files have the old ones' headers, as next month's scores would."""
    outcome(SCORES, files)  # which fills in their progress
    old = [table.names for table in before.progress.tables if table.headed]
    new = [table.names for table in files.progress.tables if table.headed]
    return bool(new) and old == new and len(before.progress.tables) == len(files.progress.tables)


def receive_confirming(visit: Visit, sources: tuple[Source, ...]) -> None:
    """Take a second file, to confirm a threshold on. The first is still read as the visitor has said."""
    before = files_of(visit, "upload")
    uses = {name: getattr(visit.view, name) for name in _USES}
    visit.load(SCORES, "upload", replace(before, sources={**before.sources, CONFIRMING: sources}))
    visit.change(**uses | {"choose_on": CHOOSING, "confirm_on": ""})


def more_files(visit: Visit) -> None:
    """Draw the help on files, and the uploaders for labels and further models."""
    with st.expander("Files: help and more"):
        show.text(
            "CSV, TSV, workbooks, Parquet, Feather, JSON, .npy or the VOC kit's files, compressed or not. "
            "Labels can be in a file of their own: drop both at once.",
            "small",
        )
        show.download("Template", "template.csv", lambda: _TEMPLATE)
        uploader("Labels, in a separate file", LABELS, partial(receive, visit, LABELS), several=True)
        uploader("More models or classes", "more", partial(receive, visit, "more"), several=True)


def reading_settings(visit: Visit) -> dict[str, str]:
    """How the files on screen were read, for a report's settings."""
    files = files_of(visit, visit.view.data)
    if not files.progress.roles or isinstance(outcome(SCORES, files), InputError):
        return {}
    roles = files.progress.roles[0]
    settings = {
        "Sheet": files.progress.sheets and files.progress.sheets[0],
        "Label": ", ".join(quoted(column.name) for column in roles.labels[:10]),
        "Score": ", ".join(quoted(column.name) for column in roles.scores[:10]),
        "Positive value": files.progress.options[0].positive,
        "Left out": files.progress.options[0].ignore,
        "Weight": roles.weight and roles.weight.name,
        "Total of positives": files.totals,
        "Lower scores are better": roles.lower_is_better and "yes",
    }
    return {name: value for name, value in settings.items() if value and isinstance(value, str)}


def _unusual(options: ScoreOptions) -> list[str]:
    """Each option that is set, in words."""
    weight = options.weight
    ignore = options.ignore
    titles = {
        "no weights": weight == NONE,
        f"weights from {quoted(weight)}": weight and weight != NONE,
        "lower scores first": options.lower_is_better,
        "higher scores first": options.lower_is_better is False,
        "both -1 and 0 as negative": ignore == NONE,
        f"the label {quoted(ignore)} left out": ignore and ignore != NONE,
        "incomplete rows left out": options.drop_missing,
        "the files paired": options.pair,
        f"the files joined by {options.join}": options.join,
        "the rows as they stand": options.as_is,
    }
    return [title for title, chosen in titles.items() if chosen]


def unusual_options(visit: Visit) -> None:
    """Draw a chip for how the visitor has said that their files are to be read, with a button to reset that."""
    files = files_of(visit, visit.view.data)
    titles = _unusual(files.options)
    if files.totals:
        titles.append(f"a total of positives of {quoted(files.totals)}")
    for table, options in zip(files.progress.tables, files.progress.options, strict=False):
        whose = f" in {table.name}" if len(files.progress.tables) > 1 else ""
        titles += [f"{title}{whose}" for title in _unusual(options) if title not in _unusual(files.options)]

    def columns_of(options: Mapping[str, Setting]) -> dict[str, Setting]:
        return {name: value for name, value in options.items() if name in ("labels", "scores", "positive", "by")}

    answers = {file: columns_of(own) for file, own in files.answers.items()}
    plain = replace(files, options=ScoreOptions(**columns_of(vars(files.options))), totals="", answers=answers)
    reset = partial(visit.kind_state(SCORES).files.update, {visit.view.data: plain})
    show.unusual(titles, reset, "options")
