"""Protocols and scores that other installed packages offer through their entry points.

A plug-in that is broken, or that asks for a key which is taken, is left out with a warning. All
else keeps working, so installing a package cannot stop a study that does not use it.
"""

import importlib
import importlib.util
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, TypeVar

from metrics.errors import Problem
from metrics.i18n import gettext as _

PROTOCOLS = "hantei.protocols"
SCORES = "hantei.scores"

T = TypeVar("T")


class UnfitPluginError(Exception):
    """A plug-in can be imported, but does not offer what its entry point promises."""


@dataclass
class Plugins(Generic[T]):
    """What the entry points of one group gave, by key."""

    found: dict[str, T] = field(default_factory=dict)
    # The name and version of the package that each came from, such as "hantei-facts-1.2".
    packages: dict[str, str] = field(default_factory=dict)
    # Why the others were left out. One that could not be loaded goes by its entry point's name.
    faults: dict[str, Problem] = field(default_factory=dict)


def load_plugins(
    group: str, read: Callable[[Any, Any], Mapping[str, T]], built_in: Collection[str]
) -> Plugins[T]:
    """`read` is given what an entry point names and its module, and returns its offers by key."""
    plugins: Plugins[T] = Plugins()
    offers: dict[str, list[tuple[str, T]]] = defaultdict(list)
    for entry in _entry_points(group):
        package = f"{entry.dist.name}-{entry.dist.version}" if entry.dist else entry.value
        try:
            offered = read(entry.load(), importlib.import_module(entry.module))
        except (Exception, SystemExit) as error:
            plugins.faults[entry.name] = _broken(entry.name, package, error)
            continue
        for key, value in offered.items():
            if (package, value) not in offers[key]:
                offers[key].append((package, value))
    for key, rivals in offers.items():
        if key in built_in or len(rivals) > 1:
            # Choosing one of two could read a stored answer by the wrong protocol.
            plugins.faults[key] = _clash(key, [package for package, _value in rivals], built_in)
        else:
            plugins.packages[key], plugins.found[key] = rivals[0]
    for fault in plugins.faults.values():
        _warn_once(str(fault))
    return plugins


def plugin_folders(name: str) -> list[Path]:
    """The folders called `name`, such as "templates", in the packages that offer protocols.

    No plug-in is imported for this, so Django's settings can ask.
    """
    folders: list[Path] = []
    for entry in _entry_points(PROTOCOLS):
        try:
            top, *inner = entry.module.split(".")
            spec = importlib.util.find_spec(top)
        except (AttributeError, AssertionError, ImportError, ValueError):
            # The entry point is malformed, which loading it reports.
            continue
        for root in (spec and spec.submodule_search_locations) or ():
            folders += (Path(root, *inner[:depth], name) for depth in range(len(inner) + 1))
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def _entry_points(group: str) -> list[metadata.EntryPoint]:
    return sorted(_installed().select(group=group), key=lambda entry: (entry.name, entry.value))


_installed = cache(metadata.entry_points)


def _broken(name: str, package: str, error: BaseException) -> Problem:
    is_plain = isinstance(error, UnfitPluginError)
    reason = str(error) if is_plain else f"{type(error).__name__}: {error}"
    cause = _("The plug-in “%(name)s” of the package %(package)s is left out: %(reason)s.")
    values = {"name": name, "package": package, "reason": " ".join(reason.split()).rstrip(".")}
    return Problem(cause % values, _("Mend, upgrade or uninstall that package."))


def _clash(key: str, packages: list[str], built_in: Collection[str]) -> Problem:
    if key in built_in:
        cause = _("The plug-in “%(name)s” of %(packages)s is left out: Hantei has its own.")
    else:
        cause = _("The plug-in “%(name)s” is left out: it is offered twice, by %(packages)s.")
    remedy = _("Give it another name, or uninstall a package.")
    return Problem(cause % {"name": key, "packages": ", ".join(packages)}, remedy)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("hantei.plugins").warning("%s", message)
