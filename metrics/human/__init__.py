"""The analysis of human answers: one long table in, results out."""

from metrics.human.analysis import Analysis, Measure
from metrics.human.answers import read_answers
from metrics.human.pipeline import analyze
from metrics.human.protocols import protocol_names

__all__ = ["Analysis", "Measure", "analyze", "protocol_names", "read_answers"]
