"""The codes in the tables, in the reader's language."""

import functools

import pandas as pd

from metrics.human.protocols import find_protocol, protocol_names
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.estimate import Blank

_POPULATIONS = {
    "": gettext_noop("There are no results yet."),
    "these answers": gettext_noop(
        "The results describe these answers only. They support no wider claim."
    ),
    "judges and documents": gettext_noop(
        "The results hold for judges and documents like these, not only for those in the study."
    ),
    "documents, for these judges": gettext_noop(
        "The results hold for documents like these, for these judges. "
        "Other judges might see the systems differently."
    ),
    "judges and topics": gettext_noop(
        "The results hold for judges and topics like these, not only for those in the study."
    ),
    "topics, for these judges": gettext_noop(
        "The results hold for topics like these, for these judges. "
        "Other judges might see the systems differently."
    ),
    "topics": gettext_noop("The results hold for topics like these, whoever the judges are."),
}

# A test's name is one of these, then any of those from "position" on, joined by +.
_TESTS = {
    "two_way_jackknife": gettext_noop(
        "A t-test whose variance comes from a jackknife over both judges and documents or topics."
    ),
    "document_jackknife": gettext_noop(
        "A t-test whose variance comes from a jackknife over documents."
    ),
    "topic_jackknife": gettext_noop("A t-test whose variance comes from a jackknife over topics."),
    "cell_model": gettext_noop(
        "A t-test on least-squares effects of system, topic and group, fitted to the means of "
        "topic–system cells, with an error variance for each system."
    ),
    "paired_t": gettext_noop("A paired t-test over topics."),
    "sign_test": gettext_noop(
        "A sign test, because the difference was the very same in every document or topic."
    ),
    "position": gettext_noop("The model also has an effect for the block's position."),
    "sign_flip": gettext_noop(
        "The p-value is the larger of that test's and a sign-flip test's over documents, "
        "because the answers take few values."
    ),
    "tastes": gettext_noop(
        "The variance also holds how much judges differ in their liking for a system, estimated "
        "from all the systems together."
    ),
    "rare_failures": gettext_noop(
        "The p-value is raised to the chance that the leader, which is near the top of the scale, "
        "has rare failures that the study missed."
    ),
    "waves": gettext_noop(
        "The p-value is the least, over the waves so far, of that test's divided by the wave's "
        "share of the error rate."
    ),
    "shared_trials": gettext_noop("It uses only the screens that show both systems."),
    "log": gettext_noop("It compares logarithms, and so tests a ratio."),
}

_STATISTICS = {
    "krippendorff_alpha_nominal": gettext_noop("Krippendorff's alpha (nominal)"),
    "krippendorff_alpha_ordinal": gettext_noop("Krippendorff's alpha (ordinal)"),
    "krippendorff_alpha_interval": gettext_noop("Krippendorff's alpha (interval)"),
    "krippendorff_alpha_jaccard": gettext_noop("Krippendorff's alpha (Jaccard)"),
    "same_answers": gettext_noop("Share of equal answers"),
    "cohen_kappa": gettext_noop("Cohen's kappa"),
    "fleiss_kappa": gettext_noop("Fleiss' kappa"),
    "kendall_w": gettext_noop("Kendall's W"),
    "pairwise_cohen_kappa": gettext_noop("Cohen's kappa on pairs of outputs"),
    "pairwise_fleiss_kappa": gettext_noop("Fleiss' kappa on pairs of outputs"),
}

_BLANKS = {
    Blank.NO_ANSWERS: gettext_noop("A system has no answer that counts toward the measure."),
    Blank.ONE_JUDGE: gettext_noop(
        "A system was seen by a single judge, whose habits cannot be told from its quality."
    ),
    Blank.ONE_DOCUMENT: gettext_noop(
        "A score rests on a single document or topic, so nothing shows how much it varies."
    ),
    Blank.NO_VARIATION: gettext_noop(
        "The answers do not vary, so nothing shows how much of them is chance."
    ),
    Blank.CONFOUNDED: gettext_noop(
        "The difference between two systems cannot be told from that between their topics or "
        "their judges."
    ),
    Blank.TOO_FEW_CELLS: gettext_noop(
        "A system has too few finished topics to estimate the error."
    ),
    Blank.NOT_CONNECTED: gettext_noop(
        "Two systems were never ranked against each other, nor linked through other systems."
    ),
    Blank.NO_COMMON_OPPONENT: gettext_noop(
        "Two systems never met, nor met the same opponent, so their results cannot be set side by "
        "side."
    ),
    Blank.NOT_LINKED: gettext_noop(
        "Two systems share too few documents or judges, even through other systems, so their "
        "difference cannot be told from that between their documents or their judges."
    ),
    Blank.UNBOUNDED: gettext_noop(
        "A system, or a group of them, only won or only lost against the rest, so nothing shows "
        "how far apart they are."
    ),
    Blank.SMALL_GROUP: gettext_noop("The group has fewer than ten documents, so it is not tested."),
    Blank.WAVE_UNFINISHED: gettext_noop("Nothing is tested until the first wave is complete."),
    Blank.NOT_IN_EVERY_GROUP: gettext_noop(
        "The system lacks a result in some group, so it has no mean over the groups."
    ),
    Blank.NO_OVERLAP: gettext_noop("Too few items were answered by the same two or more judges."),
    Blank.CONTINUOUS_SCALE: gettext_noop(
        "Kappa counts identical answers, which does not suit a scale with so many values."
    ),
}


@functools.cache
def _protocols_terms() -> dict[str, str]:
    declared = [find_protocol(name).terms for name in protocol_names()]
    return {code: meaning for terms in declared for code, meaning in terms.items()}


def describe_population(code: str) -> str:
    return _((_POPULATIONS | _protocols_terms())[code])


def describe_blank(code: str) -> str:
    return _(_BLANKS[Blank(code)])


def describe_statistic(code: str) -> str:
    return _((_STATISTICS | _protocols_terms()).get(code, code))


def _describe_test(code: str) -> str:
    return " ".join(_((_TESTS | _protocols_terms())[part]) for part in code.split("+"))


def glossary(*tables: pd.DataFrame) -> dict[str, str]:
    describers = {
        "test": _describe_test,
        "population": describe_population,
        "statistic": describe_statistic,
        "blank": describe_blank,
    }
    return {
        code: describe(code)
        for table in tables
        for column in table
        if (describe := describers.get(column.rpartition("_")[2]))
        for code in sorted(set(table[column]) - {""})
    }
