"""Uploading files of each kind, and curing what is wrong with them."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
from sklearn.metrics import average_precision_score

from tests.samples import TREC_QRELS, TREC_RUN, saved

FIVE = "label,score\n1,0.86\n1,0.24\n1,0.63\n0,0.34\n0,0.14\n"  # AP 11/12


def test_an_upload_survives_page_switches(guest, shared):
    visitor = guest().upload(shared / "public/dcurves/df_binary.csv")
    visitor.sees("the label could be").choose("Label", "dead").choose("Label", "cancer")
    visitor.answer("The score is 'cancerpredmarker'")
    assert visitor.sees("0.5664").callouts("warning") == []
    assert visitor.widget("Score", "multiselect").value == ["cancerpredmarker"]
    visitor.click("Non-interpolated").go("table").sees("df_binary.csv · 750 rows").sees("AP is 0.5664")
    table = pd.read_csv(io.BytesIO(visitor.download("CSV")))
    assert round(table["Share of AP"].sum(), 4) == 0.5664


def test_million_row_uploads_that_differ_in_one_label(guest):
    score, label = np.arange(1_000_000), np.zeros(1_000_000, int)
    label[[-1, 500_000]] = 1
    visitor = guest("/table?convention=step")
    for expected in ((1 + 2 / 500_000) / 2, (1 + 2 / 499_999 + 3 / 500_000) / 3):
        text = pl.DataFrame({"label": label, "score": score}).write_csv()
        visitor.upload(("big.csv", text)).sees(f"AP is {expected:.4f}")
        label[500_001] = 1


def test_faults_offer_their_cure_and_lose_nothing(guest):
    visitor = guest("/?convention=step").upload(("good.csv", FIVE)).sees("here 0.9167")
    visitor.upload(("empty.csv", " ")).sees("empty.csv is empty").sees("here 0.9167")
    visitor.click("Go back to the earlier files")
    assert visitor.callouts("error") == []
    visitor.upload(("gaps.csv", "label,score\ncat,0.9\ndog,\ndog,0.5\ncat,0.1\n")).sees("Name it")
    visitor.choose("Positive value", "cat").sees("gaps.csv, line 3, column 'score'")
    visitor.click("Leave those rows out").sees("here 0.8333").sees("Left out 1 row")  # (1 + 2/3) / 2


def test_distances_rank_lowest_first_until_that_is_undone(guest):
    visitor = guest().upload(("a.csv", "label,distance\n1,1.5\n0,2.5\n0,3.5\n")).sees("here 1.0000")
    visitor.click("Undo").sees("here 0.3333").sees("higher scores first")
    assert visitor.click("Reset").sees("here 1.0000").callouts("warning") == []


def test_pasting(guest):
    label, text = "Labels and scores, from a spreadsheet", FIVE.replace(",", "\t")
    visitor = guest().choose("Source", "Pasted rows").type(label, text).sees("0.9167")
    assert visitor.go("retrieval").go("conventions", "scores").sees("0.9167").widget(label, "text_area").value == text


def test_which_ap_is_this(guest, shared):
    visitor = guest("/conventions").upload(shared / "public/padilla/matched.csv")
    visitor.sees("Give the number of true objects").type("Total of positives", "15")
    question = "A number from a paper or a colleague, for this same data"
    visitor.type(question, "24.57%").sees("VOC 2010+, all-point, with ties in file order")
    assert "VOC 2007" in visitor.type(question, "26.84%").callouts("note")[-1]
    visitor.click("VOC kit, 2010+").sees("As in VOC kit, 2010+, AP is 0.2457")


def test_two_visitors_with_files_of_the_same_name(guest):
    first, second = guest("/table?convention=step"), guest("/table?convention=step")
    first.upload(("scores.csv", "id,label,score\nalpha_a,1,0.9\nalpha_b,0,0.1\n"))
    second.upload(("scores.csv", "id,label,score\nomega_a,0,0.9\nomega_b,1,0.1\n"))
    for visitor, ap, theirs in ((first, "1.0000", "omega_"), (second, "0.5000", "alpha_")):
        assert theirs not in visitor.click("VOC 2010+").sees(f"AP is {ap} (VOC 2010+").text


def test_heart_models(guest, shared):
    visitor = guest("/compare").upload(shared / "public/heart/test_predictions.xlsx")
    visitor.choose("Baseline", "Prob_Gradient_Boosting")
    assert re.search(r"Prob_SVM \S+ \S+ to \S+ Worse", visitor.text)
    assert re.search(r"Prob_Random_Forest \S+ \S+ to \S+ No clear difference", visitor.text)


def test_ecg_classes(guest, shared):
    visitor = guest("/classes?convention=step").upload(shared / "public/ecg/model.npy").sees("no column of labels")
    visitor.upload(shared / "public/ecg/gold_standard.csv").sees("6 classes: 0.9383")


def test_the_voc_kits_twenty_pairs(guest):
    files = []
    for index in range(20):  # hit, miss, hit: 5/6 by all points, and (6 + 5 x 2/3) / 11 by eleven
        files.append((f"comp1_cls_val_c{index}.txt", "2008_01 0.9\n2008_02 0.5\n2008_03 0.2\n2008_04 0.7\n"))
        files.append((f"c{index}_val.txt", "2008_01  1\n2008_02 -1\n2008_03  1\n2008_04  0\n"))
    visitor = guest("/classes").upload(*files).sees("20 classes: 0.8333")
    visitor.click("VOC 2007").sees("20 classes: 0.8485")


def test_dl19(guest, shared):
    visitor = guest("/retrieval").upload(*(shared / "public/dl19").glob("*.txt"), role="runs")
    visitor.type("Minimum grade", 2.0).sees("mAP 0.3013")
    rows = visitor.download("Every query, as CSV").decode("utf-8-sig").splitlines()[1:]
    worst = min(rows, key=lambda row: float(row.split(",")[1])).split(",")[0]
    visitor.click("Worst query").sees(f"Query {worst}: AP = ")


def test_embeddings(guest):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=40)
    vectors = rng.normal(size=(40, 4)) + np.eye(4)[labels]
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    others = ~np.eye(40, dtype=bool)
    aps = [average_precision_score((labels == labels[i])[others[i]], (unit @ unit[i])[others[i]]) for i in range(40)]
    visitor = guest("/retrieval").choose("Source", "Your embeddings")
    visitor.upload(("vectors.npy", saved(np.save, vectors)), role="vectors").sees("has no labels")
    visitor.upload(("labels.csv", "label\n" + "\n".join(map(str, labels))), role="labels").sees(
        f"mAP {np.mean(aps):.4f}"
    )


def test_the_worked_example_is_one_click_away(guest):
    visitor = guest("/retrieval")
    assert "".join(visitor.shown()).count("<img") == 11
    assert visitor.widget("k", "number_input").value == 10
    visitor.click("Worked example").sees("mAP 0.5278").sees("Hit rate@3 0.6667")


def test_files_of_another_kind_take_the_visitor_to_it(guest, command):
    visitor = guest().upload(("five.csv", FIVE)).upload(("run.txt", TREC_RUN), ("qrels.txt", TREC_QRELS))
    visitor.sees("mAP 0.5833").go("").sees("five.csv")  # (2/3 + 1/2) / 2
    visitor.go("retrieval").upload(("other.csv", FIVE), role="runs").sees("other.csv · 5 rows")
    assert "which ap-explorer ap reads" in command.refusal("retrieval a.csv", {"a.csv": FIVE})
