"""The sidebar in which a visitor chooses data of any kind, and the data that it leads to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Generic, NamedTuple

import streamlit as st

from metrics.catalogue import other_kind
from metrics.core.doubts import doubts_among
from metrics.core.errors import Fix, InputError, counted, listing
from metrics.core.limits import Limits
from metrics.exploring.handing import is_handed
from metrics.kind import MAIN, Data, Files, Kind
from metrics.tables.source import Source
from ui.shell import controls, show
from ui.shell.asking import Unanswered, ask
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.places import Place
from ui.shell.sources import OWN
from ui.shell.uploads import outcome, uploader
from ui.shell.view import LONGEST_WORDS

_LISTED, _MOST_LISTED = 4, 100


class Picked(NamedTuple, Generic[Data]):
    data: Data
    own: bool
    """Whether it is the visitor's, which a link's settings cannot make again."""


class Picker(ABC, Generic[Data]):
    kind: Kind[Data]
    sources: Mapping[str, str]
    """Each one's title."""

    def __init__(self, page: Page) -> None:
        self.page, self.visit, self.kind_state = page, page.visit, page.visit.kind_state(self.kind)
        self.is_asking = False
        """Set by ``given``, if it has drawn a question of its own in place of any data."""

    @abstractmethod
    def given(self, source: str) -> Data | None:
        """Draw the controls of any source but a link, and give its data if it has some."""

    @abstractmethod
    def opening(self) -> Data:
        """What is shown while nothing else can be."""

    @abstractmethod
    def more(self, data: Data) -> None:
        """Draw the uploaders, and any options."""

    def own_words(self) -> None:
        binding = controls.setting("title", self.page.title, titled=self.page.place.kind)
        st.text_input("Title", max_chars=LONGEST_WORDS, placeholder="Our new model", **binding)

    def control(self, choice: Fix) -> None:
        """Draw the field for one of a doubt's choices that needs a value."""

    def answer(self, file: str, choice: Fix) -> None:
        """Settle a doubt about one of the files on screen, or act on a note about it."""
        source = self.visit.source(self.kind)
        if files := self.kind_state.files.get(source):
            self.kind_state.files[source] = files.answered(file, choice)
            self.visit.change()

    def forget(self, data: Data) -> None:
        """Drop whatever else the visit holds of data that is being removed."""

    def receive(self, sources: tuple[Source, ...]) -> None:
        self.load("upload", self.kind.files().adding(MAIN, sources))

    def load(self, source: str, files: Files[Data]) -> None:
        self.switch(source)
        self.visit.load(self.kind, source, files)

    def switch(self, source: str) -> None:
        self.visit.switch(self.kind, source)

    def read(self, files: Files[Data]) -> Data | InputError:
        with self.page.messages, st.spinner("Reading", show_time=True):
            return outcome(self.kind, files)

    def loaded(self, source: str, result: Data | InputError) -> None:
        """Each of a source's files, with its role and a button that removes it."""
        files = self.kind_state.files[source]
        data, many = None if isinstance(result, InputError) else result, len(files.all) > _LISTED
        with st.expander(counted(len(files.all), "file")) if many else nullcontext(), st.container(key="files"):
            for file in files.all[:_MOST_LISTED]:
                with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall"):
                    show.named(file.name, files.role(file, data))
                    button("Remove", self._remove, source, file, key=f"remove_{file.serial}", type="tertiary")
            if len(files.all) > 1:
                button("Remove all", self._remove, source, *files.all, type="tertiary")
        if replaced := self.kind_state.replaced:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall"):
                show.text(f"This replaced {listing((file.name for file in replaced), most=3)}.", "small")
                if source == "upload":
                    button("Keep both", self._keep_both, type="tertiary")

    def why_apart(self, files: Files[Data], both: Files[Data]) -> str:
        """Why the files that were replaced cannot be used beside these, if that is so."""
        return ""

    def _keep_both(self) -> None:
        if files := self.kind_state.files.get("upload"):
            both = self.kind.files({**files.sources, MAIN: self.kind_state.replaced}).adding(MAIN, files.of(MAIN))
            if why := self.why_apart(files, both):
                self.visit.link_faults = [why]
            else:
                self.load("upload", both)

    def _remove(self, source: str, *gone: Source) -> None:
        kind_state, files = self.kind_state, self.kind_state.files.pop(source, self.kind.files()).without(*gone)
        if kind_state.last and kind_state.last[0] == source:
            self.forget(kind_state.last[1])
        kind_state.working, kind_state.last, kind_state.replaced = None, None, ()
        if files.all:
            kind_state.files[source] = files
        self.switch(source if files.all else next(iter(self.sources)))

    def uploader(self, label: str, folder: bool = False, name: str = "") -> None:
        """Files of another kind take the visitor to that kind's page."""

        def drop(sources: tuple[Source, ...]) -> None:
            if other := other_kind(sources, self.kind, Limits.of_app()):
                self.visit.kind_state(other).waiting, self.visit.going_to = sources, Place.of(other.page, {})
            else:
                self.receive(sources)

        uploader(label, name or ("folder" if folder else self.kind.key), drop, "directory" if folder else True)

    def _would_pass_for_the_refused(self, source: str) -> bool:
        """Whether the data that was last shown has the name of the latest file, which could not be read."""
        last, files = self.kind_state.last, self.kind_state.files.get(source)
        if last is None or last[0] != source or files is None or not files.all:
            return False
        return max(files.all, key=lambda file: file.serial).name in last[1].name

    def pick(self) -> Picked[Data]:
        kind_state, found = self.kind_state, None
        if waiting := kind_state.waiting:
            kind_state.waiting = ()
            self.receive(waiting)
        source = self.visit.source(self.kind)
        with st.sidebar:
            st.header("Data", anchor=False)
            titles = {key: title for key, title in self.sources.items() if key != "link" or kind_state.linked}
            titles |= {"link": "From Python"} if kind_state.linked and is_handed() else {}
            binding = controls.bind(f"source_{self.kind.key}", source, self.switch)
            controls.select("Source", titles, binding, label_visibility="collapsed")
            with st.container():
                try:
                    found = kind_state.linked if source == "link" else self.given(source)
                except InputError as error:
                    with self.page.messages:
                        show.callout(error.note, "error")
            doubts = [] if found is None else doubts_among(self.kind.notes(found))
            if found is None and self._would_pass_for_the_refused(source):
                kind_state.last = None
            if found is not None:
                kind_state.last = None if doubts else (source, found)
                self.page.answer = self.answer if source in kind_state.files else None
            source, data = kind_state.last or ("", self.opening())
            self.more(found if found is not None else data)
            with st.expander("Your own words"):
                self.own_words()
        if doubts:
            ask(doubts, self.answer, self.control)
        if doubts or self.is_asking:
            raise Unanswered
        if found is None:
            with self.page.messages:
                show.text(f"Meanwhile, this page shows: {data.name}.", "small")
        return Picked(data, source in OWN)
