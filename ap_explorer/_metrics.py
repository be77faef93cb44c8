"""The package ``metrics`` under this name. As a real module, it is found by a process that unpickles from it."""

import sys
from importlib import util
from pathlib import Path

_spec = util.spec_from_file_location(__name__, Path(__file__).resolve().parents[1] / "metrics" / "__init__.py")
assert _spec and _spec.loader
sys.modules[__name__] = util.module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
