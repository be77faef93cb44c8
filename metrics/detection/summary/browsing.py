"""Every image, the worst first, to be looked through."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.memo import memoize
from ...core.text import counted
from ...present.blocks import Block, Download, Gallery, Paging, Paragraph, Scene, Slot
from ..data import DetectionData, Detectors
from ..errors import KINDS, errors
from ..match_tables import matches_table, per_image_table
from ..protocols import Protocol
from ..review import suspects
from ..scenes import Highlight, scene
from ..slices import slice_masks, sliceable
from ..verdicts import judge
from .base import DetectionSummary
from .review import annotators_download

SHOWN = 10
ORDERS = {"errors": "Most errors", "fp": "Most FP", "fn": "Most FN", "name": "Name"}
_THUMBNAIL = 400
_FULL_SIZE = 4096
_MOST_AT_FULL_SIZE = 1000


class ImageQuery(NamedTuple):
    """Which images are listed, and in which order."""

    order: str = "errors"
    error: str = ""
    """A kind of error that they must have."""
    slice: str = ""
    """A column of the metadata and one of its slices, as in ``light=night``."""


@memoize(keep=1)
def slice_choices(data: DetectionData) -> dict[str, tuple[str, Array]]:
    """Return, for every slice of every column, that column and which images are in the slice."""
    return {
        f"{column}={name}": (column, keep)
        for column in sliceable(data)
        for name, keep in slice_masks(data, column).items()
    }


@memoize(keep=3)
def _listed(data: DetectionData, protocol: Protocol, confidence: float, label: int | None, query: ImageQuery) -> Array:
    """Return the images that fit the query, in its order. Only the errors of the class and the kind are counted."""
    verdicts = judge(data, protocol)
    ranked = verdicts.ranked
    is_shown = ranked.score >= confidence
    is_object = verdicts.is_counted
    if label is not None:
        is_shown = is_shown & (ranked.label == label)
        is_object = is_object & (data.truth.label == label)
    is_fp = is_shown & verdicts.is_fp
    is_fn = is_object & ~verdicts.is_found_at(confidence)
    if query.error == "missed":
        is_fp[:] = False
    elif query.error in KINDS:
        is_fp &= np.isin(np.arange(len(is_fp)), errors(data, protocol).rows[query.error])
        is_fn[:] = False

    count = len(data.images)
    fp = np.bincount(ranked.image[is_fp], minlength=count)
    fn = np.bincount(data.truth.image[is_fn], minlength=count)
    fits = np.ones(count, bool)
    if query.error in KINDS:
        fits = fp + fn > 0
    elif label is not None:
        fits = np.bincount(np.append(ranked.image[is_shown], data.truth.image[is_object]), minlength=count) > 0
    if query.slice in slice_choices(data):
        fits = fits & slice_choices(data)[query.slice][1]
    if query.order == "name":
        order = np.argsort(np.array(data.images, object), kind="stable")
    else:
        order = np.argsort(-{"errors": fp + fn, "fp": fp, "fn": fn}[query.order], kind="stable")
    return order[fits[order]]


@dataclass(frozen=True)
class ImageBrowser(DetectionSummary):
    """A page of images, of which one may be open at full size, beside another detector's view of it."""

    detectors: Detectors
    """This detector, and any that stands beside it."""
    query: ImageQuery = ImageQuery()  # noqa: RUF009 - it is a tuple
    page: int = 1
    asks = "Which images go wrong?"

    @property
    def single(self) -> Protocol:
        return self.standard.at(self.settings.iou)

    @property
    def columns_shown(self) -> list[str]:
        chosen = slice_choices(self.data).get(self.query.slice)
        return [*super().columns_shown, *(chosen[:1] if chosen else ())]

    @cached_property
    def images(self) -> Array:
        return _listed(self.data, self.single, self.confidence, self.label, self.query)

    @property
    def paging(self) -> Paging:
        return Paging(len(self.images), SHOWN, self.page)

    @property
    def lead(self) -> str:
        if not len(self.images):
            return "No image fits these choices."
        order = "by name" if self.query.order == "name" else f"those with the {ORDERS[self.query.order].lower()} first"
        return f"{counted(len(self.images), 'image')}, {order}, at a confidence of {self.confidence_text} or more."

    def thumbnails(self) -> list[Scene]:
        label = self.label
        return [
            scene(self.data, self.single, self.confidence, Highlight(image, label=label), _THUMBNAIL)
            for image in self.images[self.paging.part].tolist()
        ]

    def at_full_size(self, position: int) -> dict[str, Scene]:
        """Return one of the listed images as each detector sees it, under that one's name and confidence."""
        own_image = int(self.images[position])
        name = self.data.images[own_image]
        scenes: dict[str, Scene] = {}
        for data in self.detectors.models:
            if name not in data.images:
                continue
            each = ImageBrowser(data, self.settings, self.detectors)
            image = own_image if data is self.data else data.images.index(name)
            side = 0 if scenes else _FULL_SIZE  # they share the one image
            drawn = scene(
                data, each.single, each.confidence, Highlight(image, label=each.label), side, _MOST_AT_FULL_SIZE
            )
            scenes[f"{data.name}, at {each.confidence_text}"] = drawn
        return scenes

    def full(self) -> Iterator[Block]:
        yield Paragraph(self.lead, "lead")
        yield Slot("controls")
        yield Slot("viewer", instead=lambda: [Gallery(self.thumbnails())])
        yield Slot("image_pages")
        names = [self.data.images[image] for image in self.images[self.paging.part]]
        if names:
            yield annotators_download(self.data, names, lambda: suspects(self.detectors, self.single))
        matches = partial(matches_table, self.data, self.single)
        yield Download("Every match, as CSV", "matches.csv", matches, as_written=True)
        counts = partial(per_image_table, self.data, self.single, np.full(len(self.data.classes), self.confidence))
        yield Download("Each image's counts, as CSV", "images.csv", lambda: counts().reset_index(), as_written=True)
