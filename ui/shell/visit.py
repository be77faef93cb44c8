"""All that the app holds for one visitor. It lives in their session, so it survives page switches."""

import secrets
import threading
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic

import streamlit as st

from metrics.core.series import Series
from metrics.kind import AnyKind, Data, Files, Kind
from metrics.tables.source import Source
from ui.settings.common import OWN_WORDS
from ui.settings.fields import OWN, Setting
from ui.settings.view import KIND_SETTINGS, View
from ui.share.store import Receipt
from ui.shell.jobs import Job
from ui.shell.places import Place


@dataclass
class KindState(Generic[Data]):
    """The visitor's data of one kind."""

    files: dict[str, Files[Data]] = field(default_factory=dict)
    """By source, such as upload or paste."""
    working: Files[Data] | None = None
    """The last upload that could be read."""
    replaced: tuple[Source, ...] = ()
    """What the last upload took the place of, so that the visitor is told, and can keep both."""
    waiting: tuple[Source, ...] = ()
    """Files that were dropped on another kind's page."""
    linked: Data | None = None
    stored_id: str = ""
    """Where ``linked`` came from the store: its id there."""
    last: tuple[str, Data] | None = None
    """The last data that could be shown, and its source. It stays up while newer files have a fault."""
    source: str = "upload"
    """For a kind that has no setting for its source."""
    work: Mapping[Hashable, tuple[Any, ...]] = field(default_factory=dict)
    """What the visitor has added by hand, such as judgments, by its data. It is replaced, and never changed."""


@dataclass(eq=False)
class Visit:
    """One visitor's settings and data. Widgets only show what is here, so nothing is lost when one leaves the page."""

    view: View = field(default_factory=View)
    link_faults: list[str] = field(default_factory=list)
    kinds: dict[str, KindState[Any]] = field(default_factory=dict)
    edits: dict[int, list[Series]] = field(default_factory=dict)
    """For the content of each series that was edited by hand: its versions, the latest last."""
    linked_edit: Series | None = None
    """The edited rows that a link of format 1 or 2 holds beside its data, until a page has applied them."""
    tokens: dict[object, dict[str, str]] = field(default_factory=dict)
    """For each payload's identity, the query parameter that carries it."""
    receipts: list[Receipt] = field(default_factory=list)
    going_to: Place | None = None
    """A callback cannot switch pages, so the next run does."""
    sampled: set[Place] = field(default_factory=set)
    """Where the visitor asked for a sample, because their own data lacks what the page needs."""
    overruled: dict[str, Place] = field(default_factory=dict)
    """Why a page could not use a setting. It stays there until the next change, since a page may rerun by itself."""
    shares_texts: bool = False
    wants_uploader: bool = False
    address: dict[str, str] = field(default_factory=dict)
    key: str = field(default_factory=lambda: secrets.token_hex(16))
    owner: str = field(default_factory=lambda: secrets.token_hex(16))
    """Whoever has these can resume the visit, and delete what it stored."""
    renewals: Counter[str] = field(default_factory=Counter)
    """How often each group of widgets has been replaced. It is part of their keys."""
    callbacks: list[object] = field(default_factory=list)
    actions: int = 0
    """How many times the visitor has used a widget."""
    job: Job | None = None
    waiting: bool = False
    reading: threading.Lock = field(default_factory=threading.Lock)
    """Held while a file is read, so that one visitor reads one at a time."""

    @property
    def has_own_data(self) -> bool:
        return bool(self.edits) or any(kind_state.files or kind_state.linked for kind_state in self.kinds.values())

    @property
    def private_settings(self) -> list[str]:
        """The settings that stay out of the address until the visitor shares a link."""
        own = [settings for settings in KIND_SETTINGS.values() if getattr(self.view, settings.source) in OWN]
        names = [name for settings in own for name in settings.names]
        if self.has_own_data:
            names += ["baseline", "rival", "pin", "pin_from", *OWN_WORDS]
        return ["having", *names]

    def successor(self) -> "Visit":
        """The same data and settings, for a new session to change as it likes."""
        return Visit(
            view=self.view,
            kinds={key: replace(kind_state, files=dict(kind_state.files)) for key, kind_state in self.kinds.items()},
            edits={key: list(versions) for key, versions in self.edits.items()},
            tokens=dict(self.tokens),
            receipts=list(self.receipts),
            sampled=set(self.sampled),
            shares_texts=self.shares_texts,
            address=self.address,
            owner=self.owner,
        )

    def clear(self) -> None:
        """Let go of all the data."""
        self.kinds = {}
        self.edits = {}
        self.callbacks = []
        if self.job:
            self.job.drop()

    def kind_state(self, kind: Kind[Data]) -> KindState[Data]:
        return self.kinds.setdefault(kind.key, KindState())

    def source(self, kind: AnyKind) -> str:
        """Where the kind's data comes from now, such as upload or a sample's key."""
        own = KIND_SETTINGS.get(kind.key)
        return getattr(self.view, own.source) if own else self.kind_state(kind).source

    def set_source(self, kind: AnyKind, source: str) -> None:
        self.kind_state(kind).source = source
        own = KIND_SETTINGS.get(kind.key)
        if own:
            self.view = self.view.changed(**{own.source: source})

    def switch(self, kind: AnyKind, source: str) -> None:
        """Go to other data, leaving behind the settings that name things in the present data."""
        self.set_source(kind, source)
        self.renewals["data"] += 1
        self.sampled.clear()
        self.overruled.clear()
        self.shares_texts = False
        self.wants_uploader = False
        self.link_faults = []
        self.view = self.view.without("baseline", "rival", "in_sample", "against_leader")
        if kind.key in KIND_SETTINGS:
            self.view = self.view.without(*KIND_SETTINGS[kind.key].names)

    def load(self, kind: Kind[Data], source: str, files: Files[Data]) -> None:
        """Make these the files of a source, and go to it."""
        kind_state = self.kind_state(kind)
        before = kind_state.files[source].all if source in kind_state.files else []
        # Without the tables that were read from them, which are several times as large.
        kind_state.replaced = tuple(
            Source(old.name, old.data) for old in before if all(old.data != new.data for new in files.all)
        )
        kind_state.files[source] = files
        self.switch(kind, source)

    def change(self, **settings: Setting) -> None:
        """Change settings, as the visitor has asked. Messages about the earlier ones go."""
        if "pin" in settings:  # one that is moved or taken away no longer comes from a rule
            settings = {"pin_from": ""} | settings
        self.view = self.view.changed(**settings)
        self.link_faults = []
        self.overruled = {}


def current() -> Visit:
    """The visit of the session that is being drawn."""
    visit: Visit = st.session_state["visit"]
    return visit
