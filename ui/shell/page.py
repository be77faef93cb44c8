"""One run of one page: what its body tells the frame about itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.doubts import AppliedNote
from metrics.core.errors import Fix, Note, Option
from metrics.kind import AnyKind
from metrics.present.summary import Block, Summary
from metrics.scores.sentences import Words
from metrics.share_payload import SharePayload
from ui.shell import show
from ui.shell.callbacks import button
from ui.shell.places import Place
from ui.shell.recipes import Recipe
from ui.shell.sources import OWN
from ui.shell.view import Setting, View
from ui.shell.visit import Visit

_BUTTONS = {Option.PAIR: "Pair them", Option.LOWER_IS_BETTER: "Lower is better"}
"""For the cures of plain notes that one click can apply."""


@dataclass(frozen=True)
class Screen:
    """What a page shows. Share and the report take this, and nothing else of the visitor's."""

    summary: Summary | None = None
    payload: SharePayload = field(default_factory=SharePayload)
    """Their own data behind the summary, which a link must carry."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Settings that name things on this page, whichever data they came from."""
    carried: str = ""
    """Which of their own columns or texts go into a link or a report, in a sentence."""
    answers: tuple[Block, ...] = ()
    """What the page says beyond its summary, such as the answer to a number that was typed. A report starts so."""
    has_texts: bool = False
    """Whether there are texts, which the summary and the parcel hold only if the visitor has ticked them."""


@dataclass
class Page:
    place: Place
    visit: Visit
    messages: DeltaGenerator
    """The place above the title for faults and their cures."""
    screen: Screen = field(default_factory=Screen)
    recipe: Callable[[], Recipe] | None = None
    """Made only when it is asked for."""
    answer: Callable[[str, Fix], None] | None = None
    """Applies a cure to one of the visitor's files, if the page shows those."""
    is_asking: bool = False
    """Whether it shows a question about their files, and so has nothing to share or present."""

    @property
    def slug(self) -> str:
        return self.place.slug

    @property
    def view(self) -> View:
        return self.visit.view

    @property
    def title(self) -> str:
        """The visitor's, if it is for the data on this page."""
        is_theirs = self.view.titled in ("", self.place.kind) and self.place not in self.visit.sampled
        return self.view.title if is_theirs else ""

    @property
    def has_own_words(self) -> bool:
        """What rows and positives are called is for the visitor's scores, and not for a sample that stands in."""
        return self.place.kind == "scores" and self.place not in self.visit.sampled

    @property
    def words(self) -> Words:
        return self.view.words if self.has_own_words else Words()

    def go(self, slug: str, **settings: Setting) -> None:
        """For a callback: to another question about the same kind."""
        self.visit.change(**settings)
        self.visit.going_to = self.place._replace(slug=slug)

    def overrule(self, view: View, why: str) -> None:
        """Go on with other settings than those asked for, and say so."""
        if self.visit.overruled.get(why) != self.place:
            with self.messages:
                show.callout(why, "warning")
        self.visit.view, self.visit.overruled[why] = view, self.place

    def offers_sample(self, kind: AnyKind, lack: str) -> bool:
        """A sample never takes the place of a visitor's own data unasked. Whether it is only offered, so far."""
        if self.visit.source(kind) not in set(OWN) - {"link"} or self.visit.kind_state(kind).last is None:
            return False
        if self.place in self.visit.sampled:
            return False
        show.text(lack, "lead")
        button("Show a sample instead", self.visit.sampled.add, self.place)
        return True

    def notes(self, notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
        """Any that one click can undo or cure comes first, beside its button."""
        kinds = dict.fromkeys(notes, "note") | dict.fromkeys(warnings, "warning")
        actions = {note: action for note in kinds if (action := self._action(note))}
        if applied := [note for note in actions if isinstance(note, AppliedNote)]:
            with st.container(horizontal=True, gap="xsmall"):
                for place, done in enumerate(applied):
                    show.undoable(done.fact, actions[done], f"undo_note_{place}")
        for place, (note, action) in enumerate(actions.items()):
            if isinstance(note, Note) and not isinstance(note, AppliedNote):
                show.fixable(note, _BUTTONS[note.fixes[0].option], action, f"cure_note_{place}")
        show.callout([note for note, kind in kinds.items() if kind == "warning" and note not in actions], "warning")
        show.notes(note for note, kind in kinds.items() if kind == "note" and note not in actions)

    def _action(self, note: str) -> Callable[[], None] | None:
        """What a button beside this note would do, if it has one."""
        if self.answer is None or not isinstance(note, Note) or not note.fixes or not note.fixes[0].is_complete:
            return None
        has_a_button = isinstance(note, AppliedNote) or note.fixes[0].option in _BUTTONS
        return partial(self.answer, note.file, note.fixes[0]) if has_a_button else None
