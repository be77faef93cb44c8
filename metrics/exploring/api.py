"""The Python entry points that open the app, and that write a report."""

import os
import sys
import webbrowser
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from numpy.typing import ArrayLike

from ..core.errors import InputError
from ..present.report import report
from ..present.saving import HTML, check_outputs, write_file
from ..share_payload import LINK_VERSION
from .given import ExploreRequest, source_for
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

    With a frame or a path, the other columns can filter, split and group the rows.

    Parameters
    ----------
    *data : arrays, DataFrame, path or Result
        Labels and scores; or one DataFrame, path or result. The scores may be a dict of models, or a table with a
        column for each class.
    label : str, optional
        With a frame or a path, the column of labels.
    score : str or sequence of str, optional
        With a frame or a path, the column of scores, or one for each model or class.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,) or str, optional
        The weight of each row; with a frame or a path, the name of that column.
    unit : array-like of shape (n_samples,) or str, optional
        What each row belongs to, such as a customer; with a frame or a path, the name of that column.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    title : str, optional
        A title to show instead of the usual one.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.
    port : int, optional
        The port to listen on. By default, any free one.
    browser : bool, default=True
        Whether to open the address in a browser, where there is a display.

    Returns
    -------
    Explorer
        The running app, with its ``url``, ``stop()`` and ``wait()``.
    """
    asked = ExploreRequest(
        label=label,
        score=score,
        pos_label=pos_label,
        sample_weight=sample_weight,
        unit=unit,
        convention=convention,
        title=title,
        ignore=ignore,
        as_is=as_is,
    )
    source = source_for(data, asked)
    address = f"{source.page}?{_query_string(source.query)}"
    explorer = Explorer(hand_over(source), address, port)
    print(f"AP Explorer is at {explorer.url}", flush=True)
    has_display = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if browser and has_display:
        webbrowser.open(explorer.url)
    return explorer


def _query_string(settings: Mapping[str, object]) -> str:
    """Write settings as a link has them: True as 1, and without those that are off or empty."""
    query: dict[str, object] = {}
    for name, value in settings.items():
        if value is True:
            query[name] = 1
        elif value is not False and value not in (None, ""):
            query[name] = value
    query["v"] = LINK_VERSION
    return urlencode(query)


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
    """Write what ``explore`` would show as one HTML file that opens offline.

    Parameters
    ----------
    *data : arrays, DataFrame, path or Result
        Labels and scores; or one DataFrame, path or result. The scores may be a dict of models, or a table with a
        column for each class.
    path : str or path
        The file to write. It may also stand before or after the data, if it ends with .html.
    label : str, optional
        With a frame or a path, the column of labels.
    score : str or sequence of str, optional
        With a frame or a path, the column of scores, or one for each model or class.
    pos_label : object, optional
        The positive label. It is needed unless the labels say which it is, as 0 and 1 do.
    sample_weight : array-like of shape (n_samples,) or str, optional
        The weight of each row; with a frame or a path, the name of that column.
    unit : array-like of shape (n_samples,) or str, optional
        What each row belongs to, such as a customer; with a frame or a path, the name of that column.
    convention : {"step", "voc07", "voc10", "coco101", "trapezoid"}, default="step"
        How the curve is summed into AP.
    title : str, optional
        A title to show instead of the usual one.
    ignore : object, optional
        Rows with this label are left out.
    as_is : bool, default=False
        Take input that has two readings as it stands, instead of raising an ``InputError`` that lists them.
    embed_texts : bool, default=False
        Where a search's queries or passages are their own ids, show them. Otherwise they are numbered.

    Returns
    -------
    pathlib.Path
        The file that was written.
    """
    paths = [one for one in data if isinstance(one, str | os.PathLike) and str(one).lower().endswith((".html", ".htm"))]
    if path is not None:
        paths.append(path)
    if len(paths) != 1:
        raise InputError("Give one path to write, as in path='report.html'.")
    output = Path(paths[0])
    given = [one for one in data if one is not paths[0]]
    input_paths = [Path(one) for one in given if isinstance(one, str | os.PathLike)]
    check_outputs([(output, HTML)], input_paths)

    asked = ExploreRequest(
        label=label,
        score=score,
        pos_label=pos_label,
        sample_weight=sample_weight,
        unit=unit,
        convention=convention,
        title=title,
        ignore=ignore,
        as_is=as_is,
    )
    summary: Any = source_for(given, asked).summary()
    if not embed_texts:
        summary = summary.without_texts()
    if title and hasattr(summary, "title"):
        summary = replace(summary, title=title)
    elif title:
        summary = replace(summary, settings=replace(summary.settings, title=title))
    write_file(output, report(summary))
    return output
