"""The files of a folder or a zip. A member's path is only ever a name, and a zip is never unpacked to disk."""

import io
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.errors import InputError
from ..core.limits import MOST_MEMBERS, Limits
from .source import Source, is_package, zip_members, zip_names

REPEATED = "files of the same name"
_INCIDENTAL = re.compile(r"(?i)(^|/)(__MACOSX/|\.|readme|licen[cs]e|ImageSets/)|/$")


class Member(NamedTuple):
    path: PurePosixPath
    content: Path | bytes

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else Source.of_path(self.content).data


def limited(name: str, members: Iterable[Member]) -> list[Member]:
    if len(found := list(islice(members, MOST_MEMBERS + 1))) > MOST_MEMBERS:
        raise InputError(f"{name} holds more than the limit of {MOST_MEMBERS:,} files. Give just one split's folder.")
    return sorted((member for member in found if not _INCIDENTAL.search(str(member.path))), key=lambda m: str(m.path))


def of_folder(folder: Path) -> list[Member]:
    files = (Path(parent, file) for parent, _, files in os.walk(folder) for file in files)
    return limited(folder.name, (Member(PurePosixPath(file.relative_to(folder).as_posix()), file) for file in files))


def of_zip(source: Source, limits: Limits) -> list[Member]:
    chunks: defaultdict[str, list[bytes]] = defaultdict(list)
    for name, chunk in zip_members(source.name, source.data, limits):
        chunks[name.replace("\\", "/")].append(chunk)
        if len(chunks) > MOST_MEMBERS:
            break
    return limited(source.name, (Member(PurePosixPath(name), b"".join(parts)) for name, parts in chunks.items()))


def is_archive(source: Source) -> bool:
    return source.data.startswith(b"PK\x03\x04") and not is_package(zip_names(source.name, source.data))


def members_of(source: Source, limits: Limits) -> list[Member]:
    return of_zip(source, limits) if is_archive(source) else [Member(PurePosixPath(source.name), source.data)]


def zipped(members: Iterable[Member]) -> bytes:
    """The same files always give the same bytes. A second file of a name goes in a folder of its own."""
    seen: set[str] = set()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for member in members:
            content, path = member.read(), str(member.path)
            if path in seen and content.strip():
                archive.writestr(zipfile.ZipInfo(f"{REPEATED}/{len(archive.filelist)}/{path}"), content)
            elif path not in seen:
                archive.writestr(zipfile.ZipInfo(path), content)
            seen.add(path)
    return buffer.getvalue()
