"""An analysis as it may be shown while answers are still coming in: scores, but no winner.

Whoever looks at the tests again and again, and stops at the first winner, finds a false one several
times as often as the tests allow.
"""

import re
from dataclasses import replace

from metrics.human.analysis import Analysis
from metrics.i18n import gettext as _

_GROUPING = re.compile(r"_(cluster|letters)(_these_judges)?$")


def withhold(analysis: Analysis) -> Analysis:
    """Without comparisons, clusters and letters, and with the fact `withheld`."""
    if not analysis.compares_systems:
        return analysis
    results, notes, excluded = analysis.results.copy(), analysis.notes, analysis.with_excluded
    for column in results:
        if found := _GROUPING.search(column):
            results[column] = "" if found[1] == "letters" else float("nan")
    if excluded and excluded.analysis and analysis.facts["answers"]:
        notes = [note for note in notes if note != excluded.sentences[0]]
        sentence = _("Whether the exclusions change the finding is not tested yet.")
        excluded = replace(excluded, analysis=withhold(excluded.analysis), sentences=[sentence])
    return replace(
        analysis,
        results=results,
        comparisons=analysis.comparisons.head(0),
        notes=[*notes, _("The p-values in the files of an unfinished study are not final.")],
        facts=analysis.facts | {"withheld": True},
        with_excluded=excluded,
    )


def why_withheld() -> str:
    return _(
        "No winner is called until the study is complete or closed: stopping as soon as a "
        "difference looks significant would make a false winner far more likely."
    )
