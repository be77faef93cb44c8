"""A third kind of data needs a declaration and a page, and no change to anything else."""

import shutil
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
import pytest

from metrics import catalogue
from metrics.core.notes import Fix, Note, Option
from metrics.kind import MAIN, Files, Kind
from metrics.present.blocks import Paragraph
from metrics.present.summary import Summary
from metrics.share_payload import SharePayload
from tests.ui.helpers import ROOT
from ui.shell import show
from ui.shell.frame import frame
from ui.shell.page import Screen
from ui.shell.picker import Picker


@dataclass(frozen=True, eq=False)
class Tosses:
    name: str
    heads: np.ndarray


class TossFiles(Files):
    def read(self, limits, admit=None):
        (source,) = self.of(MAIN)
        return Tosses(source.name, np.array([side == b"H" for side in source.data.split()[1:]]))


@dataclass
class TossSummary(Summary):
    tosses: Tosses

    def heading(self):
        return "Is the coin fair?", self.tosses.name

    def numbers(self):
        return {"heads": self.tosses.heads.mean()}

    def terse(self):
        yield Paragraph(f"{self.numbers()['heads']:.0%} are heads.")

    full = terse

    def notes(self):
        return [Note("The letters may be garbled.", Fix("Name the encoding", Option.ENCODING))]

    def used(self):
        return {"Data": self.tosses.name}


COINS = Kind(
    key="coins",
    holds="tosses of a coin",
    shares="the tosses",
    page="coins",
    command="coins",
    recognises=lambda source, limits: source.data.startswith(b"tosses"),
    files=TossFiles,
    summarise=TossSummary,
    pack=lambda writer, tosses: {"name": tosses.name, "heads": writer.column(tosses.heads)},
    unpack=lambda reader, part: Tosses(part["name"], reader.numbers(part["heads"], "b") > 0),
    weigh=lambda tosses: tosses.heads.nbytes,
)
FILE = "coin.txt", "tosses\nH\nT\nH\nH\n"


class CoinPicker(Picker):
    kind, sources = COINS, dict(upload="Your file", link="From the shared link")  # noqa: C408

    def given(self, source):
        return self.read(self.kind_state.files[source]) if source in self.kind_state.files else None

    def opening(self):
        return Tosses("A fair coin", np.array([True, False]))

    def more(self, data):
        self.uploader("Upload tosses")


def coin_page():
    with frame("coins") as page:
        tosses, own = CoinPicker(page).pick()
        page.screen = Screen(TossSummary(tosses), SharePayload(COINS, tosses) if own else SharePayload())
        show.text(next(page.screen.summary.terse()).words)


@pytest.fixture(autouse=True)
def declared():
    catalogue.KINDS.append(COINS)
    yield
    catalogue.KINDS.remove(COINS)


def test_the_command_recognises_summarises_and_reports_it(command):
    assert "tosses of a coin, which ap-explorer coins reads" in command.refusal("ap coin.txt", dict([FILE]))
    assert command.json("coins coin.txt") == {
        "heads": 0.75,
        "notes": ["The letters may be garbled. Name the encoding (--encoding)."],
    }
    assert "75% are heads." in command.run("coins coin.txt --report out.html").out
    assert "75% are heads." in (command.folder / "out.html").read_text()


def test_the_app_recognises_shares_and_reports_it(guest, tmp_path):
    shutil.copytree(ROOT / "pages", tmp_path / "pages")
    (tmp_path / "pages/coins.py").write_text(f"import sys\nsys.modules[{__name__!r}].coin_page()")
    script = shutil.copy(ROOT / "streamlit_app.py", tmp_path)
    link = guest("/table", script=script).upload(FILE).sees("75% are heads.").link()
    assert urlsplit(link).path == "/coins"
    report = guest(link, script=script).sees("75% are heads.").report()
    assert "75% are heads." in report
    assert "Name the encoding." in report
