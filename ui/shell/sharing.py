"""The Share button, and what it says about how long a link lasts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

import streamlit as st

from metrics.core.errors import InputError
from metrics.core.limits import MB
from metrics.core.text import counted
from metrics.present import report, standalone
from metrics.present.summary import Summary
from metrics.share_payload import inline
from ui.share import store
from ui.shell import controls, keeping, links, show
from ui.shell.callbacks import weakly
from ui.shell.page import Page
from ui.shell.recipes import show_recipe
from ui.shell.visit import Visit

_ON_DISK = "A restart of a host without a lasting disk may lose it."


_LISTED = 20


def share(page: Page) -> None:
    """Draw the Share button; and, while it is open, the link, the report and the code."""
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
        if summary is None or page.recipe is None:
            with st.tabs(["Link"])[0]:
                _link_tab(page)
                if summary:
                    _report(page, summary)
            return
        link_tab, report_tab, code_tab = st.tabs(["Link", "Report and figure", "Code"])
        with link_tab:
            _link_tab(page)
        with report_tab:
            _report(page, summary)
            _figure(summary)
        with code_tab, _refusals():
            show_recipe(page.recipe(), "page")


def _link_tab(page: Page) -> None:
    try:
        _link(page)
        _stored_earlier(page.visit)
    except InputError as error:
        show.callout(error.note, "error")
    if links.is_local():
        show.text("This app is on localhost, so links work only on this machine.", "small")


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show.text(error.note, "small")


def _save(label: str, name: str, make: Callable[..., bytes], *arguments: object) -> None:
    st.download_button(label, weakly(make, *arguments), name, on_click="ignore", icon=":material/download:")


def _report(page: Page, summary: Summary) -> None:
    recipe = "" if page.screen.payload else links.url(page.slug, links.settings(page))
    words = "Put the images on this page in the report"
    embeds_images = summary.has_images and st.checkbox(words, value=not page.screen.payload)
    _save("Download the report", "ap-report.html", report.report, summary, recipe, embeds_images, page.screen.answers)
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
    """Show the lightest link that serves: settings alone, then with the data inside, then with the data stored."""
    payload = page.screen.payload
    tokens = page.visit.tokens
    settings = links.settings(page)
    if not payload:
        _copy(links.url(page.slug, settings), "It holds every setting, and never expires.")
        return
    if page.screen.summary and page.screen.summary.has_images:
        show.text("A link never holds your images.", "small")
    token = tokens.get(payload.identity)
    if token is not None and "s" in token:
        _stored(page, token)
        return
    text = token["d"] if token else inline(payload)
    if text:
        link = links.url(page.slug, settings | {"d": text})
        if len(link) <= links.LONGEST:
            tokens[payload.identity] = {"d": text}
            _copy(link, "Your data is inside this link, for anyone who has it. It never expires.")
            return
    tokens.pop(payload.identity, None)
    _offer_storing(page)


def _copy(link: str, promise: str) -> None:
    st.code(link, None)
    show.text(promise, "small")


def _offer_storing(page: Page) -> None:
    shares = store.configured()
    payload = page.screen.payload
    if not shares.quota_mb:
        show.text("This data is too large for a link, and this server stores none. Send the report instead.")
        return
    place = st.empty()
    with place.container():
        lasts = f"It is kept for {counted(shares.days, 'day')}. " if shares.days else ""
        what = payload.kind.shares if payload.kind else "it"
        show.text(
            f"This data is too large for a link, so the server would store {what}, for anyone with the link. "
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
    promise = f"The data is stored on this server until {until}."
    if shares.is_local:
        promise += f" {_ON_DISK}"
    _copy(links.url(page.slug, links.settings(page) | token), promise)
    keys = {entry.receipt.id: entry.receipt.key for entry in _owned(page.visit)}
    if token["s"] in keys:
        deletion = links.url("", token | {"delete": keys[token["s"]]})
        _copy(deletion, "This second link deletes the data, from any browser. Keep it to yourself.")


def _owned(visit: Visit) -> list[store.StoredShare]:
    owners = keeping.owners(visit)
    return store.configured().owned_by(owners) if visit.receipts or len(owners) > 1 else []


def _stored_earlier(visit: Visit) -> None:
    entries = _owned(visit)
    if not entries:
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
    if len(entries) > _LISTED:
        show.text(f"And {len(entries) - _LISTED:,} older.", "small")


def _time(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
