"""The ``ap-explorer`` command, and ``python -m ap_explorer``."""

import atexit
import gc
import sys
from importlib import import_module

from . import _metrics_package


def main() -> None:
    if any(word.isalpha() and word != "app" for word in sys.argv[1:2]):
        # Searching the libraries' objects for garbage, as they load and again at exit, is a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    import_module(".cli", _metrics_package.__name__).main()


if __name__ == "__main__":
    main()
