"""The ``ap-explorer`` command, and ``python -m ap_explorer``."""

import atexit
import gc
import sys
from importlib import import_module

from . import _metrics_package


def main() -> None:
    """Run the command on ``sys.argv``."""
    is_short_run = len(sys.argv) > 1 and sys.argv[1].isalpha() and sys.argv[1] != "app"
    if is_short_run:
        # Searching the libraries' objects for garbage, as they load and again at exit, is a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    import_module(".cli", _metrics_package.__name__).main()


if __name__ == "__main__":
    main()
