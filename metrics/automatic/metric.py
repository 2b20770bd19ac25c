"""What a score declares and does. Subclass `Metric`, in `scores/` or a plug-in, to add one."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from metrics.automatic.batch import Batch
from metrics.automatic.corpus import Corpus, Panel
from metrics.automatic.parameters import Parameter, escape
from metrics.errors import InputError
from metrics.i18n import gettext as _
from metrics.text import Language
from metrics.version import __version__

Floats = NDArray[np.float64]

REGISTRY: dict[str, type["Metric"]] = {}
# What the column `signature` holds for a score that was made elsewhere.
IMPORTED = "imported"


class Metric:
    """A score with its parameters settled, for one language."""

    name: ClassVar[str]
    summary: ClassVar[str]
    higher_is_better: ClassVar[bool] = True
    limits: ClassVar[tuple[float, float]] = (0, 1)
    # What it reads beside the output: "references", "source", "background".
    inputs: ClassVar[tuple[str, ...]] = ("references",)
    parameters: ClassVar[dict[str, Parameter]] = {}
    # For a plug-in's score, the name and version of its package. Hantei fills it in.
    package: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        own = {name: each for name, each in vars(cls).items() if isinstance(each, Parameter)}
        cls.parameters = cls.parameters | own
        if "name" in vars(cls) and not REGISTRY.get(cls.name, Metric).is_built_in():
            REGISTRY[cls.name] = cls

    @classmethod
    def is_built_in(cls) -> bool:
        return cls.__module__.startswith("metrics.automatic.scores.")

    @classmethod
    def needs_references(cls) -> bool:
        """A score that needs none is given none, and scores every output, a reference's too."""
        return "references" in cls.inputs

    def __init__(
        self,
        language: Language,
        given: Mapping[str, Any] | None = None,
        claims: Mapping[str, str] | None = None,
    ) -> None:
        self.language = language
        self.given = dict(given or {})
        # The facts of the signature that it was parsed from, if it was.
        self.claims = dict(claims or {})
        self.defaults = {name: each.default_for(language) for name, each in self.parameters.items()}
        self.values = self.defaults | self.given

    def __str__(self) -> str:
        """Its name with the parameters that were asked for, which parses back."""
        named = {
            name: value
            for name, value in self.given.items()
            if not self.claims or value != self.defaults[name]
        }
        return self._spelled(named)

    def statistics(self, batch: Batch) -> NDArray:
        """By item and system, numbers whose sums over any items give the score of those items.

        A single number for each is averaged.
        """
        raise NotImplementedError

    def aggregate(self, totals: Floats) -> Floats:
        """Scores from sums of statistics (the last axis). By default, the mean: see `as_mean`."""
        return ratio(totals[..., 0], totals[..., 1], math.nan)

    def facts(self, panel: Panel) -> dict[str, str]:
        """What else its value depends on, under the keys of `names.FACTS`."""
        return {}

    def for_items(self) -> Self:
        """The form of the metric that scores a single item."""
        return self

    def companions(self, corpus: Corpus) -> list[Self]:
        """Other metrics that are reported wherever this one is asked for."""
        return []

    def applies_to(self, panel: Panel) -> bool:
        return True

    def explain(self, batch: Batch) -> Any:
        """Why the batch's one output has its score."""
        raise InputError(_("“%(metric)s” has no explanation to show.") % {"metric": self.name})

    def reference_counts(self, panel: Panel) -> set[int]:
        return {len(item.references) for item in panel.items}

    def all_facts(self, panel: Panel) -> dict[str, str]:
        counts = self.reference_counts(panel)
        facts = {
            "language": self.language.tag,
            "references": "-".join(map(str, sorted({min(counts), max(counts)}))),
            **self.facts(panel),
            **({"package": self.package} if self.package else {}),
            "hantei": __version__,
        }
        return {key: escape(value) for key, value in facts.items()}

    def signature(self, panel: Panel) -> str:
        facts = (f"{key}={value}" for key, value in self.all_facts(panel).items())
        return ":".join([self._spelled(self.values), *facts])

    def with_values(self, **values: Any) -> Self:
        return type(self)(self.language, self.given | values, self.claims)

    def _spelled(self, values: Mapping[str, Any]) -> str:
        settings = (
            f"{name}={parameter.show(values[name])}"
            for name, parameter in self.parameters.items()
            if values.get(name) is not None
        )
        return ":".join([self.name, *settings])


def ratio(above: ArrayLike, below: ArrayLike, otherwise: float = 0.0) -> Floats:
    """A quotient, with a stated value in place of a division by 0."""
    result = np.full(np.broadcast_shapes(np.shape(above), np.shape(below)), otherwise)
    return np.divide(above, below, out=result, where=np.not_equal(below, 0))


def f_measure(precision: Floats, recall: Floats, beta: float = 1) -> Floats:
    return ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def as_mean(values: Floats) -> Floats:
    """The statistics of a score that is a mean over items. An item with NaN does not count."""
    counted = ~np.isnan(values)
    return np.stack([np.where(counted, values, 0), counted], axis=-1)


def mean_over_references(values: Floats) -> Floats:
    """The mean along the last axis, where NaN is a reference that is not there."""
    return ratio(np.nansum(values, axis=-1), (~np.isnan(values)).sum(axis=-1), math.nan)


def best_reference(batch: Batch, merit: Floats) -> NDArray[np.intp]:
    """By item and system, the place of the first reference with the highest merit."""
    return np.where(batch.has_reference[:, None], merit, -1).argmax(axis=2, keepdims=True)
