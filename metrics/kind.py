"""What a kind of data declares. The uploader, Share, the report and the command know no more of it than this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Protocol, Self, TypeVar

from .core.arrays import Json
from .core.doubts import Doubt, ask
from .core.limits import Limits
from .core.notes import Fix, Option
from .packing import PayloadReader, PayloadWriter
from .present.summary import Summary
from .tables.source import Source


class Named(Protocol):
    """Any kind's data. All that is known of it is its name."""

    @property
    def name(self) -> str: ...


Data = TypeVar("Data", bound=Named)
Admit = Callable[[Named, float], object]
"""Called with a value that is to be kept, and its size in bytes. It may refuse."""
MAIN = "main"
"""The role of files that were given without one."""


@dataclass(frozen=True, eq=False)
class Files(ABC, Generic[Data]):
    """Files by their role. A subclass adds what a user can say about them, and reads them."""

    sources: Mapping[str, tuple[Source, ...]] = field(default_factory=dict)
    encoding: str | None = None
    answers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, kw_only=True)
    """By a file's name: the options that hold for it alone, since an answer to a doubt belongs to one file."""

    def of(self, role: str) -> tuple[Source, ...]:
        return self.sources.get(role, ())

    @property
    def all(self) -> list[Source]:
        return [source for sources in self.sources.values() for source in sources]

    def without(self, *gone: Source) -> Self:
        """The other files, with nothing said about them but their own answers."""
        sources = {role: tuple(one for one in self.of(role) if one not in gone) for role in self.sources}
        answers = {file: own for file, own in self.answers.items() if not any(one.name in file for one in gone)}
        return type(self)(sources, self.encoding, answers=answers)

    def with_options(self, file: str, **options: Any) -> Self:
        """With these options set for one file."""
        return replace(self, answers={**self.answers, file: {**self.answers.get(file, {}), **options}})

    def answered(self, file: str, choice: Fix) -> Self:
        """With one of a doubt's choices made for that file. A kind that raises no doubts needs no answers."""
        raise NotImplementedError

    def adding(self, role: str, new: Sequence[Source]) -> Self:
        """With more files in this role. A second file of a name is numbered, unless it is the very same file."""
        held = {source.name: source for source in self.all}
        added = []
        for source in new:
            start, dot, suffix = source.name.partition(".")
            name = source.name
            number = 1
            while name in held and held[name].data != source.data:
                number += 1
                name = f"{start} ({number}){dot}{suffix}"
            if name in held:
                continue
            if name != source.name:
                source = Source(name, source.data)
            held[name] = source
            added.append(source)
        return type(self)({**self.sources, role: (*self.of(role), *added)}, self.encoding, answers=self.answers)

    def role(self, source: Source, data: Data | None) -> str:
        """What the file turned out to hold, in a few words."""
        return ""

    @abstractmethod
    def read(self, limits: Limits, admit: Admit | None = None) -> Data:
        """The data that the files hold."""


@dataclass(frozen=True)
class Kind(Generic[Data]):
    """One kind of data: its names, and the functions that recognise, read, summarise and share it."""

    key: str
    holds: str
    shares: str
    """What its files hold, and what a link carries of that, in a few words."""
    page: str
    command: str
    recognises: Callable[[Source, Limits], bool]
    """Whether a file is surely this kind's, and of no use to another. It reads only the start."""
    files: type[Files[Data]]
    summarise: Callable[[Data], Summary]
    pack: Callable[[PayloadWriter, Data], Json]
    unpack: Callable[[PayloadReader, Json], Data]
    weigh: Callable[[Data], float]
    """Bytes, with room for the results that will be kept on the data."""
    format: int = 1
    """The first version of a link's data that can hold it."""
    format_of: Callable[[Data], int] | None = None
    """Where some of its data needs a later one."""
    notes: Callable[[Data], Iterable[str]] = lambda data: ()
    """What its reader found. Any doubt among these must be answered before the data is scored."""

    def read_or_ask(self, files: Files[Data], limits: Limits, headline: Callable[[Data], str]) -> Data:
        """The data, unless there is a doubt about it. ``headline`` then gives the number that each choice leads to."""

        def headline_with(doubt: Doubt, choice: Fix) -> str:
            file = "" if choice.option is Option.AS_IS else doubt.file  # that option holds for all the files
            return headline(files.answered(file, choice).read(limits))

        data = files.read(limits)
        ask(self.notes(data), headline_with)
        return data


AnyKind = Kind[Any]
