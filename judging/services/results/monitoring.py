"""How far a study's judges have got, how fast they work, and whose answers need a look."""

import enum
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import fmean, median

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from judging.models import Answer, Exclusion, Participant, Study
from judging.services.crowd.links import has_public_link
from judging.services.crowd.rows import AVAILABLE, Hold, rows_of
from judging.services.results.activity import as_text
from judging.services.studies.participants import current_exclusions

# A judge's pace and flags come from an even spread of their answers, and from the latest ones,
# so that the cost grows with the number of judges and hardly with the number of answers.
SPREAD = 60
LATEST = 20

FEWEST_ANSWERS = 5
FEWEST_JUDGES = 3
# Fewer may be an organizer trying a link.
FEWEST_TO_PLAN_BY = 30
FAST_SECONDS = 1.0
FAST_SHARE = 1 / 3
ONE_ANSWER_CHANCE = 0.001
STALLED_AFTER = timedelta(hours=24)
ACTIVE_WITHIN = timedelta(minutes=5)
# Keeps a forecast within the range of dates.
_HORIZON = timedelta(days=36_500)


class Flag(enum.StrEnum):
    FAST = "fast"
    ONE_ANSWER = "one_answer"
    STALLED = "stalled"


class Status(enum.StrEnum):
    WAITING = "waiting"
    WORKING = "working"
    FINISHED = "finished"
    REVOKED = "revoked"
    EXCLUDED = "excluded"
    REPLACED = "replaced"
    FAILED = "failed"
    DECLINED = "declined"
    # A crowd's row that nobody has taken, and one whose judge has been idle for too long.
    FREE = "free"
    ABANDONED = "abandoned"
    # They were at work when the study closed.
    CUT_OFF = "cut_off"


@dataclass
class Work:
    """Some of one judge's answers: the seconds that each took, and how often each was given."""

    seconds: list[float] = field(default_factory=list)
    payloads: Counter[str] = field(default_factory=Counter)

    @property
    def pace(self) -> float | None:
        return median(self.seconds) if self.seconds else None

    @property
    def is_telling(self) -> bool:
        return len(self.seconds) >= FEWEST_ANSWERS

    def is_faster_than(self, seconds: float) -> bool:
        return self.is_telling and median(self.seconds) < seconds

    @property
    def is_one_answer(self) -> bool:
        return self.is_telling and len(self.payloads) == 1


@dataclass
class JudgeProgress:
    participant: Participant
    status: Status
    work: Work
    latest: Work
    # Those in force, by block; None is the whole of the judge's work.
    exclusions: dict[int | None, Exclusion]
    flags: list[Flag] = field(default_factory=list)
    expected_finish: datetime | None = None
    # Their row is there for the next arrival of a crowd.
    is_on_offer: bool = False

    @property
    def last_activity(self) -> datetime | None:
        return self.participant.last_answer_at or self.participant.started_at

    @property
    def seconds_left(self) -> float | None:
        if self.status != Status.WORKING or not self.work.seconds:
            return None
        return (self.participant.total - self.participant.answered) * fmean(self.work.seconds)

    @property
    def leaves_a_gap(self) -> bool:
        """Whether the results will lack this judge's row until someone replaces them."""
        gone = (Status.REVOKED, Status.EXCLUDED, Status.FAILED, Status.DECLINED)
        return self.status in gone and not self.is_on_offer

    @property
    def needs_a_look(self) -> bool:
        is_partly_excluded = self.status != Status.REPLACED and self.exclusions.keys() - {None}
        return bool(self.flags or self.leaves_a_gap or is_partly_excluded)


@dataclass
class Tally:
    answered: int = 0
    total: int = 0
    judges: int = 0
    finished: int = 0

    @classmethod
    def of(cls, judges: Iterable[JudgeProgress]) -> "Tally":
        """A replaced judge's row is counted once, as their replacement's. Excluded work is not."""
        seats = [each for each in judges if each.status != Status.REPLACED]
        counted = [each for each in seats if not each.participant.outcome]
        return cls(
            sum(each.participant.answered for each in counted if None not in each.exclusions),
            sum(each.participant.total for each in seats),
            len(seats),
            sum(each.participant.finished and not each.exclusions for each in counted),
        )


@dataclass
class StudyProgress:
    judges: list[JudgeProgress]
    tally: Tally
    groups: dict[int, Tally]
    pace: float | None
    waiting: int
    active: int
    last_activity: datetime | None
    # When the slowest of the judges at work will finish, if each goes on as they have so far.
    expected_finish: datetime | None

    @property
    def settled_pace(self) -> float | None:
        """A pace to plan further work by. Judges who rush or are excluded say nothing of it."""
        works = [
            each.work
            for each in self.judges
            if each.work.is_telling
            and None not in each.exclusions
            and not {Flag.FAST, Flag.ONE_ANSWER}.intersection(each.flags)
        ]
        if sum(len(work.seconds) for work in works) < FEWEST_TO_PLAN_BY:
            return None
        return median(median(work.seconds) for work in works)


def study_progress(study: Study) -> StudyProgress:
    now = timezone.now()
    participants = list(study.participants.order_by("group", "pk"))
    replaced = {each.replaces_id for each in participants}
    work, latest = _samples(study)
    exclusions: dict[int, dict[int | None, Exclusion]] = {}
    for (participant, block), exclusion in current_exclusions(study).items():
        exclusions.setdefault(participant, {})[block] = exclusion

    holds = {r.participant_id: r.hold for r in rows_of(study)} if has_public_link(study) else {}
    judges, groups = [], dict[int, list[JudgeProgress]]()
    for each in participants:
        own = exclusions.get(each.pk, {})
        hold = holds.get(each.pk)
        status = _status(each, hold, is_replaced=each.pk in replaced, is_excluded=None in own)
        if status == Status.WORKING and not study.is_open:
            status = Status.CUT_OFF
        judges.append(JudgeProgress(each, status, work[each.pk], latest[each.pk], own))
        judges[-1].is_on_offer = hold in AVAILABLE
        groups.setdefault(each.group, []).append(judges[-1])

    counted = [each for each in judges if None not in each.exclusions]
    paces = [median(each.work.seconds) for each in counted if each.work.is_telling]
    _flag_answers(counted, paces)
    working = [each for each in judges if each.status == Status.WORKING]
    for judge in working:
        _forecast(judge, now)
    return StudyProgress(
        judges=judges,
        tally=Tally.of(judges),
        groups={group: Tally.of(members) for group, members in groups.items()},
        pace=median(paces) if paces else None,
        waiting=sum(each.status == Status.WAITING or each.is_on_offer for each in judges),
        active=sum(now - (each.last_activity or now) <= ACTIVE_WITHIN for each in working),
        last_activity=max(filter(None, (each.last_activity for each in judges)), default=None),
        expected_finish=max(filter(None, (each.expected_finish for each in working)), default=None),
    )


def work_by_block(participant: Participant) -> dict[int, Work]:
    """All of one judge's answers, not a sample."""
    answers = Answer.objects.filter(assignment__participant=participant)
    return _work_by(answers, "assignment__block")


def _samples(study: Study) -> tuple[dict[int, Work], dict[int, Work]]:
    answers = Answer.objects.filter(assignment__participant__study=study)
    answered = F("assignment__participant__answered")
    stride = answered / SPREAD + 1
    spread = answers.alias(off_stride=F("assignment__position") % stride).filter(off_stride=0)
    latest = answers.filter(assignment__position__gt=answered - LATEST)
    return _work_by(spread, "assignment__participant"), _work_by(latest, "assignment__participant")


def _work_by(answers: QuerySet[Answer], key: str) -> dict[int, Work]:
    # A revision is quick because the texts have been read already.
    rows = answers.filter(revision=1).values_list(
        key, Coalesce("browser_seconds", "server_seconds"), as_text("payload")
    )
    found: dict[int, Work] = defaultdict(Work)
    for owner, seconds, payload in rows:
        work = found[owner]
        work.seconds.append(seconds)
        work.payloads[payload] += 1
    return found


def _status(
    participant: Participant, hold: Hold | None, *, is_replaced: bool, is_excluded: bool
) -> Status:
    if is_replaced:
        return Status.REPLACED
    if participant.outcome:
        return Status(participant.outcome)
    if is_excluded:
        return Status.EXCLUDED
    if participant.finished:
        return Status.FINISHED
    if participant.revoked_at:
        return Status.REVOKED
    if hold in (Hold.FREE, Hold.ABANDONED):
        return Status.FREE if hold == Hold.FREE else Status.ABANDONED
    return Status.WORKING if participant.started_at or hold else Status.WAITING


def _flag_answers(judges: list[JudgeProgress], paces: list[float]) -> None:
    too_fast = FAST_SECONDS
    if len(paces) >= FEWEST_JUDGES:
        too_fast = max(too_fast, FAST_SHARE * median(paces))
    # Judges who give one answer are no guide to how common it is, or they would excuse each other.
    others = Counter[str]()
    for judge in judges:
        if not judge.work.is_one_answer:
            others.update(judge.work.payloads)
    given = others.total()
    for judge in judges:
        work = judge.work
        # The latest answers may all be to one system's short texts, so only the floor applies.
        if work.is_faster_than(too_fast) or judge.latest.is_faster_than(FAST_SECONDS):
            judge.flags.append(Flag.FAST)
        if work.is_one_answer:
            [(payload, count)] = work.payloads.items()
            # Laplace's rule of succession, which gives one half while there is nothing to go by.
            if ((others[payload] + 1) / (given + 2)) ** count < ONE_ANSWER_CHANCE:
                judge.flags.append(Flag.ONE_ANSWER)


def _forecast(judge: JudgeProgress, now: datetime) -> None:
    participant = judge.participant
    if now - (judge.last_activity or now) > STALLED_AFTER:
        judge.flags.append(Flag.STALLED)
    elif participant.started_at and participant.answered >= FEWEST_ANSWERS:
        # By the calendar, so that their breaks and nights count.
        left = (participant.total - participant.answered) / participant.answered
        judge.expected_finish = now + min((now - participant.started_at) * left, _HORIZON)
