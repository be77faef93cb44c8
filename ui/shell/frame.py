"""What is around every page: navigation, messages about the link, Share, and the address bar."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metrics.core import host
from metrics.core.errors import InputError
from metrics.present.markup import STYLE
from metrics.version import __version__
from ui.shell import (
    arrival,
    background,
    controls,
    keeping,
    links,
    memory,
    scheduler,
    sharing,
    show,
    streamlit_internals,
)
from ui.shell.asking import Unanswered
from ui.shell.callbacks import button
from ui.shell.page import Page
from ui.shell.places import PAGES, SECTIONS, Place
from ui.shell.visit import Visit, current

_STYLE = f"<style>{STYLE}{streamlit_internals.APP_STYLE}</style>"
_PRESENTING = f"<style>{streamlit_internals.PRESENTING_STYLE}</style>"
_SCRIPTS = "".join(f"<script>{script}</script>" for script in streamlit_internals.SCRIPTS)
_ICON = Path(__file__).with_name("icon.svg").read_text("utf-8")
_LOGO = Path(__file__).with_name("logo.svg").read_text("utf-8")


def _navigation(place: Place, visit: Visit) -> DeltaGenerator:
    """Draw the switch for the kind, and the row of its questions. Returns the corner for Present and Share."""
    section = SECTIONS[place.kind]
    settings = links.unshared(visit)

    def link(slug: str, title: str) -> None:
        target = place._replace(slug=slug)
        st.page_link(target.script, label=title, query_params=target.query | settings)

    def switch(kind: str) -> None:
        visit.going_to = place.in_section(kind)

    with st.container(key="nav", horizontal=True, gap="xsmall", vertical_alignment="center"):
        titles = {kind: one.title for kind, one in SECTIONS.items()}
        controls.segments("Kind of data", titles, controls.bind("kind", place.kind, switch))
        with st.container(key="questions", horizontal=True, gap=None, width="stretch"):
            link(section.home, "Overview")
            for slug in section.questions:
                link(slug, PAGES[slug])
        with st.container(
            key="corner", horizontal=True, wrap=False, gap="xxsmall", vertical_alignment="center", width="content"
        ):
            link("tour", PAGES["tour"])
            return st.container(
                horizontal=True, wrap=False, gap="xxsmall", vertical_alignment="center", width="content"
            )


def _present_button(page: Page) -> None:
    visit = page.visit

    def flip() -> None:
        visit.change(present=not visit.view.present)

    label = "Stop presenting" if visit.view.present else "Present"
    button(label, flip, key="present", type="tertiary", disabled=page.is_asking)


def _begin(slug: str) -> tuple[Visit, Place]:
    """Find or start the visit, and bring it in line with the address and with any page that a callback asked for."""
    query = st.query_params.to_dict()
    if "visit" not in st.session_state:
        st.session_state["visit"] = arrival.arrive(slug, query)
    visit = current()
    going_to = visit.going_to
    if going_to is not None:
        visit.going_to = None
        st.switch_page(going_to.script, query_params=going_to.query | links.unshared(visit))
    visit.waiting = False
    place = Place.of(slug, query)
    if links.forget_deleted(visit) and not visit.link_faults:
        st.toast("The stored data is deleted, and its link no longer works.")
    if "back" in query:
        arrival.go_back(visit, place, query)
    # A title belongs to the kind of data on whose page it first stood.
    if not visit.view.title:
        visit.view = visit.view.without("titled")
    elif not visit.view.titled:
        visit.view = visit.view.changed(titled=place.kind)
    return visit, place


@contextmanager
def frame(slug: str) -> Iterator[Page]:
    """Draw a page's body inside. An ``InputError`` from it becomes a message, and the frame still works."""
    host.keep_heaps_small()
    st.set_page_config(f"{PAGES.get(slug, slug.title())} · AP Explorer", _ICON, "wide")
    st.html(_STYLE)
    st.logo(_LOGO, size="large")
    backstage = st.container(key="backstage")  # hidden, for scripts
    visit, place = _begin(slug)
    earlier_callbacks = len(visit.callbacks)
    presenting = _PRESENTING if visit.view.present else ""
    backstage.html(_SCRIPTS + presenting, unsafe_allow_javascript=True)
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

    if page.is_asking and visit.view.present:  # presenting hides the sidebar, where the files are
        visit.change(present=False)
        st.rerun()
    if slug != "tour":  # which has no sidebar
        with st.sidebar:
            show.text(f"AP Explorer {__version__}", "small")
    with corner:
        _present_button(page)
        sharing.share(page)
    links.write_address(page)
    del visit.callbacks[:earlier_callbacks]  # their widgets have now all been drawn again
    with backstage:
        keeping.keep(visit)
        background.watch(visit)
    if visit.renewals["data"] != visit.renewals["tidied"]:
        memory.tidy(replaced=visit.renewals["tidied"] > 0)
        visit.renewals["tidied"] = visit.renewals["data"]
