"""``ap-explorer detection``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..core.doubts import AsIs
from ..core.errors import InputError, check_choice
from ..core.limits import MOST_MODELS
from ..detection.box_formats import BOX_FORMATS
from ..detection.data import Detectors
from ..detection.geometry import GEOMETRIES
from ..detection.join.coverage import on_shared_images
from ..detection.join.metadata import with_metadata
from ..detection.loading import TruthFiles, read_metadata, read_sigmas
from ..detection.match_tables import matches_table
from ..detection.options import IN_ORDER, DetectionOptions, size_of
from ..detection.protocols import PROTOCOLS, sides_of
from ..detection.scope import Scope, in_scope
from ..detection.summary.base import DetectionSettings
from ..detection.summary.brief import DetectorBrief
from ..detection.summary.comparison import DetectorComparison
from ..detection.summary.further import further_questions
from ..detection.summary.mistakes import DetectionMistakes
from ..detection.summary.overview import Overview
from ..detection.summary.protocols import Bridge, SideBySide
from ..detection.summary.review import LabelReview
from ..detection.summary.threshold import Threshold
from ..detection.thresholds import policy_of
from ..detection.uploads import with_distinct_names
from ..present.downloads import csv_bytes
from ..present.report import report as as_report
from ..present.saving import CSV, HTML, JSON, check_folder, write_file, write_folder
from ..present.summary import CombinedSummary, Summary
from . import output
from .detection_reading import DetectorReader, FileFixes
from .gate import Gate

_BOX_FORMATS = "|".join(BOX_FORMATS)


def detection(
    files: Annotated[
        list[Path],
        typer.Argument(help="The detections: a file, a folder or a zip. Of several, the first is the baseline."),
    ],
    truth: Annotated[
        Path, typer.Option(metavar="PATH", help="The ground truth: a file, a folder, a zip or data.yaml.")
    ],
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
    iou: Annotated[
        float | None, typer.Option(metavar="T", help="One IoU threshold, instead of the protocol's: 0.5 gives mAP50.")
    ] = None,
    max_detections: Annotated[
        int | None, typer.Option(metavar="N", help="How many detections to keep, for each image and class.")
    ] = None,
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The images, for their sizes and the report.")
    ] = None,
    image_size: Annotated[str | None, typer.Option(metavar="WxH", help="The size of any image that has none.")] = None,
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="Names for bare class numbers.")] = None,
    boxes: Annotated[list[str] | None, typer.Option(metavar=_BOX_FORMATS, help="The detections' box format.")] = None,
    truth_boxes: Annotated[
        str | None, typer.Option(metavar=_BOX_FORMATS, help="The ground truth's box format.")
    ] = None,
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
    metadata: Annotated[Path | None, typer.Option(metavar="FILE", help="A table with a row for each image.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="COL=VALUE", help="Score only these images.")] = None,
    by: Annotated[str | None, typer.Option(metavar="COL", help="Give each class in each slice of this column.")] = None,
    unit: Annotated[
        str | None,
        typer.Option(metavar="COL", help="Group images by this column of the metadata, such as a video; or none."),
    ] = None,
    sizes: Annotated[
        str | None, typer.Option(metavar="16,32", help="Your own size ranges, by sides in pixels.")
    ] = None,
    merge: Annotated[list[str] | None, typer.Option(metavar="A,B=NAME", help="Score these classes as one.")] = None,
    ignore_class: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave out this class.")] = None,
    class_agnostic: Annotated[bool, typer.Option("--class-agnostic", help="Score all classes as one.")] = False,
    at: output.At = None,
    beta: output.Beta = None,
    precision: output.Precision = None,
    recall: output.Recall = None,
    alerts: output.Alerts = None,
    costs: output.Costs = None,
    per_class: Annotated[bool, typer.Option("--per-class", help="Choose a threshold for each class.")] = False,
    choose_on: Annotated[
        list[str] | None,
        typer.Option(metavar="COL=VALUE", help="The images on which thresholds are chosen. The others confirm them."),
    ] = None,
    thresholds: Annotated[Path | None, typer.Option(metavar="OUT.json", help="Write the thresholds.")] = None,
    matches: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write a row for each detection and missed object.")
    ] = None,
    review: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write likely label errors, for CVAT or Label Studio.")
    ] = None,
    brief: output.Brief = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add every protocol, and the kinds of error.")] = False,
    bridge: Annotated[
        str | None,
        typer.Option(
            metavar="PROTOCOL|SHAPE",
            help="Show how mAP changes, a rule at a time, on the way to that protocol or shape.",
        ),
    ] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Other detections to compare with.")] = None,
    interval: output.WithInterval = False,
    encoding: output.Encoding = None,
    report: output.Report = None,
    embed_pictures: output.EmbedImages = False,
    figure: output.Figure = None,
    fail_under: output.FailUnder = None,
    fail_if: output.FailIf = None,
    require: output.Require = None,
    config: output.Config = None,
    markdown: output.AsMarkdown = False,
    as_json: output.AsJson = False,
) -> None:
    """mAP for boxes, masks, keypoints or rotated boxes.

    It follows the rules of COCO, VOC, Ultralytics, YOLOv5, LVIS or DOTA.

    With several files, an option that corrects the detections can be for one file: add @FILE to its value.
    """
    delivery = output.Delivery(
        report=report,
        as_json=as_json,
        markdown=markdown,
        figure=figure,
        gate=Gate(fail_under=fail_under, fail_if=fail_if, require=require),
        band=interval,
        embeds_images=embed_pictures,
    )
    data_set = truth.parent if truth.suffix.lower() in (".yaml", ".yml") else None
    paths = _baseline_last(files, baseline)
    delivery.check(
        inputs=[config, *paths, truth, data_set, images, names, sigmas, metadata],
        has_baseline=len(paths) > 1,
        compares_classes=True,
        more_outputs=[(thresholds, JSON), (matches, CSV), (brief, HTML)],
    )
    check_folder(review)
    policy = policy_of(at, (beta, precision, recall, alerts, costs), per_class, tuple(choose_on or ()))
    settings = DetectionSettings(
        protocol or "",
        max_detections=max_detections,
        cross_validate=not as_is,
        by=by or "",
        sizes=sides_of(sizes or ""),
    ).under(policy)
    scope = Scope(
        where=tuple(where or ()),
        merge=tuple(merge or ()),
        ignore=tuple(ignore_class or ()),
        class_agnostic=class_agnostic,
        unit=unit or "",
        as_is=as_is,
    )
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
        class_agnostic=class_agnostic,
    )
    fixes = FileFixes(
        files=paths,
        boxes=boxes,
        class_shift=class_shift,
        class_map=class_map,
        rescale=rescale,
        join_images=join_images,
        columns=columns,
        angles=angles,
    )
    reader = DetectorReader(
        truth=TruthFiles(truth, encoding, truth_columns),
        images=images,
        names=names,
        encoding=encoding,
        shared=shared,
        fixes=fixes,
        settings=settings,
    )
    with output.progress_bar("Reading"):
        loaded = [reader.read_or_ask(path) for path in paths]
        if metadata:
            table = read_metadata(metadata, encoding)
            loaded = [with_metadata(data, *table) for data in loaded]
    if skip_missing:
        loaded = on_shared_images(loaded)
    detectors = in_scope(Detectors(with_distinct_names(loaded)).in_shape(loaded[0].geometry.key), scope)
    *rivals, last = detectors.models
    compared = DetectorComparison(Detectors((last, *rivals)), settings)
    data = compared.each[compared.rival].data

    has_policy = bool(policy or thresholds)
    parts: list[Summary] = [Overview(data, settings), *further_questions(data, settings, has_policy)]
    if explain:
        parts += [SideBySide(data, settings), DetectionMistakes(data, settings)]
    if bridge:
        parts.append(Bridge(data, settings, bridge))
    if interval or rivals:
        parts.append(compared)
    if review:
        parts.append(LabelReview(data, settings, compared.detectors))
    summary = CombinedSummary(*parts)
    with output.progress_bar("Measuring"):
        summary.numbers()  # any refusal comes before a file is written
        _write(compared, has_policy, review=review, thresholds=thresholds, matches=matches)
        if brief:
            write_file(brief, as_report(DetectorBrief(compared, delivery.gate.shortfalls(summary))))
    delivery.deliver(summary)


def _write(
    compared: DetectorComparison,
    has_policy: bool,
    *,
    review: Path | None,
    thresholds: Path | None,
    matches: Path | None,
) -> None:
    """Write the files that were asked for. Of several detectors, they are about the last."""
    threshold = Threshold(compared.each[compared.rival].data, compared.settings)
    data = threshold.data
    if review:
        write_folder(review, LabelReview(data, compared.settings, compared.detectors).files())
    if thresholds:
        write_file(thresholds, threshold.deployment())
    if matches:
        floors = threshold.thresholds.floors(data) if has_policy else None
        write_file(matches, csv_bytes(matches_table(data, threshold.single, floors), as_written=True))


def _baseline_last(files: list[Path], baseline: Path | None) -> list[Path]:
    """Return the detectors' files, and then the baseline's: the one that is named, or else the first of several."""
    if baseline is None:
        baseline, *files = files
    elif len(files) > 1:
        files = [file for file in files if file != baseline]
    if len(files) >= MOST_MODELS:
        raise InputError(f"There are {len(files) + 1:,} detectors, and the limit is {MOST_MODELS}. Leave some out.")
    return [*files, baseline]
