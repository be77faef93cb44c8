"""What users stored with a release opens in every later one. A folder is named for its version or commit."""

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from metrics.detection.protocols import protocol_for
from metrics.detection.simulated import Faults, simulate
from tests.ui.helpers import words
from ui.settings.view import View
from ui.shell.places import Place

RELEASED = {path.parent: json.loads(path.read_text("utf-8")) for path in Path(__file__).parent.glob("*/links.json")}
LINKS = [(folder, entry) for folder in sorted(RELEASED) for entry in RELEASED[folder]["links"]]
REWORDED = {
    "mAP, COCO": "mAP50-95",
    "Recall@1, of at most 0.7500 0.2500": "Recall@1 0.2500 … A perfect ranking gets 0.7500",
}
"""The records never change, so labels that have are put into today's words. The numbers stay."""


@pytest.mark.parametrize(("folder", "entry"), LINKS, ids=[f"{f.name} {entry['link'][:24]}" for f, entry in LINKS])
def test_a_released_link_opens(open_page, tmp_path, folder, entry):
    shutil.copy(folder / "shares.sqlite", tmp_path)
    link = urlsplit(entry["link"])
    text = words(open_page(link.path[1:], **dict(parse_qsl(link.query))))
    shows = entry["shows"]
    for old, new in REWORDED.items():
        shows = shows.replace(old, new)
    assert re.search(".*?".join(map(re.escape, shows.split(" … "))), text)
    assert "(--" not in text


def test_a_missing_parameter_still_means_what_it_did():
    for released in RELEASED.values():
        if "version" in released:
            view, _ = View.from_query({"kind": "scores", **released["version"]})
            assert released["defaults"].items() <= asdict(view).items()
            continue
        compare = {"compare": "runs" if Place.of("compare", {}).kind == "search" else "models"}
        # No protocol now means the data's own. That is COCO's for all that a released link can hold.
        protocol = {"protocol": View.protocol or protocol_for(simulate(3, 0, Faults())).key}
        unversioned, _ = View.from_query({"kind": "scores"})
        assert released["defaults"].items() <= (asdict(unversioned) | compare | protocol).items()
