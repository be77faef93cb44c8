"""mAP in a training loop, where the images come a batch at a time."""

from collections.abc import Mapping, Sequence
from inspect import signature
from typing import Any

from ..core.errors import InputError
from ..core.text import counted
from .api import evaluate_detections
from .evaluation import DetectionResult
from .read.arrays import is_per_image, kept_copies

Batch = Sequence[Mapping[str, Any]]


class DetectionAccumulator:
    """Gathers batches of detections and ground truth, and scores them all together.

    Parameters
    ----------
    **options : dict
        Those of ``evaluate_detections``. Images are named by their positions, from 0.

    Examples
    --------
    >>> accumulator = DetectionAccumulator()
    >>> truth = [{"boxes": [[0, 0, 10, 10]], "labels": [0]}]
    >>> accumulator.update([{"boxes": [[0, 0, 10, 10]], "scores": [0.8], "labels": [0]}], truth)
    >>> accumulator.compute().mean["map"]
    1.0
    >>> accumulator.reset()
    """

    def __init__(self, **options: Any) -> None:
        signature(evaluate_detections).bind(None, None, **options)  # a misspelt option fails now, not after an epoch
        self._options = options
        self._detections: list[Mapping[str, Any]] = []
        self._truth: list[Mapping[str, Any]] = []

    def update(self, detections: Batch, truth: Batch) -> None:
        """Add a batch. It is copied, with any masks as run lengths, and a faulty one leaves nothing behind.

        Parameters
        ----------
        detections : list of dict
            For each image, ``boxes`` (corners), ``labels`` and ``scores``; and any ``masks`` or ``keypoints``.
        truth : list of dict
            The same without scores, for the same images in the same order.
        """
        if len(detections) != len(truth):
            raise InputError(
                f"The batch has detections for {counted(len(detections), 'image')}, and ground truth for "
                f"{len(truth):,}. Give an entry for every image on both sides."
            )
        if len(truth) and not (is_per_image(detections) and is_per_image(truth)):
            raise InputError("A batch is a list with a dict for each image, which has 'boxes' or 'masks'.")
        new_detections = kept_copies("detections", detections)
        new_truth = kept_copies("truth", truth)
        self._detections += new_detections
        self._truth += new_truth

    def compute(self) -> DetectionResult:
        """Score every image that was added since the last reset.

        Returns
        -------
        DetectionResult
            As from ``evaluate_detections``.
        """
        if not self._truth:
            raise InputError("There is nothing to score yet. Call update with a batch first.")
        return evaluate_detections(self._detections, self._truth, **self._options)

    def reset(self) -> None:
        """Forget every image, as for the next epoch."""
        self._detections = []
        self._truth = []
