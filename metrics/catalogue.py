"""Every kind of data. A new one is a folder, and an entry here."""

from collections.abc import Sequence
from contextlib import suppress

from .core.arrays import spread
from .core.errors import InputError
from .core.limits import Limits
from .detection.kind import DETECTION
from .image_store import IMAGE_FILE
from .kind import AnyKind
from .retrieval.kind import RETRIEVAL
from .scores.kind import SCORES
from .tables.source import Source

KINDS: list[AnyKind] = [SCORES, DETECTION, RETRIEVAL]


def _recognised(kind: AnyKind, sources: Sequence[Source], limits: Limits) -> bool:
    for source in sources:
        with suppress(InputError):
            if kind.recognises(source, limits):
                return True
    return False


def other_kind(sources: Sequence[Source], expected: AnyKind, limits: Limits) -> AnyKind | None:
    """The kind that these files surely belong to, if that is not the one which they were given to."""
    files = [source for source in sources if not IMAGE_FILE.search(source.name)]
    some = [files[place] for place in spread(len(files), 6)]
    for kind in KINDS:
        if kind is not expected and _recognised(kind, some, limits):
            # A pose's keypoints can pass for a vector, so files that both kinds know stay where they were given.
            return None if _recognised(expected, some, limits) else kind
    return None
