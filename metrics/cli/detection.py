"""``ap-explorer detection``."""

from pathlib import Path
from typing import Annotated

import typer

from ..detection.boxes import Detectors
from ..detection.protocols import PROTOCOLS
from ..detection.read.files import distinctly
from ..detection.read.inputs import read_boxes
from ..detection.read.listed import LAYOUTS
from ..detection.read.options import Options, size_of
from ..detection.summary.base import Settings
from ..detection.summary.comparison import Resampled
from ..detection.summary.mistakes import Mistakes
from ..detection.summary.overview import Overview
from ..detection.summary.protocols import Bridge, SideBySide
from ..present.summary import Summary, Together
from . import output
from .gate import Gate

_LAYOUTS = "|".join(LAYOUTS)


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
    boxes: Annotated[str | None, typer.Option(metavar=_LAYOUTS, help="What a detection's four numbers are.")] = None,
    truth_boxes: Annotated[str | None, typer.Option(metavar=_LAYOUTS, help="The same, for the truth.")] = None,
    class_shift: Annotated[
        int | None, typer.Option(metavar="N", help="Added to the detections' class numbers.")
    ] = None,
    rescale: Annotated[
        str | None, typer.Option(metavar="FIT:WxH", help="Undo a network's scale, such as letterboxed:640x640.")
    ] = None,
    drop_repeats: Annotated[bool, typer.Option("--drop-repeats", help="Count identical detections once.")] = False,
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
    """mAP for an object detector's boxes, as pycocotools, the VOC kit, Ultralytics or YOLOv5 computes it."""
    deliver = output.Delivery(
        report, as_json, markdown, figure, Gate(fail_under, fail_if), interval, embed_pictures
    ).checked(baseline)
    settings = Settings(protocol, 0.5 if iou is None else iou, iou is not None, max_detections)
    for key in (protocol, bridge or protocol):
        settings.of(key)  # a bad option is refused before the files are read
    size = None if image_size is None else size_of(image_size)
    options = Options(size, boxes, truth_boxes, class_shift, rescale, drop_repeats)
    with output.progress_bar("Reading"):
        models = distinctly(
            [read_boxes(one, truth, options, images, names, encoding) for one in (file, baseline) if one]
        )
    parts: list[Summary] = [Overview(models[0], settings)]
    parts += [SideBySide(models[0], settings), Mistakes(models[0], settings)] if explain else []
    parts += [Bridge(models[0], settings, bridge)] if bridge else []
    parts += [Resampled(Detectors(models[::-1]), settings)] if interval or baseline else []
    deliver(Together(*parts))
