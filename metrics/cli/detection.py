"""``ap-explorer detection``."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError, quoted
from ..detection.protocols import PROTOCOLS, protocol_of
from ..detection.read.inputs import read_boxes
from ..detection.read.listed import LAYOUTS, Options, Size
from ..detection.summary import DetectionSummary
from . import output

_LAYOUTS = "|".join(LAYOUTS)


def _size(text: str) -> Size:
    if not (found := re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)):
        raise InputError(f"{quoted(text)} is not a size. Give a width and a height, as in --image-size 640x480.")
    return int(found[1]), int(found[2])


def detection(
    file: Annotated[Path, typer.Argument(help="The detections: a file, a folder or a zip.")],
    truth: Annotated[Path, typer.Option(metavar="PATH", help="The true boxes: a file, a folder, a zip or data.yaml.")],
    protocol: Annotated[str, typer.Option(metavar="|".join(PROTOCOLS), help="Whose rules to follow.")] = "coco",
    iou: Annotated[float | None, typer.Option(metavar="T", help="One IoU, instead of the protocol's.")] = None,
    max_detections: Annotated[
        int | None, typer.Option(metavar="N", help="How many to keep, for each picture and class.")
    ] = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="The pictures, for their sizes.")] = None,
    image_size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The size of any picture that has none.")
    ] = None,
    names: Annotated[Path | None, typer.Option(metavar="FILE", help="Names for bare class numbers.")] = None,
    boxes: Annotated[str | None, typer.Option(metavar=_LAYOUTS, help="What a detection's four numbers are.")] = None,
    truth_boxes: Annotated[str | None, typer.Option(metavar=_LAYOUTS, help="The same, for the truth.")] = None,
    class_shift: Annotated[
        int | None, typer.Option(metavar="N", help="Added to the detections' class numbers.")
    ] = None,
    encoding: output.Encoding = None,
    report: output.Report = None,
    as_json: output.AsJson = False,
) -> None:
    """mAP for an object detector's boxes, as pycocotools, the VOC kit, Ultralytics or YOLOv5 computes it."""
    chosen, size = protocol_of(protocol, iou, max_detections), None if image_size is None else _size(image_size)
    with output.progress_bar("Reading"):
        data = read_boxes(file, truth, Options(images, size, names, boxes, truth_boxes, class_shift, encoding))
    output.deliver(DetectionSummary(data, chosen), report, as_json)
