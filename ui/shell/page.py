"""One run of one page: what its body tells the frame about itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.doubts import AppliedNote
from metrics.core.notes import Fix, Note, Option
from metrics.kind import AnyKind
from metrics.present.blocks import Block
from metrics.present.summary import Summary
from metrics.share_payload import SharePayload
from ui.settings.fields import OWN, Setting
from ui.settings.view import View
from ui.shell import show
from ui.shell.callbacks import button
from ui.shell.places import Place
from ui.shell.recipes import Recipe
from ui.shell.visit import Visit

_BUTTONS = {Option.PAIR: "Pair them", Option.LOWER_IS_BETTER: "Lower is better"}
"""For the fixes of plain notes that one click can apply."""


@dataclass(frozen=True)
class Screen:
    """What a page shows. Share and the report take this, and nothing else of the visitor's."""

    summary: Summary | None = None
    payload: SharePayload = field(default_factory=SharePayload)
    """Their own data behind the summary, which a link must carry."""
    names: Mapping[str, Setting] = field(default_factory=dict)
    """Settings that name things on this page, whichever data they came from."""
    carried: str = ""
    """Which of their own columns or texts go into a link or a report, in a sentence."""
    answers: Mapping[str, Sequence[Block]] = field(default_factory=dict)
    """What the page says in the summary's slots, such as the answer to a number that was typed. A report has it too."""
    has_texts: bool = False
    """Whether there are texts, which the summary and the payload hold only if the visitor has ticked them."""


@dataclass
class Page:
    """One run of one page. Its body fills in ``screen`` and ``recipe``, which the frame's Share button uses."""

    place: Place
    visit: Visit
    messages: DeltaGenerator
    """The place above the title for faults and their fixes."""
    screen: Screen = field(default_factory=Screen)
    recipe: Callable[[], Recipe] | None = None
    """Made only when it is asked for."""
    answer: Callable[[str, Fix], None] | None = None
    """Applies a fix to one of the visitor's files, if the page shows those."""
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
        """The title that the visitor typed, if it is for the data on this page."""
        is_theirs = self.view.titled in ("", self.place.kind) and self.place not in self.visit.sampled
        return self.view.title if is_theirs else ""

    @property
    def has_own_words(self) -> bool:
        """Whether the visitor's words for rows and positives apply: to their scores, not a sample that stands in."""
        return self.place.kind == "scores" and self.place not in self.visit.sampled

    def go(self, slug: str, **settings: Setting) -> None:
        """For a callback: change some settings, and go to another question about the same kind."""
        self.visit.change(**settings)
        self.visit.going_to = self.place._replace(slug=slug)

    def overrule(self, view: View, why: str) -> None:
        """Go on with other settings than those asked for, and say so."""
        if self.visit.overruled.get(why) != self.place:
            with self.messages:
                show.callout(why, "warning")
        self.visit.view = view
        self.visit.overruled[why] = self.place

    def pass_on(self, slot: str, blocks: Sequence[Block]) -> None:
        """Give a report what the page has shown in one of the summary's slots."""
        self.screen = replace(self.screen, answers={**self.screen.answers, slot: blocks})

    def offers_sample(self, kind: AnyKind, lack: str) -> bool:
        """Offer a sample where the visitor's own data lacks something. Returns whether the offer is still open.

        A sample never takes the place of their data unasked.
        """
        if self.visit.source(kind) not in set(OWN) - {"link"} or self.visit.kind_state(kind).last is None:
            return False
        if self.place in self.visit.sampled:
            return False
        show.text(lack, "lead")
        button("Show a sample instead", self.visit.sampled.add, self.place)
        return True

    def notes(self, notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
        """Draw notes and warnings. Any that one click can undo or fix comes first, beside its button."""
        kinds = dict.fromkeys(notes, "note") | dict.fromkeys(warnings, "warning")
        actions = {}
        for note in kinds:
            action = self._action(note)
            if action is not None:
                actions[note] = action
        applied = [note for note in actions if isinstance(note, AppliedNote)]
        if applied:
            with st.container(horizontal=True, gap="xsmall"):
                for place, done in enumerate(applied):
                    show.undoable(done.fact, actions[done], f"undo_note_{place}")
        for place, (note, action) in enumerate(actions.items()):
            if isinstance(note, Note) and not isinstance(note, AppliedNote):
                show.fixable(note, _BUTTONS[note.fixes[0].option], action, f"fix_note_{place}")
        others = [note for note in kinds if note not in actions]
        show.callout([note for note in others if kinds[note] == "warning"], "warning")
        show.notes(note for note in others if kinds[note] == "note")

    def _action(self, note: str) -> Callable[[], None] | None:
        """What a button beside this note would do, if it has one."""
        if self.answer is None or not isinstance(note, Note) or not note.fixes:
            return None
        fix = note.fixes[0]
        if fix.is_complete and (isinstance(note, AppliedNote) or fix.option in _BUTTONS):
            return partial(self.answer, note.file, fix)
        return None
