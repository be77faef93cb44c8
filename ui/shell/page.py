"""One run of one page: what its body tells the frame about itself."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from streamlit.delta_generator import DeltaGenerator

from metrics.core.errors import Note, Option
from metrics.kind import AnyKind
from metrics.parcel import Parcel
from metrics.present.summary import Summary
from metrics.scores.sentences import Words
from ui.shell import show
from ui.shell.callbacks import button
from ui.shell.places import Place
from ui.shell.recipes import Recipe
from ui.shell.sources import OWN
from ui.shell.view import Setting, View
from ui.shell.visit import Visit


@dataclass(frozen=True)
class Screen:
    """What a page shows. Share and the report take this, and nothing else of the visitor's."""

    summary: Summary | None = None
    parcel: Parcel = field(default_factory=Parcel)
    """Their own data behind the summary, which a link must carry."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Settings that name things on this page, whichever data they came from."""
    carried: str = ""
    """Which of their own columns or texts go into a link or a report, in a sentence."""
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
    cures: dict[Option, tuple[str, Callable[[str], None]]] = field(default_factory=dict)
    """The options that one click can set here: a button's label, and what it does with the cure's value."""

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
        if self.visit.source(kind) not in set(OWN) - {"link"} or self.visit.held(kind).last is None:
            return False
        if self.place in self.visit.sampled:
            return False
        show.text(lack, "lead")
        button("Show a sample instead", self.visit.sampled.add, self.place)
        return True

    def notes(self, notes: Iterable[str], warnings: Iterable[str] = ()) -> None:
        """Any whose cure is one click away comes first, beside its button."""
        plain = dict.fromkeys(notes, "note") | dict.fromkeys(warnings, "warning")
        for option, (label, apply) in self.cures.items():
            if curable := {n: c.value for n in plain if isinstance(n, Note) for c in n.cures if c.option is option}:
                first, value = next(iter(curable.items()))
                del plain[first]
                show.curable(first, label, partial(apply, value))
        show.callout([note for note, kind in plain.items() if kind == "warning"], "warning")
        show.notes(note for note, kind in plain.items() if kind == "note")
