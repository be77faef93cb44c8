"""The Share button, and what it says about how long a link lasts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import streamlit as st

from metrics.core.errors import InputError, counted
from metrics.core.limits import MB
from metrics.present import report, standalone
from metrics.present.summary import Summary
from metrics.share_payload import inline
from ui.share import store
from ui.shell import controls, keeping, links, show
from ui.shell.callbacks import callback
from ui.shell.page import Page
from ui.shell.recipes import show_recipe
from ui.shell.visit import Visit

_ON_DISK = "A restart of a host without a lasting disk may lose it."


_LISTED = 20


def share(page: Page) -> None:
    panel = st.popover(
        "Share", icon=":material/share:", key="share", on_change="rerun", type="primary", disabled=page.is_asking
    )
    if not panel.open or page.is_asking:
        return
    with panel, st.container(width=480, key="sharing"):
        show.text(page.screen.carried, "small")
        if page.screen.has_texts:
            binding = controls.bind("texts", page.visit.shares_texts, partial(setattr, page.visit, "shares_texts"))
            st.checkbox("Put the texts of queries and documents in the link and the report", **binding)
        summary = page.screen.summary
        link, *others = st.tabs(["Link", "Report and figure", "Code"] if summary and page.recipe else ["Link"])
        with link:
            try:
                _link(page)
                _stored_earlier(page.visit)
            except InputError as error:
                show.callout(error.note, "error")
            show.text(
                "This app is on localhost, so links work only on this machine." if links.is_local() else "", "small"
            )
            if summary and not others:
                _report(page, summary)
        if summary and page.recipe:
            with others[0]:
                _report(page, summary)
                _figure(summary)
            with others[1], _refusals():
                show_recipe(page.recipe(), "page")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show.text(error.note, "small")


def _save(label: str, name: str, make: Callable[..., bytes], *arguments: object) -> None:
    st.download_button(label, callback(make, *arguments), name, on_click="ignore", icon=":material/download:")


def _report(page: Page, summary: Summary) -> None:
    recipe = "" if page.screen.payload else links.url(page.slug, links.settings(page))
    words = "Put the pictures on this page in the report"
    pictures = summary.has_pictures and st.checkbox(words, value=not page.screen.payload)
    _save("Download the report", "ap-report.html", report.report, summary, recipe, pictures, page.screen.answers)
    show.text("One HTML file that opens anywhere, offline.", "small")


def _figure(summary: Summary) -> None:
    with _refusals():
        summary.standalone_figure()  # a download could not say why there is none
        show.text("A figure for a slide or a paper, with its title, convention and value:")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            band = st.checkbox("With its 95% interval", disabled=not summary.has_interval) and summary.has_interval
            for form in standalone.FORMATS:
                _save(
                    f"As {form.upper()}",
                    f"ap-figure.{form}",
                    lambda form: standalone.image(summary.standalone_figure(band), form),
                    form,
                )
    chosen = st.session_state.get(show.IMAGE_FORMAT, "png")
    binding = controls.bind("set_image", chosen, partial(st.session_state.__setitem__, show.IMAGE_FORMAT))
    controls.segments(
        "Any chart's camera button saves", {"png": "PNG", "svg": "SVG"}, binding, label_visibility="visible"
    )


def _link(page: Page) -> None:
    payload, tokens, settings = page.screen.payload, page.visit.tokens, links.settings(page)
    if not payload:
        _copy(links.url(page.slug, settings), "It holds every setting, and never expires.")
        return
    if page.screen.summary and page.screen.summary.has_pictures:
        show.text("A link never holds your pictures.", "small")
    token = tokens.get(payload.identity)
    if token is None or "d" in token:
        if token is None and (text := inline(payload)):
            token = {"d": text}
        if token and len(link := links.url(page.slug, settings | token)) <= links.LONGEST:
            tokens[payload.identity] = token
            _copy(link, "Your data is inside this link, for anyone who has it. It never expires.")
            return
        tokens.pop(payload.identity, None)
    else:
        _stored(page, token)
        return
    _offer_storing(page)


def _copy(link: str, promise: str) -> None:
    st.code(link, None)
    show.text(promise, "small")


def _offer_storing(page: Page) -> None:
    shares, payload = store.configured(), page.screen.payload
    if not shares.quota_mb:
        show.text("This data is too large for a link, and this server stores none. Send the report instead.")
        return
    place = st.empty()
    with place.container():
        lasts = f"It is kept for {counted(shares.days, 'day')}. " if shares.days else ""
        show.text(
            f"This data is too large for a link, so the server would store "
            f"{payload.kind.shares if payload.kind else 'it'}, for anyone with the link. "
            f"You can delete it. {lasts}"
        )
        asked = st.button("Store the data and make a link", type="primary")
    if asked:
        with place, st.spinner("Storing"):
            receipt = links.put(payload, page.visit.owner)
        page.visit.receipts.append(receipt)
        page.visit.tokens[payload.identity] = {"s": receipt.id}
        st.rerun()


def _stored(page: Page, token: dict[str, str]) -> None:
    """Show the link, and to its owner the one that deletes it."""
    shares = store.configured()
    expiry = shares.expiry(token["s"])
    until = "it is deleted" if expiry is None else _time(expiry)
    promise = f"The data is stored on this server until {until}. {_ON_DISK if shares.is_local else ''}"
    _copy(links.url(page.slug, links.settings(page) | token), promise)
    if receipt := next((entry.receipt for entry in _owned(page.visit) if entry.receipt.id == token["s"]), None):
        deletion = links.url("", token | {"delete": receipt.key})
        _copy(deletion, "This second link deletes the data, from any browser. Keep it to yourself.")


def _owned(visit: Visit) -> list[store.StoredShare]:
    owners = keeping.owners(visit)
    return store.configured().owned_by(owners) if visit.receipts or len(owners) > 1 else []


def _stored_earlier(visit: Visit) -> None:
    if not (entries := _owned(visit)):
        return
    show.text("Stored by this browser")
    for entry in entries[:_LISTED]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show.text(
                f"{links.described(entry.receipt.id)} · {_time(entry.created)} · {max(entry.size / MB, 0.1):,.1f} MB",
                "small",
            )
            if st.button("Delete", f"delete_{entry.receipt.id}", type="tertiary"):
                store.configured().delete(entry.receipt)
                st.rerun()
    show.text(f"And {len(entries) - _LISTED:,} older." if len(entries) > _LISTED else None, "small")


def _time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
