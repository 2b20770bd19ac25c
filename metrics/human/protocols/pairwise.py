"""Pairwise comparison is a ranking of two, and is analyzed as one."""

from metrics.human.protocols.ranking import PROTOCOL

__all__ = ["PROTOCOL"]
