"""How the package refuses input and warns about it."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Integral

from .notes import Fix, Note, Spelling, as_arguments, spelled
from .text import listing, quoted


class InputError(ValueError):
    """Input that cannot be used.

    Parameters
    ----------
    message : str
        Names the place, the cause and the fix.
    option : str or Fix, optional
        The option that would fix it, if there is one.
    *others : Fix
        Further ways to fix it.
    """

    def __init__(self, message: str, option: str | Fix | None = None, *others: Fix) -> None:
        self.note = message
        self.option: str | None
        if isinstance(option, Fix):
            self.note = Note(message, option, *others)
            self.option = option.option
        else:
            self.option = option
        super().__init__("\n".join(self.lines(as_arguments)))

    def lines(self, spell: Spelling) -> list[str]:
        """The message, with its options written as ``spell`` writes them."""
        return [spelled(self.note, spell)]


class ServerBusy(InputError):
    """A refusal that will pass, so it must not be remembered."""


class MetricWarning(UserWarning):
    """A result is undefined, or rests on something that the caller should know."""


def check_choice(value: str, choices: Iterable[str], what: str) -> None:
    """Raises an error that lists the choices, unless the value is one of them."""
    if value not in choices:
        raise InputError(f"There is no {what} {quoted(value)}. Choose one of {listing(choices)}.")


def check_whole(value: object, name: str, least: int, most: int | None = None) -> None:
    """Raises an error unless the value is a whole number from ``least`` to ``most``, both included."""
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = "up" if most is None else f"to {most:,}"
        raise InputError(f"{name} must be a whole number from {least} {span}; got {quoted(value)}.")
