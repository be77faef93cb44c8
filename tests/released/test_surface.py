"""A program written against a release keeps working. Add a folder for each release, and never regenerate one."""

import json
from pathlib import Path

import pytest

import metrics
from tests.released import surface

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(HERE.glob("*/surface.json")), ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_text("utf-8"))


def test_names_and_members(released):
    assert set(released["names"]) <= set(metrics.__all__)
    for name, members in surface.members().items():
        assert set(released["members"][name]) <= set(members)
    assert issubclass(metrics.InputError, ValueError)
    assert issubclass(metrics.MetricWarning, UserWarning)
    assert isinstance(surface.public_values()["curve"], metrics.Curve)


OWN_PROTOCOL = ["protocol", "KEYWORD_ONLY", "'coco'"]
"""The one default that has changed: it is now the data's own, which is COCO's unless the data is LVIS."""


def test_signatures_only_gain_optional_arguments(released):
    now = surface.signatures()
    for name, before in released["signatures"].items():
        positional = [p for p in before if "POSITIONAL" in p[1]]
        assert now[name][: len(positional)] == positional
        assert [p for p in before if p not in now[name] and p != OWN_PROTOCOL] == []
        assert [p for p in now[name] if p not in before and p[2] is None and not p[1].startswith("VAR_")] == []


def test_flags(released):
    now = surface.flags()
    for name, before in released["flags"].items():
        for flag, (required, multiple, default) in before.items():  # a flag may come to be repeatable
            if (flag, default) == ("--protocol", "'coco'"):
                default = "None"
            assert now[name][flag] in ([required, multiple, default], [required, True, default])
        assert [flag for flag, (required, *_) in now[name].items() if required and flag not in before] == []


def test_json_keys(released, command):
    for line, keys in surface.json_keys(command).items():
        assert set(released["json"][line]) <= set(keys)


def test_page_addresses(released):
    assert set(released["pages"]) <= {path.stem for path in (HERE.parents[1] / "pages").glob("*.py")}
