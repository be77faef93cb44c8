"""Editing small data by hand."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import streamlit as st

from metrics.core.arrays import Json
from metrics.core.columns import UserColumns
from metrics.core.errors import InputError
from metrics.core.series import Series
from metrics.core.text import ap_text, signed_text
from metrics.scores.kind import SCORES
from metrics.scores.working import SMALL
from ui.scores import edits
from ui.scores.focus import FocusedSeries
from ui.settings.fields import OWN
from ui.shell import controls, show
from ui.shell.callbacks import callback
from ui.shell.page import Page


def _rows(series: Series) -> pd.DataFrame:
    names = series.row_names(np.arange(len(series.score)))
    rows = pd.DataFrame({"Row": names, "Positive": series.positive, "Score": series.score.astype(float)})
    return rows if series.weight is None else rows.assign(Weight=series.weight)


def edited_series(series: Series, changes: Json) -> Series:
    """The series after ``changes``, which Streamlit's editor reports relative to the rows that it started with."""
    rows = _rows(series).to_dict("records")
    for index, cells in changes["edited_rows"].items():
        rows[int(index)] |= cells
    kept = [index for index in range(len(rows)) if index not in changes["deleted_rows"]]
    rows = [rows[index] for index in kept]
    rows += [cells | {"Row": f"new {index}"} for index, cells in enumerate(changes["added_rows"], 1)]
    if not 0 < len(rows) <= 2 * SMALL:
        raise InputError(f"Keep from 1 to {2 * SMALL} rows.")
    needed = ("Score",) if series.weight is None else ("Score", "Weight")
    for name in needed:
        lacking = [row["Row"] for row in rows if row.get(name) is None]
        if lacking:
            raise InputError(f"Row {lacking[0]} has no {name.lower()}. Type one, or delete the row.")
    added = len(rows) - len(kept)  # which are empty in the other columns
    weight = None if series.weight is None else np.array([row["Weight"] for row in rows], float)
    id_name = "row" if series.ids is None else series.ids.name
    return replace(
        series,
        positive=np.array([bool(row.get("Positive")) for row in rows]),
        score=np.array([row["Score"] for row in rows], float),
        weight=weight,
        ids=pl.Series(id_name, [row["Row"] for row in rows]),
        columns=UserColumns.of(
            {name: series.columns.text(name).gather(kept).extend_constant("", added) for name in series.columns}
        ),
    )


def editor(page: Page, focus: FocusedSeries) -> None:
    """Draw a table in which the rows can be changed, or say why they cannot."""
    if focus.original.counted:
        show.text("Editing needs rows, and a counts table has none.", "small")
        return
    if not 0 < focus.original.rows <= SMALL:
        words = f"With up to {SMALL} rows, you can edit labels and scores here and watch AP change."
        label = "" if page.view.data in OWN else "Try it on random rows"
        show.aside(words, label, partial(page.visit.switch, SCORES, "tutorial"))
        return
    if not focus.is_whole:
        show.text("To edit rows, look at all of them: without a filter or a group.", "small")
        return
    state = st.session_state
    current = edits.latest(page.visit, focus.original)
    key = f"editor_{page.visit.renewals['editor']}_{edits.identity(focus.original)}"
    if key not in state:  # the editor reports changes against the rows that it started with
        state["editor_start"] = (focus.original, current)
        state["editor_fault"] = None
    original, start = state["editor_start"]

    def edit() -> None:
        try:
            edits.record(page.visit, original, edited_series(start, state[key]))
            state["editor_fault"] = None
        except InputError as error:
            state["editor_fault"] = error.note

    show.text("Change a label or a score, or add a row at the bottom.")
    columns = {
        "Positive": st.column_config.CheckboxColumn(default=False),
        "Score": st.column_config.NumberColumn(default=0.5, required=True, format="plain"),
        "Weight": st.column_config.NumberColumn(default=1.0, required=True, min_value=0.0),
    }
    options: controls.Binding = {"num_rows": "dynamic", "disabled": ["Row"], "hide_index": True, "height": 300}
    st.data_editor(_rows(start), key=key, on_change=callback(edit), column_config=columns, **options)
    show.callout(state["editor_fault"], "error")
    if current is not focus.original:
        with st.container(horizontal=True, vertical_alignment="center"):
            change = focus.ap - focus.original_ap
            by = "" if math.isnan(change) else f" ({signed_text(change)})"
            show.text(f"AP is now {ap_text(focus.ap)}{by}.")
            edits.buttons(page.visit, original, "editor")
