"""The organizer's pages. Every module here is loaded, so a new one has only to register itself."""

import importlib
import pkgutil


def load_modules() -> None:
    """Not done on import: the site that they register with is itself imported from here."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
