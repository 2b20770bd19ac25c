"""TSC's selection over a campaign's stored grades and run."""

from collections import Counter
from dataclasses import asdict, dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, GradeSet, Study
from judging.services.grading.sets import final_analysis, recorded_sets, store_set
from judging.services.grading.sources import assessment_of, run_names
from metrics.errors import InputError, Problem, suggest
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


def reviews_of(campaign: Campaign, set_name: str) -> QuerySet[Study]:
    """The real reviews of a set's duplicates, oldest first."""
    reviews = campaign.studies.filter(protocol="duplicates", simulated=False).order_by("pk")
    return reviews.filter(pk__in=[each.pk for each in reviews if each.settings["set"] == set_name])


def usual_rule(campaign: Campaign, set_name: str) -> Rule:
    """TSC's, with the run that was assessed and the latest closed review of duplicates.

    In grades that were brought in, an unlisted text is C. In Hantei's own, nobody has read it.
    """
    made = next(iter(recorded_sets(campaign, name=set_name)), None)
    assessment = assessment_of(made.study) if made and made.study else None
    runs = run_names(campaign)
    run = "default" if "default" in runs or not runs else runs[0]
    review = reviews_of(campaign, set_name).filter(state=Study.State.CLOSED).last()
    return Rule(
        set_name,
        assessment.frozen["settings"]["run"] if assessment else run,
        duplicates=review.key if review else "",
        ungraded_as_c=not campaign.grade_sets.filter(name=set_name).exists(),
    )


def select(campaign: Campaign, rule: Rule) -> list[TopicSelection]:
    """For each topic that the set grades. Nothing is stored."""
    from judging.services.retrieval import stored_grades, stored_run

    graded, run = stored_grades(campaign, rule.set), stored_run(campaign, rule.run)
    dropped, selections = _dropped(campaign, rule), []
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
    """Stores the selection as a new set. The set that it was taken from stays whole."""
    selections = select(campaign, rule)
    if name.strip() == rule.set:
        cause = _("A selection needs a name of its own, since the full grades are kept.")
        raise InputError(Problem(cause, _("Choose another name.")))
    grades = {each.topic: each.grades for each in selections if each.grades}
    short = [each.topic for each in selections if each.shortfall]
    store_set(campaign, name, grades, source=rule.set, details=asdict(rule) | {"short": short})
    return selections


def latest_selection(campaign: Campaign, set_name: str) -> GradeSet | None:
    return next(reversed(recorded_sets(campaign, source=set_name)), None)


def _dropped(campaign: Campaign, rule: Rule) -> set[tuple[str, str]]:
    if not rule.duplicates:
        return set()
    reviews = campaign.studies.filter(protocol="duplicates")
    if (review := reviews.filter(key=rule.duplicates).first()) is None:
        cause = _("The campaign has no duplicate review called “%(key)s”.")
        remedy = suggest(rule.duplicates, reviews.values_list("key", flat=True))
        raise InputError(Problem(cause % {"key": rule.duplicates}, remedy))
    texts = final_analysis(review).details["dropped"]
    return set(zip(texts["topic"], texts["document"], strict=True))
