"""TSC's selection over a campaign's stored grades and run."""

from collections import Counter
from dataclasses import asdict, dataclass, fields, replace

from django.utils.translation import gettext as _

from judging.models import Campaign, GradeSet
from judging.services.grades.reviews import counting_review, dropped_by
from judging.services.grades.sets import (
    Grades,
    grades_in,
    recorded_sets,
    saved_grades_are_outdated,
    store_set,
)
from judging.services.grades.sources import assessment_of, run_names
from metrics.errors import InputError, Problem
from metrics.retrieval.selection import BATCH, SHARE, SIZE, select_texts


@dataclass(frozen=True)
class Rule:
    set: str
    run: str
    size: int = SIZE
    batch: int = BATCH
    share: float = SHARE
    # The key of a duplicate review, whose dropped texts are passed over.
    duplicates: str = ""
    # Otherwise a text with no grade is passed over.
    ungraded_as_c: bool = False


@dataclass(frozen=True)
class TopicSelection:
    topic: str
    # The chosen texts in rank order, with their grades.
    grades: dict[str, str]
    pool: int
    dropped: int
    examined: int
    # The A texts that it lacks, and the texts of any grade.
    short: int
    missing: int

    @property
    def counts(self) -> list[int]:
        found = Counter(self.grades.values())
        return [found[grade] for grade in "ABC"]

    @property
    def shortfall(self) -> str:
        lacks = []
        if not self.counts[0]:
            lacks.append(_("It has no A text, so a study cannot use it."))
        elif self.short:
            lacks.append(_("A texts lacking: %(short)d.") % vars(self))
        if self.missing:
            lacks.append(_("Texts lacking: %(missing)d.") % vars(self))
        return " ".join(lacks).replace("。 ", "。")


def usual_rule(campaign: Campaign, set_name: str) -> Rule:
    """TSC's, with the run that was assessed and the review of duplicates that counts.

    In grades that were brought in, an unlisted text is C. In Hantei's own, nobody has read it.
    """
    made = next(iter(recorded_sets(campaign, name=set_name)), None)
    assessment = assessment_of(made.study) if made and made.study else None
    runs = run_names(campaign)
    run = "default" if "default" in runs or not runs else runs[0]
    return Rule(
        set_name,
        assessment.frozen["settings"]["run"] if assessment else run,
        duplicates=counting_review(campaign, set_name),
        ungraded_as_c=not campaign.grade_sets.filter(name=set_name).exists(),
    )


def select(campaign: Campaign, rule: Rule) -> list[TopicSelection]:
    """The texts that the rule selects for each topic of the set. Nothing is stored."""
    from judging.services.retrieval import stored_grades, stored_run

    require_current(campaign, rule.set)
    graded, run = stored_grades(campaign, rule.set), stored_run(campaign, rule.run)
    dropped = dropped_by(campaign, rule.duplicates) if rule.duplicates else set()
    selections = []
    for topic, grades in graded.items():
        ranked = [key for key in run.get(topic, []) if rule.ungraded_as_c or key in grades]
        pool = [key for key in ranked if (topic, key) not in dropped]
        chosen = select_texts(pool, grades, size=rule.size, batch=rule.batch, share=rule.share)
        selections.append(
            TopicSelection(
                topic,
                {key: grades.get(key, "C") for key in chosen.documents},
                pool=len(pool),
                dropped=len(ranked) - len(pool),
                examined=chosen.examined,
                short=chosen.short,
                missing=chosen.missing,
            )
        )
    if not any(each.grades for each in selections):
        cause = _("The run “%(run)s” has none of the texts that the set “%(set)s” grades.")
        raise InputError(Problem(cause % asdict(rule), _("Choose another run.")))
    return selections


def save_selection(campaign: Campaign, rule: Rule, name: str) -> list[TopicSelection]:
    """Stores it as a new set, or in place of an outdated selection from the same grades."""
    selections = select(campaign, rule)
    if name.strip() == rule.set:
        cause = _("A selection needs a name of its own, since the full grades are kept.")
        raise InputError(Problem(cause, _("Choose another name.")))
    details = asdict(rule) | {
        "short": [each.topic for each in selections if each.shortfall],
        # To tell a review that was passed over on purpose from one that came later.
        "review_then": counting_review(campaign, rule.set),
    }
    earlier = recorded_sets(campaign, name=name.strip(), source=rule.set)
    store_set(
        campaign,
        name,
        _grades_of(selections),
        source=rule.set,
        details=details,
        replace=any(map(_selection_is_outdated, earlier)),
    )
    return selections


def latest_selection(campaign: Campaign, set_name: str) -> GradeSet | None:
    return next(reversed(recorded_sets(campaign, source=set_name)), None)


def set_is_outdated(campaign: Campaign, set_name: str) -> bool:
    """Whether Hantei made the set, and would now make it differently."""
    return any(
        saved_grades_are_outdated(record) if record.study else _selection_is_outdated(record)
        for record in recorded_sets(campaign, name=set_name)
    )


def require_current(campaign: Campaign, set_name: str) -> None:
    """Keeps anything new from being made of an outdated set."""
    if set_is_outdated(campaign, set_name):
        cause = _("The set “%(name)s” is out of date: what it was made from has changed.")
        if campaign.grade_sets.filter(name=set_name, study=None).exists():
            remedy = _("Select the texts again, under the same name.")
        else:
            remedy = _("Save the final grades again, under the same name.")
        raise InputError(Problem(cause % {"name": set_name}, remedy))


def rule_to_renew(selection: GradeSet) -> Rule:
    """The rule that it was made by, with any review that has come to count since."""
    rule = Rule(**{each.name: selection.details[each.name] for each in fields(Rule)})
    review = counting_review(selection.campaign, rule.set)
    is_new = review and review != selection.details.get("review_then")
    return replace(rule, duplicates=review) if is_new else rule


def _selection_is_outdated(selection: GradeSet) -> bool:
    try:
        now = _grades_of(select(selection.campaign, rule_to_renew(selection)))
    except InputError:
        return True
    return now != grades_in(selection.campaign, selection.name)


def _grades_of(selections: list[TopicSelection]) -> Grades:
    return {each.topic: each.grades for each in selections if each.grades}
