"""One module for each protocol's analysis. The module's name is the protocol's."""

import importlib
import pkgutil

from metrics.errors import InputError, Problem, suggest
from metrics.human.protocol import Protocol
from metrics.i18n import gettext as _


def protocol_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def find_protocol(name: str) -> Protocol:
    if name not in protocol_names():
        cause = _("No protocol is called “%(name)s”.") % {"name": name}
        raise InputError(Problem(cause, suggest(name, protocol_names())))
    return importlib.import_module(f"{__name__}.{name}").PROTOCOL


def own_criteria(name: str) -> dict[str, str]:
    """The labels of the criteria that a protocol names itself, in the reader's language."""
    return find_protocol(name).criteria()
