"""What is around every page: navigation, messages about the link, Share, and the address bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from metrics.core.errors import InputError
from metrics.present.markup import STYLE
from ui.shell import arrival, background, keeping, links, memory, sharing, show
from ui.shell.page import PAGES, Page, script
from ui.shell.visit import current

_HERE = Path(__file__).parent
_STYLE = f"<style>{STYLE}{(_HERE / 'app.css').read_text('utf-8')}</style>"
_ICON, _LOGO = ((_HERE / name).read_text("utf-8") for name in ("icon.svg", "logo.svg"))


@contextmanager
def frame(slug: str) -> Iterator[Page]:
    """Draw a page's body inside. An ``InputError`` from it becomes a message, and the frame still works."""
    st.set_page_config(f"{PAGES.get(slug, slug.title())} · AP Explorer", _ICON, "wide")
    st.html(_STYLE)
    st.logo(_LOGO, size="large")
    if "visit" not in st.session_state:
        st.session_state["visit"] = arrival.arrive(st.query_params.to_dict())
    visit = current()
    if (going_to := visit.going_to) is not None:
        visit.going_to = None
        st.switch_page(script(going_to))
    earlier_callbacks = len(visit.callbacks)
    visit.waiting, backstage = False, st.container(key="backstage")
    with st.container(key="nav", horizontal=True, gap="xxsmall", vertical_alignment="center"):
        settings = visit.view.to_query()
        for other, title in PAGES.items():
            st.page_link(script(other), label=title, query_params=settings)
        st.space("stretch")
        corner = st.container(width="content")
    page = Page(slug, visit, st.container(key="messages"))
    with page.messages:
        show.callout(visit.link_faults, "error")
        arrival.offer_deletion()
    try:
        yield page
    except InputError as error:
        show.callout(error.note, "warning")
    with corner:
        sharing.share(page)
    # A faulty link stays in the address bar, so that it can be corrected or tried again.
    visit.address = links.address(page)
    if not visit.link_faults and visit.address != st.query_params.to_dict():
        st.query_params.from_dict(visit.address)
    del visit.callbacks[:earlier_callbacks]
    with backstage:
        keeping.keep(visit)
        background.watch(visit)
    if visit.renewals["data"] != visit.renewals["tidied"]:
        visit.renewals["tidied"] = visit.renewals["data"]
        memory.tidy()
