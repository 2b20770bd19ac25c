"""A study's results as they stand."""

import functools
from collections.abc import Hashable
from typing import TYPE_CHECKING

from django.utils import translation

from judging.models import Study
from judging.services.activity import answers_version
from judging.services.tables import answers_table

if TYPE_CHECKING:
    from metrics.human import Analysis


def current_analysis(study: Study) -> "Analysis":
    """What an export would hold. It is kept until an answer or an exclusion changes it."""
    return _analysis(study, answers_version(study), translation.get_language())


@functools.lru_cache(maxsize=4)
def _analysis(study: Study, _version: Hashable, _language: str) -> "Analysis":
    from metrics.human import analyze

    return analyze(answers_table(study), study.rules.analysis)
