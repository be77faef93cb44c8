"""Redrawing a page's body without its navigation and sidebar, which saves the browser a quarter of its time."""

from collections.abc import Callable, Collection

import streamlit as st

from metrics.core.errors import InputError
from ui.shell import keeping, links, scheduler
from ui.shell.callbacks import weakly
from ui.shell.page import Page


class _Body:
    """A page's body, with the state of the visit when it was last drawn."""

    def __init__(self, page: Page, draw: Callable[[], None], own_settings: Collection[str]) -> None:
        self.page = page
        self.draw = draw
        self.own_settings = own_settings
        self.error: InputError | None = None
        self.is_drawn = False
        self.callback_ids: set[int] = set()
        self._remember()

    def _remember(self) -> None:
        visit = self.page.visit
        self.view = visit.view
        self.actions = visit.actions
        self.had_messages = bool(visit.link_faults or visit.overruled or visit.waiting)

    def _has_changed_alone(self) -> bool:
        """Whether the visitor has done just one thing, which changed only the body's own settings."""
        visit = self.page.visit
        is_only_own = visit.view.without(*self.own_settings) == self.view.without(*self.own_settings)
        is_one_change = visit.actions == self.actions + 1 and visit.view != self.view
        could_be_deleted = any("s" in token for token in visit.tokens.values())  # which only the frame checks
        stays = visit.going_to is None and not self.had_messages and not could_be_deleted
        return is_one_change and is_only_own and stays

    def run(self) -> None:
        callbacks = self.page.visit.callbacks
        earlier = len(callbacks)
        if self.is_drawn:
            self._redraw()
        else:
            try:
                self.draw()
            except InputError as error:  # a fragment would show it as a crash, so it is raised again outside
                self.error = InputError(error.note)
        outdated = self.callback_ids  # their widgets have now been drawn again
        self.callback_ids = set(map(id, callbacks[earlier:]))
        if self.is_drawn:
            callbacks[:] = [one for one in callbacks if id(one) not in outdated]
        self.is_drawn = True
        self._remember()

    def _redraw(self) -> None:
        visit = self.page.visit
        if self.error or not self._has_changed_alone():
            st.rerun()
        try:
            with scheduler.pages.drawing():
                self.draw()
        except InputError:
            st.rerun()
        if visit.waiting or visit.overruled:
            st.rerun()
        links.write_address(self.page)
        keeping.refresh(visit)


def draw_apart(page: Page, draw: Callable[[], None], own_settings: Collection[str]) -> None:
    """Draw the body. When one of its widgets changes only ``own_settings``, nothing else is drawn again.

    Nothing outside the body may depend on those settings. Any other change reruns the whole page.
    """
    body = _Body(page, draw, own_settings)
    st.fragment(weakly(body.run))()
    if body.error:
        raise InputError(body.error.note)
