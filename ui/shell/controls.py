"""Widgets that show a value which is kept elsewhere, so that nothing is lost when a widget leaves the page."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.text import distinct_names
from ui.settings.fields import Setting
from ui.settings.view import DATA_SETTINGS, bounds
from ui.shell.callbacks import callback
from ui.shell.visit import current

Binding = dict[str, Setting]
"""A widget's key, value and callback, as its arguments."""


def bind(name: str, value: Setting, change: Callable[[Setting], object]) -> Binding:
    """Arguments that make a widget show ``value``, and pass what the user enters to ``change``.

    With every click, the browser sends all its widgets' values. If the server has changed one meanwhile, the old value
    would pass for the user's input. So such a widget is replaced by a new one, of the next generation, and the old one
    is no longer heard.
    """
    # For each name: the generation of its widget, and a fingerprint of the value that it was last told to show.
    generations: dict[str, tuple[int, int]] = st.session_state.setdefault("generations", {})
    fingerprint = hash(repr(value))
    generation, last_shown = generations.get(name, (0, fingerprint))
    key = f"{name}__{generation}" if generation else name
    if key in st.session_state and st.session_state[key] != value:
        if last_shown == fingerprint:  # what the user entered was not taken, so the widget goes back
            st.session_state[key] = value
        else:
            generation += 1
            key = f"{name}__{generation}"
    generations[name] = (generation, fingerprint)

    def entered() -> None:
        if generations[name][0] == generation:
            change(st.session_state[key])

    return {"key": key, "value": value, "on_change": callback(entered)}


def clearable(binding: Binding) -> Binding:
    """The binding for a widget that can be emptied. Its default must be None, so any other value is pushed each run."""
    if binding["value"] is not None:
        st.session_state[binding["key"]] = binding["value"]
    return binding | {"value": None}


def setting(name: str, showing: Setting = ..., **resets: Setting) -> Binding:
    """Arguments that bind a widget to a field of the view, or make it show ``showing`` instead.

    A change also applies ``resets``.
    """
    visit = current()
    value = getattr(visit.view, name) if showing is ... else showing
    if name not in DATA_SETTINGS:
        return bind(f"set_{name}", value, lambda entered: visit.change(**{name: entered}, **resets))
    renewal = visit.renewals["data"]

    def change(entered: Setting) -> None:
        if renewal == visit.renewals["data"]:  # a rerun can deliver a widget's value from the data before
            visit.change(**{name: entered}, **resets)

    return bind(f"set_{name}_{renewal}", value, change)


def number(label: str, name: str, resets: Mapping[str, Setting] | None = None, **options: Setting) -> None:
    """A field for a numeric setting. One with a placeholder may be left empty."""
    binding = setting(name, **resets or {})
    if "placeholder" in options:
        binding = clearable(binding)
    low, high = bounds(name)
    st.number_input(label, low, high, **binding, **options)


def slider(label: str, name: str, resets: Mapping[str, Setting] | None = None, **options: Setting) -> None:
    """A slider for a numeric setting."""
    low, high = bounds(name)
    st.slider(label, low, high, **setting(name, **resets or {}), **options)


def segments(label: str, titles: Mapping[Setting, str], binding: Binding, **options: Setting) -> None:
    """A row of buttons, one of which is chosen. ``titles`` are read as Markdown, so they must be ours, not a user's."""
    options = {"label_visibility": "collapsed", "default": binding.pop("value"), **binding, **options}
    st.segmented_control(label, list(titles), format_func=titles.__getitem__, required=True, wrap=True, **options)


def select(label: str, choices: Mapping[Setting, str] | Sequence[str], binding: Binding, **options: Setting) -> None:
    """A select box of values, or of values with their titles. One with a placeholder may be left empty."""
    titles = choices if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    if "width" in options:  # a box cuts off the end of a name, where two may differ
        titles = dict(zip(titles, distinct_names(list(titles.values()), 44), strict=True))
        longest = max(map(len, titles.values()), default=0)
        options["width"] = max(options["width"], 60 + 7 * longest)
    if "placeholder" in options:
        binding = clearable(binding)
    value = binding.pop("value")
    index = list(titles).index(value) if value in titles else None
    st.selectbox(label, list(titles), index, lambda choice: titles.get(choice, choice), **binding, **options)


def several(label: str, choices: Sequence[str], binding: Binding, **options: Setting) -> None:
    """A box in which any number of the choices can be picked."""
    options = {"default": binding.pop("value"), "select_all": False, "wrap": True, **binding, **options}
    st.multiselect(label, choices, **options)


def encoding(key: str, name: str | None, change: Callable[[str | None], object]) -> None:
    """The field in which a visitor names a file's text encoding."""
    binding = bind(key, name or "", lambda typed: change(typed.strip() or None))
    st.text_input("Text encoding", placeholder="Such as cp1251 or gbk", **binding)


def row() -> DeltaGenerator:
    """A page's one row of controls, between its numbers and its chart."""
    return st.container(horizontal=True, vertical_alignment="bottom", gap="small")
