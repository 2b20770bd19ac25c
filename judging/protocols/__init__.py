"""The protocols: each module in or below this folder that defines `PROTOCOL` is one."""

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
        importlib.import_module(found.name)
        for found in pkgutil.walk_packages(__path__, f"{__name__}.")
    )
    found = {each.PROTOCOL.key: each.PROTOCOL for each in modules if hasattr(each, "PROTOCOL")}
    return dict(sorted(found.items()))


def get_protocol(key: str) -> "Protocol":
    protocols = all_protocols()
    if key not in protocols:
        cause = _("There is no protocol called “%(key)s”.") % {"key": key}
        raise InputError(Problem(cause, suggest(key, protocols)))
    return protocols[key]


def protocol_choices() -> list[tuple[str, str]]:
    return [(key, str(protocol.label)) for key, protocol in all_protocols().items()]
