"""The ``ap-explorer`` command, and ``python -m ap_explorer``."""

from importlib import import_module

from . import _metrics_package


def main() -> None:
    import_module(".cli", _metrics_package.__name__).main()


if __name__ == "__main__":
    main()
