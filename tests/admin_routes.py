"""Every admin address about one campaign, filled in, so that a new page is tested unasked."""

from django.contrib import admin
from django.urls import reverse

from judging.models import Output, ProblemReport
from tests.factories import Judge, make_campaign, make_draft, make_study

LISTS = ("document", "system", "output", "topic", "qrel", "limit")


def make_busy_campaign(key="news", **fields):
    """A campaign with something of everything. Gives it, a draft and a study under way."""
    campaign = make_campaign(key, **fields)
    campaign.documents.first().limits.create(unit="sentence", limit=1)
    draft, study = make_draft("ranking", campaign), make_study("relevance", campaign, group_size=2)
    first, second = study.participants.all()[:2]
    Judge(first).finish()
    Judge(second).answer()
    ProblemReport.objects.create(assignment=first.assignments.first(), text="It is cut short.")
    return campaign, draft, study


def object_addresses(study):
    """By route name. The study must have opened if those about a judge are to exist."""
    campaign, judge = study.campaign, study.participants.first()
    rows = {
        "campaign": campaign,
        "study": study,
        "document": campaign.documents.first(),
        "topic": campaign.topics.first(),
        "output": Output.objects.filter(system__campaign=campaign).first(),
    }
    known = {"block": 1, "trial": 1, "protocol": "ranking"} | ({"judge": judge.pk} if judge else {})
    found = {"preview": reverse("preview", args=[study.pk])}
    for row in rows.values():
        for route in admin.site.get_model_admin(type(row)).get_urls():
            values, needed = known | {"pk": row.pk}, route.pattern.converters.keys()
            if "pk" in needed and needed <= values.keys():
                arguments = {name: values[name] for name in needed}
                name = route.name.removeprefix("judging_")
                found[name] = reverse(f"admin:{route.name}", kwargs=arguments)
    return found


def list_addresses(campaign):
    return {
        name: reverse(f"admin:judging_{name}_changelist", query={"campaign": campaign.pk})
        for name in LISTS
    }
