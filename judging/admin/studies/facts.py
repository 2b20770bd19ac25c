"""The facts of a study that must not change between a confirmation's page and its button."""

from django.utils.translation import gettext as _

from judging.admin.staleness import Fact, Facts, facts_of
from judging.admin.studies.form import study_form
from judging.models import Study


def design_facts(study: Study) -> Facts:
    """All that an organizer can edit in a draft."""
    shown = facts_of(study_form(study))
    return {
        # What is stored is compared, since the form's boxes hide the order of the systems.
        name: Fact(fact.label, study.settings.get(name, fact.value), fact.text)
        for name, fact in shown.items()
    } | {
        "controls": Fact(_("Practice and checks"), study.controls),
        "recruitment": Fact(_("Recruitment"), study.recruitment),
    }
