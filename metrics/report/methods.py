"""The methods, for a paper. A sentence is written only where the files bear it out."""

from collections.abc import Iterator

from metrics import __version__
from metrics.human.wording import Digits, count, listing, names, paragraph
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.report import automatic, models, procedure, scoring, waves
from metrics.report.material import Material

_DEFINITIONS = {
    "mean_rank": gettext_noop(
        "Mean rank (1 is best) was averaged over the judges of a screen, then over screens."
    ),
    "expected_wins": gettext_noop(
        "Expected Wins is a system's share of wins against an opponent, ties aside, averaged over "
        "its opponents."
    ),
    "win_rate": gettext_noop(
        "Win rate is a system's share of wins, with a tie as half a win, averaged over the judges "
        "of a screen, then over screens."
    ),
    "bradley_terry": gettext_noop(
        "Bradley–Terry scores were fitted by maximum likelihood, with a tie as half a win for "
        "each side, and are given as log-odds with a mean of zero. A difference in them counts "
        "only where that in win rate does too."
    ),
    "preference": gettext_noop(
        "Mean preference counts a choice by its degree, as positive for the preferred output and "
        "negative for the other, with a tie as 0, and is averaged as win rate is."
    ),
    "best_worst": gettext_noop(
        "The best–worst score is the share of a system's screens on which it was chosen as best, "
        "less the share on which it was chosen as worst, averaged over the judges of a screen, "
        "then over screens."
    ),
    "mean": gettext_noop("Ratings were averaged over the judges of an output, then over outputs."),
    "mean_z": gettext_noop("Z-scores were taken for each judge and criterion, and averaged alike."),
    "f": gettext_noop(
        "Recall, precision and F were computed for each block (one judge, topic and system), and "
        "averaged over judges, then over topics. Answer Level A counts the texts graded A as "
        "relevant, and Answer Level B those graded A or B."
    ),
    "time": gettext_noop("TIME is the seconds spent on a block."),
    "length": gettext_noop("LENGTH is the mean number of characters in an output."),
}
_TESTS = {
    "two_way_jackknife": gettext_noop(
        "For %(measures)s, pairs of systems were compared by t-tests with a two-way jackknife "
        "variance, clustered by judge and by document or topic."
    ),
    "document_jackknife": gettext_noop(
        "For %(measures)s, pairs of systems were compared by t-tests with a jackknife variance, "
        "clustered by document."
    ),
    "topic_jackknife": gettext_noop(
        "For %(measures)s, pairs of systems were compared by t-tests with a jackknife variance, "
        "clustered by topic."
    ),
    "cell_model": gettext_noop(
        "For %(measures)s, pairs of systems were compared by t-tests from a least-squares model "
        "of the topic–system cell means, with effects of system, topic and group, and an error "
        "variance for each system, shrunk toward the pooled one."
    ),
    "paired_t": gettext_noop(
        "For %(measures)s, pairs of systems were compared by paired t-tests over topics."
    ),
    "sign_test": gettext_noop(
        "For %(measures)s, a sign test was used where a difference was the same throughout."
    ),
    "position": gettext_noop("For %(measures)s, the model also had an effect of block position."),
    "sign_flip": gettext_noop(
        "For %(measures)s, where the answers took few values, the p-value is the larger of the "
        "t-test's and that of a sign-flip test over documents."
    ),
    "tastes": gettext_noop(
        "For %(measures)s, the claim about new judges added a judge-by-system variance, estimated "
        "from all systems together, with Satterthwaite's degrees of freedom."
    ),
    "rare_failures": gettext_noop(
        "For %(measures)s, where the leading system was near the top of the scale, the p-value is "
        "at least the binomial chance of having missed its rare failures."
    ),
    "log": gettext_noop("%(measures)s was compared on a logarithmic scale."),
    "shared_trials": gettext_noop(
        "An anchor was compared with a system only on the screens that showed both."
    ),
}
_LATER = ("tastes", "sign_test", "sign_flip", "rare_failures", "position", "log", "shared_trials")


def methods(material: Material) -> list[str]:
    """The paragraphs."""
    parts = [
        [
            *procedure.task(material),
            *procedure.design(material),
            *procedure.judges(material),
            *procedure.left_out(material),
        ],
        [*definitions(material), *inference(material), *agreement(material), software(material)],
        list(_scores(material)),
        list(models.methods(material)),
    ]
    return [paragraph(sentences) for sentences in parts if sentences]


def definitions(material: Material) -> Iterator[str]:
    if material.sections:
        measures = material.analysis.measures
        # A protocol without blocks that measures time says for itself what it is.
        defined = _DEFINITIONS.keys() - (() if "blocks" in material.analysis.facts else {"time"})
        yield from (_(_DEFINITIONS[each.key]) for each in measures if each.key in defined)
        if any(each.is_share for each in material.sections):
            yield _("A yes, or a choice that was taken, counted as 100, and its absence as 0.")
        if len(measures) > 1:
            sentence = _("The primary measure is %(measure)s.")
            yield sentence % {"measure": material.analysis.primary.label}


def inference(material: Material) -> Iterator[str]:
    analysis = material.analysis
    if not material.sections:
        return
    if analysis.results[[f"{each.key}_low" for each in analysis.measures]].notna().any(axis=None):
        yield _("The 95%% intervals come from a cluster jackknife.") % {}
        shares = (each.results[each.primary.key] for each in material.sections if each.is_share)
        if any(each.isin((0, 100)).any() for each in shares):
            yield _(
                "A share of 0 or 100 has a Clopper–Pearson interval, with a cluster as a trial."
            )
    if material.withheld:
        if any(each.is_adjusted(each.primary) for each in material.sections):
            yield material.adjustment
        yield _("The study is unfinished, so no test is reported.")
        return
    tested = analysis.comparisons.dropna(subset="p")
    labels = {measure.key: measure.label for measure in analysis.measures}
    used: dict[str, dict[str, None]] = {}
    for code, measure in tested[["test", "measure"]].drop_duplicates().itertuples(index=False):
        # The looks of a study with a goal are told of once, for all measures.
        parts = [part for part in code.split("+") if part != "waves"]
        for part in parts if set(parts) <= _TESTS.keys() else [code]:
            used.setdefault(part, {})[labels[measure]] = None
    if analysis.facts["on_adjusted_means"]:
        yield from _about_adjusted_means(set(analysis.comparisons["test"]))
        # With few judges, a test's name tells only of the claim about these.
        if "document_jackknife" in used and tested["p_new_judges"].notna().any():
            used["tastes"] = used["document_jackknife"]
    elif used and analysis.facts.get("matched"):
        yield _(
            "Before two systems were compared, their outcomes were weighted to the same mix of "
            "opponents, and of documents and judges unless those were spread as if at random."
        )
    for code in sorted(used, key=lambda code: code in _LATER):
        sentence = _(_TESTS[code]) if code in _TESTS else _("For %(measures)s: %(test)s")
        yield sentence % {"measures": listing(used[code]), "test": analysis.glossary.get(code)}
    if used:
        yield from _families(material)
    yield from waves.inference(material)
    if untested := len(analysis.comparisons) - len(tested):
        yield _("Of %(total)s comparisons, %(count)s could not be tested.") % {
            "total": count(len(analysis.comparisons)),
            "count": count(untested),
        }
    if not used:
        yield analysis.population


def _about_adjusted_means(codes: set[str]) -> Iterator[str]:
    tests = {code.partition("+")[0] for code in codes}
    if tests - {"two_way_jackknife"}:
        yield _(
            "Systems were compared on means adjusted by least squares for the items and judges "
            "that each one met."
        )
    if "two_way_jackknife" in tests:
        yield _(
            "Where the judges' leniency could not be fitted, means were adjusted by least squares "
            "for the items alone."
        )


def _families(material: Material) -> Iterator[str]:
    pairs = material.analysis.comparisons
    if (pairs["p_new_judges"] - pairs["p_these_judges"]).abs().gt(0).any():
        yield _(
            "Each pair was tested for these judges, taking the texts as a sample, and for new "
            "judges, taking the judges as a sample too."
        )
    else:
        yield material.analysis.population
    sentence = _(
        "Tests were two-sided at the 0.05 level, with Holm's adjustment over the pairs of each "
        "measure."
    )
    if len(material.all_sections) > 1:
        sentence = _(
            "Tests were two-sided at the 0.05 level, with Holm's adjustment over the pairs of all "
            "criteria and conditions together for the finding and the main table, and of each by "
            "itself elsewhere."
        )
    yield sentence


def agreement(material: Material) -> Iterator[str]:
    analysis = material.analysis
    # A protocol lists first the statistic that suits it best.
    first = analysis.agreement.dropna(subset="value").drop_duplicates("criterion")
    for statistic, rows in first.groupby("statistic", sort=False):
        values = [Digits(2)(value) for value in rows["value"]]
        if analysis.agreement["criterion"].nunique() > 1:
            values = [
                _("%(value)s for %(criterion)s")
                % {"value": value, "criterion": material.criterion_label(criterion)}
                for value, criterion in zip(values, rows["criterion"], strict=True)
            ]
        yield _("Agreement between judges, by %(statistic)s, was %(values)s.") % {
            "statistic": analysis.glossary[statistic],
            "values": listing(values),
        }
    if first.empty and material.has_results:
        yield _("Agreement between judges could not be measured.")


def software(material: Material) -> str:
    return _("The analysis was made with Hantei %(version)s (seed %(seed)d).") % {
        "version": __version__,
        "seed": material.analysis.facts["seed"],
    }


def _scores(material: Material) -> Iterator[str]:
    if not (scores := material.scores) or scores.systems.empty:
        return
    signatures = automatic.signatures(scores)
    metrics = dict.fromkeys(metric for metric, _signature in signatures)
    yield _("The automatic scores were %(names)s.") % {"names": names(metrics)}
    if scores.comparisons["p"].notna().any():
        yield _(
            "Their intervals and comparisons come from a paired bootstrap over documents, with "
            "Holm's adjustment for each score."
        )
    if scores.correlations["value"].notna().any():
        yield _("They were correlated with the human results over systems and over items.")
    yield from scoring.history(material.study)
    if signed := [signature for _metric, signature in signatures if signature]:
        yield _("Signatures: %(signatures)s.") % {"signatures": "; ".join(dict.fromkeys(signed))}
    if unsigned := [metric for metric, signature in signatures if not signature]:
        yield _("No signature is known for %(names)s.") % {"names": names(unsigned)}
