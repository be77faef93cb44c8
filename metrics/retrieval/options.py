"""What a user can say about a run's file."""

from dataclasses import dataclass, field
from typing import Any

from ..core.doubts import AsIs
from ..core.errors import Fix, InputError, Option, check_choice

RANK_BY = ("score", "distance", "rank")
"""The highest score first, the lowest score first, or by the column of ranks."""


@dataclass(frozen=True)
class RunOptions:
    """How one run's file is to be read, where its content does not settle that."""

    rank_by: str | None = None
    chunk_separator: str | None = None
    """What stands between a document's id and the number of its chunk."""
    as_is: AsIs = field(default_factory=AsIs)

    def __post_init__(self) -> None:
        if self.rank_by is not None:
            check_choice(self.rank_by, RANK_BY, "way to rank")
        if self.chunk_separator == "":
            raise InputError("The separator of chunks is empty. Give the mark that follows a document's id, such as #.")

    def changes_for(self, choice: Fix) -> dict[str, Any]:
        """The fields that one of a doubt's choices sets, with their values."""
        if choice.option is Option.AS_IS:
            return {"as_is": self.as_is.also(choice.value)}
        return {choice.option.name.lower(): choice.value}
