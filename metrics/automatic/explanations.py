"""What `explain` gives. Offsets count code points, and the end is exclusive."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fragment:
    """A run of the output's words that a reference has too."""

    start: int
    end: int
    text: str
    words: int


@dataclass(frozen=True)
class EntropyExplanation:
    """The fragments in the order of the output, and the terms of the formula."""

    fragments: list[Fragment]
    entropy: float
    length_penalty: float
    matched_share: float
    score: float


@dataclass(frozen=True)
class Sentence:
    text: str
    # Its place among the source's sentences, from 1, where the source is given and has it.
    number: int | None
    # How many of the experts' extracts have it.
    experts: int
    # Where it is in the output. A missed sentence is nowhere.
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class ExtractExplanation:
    """The output's sentences that some expert has and that none has; those missed, that most do."""

    matched: list[Sentence]
    wrong: list[Sentence]
    missed: list[Sentence]
    experts: int
