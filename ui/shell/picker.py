"""The sidebar in which a visitor chooses data of any kind, and the data that it leads to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Generic, NamedTuple

import streamlit as st

from metrics.catalogue import other_kind
from metrics.core.doubts import doubts_among
from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.core.notes import Fix
from metrics.core.text import counted, listing
from metrics.exploring.handing import is_handed
from metrics.kind import MAIN, Data, Files, Kind
from metrics.tables.source import Source
from ui.settings.common import LONGEST_WORDS
from ui.settings.fields import OWN
from ui.shell import controls, show
from ui.shell.asking import Unanswered, ask
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.places import Place
from ui.shell.uploads import outcome, uploader

_LISTED = 4
"""More files than this are folded away."""
_MOST_LISTED = 100


class Picked(NamedTuple, Generic[Data]):
    """The data that the sidebar leads to."""

    data: Data
    own: bool
    """Whether it is the visitor's, which a link's settings cannot make again."""


class Picker(ABC, Generic[Data]):
    """The sidebar for one kind of data. A kind says what its sources give, and this keeps the visitor's files."""

    kind: Kind[Data]
    sources: Mapping[str, str]
    """Each one's title."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.visit = page.visit
        self.kind_state = page.visit.kind_state(self.kind)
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
        """Draw the fields for what the visitor calls their data."""
        binding = controls.setting("title", self.page.title, titled=self.page.place.kind)
        st.text_input("Title", max_chars=LONGEST_WORDS, placeholder="Our new model", **binding)

    def control(self, choice: Fix) -> None:
        """Draw the field for one of a doubt's choices that needs a value."""

    def answer(self, file: str, choice: Fix) -> None:
        """Settle a doubt about one of the files on screen, or act on a note about it."""
        source = self.visit.source(self.kind)
        files = self.kind_state.files.get(source)
        if files:
            self.kind_state.files[source] = files.answered(file, choice)
            self.visit.change()

    def forget(self, data: Data) -> None:
        """Drop whatever else the visit holds of data that is being removed."""

    def receive(self, sources: tuple[Source, ...]) -> None:
        """Take files that were dropped, in place of those before."""
        self.load("upload", self.kind.files().adding(MAIN, sources))

    def load(self, source: str, files: Files[Data]) -> None:
        self.switch(source)
        self.visit.load(self.kind, source, files)

    def switch(self, source: str) -> None:
        self.visit.switch(self.kind, source)

    def read(self, files: Files[Data]) -> Data | InputError:
        """The files' data, or what is wrong with them, with a spinner meanwhile."""
        with self.page.messages, st.spinner("Reading", show_time=True):
            return outcome(self.kind, files)

    def loaded(self, source: str, result: Data | InputError) -> None:
        """Draw each of a source's files, with its role and a button that removes it."""
        files = self.kind_state.files[source]
        data = None if isinstance(result, InputError) else result
        fold = st.expander(counted(len(files.all), "file")) if len(files.all) > _LISTED else nullcontext()
        with fold, st.container(key="files"):
            for file in files.all[:_MOST_LISTED]:
                with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall"):
                    show.named(file.name, files.role(file, data))
                    button("Remove", self._remove, source, file, key=f"remove_{file.serial}", type="tertiary")
            if len(files.all) > 1:
                button("Remove all", self._remove, source, *files.all, type="tertiary")
        replaced = self.kind_state.replaced
        if replaced:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xxsmall"):
                show.text(f"This replaced {listing((file.name for file in replaced), most=3)}.", "small")
                if source == "upload":
                    button("Keep both", self._keep_both, type="tertiary")

    def why_apart(self, files: Files[Data], both: Files[Data]) -> str:
        """Why the files that were replaced cannot be used beside these, if that is so."""
        return ""

    def _keep_both(self) -> None:
        files = self.kind_state.files.get("upload")
        if not files:
            return
        both = self.kind.files({**files.sources, MAIN: self.kind_state.replaced}).adding(MAIN, files.of(MAIN))
        why_not = self.why_apart(files, both)
        if why_not:
            self.visit.link_faults = [why_not]
        else:
            self.load("upload", both)

    def _remove(self, source: str, *gone: Source) -> None:
        kind_state = self.kind_state
        files = kind_state.files.pop(source, self.kind.files()).without(*gone)
        if kind_state.last and kind_state.last[0] == source:
            self.forget(kind_state.last[1])
        kind_state.working = None
        kind_state.last = None
        kind_state.replaced = ()
        if files.all:
            kind_state.files[source] = files
            self.switch(source)
        else:
            self.switch(next(iter(self.sources)))

    def uploader(self, label: str, folder: bool = False, name: str = "") -> None:
        """Draw an uploader for any files. Those of another kind take the visitor to that kind's page."""

        def drop(sources: tuple[Source, ...]) -> None:
            other = other_kind(sources, self.kind, Limits.of_app())
            if other:
                self.visit.kind_state(other).waiting = sources
                self.visit.going_to = Place.of(other.page, {})
            else:
                self.receive(sources)

        if folder:
            uploader(label, name or "folder", drop, several="directory")
        else:
            uploader(label, name or self.kind.key, drop, several=True)

    def _would_pass_for_the_refused(self, source: str) -> bool:
        """Whether the data that was last shown has the name of the latest file, which could not be read."""
        last = self.kind_state.last
        files = self.kind_state.files.get(source)
        if last is None or last[0] != source or files is None or not files.all:
            return False
        return max(files.all, key=lambda file: file.serial).name in last[1].name

    def _choose_source(self, source: str) -> None:
        titles = dict(self.sources)
        if not self.kind_state.linked:
            titles.pop("link", None)
        elif is_handed():
            titles["link"] = "From Python"
        binding = controls.bind(f"source_{self.kind.key}", source, self.switch)
        controls.select("Source", titles, binding, label_visibility="collapsed")

    def _data_of(self, source: str) -> Data | None:
        """Draw a source's controls, and return its data. A fault goes to the top of the page."""
        if source == "link":
            return self.kind_state.linked
        try:
            return self.given(source)
        except InputError as error:
            with self.page.messages:
                show.callout(error.note, "error")
            return None

    def pick(self) -> Picked[Data]:
        """Draw the sidebar, and return the chosen data; or, while that cannot be read, the last that could.

        If the data is in doubt, this draws the question and raises ``Unanswered``.
        """
        kind_state = self.kind_state
        waiting = kind_state.waiting
        if waiting:
            kind_state.waiting = ()
            self.receive(waiting)
        source = self.visit.source(self.kind)
        doubts = []
        with st.sidebar:
            st.header("Data", anchor=False)
            self._choose_source(source)
            with st.container():
                chosen = self._data_of(source)
            if chosen is not None:
                doubts = doubts_among(self.kind.notes(chosen))
                kind_state.last = None if doubts else (source, chosen)
                self.page.answer = self.answer if source in kind_state.files else None
            elif self._would_pass_for_the_refused(source):
                kind_state.last = None
            shown_source, shown = kind_state.last or ("", self.opening())
            self.more(shown if chosen is None else chosen)
            with st.expander("Your own words"):
                self.own_words()
        if doubts:
            ask(doubts, self.answer, self.control)
        if doubts or self.is_asking:
            raise Unanswered
        if chosen is None:
            with self.page.messages:
                show.text(f"Meanwhile, this page shows: {shown.name}.", "small")
        return Picked(shown, shown_source in OWN)
