"""Files as people's tools save them give scikit-learn's number for what they mean, or a message with the cause."""

import bz2
import io
import json
import lzma
import re

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from scipy.special import softmax
from sklearn.metrics import average_precision_score

from metrics.core.errors import InputError
from metrics.core.limits import Limits
from metrics.tables.forms import read_table
from metrics.tables.source import Source
from tests.samples import exactly, saved, scores_of, zipped
from tests.scores.facts import assert_names

RNG = np.random.default_rng(5)
Y = RNG.integers(2, size=40)
LOGITS = (RNG.normal(size=(40, 2)) + np.eye(2)[Y]).round(3)
P = softmax(LOGITS, axis=1)[:, 1].round(6)
GUESS, SURE = (P > 0.5).astype(int), np.maximum(P, 1 - P).round(6)
AP = average_precision_score(Y, P)
PLAIN = pd.DataFrame({"label": Y, "score": P})
WORDS = np.array(["no", "yes"])

C = RNG.integers(3, size=40)
PC = softmax(RNG.normal(size=(40, 3)) + np.eye(3)[C], axis=1).round(4)
TAGS = (RNG.random((40, 3)) < PC).astype(int)
MAP, TAG_MAP = average_precision_score(np.eye(3)[C], PC), average_precision_score(TAGS, PC)
NAMES = np.array(["owl", "cat", "dog"])


def csv(sep=",", **columns):
    return pd.DataFrame(columns).to_csv(index=False, sep=sep)


def jsonl(**columns):
    return pd.DataFrame(columns).to_json(orient="records", lines=True)


def cells(template, values):
    return [template.format(value) for value in values]


def with_column(values):
    return saved(lambda file: pq.write_table(pa.Table.from_pandas(PLAIN).append_column("odd", values), file))


def xls(frame):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for (row, column), value in np.ndenumerate(np.array([frame.columns, *frame.to_numpy().tolist()], object)):
        sheet.write(row + 1, column + 1, value)
    return saved(book.save)


def is_workbook(content):
    return isinstance(content, bytes) and (
        content.startswith(b"\xd0\xcf") or b"mimetype" in content or b"xl/" in content
    )


def shuffled(row):
    order = np.argsort(-row)
    return NAMES[order].tolist(), row[order].tolist()


# the file, then any options and a part of a note that it must get
BINARY = {
    "pycaret 3": (csv(age=Y * 3 + 20.5, target=Y, prediction_label=GUESS, prediction_score=SURE), "", "minus it"),
    "pycaret 2": (csv(Pclass=C, Sex=C % 2, Survived=Y, Label=GUESS, Score=SURE), "", "As in PyCaret"),
    "weka": (
        csv(
            **{"inst#": range(1, 41)},
            actual=np.array(["1:no", "2:yes"])[Y],
            predicted=np.array(["1:no", "2:yes"])[GUESS],
            error=np.where(Y == GUESS, "", "+"),
            prediction=SURE,
        ),
        "",
        "minus it",
    ),
    "confidence in per cent": (
        csv(true_label=WORDS[Y], predicted_label=WORDS[GUESS], confidence=SURE * 100),
        "",
        "100 minus it",
    ),
    "confidence of a named class": (
        csv(true_label=NAMES[Y], predicted_label=NAMES[GUESS], confidence=SURE),
        "--positive cat",
        "minus it",
    ),
    "confidence, with columns named": (csv(gold=Y, label=GUESS, score=SURE), "--label gold --score score", "minus it"),
    "a prediction beside a probability": (csv(y_true=Y, y_pred=GUESS, probability=P),),
    "a prediction beside a high score": (csv(y_true=Y, y_pred=GUESS, probability=0.5 + P / 2),),
    "logits": (csv(label=Y, logit_0=LOGITS[:, 0], logit_1=LOGITS[:, 1]), "", "two logits"),
    "logits by name": (csv(label=Y, logit_pos=LOGITS[:, 1], logit_neg=LOGITS[:, 0]), "", "two logits"),
    "logits of a named class": (
        csv(label=NAMES[Y], logit_cat=LOGITS[:, 1], logit_owl=LOGITS[:, 0]),
        "--positive cat",
        "two logits",
    ),
    "logits in a list": (jsonl(label=Y, logits=LOGITS.tolist()), "", "two logits"),
    "logits in a tensor": (
        csv(label=Y, output=[f"tensor([{row.tolist()}], grad_fn=<AddmmBackward0>)" for row in LOGITS]),
        "",
        "two logits",
    ),
    "logits without a header": (saved(np.savetxt, np.column_stack((Y, LOGITS))), "", "two logits"),
    "classes stated once": (
        json.dumps({"classes": [1, 0], "y_true": Y.tolist(), "y_proba": np.column_stack((P, 1 - P)).tolist()}),
    ),
    "classes stated in arrays": (saved(np.savez, classes=[1, 0], labels=Y, probs=np.column_stack((P, 1 - P))),),
    "classes stated in cells": (
        csv(label=WORDS[Y], classes=[["yes", "no"]] * 40, scores=np.column_stack((P, 1 - P)).tolist()),
    ),
    "tensorflow": (
        csv(
            label=cells("tf.Tensor({}, shape=(), dtype=int64)", Y),
            score=cells("tf.Tensor([{}], shape=(1,), dtype=float32)", P),
        ),
    ),
    "tensorflow's repr": (
        csv(label=Y, score=cells("<tf.Tensor: shape=(1,), dtype=float32, numpy=array([{}], dtype=float32)>", P)),
    ),
    "jax": (csv(label=Y, score=cells("Array({}, dtype=float32)", P)),),
    "a pipeline's dict": (
        csv(
            truth=WORDS[Y],
            result=[[{"label": WORDS[g].item(), "score": s.item()}] for g, s in zip(GUESS, SURE, strict=True)],
        ),
        "",
        "minus it",
    ),
    "two rows": (saved(np.savetxt, (P, Y), delimiter=","), "", "read as columns"),
    "two named rows": (PLAIN.T.to_csv(), "", "read as columns"),
    "two rows below a title": ("Run 3\n\n" + PLAIN.T.to_csv(lineterminator=",\n"), "", "read as columns"),
    "two rows of an array": (saved(np.save, np.array([Y, P])), "", "read as columns"),
    "two rows in a workbook": (saved(PLAIN.T.to_excel, header=False), "", "read as columns"),
    "zip": (zipped({"out/": "", "out/a.csv": csv(label=Y, score=P), "__MACOSX/._a.csv": "x", "README.txt": "x"}),),
    "zipped parquet": (zipped({"a.parquet": saved(PLAIN.to_parquet)}),),
    "bz2": (bz2.compress(csv(label=Y, score=P).encode()),),
    "xz": (lzma.compress(jsonl(label=Y, score=P).encode()),),
    "feather": (saved(PLAIN.assign(town=pd.Categorical(NAMES[C])).to_feather, compression="zstd"),),
    "xls": (xls(PLAIN),),
    "ods": (saved(PLAIN.to_excel, engine="odf", index=False),),
    "a map": (with_column(pa.array([[("a", 1)]] * 40, pa.map_(pa.string(), pa.int64()))),),
    "a period": (saved(PLAIN.assign(month=pd.period_range("2024-01", periods=40, freq="M")).to_parquet),),
    "an interval": (saved(PLAIN.assign(band=pd.interval_range(0, 40)).to_parquet),),
    "a period in feather": (saved(PLAIN.assign(day=pd.period_range("2024-01", periods=40)).to_feather),),
    "a tensor": (with_column(pa.FixedShapeTensorArray.from_numpy_ndarray(np.zeros((40, 2, 2)))),),
    "a zone": (with_column(pa.array(range(40), pa.timestamp("ms", "+05:30"))),),
    "a very long field": (
        csv(label=Y, score=P, text=['5" of ' + "x" * 200_000, *["y"] * 39]).replace('"5""', '5"').replace('x"', "x"),
    ),
    "an unused array that was cut": (csv(label=Y, score=P, embedding=[str(np.arange(2000) / 7)] * 40),),
    "huge whole scores": (csv(label=Y, score=[2**60 + rank for rank in P.argsort().argsort().tolist()]),),
    "rows to ignore": (csv(label=[*Y, -1, -1], score=[*P, 0.9, 0.2]), "--ignore -1", "'-1' are left out"),
    "rows to ignore, as 255": (csv(label=[*Y, 255.0], score=[*P, 0.9]), "--ignore 255", "'255' are left out"),
}
TAG_LISTS = [NAMES[row == 1].tolist() for row in TAGS]
BY_NAME = dict(zip(NAMES.tolist(), PC.T, strict=True))
CLASSES = {
    "tuples": (csv(label=C, probs=list(map(tuple, PC.tolist()))), MAP),
    "dicts": (csv(label=NAMES[C], probs=[dict(zip(*shuffled(row), strict=True)) for row in PC]), MAP),
    "dicts of numpy's floats": (csv(label=C, scores=[dict(enumerate(row)) for row in PC]), MAP),
    "lists of dicts": (
        csv(
            gold=NAMES[C],
            output=[[{"label": n, "score": s} for n, s in zip(*shuffled(row), strict=True)] for row in PC],
        ),
        MAP,
    ),
    "an order for each row": (
        jsonl(truth=NAMES[C], labels=[shuffled(row)[0] for row in PC], scores=[shuffled(row)[1] for row in PC]),
        MAP,
    ),
    "records for each class": (
        jsonl(
            gold=NAMES[C],
            output=[[{"label": n, "score": s} for n, s in zip(*shuffled(row), strict=True)] for row in PC],
        ),
        MAP,
    ),
    "one order for the file": (
        json.dumps({"class_names": NAMES.tolist(), "labels": NAMES[C].tolist(), "probs": PC.tolist()}),
        MAP,
    ),
    "an order, and labels as its places": (
        json.dumps({"classes": NAMES.tolist(), "labels": C.tolist(), "probs": PC.tolist()}),
        MAP,
    ),
    "an order in parquet": (
        saved(pd.DataFrame({"label": NAMES[C], "classes": [NAMES] * 40, "scores": list(PC)}).to_parquet),
        MAP,
    ),
    "sentiments, in another order": (csv(label=C - 1, p_pos=PC[:, 2], p_neu=PC[:, 1], p_neg=PC[:, 0]), MAP),
    "-1, 0 and 1 as p_0 to p_2": (csv(label=C - 1, p_0=PC[:, 0], p_1=PC[:, 1], p_2=PC[:, 2]), MAP),
    "-1, 0 and 1 in a list": (jsonl(label=C - 1, probs=PC.tolist()), MAP),
    "a class called NA": (
        csv(region=np.array(["EU", "NA", "AS"])[C], p_EU=PC[:, 0], p_NA=PC[:, 1], p_AS=PC[:, 2]),
        MAP,
    ),
    "a column called NA": (csv(label=np.array(["EU", "NA", "AS"])[C], EU=PC[:, 0], NA=PC[:, 1], AS=PC[:, 2]), MAP),
    "y0 with p0": (csv(**{f"y{j}": TAGS[:, j] for j in range(3)}, **{f"p{j}": PC[:, j] for j in (2, 0, 1)}), TAG_MAP),
    "no tags": (csv(tags=["|".join(tags) for tags in TAG_LISTS], **BY_NAME), TAG_MAP),
    "no tags, with spaces": (csv(tags=[" ".join(tags) for tags in TAG_LISTS], **BY_NAME), TAG_MAP),
    "no tags, in python's lists": (csv(labels=TAG_LISTS, **BY_NAME), TAG_MAP),
    "no tags, in json": (jsonl(labels=TAG_LISTS, **BY_NAME), TAG_MAP),
}
BOXES = [[0.4, 0.5, 0.2, 0.3], [0.7, 0.2, 0.1, 0.1], [0.5, 0.5, 0.9, 0.8], [0.2, 0.6, 0.3, 0.5]]


def formulas(program):
    file = io.BytesIO()
    if program is openpyxl:
        book = openpyxl.Workbook()
        for row in (("label", "x", "score"), *((i % 2, i / 3, f"=1/(1+EXP(-B{i + 2}))") for i in range(6))):
            book.active.append(row)
        return saved(book.save)
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["label", 1, 0, 1, 0])
        sheet.write_column(0, 1, ["score", "=1/2", "=1/3", "=1/4", "=1/5"])
    return file.getvalue()


def huge_time():
    book = openpyxl.Workbook()
    for row in (("label", "score", "took"), (1, 0.5, 0.25), (0, 0.2, 1e12)):
        book.active.append(row)
    book.active["C3"].number_format = "[h]:mm"
    return saved(book.save)


REFUSED = {
    "coco results": (
        json.dumps([{"image_id": 1, "category_id": i % 2, "bbox": box, "score": i / 5} for i, box in enumerate(BOXES)]),
        "holds boxes",
    ),
    "yolo text": (
        "".join(f"{i % 2} {' '.join(map(str, box))} 0.{i + 3}\n" for i, box in enumerate(BOXES)),
        "holds boxes",
    ),
    "a table of corners": (
        csv(image=list("aabb"), category=[0, 1, 0, 1], conf=P[:4], xmin=1, ymin=2, xmax=30, ymax=40),
        "holds boxes",
    ),
    "predicted classes": (csv(y_true=C, y_pred=PC.argmax(axis=1)), ("predicted classes", "scores")),
    "predicted names": (
        csv(actual=NAMES[C], predicted=NAMES[PC.argmax(axis=1)]),
        ("predicted classes", "scores"),
    ),
    "the confidence of one of three": (
        csv(true=NAMES[C], predicted=NAMES[PC.argmax(axis=1)], confidence=PC.max(axis=1)),
        "whichever class was predicted",
    ),
    "scores that were cut": (
        csv(label=C, probs=[str(np.arange(2000) / 2000)] * 40),
        ("line 2", "'probs'", "'...'"),
    ),
    "formulas": (formulas(openpyxl), ("formulas", "'C2'")),
    "bins in feather": (saved(PLAIN.assign(band=pd.cut(P, 3)).to_feather), "such as pandas' bins"),
    "a huge time": (huge_time(), ("row 3", "a time")),
    "a missing class": (csv(label=[*NAMES[C][1:], "NA"], **BY_NAME), ("line 41", "'label'", "missing")),
    "an empty class": (csv(label=[*NAMES[C][1:], ""], **BY_NAME), ("line 41", "'label'", "missing")),
}


@pytest.mark.parametrize("case", BINARY)
def test_one_score(command, case):
    content, options, note = (*BINARY[case], "", "")[:3]
    document = command.json(f"ap a {options}", {"a": content})
    assert [result["ap"]["step"] for result in document["results"]] == [exactly(AP)]
    assert note in " ".join(document["notes"])
    assert not re.search("reversed|does not explain|follows exactly|pooled", " ".join(document["notes"]))


@pytest.mark.parametrize("case", CLASSES)
def test_classes(command, case):
    content, expected = CLASSES[case]
    assert command.json("ap a", {"a": content})["mean"]["macro"]["step"] == exactly(expected)


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(command, case):
    content, facts = REFUSED[case]
    assert_names(command.refusal("ap a", {"a": content}), facts)


def test_formulas_saved_as_zeros_are_named(command):
    assert "never calculated" in command.json("ap a", {"a": formulas(xlsxwriter)})["notes"][0]


@pytest.mark.parametrize(
    "names",
    [("logit_a", "logit_b"), ("model_0_logit", "model_1_logit"), ("logit_1", "logit_2"), ("score_0", "score_1")],
)
def test_two_models_stay_two(command, names):
    models = dict(zip(names, (LOGITS[:, 1], LOGITS[:, 1] - LOGITS[:, 0]), strict=True))
    results = command.json("ap a", {"a": csv(label=Y, **models)})["results"]
    assert {r["name"]: r["ap"]["step"] for r in results} == exactly(
        {n: average_precision_score(Y, s) for n, s in models.items()}
    )


def test_each_model_has_its_own_prediction(command):
    content = csv(label=Y, pred_old=GUESS, conf_old=SURE, pred_new=GUESS, conf_new=SURE)
    assert [result["ap"]["step"] for result in command.json("ap a", {"a": content})["results"]] == exactly([AP, AP])


def test_a_confidence_in_the_file_of_predictions(command):
    files = {"a": csv(id=range(40), label=WORDS[GUESS], score=SURE), "b": csv(id=range(40), label=WORDS[Y])}
    assert command.json("ap a --labels b", files)["results"][0]["ap"]["step"] == exactly(AP)


def test_the_logits_of_two_named_classes(command):
    document = command.json("ap a", {"a": csv(label=NAMES[Y], owl=LOGITS[:, 0], cat=LOGITS[:, 1])})
    assert document["mean"]["macro"]["step"] == exactly((AP + average_precision_score(1 - Y, -P)) / 2)


def test_one_of_three_classes_from_minus_one(command):
    document = command.json("ap a --positive 1", {"a": CLASSES["sentiments, in another order"][0]})
    assert document["results"][0]["ap"]["step"] == exactly(average_precision_score(C == 2, PC[:, 2]))


@pytest.mark.parametrize(
    ("content", "truth"),
    [
        (csv(Survived=Y, Sex=np.array(["f", "m"])[C % 2], label=GUESS, probability=P), "Survived"),
        (csv(is_fraud=Y == 1, label=P > 0.3, score=P), "is_fraud"),
        (csv(species=NAMES[C], label=NAMES[PC.argmax(axis=1)], **BY_NAME), "species"),
    ],
)
def test_a_label_that_is_the_prediction(command, guest, content, truth):
    assert f"--label {truth}" in command.choices("ap a", {"a": content})
    visitor = guest("/classes?convention=step" if truth == "species" else "/?convention=step").upload(("a", content))
    visitor.sees("follows exactly from the scores").answer(f"The label is '{truth}'").sees(
        f"{MAP if truth == 'species' else AP:.4f}"
    )
    assert "follows exactly" not in visitor.text


def test_a_label_beside_its_confidence(command):
    files = {"a": csv(label=[*GUESS] * 3, score=[*SURE] * 3, churned=[*Y] * 3)}
    assert command.choices("ap a", files)["--label churned"] == f"AP {AP:.4f}"
    assert command.json("ap a --label churned")["results"][0]["ap"]["step"] == exactly(AP)


def test_ignoring_a_label_among_classes_and_tags(command):
    rows = {"a": csv(label=[*C, -100], probs=[*PC.tolist(), [0.9, 0.05, 0.05]])}
    assert command.json("ap a --ignore -100", rows)["mean"]["macro"]["step"] == exactly(MAP)
    labels = {f"label_{j}": [*TAGS[:, j], -1] for j in range(3)} | {f"score_{j}": [*PC[:, j], 1] for j in range(3)}
    assert command.json("ap a --ignore -1", {"a": csv(**labels)})["mean"]["macro"]["step"] == exactly(TAG_MAP)
    assert "none is ignored" in command.json("ap a --ignore 7", {"a": csv(label=Y, score=P)})["notes"][0]
    command.run("counts a --label label --score score --ignore -1 -o b", {"a": BINARY["rows to ignore"][0]})
    assert command.json("ap b")["results"][0]["ap"]["step"] == exactly(AP)


def test_every_files_columns_are_shown_and_can_be_changed(guest):
    ids = cells("r{}", range(40))
    old, new = (
        csv(id=ids, label=Y, score=LOGITS[:, 1]),
        csv(id=ids, label=Y, output_a=LOGITS[:, 1] - LOGITS[:, 0], amount=C * 7.5),
    )
    visitor = guest("/compare?convention=step").upload(("old.csv", old), ("new.csv", new.replace("output_a", "gap")))
    visitor.sees("In new.csv").sees("'gap', 'amount'")
    first, second = (box for box in visitor.app.multiselect if box.label == "Score")
    assert (first.value, second.value) == (["score"], ["amount"])
    second.set_value(["gap"])
    assert visitor.run().sees(f"new {AP:.4f}").callouts("warning") == []


def test_every_file_beside_one_of_labels_gives_a_model():
    ids = cells("r{}", range(40))
    files = {
        "truth": csv(id=ids, label=Y),
        "old": csv(id=ids, score=P),
        "new": csv(id=ids, margin=P * 9 - 4, amount=C * 7.5),
    }
    aps = {series.name: series.every_ap()["step"] for series in scores_of(files).series}
    assert aps == exactly({"score": AP, "margin": AP, "amount": average_precision_score(Y, C)})


def test_folders_that_are_not_the_voc_kits(command):
    files = {"out/scores.txt": csv(label=Y, score=P), "a.csv": csv(label=Y, score=P)}
    for arguments in ("ap out", "ap a.csv --labels out"):
        assert re.search(r"\bout\b.*folder.*'out.scores\.txt'", command.refusal(arguments, files))


def test_extreme_weights_do_not_make_scores_look_reversed(command):
    weights = np.ones(40)
    weights[[P[Y == 1].min() == p or P[Y == 0].max() == p for p in P]] = 1e12
    assert command.json("ap a --weight w", {"a": csv(label=Y, score=P, w=weights)})["notes"] == []
    assert "reversed" in command.json("ap a --weight w", {"a": csv(label=Y, score=1 - P, w=weights)})["notes"][0]


def test_what_scikit_learn_makes_of_a_class_without_positives(command):
    document = command.json("ap a", {"a": csv(label=NAMES[C % 2], **BY_NAME)})
    with pytest.warns(UserWarning, match="No positive class"):
        theirs = average_precision_score(np.eye(3)[C % 2], PC)
    assert_names(document["notes"][-1], ["scikit-learn", "macro", f"{theirs:.4f}"])


def test_the_command_expands_wildcards(command):
    parts = {"p1.parquet": saved(PLAIN[:20].to_parquet), "p2.parquet": saved(PLAIN[20:].to_parquet)}
    assert "for 40 rows" in command.run("counts p*.parquet --label label --score score -o b", parts).out


def test_a_compressed_feather_file_is_measured_before_it_is_unpacked():
    content = saved(lambda file: pyarrow.feather.write_feather(pa.table({"a": np.zeros(300_000)}), file))
    with pytest.raises(InputError, match="limit of 1 MB once unpacked"):
        read_table(Source("a", content), Limits(unpacked_mb=1))
