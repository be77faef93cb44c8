"""Links behind a proxy and after a restart, and the browser's own copying and saving."""

import shutil
import subprocess

import pytest

from tests.browser.driver import ROOT, Server, free_port, wait_until_up
from tests.samples import scores_file


@pytest.fixture
def proxied(need, tmp_path):
    """The app behind nginx under a sub-path, with the configuration that the docs give."""
    nginx, port = need(shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx"), free_port()
    with Server(tmp_path, base="/ap") as server:
        docs = (ROOT / "docs/sharing-and-hosting.md").read_text("utf-8")
        location = docs.split("```nginx\n")[1].split("```")[0].replace("8501", str(server.port))
        folders = "".join(
            f"{kind}_temp_path {tmp_path}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}} "
            f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{port}; {location} }} }}"
        )
        process = subprocess.Popen([nginx, "-c", tmp_path / "nginx.conf", "-e", tmp_path / "nginx.log"])
        try:
            wait_until_up(f"http://127.0.0.1:{port}/ap/_stcore/health", process)
            yield server, f"http://127.0.0.1:{port}/ap"
        finally:
            process.terminate()
            process.wait()


def test_a_stored_link_through_nginx_after_a_restart(visit, proxied):
    server, address = proxied
    owner = visit(f"{address}/table").upload(scores_file(5000))
    shown, link = owner.shown(), owner.link(store=True)
    assert link.startswith(f"{address}/table?v=3&s=")
    assert owner.page.url == link
    owner.page.goto("about:blank")
    server.restart()
    assert visit(link).shown() == shown
    assert "Traceback" not in server.log.read_text()


def test_copying_the_link_and_saving_a_chart(app, visit):
    visitor = visit(f"{app.url}/?data=tutorial&n=5&v=3", permissions=["clipboard-read", "clipboard-write"]).click(
        "Share"
    )
    visitor.page.get_by_role("button", name="Copy to clipboard").click()
    assert visitor.page.evaluate("navigator.clipboard.readText()") == f"{app.url}/?data=tutorial&n=5&v=3"
    visitor.click("Report and figure")
    assert visitor.download("As PNG").startswith(b"\x89PNG")
    visitor.click("SVG").page.keyboard.press("Escape")
    visitor.settle().main.locator(".js-plotly-plot").hover()
    assert visitor.download("Download plot").startswith(b"<svg")
