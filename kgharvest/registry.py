"""Finding plugins, and building components from specs."""

import inspect
import logging
from collections.abc import Iterable
from concurrent.futures import Executor
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

import pluggy
from attrs import frozen

from kgharvest import interfaces
from kgharvest.errors import InputError, PluginError

PROJECT = "kgharvest"
INTERFACES: dict[str, type] = {
    "scorer": interfaces.Scorer,
    "searcher": interfaces.Searcher,
    "paraphraser": interfaces.Paraphraser,
    "generator": interfaces.Generator,
    "extractor": interfaces.Extractor,
    "metric": interfaces.Metric,
    "executor": Executor,
    "writer": interfaces.Writer,
}

hookimpl = pluggy.HookimplMarker(PROJECT)
"""Marks a plugin module's `kgharvest_components` function."""

_log = logging.getLogger(__name__)


@frozen
class Component:
    """A record of something that a plugin offers. Nothing is imported until it is used.

    Attributes:
        kind: An interface's name in lower case, such as `"scorer"`.
        name: What a spec calls it.
        target: `"module:attribute"` of the class or function that builds it. The part of a spec
            after the colon is its first argument.
        summary: One line for `kgharvest plugins`.
    """

    kind: str
    name: str
    target: str
    summary: str

    def resolve(self) -> Any:
        """Import the target."""
        try:
            return resolve_name(self.target)
        except ModuleNotFoundError as error:
            raise PluginError(
                f"the {self.kind} {self.name!r} needs the module {error.name}: install it"
            ) from error
        except (ImportError, AttributeError, SyntaxError, ValueError) as error:
            raise PluginError(
                f"the {self.kind} {self.name!r} is broken ({error}): "
                f"upgrade or fix the package that provides {self.target}"
            ) from error


class _Hooks:
    @pluggy.HookspecMarker(PROJECT)
    def kgharvest_components(self) -> Iterable[Component]:
        """Return the plugin's components."""
        return ()


@cache
def _discover() -> tuple[Component, ...]:
    found: list[Component] = []
    # A manager for each plugin, since pluggy's own loader and hook calls stop at the first failure.
    for entry in sorted(entry_points(group=PROJECT), key=lambda entry: entry.name):
        manager = pluggy.PluginManager(PROJECT)
        manager.add_hookspecs(_Hooks)
        try:
            manager.register(entry.load())
            offered = [item for items in manager.hook.kgharvest_components() for item in items]
            if not offered or not all(isinstance(item, Component) for item in offered):
                raise TypeError("it needs a @hookimpl kgharvest_components() that lists Components")
        except Exception as error:
            package = entry.dist.name if entry.dist else entry.value
            _log.warning(
                "skipped the plugin %r (%r): upgrade or uninstall %s", entry.name, error, package
            )
        else:
            found += offered
    return tuple(dict.fromkeys(found))


def components(kind: str | None = None) -> list[Component]:
    """List the installed components, of one kind or of all."""
    return [component for component in _discover() if kind in (None, component.kind)]


def find(kind: str, name: str) -> Component:
    """Return the one installed component of this kind and name."""
    if not (choices := components(kind)):
        kinds = sorted({component.kind for component in components()})
        raise PluginError(f"unknown kind {kind!r}: choose from {', '.join(kinds)}")
    matches = [component for component in choices if component.name == name]
    if not matches:
        names = ", ".join(sorted(component.name for component in choices))
        raise PluginError(f"unknown {kind} {name!r}: choose from {names}")
    if len(matches) > 1:
        targets = " and ".join(component.target for component in matches)
        raise PluginError(f"{targets} are both the {kind} {name!r}: uninstall or rename one")
    return matches[0]


def load(kind: str, spec: object, **options: Any) -> Any:
    """Build a component from a spec, `name` or `name:argument`. An object is returned as it is.

    Raises:
        PluginError: The name is unknown, or the result does not implement the interface.
        InputError: The component does not take these options.
    """
    if isinstance(spec, str):
        spec = _build(kind, spec, options)
    elif options:
        raise InputError(f"the {kind} is already built, so it cannot take {', '.join(options)}")
    if interface := INTERFACES.get(kind):
        # dir() and not isinstance(), which would run properties that load a model.
        missing = [name for name in vars(interface) if name[0] != "_" and name not in dir(spec)]
        if missing:
            raise PluginError(f"{type(spec).__name__} is no {kind}: it lacks {', '.join(missing)}")
    return spec


def _build(kind: str, spec: str, options: dict[str, Any]) -> object:
    name, _, argument = spec.partition(":")
    factory = find(kind, name).resolve()
    arguments = [argument] if argument else []
    signature = inspect.signature(factory)
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "nothing"
        hint = f", as in {name}:NAME" if "missing" in str(error) and not argument else ""
        raise InputError(f"the {kind} {spec!r}: {error}{hint} (it takes {takes})") from None
    return factory(*arguments, **options)
