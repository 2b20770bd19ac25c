"""The organizer's pages. Every module here is loaded, so a new one has only to register itself."""

import importlib
import pkgutil


def load_modules() -> None:
    """Imports every page's module. It cannot happen on import, since the site is in here too."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
