"""The baselines by name, and the options that each takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from metrics.baselines import edmundson, simple
from metrics.baselines.selection import Summary
from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _
from metrics.text import UNITS, Language, Passage


@dataclass(frozen=True)
class Method:
    """A way of making a baseline. One that takes a limit takes it in either unit."""

    run: Callable[..., Summary]
    takes_limit: bool = True
    options: tuple[str, ...] = ()
    #: Gives the options with their defaults, and adds what is wrong with them to a list.
    settle: Callable[[Mapping[str, Any], list[Problem]], dict[str, Any]] | None = None


def _settle_seed(options: Mapping[str, Any], problems: list[Problem]) -> dict[str, Any]:
    seed = options.get("seed", 1)
    if type(seed) is not int:
        cause = _("The seed is “%(value)s”.") % {"value": seed}
        problems.append(Problem(cause, _("Give a whole number, without quotes.")))
    return {"seed": seed}


METHODS: Mapping[str, Method] = MappingProxyType(
    {
        "lead": Method(simple.lead),
        "tf": Method(simple.tf),
        "full": Method(simple.full, takes_limit=False),
        "edmundson": Method(
            edmundson.edmundson,
            options=edmundson.WEIGHTS + edmundson.CUE_LISTS,
            settle=edmundson.settle,
        ),
        "random": Method(simple.random, options=("seed",), settle=_settle_seed),
    }
)


def check_options(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """The method's options with their defaults filled in, as plain values fit for JSON."""
    if method not in METHODS:
        cause = _("No baseline method is called “%(name)s”.") % {"name": method}
        raise InputError(Problem(cause, suggest(method, METHODS)))
    declared = METHODS[method]
    problems = [
        Problem(
            _("The method “%(method)s” has no option “%(name)s”.")
            % {"method": method, "name": name},
            suggest(name, declared.options) or _("Remove it."),
        )
        for name in options
        if name not in declared.options
    ]
    settled = declared.settle(options, problems) if declared.settle else {}
    if problems:
        raise InputError(*problems)
    return settled


def summarize(
    method: str,
    source: Passage,
    language: Language,
    *,
    unit: str | None = None,
    limit: int | None = None,
    **options: Any,
) -> Summary:
    """A baseline summary of at most `limit` sentences or characters. `full` is never cut."""
    settled = check_options(method, options)
    declared = METHODS[method]
    if not declared.takes_limit:
        return declared.run(source, language, **settled)
    if unit not in UNITS or limit is None or limit < 1:
        cause = _("The method “%(method)s” needs a unit and a limit.") % {"method": method}
        remedy = _("Give the unit “sentence” or “character”, and a limit of 1 or more.")
        raise InputError(Problem(cause, remedy))
    return declared.run(source, language, unit=unit, limit=limit, **settled)
