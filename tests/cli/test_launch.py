"""What the command asks of Streamlit. The browser tests start the real server."""

import sys
import tomllib
from pathlib import Path

import pytest

import ap_explorer
from metrics.core.limits import FILE_SETTING, Limits
from metrics.exploring.own_files import OwnFiles
from tests.ui.helpers import ROOT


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


def test_the_servers_ceiling_follows_the_upload_limit(command, started, monkeypatch):
    monkeypatch.setenv("AP_EXPLORER_UPLOAD_MB", "7")
    command.run("app")
    assert "--server.maxUploadSize=7" in started
    shipped = tomllib.loads((ROOT / ".streamlit/config.toml").read_text("utf-8"))
    assert shipped["server"]["maxUploadSize"] == Limits().upload_mb


def test_the_command_the_app_and_the_package_state_one_version(command, started, guest):
    assert command.run("--version").out == f"ap-explorer {ap_explorer.__version__}\n"
    assert started == []
    guest().sees(f"AP Explorer {ap_explorer.__version__}")


def test_listening_on_every_address_asks_no_outside_service(command, started):
    """Streamlit's greeting would look up the machine's public address."""
    command.run("app --host 0.0.0.0 --no-browser")
    assert "--logger.hideWelcomeMessage=true" in started


def test_texts_can_be_given_beside_a_run(command, started, guest):
    files = {"r.txt": "q1 Q0 a 1 2.5 x\n", "j.txt": "q1 0 a 1\n", "queries.jsonl": '{"_id": "q1", "text": "why so"}\n'}
    command.run("app r.txt queries.jsonl --qrels j.txt", files)
    assert guest("/retrieval").sees("why so").callouts("error") == []
