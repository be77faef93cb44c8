"""Widgets that show a value which is kept elsewhere, so that nothing is lost when a widget leaves the page."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.conventions import CONVENTIONS, GRIDS, TIES
from metrics.core.text import distinct_names
from metrics.present.summary import Stat
from metrics.retrieval import measures
from ui.shell import show
from ui.shell.callbacks import callback
from ui.shell.sources import DATA_SETTINGS
from ui.shell.view import Setting, bounds
from ui.shell.visit import current

Binding = dict[str, Setting]
"""A widget's key, value and callback, as its arguments."""
CONVENTION_TITLES = {key: convention.short for key, convention in CONVENTIONS.items()}


def bind(name: str, value: Setting, change: Callable[[Setting], object]) -> Binding:
    """Arguments that make a widget show ``value``, and pass what the user enters to ``change``.

    With every click, the browser sends all its widgets' values. If the server has changed one meanwhile, the old value
    would pass for the user's input. So such a widget is replaced by a new one, and the old one is no longer heard.
    """
    generations: dict[str, tuple[int, int]] = st.session_state.setdefault("generations", {})
    generation, shown = generations.get(name, (0, hash(repr(value))))
    key = f"{name}__{generation}" if generation else name
    if key in st.session_state and st.session_state[key] != value:
        if shown == hash(repr(value)):  # what the user entered was not taken
            st.session_state[key] = value
        else:
            generation += 1
            key = f"{name}__{generation}"
    generations[name] = generation, hash(repr(value))

    def entered() -> None:
        if generations[name][0] == generation:
            change(st.session_state[key])

    return {"key": key, "value": value, "on_change": callback(entered)}


def clearable(binding: Binding) -> Binding:
    """A widget can be emptied only if its default is None, so any other value is pushed on every run."""
    if binding["value"] is not None:
        st.session_state[binding["key"]] = binding["value"]
    return binding | {"value": None}


def setting(name: str, showing: Setting = ..., **resets: Setting) -> Binding:
    """Arguments that tie a widget to a field of the view. A change also applies ``resets``."""
    visit = current()
    value = getattr(visit.view, name) if showing is ... else showing
    renewal = visit.renewals["data"] if name in DATA_SETTINGS else None

    def change(entered: Setting) -> None:
        if renewal in (None, visit.renewals["data"]):  # a rerun can deliver a widget's value from the data before
            visit.change(**{name: entered}, **resets)

    return bind(f"set_{name}" if renewal is None else f"set_{name}_{renewal}", value, change)


def number(label: str, name: str, resets: Mapping[str, Setting] | None = None, **options: Setting) -> None:
    """A field with a placeholder may be left empty."""
    binding = setting(name, **resets or {})
    low, high = bounds(name)
    st.number_input(label, low, high, **clearable(binding) if "placeholder" in options else binding, **options)


def slider(label: str, name: str, resets: Mapping[str, Setting] | None = None, **options: Setting) -> None:
    low, high = bounds(name)
    st.slider(label, low, high, **setting(name, **resets or {}), **options)


def segments(label: str, titles: Mapping[Setting, str], binding: Binding, **options: Setting) -> None:
    """``titles`` are read as Markdown, so they must be ours and not a user's."""
    options = {"label_visibility": "collapsed", "default": binding.pop("value"), **binding, **options}
    st.segmented_control(label, list(titles), format_func=titles.__getitem__, required=True, wrap=True, **options)


def select(label: str, choices: Mapping[Setting, str] | Sequence[str], binding: Binding, **options: Setting) -> None:
    """One with a placeholder may be left empty."""
    titles = choices if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    if "width" in options:  # a box cuts off the end of a name, where two may differ
        titles = dict(zip(titles, distinct_names(list(titles.values()), 44), strict=True))
        options["width"] = max(options["width"], 60 + 7 * max(map(len, titles.values()), default=0))
    binding = clearable(binding) if "placeholder" in options else binding
    value = binding.pop("value")
    index = list(titles).index(value) if value in titles else None
    st.selectbox(label, list(titles), index, lambda choice: titles.get(choice, choice), **binding, **options)


def several(label: str, choices: Sequence[str], binding: Binding, **options: Setting) -> None:
    options = {"default": binding.pop("value"), "select_all": False, "wrap": True, **binding, **options}
    st.multiselect(label, choices, **options)


def encoding(key: str, name: str | None, change: Callable[[str | None], object]) -> None:
    binding = bind(key, name or "", lambda typed: change(typed.strip() or None))
    st.text_input("Text encoding", placeholder="Such as cp1251 or gbk", **binding)


def convention(has_rows: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="convention", width="content"):
        segments("Convention", CONVENTION_TITLES, setting("convention"))
        counting_options(has_rows)


def convention_cards(cards: Iterable[Stat], waiting: bool = False) -> None:
    """A card for each convention, and any others after those. The switch lies over them, unseen."""
    with st.container(key="cards"):
        show.headline(cards, waiting)
        segments("Convention", CONVENTION_TITLES, setting("convention"), width="stretch")


def counting_options(has_rows: bool) -> None:
    with show.expert("counting", width="content"), st.popover("Options", type="tertiary"):
        ties_and_grid(has_rows)


def search_convention(width: int) -> None:
    select("Convention", {key: c.title for key, c in measures.CONVENTIONS.items()}, setting("map"), width=width)


def ties_and_grid(has_rows: bool) -> None:
    ties = "How equal scores rank." if has_rows else "A tie order needs rows, and a counts table has none."
    grid = "In floating point, a recall of 3/10 falls just short of the level 0.3. NumPy and MATLAB round differently."
    select("Ties", TIES, setting("ties", row=None), help=ties, disabled=not has_rows)
    select("Recall grid", GRIDS, setting("grid"), help=grid)


def row() -> DeltaGenerator:
    """A page's one row of controls, between its numbers and its chart."""
    return st.container(horizontal=True, vertical_alignment="bottom", gap="small")
