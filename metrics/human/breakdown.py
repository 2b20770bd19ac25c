"""The results within each group of documents, their equal-weight mean, and whether gaps differ.

Each group is analyzed as the whole table is, so this serves every protocol that compares systems.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.human import tables, wording
from metrics.human.analysis import Breakdown
from metrics.human.columns import as_plain, codes, document_codes
from metrics.human.fields import FEW_DOCUMENTS, Groups
from metrics.human.protocol import Finding, Protocol, Section, Summary
from metrics.i18n import gettext as _
from metrics.stats import groups as stats
from metrics.stats.estimate import ALPHA, Blank, BoundedMeans, Codes, Estimate, Flags

_PAIR = ["condition", "criterion", "measure", "system_a", "system_b"]
_DEPENDENCE = [
    *("dependence", "dependence_low", "dependence_high"),
    *("dependence_p", "dependence_p_adjusted", "depends"),
]
Claim = Callable[[Finding], Estimate | None]


@dataclass(frozen=True)
class _Part:
    """One group's share of a section."""

    level: str
    section: Section
    # Where its systems stand among the whole section's.
    places: Codes
    answers: int
    documents: int
    judges: set[int]
    # The documents and, where they are what is sampled, the topics.
    units: set[tuple[str, int]]


def break_down(
    by: str, groups: Groups, whole: Summary, table: pd.DataFrame, protocol: Protocol
) -> Breakdown:
    """`whole` is what the protocol made of `table`, and `groups` divides the answers it used."""
    if "block_size" in table:
        # The blocks that were used are finished, though a group holds only some of their texts.
        table = table.assign(block_size=0.0)
    answers = table.loc[groups.level.index[groups.level != ""]]
    pooled = whole if len(answers) == len(whole.used) else protocol.summarize(answers, table)
    rows = {level: answers[groups.level[answers.index] == level] for level in groups.levels}
    summaries = {level: protocol.summarize(each, table) for level, each in rows.items()}
    keys = [measure.key for measure in whole.measures]
    sections: dict[str, list[Section]] = {level: [] for level in [*groups.levels, ""]}
    contrasts, small = [], set()
    for section in (_complete(each, keys) for each in pooled.sections):
        parts = list(_parts(section, summaries, answers, keys))
        small |= {part.level for part in parts if part.documents < FEW_DOCUMENTS}
        tested = {key: _tested(parts, key) for key in keys}
        for place, part in enumerate(parts):
            findings = {key: each[place] for key, each in tested.items()}
            sections[part.level].append(replace(part.section, findings=findings))
        if parts:
            means = {key: _mean(section, parts, key) for key in keys}
            sections[""].append(replace(section, findings=means))
        if parts and len(section.systems) > 1:
            contrasts += [_dependence(section, parts, key, tested[key]) for key in keys]

    def joined(tabulate: Callable[[Summary], pd.DataFrame]) -> pd.DataFrame:
        made = {level: tabulate(replace(whole, sections=own)) for level, own in sections.items()}
        frames = [as_plain(each).assign(by=by, level=level) for level, each in made.items()]
        frame = pd.concat([each for each in frames if len(each)] or frames[-1:], ignore_index=True)
        return frame[["by", "level", *frame.columns[:-2]]]

    comparisons = joined(tables.comparisons_table)
    if contrasts:
        comparisons = comparisons.merge(pd.concat(contrasts), "left", ["level", *_PAIR])
    comparisons = comparisons.reindex(columns=list(dict.fromkeys([*comparisons, *_DEPENDENCE])))
    comparisons["depends"] = (comparisons["dependence_p_adjusted"] < ALPHA).astype(int)
    outside = whole.used[(groups.level == "").reindex(whole.used.index)]
    return Breakdown(
        by,
        groups.levels,
        joined(lambda summary: tables.results_table(summary, protocol.result_columns)),
        comparisons,
        [*groups.notes, *_notes(by, [each for each in groups.levels if each in small], outside)],
    )


def _complete(section: Section, keys: list[str]) -> Section:
    """With blanks for a measure that its answers cannot give, such as errors without spans."""
    count, other = len(section.systems), next(iter(section.findings.values()))
    nothing = Finding(
        stats.absent((count,)),
        stats.absent((count, count)),
        other.test,
        other.population,
        other.interval_population,
    )
    return replace(section, findings={key: section.findings.get(key, nothing) for key in keys})


def _parts(
    whole: Section, summaries: dict[str, Summary], answers: pd.DataFrame, keys: list[str]
) -> Iterator[_Part]:
    clusters = pd.DataFrame(
        {
            "judge": codes(answers, "participant"),
            "document": document_codes(answers),
            "topic": np.where(answers["topic"] != "", codes(answers, "topic"), -1),
        },
        answers.index,
    )
    kinds = ["document", *["topic"] * ("topics" in whole.columns)]
    for level, summary in summaries.items():
        used = summary.used[summary.used["condition"] == whole.condition]
        # Some protocols name the criteria themselves, and draw each from all the answers.
        if (of_criterion := used["criterion"] == whole.criterion).any():
            used = used[of_criterion]
        own = clusters.loc[used.index]
        for section in summary.sections:
            if (section.condition, section.criterion) == (whole.condition, whole.criterion):
                yield _Part(
                    level,
                    _complete(section, keys),
                    pd.Index(whole.systems).get_indexer(section.systems),
                    len(own),
                    own["document"].nunique(),
                    set(own["judge"]),
                    {(kind, code) for kind in kinds for code in own[kind].unique()},
                )


def _tested(parts: list[_Part], key: str) -> list[Finding]:
    """Each claim's tests are one family over all groups, of which small ones take no part."""
    findings = [part.section.findings[key] for part in parts]

    def family(claim: Claim) -> list[Estimate]:
        own = [claim(each) or stats.absent(each.differences.value.shape) for each in findings]
        return stats.in_one_family(
            [
                each if part.documents >= FEW_DOCUMENTS else stats.untested(each, Blank.SMALL_GROUP)
                for each, part in zip(own, parts, strict=True)
            ]
        )

    claims = map(family, (_broadest, _for_these_judges, _for_new_judges))
    return [
        replace(each, differences=broadest, these_judges=narrower, new_judges=wider)
        for each, broadest, narrower, wider in zip(findings, *claims, strict=True)
    ]


def _broadest(finding: Finding) -> Estimate:
    return finding.differences


def _for_these_judges(finding: Finding) -> Estimate:
    return finding.for_these_judges


def _for_new_judges(finding: Finding) -> Estimate | None:
    return finding.for_new_judges


def _mean(whole: Section, parts: list[_Part], key: str) -> Finding:
    pooled, findings = whole.findings[key], [part.section.findings[key] for part in parts]
    sizes = np.array([part.answers for part in parts])

    def overlap(members: list[set[Any]]) -> Flags:
        return np.array([[not first.isdisjoint(other) for other in members] for first in members])

    by_units = overlap([part.units for part in parts])
    by_any = by_units | overlap([part.judges for part in parts])

    def mean(claim: Claim, holds_for: str) -> Estimate:
        shape = (claim(pooled) or pooled.differences).value.shape
        spread = [
            stats.among(own, part.places, len(whole.systems))
            if (own := claim(each))
            else stats.untested(
                stats.among(each.differences, part.places, len(whole.systems)), Blank.ONE_JUDGE
            )
            for each, part in zip(findings, parts, strict=True)
        ]
        linked = by_units if "these judges" in holds_for else by_any
        return stats.equal_weight_mean(
            spread, claim(pooled) or stats.absent(shape), sizes / sizes.sum(), linked
        )

    def scores(claim: Claim) -> Estimate:
        means, like = mean(claim, pooled.interval_population), claim(pooled)
        if isinstance(like, BoundedMeans):
            return BoundedMeans.within(means, like.minimum, like.maximum)
        return means

    narrower, wider = mean(_for_these_judges, "these judges"), mean(_for_new_judges, "")
    # A group's own interval may hold for its few judges alone.
    holds_for = max(
        (each.interval_population for each in [pooled, *findings]),
        key=lambda claim: "these judges" in claim,
    )
    return replace(
        pooled,
        scores=scores(lambda each: each.scores),
        adjusted=scores(lambda each: each.standing),
        interval_population=holds_for,
        differences=narrower if "these judges" in pooled.population else wider,
        these_judges=narrower,
        new_judges=wider,
    )


def _dependence(
    whole: Section, parts: list[_Part], key: str, tested: list[Finding]
) -> pd.DataFrame:
    systems = np.array(whole.systems, dtype=object)
    spread = [
        stats.among(each.differences, part.places, len(systems))
        for each, part in zip(tested, parts, strict=True)
    ]
    a, b = np.triu_indices(len(systems), 1)
    pair = dict(
        zip(_PAIR, (whole.condition, whole.criterion, key, systems[a], systems[b]), strict=True)
    )
    frames = []
    for part, contrast, adjusted in zip(parts, *stats.dependence(spread), strict=True):
        numbers = (contrast.value, contrast.low, contrast.high, contrast.p, adjusted)
        own = {name: each[a, b] for name, each in zip(_DEPENDENCE, numbers, strict=False)}
        frames.append(pd.DataFrame({"level": part.level, **pair, **own}))
    return pd.concat(frames)


def _notes(by: str, small: list[str], outside: pd.DataFrame) -> Iterator[str]:
    name = wording.quoted(by)
    if len(outside):
        sentence = _("Documents with no %(field)s are left out of its breakdown: %(count)d.")
        yield sentence % {"field": name, "count": len(set(codes(outside, "parent", "document")))}
    if small:
        sentence = _("By %(field)s, groups of fewer than ten documents are not tested: %(names)s.")
        yield sentence % {"field": name, "names": wording.names(small)}
