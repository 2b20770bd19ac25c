import csv
import io

import pytest
from django.urls import reverse
from django.utils import translation

from judging.models import Answer, System
from judging.protocols.builtin.rating import presets
from judging.services.results.tables import answers_table, plan_table
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import (
    SYSTEMS,
    Judge,
    make_campaign,
    make_draft,
    make_organizer,
    make_study,
    output_text,
)

pytestmark = pytest.mark.django_db


def settings_of(**given):
    return plan_of(make_draft("rating", with_reference(), **given)).settings


def with_reference():
    campaign = make_campaign()
    System.objects.filter(key=SYSTEMS[1]).update(is_reference=True)
    return campaign


@pytest.mark.parametrize(
    ("given", "names", "scale", "beside"),
    [
        ({}, ["readability", "content"], 5, "source"),
        ({"beside": "neither"}, ["readability"], 5, "neither"),
        ({"labels": ["No", "Partly", "Yes"]}, ["readability", "content"], 3, "source"),
        ({"preset": "summeval"}, ["coherence", "consistency", "fluency", "relevance"], 5, "source"),
        ({"preset": "summeval", "criteria": ["fluency"], "scale": 7}, ["fluency"], 7, "source"),
        ({"preset": "direct-assessment"}, ["adequacy"], "slider", "source"),
        ({"preset": "edmundson"}, ["similarity"], 5, "reference"),
    ],
)
def test_a_preset_fills_what_the_study_leaves_open(given, names, scale, beside):
    settings = settings_of(**given)
    assert [each["name"] for each in settings["criteria"]] == names
    assert (settings["scale"], settings["beside"]) == (scale, beside)


def test_an_adjusted_preset_words_its_questions_and_instructions_to_match():
    own = {"name": "*tone*", "question": "Polite?", "labels": ["Rude", "Kind"]}
    given = {"beside": "reference", "scale": 7, "criteria": ["fluency", "adequacy", own]}
    frozen = make_study("rating", with_reference(), preset="adequacy-fluency", **given).frozen
    assert [each["labels"] for each in frozen["settings"]["criteria"]] == [
        ["Incomprehensible", "Flawless"],
        ["None of it", "All of it"],
        ["Rude", "Kind"],
    ]
    for words in ("rate translations", "reference’s meaning", "from 1 to 7", r"\*tone\*"):
        assert words in frozen["instructions"]
    assert "source" not in frozen["instructions"]


@pytest.mark.parametrize("language", ["en", "ja", "zh-hans"])
def test_every_standard_scale_has_five_labels(language):
    own = [scale for preset in presets.PRESETS.values() for scale in preset.labels.values()]
    with translation.override(language):
        scales = [presets.GOODNESS, *presets.LABELS.values(), *own]
        assert {len(set(str(scale).split("/"))) for scale in scales} == {5}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"preset": "summevall"}, "Did you mean “summeval”"),
        ({"scale": 11}, "“11” is not one of the choices"),
        ({"scale": 5, "labels": ["a", "b", "c"]}, "each point or for each end, not 3"),
        ({"scale": "slider", "labels": ["a"]}, "2 to 7 labels, not 1"),
        ({"labels": [1, 2]}, "Write the labels as a list"),
        ({"preset": "summeval", "beside": "neither"}, "“consistency” asks about a text"),
        ({"beside": "source", "reference": SYSTEMS[0]}, "No reference is shown"),
        ({"reference": "sys-kestrl"}, "Did you mean “sys-kestrel”"),
        ({"preset": "edmundson"}, "the campaign has none"),
        ({"reference": SYSTEMS[0], "systems": [SYSTEMS[0]]}, "no other system"),
        ({"size": 5}, "only 4 systems"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        make_study("rating", **given)


def test_a_reference_is_shown_and_never_rated():
    study = make_study("rating", with_reference(), preset="edmundson", documents=["d1"])
    assert set(plan_table(study).system) == set(SYSTEMS) - {SYSTEMS[1]}
    page = Judge(study.participants.first()).show().html
    assert output_text(2, 1) in page
    assert "Story 1 begins" not in page


def test_ratings_and_the_comment_reach_the_table_and_the_organizer(client):
    study = make_study("rating", preset="direct-assessment", size=2, reference=SYSTEMS[0])
    judge = Judge(study.participants.first()).show()
    shown = judge.assignment.trial.planned().arranged(judge.assignment.order)
    for wrong in ("", "101", "-1", "5.5"):
        assert judge.answer(**{"rating-0-A": wrong, "rating-0-B": "3"}).outcome == "invalid"
    given = {"rating-0-A": "0", "rating-0-B": "１００"}
    assert "at most 2000" in judge.answer(**given, comment="x" * 2001).html
    assert not Answer.objects.exists()
    judge.answer(**given, comment="<b>odd</b>\r\nB")
    table = answers_table(study)[["system", "value", "scale_min", "scale_max", "comment"]]
    assert table.to_numpy().tolist() == [
        [item.system, value, 0, 100, "<b>odd</b>\nB"]
        for item, value in zip(shown, (0, 100), strict=True)
    ]
    assert 'value="0"' in judge.show(1).html

    client.force_login(make_organizer("organizer", study.campaign))
    page = client.get(reverse("admin:judging_study_answers", args=[study.pk])).text
    assert page.count("&lt;b&gt;odd&lt;/b&gt;<br>B") == 1
    assert "Version 1 of" in page


def test_the_forecast_knows_the_scale_and_the_screens(hantei):
    study = make_draft("rating", make_campaign(documents=10), scale="slider", judges_per_item=2)
    planned = next(csv.DictReader(io.StringIO(hantei("power", str(study)).out)))
    assert (planned["measure"], planned["difference"], planned["screens"]) == ("mean", "12.5", "80")


def test_pairwise_is_a_ranking_of_two():
    pairwise = make_study("pairwise")
    ranking = make_study("ranking", pairwise.campaign, size=2)
    assert plan_of(pairwise) == plan_of(ranking)
    assert pairwise.frozen["instructions"] == ranking.frozen["instructions"]
