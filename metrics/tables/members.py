"""The files of a folder or a zip. A member's path is only ever a name, and a zip is never unpacked to disk."""

import io
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.limits import Limits
from .source import DOCUMENTATION, HIDDEN, Source, is_package, zip_members, zip_names

REPEATED = "files of the same name"


class Member(NamedTuple):
    """A file in a folder or a zip: its path within that, and its bytes or its place on disk."""

    path: PurePosixPath
    content: Path | bytes

    def read(self) -> bytes:
        if isinstance(self.content, bytes):
            return self.content
        return Source.of_path(self.content).data

    def start(self, size: int) -> bytes:
        """Its first bytes."""
        if isinstance(self.content, bytes):
            return self.content[:size]
        try:
            with self.content.open("rb") as file:
                return file.read(size)
        except OSError:
            return self.read()  # which says what is wrong


def _is_incidental(member: Member) -> bool:
    """Whether the file is hidden, a list of a split's images, or documentation.

    A file such as license_plate_07.txt has the name of documentation, and only its numbers tell it from that.
    """
    path = str(member.path)
    if HIDDEN.search(path) or "ImageSets" in member.path.parts:
        return True
    if not DOCUMENTATION.search(path):
        return False
    first_line = member.start(300).strip().partition(b"\n")[0]
    return bool(first_line) and len(re.findall(rb"[\s,;][-+.\d][^\s,;]*+", first_line.replace(b"\0", b""))) < 4


def check_file_count(sources: Sequence[Source], limits: Limits) -> None:
    """Refuse zips of too many files at once, since even reading their directories takes time and memory."""
    for source in sources:
        if source.data.startswith(b"PK"):
            entries = source.data.count(b"PK\x01\x02")  # each entry of the directory starts so
            limits.check("files", entries, source.name)


def limited(name: str, members: Iterable[Member]) -> list[Member]:
    """The members in the order of their paths, without hidden files or documentation."""
    limits = Limits.of_command()
    found = list(islice(members, limits.files + 1))
    limits.check("files", len(found), name)
    return sorted((member for member in found if not _is_incidental(member)), key=lambda member: str(member.path))


def of_folder(folder: Path) -> list[Member]:
    """The files in a folder and all below it, none of them read yet."""
    files = (Path(parent, file) for parent, _, files in os.walk(folder) for file in files)
    return limited(folder.name, (Member(PurePosixPath(file.relative_to(folder).as_posix()), file) for file in files))


def of_zip(source: Source, limits: Limits) -> list[Member]:
    """The files in a zip, unpacked into memory within the limits."""
    check_file_count([source], limits)
    chunks: defaultdict[str, list[bytes]] = defaultdict(list)
    for name, chunk in zip_members(source.name, source.data, limits):
        chunks[name].append(chunk)
    files = ((name.replace("\\", "/"), parts) for name, parts in chunks.items())
    members = (Member(PurePosixPath(_as_written(name)), b"".join(parts)) for name, parts in files if name[-1:] != "/")
    return limited(source.name, members)


def _as_written(name: str) -> str:
    """The name decoded as UTF-8 if it can be. A Mac writes that without saying so, and zipfile assumes DOS's code."""
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def is_archive(source: Source) -> bool:
    """Whether the file is a zip of files, rather than a format that is itself zipped, such as xlsx."""
    return source.data.startswith(b"PK\x03\x04") and not is_package(zip_names(source.name, source.data))


def members_of(source: Source, limits: Limits) -> list[Member]:
    """The files in an archive; or any other file as the only member."""
    if is_archive(source):
        return of_zip(source, limits)
    return [Member(PurePosixPath(source.name), source.data)]


def zipped(members: Iterable[Member]) -> bytes:
    """A zip of the members, which is always the same bytes. A second file of a name goes in a folder of its own."""
    seen: set[str] = set()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            content = member.read()
            path = str(member.path)
            if path not in seen:
                archive.writestr(zipfile.ZipInfo(path), content)
            elif content.strip():
                archive.writestr(zipfile.ZipInfo(f"{REPEATED}/{len(archive.filelist)}/{path}"), content)
            seen.add(path)
    return buffer.getvalue()
