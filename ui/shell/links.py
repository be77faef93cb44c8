"""The three kinds of link: settings alone; with the data inside (``d``); or with a stored id (``s``)."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

import streamlit as st

from metrics.catalogue import KINDS
from metrics.core.errors import InputError
from metrics.core.limits import FILE_SETTING, Limits
from metrics.exploring.handing import is_handed
from metrics.kind import AnyKind
from metrics.share_payload import SharePayload, describe, from_inline, pack, unpack
from ui.settings.common import OWN_WORDS
from ui.settings.fields import OWN
from ui.settings.scores import LIST_SETTINGS
from ui.settings.view import KIND_SETTINGS, View
from ui.share import store
from ui.shell import memory
from ui.shell.page import Page
from ui.shell.places import PAGES, SECTIONS
from ui.shell.scheduler import reading
from ui.shell.visit import Visit

LONGEST = 8000
"""Proxies refuse much longer addresses."""
_WORDS = ("rows", "positives")


def settings(page: Page) -> dict[str, str]:
    """The view as a query, naming the data that is on screen and nothing from any other."""
    view = page.view
    for kind in KINDS:
        if kind.key in KIND_SETTINGS:
            view = _naming_what_is_shown(page, kind, view)
    if page.slug != "mistakes":
        view = view.without(*LIST_SETTINGS)
    if not page.has_own_words:
        view = view.without(*_WORDS)
    view = view.changed(**page.screen.names, title=page.title, titled="")
    query = page.place.query
    source = KIND_SETTINGS[SECTIONS[page.place.kind].kind].source
    has_a_file = os.environ.get(FILE_SETTING) or is_handed()
    if has_a_file and getattr(page.view, source) == getattr(View, source):  # else this server would open its file
        query[source] = getattr(View, source)
    return query | view.to_query()


def _naming_what_is_shown(page: Page, kind: AnyKind, view: View) -> View:
    """The view with one kind's source as it is on screen. The visitor's own has no name: it goes into the link."""
    own = KIND_SETTINGS[kind.key]
    source = page.visit.source(kind)
    last = page.visit.kind_state(kind).last
    if last and source in OWN:  # their files may be faulty, and earlier data still up
        source = last[0]
    if source not in OWN:
        return view.changed(**{own.source: source})
    view = view.without(own.source, "baseline", "rival")
    is_in_the_link = page.screen.payload.kind is kind and page.screen.payload.data
    return view if is_in_the_link else view.without(*own.names)


def unshared(visit: Visit) -> dict[str, str]:
    """The view, without anything that the visitor typed about their own data, or that names a part of it."""
    return visit.view.without(*visit.private_settings).to_query()


def address(page: Page) -> dict[str, str]:
    """The query for the address bar. A visitor's own data enters it only once they have asked for a link."""
    visit = page.visit
    token = visit.tokens.get(page.screen.payload.identity)
    if token is None and (page.screen.payload or page.is_asking):
        return page.place.query | unshared(visit)
    query = settings(page) | (token or {})
    query.pop("having", None)  # a search changes with every word, and only Share should pass it on
    if visit.has_own_data:  # a reload finds their words in the visit
        return query if token else {name: text for name, text in query.items() if name not in OWN_WORDS}
    # With no visit to find them in, a reload needs the words that are meant for other pages too.
    if page.view.title != page.title:
        query |= {"title": page.view.title, "titled": page.view.titled}
    return query | {name: text for name, text in page.view.to_query().items() if name in _WORDS}


def write_address(page: Page) -> None:
    """Put the page's settings in the address bar."""
    visit = page.visit
    visit.address = address(page)
    if visit.link_faults:  # a faulty link stays there, so that it can be corrected or tried again
        return
    # A bare address stays bare until a setting changes, since Back would first have to undo its rewriting.
    is_bare = not st.query_params and visit.address.keys() == {"v"}
    if not is_bare and visit.address != st.query_params.to_dict():
        st.query_params.from_dict(visit.address)


def base() -> str:
    """The app's own address. Streamlit reports that of the top frame, which may end in a page's name."""
    public = os.environ.get("AP_EXPLORER_PUBLIC_URL")
    if public:
        return public.rstrip("/")
    seen = urlsplit(st.context.url or "")
    path = st.get_option("server.baseUrlPath").strip("/")
    if path:
        proxy_prefix = seen.path[: max(seen.path.find(f"/{path}"), 0)]
        return f"{seen.scheme}://{seen.netloc}{proxy_prefix}/{path}"
    slugs = "|".join([*PAGES, *(kind.page for kind in KINDS)])
    return re.sub(f"/({slugs})$", "", seen.geturl())


def url(slug: str, query: Mapping[str, str]) -> str:
    """The whole address of a page."""
    return f"{base()}/{slug}?{urlencode(query)}".removesuffix("?")


def is_local() -> bool:
    """Whether the app's address works only on this machine."""
    host = urlsplit(base()).hostname or ""
    return host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")


def put(payload: SharePayload, owner: str) -> store.Receipt:
    """Pack the data and store it."""
    with reading("this data", "link"):
        return store.configured().put(payload.format, pack(payload, Limits.of_app().unpacked_mb), owner)


def open_token(token: Mapping[str, str]) -> SharePayload:
    """The data that a link holds or points to."""
    lane = None if "d" in token else "link"
    with reading("this link's data", lane):
        if "d" in token:
            payload = from_inline(token["d"])
        else:
            payload = unpack(*store.configured().get(token["s"]), Limits.of_app().unpacked_mb)
    if payload.data:
        memory.claim(payload.data, payload.size)
    return payload


def described(stored_id: str) -> str:
    """Which data the store has under this id, in a few words."""
    return describe(store.configured().start(stored_id))


def leave_deleted(visit: Visit, kind: AnyKind) -> None:
    """Go from a link that no longer works to the kind's sample, and say so. The visitor's own files stay loaded."""
    visit.switch(kind, getattr(View, KIND_SETTINGS[kind.key].source))
    visit.link_faults = [f"{store.GONE} The page below shows other data."]


def forget_deleted(visit: Visit) -> set[str]:
    """Drop each stored link that has been deleted or has expired, with any data that came from it. Gives their ids."""
    ids = {token["s"] for token in visit.tokens.values() if "s" in token}
    try:
        gone = ids - store.configured().existing(ids) if ids else set()
    except InputError:  # a store that cannot be reached has deleted nothing
        return set()
    visit.tokens = {identity: token for identity, token in visit.tokens.items() if token.get("s") not in gone}
    for kind in KINDS:
        kind_state = visit.kinds.get(kind.key)
        if kind_state is None or kind_state.stored_id not in gone:
            continue
        if visit.source(kind) == "link":
            leave_deleted(visit, kind)
            visit.view = visit.view.without(*OWN_WORDS, "pin", "pin_from")
        if kind_state.last and kind_state.last[0] == "link":
            kind_state.last = None
        kind_state.linked = None
        kind_state.stored_id = ""
    return gone
