"""Runs the command in this process, on files in a folder."""

import contextlib
import io
import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from metrics.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@dataclass
class Command:
    folder: Path

    def write(self, files):
        for name, content in (files or {}).items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def run(self, arguments, files=None):
        self.write(files)
        out, err, status = io.StringIO(), io.StringIO(), 0
        with contextlib.chdir(self.folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                main(shlex.split(arguments) if isinstance(arguments, str) else arguments)
            except SystemExit as stop:
                status = stop.code
        return Outcome(status, out.getvalue(), err.getvalue())

    def json(self, arguments, files=None):
        done = self.run(f"{arguments} --json", files)
        assert (done.status, done.err) == (0, "")
        return json.loads(done.out)

    def refusal(self, arguments, files=None):
        done = self.run(arguments, files)
        assert (done.status, done.out) == (2, "")
        return done.err

    def choices(self, arguments, files=None):
        """Those of a question: each one's options, and the headline that it would give."""
        lines = self.refusal(arguments, files).splitlines()
        assert lines[0].endswith("Choose one:"), lines
        found = (re.fullmatch(r"- .* \((--.*)\)(?:: (.*))?", line) for line in lines if line.startswith("- "))
        return {choice[1]: choice[2] for choice in found}
