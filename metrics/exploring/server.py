"""The app in a process of its own, which ends when its caller does."""

import atexit
import html
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ..core.errors import InputError
from ..core.limits import FILE_SETTING

_START = "import sys; sys.path.insert(0, sys.argv[1]); from metrics.cli.launch import serve; serve(*sys.argv[2:])"
_START_TIMEOUT_SECONDS = 120
_running: list["Explorer"] = []


def _free_port(port: int | None) -> int:
    """Return the port if it is free, or any free one for None."""
    with socket.socket() as probe:
        if os.name == "posix":  # as the server does, since a port that was just freed lingers for a minute
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port or 0))
        except (OSError, OverflowError):
            raise InputError(f"The port {port} is taken, or is not a port. Choose another, or leave it out.") from None
        return probe.getsockname()[1]


class Explorer:
    """The running app, as ``explore`` returns it. It has a ``url``, and can be told to ``stop`` or to ``wait``.

    Parameters
    ----------
    message : bytes
        The data, packed for the server.
    address : str
        The page to open, with its query.
    port : int or None
        The port on 127.0.0.1; None for any free one.
    """

    def __init__(self, message: bytes, address: str, port: int | None) -> None:
        port = _free_port(port)
        self.url = f"http://127.0.0.1:{port}/{address}"
        package = Path(__file__).resolve().parents[1]
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(package.parent), str(port)],
                env=os.environ | {FILE_SETTING: "", "STREAMLIT_SERVER_BASE_URL_PATH": ""},
                cwd=package,  # away from any Streamlit settings of the caller's project
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that interrupting a cell leaves it running
            )
            _running.append(self)
            if self._has_started(message, port):
                return
            self.stop()
            log.seek(0)
            raise RuntimeError(f"The app did not start. {log.read().decode(errors='replace')[-1000:]}")

    def _has_started(self, message: bytes, port: int) -> bool:
        """Send the server its data, and wait until it listens, dies or runs out of time."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(message)
            self._process.stdin.flush()
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                return True
            time.sleep(0.1)
        return False

    def stop(self) -> None:
        """End the app. The server stops when its standard input closes, and is killed if it is slow to."""
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._process.kill()
        if self in _running:
            _running.remove(self)

    def wait(self) -> None:
        """Block until the app ends or the caller is interrupted, and then stop it."""
        with suppress(KeyboardInterrupt):
            self._process.wait()
        self.stop()

    def __repr__(self) -> str:
        return self.url

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank">Open AP Explorer</a>'


@atexit.register
def _linger() -> None:
    """Stop every running app at exit.

    A script that someone is watching waits for them, or the app would end before they had seen it.
    """
    is_script = not hasattr(sys, "ps1") and not sys.flags.interactive
    if _running and is_script and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError, KeyboardInterrupt):
            input("Press Enter to stop AP Explorer.")
    for explorer in _running[:]:
        explorer.stop()
