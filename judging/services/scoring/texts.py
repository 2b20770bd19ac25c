"""The texts to be scored: all of a campaign's outputs, or those that a study froze."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from judging.corpus import Corpus, OutputKey
from judging.models import Campaign, Study
from judging.services.corpus import load_corpus
from judging.services.retrieval.indexing import current_index, language_of
from metrics.automatic.background import Background
from metrics.automatic.items import Item
from metrics.automatic.progress import Progress
from metrics.errors import Problem
from metrics.text import Passage, get_language


class Place(NamedTuple):
    """What a set of rival outputs was written for."""

    document: str
    topic: str = ""
    condition: str = ""

    def __str__(self) -> str:
        return f"{self.document} ({self.topic})" if self.topic else self.document


@dataclass
class Texts:
    campaign: Campaign
    corpus: Corpus
    # By place and then by system.
    outputs: dict[Place, dict[str, Passage]]
    parents: dict[str, str]
    is_frozen: bool = False
    warnings: list[Problem] = field(default_factory=list)
    _background: Background | None = None

    def items(self) -> dict[str, list[Item]]:
        """By condition. The only reference is no output, since it has nothing to be scored by."""
        written = {key.system for key in self.corpus.submitted} & set(self.corpus.references)
        unscored = written if len(written) == 1 else set()
        items = defaultdict(list)
        for place, outputs in self.outputs.items():
            scored = {system: text for system, text in outputs.items() if system not in unscored}
            references = outputs_at(self.corpus, self.corpus.references, place)
            document = self.corpus.documents.get(place.document)
            source = document.passage if document else None
            items[place.condition].append(Item(place, scored, references, source))
        return dict(items)

    def background(self, progress: Progress | None) -> Background:
        if self._background is None:
            collection, language = self.campaign.background or self.campaign, self.corpus.language
            # The index holds the words of the documents' own language, which may be another.
            if language_of(collection).code == get_language(language).code:
                self._background = current_index(collection, progress).background()
            else:
                texts = self._foreign_background_texts()
                self._background = Background.from_texts(texts, language, progress)
        return self._background

    def _foreign_background_texts(self) -> Iterable[str]:
        corpus = self.corpus
        if other := self.campaign.background:
            return other.documents.values_list("text", flat=True).iterator()
        # Documents in another language say nothing of how rare the outputs' words are.
        return (
            each.text for key, each in corpus.submitted.items() if key.system in corpus.references
        )


def is_translation(campaign: Campaign) -> bool:
    source = get_language(campaign.source_language or campaign.language)
    return source.code != get_language(campaign.language).code


def outputs_at(corpus: Corpus, systems: Iterable[str], place: Place) -> dict[str, Passage]:
    found = ((system, corpus.output(system, *place)) for system in systems)
    return {system: passage for system, passage in found if passage is not None}


def campaign_texts(campaign: Campaign) -> Texts:
    corpus = load_corpus(campaign)
    parents = {key: document.parent for key, document in corpus.documents.items()}
    return Texts(campaign, corpus, outputs_by_place(corpus), parents)


def outputs_by_place(corpus: Corpus) -> dict[Place, dict[str, Passage]]:
    """An output that serves every topic or condition is scored under each, beside its rivals."""
    topics: dict[str, set[str]] = defaultdict(set)
    for key in corpus.submitted:
        topics[key.document].add(key.topic)
    outputs = {}
    for condition in corpus.conditions:
        for document in corpus.documents:
            used: set[OutputKey | None] = set()
            # Without a topic last, and only for outputs that no topic has used.
            for topic in [*sorted(topics[document] - {""}), ""]:
                place = Place(document, topic, condition)
                keys = {corpus.find(system, *place) for system in corpus.systems} - {None}
                if any(key and key.topic == topic for key in keys - used):
                    outputs[place] = outputs_at(corpus, corpus.systems, place)
                    used |= keys
    return outputs


def study_texts(campaign: Campaign, study: Study) -> Texts:
    """The outputs as the judges saw them. References are the campaign's, as they are now."""
    corpus, language = load_corpus(campaign), get_language(campaign.language)
    by_lines = campaign.sentences == Campaign.Splitting.LINES
    outputs: dict[Place, dict[str, Passage]] = defaultdict(dict)
    parents, changed, rewritten = {}, 0, set()
    # Trials with a role are practice and hidden checks, whose texts may be damaged on purpose.
    for trial in study.trials.filter(role="").order_by("number").iterator():
        place = Place(trial.document, trial.topic, trial.condition)
        parents[trial.document] = trial.parent
        document, source = corpus.documents.get(trial.document), trial.context.get("source")
        if document and source and source["text"] != document.passage.text:
            rewritten.add(trial.document)
        for system, text in trial.items:
            if system in outputs[place]:
                continue
            passage = corpus.output(system, *place)
            if passage is None or passage.text != text:
                passage = Passage(text, language.sentence_spans(text, by_lines=by_lines))
                changed += 1
            outputs[place][system] = passage
    counted = {
        _(
            "Outputs that have changed since the study opened are scored as the judges saw them: "
            "%(count)d."
        ): changed,
        _(
            "Documents have changed since the study opened, so their references may not fit the "
            "outputs that the judges saw: %(count)d."
        ): len(rewritten),
    }
    warnings = [Problem(cause % {"count": count}) for cause, count in counted.items() if count]
    return Texts(campaign, corpus, dict(outputs), parents, is_frozen=True, warnings=warnings)
