"""Clusters and rank ranges as the WMT24 general task made them, for those who must report these.

Its tests take segments as independent and are not adjusted for the number of pairs, so they
separate more systems than the answers can bear. Nothing else in Hantei rests on them.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from metrics.errors import InputError, Problem, suggest
from metrics.human.analysis import Measure, primary_of
from metrics.human.columns import as_plain
from metrics.human.contents import WMT
from metrics.human.fields import ITEM
from metrics.human.protocol import Summary
from metrics.human.protocols import find_protocol, protocol_names
from metrics.i18n import gettext as _
from metrics.stats.estimate import ALPHA, Floats
from metrics.stats.multiplicity import clusters

DOMAIN = "domain"
_FEW_SEGMENTS = 13


def check_convention(convention: str, protocol: str) -> None:
    if convention not in ("", "wmt"):
        cause = _("No convention is called “%(name)s”.") % {"name": convention}
        raise InputError(Problem(cause, suggest(convention, ["wmt"])))
    if convention and not find_protocol(protocol).scores_outputs:
        cause = _("WMT’s clusters need a score for each segment, which this protocol lacks.")
        others = [name for name in protocol_names() if find_protocol(name).scores_outputs]
        remedy = _("Choose from: %(names)s.") % {"names": ", ".join(others)}
        raise InputError(Problem(cause, remedy))


def wmt_table(summary: Summary, domain: pd.Series) -> pd.DataFrame:
    """`domain` has each used answer's. Where a section lacks any, it is taken as one domain."""
    domains = as_plain(summary.used[list(ITEM)].assign(domain=domain)).drop_duplicates(list(ITEM))
    scores, parts = as_plain(summary.item_scores).merge(domains, on=list(ITEM)), []
    for (condition, criterion), rows in scores.groupby(["condition", "criterion"]):
        measure = primary_of(summary.measures_on(criterion))
        if measure.directed and len(rows := rows.dropna(subset=measure.key)):
            about = {"condition": condition, "criterion": criterion, "measure": measure.key}
            parts.append(_ranked(rows, measure).assign(**about))
    return pd.concat(parts)[WMT.header] if parts else pd.DataFrame(columns=WMT.header)


def _ranked(rows: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    if (rows["domain"] == "").any():
        rows = rows.assign(domain="")
    segments = rows.pivot(index=["domain", *ITEM], columns="system", values=measure.key)
    means = segments.groupby("domain").mean().mean()
    means = means.sort_values(ascending=not measure.higher_is_better, kind="stable")
    domains = [each.to_numpy() for _name, each in segments[means.index].groupby("domain")]
    # At [a, b], a stands above b and differs from it.
    beats = np.zeros((len(means), len(means)), dtype=bool)
    for a, b in combinations(range(len(means)), 2):
        beats[a, b] = _p([each[:, a] - each[:, b] for each in domains]) < ALPHA
    wins, losses = beats.sum(axis=1), beats.sum(axis=0)
    return pd.DataFrame(
        {
            "system": means.index,
            "mean": means.to_numpy(),
            "cluster": clusters(beats),
            "rank_low": losses + 1,
            "rank_high": len(means) - wins,
            "wins": wins,
            "losses": losses,
            "segments": segments[means.index].count().to_numpy(),
            "domains": len(domains),
        }
    )


def _p(domains: list[Floats]) -> float:
    """Wilcoxon's two-sided signed-rank test in each domain, combined by Stouffer's method."""
    shared = [known for each in domains if len(known := each[~np.isnan(each)])]
    if not shared:
        return 1.0
    p = np.array([signed_rank_p(each) for each in shared])
    with np.errstate(invalid="ignore"):
        return float(special.ndtr(special.ndtri(p).sum() / np.sqrt(len(p))))


def signed_rank_p(differences: Floats) -> float:
    """As SciPy's `wilcoxon`, which takes seconds to try every sign of a few tied differences."""
    from scipy.stats import rankdata, wilcoxon

    if len(differences) > _FEW_SEGMENTS and differences.any():
        return float(wilcoxon(differences).pvalue)
    decided = differences[differences != 0]
    ranks, sums = rankdata(np.abs(decided)), np.zeros(1)
    for rank in ranks:
        sums = np.append(sums, sums + rank)
    found = ranks[decided > 0].sum()
    return min(2 * float(min(np.mean(sums <= found), np.mean(sums >= found))), 1)
