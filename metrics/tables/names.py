"""What column names say about their roles."""

import re
import unicodedata
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABEL = _set(
    "label labels true truth actual actuals target targets gold gt groundtruth outcome observed obs "
    "ytrue ytest relevant relevance correct tp etiqueta étiquette метка 标签 標籤 ラベル 正解"
)
CLASS = _set("class classes category y cls classe clase klasse класс 类别")
SCORE = _set(
    "score scores prob probs proba probas probability probabilities confidence conf logit logits p "
    "yscore yprob likelihood similarity sim distance dist distances оценка 分数 得分 概率 スコア"
)
PREDICTION = _set("pred preds predict predicted prediction predictions ypred yhat hat output decision")
ID = _set("id ids index idx uuid guid key")
ITEM = _set("image img file filename path name sample item row no nr record patient case")
WEIGHT = _set("weight weights w")
DISTANCE = _set("distance dist distances")
DOC = _set("doc docid docno document pid did corpus passage item itemid product candidate")
RETRIEVAL = _set("query qid q topic doc docid docno document pid corpus rank grade rel top")
POSITIVE = _set("pos positive yes true")
NEGATIVE = _set("0 neg negative no not non false")
KNOWN = LABEL | CLASS | SCORE | PREDICTION | ID | ITEM | WEIGHT | RETRIEVAL | {"positives", "negatives"}
_FILLER = LABEL | CLASS | SCORE | PREDICTION | _set("is has ground test of")


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


@lru_cache(maxsize=1 << 14)
def words(name: str) -> tuple[str, ...]:
    """'yTrue', 'y_true' and 'Y True' are the same two words."""
    spaced = folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"decision[\W_]+tree", "tree", spaced)))  # a model, not a decision


def says(name: str, vocabulary: frozenset[str]) -> bool:
    return any(word in vocabulary or word.rstrip("0123456789") in vocabulary for word in words(name))


def subject(name: str) -> tuple[str, ...]:
    """What is left of a name without its role: 'cat' of both 'cat_true' and 'prob_cat'."""
    return tuple(word for word in words(name) if word not in _FILLER)


def is_weight(name: str) -> bool:
    own = set(words(name)) - {"sample"}
    return bool(own) and own <= WEIGHT


def is_index(name: str) -> bool:
    """The names under which pandas and R save row numbers."""
    return bool(re.fullmatch(r"|#|unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1|index", folded(name)))
