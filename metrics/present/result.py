"""What the results of the Python functions share: how they look, their figure, and the data that they came from."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import InputError
from ..core.lazy_import import go
from . import markup, standalone, terminal
from .saving import IMAGES, check_outputs, write_file
from .summary import Block, Paragraph, Summary, TableBlock


@dataclass(frozen=True)
class Origin:
    kind: str
    """Its key."""
    data: Any
    summary: Callable[[], Summary]
    page: str = ""
    query: Mapping[str, object] = field(default_factory=dict)
    """The app's settings that give the same numbers."""


def with_origin(result: Shown, origin: Origin) -> Shown:
    """It is kept outside the result's fields, so that copies, pickles and comparisons leave it out."""
    vars(result)["_origin"] = origin
    return result


def origin_of(result: Result) -> Origin:
    if (origin := vars(result).get("_origin")) is None:
        raise InputError("A copy of a result no longer has its data. Use the result itself, or compute it again.")
    return origin


class Result(ABC):
    @abstractmethod
    def _numbers(self) -> Mapping[str, float]: ...

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    def flat(self) -> dict[str, float]:
        """Plain floats under plain keys, as MLflow's ``log_metrics`` takes them: recall@10 is ``recall_at_10``."""
        flat: dict[str, float] = {}
        for name, value in self._numbers().items():
            key = "".join(c if c.isalnum() or c in "_-" else "_" for c in name.replace("@", "_at_"))[:240]
            flat[f"{key}_{len(flat)}" if key in flat else key] = float(value)
        return flat

    def plot(self, *, band: bool = False) -> go.Figure:
        """A Plotly figure with its title, convention and value. ``band`` adds the 95% interval."""
        return origin_of(self).summary().standalone_figure(band)

    def save_plot(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Write ``plot(**options)`` as SVG or PNG, by the path's ending."""
        form = standalone.image_format(Path(path))
        check_outputs([(Path(path), IMAGES[form])])
        write_file(Path(path), standalone.image(self.plot(**options), form))

    def __str__(self) -> str:
        return terminal.as_text(self._blocks(), getattr(self, "notes", ())).rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        notes = [Paragraph(note, "small") for note in getattr(self, "notes", ())]
        parts = (
            markup.table(block.frame) if isinstance(block, TableBlock) else markup.element("p", block.words or "")
            for block in (*self._blocks(), *notes)
            if isinstance(block, TableBlock | Paragraph)
        )
        return f"<div>{''.join(parts)}</div>"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("_origin", "_memoized")}


Shown = TypeVar("Shown", bound=Result)
