"""A crowd's public link, and the order in which it fills the plan."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Min
from django.urls import reverse
from django.utils.translation import gettext as _

from judging.models import Assignment, Event, Organizer, Study
from judging.models.crowd import PublicLink
from judging.models.study import new_token
from metrics.errors import InputError


def has_public_link(study: Study) -> bool:
    return bool(study.recruitment.get("crowd")) and not (study.is_draft or study.simulated)


def public_link(study: Study) -> PublicLink:
    """The study's public link, which is made when it is first asked for."""
    if not has_public_link(study):
        raise InputError(_("This study has no public link."))
    if link := PublicLink.objects.filter(study=study).first():
        return link
    order = filling_order(_trials_by_group(study))
    return PublicLink.objects.get_or_create(study=study, defaults={"filling_order": order})[0]


def public_path(study: Study) -> str:
    return reverse("join", args=[public_link(study).token])


@transaction.atomic
def reissue_public_link(study: Study, organizer: Organizer | None = None) -> None:
    """The old link stops working. Those who have started keep their own links."""
    PublicLink.objects.filter(pk=public_link(study).pk).update(token=new_token())
    study.events.create(action=Event.Action.REISSUED_PUBLIC, organizer=organizer)


def filling_order(trials: Mapping[int, Sequence[int]]) -> list[int]:
    """The groups, each next one being that whose trials have been given out least so far."""
    given = Counter[int]()
    queue, order = [(0.0, group) for group in sorted(trials)], []
    while queue:
        known, group = heapq.heappop(queue)
        # A group's load only grows, so one whose figure is still right is the lightest.
        load = sum(given[trial] for trial in trials[group]) / max(1, len(trials[group]))
        if load > known:
            heapq.heappush(queue, (load, group))
        else:
            order.append(group)
            given.update(trials[group])
    return order


def _trials_by_group(study: Study) -> dict[int, list[int]]:
    firsts = study.participants.order_by().values("group").annotate(first=Min("pk")).values("first")
    rows = Assignment.objects.filter(participant__in=firsts, trial__role="")
    trials = defaultdict(list)
    for group, trial in rows.values_list("participant__group", "trial_id").iterator():
        trials[group].append(trial)
    return trials
