"""The start of a visit: reading the link that it came by."""

from collections.abc import Mapping

import streamlit as st

from metrics.core.errors import InputError, counted, listing
from metrics.exploring import handing
from metrics.exploring.own_files import OwnFiles
from ui.share import store
from ui.shell import keeping, links, show
from ui.shell.places import SECTIONS, Place
from ui.shell.sources import KIND_SETTINGS, OWN
from ui.shell.view import View, ignored
from ui.shell.visit import Visit


def _left_behind() -> str:
    kept = f" It is kept only for the browser that loaded it, for {counted(keeping.minutes(), 'minute')}."
    return (
        f"This address is for someone's own data, and does not hold that data.{kept if keeping.minutes() else ''} "
        "Load it again, or ask for the link that Share gives."
    )


def arrive(slug: str, query: Mapping[str, str]) -> Visit:
    visit = Visit()
    try:
        if earlier := keeping.resumed(query):
            return earlier
        visit.view, visit.link_faults = View.from_query(query)
        if slug != "threshold" and "in_sample" not in query:  # an old link to another page never showed that result
            visit.view = visit.view.without("in_sample")
        for name, options in (("kind", SECTIONS), ("compare", ("models", "runs"))):
            if name in query and query[name] not in options:
                visit.link_faults.append(ignored(name, query[name], f"It must be one of {listing(options)}."))
        _open_hosts_file(visit, slug, query)
        for key, own in KIND_SETTINGS.items():
            if getattr(visit.view, own.source) in OWN and key not in visit.kinds:
                visit.view = visit.view.without(own.source)
                visit.link_faults.append(_left_behind())
        if "delete" in query:
            st.session_state["deletion"] = store.Receipt(query.get("s", ""), query["delete"])
        elif token := {name: query[name] for name in ("d", "s") if name in query}:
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
    if handing.is_handed() and (parcel := handing.handed()).kind:
        visit.held(parcel.kind).linked = parcel.data
        if query.get(KIND_SETTINGS[parcel.kind.key].source, "link") == "link":
            visit.set_source(parcel.kind, "link")
    elif own_files and not query.keys() & {"n", "seed"}:
        kind, files = own_files.load()
        visit.held(kind).files["upload"] = files
        if query.get(KIND_SETTINGS[kind.key].source, "upload") == "upload":
            visit.set_source(kind, "upload")
        if kind.page and not slug and not query:
            visit.going_to = Place.of(kind.page, {})


def _open(visit: Visit, token: dict[str, str]) -> None:
    parcel = links.open_token(token)
    visit.tokens[parcel.identity] = token
    if parcel.kind:
        visit.held(parcel.kind).linked = parcel.data
        visit.set_source(parcel.kind, "link")
    if parcel.edited:
        visit.linked_edit = parcel.edited


def offer_deletion() -> None:
    """A deletion link asks first, so that a mail scanner which opens it deletes nothing."""
    if "deletion" not in st.session_state:
        return
    place = st.empty()
    with place.container():
        show.callout("This link deletes shared data from the server. Links to that data will stop working.", "warning")
        confirmed = st.button("Delete the shared data", type="primary")
    if confirmed:
        with place:
            try:
                store.configured().delete(st.session_state["deletion"])
                show.callout("The shared data is deleted.")
                del st.session_state["deletion"]
            except InputError as error:
                show.callout(error.note, "error")
