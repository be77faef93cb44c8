"""A visitor's own scores in the sidebar: taking files or pasted rows, and asking about them."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from metrics.core.errors import InputError, Option, listing, quoted
from metrics.kind import MAIN
from metrics.scores.data import Scores
from metrics.scores.kind import SCORES
from metrics.scores.read.files import CONFIRMING, LABELS, ScoreFiles
from metrics.scores.read.roles import Options, is_tp_or_fp
from metrics.scores.selection import CHOOSING
from metrics.tables.source import Source
from ui.scores.columns import Columns, files_of
from ui.shell import controls, show
from ui.shell.callbacks import button
from ui.shell.picker import Picker
from ui.shell.uploads import outcome, uploader
from ui.shell.visit import Visit

_USES = ("model", "by", "bins", "unit")
_PASTED = "The pasted text"
_TEMPLATE = pd.DataFrame({"id": ["a", "b", "c", "d"], "label": [1, 0, 1, 0], "score": [0.9, 0.7, 0.4, 0.1]})


def own_scores(picker: Picker[Scores], source: str) -> Scores | None:
    page, held, files = picker.page, picker.held, files_of(picker.visit, source)
    if source == "paste":
        tie = controls.held("pasted", "".join(file.data.decode() for file in files.all), partial(_paste, page.visit))
        example = "label\tscore\n1\t0.9\n0\t0.4"
        st.text_area("Labels and scores, from a spreadsheet", placeholder=example, height=150, **tie)
    if not files.all:
        return None
    result = picker.read(files)
    if source == "upload":
        picker.loaded(source, result)
    scores = None if isinstance(result, InputError) else result
    columns = Columns(page.visit, files, scores)
    columns.draw()
    with page.messages:
        _ask(columns, result if isinstance(result, InputError) else None)
    if scores is not None:
        held.working = files if source == "upload" else held.working
        page.cures = columns.one_click_cures()
        if (
            scores.kind == "models"
            and files.reached.by in scores.columns
            and (held.last is None or held.last[1] is not scores)
        ):
            page.visit.change(by=page.view.by or files.reached.by)
    return scores


def _is_sure(files: ScoreFiles) -> bool:
    return not isinstance(outcome(SCORES, files), InputError) and not any(files.reached.doubts)


def _ask(columns: Columns, fault: InputError | None) -> None:
    """Guesses, faults and missing facts, each beside the control that settles it."""
    files, held = columns.files, columns.visit.held(SCORES)
    roles, guesses = columns.roles(), []
    for table, guessed, doubts in zip(files.reached.tables, files.reached.roles, files.reached.doubts, strict=False):
        label, scores = quoted(guessed.labels[0].name), listing(column.name for column in guessed.scores)
        sheet = f", on the sheet {quoted(table.sheets[0])}" if len(table.sheets) > 1 else ""
        if doubts:
            guesses += [
                *(doubt.fact for doubt in doubts),
                f"For now, {label} is the label and {scores} the score{sheet}.",
            ]
    if guesses:
        with st.container(horizontal=True, vertical_alignment="center"):
            where = [] if columns.visit.view.present else ["You can change this in the sidebar."]
            show.callout(" ".join([*guesses, *where]), "warning")
            button("That is right", columns.confirm)
    if fault:
        show.callout(fault.note, "error")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            columns.cure(fault.option)
            if columns.visit.view.data == "upload" and (earlier := held.working) and earlier.of(MAIN) != files.of(MAIN):
                button("Go back to the earlier files", lambda: held.files.update(upload=earlier))
    elif roles and any(map(is_tp_or_fp, roles.labels)) and not files.totals:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            show.callout("These are detections. How many true objects are there, found or not?", "warning")
            columns.cure(Option.TOTAL_POSITIVES)


def _paste(visit: Visit, text: str) -> None:
    sources = (Source(_PASTED, text.encode()),) if text.strip() else ()
    visit.held(SCORES).files["paste"] = ScoreFiles({MAIN: sources}, "utf-8")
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
    has_choices = uses or before.chosen or before.options.labels or before.options.scores
    if visit.view.data == "upload" and files is alone and has_choices and _same_columns(before, files):
        columns = Options(before.options.labels, before.options.scores)
        visit.load(SCORES, "upload", replace(files, options=columns, chosen=before.chosen))
        visit.change(**uses)
    else:
        visit.load(SCORES, "upload", files)


def _same_columns(before: ScoreFiles, files: ScoreFiles) -> bool:
    """As with next month's scores, to which the choice of columns and of a model still applies."""
    outcome(SCORES, files)
    old, new = ([table.names for table in one.reached.tables if table.headed] for one in (before, files))
    return bool(new) and old == new


def receive_confirming(visit: Visit, sources: tuple[Source, ...]) -> None:
    """The first file is still read as the visitor has said."""
    before, uses = files_of(visit, "upload"), {name: getattr(visit.view, name) for name in _USES}
    visit.load(SCORES, "upload", replace(before, sources={**before.sources, CONFIRMING: sources}))
    visit.change(choose_on=CHOOSING, **uses)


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
    if (roles := next(iter(files.reached.roles), None)) is None or isinstance(outcome(SCORES, files), InputError):
        return {}
    settings = {
        "Sheet": next(iter(files.reached.sheets), None),
        "Label": ", ".join(quoted(column.name) for column in roles.labels[:10]),
        "Score": ", ".join(quoted(column.name) for column in roles.scores[:10]),
        "Positive value": files.options.positive,
        "Left out": files.options.ignore,
        "Weight": files.options.weight,
        "Total of positives": files.totals,
        "Lower scores are better": "yes" if files.options.lower_is_better else None,
    }
    return {name: value for name, value in settings.items() if value}


def unusual_options(visit: Visit) -> None:
    """How the visitor has said that their files are to be read."""
    files = files_of(visit, visit.view.data)
    options, plain = (
        files.options,
        Options(files.options.labels, files.options.scores, files.options.positive, by=files.options.by),
    )
    titles = {
        f"weights from {quoted(options.weight)}": options.weight,
        "lower scores first": options.lower_is_better,
        f"the label {quoted(options.ignore)} left out": options.ignore,
        "incomplete rows left out": options.drop_missing,
        "the files paired": options.pair,
        f"a total of positives of {quoted(files.totals)}": files.totals,
    }
    reset = partial(visit.held(SCORES).files.__setitem__, visit.view.data, replace(files, options=plain, totals=""))
    show.unusual([title for title, chosen in titles.items() if chosen], reset, "options")
