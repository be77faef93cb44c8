"""The table of every query that a search's pages offer."""

import pandas as pd

from ...present.blocks import Download
from ..texts import Texts


def queries_download(by_query: pd.DataFrame, texts: Texts, convention: str) -> Download:
    """Each query's id, then its text if there are any, then its measures."""

    def make() -> pd.DataFrame:
        table = by_query.rename_axis("Query").reset_index()
        if len(texts.queries):
            table.insert(1, "Text", texts.of_queries(table["Query"].tolist()))
        return table

    return Download("Every query, as CSV", "queries.csv", make, convention)
