"""Every format has an example in the manual, which also works from an upload, and after it is saved again."""

import re
import shlex

import pytest

from metrics.detection.read.formats import FORMATS
from metrics.detection.read.reader import GroupReader
from tests.samples import zipped
from tests.tables.test_manual import DOCS

PAGE = (DOCS / "detection-files.md").read_text("utf-8")


def parsed(example):
    files = dict(re.findall(r"(?m)^\$ cat (\S+)\n((?:[^$].*\n)*)", example))
    return files, re.search(r"\$ ap-explorer (.*?) +#", example)[1]


BLOCKS = re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)
BLOCKS += re.findall(r"```console\n(\$ cat labelTxt.*?)```", (DOCS / "shapes.md").read_text("utf-8"), re.DOTALL)
EXAMPLES = {f"{place} {next(iter(parsed(one)[0]))}": parsed(one) for place, one in enumerate(BLOCKS)}


def test_every_format_has_an_example(command, monkeypatch, tmp_path):
    used, read = set(), GroupReader.read
    monkeypatch.setattr(
        GroupReader, "read", lambda self, group, *a, **k: used.add(group.format) or read(self, group, *a, **k)
    )
    for place, (files, arguments) in enumerate(EXAMPLES.values()):
        (folder := tmp_path / str(place)).mkdir()
        type(command)(folder).json(arguments, files)
    assert {one.name for one in used} == {one.name for one in FORMATS}


@pytest.mark.parametrize("in_a_zip", [False, True])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_works_from_an_upload(guest, name, in_a_zip):
    files, arguments = EXAMPLES[name]
    visitor = guest("/detection?protocol=voc10")
    visitor.upload(*[("all.zip", zipped(files))] if in_a_zip else files.items(), role="boxes")
    if "--truth-columns" in shlex.split(arguments):
        visitor.sees("Which column is which?").click("Read it so")
    assert visitor.callouts("error") == []
    visitor.sees("mAP is 0.5000")


SAVED_AGAIN = {
    "Windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
}


@pytest.mark.parametrize("way", SAVED_AGAIN)
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_saved_again(command, name, way):
    files, arguments = EXAMPLES[name]
    saved = {file: SAVED_AGAIN[way](text) for file, text in files.items()}
    assert command.json(arguments, saved)["mean"]["map"] == 0.5
