"""What is around every page: navigation, messages about the link, Share, and the address bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core.errors import InputError
from metrics.present.markup import STYLE
from ui.shell import arrival, background, controls, keeping, links, memory, scheduler, sharing, show
from ui.shell.asking import Unanswered
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.places import PAGES, SECTIONS, Place
from ui.shell.visit import Visit, current

_HERE = Path(__file__).parent
_STYLE = f"<style>{STYLE}{(_HERE / 'app.css').read_text('utf-8')}</style>"
_PRESENTING = f"<style>{(_HERE / 'presenting.css').read_text('utf-8')}</style>"
_SCRIPT = "".join(
    f"<script>{(_HERE / name).read_text('utf-8')}</script>" for name in ("history.js", "popovers.js", "uploads.js")
)
_ICON, _LOGO = ((_HERE / name).read_text("utf-8") for name in ("icon.svg", "logo.svg"))


def _navigation(place: Place, visit: Visit) -> DeltaGenerator:
    """One switch for the kind, and one row for its questions. It gives the corner for Present and Share."""
    section, settings = SECTIONS[place.kind], links.unshared(visit)

    def link(slug: str, title: str) -> None:
        target = place._replace(slug=slug)
        st.page_link(target.script, label=title, query_params=target.query | settings)

    def switch(kind: str) -> None:
        visit.going_to = place.in_section(kind)

    with st.container(key="nav", horizontal=True, gap="xsmall", vertical_alignment="center"):
        titles = {kind: one.title for kind, one in SECTIONS.items()}
        controls.segments("Kind of data", titles, controls.bind("kind", place.kind, switch))
        with st.container(key="questions", horizontal=True, gap=None, width="stretch"):
            for slug in (section.home, *section.questions):
                link(slug, "Overview" if slug == section.home else PAGES[slug])
        with st.container(
            key="corner", horizontal=True, wrap=False, gap="xxsmall", vertical_alignment="center", width="content"
        ):
            link("tour", PAGES["tour"])
            return st.container(
                horizontal=True, wrap=False, gap="xxsmall", vertical_alignment="center", width="content"
            )


def _present_button(page: Page) -> None:
    visit = page.visit
    label, flip = "Leave" if visit.view.present else "Present", lambda: visit.change(present=not visit.view.present)
    button(label, flip, key="present", type="tertiary", disabled=page.is_asking)


@contextmanager
def frame(slug: str) -> Iterator[Page]:
    """Draw a page's body inside. An ``InputError`` from it becomes a message, and the frame still works."""
    st.set_page_config(f"{PAGES.get(slug, slug.title())} · AP Explorer", _ICON, "wide")
    st.html(_STYLE)
    st.logo(_LOGO, size="large")
    if "visit" not in st.session_state:
        st.session_state["visit"] = arrival.arrive(slug, st.query_params.to_dict())
    visit = current()
    if (going_to := visit.going_to) is not None:
        visit.going_to = None
        st.switch_page(going_to.script, query_params=going_to.query | links.unshared(visit))
    earlier_callbacks = len(visit.callbacks)
    visit.waiting, backstage = False, st.container(key="backstage")
    place = Place.of(slug, st.query_params.to_dict())
    if links.forget_deleted(visit) and not visit.link_faults:
        st.toast("The stored data is deleted, and its link no longer works.")
    if "back" in st.query_params:
        arrival.go_back(visit, place, st.query_params.to_dict())
    visit.view = visit.view.changed(titled=(visit.view.titled or place.kind) if visit.view.title else "")
    with backstage:
        st.html(f"{_SCRIPT}{_PRESENTING if visit.view.present else ''}", unsafe_allow_javascript=True)
    corner = _navigation(place, visit)
    page = Page(place, visit, st.container(key="messages"))
    with page.messages:
        show.callout(visit.link_faults, "error")
        show.callout([why for why, where in visit.overruled.items() if where == place], "warning")
        arrival.offer_deletion()
    try:
        with scheduler.pages.drawing():
            yield page
    except InputError as error:
        show.callout(error.note, "warning")
    except Unanswered:
        page.is_asking = True
    if page.is_asking and visit.view.present:  # which hides the sidebar, where the files are
        visit.change(present=False)
        st.rerun()
    with corner:
        _present_button(page)
        sharing.share(page)
    # A faulty link stays in the address bar, so that it can be corrected or tried again.
    visit.address = links.address(page)
    # A bare address stays bare until a setting changes, since Back would first have to undo its rewriting.
    is_bare = not st.query_params and visit.address.keys() == {"v"}
    if not visit.link_faults and not is_bare and visit.address != st.query_params.to_dict():
        st.query_params.from_dict(visit.address)
    del visit.callbacks[:earlier_callbacks]
    with backstage:
        keeping.keep(visit)
        background.watch(visit)
    if visit.renewals["data"] != visit.renewals["tidied"]:
        memory.tidy(replaced=visit.renewals["tidied"] > 0)
        visit.renewals["tidied"] = visit.renewals["data"]
