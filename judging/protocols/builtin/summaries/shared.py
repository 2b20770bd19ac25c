"""What the protocols share in which judges summarize a document themselves."""

from abc import abstractmethod
from collections import Counter
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.protocols.allocation import Panel, PanelSettings
from judging.protocols.base import Protocol
from judging.protocols.plan import Item, Settings, Trial
from judging.protocols.scope import Scope, ScopeSettings
from judging.protocols.units import Unit, trial_of, units_of
from metrics.baselines import limit_for
from metrics.text import Passage


class SummarySettings(ScopeSettings, PanelSettings):
    systems = None  # type: ignore[assignment]
    rate = forms.FloatField(
        initial=0.2,
        min_value=0.001,
        max_value=1,
        label=gettext_lazy("Summary rate"),
        help_text=gettext_lazy(
            "The limit as a share of the document, such as 0.2. A document’s own limit in the "
            "same unit comes first."
        ),
    )


def unit_field(initial: str) -> forms.ChoiceField:
    return forms.ChoiceField(
        initial=initial,
        choices=[
            ("sentence", gettext_lazy("Sentences")),
            ("character", gettext_lazy("Characters")),
        ],
        label=gettext_lazy("Unit of the limit"),
    )


class HumanSummary(NamedTuple):
    text: str
    # For an extract: its sentences' numbers in the document, and their offsets in the text.
    sentence_numbers: list[int]
    sentence_spans: list[tuple[int, int]] | None = None


class Summarizing(Protocol):
    """A protocol whose answers are summaries, which can become outputs of the campaign."""

    compares_systems = False
    allocation = Panel()
    extra_columns: tuple[str, ...] = ("limit", "unit")

    def trials(self, scope: Scope) -> list[Trial]:
        units = units_of(scope)
        _check_conditions(scope, units)
        trials = []
        for unit in units:
            passage = scope.corpus.documents[unit.document].passage
            context = scope.source_context(unit.document) | {
                "sentences": [list(span) for span in passage.spans],
                "limit": _limit(scope, unit, passage),
            }
            trials.append(trial_of(scope, unit, [Item("", passage.text)], context))
        return trials

    def columns(self, trial: Trial, item: Item, settings: Settings) -> tuple[Any, ...]:
        return trial.context["limit"], settings["unit"]

    @abstractmethod
    def summary(self, trial: Trial, rows: list[Any]) -> HumanSummary:
        """The summary that one answer's rows of the answers table hold."""


def source_of(context: Any) -> Passage:
    """The document of a trial with this context, as it was when the study opened."""
    return Passage(context["source"]["text"], context["sentences"])


def _own_limit(scope: Scope, document: str, condition: str) -> int | None:
    return scope.corpus.limits.get((document, condition), {}).get(scope.settings["unit"])


def _limit(scope: Scope, unit: Unit, passage: Passage) -> int:
    size = passage.size(scope.settings["unit"])
    own = _own_limit(scope, unit.document, unit.condition) or _own_limit(scope, unit.document, "")
    return own or limit_for(scope.settings["rate"], size)


def _check_conditions(scope: Scope, units: list[Unit]) -> None:
    """Refuses conditions that share a limit, under which judges would write one summary twice."""
    alike = Counter(u[:2] for u in units if not _own_limit(scope, u.document, u.condition))
    if max(alike.values(), default=0) > 1:
        names = ", ".join(dict.fromkeys(unit.condition for unit in units))
        scope.refuse(
            _("The conditions %(names)s would have the same limit.") % {"names": names},
            _("Name one under conditions, or give each its own rows in the limits table."),
        )
