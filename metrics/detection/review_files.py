"""Images for annotators, with their labels and our suggestions, as CVAT and Label Studio import them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd

from ..core.arrays import Json
from ..core.errors import InputError
from ..core.notes import Fix, Option
from ..core.text import quoted
from ..image_store import IMAGE_FILE, Size
from ..present.downloads import csv_bytes
from .data import DetectionData
from .exporting import skeleton_entries
from .geometry.declaration import Shapes
from .review import SUSPECT_TITLES, Suspect

MOST_IMAGES = 50
_GUIDE = """\
Images to look at again, each with its present labels. A shape whose class starts with "suggested: " is a
suggestion, and not yet a label. suggestions.csv lists them, the likeliest first.

CVAT: zip this folder, make a project, and choose Import dataset, as "{form}".

Label Studio: paste label_studio.xml as a project's labelling interface, and import label_studio.json. It looks for the
images in local storage: set LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true and LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT to
this folder, and add its images folder as a local source.
"""


class _Shape(NamedTuple):
    """One label or suggestion."""

    class_name: str
    shapes: Shapes
    is_crowd: bool = False


class _Image(NamedTuple):
    """One image, with its labels and then its suggestions."""

    file: str
    size: Size
    labels: list[_Shape]
    suggestions: list[_Shape]


def suspects_table(found: Sequence[Suspect]) -> pd.DataFrame:
    """Return a row for each suspect, with the class that it has and the class and bounds that it should have."""
    rows = []
    for one in found:
        labelled = one.data.classes[one.data.truth.label[one.truth]] if one.truth >= 0 else ""
        suggested = "" if one.kind == "repeat" else one.class_name
        what = (one.image_name, SUSPECT_TITLES[one.kind], labelled, suggested, one.suspicion, one.agreeing)
        rows.append((*what, *one.shape.bounds()[:, 0].round(12).tolist()))
    titles = ["image", "kind", "labelled", "suggested", "suspicion", "detectors", "xmin", "ymin", "xmax", "ymax"]
    return pd.DataFrame(rows, columns=titles)


def review_files(data: DetectionData, names: Sequence[str], found: Sequence[Suspect]) -> dict[str, bytes]:
    """Return, by their paths, the files for the images of these names, with those of the suspects that are on them."""
    names = [name for name in dict.fromkeys(names) if name in data.images]
    found = [one for one in found if one.image_name in names]
    images = [_image(data, name, found, file) for name, file in zip(names, _file_names(data, names), strict=True)]
    has_keypoints = data.geometry.key == "keypoints"
    task = "person_keypoints" if has_keypoints else "instances"
    files = {
        "README.txt": _GUIDE.format(form="COCO Keypoints 1.0" if has_keypoints else "COCO 1.0").encode(),
        "suggestions.csv": csv_bytes(suspects_table(found), as_written=True),
        f"annotations/{task}_default.json": json.dumps(_as_coco(data, images)).encode(),
        "label_studio.json": json.dumps([_task(data, image) for image in images]).encode(),
        "label_studio.xml": _interface(images).encode(),
    }
    for name, image in zip(names, images, strict=True):
        if name in data.image_store:
            files[f"images/default/{image.file}"] = data.image_store.content(name)
    return files


def check_sizes(data: DetectionData, names: Sequence[str]) -> None:
    """Refuse images of unknown size, since both tools need it to place a shape."""
    for name in names:
        if name in data.images:
            _size(data, data.images.index(name))


def _size(data: DetectionData, image: int) -> Size:
    size = data.size(image)
    if size is None:
        raise InputError(
            f"Annotators' tools need each image's size, and that of {quoted(data.images[image])} is unknown.",
            Fix("Give the images", Option.IMAGES),
            Fix("Or their size", Option.IMAGE_SIZE),
        )
    return size


def _file_names(data: DetectionData, names: Sequence[str]) -> Iterator[str]:
    """Yield a different file name for each image, without any folder, since a name may hold any path at all."""
    taken = set()
    for position, name in enumerate(names):
        file = PurePosixPath((data.image_store.file_of(name) or name).replace("\\", "/")).name.replace(":", "_")
        if not IMAGE_FILE.search(file):
            file += ".jpg"
        if file.casefold() in taken:
            file = f"{position}_{file}"
        taken.add(file.casefold())
        yield file


def _image(data: DetectionData, name: str, found: Sequence[Suspect], file: str) -> _Image:
    position = data.images.index(name)
    truth = data.truth
    labels = [
        _Shape(data.classes[truth.label[row]], truth.shapes.take(np.array([row])), bool(truth.crowd[row]))
        for row in np.flatnonzero(truth.image == position)
    ]
    suggestions = [
        _Shape(f"suggested: {'remove' if one.kind == 'repeat' else one.class_name}", one.shape)
        for one in found
        if one.image_name == name
    ]
    return _Image(file, _size(data, position), labels, suggestions)


def _classes(images: Sequence[_Image]) -> list[str]:
    labelled = {shape.class_name for image in images for shape in image.labels}
    suggested = {shape.class_name for image in images for shape in image.suggestions}
    return list(dict.fromkeys([*sorted(labelled), *sorted(suggested)]))


def _as_coco(data: DetectionData, images: Sequence[_Image]) -> Json:
    """Return COCO's annotations, in pixels. Ids count from 1, since CVAT takes the category 0 as none."""
    ids = {name: number for number, name in enumerate(_classes(images), 1)}
    records = []
    annotations: list[Json] = []
    for image_id, image in enumerate(images, 1):
        width, height = map(round, image.size)
        records.append({"id": image_id, "file_name": image.file, "width": width, "height": height})
        for shape in (*image.labels, *image.suggestions):
            place = {"id": len(annotations) + 1, "image_id": image_id, "category_id": ids[shape.class_name]}
            annotations.append(place | {"iscrowd": int(shape.is_crowd)} | _coco_shape(data, shape.shapes, image.size))
    categories = [{"id": number, "name": name, **skeleton_entries(data)} for name, number in ids.items()]
    return {"info": {}, "licenses": [], "images": records, "categories": categories, "annotations": annotations}


def _coco_shape(data: DetectionData, shape: Shapes, size: Size) -> dict[str, Json]:
    scale = np.ones(2) if data.in_pixels else np.array(size, float)
    left, top, right, bottom = (shape.bounds()[:, 0] * np.tile(scale, 2)).tolist()
    area = float(shape.area()[0] * scale.prod())
    entries: dict[str, Json] = {"bbox": [left, top, right - left, bottom - top], "area": area, "segmentation": []}
    own = {key: values[0] for key, values in data.geometry.as_coco(shape).items()}
    if "keypoints" in own:
        points = np.reshape(own["keypoints"], (-1, 3))
        visibility = np.where(np.isin(points[:, 2], (0, 1, 2)), points[:, 2], 2)  # a detector's is a confidence
        entries["keypoints"] = np.column_stack([points[:, :2] * scale, visibility]).ravel().tolist()
        entries["num_keypoints"] = own["num_keypoints"]
    elif "segmentation" in own and data.in_pixels:
        entries["segmentation"] = own["segmentation"]
    else:
        outlines = [stroke.points for stroke in shape.drawing(0).strokes if len(stroke.points) > 2]
        entries["segmentation"] = [(np.array(points) * scale).ravel().tolist() for points in outlines]
    return entries


def _task(data: DetectionData, image: _Image) -> Json:
    """Return Label Studio's task: the labels as its annotation, and those with the suggestions as a prediction."""
    labels = [region for shape in image.labels for region in _regions(data, shape, image.size)]
    suggestions = [region for shape in image.suggestions for region in _regions(data, shape, image.size)]
    return {
        "data": {"image": f"/data/local-files/?d=images/default/{quote(image.file)}"},
        "annotations": [{"result": labels}],
        "predictions": [{"model_version": "suggestions", "result": labels + suggestions}],
    }


def _regions(data: DetectionData, shape: _Shape, size: Size) -> Iterator[Json]:
    """Yield a shape in percentages of its image: as polygons, or as a rectangle and any keypoints."""
    width, height = size if data.in_pixels else (1, 1)
    drawing = shape.shapes.drawing(0).in_shares_of(width / 100, height / 100)

    def region(control: str, **value: Json) -> Json:
        return {
            "type": control,
            "from_name": control,
            "to_name": "image",
            "original_width": round(size[0]),
            "original_height": round(size[1]),
            "value": {**value, control: [shape.class_name]},
        }

    outlines = [stroke for stroke in drawing.strokes if stroke.kind == "outline" and len(stroke.points) > 2]
    for outline in outlines:
        yield region("polygonlabels", points=outline.points)
    if not outlines:
        left, top, right, bottom = (100 * shape.shapes.bounds()[:, 0] / (width, height, width, height)).tolist()
        yield region("rectanglelabels", x=left, y=top, width=right - left, height=bottom - top, rotation=0)
    for stroke in drawing.strokes:
        if stroke.kind == "dots":
            yield from (region("keypointlabels", x=x, y=y, width=0.5) for x, y in stroke.points)


def _interface(images: Sequence[_Image]) -> str:
    """Return Label Studio's labelling interface, with every class for every kind of region."""
    labels = "".join(f"    <Label value={quoteattr(name)}/>\n" for name in _classes(images))
    controls = "".join(
        f'  <{tag} name="{tag.lower()}" toName="image">\n{labels}  </{tag}>\n'
        for tag in ("RectangleLabels", "PolygonLabels", "KeyPointLabels")
    )
    return f'<View>\n  <Image name="image" value="$image" zoom="true"/>\n{controls}</View>\n'
