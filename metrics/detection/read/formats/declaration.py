"""What a format declares, and what it is given to read."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from ....core.cancellation import checkpoint
from ....core.limits import Limits
from ....image_store import stem
from ....tables.dialect import without_fences
from ....tables.members import Member
from ....tables.source import utf8
from ...annotations import Readings
from .lines import Line, lines_of

_SAMPLE_LINES = 200


@dataclass(frozen=True)
class Sample:
    """The start of a file, by which its format is recognised. For a folder, those of a few files in turn."""

    name: str
    text: bytes
    """As UTF-8; or empty, for a binary file."""

    @cached_property
    def is_json(self) -> bool:
        return bool(re.match(rb"\s*+[\[{]", self.text))

    def has_keys(self, *keys: str) -> bool:
        """Whether it is JSON, with all these keys at any depth."""
        return self.is_json and all(re.search(rb'"%s"\s*+:' % key.encode(), self.text) for key in keys)

    @cached_property
    def lines(self) -> list[Line]:
        """Its first lines, if it is neither JSON nor XML."""
        if re.match(rb"\s*+[\[{<]", self.text):
            return []
        return list(islice(lines_of(self.name, self.text, strict=False), _SAMPLE_LINES))

    def has_lines_like(self, pattern: str) -> bool:
        """Whether the ``Line.shape`` of most lines matches. The format's reader names any line that does not."""
        if self.lines and set(self.lines[0].shape) == {"W"}:  # a header
            return False
        matching = sum(re.fullmatch(pattern, line.shape) is not None for line in self.lines)
        return 2 * matching > len(self.lines)


class TextFile(NamedTuple):
    """A file, decoded to UTF-8."""

    name: str
    """Its path among the files that are read together."""
    text: bytes

    @property
    def image(self) -> str:
        """The image that it is named for. Any folder stays, since two folders can have an image of one name."""
        return image_named_by(PurePosixPath(self.name).with_suffix(""))


def image_named_by(path: PurePosixPath) -> str:
    """Return an image's key: its path without the suffix of an image."""
    return str(path.parent / stem(path.name))


@dataclass
class FileBatch:
    """Files of one format that hold one side's boxes."""

    name: str
    members: Sequence[Member]
    """Their paths start from the folder that they have in common."""
    is_truth: bool
    limits: Limits
    encoding: str | None = None
    columns: str | None = None
    """What the user says that a table's columns hold."""
    keypoint_shape: tuple[int, int] | None = None
    """How many keypoints an object has, and how many numbers each has, if a data.yaml says so."""
    notes: list[str] = field(default_factory=list)

    def decoded(self, member: Member, encoding: str | None = None) -> TextFile:
        """Return a file as UTF-8. ``encoding`` is one that the file itself declares."""
        checkpoint()
        name = str(member.path)
        text, notes = utf8(name, member.read(), self.encoding or encoding)
        if not self.notes:  # one note on the encoding serves for a whole folder
            self.notes += notes
        if b"```" in text[:20]:
            text = without_fences(text)
        return TextFile(name, text)

    def files(self) -> Iterator[TextFile]:
        """One at a time, so that they are never all in memory."""
        return map(self.decoded, self.members)


@dataclass(frozen=True)
class Format:
    """One way in which a tool saves boxes. Adding one takes an entry in ``FORMATS``, and an example in the manual."""

    name: str
    recognises: Callable[[Sample], bool]
    read: Callable[[FileBatch], Readings]
    many_files: bool = False
    """Whether the files of a folder are read together, as when each image has its own."""
    whole_data_sets: bool = False
    """Whether one of those files can also hold many images."""
    both_sides: bool = False
    """Whether the same files can hold ground truth and detections."""
