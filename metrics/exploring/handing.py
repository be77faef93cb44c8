"""Handing data to a server of one's own, through its standard input, so that none of it touches the disk.

Unlike a link, this includes the images.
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
from ..present.result import ResultSource
from ..share_payload import FORMAT, SharePayload, pack, unpack

_LENGTH_BYTES = 8


class _Message(NamedTuple):
    payload: bytes
    paths: dict[str, str]
    """Of the images that are files already."""
    images: dict[str, bytes]


_received: list[_Message] = []


def hand_over(source: ResultSource) -> bytes:
    """Return the message for the server, preceded by its length."""
    image_store = ImageStore()
    if isinstance(source.data, Detectors):
        image_store = source.data.models[0].image_store
    paths = {}
    images = {}
    for name, stored in image_store.files.items():
        if isinstance(stored, Path):
            paths[name] = str(stored.resolve())
        elif callable(stored):
            images[name] = stored()
        else:
            images[name] = stored
    kind = next(kind for kind in KINDS if kind.key == source.kind)
    payload = pack(SharePayload(kind, source.data), math.inf)
    message = msgspec.msgpack.encode(_Message(payload, paths, images))
    return len(message).to_bytes(_LENGTH_BYTES) + message


def receive(stream: BinaryIO) -> None:
    """Read the message from ``hand_over`` and keep it. The server calls this before it starts."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    _received.append(msgspec.msgpack.decode(stream.read(length), type=_Message))


def is_handed() -> bool:
    """Whether this process is a server that was handed its data."""
    return bool(_received)


@cache
def handed() -> SharePayload:
    """Return the data that this server was handed, with its images."""
    (message,) = _received
    payload = unpack(FORMAT, message.payload, Limits.of_app().unpacked_mb)
    data = payload.data
    if not isinstance(data, Detectors):
        return payload
    image_store = ImageStore({name: Path(path) for name, path in message.paths.items()} | message.images)
    return replace(payload, data=Detectors(tuple(replace(model, image_store=image_store) for model in data.models)))
