"""Handing data to a server of one's own, through its standard input, so that none of it touches the disk.

Unlike a link, this includes the pictures.
"""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from ..catalogue import KINDS
from ..core.limits import Limits
from ..detection.data import Detectors
from ..image_store import ImageStore
from ..present.result import Origin
from ..share_payload import FORMAT, SharePayload, pack, unpack

_LENGTH_BYTES = 8


class _Message(NamedTuple):
    payload: bytes
    paths: dict[str, str]
    """Of the pictures that are files already."""
    pictures: dict[str, bytes]


_received: list[_Message] = []


def hand_over(origin: Origin) -> bytes:
    """The message for the server, after its length."""
    image_store = origin.data.models[0].image_store if isinstance(origin.data, Detectors) else ImageStore()
    paths, pictures = {}, {}
    for name, stored in image_store.files.items():
        if isinstance(stored, Path):
            paths[name] = str(stored.resolve())
        else:
            pictures[name] = stored() if callable(stored) else stored
    kind = next(kind for kind in KINDS if kind.key == origin.kind)
    message = msgspec.msgpack.encode(_Message(pack(SharePayload(kind, origin.data), math.inf), paths, pictures))
    return len(message).to_bytes(_LENGTH_BYTES) + message


def receive(stream: BinaryIO) -> None:
    """In the server, before it starts."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    _received.append(msgspec.msgpack.decode(stream.read(length), type=_Message))


def is_handed() -> bool:
    """Whether this is such a server."""
    return bool(_received)


@cache
def handed() -> SharePayload:
    (message,) = _received
    payload = unpack(FORMAT, message.payload, Limits.of_app().unpacked_mb)
    if not isinstance(data := payload.data, Detectors):
        return payload
    image_store = ImageStore({name: Path(path) for name, path in message.paths.items()} | message.pictures)
    return replace(payload, data=Detectors(tuple(replace(boxes, image_store=image_store) for boxes in data.models)))
