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
from metrics.share_payload import SharePayload, describe, from_inline, pack, unpack
from ui.share import store
from ui.shell import memory
from ui.shell.page import Page
from ui.shell.places import PAGES, SECTIONS
from ui.shell.scheduler import reading
from ui.shell.sources import KIND_SETTINGS, LIST_SETTINGS, OWN, OWN_WORDS
from ui.shell.view import View
from ui.shell.visit import Visit

LONGEST = 8000
"""Proxies refuse much longer addresses."""
_WORDS = ("rows", "positives")


def settings(page: Page) -> dict[str, str]:
    """The view, naming the data that is on screen and nothing from any other. Data in the link needs no name."""
    view, screen = page.view, page.screen
    for kind in KINDS:
        own, source, last = KIND_SETTINGS.get(kind.key), page.visit.source(kind), page.visit.kind_state(kind).last
        source = last[0] if last and source in OWN else source
        if own and source in OWN:
            left_behind = () if screen.payload.kind is kind and screen.payload.data else own.names
            view = view.without(own.source, "baseline", "rival", *left_behind)
        elif own:
            view = view.changed(**{own.source: source})
    view = view if page.slug == "mistakes" else view.without(*LIST_SETTINGS)
    view = view if page.has_own_words else view.without(*_WORDS)
    view, section = view.changed(**screen.names, title=page.title, titled=""), page.place.query
    source = KIND_SETTINGS[SECTIONS[page.place.kind].kind].source
    has_a_file = os.environ.get(FILE_SETTING) or is_handed()
    if has_a_file and getattr(page.view, source) == getattr(View, source):  # else this server would open its file
        return section | {source: getattr(View, source)} | view.to_query()
    return section | view.to_query()


def unshared(visit: Visit) -> dict[str, str]:
    """The view, without anything that the visitor typed about their own data, or that names a part of it."""
    return visit.view.without(*visit.private_settings).to_query()


def address(page: Page) -> dict[str, str]:
    """For the address bar. A visitor's own data enters it only once they have asked for a link."""
    visit, token = page.visit, page.visit.tokens.get(page.screen.payload.identity)
    if token is None and (page.screen.payload or page.is_asking):
        return page.place.query | unshared(visit)
    query = settings(page) | (token or {})
    query.pop("having", None)  # a search changes with every word, and only Share should pass it on
    words = {name: text for name, text in page.view.to_query().items() if name in _WORDS}
    title = {"title": page.view.title, "titled": page.view.titled} if page.view.title != page.title else {}
    # With data of their own, a reload finds these in the visit. Without any, it needs them here.
    if token is None and visit.has_own_data:
        return {name: text for name, text in query.items() if name not in OWN_WORDS}
    return query if visit.has_own_data else query | title | words


def base() -> str:
    """The app's own address. Streamlit reports that of the top frame, and trims any page's name off its end."""
    if public := os.environ.get("AP_EXPLORER_PUBLIC_URL"):
        return public.rstrip("/")
    seen, path = urlsplit(st.context.url or ""), st.get_option("server.baseUrlPath").strip("/")
    if path:
        return f"{seen.scheme}://{seen.netloc}{seen.path[: max(seen.path.find(f'/{path}'), 0)]}/{path}"
    return re.sub(f"/({'|'.join([*PAGES, *(kind.page for kind in KINDS)])})$", "", seen.geturl())


def url(slug: str, query: Mapping[str, str]) -> str:
    return f"{base()}/{slug}{'?' if query else ''}{urlencode(query)}"


def is_local() -> bool:
    host = urlsplit(base()).hostname or ""
    return host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")


def put(payload: SharePayload, owner: str) -> store.Receipt:
    with reading("this data", "link"):
        return store.configured().put(payload.format, pack(payload, Limits.of_app().unpacked_mb), owner)


def open_token(token: Mapping[str, str]) -> SharePayload:
    with reading("this link's data", None if "d" in token else "link"):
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
            visit.switch(kind, getattr(View, KIND_SETTINGS[kind.key].source))
            visit.view = visit.view.without(*OWN_WORDS, "pin", "pin_from")
            visit.link_faults = [f"{store.GONE} The page below shows other data."]
        if kind_state.last and kind_state.last[0] == "link":
            kind_state.last = None
        kind_state.linked = None
        kind_state.stored_id = ""
    return gone
