"""A file's bytes: unpacking them within the limits, and turning them into text."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import itertools
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from ..core.errors import InputError
from ..core.limits import MB, Limits
from ..core.notes import Fix, Note, Option
from ..core.text import counted, listing, quoted

_CHUNK = 1 << 22
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
"""Those that validity or a byte-order mark tells apart. A table has too little prose to tell others by."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file's name and bytes."""

    name: str
    data: bytes = field(repr=False)
    serial: int = field(default_factory=itertools.count().__next__)
    """Tells it from every other, whatever its name."""

    @classmethod
    def of_path(cls, path: str | os.PathLike[str]) -> Source:
        try:
            return cls(Path(path).name, Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


@dataclass(frozen=True, eq=False, kw_only=True)
class LocalSource(Source):
    """A folder or a data.yaml that the app was started on. It is read where it lies, so it has no data of its own."""

    path: Path


def stem(name: str) -> str:
    """A file's name without its extension, or that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", name[:255])).stem


_Opener = Callable[[BinaryIO], io.BufferedIOBase]
_COMPRESSED: dict[bytes, tuple[str, _Opener]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": ("bz2", bz2.open),
    rb"\xfd7zXZ\0": ("xz", lzma.open),
}
HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.(?!\.?/))|/$")
"""What an archive holds beside the user's files."""
DOCUMENTATION = re.compile(r"(?i)(^|/)(readme|licen[cs]e)([^/.]*+|[^/]*\.(txt|md|rst|pdf|html))$")


def _decompressor(start: bytes) -> _Opener | None:
    """The function that opens a file which starts so, if it is compressed."""
    for mark, (_, opener) in _COMPRESSED.items():
        if re.match(mark, start):
            return opener
    return None


@contextmanager
def streamed(path: Path) -> Iterator[io.BufferedIOBase]:
    """A file of any size, decompressed as it is read."""
    try:
        with path.open("rb") as file:
            opener = _decompressor(file.peek(16))
            yield file if opener is None else opener(file)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}. Check the file.") from None


def opening(source: Source) -> Source:
    """The file's first 64 kB, decompressed. A damaged file's are left as they are, for its reader to refuse."""
    opener = _decompressor(source.data)
    with suppress(OSError, EOFError, zlib.error, lzma.LZMAError):
        if opener:
            return Source(source.name, opener(io.BytesIO(source.data)).read(1 << 16))
    return Source(source.name, source.data[: 1 << 16])


def unpack(source: Source, limits: Limits) -> bytes:
    """The file's content, decompressed if need be. It is measured first, so that a refusal costs no memory."""
    name = source.name
    data = source.data
    limits.check("upload_mb", len(data) / MB, name)
    if data.startswith(b"PK\x03\x04"):
        members = zip_names(name, data)
        if not is_package(members):
            members = [member for member in members if not HIDDEN.search(member)]
            members = [member for member in members if not DOCUMENTATION.search(member)] or members
            data = _only_member(name, data, members, limits)
    for mark, (form, opener) in _COMPRESSED.items():
        if not re.match(mark, data):
            continue
        try:
            size = 0
            with opener(io.BytesIO(data)) as stream:
                while chunk := stream.read(_CHUNK):
                    size += len(chunk)
                    limits.check("unpacked_mb", size / MB, name)
            with opener(io.BytesIO(data)) as stream:
                data = stream.read(size)
        except (OSError, EOFError, zlib.error, lzma.LZMAError):
            raise InputError(f"{name} is a damaged or incomplete {form} file. Compress or download it again.") from None
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Save or export it again, with at least one row.")
    return data


@contextmanager
def _archive(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(f"{name} is damaged, incomplete or locked by a password. Save it again.") from None


def zip_names(name: str, data: bytes) -> list[str]:
    """The names of an archive's members."""
    with _archive(name, data) as archive:
        return archive.namelist()


def zip_starts(name: str, data: bytes, members: list[str], size: int) -> list[Source]:
    """The first bytes of some of an archive's files."""
    with _archive(name, data) as archive:
        return [Source(member, archive.open(member).read(size)) for member in members]


def is_package(members: list[str]) -> bool:
    """Whether a zip archive is itself one file: a workbook or other document, or NumPy's or PyTorch's arrays."""
    own = ("[content_types].xml", "mimetype", "workbook.xml", "/data.pkl")
    return any(member.lower().endswith(own) for member in members) or all(m.endswith(".npy") for m in members)


def _only_member(name: str, data: bytes, members: list[str], limits: Limits) -> bytes:
    if len(members) != 1:
        raise InputError(
            f"{name} is a zip archive of {counted(len(members), 'file')}: {listing(members)}. "
            "Unpack it, and give the files themselves."
        )
    for _ in zip_members(name, data, limits):  # measured first, so that a refusal costs no memory
        pass
    return b"".join(chunk for member, chunk in zip_members(name, data, limits) if member == members[0])


def zip_members(name: str, data: bytes, limits: Limits) -> Iterator[tuple[str, bytes]]:
    """An archive's content in pieces, within the limit on unpacked size whatever its directory claims."""
    with _archive(name, data) as archive:
        limits.check("unpacked_mb", sum(member.file_size for member in archive.infolist()) / MB, name)
        size = 0
        for member in archive.infolist():
            yield member.filename, b""
            member.file_size = sys.maxsize  # read to the true end
            with archive.open(member) as stream:
                while chunk := stream.read(_CHUNK):
                    size += len(chunk)
                    limits.check("unpacked_mb", size / MB, name)
                    yield member.filename, chunk


def utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """The text as UTF-8 with Unix line ends, and a note if the encoding was a guess."""
    notes: tuple[str, ...] = ()
    is_ascii = data.isascii()
    if encoding is None and is_ascii and b"\0" not in data:  # as nearly every label file is
        encoding = "ascii"
    if encoding is None:
        # With no sample to judge the language by, the first encoding that fits wins, so UTF-8 is never mistaken.
        telling = data[: 1 << 16] if is_ascii else data
        match = from_bytes(telling, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise InputError(
                f"{name} is not UTF-8 text, a workbook, Parquet or NumPy data. Save it as one of those.",
                Fix("Or name its encoding, such as gbk or shift_jis", Option.ENCODING),
            )
        encoding = match.encoding
        if encoding not in ("ascii", "utf_8"):
            fix = Fix("If names look wrong, name another encoding", Option.ENCODING)
            notes = (Note(f"{name} was read as {encoding} text.", fix),)
    try:
        if encoding == "ascii" and is_ascii:
            text = data
        else:
            text = data.decode(encoding).encode()
    except (LookupError, ValueError):
        raise InputError(
            f"{name} cannot be read as {quoted(encoding)} text.", Fix("Try utf-8, cp1252 or utf-16", Option.ENCODING)
        ) from None
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS's end-of-file mark
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text, notes
