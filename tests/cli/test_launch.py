"""What the command asks of Streamlit. The browser tests start the real server."""

import sys
from pathlib import Path

import pytest

from metrics.core.limits import FILE_SETTING
from metrics.exploring.own_files import OwnFiles


@pytest.fixture
def started(monkeypatch):
    arguments = []
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: arguments.extend(sys.argv[1:]))
    monkeypatch.setenv(FILE_SETTING, "")
    return arguments


def test_without_a_command_the_app_starts_on_loopback(command, started):
    assert command.run("").status == 0
    assert (started[0], Path(started[1]).name) == ("run", "streamlit_app.py")
    assert "--server.address=127.0.0.1" in started


def test_a_file_and_options_are_passed_on(command, started):
    command.run("app a.csv --port 8600 --no-browser", {"a.csv": "1,0.5\n"})
    assert {"--server.port=8600", "--server.headless=true"} <= set(started)
    assert Path(OwnFiles.of_setting().files[0]).samefile(command.folder / "a.csv")


def test_a_missing_file_or_a_bad_limit_stops_the_start(command, started, monkeypatch):
    assert "a.csv is not a file" in command.refusal("app a.csv")
    monkeypatch.setenv("AP_EXPLORER_ROWS", "many")
    assert "AP_EXPLORER_ROWS is 'many'" in command.refusal("app")
    assert started == []
