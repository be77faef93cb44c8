"""Was the detector run on only some of the images? Their objects would then be counted as missed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...core.doubts import Doubt
from ...core.notes import Fix, Note, Option
from ..data import DetectionData, only_images

_SKIP = Fix("Score only the pictures that it has detections for", Option.SKIP_MISSING)


def unseen_images(data: DetectionData, seen: Array, truth_name: str) -> Iterator[Note]:
    """A doubt if the images without detections are not what misses would leave, and a note if they are just many."""
    has_objects = np.bincount(data.truth.image, minlength=len(seen)) > 0
    is_blank = ~seen[has_objects]
    blank = int(is_blank.sum())
    total = len(is_blank)
    if blank < max(5, total / 10) or blank == total:
        return
    fact = f"{data.name} has no detection on {blank:,} of the {total:,} images that have objects in {truth_name}."
    # Misses would be scattered through the list, and would leave many images with just a detection or two as well.
    stretches = 1 + np.count_nonzero(np.diff(is_blank))
    is_in_one_piece = stretches <= 3 and min(blank, total - blank) >= 5 and total >= 20
    counts = np.bincount(data.detections.image, minlength=len(seen))[has_objects & seen]
    is_all_or_nothing = blank >= 5 * (np.count_nonzero(counts <= 2) + 2)
    if is_in_one_piece or is_all_or_nothing:
        yield Doubt(f"{fact} It seems not to have been run on them.", _SKIP, plain="Count their objects as missed")
    elif 2 * blank >= total >= 20:
        yield Note(
            f"{fact} Their objects count as missed.", _SKIP._replace(words="If it was not run on them, skip them")
        )


def on_shared_images(models: Sequence[DetectionData]) -> list[DetectionData]:
    """Once each has skipped the images that it was not run on, detectors are compared on those that are left to all."""
    shared = set.intersection(*(set(data.images) for data in models))
    results = []
    for data in models:
        keep = np.array([name in shared for name in data.images], bool)
        note = f"Only the {len(shared):,} images that every detector was run on are scored."
        if keep.all():
            results.append(data)
        else:
            results.append(replace(only_images(data, keep), notes=(*data.notes, note)))
    return results
