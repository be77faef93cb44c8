"""The sidebar's choices of which images and classes count, and the detectors within those."""

from functools import partial

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.notes import NONE
from metrics.detection.data import DetectionData, Detectors
from metrics.detection.protocols import sides_of
from metrics.detection.scope import Scope, in_scope, listed_classes, metadata_column
from metrics.detection.slices import slice_masks
from metrics.detection.thresholds import Policy, parts_of
from metrics.tables.segments import has_order
from ui.settings.fields import Setting, lines
from ui.settings.view import View
from ui.shell import controls, show
from ui.shell.page import Page

_MOST_VALUES = 30
"""Of a column, for each to be offered as a condition."""
_BAKED = ("images_where", "merge", "ignore_class", "class_agnostic")
"""What a link's own data has had done to it already."""


def scope_of(view: View) -> Scope:
    """The view's settings, as ``in_scope`` takes them."""
    return Scope(
        where=lines(view.images_where),
        merge=lines(view.merge),
        ignore=lines(view.ignore_class),
        class_agnostic=view.class_agnostic,
        unit=view.image_unit,
    )


def settled_scope(page: Page, detectors: Detectors) -> Detectors:
    """Return the detectors within the view's scope, having dropped, with a word, any setting that does not fit them."""
    try:
        in_scope(detectors, scope_of(page.view))
    except InputError:
        asked = page.view
        page.visit.view = asked.without(*_BAKED, "image_unit")
        for name in (*_BAKED, "image_unit"):
            _try_setting(page, detectors, name, getattr(asked, name))
    scoped = in_scope(detectors, scope_of(page.view))
    for name in ("slice_by", "choose_images"):
        try:
            _check_question(scoped.models[-1], name, getattr(page.view, name))
        except InputError as error:
            filtered = " That is among the images that the sidebar's filter leaves." if page.view.images_where else ""
            page.overrule(page.view.without(name), f"{getattr(error.note, 'fact', error.note)}{filtered}")
    return scoped


def _try_setting(page: Page, detectors: Detectors, name: str, value: Setting) -> None:
    view = page.view.changed(**{name: value})
    try:
        in_scope(detectors, scope_of(view))
    except InputError as error:
        page.overrule(page.view, getattr(error.note, "fact", error.note))
    else:
        page.visit.view = view


def _check_question(data: DetectionData, name: str, value: str) -> None:
    if value and name == "slice_by":
        slice_masks(data, metadata_column(data, value))
    elif value and name == "choose_images":
        parts_of(data, Policy(choose_on=lines(value)))


def own_sizes(view: View) -> tuple[tuple[float, ...], str]:
    """The sides that the visitor has typed; or none, and what is wrong with them."""
    try:
        return sides_of(view.sizes), ""
    except InputError as error:
        return (), error.note


def baked_into_a_link(view: View) -> dict[str, Setting]:
    """The settings that a link with the visitor's own data must not repeat, since its data is within them already."""
    unit = NONE if view.image_unit == NONE else ""
    return {name: getattr(View, name) for name in _BAKED} | {"image_unit": unit}


def choose_conditions(page: Page, data: DetectionData, label: str, name: str, **options: Setting) -> None:
    """A box of conditions on the metadata. The usual ones are offered, and any other can be typed."""
    chosen = list(lines(getattr(page.view, name)))
    offered = []
    for title, column in data.metadata.columns.whole.items():
        if len(column.spellings) <= _MOST_VALUES:
            values = sorted(filter(None, column.spellings), key=lambda text: (len(text), text))
            signs = ("=", ">=", "<") if has_order(column) and len(values) > 2 else ("=",)
            offered += [f"{title}{sign}{value}" for sign in signs for value in (values if sign == "=" else values[1:])]
    binding = _lines_binding(page, name)
    controls.several(label, list(dict.fromkeys([*chosen, *offered])), binding, accept_new_options=True, **options)


def _lines_binding(page: Page, name: str) -> controls.Binding:
    """Bind a box of several choices to a setting that has one on each line."""
    chosen = list(lines(getattr(page.view, name)))

    def change(entered: list[str]) -> None:
        page.visit.change(**{name: "\n".join(entered)}, image_page=1, opened=0)

    return controls.bind(f"set_{name}_{page.visit.renewals['data']}", chosen, change)


def choose_scope(page: Page, detectors: Detectors) -> None:
    """Draw the sidebar's section, if the data has metadata or several classes."""
    data = detectors.models[-1]
    view = page.view
    classes = sorted({name for one in detectors.models for name in one.classes}, key=str.casefold)
    if not data.metadata.columns and len(classes) < 2:
        return
    with st.sidebar, st.expander("Which images and classes count"):
        if data.metadata.columns:
            choose_conditions(page, data, "Only images where", "images_where", placeholder="Such as light=night")
            units = {"": "Automatic", NONE: "Each image"} | {name: name for name in data.metadata.columns}
            words = "Images from one video or site are alike. Intervals and tests must allow for that."
            controls.select("Group images by", units, controls.setting("image_unit"), help=words)
        else:
            show.text("To filter and slice the images, upload a table with a row for each.", "small")
        if len(classes) > 1:
            offered = list(dict.fromkeys([*classes, *lines(view.ignore_class)]))
            controls.several("Ignore classes", offered, _lines_binding(page, "ignore_class"), placeholder="None")
            _choose_merges(page, classes)
            st.toggle("Score all classes as one", **controls.setting("class_agnostic"))


def _choose_merges(page: Page, classes: list[str]) -> None:
    """Draw a box for each group of merged classes, and an empty one for the next."""
    merges = list(lines(page.view.merge))

    def change(position: int, entered: list[str]) -> None:
        entries = list(lines(page.view.merge))
        name = " + ".join(entered).replace("=", " ")
        entries[position : position + 1] = [f"{','.join(entered)}={name}"] if entered else []
        page.visit.change(merge="\n".join(entries))

    groups = [listed_classes(entry.rpartition("=")[0], classes) for entry in merges]
    is_unfinished = bool(groups) and len(groups[-1]) < 2
    for position, group in enumerate(groups if is_unfinished else [*groups, []]):
        taken = {name for other in groups if other is not group for name in other}
        binding = controls.bind(f"merge_{position}_{page.visit.renewals['data']}", group, partial(change, position))
        label = "Merge classes" if position == 0 else "Merge other classes"
        controls.several(label, [name for name in classes if name not in taken], binding, placeholder="None")
