"""The installed package in a project that has a ``metrics.py`` of its own, from a notebook and from a shell."""

import json
import os
import re
import socket
import subprocess
import sys
import sysconfig
import time
from urllib.parse import urlsplit

import pytest
from jupyter_client import KernelManager

from tests.browser.driver import ROOT
from tests.detection.test_files import TRUTHS
from tests.released.surface import FILES
from tests.ui.test_detection import results


@pytest.fixture
def project(app, tmp_path):
    """Its folder, and an environment in which that comes before the installed wheel."""
    (tmp_path / "metrics.py").write_text("OWN = True\n")
    path = [tmp_path, app.installed, sysconfig.get_path("purelib")]
    return tmp_path, os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path)), "AP_EXPLORER_STORE_MB": "0"}


def is_up(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def test_explore_returns_in_a_kernel_and_ends_with_it(project, visit):
    (folder, environment), printed = project, []
    kernel = KernelManager(ip="127.0.0.1")
    kernel.start_kernel(cwd=folder, env=environment)
    try:
        client = kernel.client()
        client.start_channels()
        client.wait_for_ready(60)

        def run(code):
            hook = lambda message: printed.append(str(message["content"]))  # noqa: E731
            assert client.execute_interactive(code, timeout=120, output_hook=hook)["content"]["status"] == "ok", printed
            return re.findall(r"is at (http://127.0.0.1:[^\s\\]+)", " ".join(printed))[-1]

        scores = run(
            "import metrics, ap_explorer; assert metrics.OWN; ap_explorer.explore([1, 0, 1], [3, 2, 1], browser=False)"
        )
        visit(scores).sees("0.8333").go("Table").sees("AP is 0.8333").page.reload()
        kernel.interrupt_kernel()
        boxes = json.loads(results()[1]), json.loads(TRUTHS["coco"][1]["t.json"])
        found = run(f"ap_explorer.explore(ap_explorer.evaluate_detections(*{boxes}, protocol='voc10'), browser=False)")
        visit(found).sees("mAP is 0.9167")
        assert is_up(scores)
        client.stop_channels()
    finally:
        kernel.shutdown_kernel(now=True)
    for _ in range(100):
        if not (is_up(scores) or is_up(found)):
            return
        time.sleep(0.1)
    pytest.fail("a server outlived its kernel")


def test_every_command_and_the_library(project, app):
    folder, environment = project
    for name, text in (FILES | dict([results()]) | TRUTHS["coco"][1]).items():
        (folder / name).write_text(text)

    def run(*words):
        return subprocess.run(
            [sys.executable, "-S", *words], cwd=folder, env=environment, check=True, capture_output=True, text=True
        ).stdout

    for line in (
        "ap classes.csv --report r.html",
        "threshold models.csv --label label --score new",
        "detection d.json --truth t.json",
        "retrieval run.txt --qrels qrels.txt",
        "embeddings vectors.csv",
        "counts models.csv --label label --score new -o c.csv",
    ):
        assert re.search(r"\d", run(app.installed / "bin/ap-explorer", *line.split()))
    code = "import ap_explorer as a, pickle; open('p', 'wb').write(pickle.dumps(a.pr_curve([1, 0, 1], [3, 2, 1])))"
    run("-c", code)
    assert run("-c", "import pickle; print(round(pickle.load(open('p', 'rb')).ap(), 4))") == "0.8333\n"


def test_where_both_names_are_ours_they_share_their_classes():
    code = "import ap_explorer as a, metrics as m; assert all(getattr(a, n) is getattr(m, n) for n in m.__all__)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
