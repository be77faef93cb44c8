"""All that the app holds for one visitor. It lives in their session, so it survives page switches."""

from dataclasses import dataclass, field
from typing import Any, Generic

import streamlit as st

from metrics.core.series import Series
from metrics.kind import AnyKind, Data, Files, Kind
from metrics.tables.source import Source
from ui.share.store import Receipt
from ui.shell.view import KIND_SETTINGS, Setting, View


@dataclass(frozen=True)
class Edit:
    original: Series | None
    """None for an edit from a link, until a page has found the series that the link names."""
    edited: Series


@dataclass
class Held(Generic[Data]):
    """The visitor's data of one kind."""

    files: dict[str, Files[Data]] = field(default_factory=dict)
    """By source, such as upload or paste."""
    working: Files[Data] | None = None
    """The last upload that could be read."""
    waiting: tuple[Source, ...] = ()
    """Files that were dropped on another kind's page."""
    linked: Data | None = None
    last: tuple[str, Data] | None = None
    """The last data that could be shown, and its source. It stays up while newer files have a fault."""
    source: str = "upload"
    """For a kind that has no setting for its source."""


@dataclass(eq=False)
class Visit:
    view: View = field(default_factory=View)
    link_faults: list[str] = field(default_factory=list)
    kinds: dict[str, Held[Any]] = field(default_factory=dict)
    edit: Edit | None = None
    tokens: dict[object, dict[str, str]] = field(default_factory=dict)
    """For each parcel's identity, the query parameter that carries it."""
    receipts: list[Receipt] = field(default_factory=list)
    going_to: str | None = None
    """A callback cannot switch pages, so the next run does."""

    def held(self, kind: Kind[Data]) -> Held[Data]:
        return self.kinds.setdefault(kind.key, Held())

    def source(self, kind: AnyKind) -> str:
        own = KIND_SETTINGS.get(kind.key)
        return getattr(self.view, own.source) if own else self.held(kind).source

    def set_source(self, kind: AnyKind, source: str) -> None:
        self.held(kind).source = source
        if own := KIND_SETTINGS.get(kind.key):
            self.view = self.view.changed(**{own.source: source})

    def switch(self, kind: AnyKind, source: str) -> None:
        """To other data, leaving behind the settings that name things in the present data."""
        self.set_source(kind, source)
        own = KIND_SETTINGS.get(kind.key)
        self.view, self.link_faults = self.view.without("baseline", "rival", *own.names if own else ()), []

    def change(self, **settings: Setting) -> None:
        self.view, self.link_faults = self.view.changed(**settings), []


def current() -> Visit:
    visit: Visit = st.session_state["visit"]
    return visit
