"""A refusal names the file, the line and the column, the cause and the cure."""

import gzip

import numpy as np
import pytest

from metrics.cli.output import with_flags
from metrics.core.errors import InputError
from tests.samples import CSV, FRAME, TREC_QRELS, TREC_RUN, VECTORS, rows, saved, scores_of, workbook, zipped

# the file named a, then the parts of its message
SCORE_FILES = {
    "empty": (" \n", "a is empty", "at least one row"),
    "header only": ("label,score\n", "a has no rows of data", "Add them"),
    "text as score": (CSV + "1,high\n", "a, line 9, column 'score'", "'high'", "not a number", "Correct it"),
    "below titles and blanks": ("Run 3\n\n" + CSV + "\n1,high\n", "a, line 12, column 'score'"),
    "below line breaks": ('t,label,score\n"x\ny",1,0.5\nz,0,0.3\nw,0,bad\n', "a, line 5, column 'score'"),
    "missing score": (CSV + "1,#N/A\n", "a, line 9, column 'score'", "is missing", "(--drop-missing)"),
    "missing label": (CSV + ",0.5\n", "a, line 9, column 'label'", "is missing", "(--drop-missing)"),
    "missing in the first line": ("1,\n" + rows("{y},{s}"), "a, line 1, column 'column 2'", "is missing"),
    "missing below the header": ("id,label,score\nim9,-,-\n" + rows("im{i},{y},{s}"), "a, line 2, column 'label'"),
    "commented out": (CSV + "# 1,0.99\n", "a, line 9, column 'label': '# 1' is neither"),
    "a slip in a label": (CSV + "2,0.5\n", "a, line 9, column 'label'", "'2'", "'1'", "'0'", "(--positive)"),
    "no known positive": ("label,score\n" + rows("{y},{s}", "ham", "spam"), "'ham', 'spam'", "(--positive)"),
    "no label": ("score\n0.5\n0.25\n", "a has no column of labels", "(--label)", "(--labels)"),
    "no score": ("label\n1\n0\n", "a has no column of scores", "(--score)"),
    "two labels": ("sick,smoker,score\n" + rows("{y},{y},{s}"), "could be 'sick', 'smoker'", "(--label sick)"),
    "two scores": ("sick,age,risk\n" + rows("{y},{n}1,{s}"), "could be 'age', 'risk'", "(--score risk)"),
    "two sides": ("label,p_spam,p_ham\n" + rows("{y},{s},{r}"), "'p_spam', 'p_ham' add up to 1", "(--score p_ham)"),
    "unquoted decimal comma": ("label,score\n" + rows("{y},{c}"), "a, line 2 ", "2 fields", "quotes"),
    "a late extra field": (CSV + "0,0.5\n" * 300 + "1,0,9\n", "a, line 309 ", "2 fields"),
    "late extra fields": (CSV + "0,0.5\n" * 300 + "1,0,9,4,4\n", "a, line 309 ", "2 fields"),
    "an open quote": (CSV + '"1,0.5\n0,0.25\n', "a, line 9 ", "quotation mark", "Close it"),
    "comma or thousands": ('label,score\n1,"1,408"\n0,984\n', "a, line 2, column 'score'", "'1,408'", "thousands"),
    "point or thousands": ("label;score\n0;984\n1;1.408\n", "a, line 3, column 'score'", "'1.408'", "thousands"),
    "some percentages": ("label,score\n1,90%\n0,45\n", "a, line 3, column 'score'", "'45'", "% sign"),
    "a class without scores": ("label,cat,dog\ncat,.5,.2\ndog,.1,.6\nowl,.3,.3\n", "a, line 4", "named for 'owl'"),
    "a negative count": ("score,positives,negatives\n0.9,3,1\n0.5,-1,2\n", "a, line 3, column 'positives'", "whole"),
    "broken json": ('[{"label": 1,\n "score": 0.5,}]', "a, line 2, character 15", "JSON"),
    "broken json lines": ('{"label": 1, "score": 0.5}\n\n{"label": 0 "score": 0.2}', "a, line 3, character 13"),
    "a json key twice": ('[{"label": 1, "score": 0.5, "score": 0.2}]', "the key 'score' twice", "Keep one"),
    "json lists of two lengths": ('{"label": [1, 0], "score": [0.5]}', "'label' has 2, 'score' has 1"),
    "a cell in a workbook": (workbook(S=FRAME.astype(object).replace(0.27, "low")), "a, row 4, column 'score': 'low'"),
    "two sheets": (workbook(Train=FRAME, Test=FRAME), "sheets 'Train', 'Test'", "(--sheet Test)"),
    "locked workbook": (b"\xd0\xcf\x11\xe0" + bytes(50), "locked by a password", "Save it again as .xlsx"),
    "cut workbook": (workbook(S=FRAME)[:900], "a is damaged", "Save it again"),
    "zip": (zipped({"a.csv": CSV, "b.csv": CSV}), "zip", "2 files", "'a.csv', 'b.csv'", "Unpack it"),
    "cut gzip": (gzip.compress(CSV.encode())[:-9], "a is", "damaged", "gzip file"),
    "cut parquet": (saved(FRAME.to_parquet)[:-9], "a is", "damaged", "Parquet file"),
    "objects in npy": (saved(np.save, np.array([{}, {}])), "a holds Python objects", "astype(float)"),
    "a cube in npy": (saved(np.save, np.zeros((2, 2, 2))), "shape (2, 2, 2)", "a row for each sample"),
    "picture": (b"\x89PNG\r\n" + bytes(range(256)), "a is an image"),
    "pdf": (b"%PDF-1.7\n1 0 obj\n<< /Type /Catalog >>\n", "a is a PDF", "Export the rows"),
    "pickle": (saved(FRAME.to_pickle), "a is a pickle"),
    "pytorch": (zipped({"t/data.pkl": "x", "t/version": "3"}), "a is a pickle"),
    "unknown bytes": (b"\x81\x8d\r\n" + bytes(range(256)), "a is not UTF-8 text", "(--encoding)"),
    "cut feather": (saved(FRAME.to_feather)[:-30], "a is", "damaged", "Feather file"),
}
SCORES, LABELS = "id,score\nx,0.9\ny,0.4\nz,0.2\n", "id,label\nx,1\ny,0\nz,1\n"
RETRIEVE, EMBED, NPY = "retrieval a --qrels b", "embeddings a --labels b", saved(np.save, VECTORS)
# the command, the files named a and b, then the parts of the message
OTHERS = {
    "no such file": ("ap c", "", "", "c cannot be read", "Check the path"),
    "no such column": ("ap a --score prob", CSV, "", "a has no column 'prob'", "'label', 'score'"),
    "no such sheet": ("ap a --sheet T", workbook(S=FRAME), "", "no sheet 'T'", "'S' (--sheet)"),
    "no such encoding": ("ap a --encoding x", CSV, "", "a cannot", "'x'", "(--encoding)"),
    "no such positive": ("ap a --positive 7", CSV, "", "never holds '7'", "(--positive)"),
    "a negative weight": ("ap a --weight w", "label,score,w\n1,.5,1\n0,.2,-1\n", "", "a, line 3, column 'w'"),
    "a bad total": ("ap a --total-positives many", CSV, "", "'many' cannot be used", "CLASS=N"),
    "totals without classes": ("ap a --total-positives cat=4", CSV, "", "(--by)"),
    "an id without a label": (
        "ap a --labels b",
        SCORES + "w,0.1\n",
        LABELS,
        "1 id that b lacks: 'w'",
        "(--drop-missing)",
    ),
    "an id twice": ("ap a --labels b", SCORES + "y,0.1\n", LABELS, "a, line 5, column 'id'", "'y' appears a second"),
    "no id in common": ("ap a --labels b", SCORES.upper(), LABELS, "Write ids the same way"),
    "unequal lengths": ("ap a --labels b", "0.9\n0.4\n0.2\n", "1\n0\n", "a has 3 rows", "b has 2", "id column"),
    "gaps in different places": ("ap a --labels b", "0.9\n\n0.4\n0.2\n", "1\n0\n\n1\n", "empty lines", "after line 1"),
    "labels and scores swapped": ("ap a --labels b", LABELS, SCORES, "a looks like the labels", "Swap them"),
    "run and judgments swapped": (RETRIEVE, TREC_QRELS, TREC_RUN, "the wrong way round", "Swap them"),
    "two runs": (RETRIEVE, TREC_RUN, "q1 Q0 a 1 2 t\nq1 Q0 b 2 1 t\n", "b looks like a run"),
    "no query in common": (RETRIEVE, TREC_RUN.replace("q", "t"), TREC_QRELS, "no query in common", "'t1'", "'q1'"),
    "two grades": (RETRIEVE, TREC_RUN, TREC_QRELS + "q1 0 a 0\n", "b, line 6", "'a'", "Keep one grade"),
    "a short line": (RETRIEVE, TREC_RUN + "q2 Q0 e\n", TREC_QRELS, "a, line 6, column 'score'", "missing"),
    "a space in an id": (RETRIEVE, TREC_RUN + "q2 Q0 New York 3 1.5 t\n", TREC_QRELS, "a, line 6: 'York'", "tabs"),
    "a first rank missing": (RETRIEVE, "q1\ta\t\nq1\tb\t2\nq1\tc\t3\n", TREC_QRELS, "a, line 1", "missing"),
    "unknown columns": (RETRIEVE, "left,right,score\nx,y,0.5\n", TREC_QRELS, "A run needs query, doc"),
    "a run alone": ("retrieval a", TREC_RUN, "", "a looks like a run", "(--qrels)"),
    "ranks alone": ("retrieval a", "q1\ta\t1\nq1\tb\t2\n", "", "a looks like a run", "(--qrels)"),
    "judgments alone": ("retrieval a", "query,doc,label\nq,a,1\nq,b,0\n", "", "a looks like judgments"),
    "lists without labels": ("retrieval a", "top1,top2\ncat,dog\ndog,dog\n", "", "no column of each query's class"),
    "a gap in a list": ("retrieval a", "label,top1,top2\n1,1,0\n2,,2\n", "", "a, line 3, column 'top1'"),
    "too few labels": (EMBED, NPY, "ant\nbee\nant\n", "a has 5 vectors", "b has 3 labels"),
    "no labels": ("embeddings a", NPY, "", "a has no labels", "(--labels)"),
    "two kinds of label": ("embeddings a", "e,label,category\n.1,a,x\n.2,a,y\n.3,b,y\n", "", "'label', 'category'"),
    "a gap in a vector": (EMBED, "0.5,0.1\n0.2,\n0.3,0.4\n", "a\nb\na\n", "a, line 2, column 'column 2'", "missing"),
}


def lacking(message, parts):
    return [(part, message) for part in parts if part not in message]


@pytest.mark.parametrize("case", SCORE_FILES)
def test_bad_score_files(command, case):
    content, *parts = SCORE_FILES[case]
    assert not lacking(command.refusal("ap a", {"a": content}), parts)


@pytest.mark.parametrize("case", OTHERS)
def test_other_refusals(command, case):
    arguments, first, second, *parts = OTHERS[case]
    assert not lacking(command.refusal(arguments, {"a": first, "b": second}), parts)


@pytest.mark.parametrize(
    ("case", "option"),
    [
        ("missing score", "drop-missing"),
        ("no known positive", "positive"),
        ("no label", "label"),
        ("no score", "score"),
        ("unknown bytes", "encoding"),
    ],
)
def test_the_error_names_the_option_that_cures_it(case, option):
    content = SCORE_FILES[case][0]
    with pytest.raises(InputError) as caught:
        scores_of({"a": content})
    assert caught.value.option == option
    assert f" (--{option})" in with_flags(caught.value.note)


def test_voc_results_need_their_label_files(command):
    files = {"r/comp1_cls_val_cat.txt": "1 0.5\n", "r/comp1_cls_val_dog.txt": "1 0.5\n", "r/cat_val.txt": "1 1\n"}
    assert "Add 'dog_val.txt'" in command.refusal("ap r", files)
