"""Average precision under every convention, with the working.

The names below are the public interface, and each is loaded at its first use. Submodules serve the app and the
command, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__ as __version__

# The submodule that defines each public name.
_HOMES = {
    "ChosenPoint": "scores.deciding",
    "Curve": "scores.public_curve",
    "DetectionAccumulator": "detection.accumulator",
    "DetectionResult": "detection.evaluation",
    "Explorer": "exploring.server",
    "InputError": "core.errors",
    "MetricWarning": "core.errors",
    "ModelComparison": "scores.deciding",
    "OperatingPoint": "core.curve",
    "Result": "present.result",
    "RetrievalResult": "retrieval.evaluation",
    "ap_interval": "scores.api",
    "average_precision": "scores.api",
    "choose_threshold": "scores.deciding",
    "compare_detectors": "detection.api",
    "compare_models": "scores.deciding",
    "evaluate_detections": "detection.api",
    "evaluate_embeddings": "retrieval.api",
    "evaluate_lists": "retrieval.api",
    "evaluate_run": "retrieval.api",
    "explore": "exploring.api",
    "mean_average_precision": "scores.api",
    "pr_curve": "scores.api",
    "random_scores": "scores.generate",
    "score_counts": "scores.counts",
    "write_report": "exploring.api",
}
__all__ = [
    "ChosenPoint",
    "Curve",
    "DetectionAccumulator",
    "DetectionResult",
    "Explorer",
    "InputError",
    "MetricWarning",
    "ModelComparison",
    "OperatingPoint",
    "Result",
    "RetrievalResult",
    "ap_interval",
    "average_precision",
    "choose_threshold",
    "compare_detectors",
    "compare_models",
    "evaluate_detections",
    "evaluate_embeddings",
    "evaluate_lists",
    "evaluate_run",
    "explore",
    "mean_average_precision",
    "pr_curve",
    "random_scores",
    "score_counts",
    "write_report",
]

if TYPE_CHECKING:
    from .core.curve import OperatingPoint
    from .core.errors import InputError, MetricWarning
    from .detection.accumulator import DetectionAccumulator
    from .detection.api import compare_detectors, evaluate_detections
    from .detection.evaluation import DetectionResult
    from .exploring.api import explore, write_report
    from .exploring.server import Explorer
    from .present.result import Result
    from .retrieval.api import evaluate_embeddings, evaluate_lists, evaluate_run
    from .retrieval.evaluation import RetrievalResult
    from .scores.api import ap_interval, average_precision, mean_average_precision, pr_curve
    from .scores.counts import score_counts
    from .scores.deciding import ChosenPoint, ModelComparison, choose_threshold, compare_models
    from .scores.generate import random_scores
    from .scores.public_curve import Curve
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f".{_HOMES[name]}", __name__)
        value = getattr(module, name)
        globals()[name] = value  # so that the next use finds it without this function
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
