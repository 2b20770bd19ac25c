"""Rate outputs on named criteria, each on a scale or a slider, by choices or in words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from judging import design
from judging.protocols.allocation import Panel
from judging.protocols.base import AnswerForm, Observation, Protocol
from judging.protocols.builtin.rating.presets import PRESETS
from judging.protocols.builtin.rating.scales import SHOWN, RatingSettings, decided, spelled_out
from judging.protocols.builtin.sheets import RatingSheet
from judging.protocols.criteria import HIGHER, LOWER, Criterion, Type
from judging.protocols.fields import MultilineField
from judging.protocols.plan import Item, Payload, Settings, Slot, Trial, slot_letter
from judging.protocols.scope import Scope
from judging.protocols.showing import about_turns, is_prompt
from judging.protocols.simulation import SimulatedJudge
from judging.protocols.typed_criteria import declared
from judging.protocols.units import Unit, trial_of, units_of
from metrics.errors import suggest

MAX_COMMENT = 2000
_RATINGS = (Type.SCALE, Type.SLIDER)
# The codes of the errors that are not about a missing answer.
_SELF_EXPLAINING = ("max_length", "null_characters_not_allowed", "excluded")


class RatingPrompt(NamedTuple):
    """One criterion asked about one output. `name` tells it from the others on the page."""

    field: forms.BoundField
    name: str


class RatingForm(AnswerForm):
    def add_fields(self) -> None:
        self.single = len(self.slots) == 1
        for index, criterion in enumerate(self.criteria):
            for name in _field_names(index, len(self.slots)):
                self.fields[name] = criterion.field()
        if self.settings["comments"]:
            self.fields["comment"] = MultilineField(required=False, max_length=MAX_COMMENT)

    def missing(self) -> str:
        if all(each.type in _RATINGS and not each.optional for each in self.criteria):
            return _("Give a rating on every criterion.")
        return _("Answer every question that is not optional.")

    def hint(self) -> str:
        """How to answer with the keyboard."""
        types, tops = ({getattr(each, n) for each in self.criteria} for n in ("type", "high"))
        if Type.TEXT in types:
            return _("Click, or type the answers in turn. Enter goes on, and Ctrl+Enter in a text.")
        if types == {Type.SLIDER} and tops == {100}:
            return _("Click on the line, or type a number from 0 to 100, then press Enter.")
        if types != {Type.SCALE}:
            return _("Click, or type the answers in turn. Enter goes on.")
        if 10 in tops:
            return _("Click, or type the ratings in turn (0 for 10), then press Enter.")
        return _("Click, or type the ratings in turn, then press Enter.")

    def cards(self) -> list[tuple[Slot, list[RatingPrompt]]]:
        return [(slot, list(self._questions(slot))) for slot in self.slots]

    def legends(self) -> list[tuple[Criterion, list[tuple[int, Any]]]]:
        """Labels that all the criteria share are given once."""
        labelled = [
            list(each.labelled().items()) * (each.type in _RATINGS) for each in self.criteria
        ]
        if all(each == labelled[0] for each in labelled):
            labelled[:-1] = [[]] * (len(labelled) - 1)
        return list(zip(self.criteria, labelled, strict=True))

    def clean(self) -> None:
        errors = [each for own in self.errors.as_data().values() for each in own]
        if told := [each for each in errors if each.code in _SELF_EXPLAINING]:
            raise forms.ValidationError(told[0])
        if errors:
            raise forms.ValidationError(self.missing())

    def payload(self) -> Payload:
        ratings = {
            criterion.name: [
                self.cleaned_data[name] for name in _field_names(index, len(self.slots))
            ]
            for index, criterion in enumerate(self.criteria)
        }
        comment = self.cleaned_data.get("comment")
        return {"ratings": ratings} | ({"comment": comment} if comment else {})

    def restore(self, payload: Payload) -> None:
        self.initial["comment"] = payload.get("comment", "")
        for index, criterion in enumerate(self.criteria):
            self.initial.update(_form_data(index, criterion, payload["ratings"][criterion.name]))

    def _questions(self, slot: Slot) -> Iterator[RatingPrompt]:
        for index, criterion in enumerate(self.criteria):
            label = str(criterion.label)
            name = label if self.single else f"{label}: {slot.letter}"
            field = self[f"rating-{index}-{slot.letter}"]
            yield RatingPrompt(field, name)


class Rating(Protocol):
    key = "rating"
    label = pgettext_lazy("protocol", "Rating")
    description = gettext_lazy(
        "Judges rate each output on scales or sliders, as in SummEval or direct assessment, or "
        "answer other questions about it: yes or no, choices, or their own words."
    )
    script = "judging/protocols/rating.js"
    stylesheet = "judging/protocols/rating.css"
    settings_form = RatingSettings
    answer_form = RatingForm
    sheet = RatingSheet
    allocation = Panel()
    fixed_counts = {"anchors": 0, "trials_per_document": None}
    detail_columns = ("comment",)

    def criteria(self, settings: Settings) -> list[Criterion]:
        return [declared(each, settings["scale"]) for each in settings["criteria"]]

    def trials(self, scope: Scope) -> list[Trial]:
        settings = scope.settings
        settings.update(decided(settings))
        reference = _reference(scope)
        systems = scope.systems(besides=[reference])
        units = units_of(scope)
        items = [[scope.item(system, *unit) for system in systems] for unit in units]
        contexts = [_context(scope, unit, reference) for unit in units]
        _check_places(scope, len(systems), reference)
        scope.check()
        settings.update(systems=systems, reference=reference)
        return [
            trial_of(scope, units[unit], (items[unit][each] for each in outputs), contexts[unit])
            for unit, outputs in lineups(len(units), len(systems), settings["size"], scope.seed)
        ]

    def wording(self, settings: Settings) -> Settings:
        settings = settings | (own := decided(settings))
        return own | {"criteria": [spelled_out(each, settings) for each in own["criteria"]]}

    def instructions(self, settings: Settings) -> str:
        preset, criteria = PRESETS[settings["preset"]], self.criteria(settings)
        ways = [_way_to_answer(each) for each in criteria]
        # Where all are answered alike, that is said once.
        common = ways[0] if len(set(ways)) == 1 else ""
        lines = [
            [
                f"- **{_literal(str(each.label))}** — {_literal(str(each.question))}",
                str(preset.advice.get(each.name, "")),
                "" if common else way,
            ]
            for each, way in zip(criteria, ways, strict=True)
        ]
        paragraphs = [
            str(preset.introduction),
            " ".join(filter(None, _procedure(settings, common))),
            "\n".join(" ".join(filter(None, line)) for line in lines),
            _("You can go back and change an answer."),
        ]
        return "\n\n".join(filter(None, paragraphs))

    def observations(self, payload: Payload, version: int) -> Iterator[Observation]:
        # Sorted, because PostgreSQL does not keep the order of a JSON object's keys.
        for criterion, ratings in sorted(payload["ratings"].items()):
            for place, rating in enumerate(ratings):
                yield Observation(place, criterion, rating, (payload.get("comment", ""),))

    def simulate(
        self, judge: SimulatedJudge, trial: Trial, items: list[Item], settings: Settings
    ) -> dict[str, Any]:
        data = {}
        for index, criterion in enumerate(self.criteria(settings)):
            ratings = [judge.pick(criterion, item.system, trial) for item in items]
            data.update(_form_data(index, criterion, ratings))
        return data


def lineups(units: int, systems: int, size: int, seed: int) -> list[design.Lineup]:
    """The fewest screens that show every output. Side by side, they are dealt as rankings are."""
    if size > 1:
        return design.ranking_trials(units, 0, systems, size, seed)
    return [design.Lineup(unit, (system,)) for unit in range(units) for system in range(systems)]


def _field_names(criterion: int, size: int) -> list[str]:
    return [f"rating-{criterion}-{slot_letter(place)}" for place in range(size)]


def _form_data(index: int, criterion: Criterion, ratings: list[Any]) -> dict[str, Any]:
    return dict(zip(_field_names(index, len(ratings)), map(criterion.word, ratings), strict=True))


def _reference(scope: Scope) -> str:
    """The system whose outputs stand beside the others, if any."""
    corpus, named = scope.corpus, scope.settings["reference"]
    if "reference" not in SHOWN[scope.settings["beside"]]:
        return ""
    if named in corpus.systems or (corpus.references and not named):
        return named or corpus.references[0]
    if named:
        cause = _("“%(key)s” is listed under %(setting)s, but the campaign does not have it.")
        scope.refuse(cause % {"key": named, "setting": "reference"}, suggest(named, corpus.systems))
    else:
        scope.refuse(
            _("The study shows a reference, but the campaign has none."),
            _("Name a system as the study’s reference, or show no reference."),
        )
    return ""


def _context(scope: Scope, unit: Unit, reference: str) -> dict[str, Any]:
    shown = SHOWN[scope.settings["beside"]]
    context = scope.source_context(unit.document) if "source" in shown else {}
    if reference:
        context["reference"] = {"text": scope.item(reference, *unit).text}
    return context


def _check_places(scope: Scope, systems: int, reference: str) -> None:
    if reference and not systems:
        scope.refuse(
            _("The reference that is shown is not rated, and the study has no other system."),
            _("Add systems, or show no reference."),
        )
    elif systems < (size := scope.settings["size"]):
        scope.refuse(
            _("A screen shows %(size)d outputs, but the study has only %(count)d systems.")
            % {"size": size, "count": systems},
            _("Put fewer outputs on a screen, or add systems."),
        )


def _procedure(settings: Settings, way_to_answer: str) -> Iterator[str]:
    if settings["size"] == 1:
        yield _("Each screen shows one text to rate.")
    else:
        yield _("Each screen shows %(size)d texts to rate. They may get equal ratings.") % settings
    if "source" in SHOWN[settings["beside"]]:
        yield _("Read the prompt first.") if is_prompt(settings) else _("Read the source first.")
    yield from about_turns(settings)
    if settings.get("context"):
        yield _("The rest of the document is there for context. Judge only the framed segment.")
    if settings["reference"]:
        yield _("A reference text is shown for comparison. It is not rated.")
    yield way_to_answer
    if len(settings["criteria"]) > 1:
        yield _("Judge each criterion by itself.")


def _way_to_answer(criterion: Criterion) -> str:
    ends = {"scale_min": criterion.low, "scale_max": criterion.high}
    if criterion.type == Type.CHOICES:
        return _("Choose all that apply.")
    if criterion.type not in _RATINGS:
        return ""
    if criterion.direction == HIGHER:
        return (
            _("Ratings run from %(scale_min)d to %(scale_max)d, and **higher is better**.") % ends
        )
    if criterion.direction == LOWER:
        return _("Ratings run from %(scale_min)d to %(scale_max)d, and **lower is better**.") % ends
    return _("Ratings run from %(scale_min)d to %(scale_max)d.") % ends


def _literal(text: str) -> str:
    """An organizer's words as Markdown that shows them as they are."""
    return "".join(f"\\{each}" if each in "\\`*_[]<>&|" else each for each in text)


PROTOCOL = Rating()
