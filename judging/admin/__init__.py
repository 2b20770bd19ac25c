"""The organizer's pages. Every module here is loaded, so a new one has only to register itself."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
