"""The Python entry points that open the app, and that write a report."""

import os
import sys
import webbrowser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..present.report import report
from ..present.saving import HTML, check_outputs, write_file
from ..share_payload import LINK_VERSION
from .given import ExploreRequest, origin_for
from .handing import hand_over
from .server import Explorer


def explore(
    *data: object,
    label: str | None = None,
    score: str | Sequence[str] | None = None,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    unit: ArrayLike | None = None,
    convention: str = "step",
    title: str = "",
    ignore: object = None,
    as_is: bool = False,
    port: int | None = None,
    browser: bool = True,
) -> Explorer:
    """Open the app on 127.0.0.1, print its address, and return at once. It stops when this process ends.

    ``data`` is labels and scores, a DataFrame or a path, or any result. Scores may be a dict of models, or a table
    with a column for each class. With a frame, ``label``, ``score``, ``sample_weight`` and ``unit`` name its columns,
    and its other columns can filter, split and group the rows.
    """
    origin = origin_for(
        data, ExploreRequest(label, score, pos_label, sample_weight, unit, convention, title, ignore, as_is)
    )
    query = {
        name: int(value) if value is True else value
        for name, value in origin.query.items()
        if value not in (None, "") and value is not False
    }
    explorer = Explorer(hand_over(origin), f"{origin.page}?{urlencode(query | {'v': LINK_VERSION})}", port)
    print(f"AP Explorer is at {explorer.url}", flush=True)
    if browser and (sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}):
        webbrowser.open(explorer.url)
    return explorer


def write_report(
    *data: object,
    path: str | os.PathLike[str] | None = None,
    label: str | None = None,
    score: str | Sequence[str] | None = None,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    unit: ArrayLike | None = None,
    convention: str = "step",
    title: str = "",
    ignore: object = None,
    as_is: bool = False,
    embed_texts: bool = False,
) -> Path:
    """Write what ``explore`` would show as one HTML file that opens offline, and give its path.

    ``path`` may also stand before or after the data, if it ends with .html. Where a search's queries or passages are
    their own ids, they are numbered, unless ``embed_texts`` is set.
    """
    paths = [one for one in data if isinstance(one, str | os.PathLike) and str(one).lower().endswith((".html", ".htm"))]
    if len(paths := paths + ([] if path is None else [path])) != 1:
        raise InputError("Give one path to write, as in path='report.html'.")
    given = [one for one in data if one is not paths[0]]
    check_outputs([(Path(paths[0]), HTML)], [Path(one) for one in given if isinstance(one, str | os.PathLike)])
    asked = ExploreRequest(label, score, pos_label, sample_weight, unit, convention, title, ignore, as_is)
    summary: Any = origin_for(given, asked).summary()
    summary = summary if embed_texts else summary.without_texts()
    if title and hasattr(summary, "title"):
        summary = replace(summary, title=title)
    elif title:
        summary = replace(summary, settings=replace(summary.settings, title=title))
    write_file(Path(paths[0]), report(summary))
    return Path(paths[0])
