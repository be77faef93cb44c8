"""The questions that follow a detector's mAP, where its data or its settings call for them."""

from ..data import DetectionData
from .base import DetectionSettings, DetectionSummary
from .slices import SizeBreakdown, SliceBreakdown
from .threshold import Threshold


def further_questions(data: DetectionData, settings: DetectionSettings, has_policy: bool) -> list[DetectionSummary]:
    """Return the summaries of slices, sizes and thresholds that were asked for."""
    questions: list[DetectionSummary] = []
    if settings.by or data.metadata.columns:
        questions.append(SliceBreakdown(data, settings))
    if settings.sizes:
        questions.append(SizeBreakdown(data, settings))
    if has_policy:
        questions.append(Threshold(data, settings))
    return questions
