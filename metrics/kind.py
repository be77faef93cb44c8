"""What a kind of data declares. The uploader, Share, the report and the command know no more of it than this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from .core.arrays import Json
from .core.limits import Limits
from .packing import Reader, Writer
from .present.summary import Summary
from .tables.forms import Content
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
    recognises: Callable[[Content, Limits], bool]
    """Whether the start of a file is surely this kind's, and of no use to another."""
    files: type[Files[Data]]
    summarise: Callable[[Data], Summary]
    pack: Callable[[Writer, Data], Json]
    unpack: Callable[[Reader, Json], Data]
    weigh: Callable[[Data], float]
    """Bytes, with room for the results that will be kept on the data."""


AnyKind = Kind[Any]
