"""The public names of ``metrics``, under a name that a project's own ``metrics.py`` does not hide."""

import sys
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

_OURS = Path(__file__).resolve().parents[1] / "metrics" / "__init__.py"
_ALIAS = f"{__name__}._metrics"


def _package() -> ModuleType:
    """Import ``metrics`` if that is ours, so that the two share their classes; and else the same files, privately."""
    if "metrics" in sys.modules:
        spec = getattr(sys.modules["metrics"], "__spec__", None)
    else:
        spec = util.find_spec("metrics")
    if spec is not None and Path(spec.origin or "").resolve() == _OURS:
        return import_module("metrics")
    return import_module(_ALIAS)


_metrics_package = _package()
__version__: str = _metrics_package.__version__

if TYPE_CHECKING:
    from metrics import *  # noqa: F403
else:
    __all__ = _metrics_package.__all__

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_metrics_package, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
