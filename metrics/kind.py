"""What a kind of data declares. The uploader, Share, the report and the command know no more of it than this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, Self, TypeVar

from .core.arrays import Json
from .core.limits import Limits
from .packing import Reader, Writer
from .present.summary import Summary
from .tables.source import Source


class Named(Protocol):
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

    def of(self, role: str) -> tuple[Source, ...]:
        return self.sources.get(role, ())

    @property
    def all(self) -> list[Source]:
        return [source for sources in self.sources.values() for source in sources]

    def without(self, *gone: Source) -> Self:
        """The other files, with nothing said about them yet."""
        return type(self)(
            {role: tuple(one for one in self.of(role) if one not in gone) for role in self.sources}, self.encoding
        )

    def adding(self, role: str, new: Sequence[Source]) -> Self:
        """A second file of a name is numbered, unless it is the very same file."""
        added: list[Source] = []
        for source in new:
            held, name, number = {one.name: one for one in (*self.all, *added)}, source.name, 1
            while name in held and held[name].data != source.data:
                start, dot, suffix = source.name.partition(".")
                name = f"{start} ({(number := number + 1)}){dot}{suffix}"
            added += [] if name in held else [source if number == 1 else Source(name, source.data)]
        return type(self)({**self.sources, role: (*self.of(role), *added)}, self.encoding)

    def role(self, source: Source, data: Data | None) -> str:
        """What the file turned out to hold, in a few words."""
        return ""

    @abstractmethod
    def read(self, limits: Limits, admit: Admit | None = None) -> Data: ...


@dataclass(frozen=True)
class Kind(Generic[Data]):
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
    pack: Callable[[Writer, Data], Json]
    unpack: Callable[[Reader, Json], Data]
    weigh: Callable[[Data], float]
    """Bytes, with room for the results that will be kept on the data."""
    format: int = 1
    """The first version of a link's data that can hold it."""
    format_of: Callable[[Data], int] | None = None
    """Where some of its data needs a later one."""


AnyKind = Kind[Any]
