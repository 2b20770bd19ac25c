"""Why one output has its scores, from its own document's texts alone."""

from dataclasses import dataclass
from typing import Any

from judging import corpus
from judging.models import Campaign, Document, Output
from judging.services.campaigns.overview import conditions_of
from judging.services.scores.texts import Place, outputs_at, outputs_by_place
from metrics.automatic.scoring import explain
from metrics.text import Passage


@dataclass(frozen=True)
class ScoredOutput:
    campaign: Campaign
    place: Place
    # Every topic and condition under which the system has an output for the document.
    places: list[Place]
    passage: Passage
    is_cut: bool
    source: Passage
    # Without the output itself, if it is one of them.
    references: dict[str, Passage]

    def explain(self, metric: str) -> Any:
        return explain(
            self.passage,
            self.references,
            metric,
            language=self.campaign.language,
            source=self.source,
            source_language=self.campaign.source_language,
        )


def find_output(
    campaign: Campaign, system: str, document: Document, topic: str, condition: str
) -> ScoredOutput | None:
    """Where the output serves several topics or conditions and none is named, under the first."""
    part = _corpus_of(campaign, document)
    outputs = {
        place: each[system] for place, each in outputs_by_place(part).items() if system in each
    }
    wanted = part.find(system, document.key, topic, condition)
    if not (fitting := [place for place in outputs if part.find(system, *place) == wanted]):
        return None
    place = max(fitting, key=lambda each: (each.condition == condition, each.topic == topic))
    others = [name for name in part.references if name != system]
    return ScoredOutput(
        campaign,
        place,
        places=list(outputs),
        passage=outputs[place],
        is_cut=wanted is not None and outputs[place] != part.submitted[wanted],
        source=part.documents[document.key].passage,
        references=outputs_at(part, others, place),
    )


def _corpus_of(campaign: Campaign, document: Document) -> corpus.Corpus:
    roles = list(campaign.systems.values_list("key", "is_reference", "baselines"))
    rows = Output.objects.filter(document=document).select_related("system", "topic")
    source = Passage(document.text, document.sentence_spans, document.title)
    part = corpus.Corpus(
        campaign.language,
        campaign.source_language,
        {document.key: corpus.Document(source)},
        [key for key, _is_reference, _baselines in roles],
        {
            corpus.OutputKey(
                row.system.key, document.key, row.topic.key if row.topic else "", row.condition
            ): Passage(row.text, row.sentence_spans)
            for row in rows
        },
        references=[key for key, is_reference, _baselines in roles if is_reference],
        baselines=[key for key, _is_reference, baselines in roles if baselines],
        rate=campaign.rate,
        unit=campaign.unit,
    )
    part.conditions = conditions_of(campaign) or [""]
    for limit in document.limits.all():
        part.limits.setdefault((document.key, limit.condition), {})[limit.unit] = limit.limit
    return part
