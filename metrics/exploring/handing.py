"""Handing data to a server of one's own, through its standard input, so that none of it touches the disk.

Unlike a link, this includes the pictures.
"""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from ..album import Album
from ..catalogue import KINDS
from ..core.limits import Limits
from ..detection.boxes import Detectors
from ..parcel import FORMAT, Parcel, pack, unpack
from ..present.result import Origin

_LENGTH_BYTES = 8


class _Message(NamedTuple):
    parcel: bytes
    paths: dict[str, str]
    """Of the pictures that are files already."""
    pictures: dict[str, bytes]


_received: list[_Message] = []


def hand_over(origin: Origin) -> bytes:
    """The message for the server, after its length."""
    album = origin.data.models[0].album if isinstance(origin.data, Detectors) else Album()
    paths, pictures = {}, {}
    for name, stored in album.files.items():
        if isinstance(stored, Path):
            paths[name] = str(stored.resolve())
        else:
            pictures[name] = stored() if callable(stored) else stored
    kind = next(kind for kind in KINDS if kind.key == origin.kind)
    message = msgspec.msgpack.encode(_Message(pack(Parcel(kind, origin.data), math.inf), paths, pictures))
    return len(message).to_bytes(_LENGTH_BYTES) + message


def receive(stream: BinaryIO) -> None:
    """In the server, before it starts."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    _received.append(msgspec.msgpack.decode(stream.read(length), type=_Message))


def is_handed() -> bool:
    """Whether this is such a server."""
    return bool(_received)


@cache
def handed() -> Parcel:
    (message,) = _received
    parcel = unpack(FORMAT, message.parcel, Limits.of_app().unpacked_mb)
    if not isinstance(data := parcel.data, Detectors):
        return parcel
    album = Album({name: Path(path) for name, path in message.paths.items()} | message.pictures)
    return replace(parcel, data=Detectors(tuple(replace(boxes, album=album) for boxes in data.models)))
