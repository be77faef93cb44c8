"""A query beside its top results, as pictures where there are any."""

import base64

import pandas as pd
import streamlit as st

from metrics import samples
from metrics.core.text import distinct_names
from metrics.present.markup import element
from metrics.retrieval.embeddings import Embeddings
from metrics.retrieval.hits import Rankings


def _picture(row: int) -> str:
    pixels = enumerate(samples.pictures().values[row])
    squares = "".join(
        f'<path d="M{i % 8} {i // 8}h1v1h-1z" opacity="{value / 16:.2f}"/>' for i, value in pixels if value
    )
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-1 -1 10 10" shape-rendering="crispEdges">'
        f'<path d="M-1-1h10v10H-1z" fill="#fff"/>{squares}</svg>'
    )
    alt = f"A handwritten {samples.pictures().labels[row]}"
    return f'<img alt="{alt}" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def results_strip(
    rankings: Rankings,
    query: int,
    ranking: pd.DataFrame,
    k: int,
    names: tuple[str, str, str] = ("Query", "hit", "miss"),
) -> None:
    """Every row of ``ranking``; those after the top k fade."""
    has_pictures = isinstance(rankings, Embeddings) and rankings.own is samples.pictures()

    texts = [
        rankings.queries[query],
        *(rankings.classes or [])[query : query + 1],
        *ranking.get("item", ()),
        *ranking.get("class", ()),
    ]
    short = dict(zip(texts, distinct_names(texts, 40), strict=True)) | {"": ""}

    def card(kind: str, top: str, item: str | None, label: str | None) -> str:
        body = _picture(int(item) - 1) if has_pictures and item else element("div", short[item or ""], "item")
        caption = "" if label is None else f"{'digit' if has_pictures else 'class'} {short[label]}"
        return f'<div class="ap-result {kind}">{element("b", top)}{body}{element("div", caption, "item")}</div>'

    cards = [
        card("ap-query", names[0], rankings.queries[query], (rankings.classes and rankings.classes[query]) or None)
    ]
    for rank, row in enumerate(ranking.to_dict("records"), 1):
        kind = ("ap-hit" if row["hit"] else "ap-miss") + (" ap-beyond" if rank > k else "")
        cards.append(
            card(
                kind,
                f"{rank}. ✓ {names[1]}" if row["hit"] else f"{rank}. ✗ {names[2]}",
                row.get("item"),
                row.get("class"),
            )
        )
    st.html(f'<div class="ap-results">{"".join(cards)}</div>')
