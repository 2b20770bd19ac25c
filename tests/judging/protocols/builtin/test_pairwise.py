"""Graded preference, “both are bad” and the reason."""

import pytest
from django.urls import reverse

from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.declared_files import assert_as_declared
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_organizer, make_study
from tests.forms import Tab

pytestmark = pytest.mark.django_db

ALL = {"degrees": 3, "both_bad": True, "reason": "optional"}


def only_judge(**settings):
    study = make_study("pairwise", criteria=["quality"], participants=1, **settings)
    return Judge(study.participants.get()).show()


def choose(judge, word, **more):
    return judge.answer(**{"choice-0": word}, **more)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("word", "values", "preferences", "both_bad"),
    [
        ("left-3", [1, 2], [3, -3], 0),
        ("right-1", [2, 1], [-1, 1], 0),
        ("tie", [1, 1], [0, 0], 0),
        ("both-bad", [1, 1], [0, 0], 1),
    ],
)
def test_a_verdict_is_exported_and_shown_again(word, values, preferences, both_bad):
    judge = choose(only_judge(**ALL), word, reason="=A is\r\nlonger")
    rows = answers_table(judge.participant.study)
    assert (list(rows.slot), list(rows.value), list(rows.preference)) == (
        ["A", "B"],
        values,
        preferences,
    )
    assert set(zip(rows.both_bad, rows.reason, strict=True)) == {(both_bad, "=A is\nlonger")}
    html = judge.show(1).html
    assert html.count(" checked") == 1
    assert "checked" in html.partition(f'value="{word}"')[2].partition(">")[0]
    assert "=A is\nlonger</textarea>" in html


@pytest.mark.parametrize(
    ("settings", "word"),
    [({}, "both-bad"), ({}, "left-2"), ({"degrees": 2}, "left-3"), (ALL | {"ties": False}, "tie")],
)
def test_a_verdict_that_is_not_on_offer_is_refused(settings, word):
    assert choose(only_judge(**settings), word).outcome == "invalid"


def test_a_required_reason_must_be_given_and_a_long_one_is_not_lost():
    judge = only_judge(reason="required")
    assert "and give a reason." in choose(judge, "left", reason=" ").html
    assert choose(judge, "left", reason="x" * 2001).outcome == "invalid"
    assert "x" * 2001 in judge.html
    assert choose(judge, "left", reason="Shorter.").outcome == "saved"


def test_a_study_without_the_additions_is_frozen_as_before():
    """Its settings and its checks are part of its fingerprint."""
    item = {"source": "So.", "texts": ["So.", "No."], "expect": {"best": "A"}}
    draft = make_draft(
        "pairwise", criteria=["quality"], degrees=1, both_bad=False, controls={"known": [item]}
    )
    plan = plan_of(draft)
    assert not ALL.keys() & (draft.settings.keys() | plan.settings.keys())
    scale = {"low": 1, "high": 2, "closed": True, "values": [1, 2], "sign": -1, "parts": 1}
    control = plan.trials[-1].secret["control"]
    assert (control["scales"], control["questions"]) == ({"quality": scale}, [])


@pytest.mark.parametrize(
    ("expect", "good", "bad", "told"),
    [
        ({"best": "A"}, "{A}-1", "both-bad", "is best"),
        ({"output": "B", "value": "much-better"}, "{B}-3", "{B}-2", "Much better"),
        ({"value": "both-bad"}, "both-bad", "tie", "Both are bad"),
    ],
)
def test_practice_can_expect_any_verdict(expect, good, bad, told):
    item = {"source": "So.", "texts": ["One.", "Two."], "expect": expect, "explanation": "Why."}
    study = make_study(
        "pairwise", criteria=["quality"], participants=2, controls={"practice": [item]}, **ALL
    )
    for participant, word in zip(study.participants.all(), (good, bad), strict=True):
        judge = Judge(participant).show()
        sides = dict(
            zip("AB", ("left", "right")[:: 1 - 2 * judge.assignment.order[0]], strict=True)
        )
        html = choose(judge, word.format(**sides)).html
        assert ("That is the expected answer" in html) == (word == good)
        assert told in html


def test_an_expected_verdict_that_the_study_lacks_is_refused():
    item = {"source": "So.", "texts": ["One.", "Two."], "expect": {"value": "both-bad"}}
    with pytest.raises(InputError, match="Known answer 1"):
        plan_of(make_draft("pairwise", degrees=2, controls={"known": [item]}))


@pytest.mark.slow
def test_a_dry_run_is_reported_alike_from_its_answers_alone(hantei, client, tmp_path):
    campaign = make_campaign(documents=12, systems=SYSTEMS[:3])
    checks = {"degraded": 1, "repeats": 1}
    study = simulate_study(
        make_draft("pairwise", campaign, judges_per_item=2, controls=checks, **ALL)
    )
    answers = answers_table(study)
    assert {-2, -1, 0, 1, 2} <= set(answers.preference)
    assert set(answers.both_bad) == {0, 1}

    export, again = tmp_path / "export", tmp_path / "again"
    export_study(study, export, tables_only=True)
    assert_as_declared(export)
    hantei(
        "analyze", export / "answers.csv", "--protocol=pairwise", "--tables-only", "--out", again
    )
    for name in ("results", "comparisons", "agreement", "both_bad", "preference_counts"):
        assert (again / f"{name}.csv").read_bytes() == (export / f"{name}.csv").read_bytes()
    methods = (export / "methods.txt").read_text()
    assert "slightly better (1), better (2) or much better (3)" in methods
    assert "Mean preference counts" in (again / "methods.txt").read_text()

    client.force_login(make_organizer("mine", campaign))
    assert (
        "A simulated reason."
        in client.get(reverse("admin:judging_study_answers", args=[study.pk])).text
    )


@pytest.mark.parametrize(("protocol", "size"), [("pairwise", {}), ("ranking", {"size": "2"})])
def test_the_organizers_form_previews_a_pairs_verdicts(protocol, size, client):
    campaign = make_campaign()
    client.force_login(make_organizer("mine", campaign))
    tab = Tab(client, reverse("admin:judging_campaign_new_study", args=[campaign.pk, protocol]))
    asked = tab.form.data | size | {"degrees": "2", "both_bad": "on"}
    shown = client.post(tab.address, asked | {"_render": "1"}).json()["questions"]
    assert "A is better" in shown
    assert ("B is much better" in shown) == ("Both are bad" in shown) == (protocol == "pairwise")
    client.post(tab.address, asked)
    settings = campaign.studies.get().settings
    assert (settings.get("degrees"), settings.get("both_bad")) == (
        (None, None) if size else (2, True)
    )
