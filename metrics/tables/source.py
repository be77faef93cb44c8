"""A file's bytes: unpacking them within the limits, and turning them into text."""

from __future__ import annotations

import codecs
import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from charset_normalizer import from_bytes

from ..core.errors import Cure, InputError, Note, Option, quoted
from ..core.limits import MB, Limits

_CHUNK = 1 << 22
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
"""Those that validity or a byte-order mark tells apart. A table has too little prose to tell others by."""


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    data: bytes = field(repr=False)

    @classmethod
    def of_path(cls, path: str | os.PathLike[str]) -> Source:
        try:
            return cls(Path(path).name, Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def stem(name: str) -> str:
    return Path(name.removesuffix(".gz")).stem


def unpack(source: Source, limits: Limits) -> bytes:
    """The file's content, gunzipped if need be. It is measured first, so that a refusal costs no memory."""
    name, data = source.name, source.data
    limits.check("upload_mb", len(data) / MB, name)
    if data.startswith(b"\x1f\x8b"):
        try:
            size = 0
            with gzip.open(io.BytesIO(data)) as stream:
                while chunk := stream.read(_CHUNK):
                    size += len(chunk)
                    limits.check("unpacked_mb", size / MB, name)
            with gzip.open(io.BytesIO(data)) as stream:
                data = stream.read(size)
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{name} is a damaged or incomplete gzip file. Compress or download it again.") from None
    if not data or data.isspace():
        raise InputError(f"{name} is empty. Save or export it again, with at least one row.")
    return data


def zip_members(name: str, data: bytes, limits: Limits) -> Iterator[tuple[str, bytes]]:
    """An archive's content in pieces, within the limit on unpacked size whatever its directory claims."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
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
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(f"{name} is damaged, incomplete or locked by a password. Save it again.") from None


def utf8(name: str, data: bytes, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """The text as UTF-8 with Unix line ends, and a note if the encoding was a guess."""
    notes: tuple[str, ...] = ()
    if encoding is None:
        # With no sample to judge the language by, the first encoding that fits wins, so UTF-8 is never mistaken.
        match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise InputError(
                f"{name} is not UTF-8 text, xlsx, Parquet or NumPy data. Save it as one of those.",
                Cure("Or name its encoding, such as gbk or shift_jis", Option.ENCODING),
            )
        encoding = match.encoding
        if encoding not in ("ascii", "utf_8"):
            notes = (
                Note(
                    f"{name} was read as {encoding} text.",
                    Cure("If names look wrong, name another encoding", Option.ENCODING),
                ),
            )
    try:
        text = data if encoding == "ascii" and data.isascii() else data.decode(encoding).encode()
    except (LookupError, ValueError):
        raise InputError(
            f"{name} cannot be read as {quoted(encoding)} text.", Cure("Try utf-8, cp1252 or utf-16", Option.ENCODING)
        ) from None
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS's end-of-file mark
    return (text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text), notes
