"""What a protocol declares. Its page is `templates/judging/protocols/<key>.html`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from django import forms

from judging.corpus import Corpus
from judging.protocols.allocation import Allocation
from judging.protocols.plan import Item, Payload, Plan, Settings, Slot, Trial
from judging.protocols.scope import Scope
from judging.protocols.simulation import SimulatedJudge

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise


class AnswerForm(forms.Form):
    """Asks for one trial's answer and checks it. It knows slot letters and texts, never systems."""

    def __init__(
        self,
        data: Mapping[str, Any] | None,
        settings: Settings,
        slots: list[Slot],
        context: Mapping[str, Any],
    ) -> None:
        super().__init__(data)
        self.settings, self.slots, self.context = settings, slots, context
        self.add_fields()

    def add_fields(self) -> None:
        """Adds the fields that depend on the study or the trial."""

    def payload(self) -> Payload:
        """The valid answer, as it is stored."""
        return self.cleaned_data

    def restore(self, payload: Payload) -> None:
        """Shows a stored answer, for a judge who came back to revise it."""
        self.initial = dict(payload)

    def measure(self) -> int | None:
        """The size of an answer in the making, for a page that cannot count it by itself."""
        return None


class Observation(NamedTuple):
    """One row of the answers table: a value for the output in one place on the screen."""

    place: int
    criterion: str
    value: Any
    # The values of the protocol's `detail_columns`.
    details: tuple[Any, ...] = ()


class Protocol(ABC):
    key: str
    # Raise it when the meaning of a payload changes; every answer records its version.
    version: int = 1
    label: "_StrOrPromise"
    description: "_StrOrPromise"
    # Time is a result, so the judge cannot go back, and no text shows until they are ready.
    timed: bool = False
    # A static JavaScript module whose `enhance(form)` runs on each trial.
    script: str = ""
    stylesheet: str = ""
    settings_form: type[forms.Form]
    answer_form: type[AnswerForm]
    allocation: Allocation
    # The names of what `columns` adds to the answers table.
    extra_columns: tuple[str, ...] = ()
    # The names of what each observation's `details` add to it.
    detail_columns: tuple[str, ...] = ()
    # False where judges work on the documents themselves, so that no systems are compared.
    compares_systems: bool = True
    # False where practice and hidden checks make no sense, as for settling other judges' answers.
    takes_controls: bool = True

    @property
    def template(self) -> str:
        return f"judging/protocols/{self.key}.html"

    @property
    def analysis(self) -> str:
        """The analysis in `metrics.human` that summarizes this protocol's answers."""
        return self.key

    def plan(self, corpus: Corpus, settings: Settings, seed: int) -> Plan:
        """Raises InputError with every reason why the study cannot work."""
        scope = Scope(corpus, dict(settings), seed)
        self.allocation.check(scope)
        trials = self.trials(scope)
        scope.check()
        return Plan(scope.settings, trials, self.allocation.seats(trials, scope.settings, seed))

    @abstractmethod
    def trials(self, scope: Scope) -> list[Trial]:
        """Lists the screens, and writes into `scope.settings` whatever a default decided."""

    def form(
        self, data: Mapping[str, Any] | None, settings: Settings, trial: Trial, order: Sequence[int]
    ) -> AnswerForm:
        return self.answer_form(data, settings, trial.slots(order), trial.context)

    def wording(self, settings: Settings) -> Settings:
        """The settings that hold words for the judge, spelled out in the active language."""
        return {}

    @abstractmethod
    def instructions(self, settings: Settings) -> str:
        """Markdown in the active language, for a study that brings none of its own."""

    @abstractmethod
    def observations(self, payload: Payload, version: int) -> Iterator[Observation]: ...

    def completed(
        self, observation: Observation, trial: Trial, item: Item, settings: Settings
    ) -> Observation:
        """The observation with whatever the answer alone cannot tell, such as being right."""
        return observation

    def columns(self, trial: Trial, item: Item, settings: Settings) -> tuple[Any, ...]:
        """The values of `extra_columns` for one output."""
        return ()

    @abstractmethod
    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, str]:
        """What this judge's browser would post, for the items in their screen order."""
