"""What a reader must know of the scores and their correlations, and what their codes mean."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from metrics.correlation.findings import ACCURACY, FEWEST_TO_CORRELATE, SOFT_ACCURACY, Blank
from metrics.correlation.matching import Judged
from metrics.correlation.systems import Condition
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.shortening import first_few
from metrics.stats.estimate import Floats

# With fewer, an interval for Pearson's r of 0.9 reaches below 0.5.
_FEW_SYSTEMS = 8
_SHOWN_NAMES = 8

_CODES = {
    "pearson": gettext_noop("Pearson's r"),
    "spearman": gettext_noop("Spearman's ρ"),
    "kendall": gettext_noop("Kendall's τ-b"),
    ACCURACY: gettext_noop("Pairwise accuracy"),
    SOFT_ACCURACY: gettext_noop("Soft pairwise accuracy"),
    Blank.TOO_FEW_SYSTEMS: gettext_noop(
        "A correlation over systems needs three that have both a score and a human result, and "
        "pairwise accuracy needs two."
    ),
    Blank.TOO_FEW_ITEMS: gettext_noop(
        "A correlation over items needs three that have both a score and a human result."
    ),
    Blank.CONSTANT_SCORE: gettext_noop("The score is the same throughout, so it orders nothing."),
    Blank.CONSTANT_ANSWERS: gettext_noop(
        "The human results are the same throughout, so there is no order to agree with."
    ),
    Blank.NO_PAIRS: gettext_noop(
        "People preferred no output to another for the same item, so there is no pair to order."
    ),
    Blank.UNTESTED: gettext_noop(
        "Soft pairwise accuracy needs a pair of systems that was tested both on the score and on "
        "the answers."
    ),
    Blank.ONE_DOCUMENT: gettext_noop(
        "An agreement over items rests on a single document or topic, so it has no interval."
    ),
    Blank.NO_VARIATION: gettext_noop(
        "An agreement over items is the same whichever document is left out, so it has no interval."
    ),
}


def glossary(correlations: pd.DataFrame) -> dict[str, str]:
    codes = {*correlations["statistic"], *correlations["blank"]}
    return {str(code): _(text) for code, text in _CODES.items() if code in codes}


def about_scores(condition: Condition) -> Iterator[str]:
    if names := [str(each.rule) for each in condition.metrics if each.rule.is_approximate]:
        yield _(
            "The table has no statistics for %(names)s, so a system's score is the mean over "
            "segments, which is not the usual corpus score."
        ) % {"names": _listed(names)}
    systems = condition.systems
    if names := list(systems["system"][systems["is_reference"]].unique()):
        yield _(
            "A reference is scored against the other references only, so it is not tested against "
            "any system: %(names)s."
        ) % {"names": _listed(names)}
    if any(map(condition.apart, condition.metrics)):
        yield _("For the same reason, references are left out of the correlations.")
    if names := [str(each.rule) for each in condition.metrics if each.rule.sign < 0]:
        yield _("Lower is taken as better for %(names)s.") % {"names": _listed(names)}
    yield from (note for note in systems["note"].unique() if note)


def about_coverage(judged: Judged, scores: dict[str, Floats]) -> Iterator[str]:
    """`scores` holds, by metric, the score of each judged output or NaN."""
    systems = judged.outputs["system"].to_numpy()
    unscored = np.isnan(list(scores.values())).all(axis=0)
    if unscored.all():
        yield _(
            "No score belongs to an item that was judged. Check that the scores and the answers "
            "name systems, documents and topics alike."
        )
        return
    if absent := sorted(set(systems) - set(systems[~unscored])):
        yield _(
            "These systems have no score, and are left out of the correlations: %(names)s. "
            "A reference is never scored against itself."
        ) % {"names": _listed(absent)}
    others = ~np.isin(systems, absent)
    for metric, values in scores.items():
        # A reference has no score against itself alone, which needs no remark.
        if ":reference=" not in metric and (count := np.isnan(values[others]).sum()):
            yield _(
                "Judged items without a score by %(metric)s are left out of its correlations: "
                "%(count)d of %(total)d."
            ) % {"metric": metric, "count": count, "total": others.sum()}


def about_correlations(correlations: pd.DataFrame) -> Iterator[str]:
    systems = correlations["n"][correlations["level"] == "system"]
    if len(systems) and FEWEST_TO_CORRELATE <= systems.max() < _FEW_SYSTEMS:
        yield _(
            "With only %(count)d systems, a correlation over systems says very little, and its "
            "interval may span the whole range. Go by the correlations over items."
        ) % {"count": systems.max()}
    for code in Blank:
        if len(names := correlations["metric"][correlations["blank"] == code.value].unique()):
            parts = {"reason": _(_CODES[code]), "names": _listed(names)}
            yield _("%(reason)s This leaves blanks for: %(names)s.") % parts


def _listed(names: Iterable[str]) -> str:
    return first_few(names, _SHOWN_NAMES)
