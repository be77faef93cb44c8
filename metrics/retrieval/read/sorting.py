"""Files that come without roles: which are images, texts, vectors and labels. The rest are runs or judgments."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from ...core.errors import InputError
from ...core.limits import Limits
from ...image_store import IMAGE_FILE
from ...kind import MAIN
from ...tables import names
from ...tables.forms import as_table, glimpse
from ...tables.members import Member, is_archive, zipped
from ...tables.source import Source, opening, zip_names
from .extras import is_chunk_map, is_to_judge
from .files import RetrievalRole
from .texts import CORPUS, QUERIES, holds_texts
from .vectors import may_be_vectors

_MATRIX_SHAPE = re.compile(rb"'shape': \(\d++, \d")
"""In the header of a .npy file with two or more dimensions."""


def _is_images(source: Source) -> bool:
    if not is_archive(source):
        return bool(IMAGE_FILE.search(source.name))
    return any(map(IMAGE_FILE.search, zip_names(source.name, source.data)))


def _text_role(source: Source, start: Source, others: Sequence[Source]) -> RetrievalRole:
    """Whether a file of texts holds queries or documents. ``start`` is its opening, and ``others`` all such files.

    Its name decides; or else queries have no titles, and are the smaller of two files.
    """
    name = PurePosixPath(source.name).name
    if names.says(name, QUERIES) != names.says(name, CORPUS):
        if names.says(name, QUERIES):
            return RetrievalRole.QUERIES
        return RetrievalRole.CORPUS
    first = start.data[:2000].partition(b"\n")[0]
    if re.search(rb'(?i)(^|["\t,;])(qid|query|question)(_id)?(["\t,;]|$)', first):
        return RetrievalRole.QUERIES
    is_short = len(others) == 1 and len(start.data) < 150 * start.data.count(b"\n")
    is_smaller = any(len(other.data) > len(source.data) for other in others)
    if b"title" not in first and (is_smaller or is_short):
        return RetrievalRole.QUERIES
    return RetrievalRole.CORPUS


def _is_vectors(source: Source, limits: Limits) -> bool:
    is_npy_matrix = source.name.endswith(".npy") and bool(_MATRIX_SHAPE.search(source.data[:500]))
    if len(source.data) > 1 << 16 and source.name.endswith((".npy", ".npz")):  # too large for a glimpse
        return source.name.endswith(".npz") or is_npy_matrix
    return may_be_vectors(glimpse(source, limits), limits) or is_npy_matrix


def _table_role(source: Source, limits: Limits) -> RetrievalRole | None:
    """The role of a table that its header gives away: a chunk map, or pairs to judge that have been filled in."""
    with suppress(InputError):
        content = glimpse(source, limits)
        table = None if content is None else as_table(content, limits)
        if table is not None and is_chunk_map(table):
            return RetrievalRole.CHUNK_MAP
        if table is not None and is_to_judge(table):
            return RetrievalRole.MORE_QRELS
    return None


def files_by_role(sources: Sequence[Source], limits: Limits) -> dict[str, list[Source]]:
    """The files by role: images, the texts of queries, those of documents, and the main role for the rest.

    Loose images become one zip, so that thousands are one line in the list of files.
    """
    roles: defaultdict[str, list[Source]] = defaultdict(list)
    images = [source for source in sources if _is_images(source)]
    loose = [Member(PurePosixPath(one.name), one.data) for one in images if not is_archive(one)]
    roles[RetrievalRole.IMAGES] = [one for one in images if is_archive(one)]
    if loose:
        roles[RetrievalRole.IMAGES].append(Source(f"{len(loose):,} images", zipped(loose)))
    starts = {source: opening(source) for source in sources if source not in images}
    texts = [source for source, start in starts.items() if holds_texts(start)]
    for source, start in starts.items():
        role = _text_role(source, start, texts) if source in texts else MAIN
        roles[_table_role(source, limits) or role].append(source)
    return {role: files for role, files in roles.items() if files}


def as_vectors(sources: Sequence[Source], limits: Limits) -> dict[str, list[Source]]:
    """The files by role as vectors, labels and cameras; or an empty mapping if none holds vectors."""
    vectors = [source for source in sources if _is_vectors(source, limits)]
    if not vectors:
        return {}
    roles: dict[str, list[Source]] = {}
    for source in sources:
        words = names.words(PurePosixPath(source.name).stem)
        is_gallery = "gallery" in words and len(vectors) > 1
        if source in vectors and is_gallery:
            role = RetrievalRole.GALLERY
        elif source in vectors:
            if RetrievalRole.VECTORS in roles:
                role = RetrievalRole.BASELINE
            else:
                role = RetrievalRole.VECTORS
        elif any(word.startswith("cam") for word in words):
            role = RetrievalRole.GALLERY_CAMERAS if is_gallery else RetrievalRole.CAMERAS
        else:
            role = RetrievalRole.GALLERY_LABELS if is_gallery else RetrievalRole.LABELS
        if role in roles:
            raise InputError(
                f"Both {roles[role][0].name} and {source.name} look like the {role.replace('_', ' ')}. "
                "Choose the source “Your embeddings”, which has an uploader for each role."
            )
        roles[role] = [source]
    return roles
