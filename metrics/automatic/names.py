"""Metrics by name, and signatures read back.

A name is `metric:parameter=value:...`. A signature is a name with every parameter, followed by
the facts that the value depends on, so a signature is a name too.
"""

import importlib
import pkgutil
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from metrics.automatic import scores
from metrics.automatic.corpus import Panel
from metrics.automatic.metric import REGISTRY, Metric
from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _
from metrics.plugins import SCORES, Plugins, UnfitPluginError, load_plugins
from metrics.text import Language

# Other data is a mistake that the user can mend. Other versions may be all that there is.
DATA_FACTS = ("language", "references", "background")
VERSION_FACTS = ("words", "sentences", "package", "hantei")
FACTS = DATA_FACTS + VERSION_FACTS
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


@cache
def _load_scores() -> Plugins[type[Metric]]:
    """Fills the registry with Hantei's own scores, and then with those of plug-ins."""
    for module in pkgutil.iter_modules(scores.__path__):
        importlib.import_module(f"{scores.__name__}.{module.name}")
    known = dict(REGISTRY)
    built_in = [name for name, kind in known.items() if kind.is_built_in()]
    plugins = load_plugins(SCORES, _read_plugin, built_in)
    # A class registers itself when it is imported, also one of a plug-in that is left out.
    REGISTRY.clear()
    REGISTRY.update({name: kind for name, kind in known.items() if name not in plugins.faults})
    REGISTRY.update({name: known[name] for name in built_in} | plugins.found)
    for name, kind in plugins.found.items():
        kind.package = plugins.packages[name]
    return plugins


def _read_plugin(named: Any, module: Any) -> dict[str, type[Metric]]:
    """An entry point names one score's class, or a module that defines some."""
    kinds = [
        each
        for each in (vars(module).values() if named is module else [named])
        if isinstance(each, type) and issubclass(each, Metric) and "name" in vars(each)
        if not each.is_built_in()
    ]
    if not kinds:
        raise UnfitPluginError(_("it names no subclass of Metric that has a name"))
    for kind in kinds:
        if not _NAME.fullmatch(kind.name):
            raise UnfitPluginError(_("its name must be of a-z, 0-9, - and _, with a letter first"))
        declared = {
            "summary": hasattr(kind, "summary"),
            "statistics": kind.statistics is not Metric.statistics,
        }
        if lacking := ", ".join(name for name, is_there in declared.items() if not is_there):
            raise UnfitPluginError(_("it does not declare %(names)s") % {"names": lacking})
    return {kind.name: kind for kind in kinds}


def available_metrics() -> dict[str, type[Metric]]:
    """Each metric's declaration: `summary`, `parameters`, `inputs`, `higher_is_better`."""
    _load_scores()
    return dict(sorted(REGISTRY.items()))


def needs_references(text: str) -> bool:
    """Whether the metric that a name or a signature gives needs them. An unknown one does."""
    kind = available_metrics().get(re.split("[:,]", text)[0].strip().lower(), Metric)
    return kind.needs_references()


def parse_metrics(texts: str | Iterable[str], language: Language) -> list[Metric]:
    parsed, problems = [], []
    for text in [texts] if isinstance(texts, str) else texts:
        try:
            parsed.append(_parse(text, language))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    if not parsed:
        raise InputError(Problem(_("No metric was named."), suggest("", available_metrics())))
    return parsed


def _parse(text: str, language: Language) -> Metric:
    # A comma parts settings too, but not within a number: `a=1,3` is one bad value.
    name, *settings = (part.strip() for part in re.split(r":|,(?=\s*[A-Za-z_]+\s*=)", text))
    known = available_metrics()
    if not (kind := known.get(name.lower())):
        cause = _("No metric is called “%(name)s”.") % {"name": name}
        fault = _load_scores().faults.get(name.lower())
        raise InputError(fault or Problem(cause, suggest(name, known)))
    given, claims, problems = {}, {}, []
    for setting in settings:
        key, _equals, value = (part.strip() for part in setting.partition("="))
        names = {"metric": kind.name, "name": key, "value": value}
        if key in given or key in claims:
            problems.append(Problem(_("“%(metric)s” is given “%(name)s” twice.") % names))
        elif key in kind.parameters:
            try:
                given[key] = kind.parameters[key].parse(value)
            except ValueError as remedy:
                cause = _("The parameter “%(name)s” of “%(metric)s” cannot be “%(value)s”.")
                problems.append(Problem(cause % names, str(remedy)))
        elif key in FACTS:
            claims[key] = value
        else:
            cause = _("“%(metric)s” has no parameter “%(name)s”.") % names
            problems.append(Problem(cause, suggest(key, kind.parameters)))
    if problems:
        raise InputError(*problems)
    return kind(language, given, claims)


def check_claims(metric: Metric, panels: Sequence[Panel]) -> None:
    """Compares a signature that was given as a metric with what this run has."""
    actual = [metric.all_facts(panel) for panel in panels]
    problems = []
    for key, claimed in metric.claims.items():
        found = [facts.get(key, "-") for facts in actual]
        if claimed in found:
            continue
        cause = _(
            "The signature of “%(metric)s” has %(key)s=%(claimed)s, "
            "but this run has %(key)s=%(found)s."
        ) % {"metric": metric, "key": key, "claimed": claimed, "found": found[0]}
        if key in DATA_FACTS:
            remedy = _("Give the data that it was made with, or score anew with “%(metric)s”.")
            problems.append(Problem(cause, remedy % {"metric": metric}))
        else:
            remedy = _("The value may differ, so it has a new signature.")
            panels[0].corpus.remarks.add(Problem(cause, remedy))
    if problems:
        raise InputError(*problems)
