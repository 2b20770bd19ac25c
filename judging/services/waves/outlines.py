"""A planned wave at a glance: its size, its audit, what it costs and what it would buy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from django.utils.translation import gettext as _

from judging.design import Check
from judging.power.assumptions import Assumptions, reading_speed
from judging.protocols.plan import Settings, Trial
from judging.protocols.waves import Shown, WavePlan
from judging.services.people.planning import wave_seats, with_limits_check
from judging.services.results.monitoring import study_progress
from judging.services.studies.outlines import characters_on, is_quick_to_store
from judging.services.waves.planning import PlannedWave
from metrics.shortening import first_few


class Reach(NamedTuple):
    """The smallest difference that is found four times in five, in words."""

    before: str
    after: str


@dataclass
class WaveOutline:
    found: PlannedWave

    @cached_property
    def real(self) -> WavePlan:
        return self.found.real_work()

    @property
    def number(self) -> int:
        return self.found.wave.number

    @property
    def judges(self) -> int:
        return len(self.found.plan.seats)

    @property
    def newcomers(self) -> int:
        return self.judges - len(self.found.returning)

    @property
    def new_documents(self) -> int:
        return len(self.found.plan.documents.keys() - self.found.past.documents)

    @property
    def screens(self) -> int:
        """With practice and hidden checks, which take time too."""
        return sum(len(seat.visits) for seat in self.found.plan.seats)

    @property
    def heaviest(self) -> int:
        return max(len(seat.visits) for seat in self.found.plan.seats)

    @cached_property
    def characters(self) -> float:
        return fmean(characters_on(self.real.plan.trials))

    @property
    def is_quick_to_add(self) -> bool:
        plan = self.found.plan
        return is_quick_to_store(plan.settings, self.screens, len(plan.trials) * self.characters)

    @cached_property
    def checks(self) -> list[Check]:
        past, plan = self.found.past, self.real.plan
        seats = wave_seats(past.study, self.found.returning, len(plan.seats))
        return with_limits_check(self.real.audit(past.protocol.allocation), past.study, plan, seats)

    @cached_property
    def measured_pace(self) -> float | None:
        return study_progress(self.found.past.study).settled_pace

    @cached_property
    def seconds(self) -> float:
        """For the whole wave, at the judges' own pace if they have one yet."""
        past, plan = self.found.past, self.real.plan
        language = past.study.campaign.language
        if self.measured_pace:
            return self.screens * self.measured_pace
        if design := past.protocol.counted(plan.settings, plan.trials):
            assumed = Assumptions.default(design, language=language)
            return self.screens * assumed.seconds(design, self.characters)
        return self.screens * 60 * self.characters / reading_speed(language)

    @property
    def hours(self) -> float:
        return self.seconds / 3600

    @property
    def basis_of_hours(self) -> str:
        if self.measured_pace:
            wording = _("The hours are at the judges’ pace so far, %(seconds).1f seconds a screen.")
            return wording % {"seconds": self.measured_pace}
        return _("The hours are a guess from the length of the texts.")

    @cached_property
    def reach(self) -> Reach | None:
        """Of the study without the wave and with it. It reads all of the study's trials."""
        past, plan = self.found.past, self.real.plan
        if past.protocol.power_design is None:
            return None
        before = [each.trial for each in past.reader.real()]
        new = [trial for index, trial in enumerate(plan.trials) if index not in self.real.older]
        gaps = (
            self._detectable(past.settings, before),
            self._detectable(plan.settings, before + new),
        )
        return Reach(*gaps) if all(gaps) else None

    def summary(self) -> str:
        return _(
            "Wave %(number)d. Screens: %(screens)d. Judges with work in it: %(judges)d, of whom "
            "%(newcomers)d are new. Further documents: %(documents)d. Hours: about %(hours).1f."
        ) % {
            "number": self.number,
            "screens": self.screens,
            "judges": self.judges,
            "newcomers": self.newcomers,
            "documents": self.new_documents,
            "hours": self.hours,
        }

    def notes(self) -> list[str]:
        """What the organizer should know before adding it."""
        return list(self._notes())

    def _notes(self) -> Iterator[str]:
        found, past, asked = self.found, self.found.past, self.found.wave.asked
        if found.wave.late_systems:
            yield self._cost_of_mixing()
        if repeats := self.real.repeats:
            yield _(
                "Too few judges are left who have not had the earlier outputs, so judges meet an "
                "item again (screens: %(count)d). They may recognize it, and so tell which outputs "
                "are new. Further judges avoid that."
            ) % {"count": repeats}
        each = found.plan.settings.get("judges_per_item")
        if "judges_per_item" not in asked and each != past.settings.get("judges_per_item"):
            yield _(
                "The new judges judge the items that the study has, so each item will have "
                "%(count)d judges."
            ) % {"count": each}
        if past.is_crowd:
            yield _(
                "Those who have taken part get no more work. The wave is for newcomers at the same "
                "public link, so open %(count)d more places on your platform."
            ) % {"count": self.newcomers}
        elif left_out := [row.key for row in past.unable if row not in found.returning]:
            yield _(
                "These judges are excluded or cannot answer, so they get no work in the wave: "
                "%(names)s. Replace them first if their rows should have a share."
            ) % {"names": first_few(left_out)}
        if found.changed:
            yield _(
                "These texts have changed since the study froze them, and their new versions are "
                "not shown: %(names)s."
            ) % {"names": first_few(found.changed)}
        if not past.study.is_open:
            yield _("The study is closed. Adding the wave opens it again.")

    def _cost_of_mixing(self) -> str:
        had, late = {trial.shown for trial in self.found.past.trials}, self.found.wave.late_systems
        screens = [
            trial
            for _seat, visit, trial in self.real.plan.showings()
            if visit.trial not in self.real.older
        ]
        if not (again := sum(Shown.by(trial) in had for trial in screens)):
            return _(
                "The late system (%(names)s) shares each of its screens with earlier systems, so "
                "it is compared by the same judges on the same day. That takes no further screens."
            ) % {"names": first_few(list(late))}
        return _(
            "The late system (%(names)s) is mixed with earlier systems’ outputs, which are judged "
            "again. So its screens do not stand out, and its score is not confounded with the "
            "judges or the date. That costs %(count)d of the wave’s screens, or about "
            "%(hours).1f hours."
        ) % {
            "names": first_few(list(late)),
            "count": again,
            "hours": self.hours * again / self.screens,
        }

    def _detectable(self, settings: Settings, trials: list[Trial]) -> str:
        from judging.power.forecasts import Forecast

        study = self.found.past.study
        if not (design := study.protocol_spec.counted(settings, trials)):
            return ""
        assumed = Assumptions.default(design, language=study.campaign.language)
        forecast = Forecast(design, assumed, self.characters)
        gap = forecast.outlook("planned", design).these_judges.detectable_holm
        return _("out of reach") if gap is None else forecast.with_unit(gap)
