"""A visitor's own scores in the sidebar: taking files or pasted rows, and asking about them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.core.errors import NONE, InputError, quoted
from metrics.kind import MAIN
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import CONFIRMING, LABELS, ScoreFiles
from metrics.scores.read.roles import ScoreOptions
from metrics.scores.selection import CHOOSING
from metrics.tables.source import Source
from ui.scores.columns import ColumnControls, files_of
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader
from ui.shell.view import Setting
from ui.shell.visit import Visit

_USES = ("model", "by", "bins", "unit", "where", "choose_on", "confirm_on")
"""The settings that name columns, and so still apply to a new file with the same ones."""
_COLUMN_OPTIONS = ("labels", "scores", "positive", "weight")
_PASTED = "The pasted text"
_TEMPLATE = pd.DataFrame({"id": ["a", "b", "c", "d"], "label": [1, 0, 1, 0], "score": [0.9, 0.7, 0.4, 0.1]})


def own_scores(picker: Picker[Scores], source: str) -> Scores | None:
    page, kind_state, files = picker.page, picker.kind_state, files_of(picker.visit, source)
    if source == "paste":
        binding = controls.bind(
            "pasted", "".join(file.data.decode() for file in files.all), partial(_paste, page.visit)
        )
        example = "label\tscore\n1\t0.9\n0\t0.4"
        st.text_area("Labels and scores, from a spreadsheet", placeholder=example, height=150, **binding)
    if not files.all:
        return None
    result = picker.read(files)
    if source == "upload":
        picker.loaded(source, result)
    scores = None if isinstance(result, InputError) else result
    columns = ColumnControls(page.visit, files, scores)
    columns.draw()
    if isinstance(result, InputError):
        with page.messages:
            _show_fault(columns, result)
    if scores is not None:
        kind_state.working = files if source == "upload" else kind_state.working
        if (
            scores.kind == "models"
            and files.progress.by in scores.columns
            and (kind_state.last is None or kind_state.last[1] is not scores)
        ):
            page.visit.change(by=page.view.by or files.progress.by)
    return scores


def _is_sure(files: ScoreFiles) -> bool:
    """Whether they can be read, with no doubt as to which sheet and columns are meant."""
    if isinstance(outcome(SCORES, files), InputError):
        return False
    return not any(part.doubts for part in files.progress.tables) and not any(
        one.doubts for one in files.progress.roles
    )


def _show_fault(columns: ColumnControls, fault: InputError) -> None:
    """Beside the control that cures it."""
    files, kind_state = columns.files, columns.visit.kind_state(SCORES)
    show.callout(fault.note, "error")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns.fix(fault.option)
        if (
            columns.visit.view.data == "upload"
            and (earlier := kind_state.working)
            and earlier.of(MAIN) != files.of(MAIN)
        ):
            button("Go back to the earlier files", lambda: kind_state.files.update(upload=earlier))


def _paste(visit: Visit, text: str) -> None:
    """Text with the same header is the same table, edited, so all that was said about it still holds."""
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
    """Scores replace what is loaded, unless they are to be added, or each half lacks what the other has."""
    before, alone = files_of(visit, "upload"), ScoreFiles().adding(MAIN, sources)
    files = (
        before.without(*before.of(LABELS)).adding(LABELS, sources) if role == LABELS else before.adding(MAIN, sources)
    )
    if role == MAIN and before.of(MAIN):
        namesakes = [old for old in before.of(MAIN) if old.name in {new.name for new in sources}]
        tries = alone, before.without(*namesakes).adding(MAIN, sources)
        needs_more = not _is_sure(before) or (namesakes and len(before.all) > len(namesakes))
        files = tries[1] if needs_more and (not _is_sure(alone) or _is_sure(before)) and _is_sure(tries[1]) else alone
    uses = {name: value for name in _USES if (value := getattr(visit.view, name))}
    if uses.get("choose_on") == CHOOSING:  # which names a second file, and no column
        del uses["choose_on"]
    chosen = [{name: getattr(options, name) for name in _COLUMN_OPTIONS} for options in before.progress.options]
    has_choices = uses or any(any(one.values()) for one in chosen)
    if visit.view.data == "upload" and files is alone and has_choices and _same_columns(before, files):
        for table, options in zip(files.progress.tables, chosen, strict=True):
            files = files.with_options(table.name, **{name: value for name, value in options.items() if value})
        visit.load(SCORES, "upload", files)
        visit.change(**uses)
    else:
        visit.load(SCORES, "upload", files)


def _same_columns(before: ScoreFiles, files: ScoreFiles) -> bool:
    """As with next month's scores, to which the choice of columns and of a model still applies."""
    outcome(SCORES, files)
    old, new = ([table.names for table in one.progress.tables if table.headed] for one in (before, files))
    return bool(new) and old == new and len(before.progress.tables) == len(files.progress.tables)


def receive_confirming(visit: Visit, sources: tuple[Source, ...]) -> None:
    """The first file is still read as the visitor has said."""
    before, uses = files_of(visit, "upload"), {name: getattr(visit.view, name) for name in _USES}
    visit.load(SCORES, "upload", replace(before, sources={**before.sources, CONFIRMING: sources}))
    visit.change(**uses | {"choose_on": CHOOSING, "confirm_on": ""})


def more_files(visit: Visit) -> None:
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
    if (roles := next(iter(files.progress.roles), None)) is None or isinstance(outcome(SCORES, files), InputError):
        return {}
    settings = {
        "Sheet": next(iter(files.progress.sheets), None),
        "Label": ", ".join(quoted(column.name) for column in roles.labels[:10]),
        "Score": ", ".join(quoted(column.name) for column in roles.scores[:10]),
        "Positive value": files.progress.options[0].positive,
        "Left out": files.progress.options[0].ignore,
        "Weight": roles.weight and roles.weight.name,
        "Total of positives": files.totals,
        "Lower scores are better": "yes" if roles.lower_is_better else None,
    }
    return {name: value for name, value in settings.items() if value}


def _unusual(options: ScoreOptions) -> list[str]:
    weight, ignore = options.weight, options.ignore
    titles = {
        "no weights" if weight == NONE else f"weights from {quoted(weight)}": weight,
        "lower scores first": options.lower_is_better,
        "higher scores first": options.lower_is_better is False,
        "both -1 and 0 as negative" if ignore == NONE else f"the label {quoted(ignore)} left out": ignore,
        "incomplete rows left out": options.drop_missing,
        "the files paired": options.pair,
        f"the files joined by {options.join}": options.join,
        "the rows as they stand": options.as_is,
    }
    return [title for title, chosen in titles.items() if chosen]


def unusual_options(visit: Visit) -> None:
    """How the visitor has said that their files are to be read, and for which file if not for all."""
    files = files_of(visit, visit.view.data)
    titles = _unusual(files.options) + ([f"a total of positives of {quoted(files.totals)}"] if files.totals else [])
    for table, options in zip(files.progress.tables, files.progress.options, strict=False):
        whose = f" in {table.name}" if len(files.progress.tables) > 1 else ""
        titles += [f"{title}{whose}" for title in _unusual(options) if title not in _unusual(files.options)]

    def columns_of(options: Mapping[str, Setting]) -> dict[str, Setting]:
        return {name: value for name, value in options.items() if name in ("labels", "scores", "positive", "by")}

    answers = {file: columns_of(own) for file, own in files.answers.items()}
    plain = replace(files, options=ScoreOptions(**columns_of(vars(files.options))), totals="", answers=answers)
    show.unusual(titles, partial(visit.kind_state(SCORES).files.__setitem__, visit.view.data, plain), "options")
