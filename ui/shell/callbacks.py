"""Streamlit keeps the callback of every widget that it has ever drawn, and so all the data that the callback can reach.

It is therefore given only a weak reference. The visit holds the callback, until a later run has drawn the whole page.
"""

import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ui.shell.view import Setting
from ui.shell.visit import current


def callback(action: Callable[..., object], *arguments: object) -> Callable[[], Any]:
    current().callbacks.append(whole := partial(action, *arguments))
    reference = weakref.ref(whole)
    return lambda: (alive := reference()) and alive()


def button(label: str, action: Callable[..., object], *arguments: object, **options: Setting) -> None:
    st.button(label, on_click=callback(action, *arguments), **options)
