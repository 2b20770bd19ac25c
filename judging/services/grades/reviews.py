"""The reviews of a set's duplicates: which one counts, and what it drops."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Study
from judging.protocols.plan import Plan
from judging.services.grades.sets import final_analysis
from judging.services.studies.plans import plan_of
from metrics.errors import InputError, Problem, suggest


def reviews_of(campaign: Campaign, set_name: str) -> QuerySet[Study]:
    """The real reviews of a set's duplicates, oldest first."""
    reviews = campaign.studies.filter(protocol="duplicates", simulated=False).order_by("pk")
    return reviews.filter(pk__in=[each.pk for each in reviews if each.settings["set"] == set_name])


def counting_review(campaign: Campaign, set_name: str) -> str:
    """The key of the latest review that is closed or has an answer, or nothing."""
    counts = Q(state=Study.State.CLOSED) | Q(participants__answered__gt=0)
    review = reviews_of(campaign, set_name).filter(counts).last()
    return review.key if review else ""


def review_is_outdated(review: Study) -> bool:
    """Whether its set would now give other pairs than those that the judge was shown."""
    if review.is_draft:
        return False
    design = {name: getattr(review, name) for name in ("protocol", "settings", "seed")}
    try:
        return _pairs(plan_of(Study(campaign=review.campaign, **design))) != _pairs(plan_of(review))
    except InputError:
        return True


def dropped_by(campaign: Campaign, key: str) -> set[tuple[str, str]]:
    """The topic and document of each text that a finished review gave up."""
    reviews = campaign.studies.filter(protocol="duplicates")
    if (review := reviews.filter(key=key).first()) is None:
        cause = _("The campaign has no duplicate review called “%(key)s”.")
        remedy = suggest(key, reviews.values_list("key", flat=True))
        raise InputError(Problem(cause % {"key": key}, remedy))
    texts = final_analysis(review).details["dropped"]
    if review_is_outdated(review):
        cause = _("The set has changed since the review “%(key)s” opened, and so have its pairs.")
        remedy = _("Look for duplicates again, or select with no review.")
        raise InputError(Problem(cause % {"key": key}, remedy))
    return set(zip(texts["topic"], texts["document"], strict=True))


def _pairs(plan: Plan) -> set[tuple[str, frozenset[str]]]:
    return {(trial.topic, frozenset(trial.documents)) for trial in plan.trials}
