"""Every error that kgharvest raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class KGHarvestError(Exception):
    """The root of all kgharvest errors. The message is one line that names the cause."""


class InputError(KGHarvestError, ValueError):
    """A relation, file or setting cannot be used as given."""


class PluginError(KGHarvestError):
    """A component is unknown, ambiguous or fails to load."""


class ModelError(KGHarvestError):
    """A model or server is missing, unreachable or of the wrong kind."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a place, such as a file and line, in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def require_positive(**settings: int) -> None:
    """Raise an `InputError` for the first setting that is not a whole number above zero."""
    for name, value in settings.items():
        if not isinstance(value, int) or value < 1:
            raise InputError(f"{name} must be a whole number above 0, not {value!r}")
