"""Handing data to a server of one's own, through a private folder. Unlike a link, this includes the pictures."""

import json
import math
import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ..album import Album
from ..catalogue import KINDS
from ..core.limits import FILE_SETTING, Limits
from ..detection.boxes import Detectors
from ..parcel import FORMAT, Parcel, pack, unpack
from ..present.result import Origin

NAME = "handed.parcel"


def is_handed() -> bool:
    """Whether this is such a server."""
    return Path(os.environ.get(FILE_SETTING, "")).name == NAME


def hand_over(origin: Origin, folder: Path) -> Path:
    album = origin.data.models[0].album if isinstance(origin.data, Detectors) else Album()
    pictures = {}
    for place, (name, stored) in enumerate(album.files.items()):
        pictures[name] = str(path := stored.resolve() if isinstance(stored, Path) else folder / str(place))
        if not isinstance(stored, Path):
            path.write_bytes(stored() if callable(stored) else stored)
    (folder / "pictures.json").write_text(json.dumps(pictures))
    kind = next(kind for kind in KINDS if kind.key == origin.kind)
    (folder / NAME).write_bytes(pack(Parcel(kind, origin.data), math.inf))
    return folder / NAME


@cache
def handed(path: Path) -> Parcel:
    parcel = unpack(FORMAT, path.read_bytes(), Limits.of_app().unpacked_mb)
    if not isinstance(data := parcel.data, Detectors):
        return parcel
    pictures: dict[str, Any] = json.loads(path.with_name("pictures.json").read_text())
    album = Album({name: Path(file) for name, file in pictures.items()})
    return replace(parcel, data=Detectors(tuple(replace(boxes, album=album) for boxes in data.models)))
