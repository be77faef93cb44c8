"""The sidebar in which a visitor chooses data of any kind, and the data that it leads to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, NamedTuple

import streamlit as st

from metrics.catalogue import other_kind
from metrics.core.errors import InputError, counted, listing
from metrics.core.limits import Limits
from metrics.kind import MAIN, Data, Files, Kind
from metrics.tables.source import Source
from ui.shell import controls, show
from ui.shell.page import Page
from ui.shell.uploads import outcome, uploader
from ui.shell.view import OWN


class Picked(NamedTuple, Generic[Data]):
    data: Data
    own: bool
    """Whether it is the visitor's, which a link's settings cannot make again."""


class Picker(ABC, Generic[Data]):
    kind: Kind[Data]
    sources: Mapping[str, str]
    """Each one's title."""

    def __init__(self, page: Page) -> None:
        self.page, self.visit, self.held = page, page.visit, page.visit.held(self.kind)

    @abstractmethod
    def given(self, source: str) -> Data | None:
        """Draw the controls of any source but a link, and give its data if it has some."""

    @abstractmethod
    def opening(self) -> Data:
        """What is shown while nothing else can be."""

    @abstractmethod
    def more(self, data: Data) -> None:
        """Draw the uploaders, and any options."""

    def receive(self, sources: tuple[Source, ...]) -> None:
        self.held.files["upload"] = self.kind.files({MAIN: sources})
        self.switch("upload")

    def switch(self, source: str) -> None:
        self.visit.switch(self.kind, source)

    def read(self, files: Files[Data]) -> Data | InputError:
        with self.page.messages, st.spinner("Reading", show_time=True):
            return outcome(self.kind, files)

    def loaded(self, source: str) -> None:
        """The names of a source's files, and a button that removes them."""

        def remove() -> None:
            self.held.files.pop(source, None)
            self.held.working = self.held.last = None
            self.switch(next(iter(self.sources)))

        if files := self.held.files[source].all if source in self.held.files else ():
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                show.text(f"{counted(len(files), 'file')}: {listing((file.name for file in files), most=4)}", "small")
                st.button("Remove", key=f"remove_{self.kind.key}", on_click=remove, type="tertiary")

    def uploader(self, label: str) -> None:
        """Files of another kind take the visitor to that kind's page."""

        def drop(sources: tuple[Source, ...]) -> None:
            if other := other_kind(sources, self.kind, Limits.of_app()):
                self.visit.held(other).waiting, self.visit.going_to = sources, other.page
            else:
                self.receive(sources)

        uploader(label, self.kind.key, drop, several=True)

    def pick(self) -> Picked[Data]:
        held, found = self.held, None
        if waiting := held.waiting:
            held.waiting = ()
            self.receive(waiting)
        source = self.visit.source(self.kind)
        with st.sidebar:
            st.header("Data", anchor=False)
            titles = {key: title for key, title in self.sources.items() if key != "link" or held.linked}
            tie = controls.held(f"source_{self.kind.key}", source, self.switch)
            controls.select("Source", titles, tie, label_visibility="collapsed")
            with st.container():
                try:
                    found = held.linked if source == "link" else self.given(source)
                except InputError as error:
                    with self.page.messages:
                        show.callout(error.note, "error")
            held.last = held.last if found is None else (source, found)
            source, data = held.last or ("", self.opening())
            self.more(data)
        if found is None:
            with self.page.messages:
                show.text(f"Meanwhile, this page shows: {data.name}.", "small")
        return Picked(data, source in OWN)
