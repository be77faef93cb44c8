"""What column names say about their roles."""

import re
from functools import lru_cache

from ..core.labels import normalised


def vocabulary(text: str) -> frozenset[str]:
    """The set of words in the text."""
    return frozenset(text.split())


LABEL = vocabulary(
    "label labels true truth actual actuals target targets gold gt groundtruth outcome observed obs "
    "ytrue ytest relevant relevance correct tp etiqueta étiquette метка 标签 標籤 ラベル 正解"
)
CLASS = vocabulary("class classes category y cls classe clase klasse класс 类别")
SCORE = vocabulary(
    "score scores prob probs proba probas probability probabilities confidence conf logit logits p "
    "yscore yprob likelihood similarity sim distance dist distances оценка 分数 得分 概率 スコア"
)
PREDICTION = vocabulary("pred preds predict predicted prediction predictions ypred yhat hat output decision")
ID = vocabulary("id ids index idx uuid guid key")
ITEM = vocabulary("image img file filename path name sample item row no nr record patient case")
WEIGHT = vocabulary("weight weights w")
DISTANCE = vocabulary("distance dist distances")
RANK = vocabulary("rank ranks ranking position")
DOC = vocabulary("doc docid docno document pid did corpus passage item itemid product candidate")
RETRIEVAL = vocabulary(
    "query qid q topic question user customer doc docid docno document pid corpus rank grade rel top "
    "retrieved recommended recommendations"
)
POSITIVE = vocabulary("pos positive yes true")
NEGATIVE = vocabulary("0 neg negative no not non false")
KNOWN = LABEL | CLASS | SCORE | PREDICTION | ID | ITEM | WEIGHT | RETRIEVAL | {"positives", "negatives"}
_WEIGHED = vocabulary("sample sampling survey case row instance example obs observation importance")
_DIGITS = "0123456789"
_FILLER = LABEL | CLASS | SCORE | PREDICTION | vocabulary("is has ground test of")


def folded(name: str) -> str:
    """The name without padding, letter case or Unicode's variants."""
    return normalised(name).strip().casefold()


def words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case. 'yTrue', 'y_true' and 'Y True' are the same two."""
    return _words(name[:500])


@lru_cache(maxsize=1 << 14)
def _words(name: str) -> tuple[str, ...]:
    spaced = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"decision[\W_]+tree", "tree", spaced)))  # a model, not a decision


def says(name: str, known: frozenset[str]) -> bool:
    """Whether any word of the name is a known one, with or without a number at its end."""
    return any(word in known or word.rstrip(_DIGITS) in known for word in words(name))


def subject(name: str) -> tuple[str, ...]:
    """What is left of a name without its role: 'cat' of 'cat_true' and 'prob_cat', and '0' of 'y0'."""
    parts = []
    for word in words(name):
        letters = word.rstrip(_DIGITS)
        parts += [letters, word.removeprefix(letters)]
    return tuple(part for part in parts if part and part not in _FILLER)


def is_weight(name: str) -> bool:
    """Whether it could be the rows' weights. A bare 'weight' could also be a feature."""
    own = set(words(name)) - _WEIGHED
    return (bool(own) and own <= WEIGHT | {"wt", "wgt"}) or is_sample_weight(name)


def is_sample_weight(name: str) -> bool:
    """Whether it can only be the rows' weights, as 'sample_weight' can."""
    joined = "".join(words(name)).removesuffix("s")
    return joined.endswith("weight") and joined.removesuffix("weight") in _WEIGHED


def is_class_order(name: str) -> bool:
    """Whether a list of this name says which class each column of scores is for."""
    return "".join(words(name)) in (
        "classes",
        "classnames",
        "classorder",
        "classlabels",
        "categories",
        "targetnames",
        "labelnames",
    )


def is_index(name: str) -> bool:
    """Whether it is a name under which pandas or R saves row numbers, the empty one included."""
    return bool(re.fullmatch(r"|#|unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1|index", folded(name)))
