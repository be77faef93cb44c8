"""Starting up, in fresh processes."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import duration, print_table, race


def run() -> None:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "two.csv")).write_text("label,score\n1,0.9\n0,0.1\n")
        commands = {
            "`import numpy`": ["-c", "import numpy"],
            "`import metrics`": ["-c", "import metrics"],
            "The same, and one AP": ["-c", "import metrics; metrics.average_precision([1, 0], [0.9, 0.1])"],
            "`ap-explorer ap` on two rows": ["-m", "ap_explorer", "ap", str(file)],
        }
        # With bytecode, as an installed package has it. The first round writes that.
        compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        runs = (
            partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True, env=compiled)
            for words in commands.values()
        )
        timings = race(*runs, rounds=15)
    ratios = (f"{timing.seconds / timings[0].seconds:.1f}×" for timing in timings)
    print_table(["Work", "Time", "Ratio"], zip(commands, (duration(t.seconds) for t in timings), ratios, strict=True))
