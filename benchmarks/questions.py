"""How often sound input is met with a question, over seeded inputs of each kind."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import print_table
from tests.command import Command
from tests.sound import KINDS

TRIALS = 500


def run() -> None:
    rows = []
    with TemporaryDirectory() as folder:
        command = Command(Path(folder))
        for kind, make in KINDS.items():
            outcomes = [command.run(*make(seed)) for seed in range(TRIALS)]
            asked = sum("Choose one:" in outcome.err for outcome in outcomes)
            scored = sum(outcome.status == 0 for outcome in outcomes)
            rows.append([kind, str(scored), str(asked), str(TRIALS - scored - asked)])
    print_table(["Inputs", "Scored", "Asked about", "Refused"], rows)
