"""What a user can say about a run's file."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.notes import Fix, Option
from ..core.text import counted, listing
from .id_checks import documents_of

RANK_BY = ("score", "distance", "rank")
"""The highest score first, the lowest score first, or by the column of ranks."""


@dataclass(frozen=True, eq=False)
class ChunkMap:
    """Which document each chunk is part of."""

    name: str
    chunks: pl.Series
    documents: pl.Series

    def documents_of(self, chunks: pl.Series) -> pl.Series:
        """The document of each of these chunks. A document's own id stands for itself, and any other is refused."""
        whole = pl.when(chunks.is_in(self.documents.implode())).then(chunks)
        found = pl.select(pl.lit(chunks).replace_strict(self.chunks, self.documents, default=whole)).to_series()
        if found.null_count():
            lacking = chunks.filter(found.is_null()).unique(maintain_order=True)
            raise InputError(
                f"{self.name} has no row for {counted(len(lacking), 'chunk')} that the run retrieves: "
                f"{listing(lacking, len(lacking), 3)}. Add those, or check that the files go together."
            )
        return found


@dataclass(frozen=True)
class RunOptions:
    """How one run's file is to be read, where its content does not settle that."""

    rank_by: str | None = None
    chunk_separator: str | None = None
    """What stands between a document's id and the number of its chunk."""
    as_is: AsIs = field(default_factory=AsIs)
    chunk_map: ChunkMap | None = None
    drop_repeats: bool = False

    def __post_init__(self) -> None:
        if self.rank_by is not None:
            check_choice(self.rank_by, RANK_BY, "way to rank")
        if self.chunk_separator == "":
            raise InputError("The separator of chunks is empty. Give the mark that follows a document's id, such as #.")

    @property
    def has_chunks(self) -> bool:
        return bool(self.chunk_map or self.chunk_separator)

    def documents_of(self, ids: pl.Series) -> pl.Series:
        """The document that each retrieved id stands for."""
        if self.chunk_map:
            return self.chunk_map.documents_of(ids)
        return documents_of(ids, self.chunk_separator) if self.chunk_separator else ids

    def changes_for(self, choice: Fix) -> dict[str, Any]:
        """The fields that one of a doubt's choices sets, with their values."""
        if choice.option is Option.AS_IS:
            return {"as_is": self.as_is.also(choice.value)}
        if choice.option is Option.DROP_REPEATS:
            return {"drop_repeats": True}
        return {choice.option.name.lower(): choice.value}
