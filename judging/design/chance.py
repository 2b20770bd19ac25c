"""Seeded chance."""

from collections.abc import Iterable
from random import Random
from typing import TypeVar

T = TypeVar("T")


def stream(purpose: str, seed: int = 0) -> Random:
    """Random numbers for one purpose, so that the steps of a plan can share the study's seed.

    Seeding with text also tells -1 from 1, which `Random(seed)` does not.
    """
    return Random(f"{purpose}:{seed}")


def shuffled(items: Iterable[T], chance: Random) -> list[T]:
    result = list(items)
    chance.shuffle(result)
    return result
