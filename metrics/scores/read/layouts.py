"""The ways in which a table holds labels and scores. docs/input-files.md has a tested example of each."""

import re
from dataclasses import replace

from ...core.doubts import Doubt
from ...core.errors import InputError
from ...core.labels import label_key
from ...core.limits import MOST_MODELS
from ...core.notes import Fix, Note, Option
from ...core.text import listing, quoted
from ...tables import names
from ...tables.layouts import Layout, first_fit
from ...tables.table import Column, RowOrigin, Table
from .boxes import refuse_boxes
from .checks import checked, is_confidence, only_predictions, same_classes
from .classes import by_name, is_three_way, label_pairs, sum_to_one
from .logits import two_logits
from .roles import (
    LabelSign,
    Roles,
    ScoreOptions,
    ScoreSign,
    TableClues,
    column_choices,
    leaning,
    likeliest,
    positive_key,
    usual_positive,
)


def _counts(clues: TableClues) -> Roles | None:
    """A counts table: columns named 'positives' and 'negatives' stand in for the label."""
    named = {names.folded(column.header): column for column in clues.free}
    if clues.named_labels or not {"positives", "negatives"} <= named.keys():
        return None
    counts = named["positives"], named["negatives"]
    roles = choose_roles(clues.table, replace(clues.options, labels=tuple(column.name for column in counts)))
    return replace(roles, counts=True)


def _multi_label(clues: TableClues) -> Roles | None:
    """A yes-or-no column and a score column for each class, unless one column is plainly the label."""
    if clues.named_labels or max(clues.label_signs.values(), default=0) >= LabelSign.NAMED:
        return None
    binary = [column for column, sign in clues.label_signs.items() if sign >= LabelSign.TWO_VALUES and column.is_binary]
    numeric = clues.numeric
    in_own_file = clues.table.label_file is not None and len(binary) == len(clues.label_signs)
    if in_own_file and len(binary) == len(numeric) > 1:
        return Roles(tuple(binary), tuple(numeric))
    pairs = label_pairs(binary, numeric)
    if len(pairs) < 2 and not (pairs and len(numeric) == 1 and in_own_file):
        return None
    paired = {column for pair in pairs for column in pair}
    rest = [column.name for column in (*binary, *numeric) if column not in paired]
    roles = Roles(labels=tuple(label for label, _ in pairs), scores=tuple(score for _, score in pairs))
    if rest:
        return roles.noting(f"These columns have no partner of the same name, and are not used: {listing(rest)}.")
    return roles


def _chosen(clues: TableClues) -> Roles | None:
    if not clues.named_scores:
        return None
    return clues.scored(clues.named_scores)


def _named_classes(clues: TableClues) -> Roles | None:
    """The columns that are named after the label's classes, or just the positive class's."""
    label = clues.label
    given = clues.options.positive
    match = by_name(label, [column for column in clues.score_pool(clues.labelled.labels) if column.is_numeric])
    columns = [entry.column for entry in match]
    three_way = is_three_way(label, columns)
    if not match or (usual_positive(label) and not (three_way or sum_to_one(columns))):
        return None  # such as model_0 and model_1
    wanted = positive_key(label, given)
    own = [entry.column for entry in match if wanted in set(map(label_key, entry.spellings))]
    if own and (given is not None or len(match) == 2):
        note = f"Column {quoted(own[0].name)} is the score, since it is the positive class's."
        return replace(clues.scored(own, note), classes=three_way)
    return clues.scored(columns)


def _pycaret(clues: TableClues) -> Roles | None:
    """PyCaret 2 puts 'Label', which is its prediction, and 'Score' after the truth."""
    if "Label" not in clues.table.names:
        return None
    place = clues.table.names.index("Label")
    if clues.named_labels or place == 0 or clues.table.names[place + 1 : place + 2] != ["Score"]:
        return None
    truth, label, score = clues.table.columns[place - 1 : place + 2]
    if not (label.is_binary and truth.is_binary and is_confidence(score) and same_classes(truth, label)):
        return None
    return Roles((truth,), (score,)).noting(
        f"As in PyCaret, 'Label' is the prediction, and {quoted(truth.name)} the truth."
    )


def _two_sides(clues: TableClues) -> Roles | None:
    """Of two columns that add up to 1, the positive class's: by name, or else the second, as in scikit-learn."""
    label = clues.label
    given = clues.options.positive
    pair = likeliest(clues.score_signs(clues.labelled.labels))
    has_positive = usual_positive(label) or (label.is_binary and given is not None)
    if not (len(pair) == 2 and has_positive and all(column.is_probability for column in pair) and sum_to_one(pair)):
        return None
    first, second = (leaning(column, label) for column in pair)
    is_usual = given is None or label_key(given) == usual_positive(label)
    if not is_usual or (first == second and any(re.search(r"\D$", column.header) for column in pair)):
        both = listing(column.name for column in pair)
        fact = f"In {clues.table.name}, {both} add up to 1. Only one is the positive class's."
        return clues.scored(pair[1:], doubt=Doubt(fact, *column_choices(pair, Option.SCORE)))
    chosen = pair[0] if first > second else pair[1]
    note = f"Two score columns add up to 1, and {quoted(chosen.name)} is taken as the positive class's."
    return clues.scored([chosen], note)


def _models(clues: TableClues) -> Roles | None:
    """The likeliest columns of each file that was joined to the labels."""
    by_file: dict[RowOrigin, dict[Column, ScoreSign]] = {}
    for column, sign in clues.score_signs(clues.labelled.labels).items():
        by_file.setdefault(column.origin, {})[column] = sign
    found = [_likeliest_scores(clues, signs) for signs in by_file.values()]
    parts = [roles for roles in found if roles]
    if not parts:
        return None
    doubts = tuple(dict.fromkeys(doubt for part in parts for doubt in part.doubts))
    scores = tuple(score for part in parts for score in part.scores)
    notes = tuple(note for part in parts for note in part.notes)
    return replace(parts[0], scores=scores, notes=notes, doubts=doubts)


def _likeliest_scores(clues: TableClues, signs: dict[Column, ScoreSign]) -> Roles | None:
    """The roles with one file's likeliest scores, and a doubt if several columns would do."""
    label = clues.label
    best = likeliest(signs)
    if not best:
        return None
    if signs[best[0]] is ScoreSign.NAMED:
        others = [c.name for c, sign in signs.items() if sign is ScoreSign.NUMBERS and c.is_probability]
        if not others:
            return clues.scored(best)
        note = Note(f"{listing(others)} could be scores too.", Fix("They can be added", Option.SCORE))
        return clues.scored(best, note)
    probabilities = [column for column in best if column.is_probability]
    likely = probabilities or [column for column in best if not column.is_whole] or best
    own_file = clues.table.label_file is not None or not label.is_binary
    if len(best) == 1 or (likely == best and (likely[0].is_probability or own_file)):
        return clues.scored(best)
    fact = f"In {best[0].origin.file}, the score could be {listing(column.name for column in best)}."
    hinted = [column for column in likely if names.says(column.header, frozenset(("margin", "risk", "energy")))]
    if likely[0].is_probability or not label.is_binary:
        chosen = likely
    elif hinted:
        chosen = hinted[-1:]
    else:
        chosen = likely[-1:]
    choices = column_choices([*chosen, *(column for column in best if column not in chosen)], Option.SCORE)
    if 1 < len(chosen) <= MOST_MODELS:
        each = [column.name for column in chosen]
        choices.insert(0, Fix.repeating(f"Each of {listing(each)} is a score", Option.SCORE, each))
    return clues.scored(chosen, doubt=Doubt(fact, *choices))


def _whole_scores_first(clues: TableClues) -> Roles | None:
    """Two columns without a header, of which the first passed for ids."""
    scores = [column for column in clues.ids if column.is_numeric and not column.header]
    if not scores or len(clues.table.columns) != 2:
        return None
    return clues.scored(scores)


LAYOUTS = (
    Layout("counts", _counts),
    Layout("a label and a score for each class", _multi_label),
    Layout("PyCaret's prediction after the truth", _pycaret),
    Layout("scores that the user named", _chosen),
    Layout("two logits", two_logits),
    Layout("a score named after each class", _named_classes),
    Layout("two scores that add up to 1", _two_sides),
    Layout("a score for each model", _models),
    Layout("whole scores, then labels", _whole_scores_first),
)


def choose_roles(table: Table, options: ScoreOptions) -> Roles:
    """Give the columns their roles by the first layout that fits, and check that reading. Refuse if none fits."""
    if not options.labels:
        refuse_boxes(table)
    roles = first_fit(LAYOUTS, TableClues(table, options))
    if roles:
        return checked(table, roles, options)
    for column in table.columns:
        if names.says(column.header, names.PREDICTION) and column.spellings:
            raise only_predictions(table, column.name)
    fact = f"{table.name} has no column of scores among {listing(table.names)}"
    empty = [column.name for column in table.columns if column.values.null_count() == len(table)]
    if empty:
        fact += f": {listing(empty)} is empty"
    raise InputError(f"{fact}.", Fix("Add a number for each row, or name the column", Option.SCORE))
