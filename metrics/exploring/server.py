"""The app in a process of its own, which ends when its caller does."""

import atexit
import html
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from ..core.errors import InputError
from ..core.limits import FILE_SETTING

_START = "import sys; sys.path.insert(0, sys.argv[1]); from metrics.cli.launch import serve; serve(*sys.argv[2:])"
_PATIENCE = 120
_running: list["Explorer"] = []


class Explorer:
    """The running app. It has a ``url``, and can be told to ``stop`` or to ``wait`` until it is interrupted."""

    def __init__(self, handed: Path, address: str, port: int | None) -> None:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port or 0))
            except (OSError, OverflowError):
                raise InputError(
                    f"The port {port} is taken, or is not a port. Choose another, or leave it out."
                ) from None
            port = probe.getsockname()[1]
        self.url, log = f"http://127.0.0.1:{port}/{address}", handed.with_name("log")
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).resolve().parents[2]), str(port)]
        settings = os.environ | {FILE_SETTING: str(handed), "STREAMLIT_SERVER_BASE_URL_PATH": ""}
        with log.open("w") as output:  # in a session of its own, so that interrupting a cell leaves it running
            options = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output, "start_new_session": True}
            self._process = subprocess.Popen(command, env=settings, cwd=handed.parent, **options)  # type: ignore[call-overload]
        _running.append(self)
        deadline = time.monotonic() + _PATIENCE
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                return
            time.sleep(0.1)
        fault = log.read_text(errors="replace")[-1000:]
        self.stop()
        raise RuntimeError(f"The app did not start. {fault}")

    def stop(self) -> None:
        self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._process.kill()
        if self in _running:
            _running.remove(self)

    def wait(self) -> None:
        with suppress(KeyboardInterrupt):
            self._process.wait()
        self.stop()

    def __repr__(self) -> str:
        return self.url

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank">Open AP Explorer</a>'


@atexit.register
def _linger() -> None:
    """A script that someone is watching waits for them, or the app would end before they had seen it."""
    is_script = not hasattr(sys, "ps1") and not sys.flags.interactive
    if _running and is_script and sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError, KeyboardInterrupt):
            input("Press Enter to stop AP Explorer.")
    for explorer in _running[:]:
        explorer.stop()
