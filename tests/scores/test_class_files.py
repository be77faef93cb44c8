"""Classes, detections and the VOC kit, against scikit-learn and fractions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from tests.samples import AP, exactly, rows, saved

STATE = np.random.RandomState(5)
TRUTH = np.arange(15) % 3
PROBABILITIES = STATE.dirichlet([1, 1, 1], 15).round(4)
SEVERAL = STATE.randint(0, 2, (15, 3)) | np.eye(3, dtype=int)[TRUTH]
ANIMALS = ["ant", "sea lion", "żubr"]


def table(headers, classes=ANIMALS, **more):
    return pd.DataFrame(PROBABILITIES, columns=headers).assign(label=np.array(classes)[TRUTH], **more)


def aps(document):
    return [result["ap"]["step"] for result in document["results"]]


MULTI_CLASS = {
    "bare names": table(ANIMALS).to_csv(index=False),
    "prefixes": table([f"prob_{name}" for name in ANIMALS]).to_csv(),
    "suffixes in another case": table([f"{name.title()} Score" for name in ANIMALS]).to_csv(),
    "R's names": table(["ant", "sea.lion", "żubr"]).to_csv(),
    "unsorted names": table(ANIMALS[::-1], ANIMALS[::-1]).to_csv(),
    "numbers": table(["p_0", "p_1", "p_2"], [0, 1, 2]).to_csv(),
    "bare numbers": table([0, 1, 2], [0, 1, 2]).to_csv(index=False),
    "letters that also name roles": table(["w", "y", "p"], ["w", "y", "p"]).to_csv(index=False),
    "beside a prediction": table(ANIMALS, pred="ant", confidence=PROBABILITIES.max(axis=1)).to_csv(),
    "by position": table(["u", "v", "x"]).to_csv(),
    "no header": table([0, 1, 2], [0, 1, 2]).to_csv(index=False, header=False),
    "lists in a csv": pd.DataFrame({"label": TRUTH, "probs": PROBABILITIES.tolist()}).to_csv(),
    "lists in parquet": saved(pd.DataFrame({"label": TRUTH, "probs": PROBABILITIES.tolist()}).to_parquet),
    "lists in json": pd.DataFrame({"label": TRUTH, "probs": PROBABILITIES.tolist()}).to_json(orient="records"),
    "npz": saved(np.savez, labels=TRUTH, probs=PROBABILITIES),
}
LISTED = [";".join(np.array(ANIMALS)[row == 1]) for row in SEVERAL]
MULTI_LABEL = {
    "paired names": {
        "a": pd.DataFrame(SEVERAL, columns=ANIMALS).join(table([f"{n}_score" for n in ANIMALS]).iloc[:, :3]).to_csv()
    },
    "classes listed in a cell": {"a": table(ANIMALS).assign(label=LISTED).to_csv(index=False)},
    "two arrays": {"a": saved(np.save, PROBABILITIES), "l": saved(np.save, SEVERAL)},
    "two tables in different orders": {
        "a": pd.DataFrame(PROBABILITIES, columns=ANIMALS).to_csv(index=False),
        "l": pd.DataFrame(SEVERAL, columns=ANIMALS).iloc[:, ::-1].to_csv(index=False),
    },
}


@pytest.mark.parametrize("form", MULTI_CLASS)
def test_multi_class(command, form):
    document = command.json("ap a", {"a": MULTI_CLASS[form]})
    one_hot = np.eye(3)[TRUTH]
    assert aps(document) == exactly(average_precision_score(one_hot, PROBABILITIES, average=None))
    for average, mean in document["mean"].items():
        assert mean["step"] == exactly(average_precision_score(one_hot, PROBABILITIES, average=average))
    assert ("by position" in " ".join(document["notes"])) == (form in ("by position", "no header"))


@pytest.mark.parametrize("form", MULTI_LABEL)
def test_multi_label(command, form):
    files = MULTI_LABEL[form]
    document = command.json("ap a" + " --labels l" * ("l" in files), files)
    assert aps(document) == exactly(average_precision_score(SEVERAL, PROBABILITIES, average=None))


def test_one_class_as_the_positive(command):
    document = command.json("ap a --positive 'Sea Lion'", {"a": MULTI_CLASS["prefixes"]})
    assert aps(document) == exactly([average_precision_score(TRUTH == 1, PROBABILITIES[:, 1])])


def test_a_thousand_classes(command):
    scores = np.random.RandomState(0).randint(1, 1000, (40, 1000)) / 1000
    truth = np.arange(40) % 20 * 51
    frame = pd.DataFrame(scores).add_prefix("p_").assign(label=truth)
    found = aps(command.json("ap a", {"a": frame.to_csv(index=False)}))
    assert found == [
        exactly(average_precision_score(truth == c, scores[:, c])) if c in truth else None for c in range(1000)
    ]


@pytest.mark.parametrize(
    "content", ["confidence,outcome\n" + rows("{s},{y}", "FP", "TP"), "conf,tp\n" + rows("{s},{y}")]
)
def test_detections_ask_for_their_total(command, content):
    assert command.choices("ap a", {"a": content}) == {"--total-positives": None, "--as-is": f"AP {AP:.4f}"}
    document = command.json("ap a --total-positives 5")
    assert (aps(document), document["notes"]) == (exactly([AP * 3 / 5]), [])


def test_detections_by_class(command):
    content = "label,score,match\n" + rows("cat,{s},{y}", "FP", "TP") + "dog,0.9,FP\ndog,0.5,TP\n"
    assert "--by" in command.json("ap a --as-is", {"a": content})["notes"][-1]
    totals = "--total-positives cat=6 --total-positives dog=2 --total-positives owl=1"
    assert aps(command.json(f"ap a --by label {totals}")) == exactly([AP / 2, 1 / 4, 0])


def test_the_voc_kit_as_folders(command):
    files = {
        "results/comp1_cls_val_cat.txt": "000099 0.99\n" + rows("00000{i} {s}"),
        "results/comp1_cls_val_dog.txt": "000001 0.9\n000002 0.4\n",
        "sets/cat_val.txt": rows("00000{i} {y}", "-1", " 1") + "000099  0\n",
        "sets/dog_val.txt": "000002  1\n000001 -1\n",
        "sets/dog_train.txt": "000500  1\n000501 -1\n",
        "sets/val.txt": "000001\n000002\n",
    }
    document = command.json("ap results --labels sets", files)
    assert [result["name"] for result in document["results"]] == ["cat", "dog"]
    assert aps(document) == exactly([AP, 1 / 2])
    assert document["mean"]["macro"]["voc07"] == exactly(((4 + 3 * 2 / 3 + 4 / 2) / 11 + 1 / 2) / 2)
    assert ["difficult" in note for note in document["notes"]] == [True]
