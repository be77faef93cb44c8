"""Streamlit keeps the callback of every widget that it has ever drawn, and so all the data that the callback can reach.

It is therefore given only a weak reference. The visit holds the callback, until a later run has drawn the whole page.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ui.settings.fields import Setting
from ui.shell.visit import current


def weakly(action: Callable[..., object], *arguments: object) -> Callable[[], Any]:
    """A function that calls ``action(*arguments)``, for as long as the visit holds that."""
    call = partial(action, *arguments)
    current().callbacks.append(call)
    reference = weakref.ref(call)

    def call_if_held() -> object:
        held = reference()
        return None if held is None else held()

    return call_if_held


def callback(action: Callable[..., object], *arguments: object) -> Callable[[], Any]:
    """What to give a widget so that it calls ``action(*arguments)``."""

    def act() -> object:
        current().actions += 1
        return action(*arguments)

    return weakly(act)


def button(label: str, action: Callable[..., object], *arguments: object, **options: Setting) -> None:
    """Draw a button that calls ``action(*arguments)``."""
    st.button(label, on_click=callback(action, *arguments), **options)
