"""Automatic and imported scores of stored campaigns and studies. None is ever out of date."""

from judging.services.scoring.choosing import choose_metrics, current_metrics
from judging.services.scoring.explaining import find_output
from judging.services.scoring.relating import related_scores
from judging.services.scoring.running import score_campaign, scores_at_hand, study_scores
from judging.services.scoring.storing import ScoreSet

__all__ = [
    "ScoreSet",
    "choose_metrics",
    "current_metrics",
    "find_output",
    "related_scores",
    "score_campaign",
    "scores_at_hand",
    "study_scores",
]
