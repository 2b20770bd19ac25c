"""What a reader must know of any analysis: what was left out, and why something is blank."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from metrics.human.analysis import Measure
from metrics.human.glossary import describe_blank, describe_statistic
from metrics.human.protocol import Summary
from metrics.human.segments import look_like_segments
from metrics.i18n import gettext as _
from metrics.i18n import ngettext

# With fewer, t's multiplier passes 3, and only a very large difference can show.
_FEW_DF = 3.5


def about_the_table(facts: dict[str, Any]) -> Iterator[str]:
    if 0 < facts["simulated_answers"] < facts["answers"]:
        yield _(
            "Simulated answers (%(count)d of %(total)d) are mixed with real ones. "
            "Do not report these results."
        ) % {"count": facts["simulated_answers"], "total": facts["answers"]}
    elif facts["simulated"]:
        if facts["systems"]:
            yield _("The answers are simulated. They say nothing about the real systems.")
        else:
            yield _("The answers are simulated. They say nothing about the real texts.")

    if not facts["answers"]:
        yield _("There are no answers to analyze, so the tables are empty.")
    elif systems := facts["systems_without_results"]:
        yield _("These systems have no answer that counts, and so no results: %(names)s.") % {
            "names": ", ".join(systems)
        }
    if facts["systems"] == 1:
        yield _("There is only one system, so there is nothing to compare.")

    for reason, count in facts["exclusion_reasons"].items():
        if reason:
            yield ngettext(
                "%(count)d excluded answer is left out (%(reason)s).",
                "%(count)d excluded answers are left out (%(reason)s).",
                count,
            ) % {"count": count, "reason": reason}
        else:
            yield ngettext(
                "%(count)d excluded answer is left out.",
                "%(count)d excluded answers are left out.",
                count,
            ) % {"count": count}
    if count := facts["superseded_answers"]:
        yield ngettext(
            "%(count)d answer was revised, and only the latest version counts.",
            "%(count)d answers were revised, and only the latest versions count.",
            count,
        ) % {"count": count}
    if count := facts["blank_answers"]:
        yield ngettext(
            "%(count)d row has no value, and is left out.",
            "%(count)d rows have no value, and are left out.",
            count,
        ) % {"count": count}


def about_segments(summary: Summary) -> Iterator[str]:
    if summary.sections and look_like_segments(summary.used):
        yield _(
            "The items look like segments of longer documents. Are they? If so, name each one's "
            "document in a column “parent” and analyze again: segments that pass for documents "
            "give false winners."
        )
    if summary.sections and _have_own_segments(summary.used):
        yield _(
            "The systems were mostly judged on different segments, so they are compared by "
            "document. That is fair only if each system's segments were drawn at random."
        )


def _have_own_segments(answers: pd.DataFrame) -> bool:
    """Whether systems share their parents, but few of the segments in them."""
    segments = answers[answers["parent"] != ""]
    in_parent, in_segment = (
        segments.groupby(keys, observed=True)["system"].transform("nunique")
        for keys in (["parent"], ["parent", "document"])
    )
    return bool(2 * (in_segment > 1).sum() < (in_parent > 1).sum())


def about_times(answers: pd.DataFrame) -> Iterator[str]:
    """For a protocol in which time is a result."""
    if count := (answers["time_source"] == "server").sum():
        yield _("Answers timed by the server, which includes the network's delay: %(count)d.") % {
            "count": count
        }
    if count := answers["time_flag"].sum():
        yield _("Answers for which the browser reported more time than the server: %(count)d.") % {
            "count": count
        }


def about_the_results(
    measures: Sequence[Measure],
    results: pd.DataFrame,
    comparisons: pd.DataFrame,
    agreement: pd.DataFrame,
) -> Iterator[str]:
    labels = {measure.key: _(measure.label) for measure in measures}
    blanks = [(key, blank) for key in labels for blank in results[f"{key}_blank"]]
    for reason, rows in _by_reason(pd.DataFrame(blanks, columns=["measure", "blank"])):
        yield ngettext(
            "%(count)d interval is blank (%(measures)s). %(reason)s",
            "%(count)d intervals are blank (%(measures)s). %(reason)s",
            len(rows),
        ) % _about(rows, labels, reason)
    for reason, rows in _by_reason(comparisons[comparisons["p"].isna()]):
        yield ngettext(
            "%(count)d comparison could not be tested (%(measures)s). %(reason)s",
            "%(count)d comparisons could not be tested (%(measures)s). %(reason)s",
            len(rows),
        ) % _about(rows, labels, reason)
    for reason, rows in _by_reason(comparisons[comparisons["p"].notna()]):
        yield ngettext(
            "%(count)d comparison has a sign test and no interval (%(measures)s). %(reason)s",
            "%(count)d comparisons have a sign test and no interval (%(measures)s). %(reason)s",
            len(rows),
        ) % _about(rows, labels, reason)
    if (comparisons["df"] < _FEW_DF).any():
        yield _(
            "Some comparisons rest on so few judges, documents or topics that only a very large "
            "difference could show. Finding none does not mean that the systems are alike."
        )
    for reason, rows in _by_reason(agreement):
        yield _("Some measures of agreement are blank (%(statistics)s). %(reason)s") % {
            "statistics": ", ".join(map(describe_statistic, rows["statistic"].unique())),
            "reason": reason,
        }


def _by_reason(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for code, rows in table[table["blank"] != ""].groupby("blank"):
        yield describe_blank(code), rows


def _about(rows: pd.DataFrame, labels: dict[str, str], reason: str) -> dict[str, Any]:
    measures = ", ".join(labels[key] for key in rows["measure"].unique())
    return {"count": len(rows), "measures": measures, "reason": reason}
