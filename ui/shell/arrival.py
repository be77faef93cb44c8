"""The start of a visit: reading the link that it came by."""

from collections.abc import Mapping

import streamlit as st

from metrics.catalogue import KINDS
from metrics.core.errors import InputError
from metrics.core.text import counted, listing
from metrics.exploring import handing
from metrics.exploring.own_files import OwnFiles
from metrics.kind import AnyKind
from ui.settings.fields import OWN
from ui.settings.view import KIND_SETTINGS, View, ignored
from ui.share import store
from ui.shell import keeping, links, show
from ui.shell.places import SECTIONS, Place
from ui.shell.visit import Visit


def _left_behind() -> str:
    """The message for an address that names an upload which this visit does not have."""
    sentences = ["This address is for someone's own data, and does not hold that data."]
    if keeping.minutes():
        sentences.append(f"It is kept only for the browser that loaded it, for {counted(keeping.minutes(), 'minute')}.")
    sentences.append("Load it again, or ask for the link that Share gives.")
    return " ".join(sentences)


def _unseen_defaults(place: Place, query: Mapping[str, str]) -> list[str]:
    """The settings whose earlier defaults an old link to this place never showed, so that today's can apply."""
    shows_scores = place.kind == "scores" and place.slug != "tour"
    is_seen = {
        "data": shows_scores,
        "convention": shows_scores,
        "boxes": place.kind == "detection",
        "in_sample": place.slug == "threshold",
        "against_leader": place.slug == "compare",
    }
    return [name for name, seen in is_seen.items() if not seen and name not in query]


def arrive(slug: str, query: Mapping[str, str]) -> Visit:
    """The visit for a new session: the one that it continues, or a new one with the address's settings and data."""
    visit = Visit()
    try:
        earlier = keeping.resumed(query)
        if earlier:
            if "s" in query and query["s"] in links.forget_deleted(earlier):
                links.leave_deleted(earlier, _kind_at(Place.of(slug, query)))
            return earlier
        visit.view, visit.link_faults = View.from_query(query)
        visit.view = visit.view.without(*_unseen_defaults(Place.of(slug, query), query))
        for name, options in (("kind", SECTIONS), ("compare", ("models", "runs"))):
            if name in query and query[name] not in options:
                visit.link_faults.append(ignored(name, query[name], f"It must be one of {listing(options)}."))
        _open_hosts_file(visit, slug, query)
        for key, own in KIND_SETTINGS.items():
            if getattr(visit.view, own.source) in OWN and key not in visit.kinds:
                visit.view = visit.view.without(own.source)
                visit.link_faults.append(_left_behind())
        token = {name: query[name] for name in ("d", "s") if name in query}
        if "delete" in query:
            st.session_state["deletion"] = store.Receipt(query.get("s", ""), query["delete"])
        elif token:
            _open(visit, token)
    except InputError as error:
        visit.link_faults.append(f"{error.note} The page below shows other data.")
    visit.link_faults = list(dict.fromkeys(visit.link_faults))
    return visit


def _open_hosts_file(visit: Visit, slug: str, query: Mapping[str, str]) -> None:
    """What ``ap-explorer app FILE`` or ``explore`` started this server on, unless the address asks for other data."""
    if query.keys() & {"d", "s"}:
        return
    own_files = OwnFiles.of_setting()
    payload = handing.handed() if handing.is_handed() else None
    if payload is not None and payload.kind:
        visit.kind_state(payload.kind).linked = payload.data
        if query.get(KIND_SETTINGS[payload.kind.key].source, "link") == "link":
            visit.set_source(payload.kind, "link")
    elif own_files and not query.keys() & {"n", "seed"}:
        kind, files = own_files.load()
        visit.kind_state(kind).files["upload"] = files
        if query.get(KIND_SETTINGS[kind.key].source, "upload") == "upload":
            visit.set_source(kind, "upload")
        if kind.page and not slug and not query:
            visit.going_to = Place.of(kind.page, {})


def _open(visit: Visit, token: dict[str, str]) -> None:
    payload = links.open_token(token)
    visit.tokens[payload.identity] = token
    if payload.kind:
        visit.kind_state(payload.kind).linked = payload.data
        visit.kind_state(payload.kind).stored_id = token.get("s", "")
        visit.set_source(payload.kind, "link")
    if payload.edited:
        visit.linked_edit = payload.edited


def go_back(visit: Visit, place: Place, query: Mapping[str, str]) -> None:
    """Follow the browser's Back or Forward to another source of data. history.js marks those with ``back``."""
    kind = _kind_at(place)
    setting = KIND_SETTINGS[kind.key].source
    source = getattr(View.from_query(query)[0], setting)
    kind_state = visit.kind_state(kind)
    if query.keys() & {"d", "s"}:  # such an address names no source
        if visit.source(kind) in OWN:
            return
        source = "link" if kind_state.linked else "upload"
    is_there = source not in OWN or source in kind_state.files or (source == "link" and kind_state.linked)
    if is_there and source != visit.source(kind):
        visit.switch(kind, source)


def _kind_at(place: Place) -> AnyKind:
    return next(kind for kind in KINDS if kind.key == SECTIONS[place.kind].kind)


def offer_deletion() -> None:
    """A deletion link asks first, so that a mail scanner which opens it deletes nothing."""
    if "deletion" not in st.session_state:
        return
    place = st.empty()
    with place.container():
        try:
            which = links.described(st.session_state["deletion"].id)
        except InputError as error:
            show.callout(error.note, "error")
            return
        show.callout(
            f"This link deletes shared data from the server: {which}. Links to it will stop working.", "warning"
        )
        confirmed = st.button("Delete the shared data", type="primary")
    if confirmed:
        with place:
            try:
                store.configured().delete(st.session_state["deletion"])
                show.callout("The shared data is deleted.")
                del st.session_state["deletion"]
            except InputError as error:
                show.callout(error.note, "error")
