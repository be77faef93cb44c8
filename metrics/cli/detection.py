"""``ap-explorer detection``."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from ..core.doubts import AsIs, Doubt, DoubtError, ask
from ..core.errors import Fix, InputError, Option, check_choice, quoted
from ..core.text import ap_text
from ..detection.advice import ask_about
from ..detection.box_formats import BOX_FORMATS
from ..detection.data import DetectionData, Detectors
from ..detection.evaluation import map_of
from ..detection.geometry import GEOMETRIES
from ..detection.join.coverage import on_shared_images
from ..detection.loading import read_detection_data, read_sigmas
from ..detection.options import IN_ORDER, DetectionOptions, class_map_of, size_of
from ..detection.protocols import PROTOCOLS
from ..detection.summary.base import DetectionSettings
from ..detection.summary.comparison import DetectorComparison
from ..detection.summary.mistakes import DetectionMistakes
from ..detection.summary.overview import Overview
from ..detection.summary.protocols import Bridge, SideBySide
from ..detection.uploads import with_distinct_names
from ..present.summary import CombinedSummary, Summary
from . import output
from .gate import Gate
from .scoping import for_one_file, scoped, split_scope, value_for, values_for

_BOX_FORMATS = "|".join(BOX_FORMATS)


class _Fixes(NamedTuple):
    """The options that correct a detector's file, as they were typed. Each is for all the files, or for one."""

    files: list[Path]
    boxes: list[str] | None
    class_shift: list[str] | None
    class_map: list[str] | None
    rescale: list[str] | None
    join_images: list[str] | None
    columns: list[str] | None
    angles: list[str] | None

    def options_for(self, file: Path, shared: DetectionOptions) -> DetectionOptions:
        """Return the shared options, with those that hold for this file."""
        shift = value_for(file, self.class_shift, self.files, Option.CLASS_SHIFT)
        if shift is not None and not re.fullmatch(r"[-+]?\d{1,9}", shift):
            raise InputError(f"--class-shift must be a whole number, such as 1 or 1@{file}; got {quoted(shift)}.")
        class_shift = None if shift is None else int(shift)
        return replace(
            shared,
            boxes=value_for(file, self.boxes, self.files, Option.BOXES),
            class_shift=class_shift,
            class_map=class_map_of(values_for(file, self.class_map, self.files)),
            rescale=value_for(file, self.rescale, self.files, Option.RESCALE),
            join_images=value_for(file, self.join_images, self.files, Option.JOIN_IMAGES),
            columns=value_for(file, self.columns, self.files, Option.COLUMNS),
            angles=value_for(file, self.angles, self.files, Option.ANGLES),
        )

    @property
    def for_all(self) -> list[tuple[Option, str]]:
        """Each option and value that names no file."""
        typed = {
            Option.BOXES: self.boxes,
            Option.CLASS_SHIFT: self.class_shift,
            Option.CLASS_MAP: self.class_map,
            Option.RESCALE: self.rescale,
            Option.JOIN_IMAGES: self.join_images,
            Option.COLUMNS: self.columns,
            Option.ANGLES: self.angles,
        }
        unscoped = []
        for option, values in typed.items():
            for value in values or ():
                _, file = split_scope(value, self.files)
                if file is None:
                    unscoped.append((option, value))
        return unscoped


class _Reader(NamedTuple):
    """Reads each detector's file against the one ground truth."""

    truth: Path
    images: Path | None
    names: Path | None
    encoding: str | None
    shared: DetectionOptions
    fixes: _Fixes
    settings: DetectionSettings

    def read_or_ask(self, file: Path) -> DetectionData:
        """Return a detector's data, or raise a ``DoubtError`` whose answers are for that file alone."""
        data = self._read(file, self.fixes.options_for(file, self.shared))
        if len(set(self.fixes.files)) == 1:
            ask_about(data, self.settings.protocol_for(data))
            return data
        if self.fixes.for_all and not self.shared.as_is:
            self._ask_whose_fix(file, data)
        try:
            ask_about(data, self.settings.protocol_for(data))
        except DoubtError as error:
            raise for_one_file(error, file) from None
        return data

    def _read(self, file: Path, options: DetectionOptions) -> DetectionData:
        return read_detection_data(
            file, self.truth, options, images=self.images, names=self.names, encoding=self.encoding
        )

    def _ask_whose_fix(self, file: Path, fixed: DetectionData) -> None:
        """Raise a ``DoubtError`` if a fix that names neither of two files ruins this one, and so is the other's."""
        try:
            unfixed = self._read(file, self.shared)
            unfixed_map = map_of(unfixed, self.settings.protocol_for(unfixed))
        except InputError:
            return
        fixed_map = map_of(fixed, self.settings.protocol_for(fixed))
        if not (fixed_map < unfixed_map / 2 and unfixed_map > 0.05):
            return
        (option, value), *more = self.fixes.for_all
        other = next(path for path in self.fixes.files if path != file)
        for_the_other = scoped(Fix(f"It is for {other} alone", option, value, tuple(more)), other)

        def headline_with(doubt: Doubt, choice: Fix) -> str:
            chosen_map = unfixed_map if choice is for_the_other else fixed_map
            return f"mAP {ap_text(chosen_map)} for {file}"

        fact = f"--{option} names no file, but {file} fits the truth far better without it."
        ask([Doubt(fact, for_the_other)], headline_with)


def detection(
    file: Annotated[Path, typer.Argument(help="The detections: a file, a folder or a zip.")],
    truth: Annotated[Path, typer.Option(metavar="PATH", help="The true boxes: a file, a folder, a zip or data.yaml.")],
    protocol: Annotated[
        str | None,
        typer.Option(metavar="|".join(PROTOCOLS), help="Whose rules to follow: by default lvis for LVIS, else coco."),
    ] = None,
    shape: Annotated[
        str | None,
        typer.Option(metavar="|".join(GEOMETRIES), help="What to score: by default, boxes if both sides state them."),
    ] = None,
    sigmas: Annotated[Path | None, typer.Option(metavar="FILE", help="For OKS, the σ of each keypoint.")] = None,
    angles: Annotated[
        list[str] | None,
        typer.Option(metavar="radians|degrees[-anticlockwise]", help="How the detections give a rotated box's angle."),
    ] = None,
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
    boxes: Annotated[list[str] | None, typer.Option(metavar=_BOX_FORMATS, help="The detections' box format.")] = None,
    truth_boxes: Annotated[str | None, typer.Option(metavar=_BOX_FORMATS, help="The truth's box format.")] = None,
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
        str | None, typer.Option(metavar="PROTOCOL|SHAPE", help="Go to its mAP, a rule at a time.")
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
    """mAP for boxes, masks, keypoints or rotated boxes, as COCO, VOC, Ultralytics, YOLOv5, LVIS or DOTA computes it.

    With a baseline, an option that corrects the detections can be for one file: add @FILE to its value.
    """
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if),
        band=interval,
        embeds_images=embed_pictures,
    )
    data_set = truth.parent if truth.suffix.lower() in (".yaml", ".yml") else None
    delivery.check(inputs=[file, truth, data_set, baseline, images, names, sigmas], has_baseline=baseline is not None)
    settings = DetectionSettings(protocol or "", max_detections=max_detections)
    if iou is not None:
        settings = replace(settings, iou=iou, only_that_iou=True)
    settings.check()  # a bad option is refused before the files are read
    if bridge:
        check_choice(bridge, [*PROTOCOLS, *GEOMETRIES], "protocol")
    size = None if image_size is None else size_of(image_size)
    shared = DetectionOptions(
        image_size=size,
        truth_boxes=truth_boxes,
        drop_repeats=drop_repeats,
        skip_missing=skip_missing,
        truth_columns=truth_columns,
        as_is=AsIs(as_is),
        shape=shape,
        sigmas=read_sigmas(sigmas),
    )
    files = [file] if baseline is None else [file, baseline]
    fixes = _Fixes(
        files=files,
        boxes=boxes,
        class_shift=class_shift,
        class_map=class_map,
        rescale=rescale,
        join_images=join_images,
        columns=columns,
        angles=angles,
    )
    reader = _Reader(
        truth=truth,
        images=images,
        names=names,
        encoding=encoding,
        shared=shared,
        fixes=fixes,
        settings=settings,
    )
    with output.progress_bar("Reading"):
        loaded = [reader.read_or_ask(path) for path in files]
    if skip_missing:
        loaded = on_shared_images(loaded)
    models = Detectors(with_distinct_names(loaded)).in_shape(loaded[0].geometry.key).models

    parts: list[Summary] = [Overview(models[0], settings)]
    if explain:
        parts += [SideBySide(models[0], settings), DetectionMistakes(models[0], settings)]
    if bridge:
        parts.append(Bridge(models[0], settings, bridge))
    if interval or baseline:
        baseline_first = Detectors(models[::-1])
        parts.append(DetectorComparison(baseline_first, settings))
    delivery.deliver(CombinedSummary(*parts))
