"""Documents' fields: a campaign's as they are, and a study's as they were when it opened."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from judging.corpus import Corpus
from judging.models import Campaign, Study
from judging.protocols.plan import Plan, Trial
from metrics.fields import headings
from metrics.text import length


def field_names(campaign: Campaign) -> list[str]:
    fields = campaign.documents.exclude(fields={}).values_list("fields", flat=True)
    return sorted({name for each in fields.iterator() for name in each})


def with_fields(plan: Plan, corpus: Corpus) -> Plan:
    """The plan with what `Trial.about` gives, kept where no judge's page can show it."""
    about: dict[str, dict[str, Any]] = {}
    for key in {key for trial in plan.trials if not trial.role for key in trial.documents}:
        document = corpus.documents[key]
        about[key] = {"length": length(document.passage.text), "fields": document.fields}

    def described(trial: Trial) -> Trial:
        own = {key: about[key] for key in trial.documents}
        return replace(trial, secret=trial.secret | {"about": own})

    return replace(plan, trials=[each if each.role else described(each) for each in plan.trials])


def frozen_fields(secrets: Iterable[dict[str, Any]]) -> list[str]:
    """The names of the fields in trials' secrets."""
    abouts = (about for secret in secrets for about in secret.get("about", {}).values())
    return sorted({name for about in abouts for name in about["fields"]})


def field_headings(names: Iterable[str], study: Study) -> dict[str, str]:
    """Each field's column in the study's tables."""
    rules = study.rules
    return headings(names, [*rules.extra_columns, *rules.detail_columns])
