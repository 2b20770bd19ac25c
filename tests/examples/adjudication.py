from judging.services.studies.dry_runs import simulate_study
from tests.factories import make_draft

SAYS = ("grade",)


def prepare(campaign):
    """Four simulated assessors for each text, so that they often disagree."""
    if not campaign.studies.filter(key="earlier").exists():
        simulate_study(
            make_draft("assessment", campaign, "earlier", participants=4, judges_per_item=4)
        )
    return {"study": "earlier-simulated"}
