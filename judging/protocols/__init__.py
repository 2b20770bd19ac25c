"""The protocols: each module here that defines `PROTOCOL` is one, with nothing to register."""

import functools
import importlib
import pkgutil
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from metrics.errors import InputError, Problem, suggest

if TYPE_CHECKING:
    from judging.protocols.base import Protocol


@functools.cache
def all_protocols() -> "dict[str, Protocol]":
    modules = (
        importlib.import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    )
    return {each.PROTOCOL.key: each.PROTOCOL for each in modules if hasattr(each, "PROTOCOL")}


def get_protocol(key: str) -> "Protocol":
    protocols = all_protocols()
    if key not in protocols:
        cause = _("There is no protocol called “%(key)s”.") % {"key": key}
        raise InputError(Problem(cause, suggest(key, protocols)))
    return protocols[key]


def protocol_choices() -> list[tuple[str, str]]:
    return [(key, str(protocol.label)) for key, protocol in all_protocols().items()]
