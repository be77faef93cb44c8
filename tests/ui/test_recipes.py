"""The commands and the Python that pages offer are run, and must print the page's numbers."""

import contextlib
import io
import re
import shlex

import pytest

from tests.detection.test_files import DETECTIONS, FOUND, TRUTHS
from tests.retrieval.test_reading_results import QRELS, RUN
from tests.samples import CUSTOMERS
from tests.ui.test_detection import results
from tests.ui.test_reading_results import VECTORS
from ui.shell.places import SECTIONS

AWKWARD = (
    '-it\'s $(a) "file".csv',
    CUSTOMERS.replace(",", ";").replace("bought", "label 'x'").replace("new;old", "-p $new;p `old`"),
)
SPLIT = {
    "choose_on": "split=validation",
    "by": "region",
    "bins": True,
    "unit": "id",
    "where": "age>=22",
    "rule": "cost",
}
CASES = {
    "the front door": ("scores", (), {}),
    "the tutorial": ("scores", (), {"data": "tutorial", "convention": "voc07", "ties": "order", "grid": "float"}),
    "awkward names": ("scores", (AWKWARD,), {"threshold": 0.45}),
    "a split": ("scores", (AWKWARD,), SPLIT),
    "one segment in bins": (
        "scores",
        (("a.csv", AWKWARD[1] + "".join(f"m{n};x;test;north;{40 + n};{n % 2};0.{n + 1};0.5;\n" for n in range(6))),),
        {"by": "age", "bins": True, "group": "under 24", "choose_on": "none"},
    ),
    "classes": (
        "scores",
        (("c.csv", "label,p_a,p_b,p_c\na,0.7,0.2,0.1\nb,0.6,0.3,0.1\nc,0.1,0.5,0.4\na,0.3,0.1,0.6\n"),),
        {},
    ),
    "labels apart": (
        "scores",
        (("y.csv", "id,label\na,1\nb,0\nc,1\n"), ("s.csv", "id,distance\nc,0.1\nb,0.5\na,0.7\n")),
        {},
    ),
    "two files": (
        "scores",
        (("a.csv", "label,score\n1,0.9\n0,0.8\n1,0.1\n"), ("b.csv", "label,score\n0,0.9\n1,0.8\n")),
        {},
    ),
    "simulated boxes": ("detection", (), {"boxes": "simulated", "scenes": 9, "protocol": "voc07", "iou": 0.6}),
    "drone images": ("detection", (), {}),
    "handwriting": ("detection", (), {"boxes": "handwriting"}),
    "COCO's files": ("detection", (results(), ("-b c.json", results(FOUND[1:])[1]), *TRUTHS["coco"][1].items()), {}),
    "folders": ("detection", (*DETECTIONS["corners"][1].items(), *TRUTHS["voc"][1].items()), {"confidence": 0.7}),
    "simulated masks": ("detection", (), {"boxes": "simulated", "scenes": 5, "shape": "mask", "bridge": "box"}),
    "simulated keypoints": ("detection", (), {"boxes": "simulated", "scenes": 5, "shape": "keypoints"}),
    "simulated rotated boxes": ("detection", (), {"boxes": "simulated", "scenes": 5, "shape": "rotated"}),
    "label lists": ("search", (), {"search": "generated", "k": 3, "map": "min"}),
    "runs": (
        "search",
        (("my run", RUN), ("-x.run", RUN.replace("2.5", "5.5")), ("q", QRELS)),
        {"min_grade": 2.0, "measure": "ndcg@k"},
    ),
    "vectors": (
        "search",
        (("v.csv", VECTORS), ("w.csv", VECTORS.replace("1,0.6", "0.2,1")), ("cams.txt", "a\nb\na\nb\n")),
        {"distance": "euclidean"},
    ),
}


def run(visitor, command, place):
    """What the commands print, and what the Python does."""
    box = visitor.app.get_by_key(place)
    shell, python = (block.value for block in box.code[-2:])
    names = [one.label for one in box.get("download_button") if re.fullmatch(r"\w+\.\w+", one.label)]
    command.write({name: visitor.download(name) for name in names})
    outcomes = [command.run(shlex.split(line)[1:]) for line in shell.splitlines()]
    assert [done.err for done in outcomes if done.status] == [], shell
    with contextlib.chdir(command.folder), contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(python, {})
    return " ".join(done.out for done in outcomes), printed.getvalue()


def holds(printed, value):
    found = re.findall(r"(\d+\.?\d*)(%?)", printed)
    return any(
        abs(float(text) / (100 if share else 1) - value) < (5.1e-4 if share else 5.1e-5) for text, share in found
    )


def expected(slug, text):
    """The page's own numbers, as it writes them."""
    if found := slug == "threshold" and re.search(r"finds (\d+) of \d+ objects here, with (\d+) false", text):
        return list(map(int, found.groups()))
    if slug == "threshold":
        return [float(share) / 100 for share in re.findall(r"(?:Precision|Recall) ([\d.]+)%", text)[:2]]
    if found := slug == "mistakes" and re.search(r"raises (\d+) false alarms?, and misses (\d+)", text):
        return list(map(int, found.groups()))
    marks = r"(?:: here|AP is|the mean AP of .*?:|Macro mAP|mAP(?:50-95| is)?|gives|runs from)"
    if found := slug == "compare" and re.search(r"Its 95% interval .*? (\d\.\d{4})", text):
        return [float(found[1])]
    return [float(value) for value in re.findall(rf"{marks} (\d\.\d{{4}})", text)[:1]]


@pytest.mark.filterwarnings("ignore::metrics.MetricWarning")
@pytest.mark.parametrize("case", CASES)
def test_each_page_can_be_reproduced(guest, command, case):
    kind, files, view = CASES[case]
    visitor, checked = guest(f"/{SECTIONS[kind].home}"), 0
    if files:
        command.write(dict(files))
        visitor.upload(*files, role={"scores": "scores", "detection": "boxes", "search": "runs"}[kind])
    visitor.visit.change(**view)
    for slug in SECTIONS[kind].pages[:-1]:
        text = visitor.go(slug).text
        is_sample = "this page shows a sample" in text.lower() or "fixed baseline" in text
        if "Show a sample instead" in (button.label for button in visitor.app.button) or is_sample:
            continue
        numbers = expected(slug, text)
        for printed in run(visitor.share(), command, "sharing"):
            # The threshold's page has percentages to one place, which the command rounds to four decimals.
            shares = [float(n) for n in re.findall(r"\d\.\d+", printed)] if slug == "threshold" else []
            missing = [n for n in numbers if not holds(printed, n) and not any(abs(n - s) < 0.00055 for s in shares)]
            assert missing == [], (slug, printed)
        visitor.app.session_state["share"], checked = False, checked + len(numbers)
    assert checked >= (2 if kind == "search" else 5)


def test_an_upload_is_read_by_its_own_name(guest):
    shell = guest().upload(AWKWARD).share().app.get_by_key("sharing").code[-2].value
    assert shlex.split(shell)[2:6] == [f"./{AWKWARD[0]}", "--label", "label 'x'", "--score=-p $new"]


@pytest.mark.filterwarnings("ignore::metrics.MetricWarning")
@pytest.mark.parametrize(
    ("link", "row"),
    [
        ("/conventions?find=0.6016", "Non-interpolated"),
        ("/conventions?kind=search&search=example&k=3&find_map=0.5278", "TREC"),
        ("/conventions?kind=detection&find_boxes=0.7180", "VOC 2010+"),
    ],
)
def test_so_can_the_answer_of_which_ap(guest, command, link, row):
    visitor = guest(link)
    assert row in visitor.callouts("note")[-1]
    assert all(holds(printed, float(link[-6:])) for printed in run(visitor, command, "answer"))
