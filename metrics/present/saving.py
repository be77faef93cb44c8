"""Writing a file without harm: never over an input or a file of another type, and never half of it."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError


class FileType(NamedTuple):
    """A type of file that is written, and how to tell whether an existing file is one."""

    title: str
    suffixes: tuple[str, ...]
    start: bytes = b""
    """How our own files of this type begin, if that tells them from others."""
    could_be_input: bool = False
    """Whether such a file may be one of those that are read from a folder."""


HTML = FileType("an HTML file", (".html", ".htm"), b"<!doctype html>")
CSV = FileType("a CSV file", (".csv",), could_be_input=True)
JSON = FileType("a JSON file", (".json",), could_be_input=True)
PARQUET = FileType("a Parquet file", (".parquet",), could_be_input=True)
IMAGES = {"svg": FileType("an SVG file", (".svg",)), "png": FileType("a PNG file", (".png",), could_be_input=True)}


def _is_of_type(path: Path, file_type: FileType) -> bool:
    """Return whether an existing file is of this type, or is empty, so that it may be replaced."""
    if path.suffix.lower() in file_type.suffixes or not path.stat().st_size:
        return True
    with path.open("rb") as file:
        return bool(file_type.start) and file.read(len(file_type.start)) == file_type.start


def _check(path: Path, file_type: FileType, inputs: list[Path]) -> None:
    """Refuse a path that cannot be written, that is one of the inputs, or that holds a file of another type."""
    folder = path.resolve().parent
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        return  # a device or a pipe, such as /dev/stdout
    if not folder.is_dir():
        raise InputError(f"{path} cannot be written: its folder does not exist.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"{path} cannot be written: permission is denied. Choose another place.")
    if not path.exists():
        return
    for given in inputs:
        is_inside = file_type.could_be_input and given.is_dir() and folder.is_relative_to(given.resolve())
        if is_inside or (given.exists() and path.samefile(given)):
            raise InputError(f"{path} is one of the files to read. Choose another name to write.")
    if not _is_of_type(path, file_type):
        raise InputError(
            f"{path} exists and is not {file_type.title}, so it is left alone. Choose another name to write."
        )


def check_outputs(outputs: Iterable[tuple[Path | None, FileType]], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, to write where that would fail or would destroy something."""
    read = [path for path in inputs if path is not None]
    written: set[Path] = set()
    for path, file_type in outputs:
        if path is None:
            continue
        try:
            _check(path, file_type, read)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}. Check the path.") from None
        if path.resolve() in written:
            raise InputError(f"Two outputs would both be written to {path}. Give each a name of its own.")
        written.add(path.resolve())


def write_file(path: Path, content: bytes) -> None:
    """Write a file. Any old one stays until the new one is whole, which is written beside it and then renamed."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe
            path.write_bytes(content)
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Check the folder and the disk.") from None


def check_folder(folder: Path | None) -> None:
    """Refuse, before any work is done, a folder to fill that is not new or empty, or that cannot be made."""
    if folder is None:
        return
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder, so it is left alone. Name a new folder.")
    if not folder.resolve().parent.is_dir():
        raise InputError(f"{folder} cannot be made: the folder that should hold it does not exist.")


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a new or empty folder, by their paths within it."""
    check_folder(folder)
    for name, content in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder} cannot be made: {error.strerror}. Choose another place.") from None
        write_file(folder / name, content)
