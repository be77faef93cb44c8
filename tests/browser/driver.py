"""Starting the app on loopback, and using it in Chromium as a visitor does. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--disable-software-rasterizer",
]
expect.set_options(timeout=30_000)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_up(url, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        try:
            return direct.open(url, timeout=2).close()
        except OSError:
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
    raise TimeoutError(url)


class Server:
    def __init__(self, folder, *options, base="", script=ROOT / "streamlit_app.py", installed=None, **settings):
        """``installed`` is a folder that the wheel was installed into, whose command then starts the app."""
        self.script, self.installed = script, installed
        self.port, self.folder, self.options, self.base = free_port(), Path(folder), options, base
        self.settings = {"AP_EXPLORER_STORE_URL": f"sqlite:///{self.folder / 'shares.sqlite'}"} | settings
        self.url = f"http://127.0.0.1:{self.port}{base}"
        self.log = self.folder / "server.log"

    def __enter__(self):
        command = [sys.executable, "-m", "streamlit", "run", self.script, *self.options]
        command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
        command += [f"--server.port={self.port}", "--server.headless=true", f"--server.baseUrlPath={self.base}"]
        if self.installed:  # without the site module, the checkout cannot stand in for what the wheel lacks
            command = [
                sys.executable,
                "-S",
                self.installed / "bin/ap-explorer",
                "--port",
                str(self.port),
                "--no-browser",
            ]
            self.settings["PYTHONPATH"] = os.pathsep.join([str(self.installed), sysconfig.get_path("purelib")])
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=os.environ | self.settings, stdout=log, stderr=log
            )
        wait_until_up(f"{self.url}/_stcore/health", self.process)
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()


def new_context(browser, **options):
    return browser.new_context(**{"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"} | options)


class Visitor:
    """One tab, in a new browser context unless given one. It records every request, and every script error."""

    def __init__(self, browser, context=None, **options):
        self.context = context or new_context(browser, **options)
        self.page = self.context.new_page()
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.main, self.sidebar = self.page.get_by_test_id("stMain"), self.page.get_by_test_id("stSidebar")

    def open(self, url):
        self.page.goto(url)
        return self.settle()

    def settle(self):
        """Wait until the script has finished, with its intervals, and has stayed so for a moment."""
        self.page.wait_for_function(
            """(token) => {
              if (document.querySelector(".stException")) return true;
              const idle = document.querySelector('[data-test-script-state="notRunning"] .st-key-nav .stPopover')
                && !document.querySelector('.st-key-waiting, [data-stale="true"], [data-testid="stSkeleton"]')
                && !document.querySelector('.stMain').textContent.toLowerCase().includes('resampling…');
              if (!idle || window.calm?.token !== token) window.calm = { token, since: performance.now() };
              return performance.now() - window.calm.since > 250;
            }""",
            arg=time.time(),
            polling=50,
            timeout=90_000,
        )
        assert not self.page.get_by_test_id("stException").count(), "the page shows an exception"
        return self

    def sees(self, text):
        expect(self.main).to_contain_text(text, use_inner_text=False)
        return self

    def go(self, title):
        """To a page of the present kind of data, or to any kind's first page."""
        nav, homes = (
            self.page.locator(".st-key-nav"),
            {"Curve": "Scores", "Detection": "Detection", "Retrieval": "Search"},
        )
        if title in homes:
            self.click(homes[title])
        nav.get_by_role("link", name="Overview" if title in homes else title, exact=True).click()
        expect(self.page).to_have_title(f"{title} · AP Explorer")
        return self.settle()

    def upload(self, *files, role="scores"):
        """Each file is a path, or a name and its content."""
        if not any(isinstance(file, tuple) for file in files):
            return self._give(role, list(files))
        files = [f if isinstance(f, tuple) else (Path(f).name, Path(f).read_bytes()) for f in files]
        payload = [
            {
                "name": name,
                "mimeType": "application/octet-stream",
                "buffer": data.encode() if isinstance(data, str) else data,
            }
            for name, data in files
        ]
        return self._give(role, payload)

    def upload_folder(self, folder):
        return self._give("folder", folder)

    def _give(self, role, files):
        classes = self.page.locator(f"[class*=st-key-upload_{role}_]").get_attribute("class").split()
        widget = self.page.locator("." + next(name for name in classes if name.startswith("st-key-")))
        widget.locator("input[type=file]").set_input_files(files)
        expect(widget).to_have_count(0, timeout=90_000)  # an empty uploader takes its place
        return self.settle()

    def control(self, name):
        named = self.page.locator("button, summary, label, [role=tab]").filter(
            has=self.page.get_by_text(name, exact=True)
        )
        return named.locator("visible=true").first

    def click(self, name):
        self.control(name).click()
        return self.settle()

    def answer(self, words):
        """Take the choice of a question that begins with these words."""
        choice = self.main.locator(".st-key-question [data-testid=stHorizontalBlock]").filter(has_text=words)
        choice.first.get_by_role("button", name="Choose").click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).locator("visible=true").first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # a scroll that is still being reported would close the list
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def type(self, label, text):
        field = (
            self.page.get_by_label(label, exact=True)
            .and_(self.page.locator("input, textarea"))
            .locator("visible=true")
            .first
        )
        field.fill(text)
        field.press("Tab")
        return self.settle()

    def link(self, store=False):
        self.click("Share")
        if store:
            self.click("Store the data and make a link")
        link = self.page.locator(".st-key-sharing code").first.inner_text()
        self.page.keyboard.press("Escape")
        self.settle()
        return link

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def shown(self):
        """Every sentence, number and table on the page."""
        return self.main.locator(".stHtml:not(:has(script)), .live").all_inner_texts()

    def flip_label(self, row):
        """Tick or untick a row in the editor, which is a canvas."""
        grid = self.main.get_by_test_id("stDataFrame")
        grid.scroll_into_view_if_needed()
        box = grid.bounding_box()
        for _ in range(2):  # the grid wants a hover before it takes a click
            self.page.mouse.move(box["x"] + box["width"] * 0.5 + _, box["y"] + 33 * (row + 1.5))
            self.page.wait_for_timeout(150)
        self.page.mouse.down()
        self.page.mouse.up()
        self.page.wait_for_timeout(300)
        return self.settle()
