"""A study's scores against its results as they stand."""

from dataclasses import replace
from typing import TYPE_CHECKING

from judging.models import Study
from judging.services.remembering import remembered
from judging.services.results.activity import answers_version
from judging.services.results.analysis import current_analysis
from judging.services.scores.storing import ScoreSet

if TYPE_CHECKING:
    from metrics.correlation import ScoreAnalysis


@remembered(4, lambda study, *rest: answers_version(study))
def related_scores(study: Study, scores: ScoreSet, measure: str) -> "ScoreAnalysis":
    """What an export would hold for one human measure. It is kept until either side changes."""
    from metrics.correlation import relate_scores

    analysis = current_analysis(study)
    measures = tuple(each for each in analysis.measures if each.key == measure)
    return relate_scores(scores.table(), replace(analysis, measures=measures), seed=study.seed)
