"""Average precision under every convention, with the working.

The names below are the public interface. Submodules serve the app and the command, and may change.
"""

from .core.errors import InputError, MetricWarning
from .detection.api import evaluate_detections
from .retrieval.api import evaluate_embeddings, evaluate_lists, evaluate_run
from .scores.api import ap_interval, average_precision, mean_average_precision, pr_curve
from .scores.counts import score_counts
from .scores.generate import random_scores
from .scores.public_curve import Curve

__all__ = [
    "Curve",
    "InputError",
    "MetricWarning",
    "ap_interval",
    "average_precision",
    "evaluate_detections",
    "evaluate_embeddings",
    "evaluate_lists",
    "evaluate_run",
    "mean_average_precision",
    "pr_curve",
    "random_scores",
    "score_counts",
]
