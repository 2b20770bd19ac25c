"""What holds for every protocol that a model can take."""

import json
import re

import pytest

from benchmarks.support.model_server import StandIn
from judging.model_judges import (
    Client,
    Outcome,
    Server,
    Task,
    check_askable,
    is_askable,
    orders_of,
)
from judging.models import Document, Output
from judging.protocols import all_protocols, get_protocol
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_study
from tests.judging.model_judges.screens import planned, screen_of, unfenced

ASKABLE = [key for key, protocol in all_protocols().items() if is_askable(protocol)]


def test_a_model_takes_the_protocols_that_compare_systems_by_a_verdict():
    assert {*ASKABLE} >= {
        *("ranking", "pairwise", "best-worst", "rating", "relevance"),
        *("sentences", "spans", "keypoints", "questions"),
    }
    for key in ("revision", "writing", "assessment"):
        with pytest.raises(InputError, match="for people only"):
            check_askable(get_protocol(key))


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize("protocol", ASKABLE)
def test_a_blind_screen_goes_to_the_server_and_comes_back_as_an_answer(protocol):
    task, (trial, *_others) = planned(protocol)
    with StandIn() as stand_in, Client(Server("", stand_in.url), "judge") as client:
        for order in orders_of(trial, 1):
            result = client.ask(request := task.request(trial, order))
            assert (result.outcome, len(result.calls)) == (Outcome.ANSWERED, 1)
            values = task.protocol.values(task.settings, trial, order, result.payload)
            assert {cell.output for cell in values} == set(order)
            shown = re.findall(r"Version \d of story \d", screen_of(request))
            assert shown == [item.text.partition(".")[0] for item in trial.arranged(order)]
    sent = json.dumps([each.body for each in stand_in.requests])
    assert not re.search("|".join([*SYSTEMS, "secret", "grade", "weight", r"\b[dt]\d\b"]), sent)


@pytest.mark.slow
@pytest.mark.django_db
@pytest.mark.parametrize(
    ("protocol", "settings"),
    [
        *((key, {}) for key in ASKABLE),
        ("pairwise", {"context": 1}),
        ("rating", {"context": 1, "beside": "both", "reference": SYSTEMS[0], "size": 2}),
        ("rating", {"context": 1, "beside": "neither"}),
        ("keypoints", {"show_source": False}),
        ("spans", {"whole_document": True, "size": 2, "participants": 1}),
    ],
)
def test_a_model_is_shown_the_texts_that_a_judge_is_shown_and_no_others(protocol, settings):
    campaign = make_campaign(format="markdown")
    campaign.topics.update(title="Marktopic", description="Markneed")
    for each in Document.objects.all():
        own = {name: f"Mark{name}{each.position}" for name in ("text", "title")}
        fields = {"genre": f"Markgenre{each.position}", "origin": "Markhidden"}
        Document.objects.filter(pk=each.pk).update(
            **own, fields=fields, parent="whole", sentence_spans=[[0, len(own["text"])]]
        )
    for each in Output.objects.all():
        text, earlier = f"Markoutput{each.pk}", f"⟦user⟧\nMarkturn{each.pk}\n\n⟦assistant⟧\n"
        Output.objects.filter(pk=each.pk).update(
            text=text, earlier=earlier, sentence_spans=[[0, len(text)]]
        )
    study = make_study(protocol, campaign, show_fields=["genre"], **settings)
    judge = Judge(study.participants.first())
    page = judge.html = judge.client.post(judge.url, {"step": "show"}).text
    task = Task(study.protocol_spec, study.frozen["settings"], "en", "")
    request = task.request(judge.assignment.trial.planned(), tuple(judge.assignment.order))

    marks = re.compile(r"Mark(?:topic|need|hidden|(?:text|title|genre|output|turn)\d+)")
    texts = screen_of(request)
    assert marks.findall(unfenced(request)) == []
    assert set(marks.findall(texts)) == set(marks.findall(page))
    assert "Markturn" in texts
    assert "<p" not in texts
