"""The version of this release, which the command, the app and the wheel all state."""

__version__ = "1.0.0"
