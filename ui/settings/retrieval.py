"""The settings of the pages about a search."""

from dataclasses import dataclass

from metrics.retrieval import measures
from metrics.retrieval.costs import DISTANCES
from metrics.retrieval.evaluation import RetrievalSettings
from metrics.retrieval.hits import RelevanceRules
from ui.settings.fields import KindSettings, choice, number

RETRIEVAL_SOURCES = {
    "images": "Sample: image search",
    "example": "Worked example",
    "generated": "Generated rankings",
    "typed": "Typed label lists",
    "upload": "Your run or label lists",
    "embeddings": "Your embeddings",
    "link": "From the shared link",
}
RETRIEVAL_SETTINGS = KindSettings(
    "search", ("query", "run", "find_map", "query_class", "first_class", "query_page", "queries_by")
)


@dataclass(frozen=True)
class RetrievalView:
    """Which rankings are shown, and what counts as relevant."""

    search: str = choice("images", RETRIEVAL_SOURCES)
    queries: int = number(50, 1, 2000, int)
    length: int = number(20, 1, 200, int)
    quality: float = number(0.4, 0, 1)
    distance: str = choice("cosine", DISTANCES)
    run: str = ""
    k: int = number(10, 1, 1000, int)
    map: str = choice("trec", measures.CONVENTIONS)
    min_grade: float = number(1.0, -1e6, 1e6)
    junk_grade: float | None = number(None, -1e6, 1e6)
    skip_missing: bool = False
    skip_empty: bool = False
    exclude_self: bool = False
    judged_only: bool = False
    judging: bool = False
    """Whether the overview and the comparison give way to the next pair to judge."""
    queries_by: str = ""
    query: str = ""
    cut: bool = False
    find_map: str = ""
    measure: str = choice("map", measures.KEYS)
    query_class: str = ""
    first_class: str = ""
    query_page: int = number(1, 1, 1e15, int)

    @property
    def retrieval_settings(self) -> RetrievalSettings:
        return RetrievalSettings(
            self.map,
            RelevanceRules(self.min_grade, self.junk_grade, self.exclude_self, self.judged_only),
            skip_missing=self.skip_missing,
            skip_empty=self.skip_empty,
            cuts=(self.k,),
            explained=True,
        )
