"""A study's results as they stand."""

import functools
from collections.abc import Hashable
from typing import TYPE_CHECKING

from django.utils import translation

from judging.models import Study
from judging.services.results.activity import answers_version
from judging.services.results.completion import is_complete
from judging.services.results.tables import answers_table

if TYPE_CHECKING:
    from metrics.human import Analysis


def current_analysis(study: Study) -> "Analysis":
    """What an export would hold. It is kept until an answer or an exclusion changes it."""
    return _analysis(study, answers_version(study), translation.get_language())


def calls_winners(study: Study) -> bool:
    """Not while answers are awaited, since stopping at the first winner makes false ones."""
    return not study.is_open or is_complete(study)


def shown_analysis(study: Study) -> "Analysis":
    """What a page may show of the current analysis."""
    from metrics.human.withholding import withhold

    analysis = current_analysis(study)
    return analysis if calls_winners(study) else withhold(analysis)


@functools.lru_cache(maxsize=4)
def _analysis(study: Study, _version: Hashable, _language: str) -> "Analysis":
    from metrics.human import analyze

    return analyze(answers_table(study), study.rules.analysis)
