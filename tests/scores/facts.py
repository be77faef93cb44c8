"""Checks that a message names its facts, however it is worded."""

import re


def assert_names(message, facts):
    """Each fact must be in the message. A number must stand whole, so that 2 is not found in 12, 2.5 or 2,000."""
    if isinstance(facts, str):
        facts = [facts]
    assert facts
    for fact in facts:
        pattern = re.escape(fact)
        if fact[0].isdigit():
            pattern = rf"(?<![\d.,]){pattern}"
        if fact[-1].isdigit():
            pattern = rf"{pattern}(?![.,]?\d)"
        assert re.search(pattern, message), f"{fact!r} is not in {message!r}"
