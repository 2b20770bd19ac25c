"""Reading a stored campaign into plain values."""

from collections.abc import Iterable

from django.db.models import Q

from judging import models
from judging.corpus import ChoiceQuestion, Corpus, Document, KeyPoint, OutputKey, Topic
from metrics.text import Passage


def load_corpus(campaign: models.Campaign, only: Q | None = None) -> Corpus:
    """`only` is a condition on documents, which leaves out the others and their outputs."""
    systems = list(campaign.systems.all())
    wanted, made = campaign.documents.all(), models.Output.objects.filter(system__campaign=campaign)
    if only is not None:
        wanted = wanted.filter(only)
        made = made.filter(document__in=wanted)
    documents = wanted.values_list("key", "text", "sentence_spans", "title", "parent", "fields")
    outputs = made.values_list(
        "system__key", "document__key", "topic__key", "condition", "text", "sentence_spans"
    )
    corpus = Corpus(
        language=campaign.language,
        source_language=campaign.source_language or campaign.language,
        documents={
            key: Document(_passage(text, spans, title), parent, fields)
            for key, text, spans, title, parent, fields in documents.iterator()
        },
        topics={each.key: Topic(each.title, each.description) for each in campaign.topics.all()},
        systems=[system.key for system in systems],
        references=[system.key for system in systems if system.is_reference],
        baselines=[system.key for system in systems if system.baselines],
        submitted={
            OutputKey(system, document, topic or "", condition): _passage(text, spans)
            for system, document, topic, condition, text, spans in outputs.iterator()
        },
        rate=campaign.rate,
        unit=campaign.unit,
    )
    qrels = models.Qrel.objects.filter(topic__campaign=campaign)
    for name, topic, document, grade in qrels.values_list(
        "set_name", "topic__key", "document__key", "grade"
    ):
        corpus.grades.setdefault(name, {}).setdefault(topic, {})[document] = grade
    limits = models.Limit.objects.filter(document__campaign=campaign)
    for document, condition, unit, limit in limits.values_list(
        "document__key", "condition", "unit", "limit"
    ):
        corpus.limits.setdefault((document, condition), {})[unit] = limit
    runs = models.RunEntry.objects.filter(topic__campaign=campaign).order_by("rank", "pk")
    for run, topic, document in runs.values_list("run", "topic__key", "document__key"):
        corpus.runs.setdefault(run, {}).setdefault(topic, []).append(document)
    points = models.KeyPoint.objects.filter(document__campaign=campaign)
    for document, *point in points.values_list("document__key", *KeyPoint._fields):
        corpus.keypoints.setdefault(document, []).append(KeyPoint(*point))
    questions = models.Question.objects.filter(document__campaign=campaign)
    for document, *question in questions.values_list("document__key", *ChoiceQuestion._fields):
        corpus.questions.setdefault(document, []).append(ChoiceQuestion(*question))
    return corpus


def _passage(text: str, spans: Iterable[list[int]], title: str = "") -> Passage:
    return Passage(text, [(start, end) for start, end in spans], title)
