"""Bradley–Terry scores for rankings of two, and why some systems may have none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics.human import wording
from metrics.human.analysis import Measure
from metrics.human.columns import codes, document_codes, names
from metrics.human.protocol import Finding, jackknife_terms
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.bradley_terry import BradleyTerry
from metrics.stats.estimate import Codes
from metrics.stats.jackknife import judges_are_fixed

BRADLEY_TERRY = Measure(
    "bradley_terry", gettext_noop("Bradley–Terry score"), True, gettext_noop("log-odds")
)


def bradley_terry(rows: pd.DataFrame, ranking: Codes) -> tuple[Finding, list[str]]:
    """For one condition and criterion: the finding, and sentences on the systems that it lacks."""
    system, judge = codes(rows, "system"), codes(rows, "participant")
    model = BradleyTerry(rows["value"].to_numpy(), system, ranking)
    finding = finding_of_pairs(model, system, judge, document_codes(rows))
    return finding, list(_without_scores(model, np.array(names(rows["system"]), dtype=object)))


def finding_of_pairs(model: BradleyTerry, system: Codes, judge: Codes, document: Codes) -> Finding:
    these_judges = judges_are_fixed(system, judge)
    found = model.jackknife(judge, document, these_judges=these_judges)
    test, holds_for = jackknife_terms(these_judges, "document")
    return Finding(found.intervals, found.differences, test, holds_for, holds_for)


def _without_scores(model: BradleyTerry, systems: np.ndarray) -> Iterator[str]:
    unbounded = model.linked & ~model.scored
    unbeaten, winless = (unbounded & (model.wins.sum(axis=axis) == 0) for axis in (0, 1))
    for sentence, chosen in (
        (_("%(names)s won every comparison, so no finite Bradley–Terry score fits."), unbeaten),
        (_("%(names)s lost every comparison, so no finite Bradley–Terry score fits."), winless),
        (
            _("For %(names)s, every link to the other systems runs one way: only wins or losses."),
            unbounded & ~unbeaten & ~winless,
        ),
        (
            _("No chain of comparisons links %(names)s to the others, so they share no scale."),
            ~model.linked,
        ),
    ):
        if chosen.any():
            yield sentence % {"names": wording.names(systems[chosen])}
    if model.scored.any() and not model.scored.all():
        yield _("The other systems' scores rest on their comparisons with each other.")
