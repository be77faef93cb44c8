"""What the results of the Python functions share: how they look, their figure, and the data that they came from."""

from __future__ import annotations

import io
import os
import pickle
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.lazy_import import go, pd
from . import markup, standalone, terminal
from .blocks import Block, Paragraph, TableBlock
from .saving import IMAGES, check_outputs, write_file
from .summary import Summary

_CACHE = "_memoized"
"""The attribute in which ``memoize`` keeps its results on a value."""
_PICKLE_PROTOCOL = 5
_LONGEST_KEY = 240


@dataclass(frozen=True, eq=False)
class ResultSource:
    """The data and the settings behind a result, from which its figure, its report and the app's page are made."""

    kind: str
    """The key of the kind of data: ``scores``, ``boxes`` or ``runs``."""
    data: Any
    summary: Callable[[], Summary]
    """Makes the summary of the data. It must pickle, so it is a ``functools.partial`` and never a lambda."""
    page: str = ""
    """The app's page that shows the result."""
    query: Mapping[str, object] = field(default_factory=dict)
    """The app's settings that give the same numbers."""
    tables: Mapping[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)
    """What makes each of the result's long tables, when it is asked for. These must pickle too."""

    def __reduce__(self) -> tuple[Callable[[bytes], ResultSource], tuple[bytes]]:
        """For pickles and copies. Caches lie at any depth in the data, so a pickler of our own walks through it."""
        buffer = io.BytesIO()
        _PicklerWithoutCaches(buffer, _PICKLE_PROTOCOL).dump(vars(self))
        return _unpickled_source, (buffer.getvalue(),)


def _unpickled_source(pickled_fields: bytes) -> ResultSource:
    return ResultSource(**pickle.loads(pickled_fields))


def _without_cache(attributes: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in attributes.items() if name != _CACHE}


class _PicklerWithoutCaches(pickle.Pickler):
    """Pickles values without what ``memoize`` keeps on them, and leaves the values themselves as they are."""

    def reducer_override(self, value: Any) -> Any:
        if _CACHE not in getattr(value, "__dict__", ()):
            return NotImplemented  # which means: pickle it in the usual way
        constructor, arguments, attributes, *rest = value.__reduce_ex__(_PICKLE_PROTOCOL)
        return constructor, arguments, _without_cache(attributes), *rest


def source_of(result: Result) -> ResultSource:
    """Return the result's source, or raise an ``InputError`` if it has none."""
    if result.source is None:
        raise InputError("This result has no source, so its data is gone. Compute it again.")
    return result.source


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """What every result is: a plain value that prints, plots, and can be pickled or copied.

    Attributes
    ----------
    source : ResultSource or None
        The data and the settings that the result was computed from, which ``plot``, ``explore`` and ``write_report``
        need. Pickles and copies hold it too. ``dataclasses.replace(result, source=None)`` gives the result without it.
        A ``Curve`` holds all that it needs, and has none.
    """

    source: ResultSource | None = field(default=None, kw_only=True, repr=False, compare=False)

    @abstractmethod
    def _numbers(self) -> Mapping[str, float]:
        """The numbers that ``flat`` gives, under their own names."""

    @abstractmethod
    def _blocks(self) -> Iterator[Block]:
        """The paragraphs and tables that the result prints as."""

    def flat(self) -> dict[str, float]:
        """Plain floats under plain keys, as MLflow's ``log_metrics`` takes them: recall@10 is ``recall_at_10``."""
        flat: dict[str, float] = {}
        for name, value in self._numbers().items():
            key = re.sub(r"[^\w-]", "_", name.replace("@", "_at_"))[:_LONGEST_KEY]
            if key in flat:
                key = f"{key}_{len(flat)}"
            flat[key] = float(value)
        return flat

    def plot(self, *, band: bool = False) -> go.Figure:
        """A Plotly figure with its title, convention and value. ``band`` adds the 95% interval."""
        return source_of(self).summary().standalone_figure(band)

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
        parts = []
        for block in (*self._blocks(), *notes):
            if isinstance(block, TableBlock):
                parts.append(markup.table(block.frame))
            elif isinstance(block, Paragraph):
                parts.append(markup.element("p", block.words or ""))
        return f"<div>{''.join(parts)}</div>"

    def __getstate__(self) -> dict[str, object]:
        return _without_cache(vars(self))
