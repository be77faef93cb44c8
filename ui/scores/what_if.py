"""Editing small data by hand, and the rows that cost the most AP."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import streamlit as st

from metrics.core.arrays import Json
from metrics.core.columns import UserColumns
from metrics.core.errors import InputError
from metrics.core.series import Series
from metrics.core.text import ap_text, short_thresholds, signed_text
from metrics.scores.mistakes import costliest
from metrics.scores.working import SMALL
from ui.scores import edits
from ui.scores.focus import FocusedSeries
from ui.shell import controls, show
from ui.shell.callbacks import callback
from ui.shell.page import Page


def _rows(series: Series) -> pd.DataFrame:
    names = series.row_names(np.arange(len(series.score)))
    rows = pd.DataFrame({"Row": names, "Positive": series.positive, "Score": series.score.astype(float)})
    return rows if series.weight is None else rows.assign(Weight=series.weight)


def edited_series(series: Series, changes: Json) -> Series:
    """``changes`` is what Streamlit's editor reports, relative to the rows of ``series``."""
    rows = _rows(series).to_dict("records")
    for index, cells in changes["edited_rows"].items():
        rows[int(index)] |= cells
    kept = [index for index in range(len(rows)) if index not in changes["deleted_rows"]]
    rows = [rows[index] for index in kept]
    rows += [cells | {"Row": f"new {index}"} for index, cells in enumerate(changes["added_rows"], 1)]
    if not 0 < len(rows) <= 2 * SMALL:
        raise InputError(f"Keep from 1 to {2 * SMALL} rows.")
    for name in ("Score",) if series.weight is None else ("Score", "Weight"):
        if lacking := [row["Row"] for row in rows if row.get(name) is None]:
            raise InputError(f"Row {lacking[0]} has no {name.lower()}. Type one, or delete the row.")
    added = len(rows) - len(kept)  # which are empty in the other columns
    return replace(
        series,
        positive=np.array([bool(row.get("Positive")) for row in rows]),
        score=np.array([row["Score"] for row in rows], float),
        weight=None if series.weight is None else np.array([row["Weight"] for row in rows], float),
        ids=pl.Series("row" if series.ids is None else series.ids.name, [row["Row"] for row in rows]),
        columns=UserColumns.of(
            {name: series.columns.text(name).gather(kept).extend_constant("", added) for name in series.columns}
        ),
    )


def editor(page: Page, focus: FocusedSeries) -> None:
    if focus.original.counted or not 0 < focus.original.rows <= SMALL:
        why = "Editing needs rows, and a counts table has none." if focus.original.counted else ""
        show.text(why or f"With up to {SMALL} rows, you can edit labels and scores here and watch AP change.", "small")
        return
    if not focus.is_whole:
        show.text("To edit rows, look at all of them: without a filter or a group.", "small")
        return
    state = st.session_state
    current = edits.latest(page.visit, focus.original)
    key = f"editor_{page.visit.renewals['editor']}_{edits.identity(focus.original)}"
    if key not in state:  # the editor reports changes against the rows that it started with
        state["editor_start"], state["editor_fault"] = (focus.original, current), None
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
            show.text(f"AP is now {ap_text(focus.ap)}" + ("." if math.isnan(change) else f" ({signed_text(change)})."))
            edits.buttons(page.visit, original, "editor")


def mistakes(focus: FocusedSeries) -> None:
    series, view = focus.series, focus.view
    if series.counted:
        show.text("The costliest mistakes need rows, and a counts table has none.", "small")
        return
    if not series.found:
        return
    rows = costliest(series, view.counting)
    if rows.empty:
        show.text("There are no mistakes in the ranking: no negative outranks a positive.")
        return
    show.text(f"The costliest mistakes: {view.words.others} ranked highest, and {view.words.positives} ranked lowest.")
    without = rows[view.convention]
    table = {
        "Row" if series.ids is None else series.ids.name.title(): rows["row"],
        "Label": np.where(rows["positive"], "✓ positive", "✗ negative"),
        "Score": short_thresholds(rows["score"].tolist()),
        "Rank": rows["rank"].map("{:,}".format),
        "AP without it": without.map(ap_text),
        "Change": (without - focus.ap).map(signed_text),
    }
    show.table(pd.DataFrame(table))
