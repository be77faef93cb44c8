"""Every kind of data. A new one is a folder, and an entry here."""

from collections.abc import Sequence
from contextlib import suppress

from .core.errors import InputError
from .core.limits import Limits
from .kind import AnyKind
from .retrieval.kind import SEARCH
from .scores.kind import SCORES
from .tables.forms import glimpse
from .tables.source import Source

KINDS: list[AnyKind] = [SCORES, SEARCH]


def other_kind(sources: Sequence[Source], expected: AnyKind, limits: Limits) -> AnyKind | None:
    """The kind that these files surely belong to, if that is not the one which they were given to."""
    for content in filter(None, (glimpse(source, limits) for source in sources[:3])):
        for kind in KINDS:
            with suppress(InputError):
                if kind is not expected and kind.recognises(content, limits):
                    return kind
    return None
