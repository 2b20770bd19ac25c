"""What a protocol's module declares, and what it hands back for the shared tables."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import Contents
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human.analysis import Measure
from metrics.human.columns import Reader
from metrics.stats.agreement import Agreement
from metrics.stats.estimate import Codes, Estimate, Flags, distinct
from metrics.stats.jackknife import Jackknife

# The columns that tell one output from another, under one criterion.
OUTPUT = ("condition", "criterion", "system", "topic", "parent", "document")


@dataclass(frozen=True)
class Finding:
    """One measure for the systems of a section. A logarithmic one's differences are of logs.

    `scores` are the plain ones. `differences` make the broadest claim that the design supports,
    which `test` and `population` name.
    """

    scores: Estimate
    differences: Estimate
    test: str
    population: str
    interval_population: str
    # The pairs that were compared on the trials that hold both.
    on_shared_trials: Flags | None = None
    # The scores had all systems met the same documents and judges, where that may differ.
    adjusted: Estimate | None = None
    # The claim that `differences` do not make: the narrower one, or that of too few judges.
    these_judges: Estimate | None = None
    new_judges: Estimate | None = None
    # The pairs whose p-value is that of the check for rare failures.
    near_ceiling: Flags | None = None

    @property
    def standing(self) -> Estimate:
        """The scores that order the systems."""
        return self.adjusted or self.scores

    @property
    def for_these_judges(self) -> Estimate:
        return self.these_judges or self.differences

    @property
    def for_new_judges(self) -> Estimate | None:
        return self.new_judges if "these judges" in self.population else self.differences

    @classmethod
    def by_jackknife(cls, jackknife: Jackknife, unit: str = "document") -> "Finding":
        test, holds_for = jackknife_terms(jackknife.these_judges, unit)
        return cls(jackknife.intervals(), jackknife.differences(), test, holds_for, holds_for)


def population(these_judges: bool, unit: str) -> str:
    return f"{unit}s, for these judges" if these_judges else f"judges and {unit}s"


def jackknife_terms(these_judges: bool, unit: str) -> tuple[str, str]:
    """The name of the test, and the population that it holds for."""
    test = f"{unit}_jackknife" if these_judges else "two_way_jackknife"
    return test, population(these_judges, unit)


@dataclass(frozen=True)
class Section:
    """The systems that are compared with each other: those of one condition and criterion."""

    condition: str
    criterion: str
    systems: list[str]
    findings: dict[str, Finding]
    # The protocol's `result_columns`, each with a value for each system or one for all.
    columns: dict[str, Any]
    # Whether systems were compared on means that least squares adjusted, as the methods then say.
    on_adjusted_means: bool = False
    # For each measure that is a mean, a row for each judge and output, with its `value`.
    voices: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    # Neighbours that name the same family share Holm's adjustment, as a criterion's choices do.
    family: str = ""


@dataclass(frozen=True)
class Summary:
    """One that compares no systems has no measures or sections, but `results` and a `headline`."""

    measures: tuple[Measure, ...]
    sections: list[Section]
    # The answers that the results rest on.
    used: pd.DataFrame
    # One row for each judge and item, with criterion, participant, item, value and seconds.
    judged: pd.DataFrame
    item_scores: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    # More columns for the table of judges, indexed by participant.
    judge_columns: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    results: pd.DataFrame | None = None
    # The sentences that open the report, translated. The first is set large.
    headline: list[str] = field(default_factory=list)
    # The titles of the `details` that readers are shown, and of "results". Untranslated.
    shown: Mapping[str, str] = field(default_factory=dict)
    # The labels of those tables' columns. One with no label is only in the file. Untranslated.
    headings: Mapping[str, str] = field(default_factory=dict)
    # By criterion, where it has only some of `measures`, or its own labels, directions or limits.
    own_measures: Mapping[str, tuple[Measure, ...]] = field(default_factory=dict)

    def measures_on(self, criterion: str) -> tuple[Measure, ...]:
        return self.own_measures.get(criterion, self.measures)


@dataclass(frozen=True)
class Protocol:
    """A module in `metrics.human.protocols` holds one of these, named PROTOCOL."""

    required: tuple[str, ...]
    # The columns that tell one answer from another.
    identity: tuple[str, ...]
    result_columns: tuple[str, ...]
    # Given the answers that count and then the whole table, both normalized. Either may be empty.
    summarize: Callable[[pd.DataFrame, pd.DataFrame], Summary]
    # Given one criterion's rows of `Summary.judged`.
    agreement: Callable[[pd.DataFrame], dict[str, Agreement]]
    # How to read the columns that are not common to all protocols, or are read in another way.
    columns: dict[str, Reader] = field(default_factory=dict)
    check: Callable[[Table, pd.DataFrame], list[Problem]] = lambda table, answers: []
    allows_repeats: bool = False
    # Where a value is an output's place among those of its trial: whether HIGHER or LOWER wins.
    compares: int = 0
    # Warnings about a file that can be read, but may not be what its reader takes it for.
    doubts: Callable[[Table], Iterable[Problem]] = lambda table: ()
    # Whether each output has a score of its own, as WMT's convention needs.
    scores_outputs: bool = False
    # The type of each setting that `task` reads, where study.json is to be checked for it.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Sentences for the methods on what judges did. It gets the study's declared `criteria`, and the
    # settings too unless the study's protocol only borrows this analysis. Either may be unknown.
    task: Callable[[Mapping[str, Any]], Iterable[str]] = lambda settings: ()
    # What it leaves out, with a %(count)s, by the key of the fact that counts it. Untranslated.
    left_out: Mapping[str, str] = field(default_factory=dict)
    # What the codes of its own tests, statistics and populations mean. Untranslated.
    terms: Mapping[str, str] = field(default_factory=dict)
    # The labels of the criteria that it names itself, by their keys, in the reader's language.
    criteria: Callable[[], dict[str, str]] = dict
    # Its measures, its own tables, and the columns that it adds to the common ones.
    contents: tuple[Contents, ...] = ()


def sections_of(answers: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for (condition, criterion), rows in answers.groupby(["condition", "criterion"], observed=True):
        yield condition, criterion, rows


def sample_sizes(system: Codes, judge: Codes, document: Codes) -> dict[str, Codes]:
    return {
        "n": np.bincount(system),
        "judges": distinct(system, judge),
        "documents": distinct(system, document),
    }
