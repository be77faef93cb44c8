"""One run of one page: what its body tells the frame about itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.errors import Note, Option
from metrics.present.summary import Summary
from ui.share.parcel import Parcel
from ui.shell import show
from ui.shell.callbacks import button
from ui.shell.view import View
from ui.shell.visit import Visit

PAGES = {
    "": "Curve",
    "table": "Table",
    "threshold": "Threshold",
    "conventions": "Conventions",
    "compare": "Compare",
    "classes": "Classes",
    "retrieval": "Retrieval",
    "tour": "Tour",
}


def script(slug: str) -> str:
    return f"pages/{slug}.py" if slug else "streamlit_app.py"


@dataclass(frozen=True)
class Screen:
    """What a page shows. Share and the report take this, and nothing else of the visitor's."""

    summary: Summary | None = None
    parcel: Parcel = field(default_factory=Parcel)
    """Their own data behind the summary, which a link must carry."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Settings that name things on this page, whichever data they came from."""


@dataclass
class Page:
    slug: str
    visit: Visit
    messages: DeltaGenerator
    """The place above the title for faults and their cures."""
    screen: Screen = field(default_factory=Screen)
    cures: dict[Option, tuple[str, Callable[[str], None]]] = field(default_factory=dict)
    """The options that one click can set here: a button's label, and what it does with the cure's value."""

    @property
    def view(self) -> View:
        return self.visit.view

    def notes(self, notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
        """Any whose cure is one click away comes first, beside its button."""
        plain = dict.fromkeys(notes, "note") | dict.fromkeys(warnings, "warning")
        for option, (label, apply) in self.cures.items():
            if curable := {n: c.value for n in plain if isinstance(n, Note) for c in n.cures if c.option is option}:
                first, value = next(iter(curable.items()))
                del plain[first]
                with st.container(horizontal=True, vertical_alignment="center"):
                    show.callout(first, "warning")
                    button(label, apply, value)
        show.callout([note for note, kind in plain.items() if kind == "warning"], "warning")
        show.notes(note for note, kind in plain.items() if kind == "note")
