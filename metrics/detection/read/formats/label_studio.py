"""Label Studio's JSON and JSON-MIN, in which a task has an image, its annotations and any predictions."""

import math
from collections.abc import Iterator
from urllib.parse import unquote

from ....core.arrays import Json
from ....image_store import IMAGE_FILE
from ...polygons import rotated_corners
from ..collector import ExtraShape
from .declaration import Format, Sample
from .nested import Nested, Record, value_at


def _image(task: Json) -> str | None:
    """From an address such as /data/local-files/?d=set/a.jpg, or a signed one that ends in a query."""
    data = value_at(task, "data") or task
    for value in data.values() if isinstance(data, dict) else ():
        if isinstance(value, str):
            path = unquote(value.rpartition("?d=")[2].partition("?")[0])
            if IMAGE_FILE.search(path):
                return path
    return value_at(task, "file_upload data.image image")


def _regions(task: Record, is_truth: bool) -> list[Record] | None:
    """One annotation's or prediction's regions, with their values beside their other keys."""
    if "data" not in task:  # JSON-MIN has only the values, under the name of their control
        return [region for value in task.values() if isinstance(value, list) for region in value]
    annotations = [one for one in value_at(task, "annotations completions") or () if not one.get("was_cancelled")]
    # An export lists predictions by their ids unless it was asked to include them.
    predictions = [one for one in task.get("predictions") or () if isinstance(one, dict)]
    if is_truth:
        versions = [one for one in annotations if one.get("ground_truth")] or annotations
    else:
        versions = predictions
    if not versions:  # nobody has looked at this image, which is not to say that it is empty
        return None
    latest = versions[-1]
    score = None if is_truth else latest.get("score")
    return [{"score": score} | region | region["value"] for region in latest["result"] if "value" in region]


def _outline(region: Record) -> list[float] | None:
    """In fractions of the image. Label Studio has percentages, and turns a box about its top left corner."""
    if "points" in region:
        return [float(value) / 100 for point in region["points"] for value in point]
    if "height" not in region:
        return None
    width, height = (float(region.get(f"original_{side}") or 1) for side in ("width", "height"))
    scale = [width, height] * 4
    box = [float(region[key]) * side for key, side in zip(("x", "y", "width", "height"), scale, strict=False)]
    corners = rotated_corners(box, math.radians(float(region.get("rotation") or 0)), about=(box[0], box[1]))
    return [value / side / 100 for value, side in zip(corners, scale, strict=True)]


def _labelled(regions: list[Record]) -> Iterator[Record]:
    """A region without a class is a choice or a text; or it is a bare rectangle, which its labels repeat."""
    for region in regions:
        if isinstance(region, dict):
            labels = next((value for key, value in region.items() if key.endswith("labels") and value), None)
            if labels:
                yield region | {"label": labels[0], "outline": _outline(region)}


def _objects(task: Record, is_truth: bool) -> list[Record] | None:
    regions = _regions(task, is_truth)
    return None if regions is None else list(_labelled(regions))


def _extra(region: Record) -> ExtraShape | None:
    if "points" in region:
        return ExtraShape.polygon(region["outline"])
    if float(region.get("rotation") or 0):
        return ExtraShape(corners=region["outline"])
    return None


def _recognises(sample: Sample) -> bool:
    marks = ("rectanglelabels", "polygonlabels", "from_name", "was_cancelled", "annotation_id")
    return any(map(sample.has_keys, marks)) and not sample.has_keys("category_id")


_NESTED = Nested(
    image=_image,
    size=("original_width", "original_height"),
    objects=_objects,
    label="label",
    points="outline",
    extra=_extra,
)
LABEL_STUDIO = Format("Label Studio", _recognises, _NESTED.read, many_files=True, whole_data_sets=True, both_sides=True)
