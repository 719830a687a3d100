"""What the engine raises. Each message names the cause."""

from typing import get_args


class InputError(ValueError):
    """A mistake in what the caller gave."""


class PositionError(InputError):
    """A malformed or impossible position."""


class NoLegalMoveError(PositionError):
    """A search was asked of a checkmate or a stalemate."""


class BuildError(RuntimeError):
    """The compiled kernel is missing or stale."""


def require_range(name: str, value: int | None, lowest: int, highest: int) -> None:
    """None passes, since it stands for a setting left out."""
    if value is not None and not (isinstance(value, int) and lowest <= value <= highest):
        raise InputError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r}")


def require_choice(name: str, value: object, literal: object) -> None:
    """`literal` is a `Literal` type."""
    if value not in (choices := get_args(literal)):
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
