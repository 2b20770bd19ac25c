"""A small collection, and judges who grade it by a script through the real pages."""

from judging.models import Campaign, RunEntry
from judging.services.studies.freezing import close_study
from metrics.text import get_language
from tests.factories import Judge, make_study

ARTICLE = (
    "The river rose by two metres overnight, and the new wall held.\n"
    "Engineers had raised it last spring, after floods closed the market for a month."
)
# By rank. d3 is a later edition of d2.
TEXTS = {
    "d1": "The bakery on the square has a new oven.",
    "d2": ARTICLE,
    "d3": ARTICLE.replace("two", "three") + "\nThe mayor thanked them.",
    "d4": "A school fair raised money for sandbags, among other things.",
    "d5": "The choir sang in the rain.",
    "d6": "A dam upstream now protects three villages from flooding.",
}


def make_collection(key="news", texts=TEXTS, topic="Protecting towns from floods", language="en"):
    """One topic, t1, whose default run ranks the texts in their order. It has no systems."""
    campaign = Campaign.objects.create(
        key=key, name=key.title(), language=language, source_language=language
    )
    subject = campaign.topics.create(key="t1", title=topic, position=1)
    for rank, (name, text) in enumerate(texts.items(), 1):
        spans = get_language(language).sentence_spans(text)
        document = campaign.documents.create(
            key=name, title=f"Report {rank}", text=text, position=rank, sentence_spans=spans
        )
        RunEntry.objects.create(topic=subject, document=document, rank=rank)
    return campaign


def work(participant, decide):
    """Answers every screen with `decide(trial)`, a dict of fields."""
    judge = Judge(participant).show()
    for _ in range(participant.total):
        assert judge.answer(**decide(judge.assignment.trial.planned())).outcome == "saved"


def assess(campaign, *scripts, key="assessment", **settings):
    """A closed assessment. Each script has a grade for each of d1, d2…; a small one is unsure."""
    each = len(scripts)
    study = make_study(
        "assessment", campaign, key, participants=each, judges_per_item=each, **settings
    )
    for participant, script in zip(study.participants.all(), scripts, strict=True):

        def decide(trial, script=script):
            grade = script[int(trial.document[1:]) - 1]
            return {"grade": grade.upper(), "unsure": "on" if grade.islower() else ""}

        work(participant, decide)
    return close_study(study)


def adjudicate(study, grade_of):
    """Gives `grade_of(topic, document)` to every text, in the queue or not, and closes."""

    def decide(trial):
        grades = [grade_of(trial.topic, document) for document in trial.documents]
        if "reviewed" not in trial.context:
            return {"grade": grades[0]}
        return {f"grade-{number}": grade for number, grade in enumerate(grades, 1)}

    for participant in study.participants.all():
        work(participant, decide)
    return close_study(study)
