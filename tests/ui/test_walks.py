"""Seeded walks through the pages. After every step, the page agrees with scikit-learn, and nothing else has moved."""

import random
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.ui.test_kept import edit

PAGES = ("", "table", "conventions", "threshold", "mistakes", "classes", "compare")
MODELS = ("score_a", "score_b")


def table(seed):
    rng = np.random.default_rng(seed)
    label = np.tile([1, 0, 0], 12)
    scores = {name: (rng.normal(size=36) + 1.5 * label).round(2) for name in MODELS}
    return pd.DataFrame({"label": label, **scores, "region": np.repeat(["east", "north", "west"], 12)})


@dataclass
class Walk:
    """The visitor, and all that they have done, which is kept here apart from the app."""

    guest: object
    jar: dict
    rng: random.Random
    slug: str = ""
    rows: pd.DataFrame = None
    settings: dict = field(default_factory=lambda: {"model": "", "where": "", "threshold": None, "by": ""})

    def start(self):
        self.visitor = self.guest("/?convention=step&v=3")
        self.upload()

    def upload(self):
        """Under the same name or another. A threshold goes with its file, and the rest names columns."""
        self.rows = table(self.rng.randrange(10**6))
        self.visitor.upload((self.rng.choice(["a.csv", "b.csv"]), self.rows.to_csv(index=False)))
        self.settings["threshold"] = None

    def edit(self):
        model, row, score = (
            self.settings["model"] or MODELS[0],
            self.rng.randrange(36),
            round(self.rng.uniform(-2, 3), 2),
        )
        edit(self.visitor, MODELS.index(model), edited_rows={str(row): {"Score": score}})
        self.rows.loc[row, model] = score

    def choose_model(self):
        if self.slug not in ("classes", "compare"):
            self.settings["model"] = self.rng.choice(MODELS)
            self.visitor.choose("Model", self.settings["model"])
            self.settings["model"] = self.settings["model"] if self.visitor.visit.view.model else ""

    def change(self):
        options = {"where": ["", "region!=west"], "threshold": [0.25, 1.0], "by": ["region"]}
        name = self.rng.choice(list(options))
        self.settings[name] = self.rng.choice(options[name])
        self.visitor.visit.change(**{name: self.settings[name]})
        self.visitor.run()

    def go(self):
        self.slug = self.rng.choice(PAGES)
        self.visitor.go(self.slug)

    def reload(self):
        self.jar["ap_visit"] = f"{self.visitor.visit.key}.left"
        self.visitor = self.guest(f"/{self.slug}?{self.visitor.address}")

    def check(self):
        view, threshold = self.visitor.visit.view, self.settings["threshold"]
        assert {name: getattr(view, name) for name in self.settings} == self.settings
        assert (view.convention, view.data, self.visitor.callouts("error")) == ("step", "upload", [])
        rows = self.rows[self.rows["region"] != "west"] if self.settings["where"] else self.rows
        model = self.settings["model"] or MODELS[0]
        if self.slug in ("", "table", "conventions", "compare"):
            self.visitor.sees(f"{average_precision_score(rows['label'], rows[model]):.4f}")
        elif self.slug == "classes" and self.settings["by"]:
            aps = [average_precision_score(part["label"], part[model]) for _, part in rows.groupby("region")]
            self.visitor.sees(f"Macro mAP {np.mean(aps):.4f}")
        elif self.slug in ("threshold", "mistakes") and threshold is not None:
            found = int((rows["label"] & (rows[model] >= threshold)).sum())
            total = rows["label"].sum()
            self.visitor.sees(
                f"finds {found} of the {total}" if self.slug == "threshold" else f"misses {total - found} of the"
            )


@pytest.mark.parametrize("seed", range(4))
def test_a_walk(guest, cookies, seed):
    walk = Walk(guest, cookies, random.Random(seed))
    walk.start()
    steps = [walk.upload, walk.edit, walk.choose_model, walk.change, walk.change, walk.reload, *[walk.go] * 3]
    for step in walk.rng.choices(steps, k=25):
        step()
        walk.check()
