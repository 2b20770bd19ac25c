"""What a draft's plan is made from."""

from collections.abc import Hashable

from judging.corpus import Corpus
from judging.models import Study
from judging.protocols.plan import Settings
from judging.services.corpus import load_corpus


def corpus_for(study: Study, settings: Settings) -> Corpus:
    return load_corpus(study.campaign)


def corpus_version(study: Study) -> Hashable:
    """While this stays the same, so does what `corpus_for` gives."""
    return study.campaign.revision
