"""``ap-explorer detection``."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from ..core.doubts import AsIs, Doubt, DoubtError, ask
from ..core.errors import Fix, InputError, Option, quoted
from ..core.text import ap_text
from ..detection.advice import ask_about
from ..detection.box_formats import BOX_FORMATS
from ..detection.data import DetectionData, Detectors
from ..detection.evaluation import map_of
from ..detection.join.coverage import on_shared_images
from ..detection.loading import read_boxes
from ..detection.options import IN_ORDER, DetectionOptions, class_map_of, size_of
from ..detection.protocols import PROTOCOLS, Protocol
from ..detection.summary.base import DetectionSettings
from ..detection.summary.comparison import DetectorComparison
from ..detection.summary.mistakes import DetectionMistakes
from ..detection.summary.overview import Overview
from ..detection.summary.protocols import Bridge, SideBySide
from ..detection.uploads import distinctly
from ..present.summary import CombinedSummary, Summary
from . import output
from .gate import Gate
from .scoping import for_one_file, scoped, split_scope, value_for, values_for

_LAYOUTS = "|".join(BOX_FORMATS)


class _Fixes(NamedTuple):
    """The options that correct a detector's file, as they were typed. Each is for all the files, or for one."""

    files: list[Path]
    boxes: list[str] | None
    class_shift: list[str] | None
    class_map: list[str] | None
    rescale: list[str] | None
    join_images: list[str] | None
    columns: list[str] | None

    def options_for(self, file: Path, shared: DetectionOptions) -> DetectionOptions:
        shift = value_for(file, self.class_shift, self.files, Option.CLASS_SHIFT)
        if shift is not None and not re.fullmatch(r"[-+]?\d{1,9}", shift):
            raise InputError(f"--class-shift must be a whole number, such as 1 or 1@{file}; got {quoted(shift)}.")
        return replace(
            shared,
            boxes=value_for(file, self.boxes, self.files, Option.BOXES),
            class_shift=None if shift is None else int(shift),
            class_map=class_map_of(values_for(file, self.class_map, self.files)),
            rescale=value_for(file, self.rescale, self.files, Option.RESCALE),
            join_images=value_for(file, self.join_images, self.files, Option.JOIN_IMAGES),
            columns=value_for(file, self.columns, self.files, Option.COLUMNS),
        )

    @property
    def for_all(self) -> list[tuple[Option, str]]:
        """Those that name no file."""
        options = (
            Option.BOXES,
            Option.CLASS_SHIFT,
            Option.CLASS_MAP,
            Option.RESCALE,
            Option.JOIN_IMAGES,
            Option.COLUMNS,
        )
        given = ((option, value) for option, values in zip(options, self[1:], strict=True) for value in values or ())
        return [(option, value) for option, value in given if split_scope(value, self.files)[1] is None]


def _read_or_ask(
    file: Path,
    read: Callable[[Path, DetectionOptions], DetectionData],
    fixes: _Fixes,
    shared: DetectionOptions,
    protocol: Protocol,
) -> DetectionData:
    boxes = read(file, fixes.options_for(file, shared))
    if len(set(fixes.files)) == 1:
        ask_about(boxes, protocol)
        return boxes
    if fixes.for_all and not shared.as_is:
        _ask_whose(file, boxes, partial(read, file, shared), fixes, protocol)
    try:
        ask_about(boxes, protocol)
    except DoubtError as error:
        raise for_one_file(error, file) from None
    return boxes


def _ask_whose(
    file: Path, fixed: DetectionData, unfixed: Callable[[], DetectionData], fixes: _Fixes, protocol: Protocol
) -> None:
    """A fix that was meant for one of two files, but names neither, would ruin the other."""
    try:
        plain = map_of(unfixed(), protocol)
    except InputError:
        return
    value, (first, *more) = map_of(fixed, protocol), fixes.for_all
    if value < plain / 2 and plain > 0.05:
        other = next(path for path in fixes.files if path != file)
        choice = scoped(Fix(f"It is for {other} alone", *first, tuple(more)), other)
        doubt = Doubt(f"--{first[0]} names no file, but {file} fits the truth far better without it.", choice)
        ask([doubt], lambda _, one: f"mAP {ap_text(plain if one is choice else value)} for {file}")


def detection(
    file: Annotated[Path, typer.Argument(help="The detections: a file, a folder or a zip.")],
    truth: Annotated[Path, typer.Option(metavar="PATH", help="The true boxes: a file, a folder, a zip or data.yaml.")],
    protocol: Annotated[str, typer.Option(metavar="|".join(PROTOCOLS), help="Whose rules to follow.")] = "coco",
    iou: Annotated[float | None, typer.Option(metavar="T", help="One IoU, instead of the protocol's.")] = None,
    max_detections: Annotated[
        int | None, typer.Option(metavar="N", help="How many to keep, for each picture and class.")
    ] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The pictures, for their sizes and the report.")
    ] = None,
    image_size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The size of any picture that has none.")
    ] = None,
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="Names for bare class numbers.")] = None,
    boxes: Annotated[list[str] | None, typer.Option(metavar=_LAYOUTS, help="The detections' box format.")] = None,
    truth_boxes: Annotated[str | None, typer.Option(metavar=_LAYOUTS, help="The truth's box format.")] = None,
    class_shift: Annotated[
        list[str] | None, typer.Option(metavar="N", help="Added to the detections' class numbers.")
    ] = None,
    class_map: Annotated[
        list[str] | None, typer.Option(metavar=f"FROM=TO|{IN_ORDER}", help="Rename a class of the detections.")
    ] = None,
    rescale: Annotated[
        list[str] | None, typer.Option(metavar="FIT:WxH", help="Undo a network's scale, such as letterboxed:640x640.")
    ] = None,
    drop_repeats: Annotated[bool, typer.Option("--drop-repeats", help="Count identical detections once.")] = False,
    join_images: Annotated[
        list[str] | None, typer.Option(metavar="id|name", help="What the detections' image numbers are.")
    ] = None,
    skip_missing: Annotated[
        bool, typer.Option("--skip-missing", help="Leave out the images that have no detections.")
    ] = False,
    columns: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=N,…", help="The detections' columns, as in image=1,class=2.")
    ] = None,
    truth_columns: Annotated[str | None, typer.Option(metavar="ROLE=N,…", help="The ground truth's columns.")] = None,
    as_is: output.AsItIs = False,
    explain: Annotated[bool, typer.Option("--explain", help="Add every protocol, and the kinds of error.")] = False,
    bridge: Annotated[
        str | None, typer.Option(metavar="PROTOCOL", help="Go to another protocol's mAP, a rule at a time.")
    ] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Other detections to compare with.")] = None,
    interval: output.WithInterval = False,
    encoding: output.Encoding = None,
    report: output.Report = None,
    embed_pictures: output.EmbedPictures = False,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """mAP for an object detector's boxes, as pycocotools, the VOC kit, Ultralytics or YOLOv5 computes it.

    With a baseline, an option that corrects the detections can be for one file: add @FILE to its value.
    """
    deliver = output.Delivery(report, as_json, markdown, figure, Gate(fail_under, fail_if), interval, embed_pictures)
    data_set = truth.parent if truth.suffix.lower() in (".yaml", ".yml") else None
    deliver.checked(baseline, [file, truth, data_set, baseline, images, names])
    settings = DetectionSettings(protocol, 0.5 if iou is None else iou, iou is not None, max_detections)
    for key in (protocol, bridge or protocol):
        settings.of(key)  # a bad option is refused before the files are read
    size = None if image_size is None else size_of(image_size)
    shared = DetectionOptions(
        size,
        truth_boxes=truth_boxes,
        drop_repeats=drop_repeats,
        skip_missing=skip_missing,
        truth_columns=truth_columns,
        as_is=AsIs(as_is),
    )
    files = [file] if baseline is None else [file, baseline]
    fixes = _Fixes(files, boxes, class_shift, class_map, rescale, join_images, columns)

    def read(path: Path, options: DetectionOptions) -> DetectionData:
        return read_boxes(path, truth, options, images, names, encoding)

    with output.progress_bar("Reading"):
        loaded = [_read_or_ask(path, read, fixes, shared, settings.of(protocol)) for path in files]
    models = distinctly(on_shared_images(loaded) if skip_missing else loaded)
    parts: list[Summary] = [Overview(models[0], settings)]
    parts += [SideBySide(models[0], settings), DetectionMistakes(models[0], settings)] if explain else []
    parts += [Bridge(models[0], settings, bridge)] if bridge else []
    parts += [DetectorComparison(Detectors(models[::-1]), settings)] if interval or baseline else []
    deliver(CombinedSummary(*parts))
