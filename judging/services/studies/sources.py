"""What a draft's plan is made from."""

from collections.abc import Hashable

from django.db.models import Q

from judging.corpus import Corpus
from judging.models import Qrel, RunEntry, Study
from judging.protocols.plan import Settings
from judging.services.campaigns.corpus import load_corpus
from judging.services.grades.sources import assessed_corpus, assessment_version


def corpus_for(study: Study, settings: Settings) -> Corpus:
    """Raises InputError where the study follows on from one that is not ready."""
    if study.protocol == "adjudication":
        return assessed_corpus(study.campaign, settings["study"])
    return load_corpus(study.campaign, _needed_documents(study, settings))


def corpus_version(study: Study) -> Hashable:
    """While this stays the same, so does what `corpus_for` gives."""
    if study.protocol == "adjudication":
        return assessment_version(study.campaign, study.settings["study"])
    return study.campaign.revision


def _needed_documents(study: Study, settings: Settings) -> Q | None:
    """A collection may hold 100,000 documents, of which a pool or a set of grades names a few."""
    # Practice and hidden checks, like the setting `documents`, may name any document.
    if study.controls or settings.get("documents"):
        return None
    if "run" in settings:
        found = RunEntry.objects.filter(topic__campaign=study.campaign, run=settings["run"])
        return Q(pk__in=found.values("document_id"))
    if "set" in settings:
        graded = Qrel.objects.filter(topic__campaign=study.campaign, set_name=settings["set"])
        return Q(pk__in=graded.values("document_id"))
    return None
