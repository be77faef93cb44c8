"""The Share button, and what it says about how long a link lasts."""

from datetime import UTC, datetime
from functools import partial

import streamlit as st

from metrics.core.errors import InputError, counted
from metrics.core.limits import MB
from metrics.present import report
from ui.share import store
from ui.share.parcel import inline
from ui.shell import controls, keeping, links, show
from ui.shell.callbacks import callback
from ui.shell.page import Page
from ui.shell.visit import Visit

_ON_DISK = "It lasts only as long as this server's disk, which on Streamlit Community Cloud is until the next restart."


_LISTED = 20


def share(page: Page) -> None:
    panel = st.popover("Share", icon=":material/share:", key="share", on_change="rerun", type="primary")
    if not panel.open:
        return
    with panel, st.container(width=440, key="sharing"):
        show.callout(page.screen.carried or None)
        if page.screen.has_texts:
            tie = controls.held("texts", page.visit.shares_texts, partial(setattr, page.visit, "shares_texts"))
            st.checkbox("Put the texts of queries and documents in the link and the report", **tie)
        try:
            _link(page)
            _stored_earlier(page.visit)
        except InputError as error:
            show.callout(error.note, "error")
        if links.is_local():
            show.callout("The app is running on localhost, so links work only on this machine.", "warning")
        if page.screen.summary is not None:
            recipe = "" if page.screen.parcel else links.url(page.slug, links.settings(page))
            pictures = page.screen.summary.has_pictures and st.checkbox(
                "Put the pictures on this page in the report", value=not page.screen.parcel
            )
            make = callback(report.report, page.screen.summary, recipe, pictures)
            st.download_button(
                "Download the report",
                make,
                "ap-report.html",
                "text/html",
                on_click="ignore",
                icon=":material/download:",
            )
            show.text("One HTML file that opens anywhere, offline, with live charts.", "small")
        chosen = st.session_state.get(show.IMAGE_FORMAT, "png")
        tie = controls.held("set_image", chosen, partial(st.session_state.__setitem__, show.IMAGE_FORMAT))
        controls.segments(
            "A chart's camera button saves", {"png": "PNG", "svg": "SVG"}, tie, label_visibility="visible"
        )


def _link(page: Page) -> None:
    parcel, tokens, settings = page.screen.parcel, page.visit.tokens, links.settings(page)
    if not parcel:
        _copy(links.url(page.slug, settings), "This link holds every setting. Nothing is stored, and it never expires.")
        return
    if page.screen.summary and page.screen.summary.has_pictures:
        show.text("A link never holds your pictures, so it shows the page without them.", "small")
    token = tokens.get(parcel.identity)
    if token is None or "d" in token:
        if token is None and (text := inline(parcel)):
            token = {"d": text}
        if token and len(link := links.url(page.slug, settings | token)) <= links.LONGEST:
            tokens[parcel.identity] = token
            _copy(
                link, "Your data is inside this link, for anyone who has it. Nothing is stored, and it never expires."
            )
            return
        tokens.pop(parcel.identity, None)
    elif _stored(page, token):
        return
    _offer_storing(page)


def _copy(link: str, promise: str) -> None:
    st.code(link, None)
    show.text(promise, "small")


def _offer_storing(page: Page) -> None:
    shares, parcel = store.configured(), page.screen.parcel
    if not shares.quota_mb:
        show.text("This data is too large for a link, and this server stores none. Send the report instead.")
        return
    place = st.empty()
    with place.container():
        lasts = f"It is kept for {counted(shares.days, 'day')}. " if shares.days else ""
        show.text(
            f"This data is too large to travel inside a link. To share it, the server will store "
            f"{parcel.kind.shares if parcel.kind else 'the edited rows'}. "
            f"Anyone with the link can see them, and you can delete them. {lasts}{_ON_DISK if shares.is_local else ''}"
        )
        asked = st.button("Store the data and make a link", type="primary")
    if asked:
        with place, st.spinner("Storing"):
            receipt = links.put(parcel, page.visit.owner)
        page.visit.receipts.append(receipt)
        page.visit.tokens[parcel.identity] = {"s": receipt.id}
        st.rerun()


def _stored(page: Page, token: dict[str, str]) -> bool:
    """Show the link, if its data is still there."""
    shares = store.configured()
    try:
        expiry = shares.expiry(token["s"])
    except store.Gone:
        del page.visit.tokens[page.screen.parcel.identity]
        show.callout("The stored data is deleted, and its link no longer works.")
        return False
    until = "it is deleted" if expiry is None else _time(expiry)
    promise = f"The data is stored on this server until {until}. {_ON_DISK if shares.is_local else ''}"
    _copy(links.url(page.slug, links.settings(page) | token), promise)
    if receipt := next((entry.receipt for entry in _owned(page.visit) if entry.receipt.id == token["s"]), None):
        deletion = links.url("", token | {"delete": receipt.key})
        _copy(deletion, "This second link deletes the data, from any browser. Keep it to yourself.")
    return True


def _owned(visit: Visit) -> list[store.Entry]:
    owners = keeping.owners(visit)
    return store.configured().owned_by(owners) if visit.receipts or len(owners) > 1 else []


def _stored_earlier(visit: Visit) -> None:
    if not (entries := _owned(visit)):
        return
    show.text("Stored by this browser")
    for entry in entries[:_LISTED]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show.text(
                f"{_time(entry.created)} · {max(entry.size / MB, 0.1):,.1f} MB · {entry.receipt.id[:6]}…", "small"
            )
            if st.button("Delete", f"delete_{entry.receipt.id}", type="tertiary"):
                store.configured().delete(entry.receipt)
                st.rerun()
    show.text(f"And {len(entries) - _LISTED:,} older." if len(entries) > _LISTED else None, "small")


def _time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
