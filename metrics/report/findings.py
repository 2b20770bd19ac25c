"""The finding in plain words, and its caveats. Every claim is a test's, never an estimate's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics.human import Measure
from metrics.human.wording import Digits, count, listing, names, paragraph, quoted
from metrics.i18n import gettext as _
from metrics.i18n import ngettext
from metrics.report.material import MOST_SECTIONS, MOST_SYSTEMS, Material, Section
from metrics.report.study import progress

# Krippendorff's least alpha for even tentative conclusions about single items.
_LOW_ALPHA = 0.667
_NARROW_P = 0.01
_MOST_LEADERS = 3


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str


def finding(section: Section, measure: Measure) -> Finding:
    systems, pairs = section.results["system"].tolist(), section.pairs(measure)
    tested, significant = int(pairs["p"].notna().sum()), int(pairs["significant"].sum())
    winner = _sole_best(section, measure)
    if len(systems) == 1:
        headline = _("There is only one system, so nothing is compared.")
    elif not tested:
        headline = _("No two systems could be tested against each other.")
    elif not significant:
        headline = _("No significant difference was found between the systems.")
    elif winner and len(systems) == 2:
        headline = _("%(winner)s did significantly better than %(loser)s.") % {
            "winner": quoted(winner),
            "loser": names(system for system in systems if system != winner),
        }
    elif winner:
        headline = _("%(winner)s did significantly better than every other system.") % {
            "winner": quoted(winner)
        }
    elif leaders := _leaders(section, measure):
        headline = _("%(names)s did significantly better than the rest.") % {
            "names": names(leaders)
        }
    else:
        headline = _("Some systems differ, but none was shown to beat all the others.")

    sentences = list(_about_the_top(section, measure, winner, explain=bool(significant)))
    if len(systems) > 2 and significant:
        if loser := _sole_worst(section, measure):
            sentence = _("%(loser)s did significantly worse than every other system.")
            sentences.append(sentence % {"loser": quoted(loser)})
        sentence = _("Pairs that differ significantly: %(count)d of the %(tested)d tested.")
        sentences.append(sentence % {"count": significant, "tested": tested})
    if tested and not significant:
        sentences.append(_("Gaps of the size seen here could be chance."))
    if len(systems) > 1 and not tested:
        sentences.append(_("Nothing shows whether any gap is more than chance."))
    elif tested < len(pairs):
        sentence = _("Pairs that could not be tested: %(count)d of %(total)d.")
        sentences.append(sentence % {"count": len(pairs) - tested, "total": len(pairs)})
    return Finding(headline, paragraph(sentences))


def _leaders(section: Section, measure: Measure) -> list[str]:
    """The first cluster, if it is small, has no winner within it, and others come after."""
    clusters = section.results[f"{measure.key}_cluster"]
    if clusters.isna().any() or clusters.nunique() < 2:
        return []
    leaders = section.results["system"][clusters == 1].tolist()
    differing = section.pairs(measure).query("significant == 1")
    is_split = differing[["system_a", "system_b"]].isin(leaders).all(axis=1).any()
    return [] if is_split or len(leaders) > _MOST_LEADERS else leaders


def _sole_best(section: Section, measure: Measure) -> str:
    pairs = section.pairs(measure)
    return _in_all_pairs(section, pairs["better"][pairs["significant"] == 1])


def _sole_worst(section: Section, measure: Measure) -> str:
    pairs = section.pairs(measure).query("significant == 1")
    worse = pairs["system_a"].where(pairs["system_a"] != pairs["better"], pairs["system_b"])
    return _in_all_pairs(section, worse)


def _in_all_pairs(section: Section, systems: pd.Series) -> str:
    counts = systems.value_counts()
    return next(iter(counts.index[counts == len(section.results) - 1]), "")


def _about_the_top(
    section: Section, measure: Measure, winner: str, *, explain: bool
) -> Iterator[str]:
    results, key = section.results.set_index("system"), measure.key
    if (values := results[key].dropna()).empty:
        return
    top = [winner] if winner else list(values.index[np.isclose(values, values.iloc[0], 1e-9, 0)])
    value, low, high = (results.loc[top[0], key + part] for part in ("", "_low", "_high"))
    digits = section.digits(measure)
    about = {"names": names(top), "value": digits(value), "low": digits(low), "high": digits(high)}
    if len(top) > 1:
        yield _("%(names)s share the best score in these answers, %(value)s.") % about
        return
    if not np.isnan(low):
        about["value"] = _("%(value)s (95%% interval %(low)s to %(high)s)") % about
    if winner or len(results) == 1:
        yield _("%(names)s scored %(value)s.") % about
        return
    yield _("%(names)s has the best score in these answers, %(value)s.") % about
    if explain:
        yield from _against_the_others(section, measure, top[0])


def _against_the_others(section: Section, measure: Measure, system: str) -> Iterator[str]:
    pairs = section.pairs(measure)
    pairs = pairs[(pairs["system_a"] == system) | (pairs["system_b"] == system)]
    others = pairs["system_a"].where(pairs["system_a"] != system, pairs["system_b"])
    significant, won = pairs["significant"] == 1, pairs["better"] == system
    for sentence, rows in (
        (_("It did significantly better than %(names)s."), won),
        (_("Compared directly, it did significantly worse than %(names)s."), significant & ~won),
        (_("It cannot be told apart from %(names)s."), pairs["p"].notna() & ~significant),
        (_("It could not be tested against %(names)s."), pairs["p"].isna()),
    ):
        if chosen := set(others[rows]):
            in_order = [each for each in section.results["system"] if each in chosen]
            yield sentence % {"names": names(in_order)}


def other_measures(section: Section, measures: tuple[Measure, ...]) -> str:
    """Which system, if any, beats all the others on each measure but the primary one."""
    won: dict[str, list[str]] = {}
    for measure in measures:
        if not measure.primary and (winner := _sole_best(section, measure)):
            won.setdefault(winner, []).append(measure.label)
    sentence = _("On %(measures)s, %(winner)s did significantly better than every other system.")
    return paragraph(
        sentence % {"measures": listing(labels), "winner": quoted(winner)}
        for winner, labels in won.items()
    )


def caveats(material: Material) -> Iterator[str]:
    analysis = material.analysis
    if material.study:
        answered, planned = progress(material.study)
        if answered < planned:
            yield _(
                "The study is unfinished: %(answered)s of the %(planned)s planned screens have an "
                "answer, so the balance of the plan may not hold."
            ) % {"answered": count(answered), "planned": count(planned)}
        if material.study["state"] == "open" and not analysis.compares_systems:
            yield _("The study is still open, so these results may change.")
        elif material.study["state"] == "open":
            yield _(
                "The study is still open, so the results may change. Stopping as soon as a "
                "difference looks significant would make false winners more likely."
            )
    yield from analysis.notes
    if analysis.facts["population"]:
        yield analysis.population
    if analysis.compares_systems:
        yield from _about_the_scale(material)
        yield from _about_the_tests(material)
        yield from _about_agreement(material)
    if len(material.all_sections) > MOST_SECTIONS:
        yield _(
            "This report shows the first %(shown)d of %(total)d criteria and conditions. "
            "The CSV files hold them all."
        ) % {"shown": MOST_SECTIONS, "total": len(material.all_sections)}
    if any(len(section.results) > MOST_SYSTEMS for section in material.sections):
        yield _(
            "Figures and tables show the best %(shown)d systems. The CSV files hold them all."
        ) % {"shown": MOST_SYSTEMS}


def _about_the_scale(material: Material) -> Iterator[str]:
    """An interval that reaches 5.01 on a scale of 1 to 5 needs explaining."""
    analysis = material.analysis
    if "value_counts" not in analysis.details or np.isfinite(analysis.primary.maximum):
        return
    given, results = analysis.details["value_counts"]["value"], analysis.results
    if (results["mean_low"] < given.min()).any() or (results["mean_high"] > given.max()).any():
        yield _(
            "Some intervals reach beyond any rating that was given. To keep them within the "
            "scale, give its ends in the columns scale_min and scale_max."
        )


def _about_the_tests(material: Material) -> Iterator[str]:
    tested = material.analysis.comparisons.dropna(subset="p")
    primary = tested[tested["measure"] == material.analysis.primary.key]
    if (primary["significant"] == 0).any():
        yield _(
            "Systems that cannot be told apart are not thereby equal. The interval of their "
            "difference shows how far apart they may be."
        )
    if narrow := int(((primary["significant"] == 1) & (primary["p_adjusted"] > _NARROW_P)).sum()):
        yield ngettext(
            "%(count)d significant difference has an adjusted p-value above 0.01, and deserves "
            "less trust.",
            "%(count)d significant differences have an adjusted p-value above 0.01, and deserve "
            "less trust.",
            narrow,
        ) % {"count": narrow}
    families = len(tested.drop_duplicates(["condition", "criterion", "measure"]))
    if families > 1 and tested["significant"].any():
        yield _(
            "The 5%% risk of a false winner applies to each measure, criterion and condition by "
            "itself. Over all %(count)d such sets of tests, it can be higher."
        ) % {"count": families}


def _about_agreement(material: Material) -> Iterator[str]:
    agreement = material.analysis.agreement
    alphas = agreement[agreement["statistic"].str.startswith("krippendorff_alpha", na=False)]
    values = alphas.drop_duplicates("criterion")["value"].dropna()
    if (values < _LOW_ALPHA).any():
        yield _(
            "Judges often disagreed on single items (Krippendorff's alpha as low as %(alpha)s). "
            "Rely on the averages and their intervals, not on any one answer."
        ) % {"alpha": Digits(2)(values.min())}
