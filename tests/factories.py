"""Small stored campaigns and studies, and a judge who works through the real pages."""

import importlib.util
from html.parser import HTMLParser

from django.test import Client
from django.urls import reverse

from judging.models import Campaign, Organizer, Output, Qrel
from judging.protocols.simulation import SimulatedJudge
from judging.services.studies.drafts import draft_study
from judging.services.studies.freezing import open_study
from metrics.text import get_language

# Names that occur nowhere else, so that a test can search a page for them.
SYSTEMS = ("sys-kestrel", "sys-lapwing", "sys-merlin", "sys-nightjar")


def output_text(system_number, document_number):
    return f"Version {system_number} of story {document_number}. It is brief."


def make_campaign(key="news", *, documents=4, topics=2, systems=SYSTEMS, language="en", **fields):
    """Documents d1…, topics t1… and outputs. Every topic grades d1 A, d2 B and the rest C."""
    campaign = Campaign.objects.create(
        key=key, name=key.title(), language=language, source_language=language, **fields
    )
    split = get_language(language).sentence_spans
    texts = []
    for n in range(1, documents + 1):
        text = f"Story {n} begins here. It goes on.\nThen story {n} ends."
        texts.append(
            campaign.documents.create(
                key=f"d{n}", title=f"Title {n}", text=text, position=n, sentence_spans=split(text)
            )
        )
    for n in range(1, topics + 1):
        topic = campaign.topics.create(key=f"t{n}", title=f"Subject {n}", position=n)
        Qrel.objects.bulk_create(
            Qrel(topic=topic, document=document, grade="ABC"[min(index, 2)])
            for index, document in enumerate(texts)
        )
    for number, name in enumerate(systems, 1):
        system = campaign.systems.create(key=name, position=number)
        for document in texts:
            text = output_text(number, document.position)
            Output.objects.create(
                system=system, document=document, text=text, sentence_spans=split(text)
            )
    return campaign


def example_of(protocol):
    """The module in tests/examples that tells the shared tests about a protocol, if it has one."""
    name = f"tests.examples.{protocol}"
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def make_draft(protocol="ranking", campaign=None, key=None, **settings):
    campaign = campaign or make_campaign()
    prepare = getattr(example_of(protocol), "prepare", lambda campaign: {})
    table = {"protocol": protocol, **prepare(campaign), **settings}
    return draft_study(campaign, key or protocol, table)[0]


def make_study(protocol="ranking", campaign=None, key=None, **settings):
    return open_study(make_draft(protocol, campaign, key, **settings))


def make_organizer(name="organizer", *campaigns, superuser=False):
    organizer = Organizer.objects.create_user(
        name, password="a test password", is_staff=True, is_superuser=superuser
    )
    organizer.campaigns.set(campaigns)
    return organizer


class _HiddenFields(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.values = {}
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "input" and attrs.get("type") == "hidden":
            self.values.setdefault(attrs["name"], attrs["value"])


class Judge:
    """One browser tab, as the server sees it."""

    def __init__(self, participant):
        self.participant = participant
        self.url = reverse("judge", args=[participant.token])
        self.client = Client(enforce_csrf_checks=True)
        self.html = self.outcome = ""

    @property
    def fields(self):
        return _HiddenFields(self.html).values

    @property
    def assignment(self):
        return self.participant.assignments.get(public_id=self.fields["assignment"])

    def post(self, **data):
        reply = self.client.post(self.url, data, headers={"Accept": "application/json"}).json()
        self.html, self.outcome = reply["html"], reply["outcome"]
        return self

    def show(self, position=""):
        return self.post(step="show", position=position)

    def filled(self, seed=0, **values):
        """The form on screen with these values, or else with a simulated judge's."""
        if not values.keys() - {"seconds"}:
            study, assignment = self.participant.study, self.assignment
            trial = assignment.trial.planned()
            judge = SimulatedJudge(f"{self.participant.key} {assignment.position}", seed)
            items = trial.arranged(assignment.order)
            values = (
                study.protocol_spec.simulate(judge, trial, items, study.frozen["settings"]) | values
            )
        return self.fields | values

    def answer(self, **values):
        if "assignment" not in self.fields:
            self.show()
        return self.post(**self.filled(**values))

    def finish(self, **values):
        self.participant.refresh_from_db()
        for _ in range(self.participant.total - self.participant.answered):
            assert self.answer(**values).outcome == "saved"
        return self
