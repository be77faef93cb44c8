"""One small data set, saved in many ways, must always give the same AP."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from metrics.core.doubts import AsIs
from metrics.scores.read.roles import ScoreOptions
from tests.samples import AP, CSV, FRAME, LABELS, SCORES, exactly, rows, saved, scores_of, workbook
from tests.scores.facts import assert_names

BARE = np.column_stack([LABELS, SCORES])
BODY = rows("{y},{s}")
FORMS = {
    "csv": CSV,
    "no final newline": CSV.strip(),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "dos end mark": CSV + "\x1a",
    "tabs": CSV.replace(",", "\t"),
    "bars": CSV.replace(",", "|"),
    "no header": BODY,
    "no header, score first": rows("{s} {y}"),
    "no header, whole scores": rows("{y},{p}"),
    "no header, decimal commas": rows("{y} {c}"),
    "padding": " Label ,  SCORE\n" + rows(" {y} ,  {s} "),
    "blank lines": "\n\n" + CSV.replace("\n", "\n  \n") + ",\n",
    "trailing separators": CSV.replace("\n", ",,\n"),
    "all quoted": '"label","score"\n' + rows('"{y}", "{s}"'),
    "code fence": f"```csv\n{CSV}```\n",
    "semicolons": "\ufeffLabel;Score\n" + rows("{y};{c}"),
    "quoted decimal commas": "label,score\n" + rows('{y},"{c}"'),
    "percentages": "label,Score (%)\n" + rows("{y},{p}%"),
    "thousands marks": "label,score\n" + rows('{y},"{p},000.5"'),
    "thousands points": "label;score\n" + rows("{y};{p}.000,5"),
    "typographic minus": "label,score\n" + rows("{y},−{r}"),
    "full-width digits": "label,score\n" + BODY.replace("0.45", "０．４５"),
    "excel unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "windows-1252": ("étiquette,précision\n" + BODY).encode("cp1252"),
    "yes and no": "sick,risk\n" + rows("{y},{s}", " no", "Yes"),
    "minus one": "y,yhat\n" + rows("{y},{s}", -1, "+1"),
    "float labels": "gt,pred\n" + rows("{y}.0,{s}"),
    "unknown names": "Wert,krank\n" + rows("{s},{y}"),
    "a sign as name": "label,%\n" + rows("{y},{p}"),
    "a year as name": "label,2024\n" + BODY,
    "names in other scripts": "метка,スコア\n" + BODY,
    "a hard prediction too": "y_true,y_pred,y_prob\n" + rows("{y},1,{s}"),
    "both classes' probabilities": "y,p0,p1\n" + rows("{y},{r},{s}"),
    "the positive class first": "y,prob_pos,prob_neg\n" + rows("{y},{s},{r}"),
    "named after the label": "fraud,p_fraud,p_not_fraud\n" + rows("{y},{s},{r}"),
    "separators in text": "text,label,score\n" + rows("well; then {i},{y},{s}"),
    "line breaks in text": "text,label,score\n" + rows('"one\ntwo; 2\n\nthree ""{i}""\nfour",{y},{s}'),
    "inch marks": "part,label,score\n" + rows('{n}" pipe,{y},{s}').replace('1" pipe', '"tap, brass"'),
    "unescaped quotes between tabs": "text\tlabel\tscore\n" + rows('"Hi" she said {i}\t{y}\t{s}'),
    "one unclosed quote between tabs": "text\tlabel\tscore\n" + rows("t{i}\t{y}\t{s}").replace("t2", '"so'),
    "text that starts with a hash": "text,label,score\n" + rows("# of {i},{y},{s}"),
    "printed tensors": "label,score\n" + rows("tensor({y}),\"tensor({s}, device='cuda:0')\""),
    "printed arrays": "label,score\n" + rows("{y},[{s}]"),
    "printed lists": "label,probs\n" + rows('{y},"[{r}, {s}]"'),
    "pandas index": FRAME.to_csv(),
    "pandas shuffled index": FRAME.set_axis([40, 3, 77, 12, 9, 1, 0]).to_csv(),
    "pandas index twice": ",Unnamed: 0,label,score\n" + rows("{i},{i},{y},{s}"),
    "pandas without header": FRAME.to_csv(header=False),
    "pandas printed": FRAME.to_string(),
    "R write.csv": '"","truth","V2"\n' + rows('"{n}",{y},{s}', "FALSE", "TRUE"),
    "R write.table": '"sick" "m"\n' + rows('"{n}" {y} {s}'),
    "R tidymodels": "truth,.pred_yes,.pred_no,.pred_class\n" + rows("{y},{s},{r},yes", "no", "yes"),
    "savetxt": saved(np.savetxt, BARE),
    "savetxt with header": saved(np.savetxt, BARE, header="label,score", delimiter=","),
    "gzip": gzip.compress(CSV.encode()),
    "xlsx": workbook(Sheet1=FRAME),
    "xlsx away from the corner": saved(FRAME.to_excel, startrow=3, startcol=2),
    "parquet": saved(FRAME.assign(label=FRAME.label.astype("category"), day=pd.Timestamp(0)).to_parquet),
    "npy": saved(np.save, BARE),
    "npy records": saved(np.save, FRAME.to_records(index=False)),
    "npz": saved(np.savez_compressed, y_true=LABELS, y_score=SCORES),
    "json columns as lists": json.dumps(FRAME.to_dict("list")),
    "json lines": FRAME.astype({"label": bool}).to_json(orient="records", lines=True),
    "json nested": json.dumps({"rows": [{"label": y, "model": {"score": s}} for y, s in BARE.tolist()]}),
    **{f"json {o}": FRAME.to_json(orient=o) for o in ("split", "records", "index", "columns", "values", "table")},
}
WITH_A_NOTE = {
    "title": ("Model 3, final run\nSeed,7\n\n" + CSV, "lines 1, 2 held a title"),
    "comments": ("# model: small, seed 3\n" + CSV, "line 1 held a title"),
    "excel's separator hint": ("sep=;\n" + CSV.replace(",", ";"), "line 1 held a title"),
    "units": ("label,score\n-,-\n" + BODY, ("line 2", "units")),
    "markdown": ("| label | score |\n|--:|:--|\n" + rows("| {y} | {s} |"), ("line 2", "units")),
    "totals": ("name,label,score\n" + rows("n{i},{y},{s}") + "Total,3,3.49\n", "line 9 ('Total') held totals"),
    "psql": ("label | score\n------+------\n" + rows("{y} | {s}") + "(7 rows)\n", "line 10 ('(7 rows)')"),
    "appended": (FRAME[:3].to_csv(index=False) + FRAME[3:].to_csv(index=False), "line 5 repeated the header"),
    "pandas bare array": (pd.DataFrame(BARE).to_csv(index=False), ("line 1", "column numbers")),
    "two sheets": (workbook(About=pd.DataFrame({"Notes": ["Run 3"]}), Data=FRAME), "sheet 'Data' was read"),
    "unused weights": ("label,score,weight\n" + rows("{y},{s},{n}"), "may hold the rows' weights"),
}
SCORE_FILE = "id,score\n" + "".join(reversed(rows("im{i},{s}").splitlines(keepends=True)))
TWO_FILES = {
    "ids in another order": (SCORE_FILE, "id,label\n" + rows("im{i},{y}")),
    "ids named differently": (SCORE_FILE, "filename,age,label\n" + rows("im{i},{p}.5,{y}")),
    "ids without headers": (SCORE_FILE.partition("\n")[2], rows("im{i} {y}")),
    "ids saved as floats": ("id,score\n" + rows("{i}.0,{s}"), "id,label\n" + rows("{i},{y}")),
    "ids in two columns": (
        "user_id,item_id,score\n" + SCORE_FILE.partition("\n")[2].replace("im", "1,"),
        "user_id,item_id,label\n" + rows("1,{i},{y}"),
    ),
    "a competition's files": ("id,target\n" + rows("{i},{s}"), "id,target,Usage\n" + rows("{i},{y},Public")),
    "bare lines": (rows("{s}"), rows("{y}")),
    "only one header": ("score\n" + rows("{s}"), rows("{y}")),
    "one line each": (",".join(map(str, SCORES)), ",".join(map(str, LABELS))),
    "json lists": (json.dumps(SCORES), json.dumps(LABELS)),
    "npy": (saved(np.save, np.float32(SCORES)), saved(np.save, np.array(LABELS, bool))),
    "predict_proba": (saved(np.save, [[1 - s, s] for s in SCORES]), saved(np.save, LABELS)),
    "pandas series": (pd.Series(SCORES).to_csv(), pd.Series(LABELS).to_csv()),
    "pandas series without index": (pd.Series(SCORES).to_csv(index=False), pd.Series(LABELS).to_csv(index=False)),
    "a test split's index": (
        pd.Series(SCORES).to_csv(),
        pd.Series(LABELS, [40, 3, 77, 12, 9, 1, 5], name="y").to_csv(),
    ),
}


def check(document):
    (result,) = document["results"]
    assert (result["rows"], result["positives"], result["ap"]["step"]) == (7, 3, exactly(AP))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_ap(command, form):
    check(command.json("ap data", {"data": FORMS[form]}))


@pytest.mark.parametrize("form", WITH_A_NOTE)
def test_whatever_is_not_read_as_data_gets_a_note(command, form):
    content, facts = WITH_A_NOTE[form]
    document = command.json(f"ap data {'--as-is' * ('weights' in form)}", {"data": content})
    check(document)
    assert_names(" ".join(document["notes"]), facts)


@pytest.mark.parametrize("form", TWO_FILES)
def test_scores_and_labels_in_two_files(command, form):
    check(command.json("ap s --labels l", dict(zip("sl", TWO_FILES[form], strict=True))))


def test_two_files_of_one_name(command):
    files = {"out/test.csv": "target\n" + rows("{s}"), "truth/test.csv": "target\n" + rows("{y}")}
    document = command.json("ap out/test.csv --labels truth/test.csv", files)
    check(document)
    assert "matched by position" in document["notes"][0]


def test_unmatched_ids_are_left_out_only_when_asked(command):
    files = {"s": SCORE_FILE + "extra,0.99\n", "l": "id,label\n" + rows("im{i},{y}")}
    document = command.json("ap s --labels l --drop-missing", files)
    check(document)
    assert "'extra'" in document["notes"][0]


@pytest.mark.parametrize(
    ("content", "ap"),
    [
        ("1,0.9", 1),
        ("label,score\n1,0.9", 1),
        ("0,0.9\n1,0.1", 1 / 2),
        ("0.9 0\n0.1 1", 1 / 2),
        ("no,0.9\nyes,0.2", 1 / 2),
        ("y,score\nn,0.9\ny,0.2", 1 / 2),
        ("true,pred\nfalse,0.9\ntrue,0.2", 1 / 2),
        ("label;score\n0;0,9\n1;0,1", 1 / 2),
        ("FP 0.9\nTP 0.2", 1 / 2),
        ("TP,0.9\nFP,0.8\nTP,0.7\nFP,0.3\nFP,0.2\nFP,0.1", 5 / 6),
        ("TP 0.9\nFP 0.2\nTP 0.1", 5 / 6),
        ("label,score\n1,inf\n0,3\n1,-inf", 5 / 6),
    ],
)
def test_tiny_files(command, content, ap):
    total = f"--total-positives {content.count('TP')}" if "TP" in content else ""
    assert command.json(f"ap a {total}", {"a": content})["results"][0]["ap"]["step"] == exactly(ap)


@pytest.mark.parametrize("name", ["Zoë Täsé-Ruçbérü", "碟讣廊敷", "✅ 👩‍🔬 ok", "29 ℃, 97 µm", "−", "a+AGE-b ~{ab~}"])
def test_utf8_is_never_taken_for_another_encoding(command, name):
    document = command.json("ap a --label y", {"a": f'"{name}",y\n' + rows("{s},{y}")})
    assert (document["results"][0]["name"], document["notes"]) == (name, [])


@pytest.mark.parametrize(("encoding", "name"), [("gbk", "得分"), ("cp1251", "оценка"), ("shift_jis", "スコア")])
def test_a_named_encoding(command, encoding, name):
    document = command.json(f"ap a --encoding {encoding}", {"a": f"label,{name}\n{BODY}".encode(encoding)})
    check(document)
    assert document["results"][0]["name"] == name


def test_a_guessed_encoding_gets_a_note(command):
    document = command.json("ap a", {"a": f"label,Größe\n{BODY}".encode("cp1252")})
    assert document["results"][0]["name"] == "Größe"
    assert "cp1252" in document["notes"][0]


def test_a_named_sheet_and_loosely_named_columns(command):
    book = workbook(Train=FRAME[:4], Test=FRAME.set_axis(["Is Fraud", "Risk"], axis=1))
    check(command.json("ap a --sheet test --label is_fraud --score risk", {"a": book}))


def test_distances_rank_lowest_first(command):
    files = {"a": "label,distance\n" + rows("{y},{r}")}
    check(command.json("ap a", files))
    assert "--lower-is-better" in command.json("ap a --as-is")["notes"][0]
    check(command.json("ap a --lower-is-better"))


def test_as_it_is_the_likeliest_reading_is_taken():
    (series,) = scores_of(
        {"a": "sick,age,risk\n" + rows("{y},{n}1,{s}")}, ScoreOptions(as_is=AsIs(everything=True))
    ).series
    assert (series.name, series.every_ap()["step"]) == ("risk", exactly(AP))


def test_dropped_files_are_told_apart_by_content():
    found = {"old": SCORE_FILE, "truth": "id,label\n" + rows("im{i},{y}"), "new": "id,score\n" + rows("im{i},{y}.5")}
    scores = scores_of(found)
    assert {s.name: s.every_ap()["step"] for s in scores.series} == {"score (old)": exactly(AP), "score (new)": 1}


@pytest.mark.parametrize(("prefix", "paired"), [("im", True), ("other", False)])
def test_files_with_their_own_labels_are_paired_by_id(prefix, paired):
    backwards = "".join(reversed(rows(prefix + "{i},{y},{s}").splitlines(keepends=True)))
    found = {"a": "id,label,score\n" + rows("im{i},{y},{s}"), "b": "id,label,score\n" + backwards}
    scores = scores_of(found)
    assert scores.paired == paired
    assert scores.series[1].score.tolist() == (SCORES if paired else SCORES[::-1])


@pytest.mark.parametrize(("form", "plain"), [("csv", True), ("tabs", True), ("padding", False), ("semicolons", False)])
def test_only_a_file_that_needs_no_tidying_is_plain(form, plain):
    assert (scores_of({"a": FORMS[form]}).plain is not None) == plain


def test_a_decision_tree_is_a_model_like_the_others():
    text = "sick,Forest,Decision tree\n" + rows("{y},{s},{s}")
    assert list(scores_of({"models.csv": text}).named) == ["Forest", "Decision tree"]


def test_the_label_cannot_be_the_weight():
    with pytest.raises(ValueError, match=r"'outcome'.*a\.csv.*label.*weight"):
        scores_of({"a.csv": "outcome,score\nTP,0.9\nFP,0.4\n"}, ScoreOptions(labels=("outcome",), weight="outcome"))
