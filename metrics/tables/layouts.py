"""A layout is one way in which people's tools arrange a file. Each kind lists its own, the most particular first."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

Given = TypeVar("Given")
Roles = TypeVar("Roles")


@dataclass(frozen=True)
class Layout(Generic[Given, Roles]):
    """A named way to give a file's columns their roles."""

    name: str
    roles: Callable[[Given], Roles | None]
    """The test and its outcome in one: None for a file that is laid out otherwise."""

    def fit(self, given: Given) -> Roles | None:
        return self.roles(given)


def first_fit(layouts: Iterable[Layout[Given, Roles]], given: Given) -> Roles | None:
    """The roles that the first layout to fit gives, or None if none does."""
    for layout in layouts:
        roles = layout.fit(given)
        if roles is not None:
            return roles
    return None
