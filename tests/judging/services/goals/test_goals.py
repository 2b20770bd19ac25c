"""Studies that run in waves by themselves, and waves that are added after a verdict."""

import json
import random
from datetime import timedelta
from unittest import mock

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from judging.models import Event, Job, Output
from judging.services.goals import advancing
from judging.services.goals.course import Course
from judging.services.jobs.goals import queue_due_goals
from judging.services.jobs.worker import run_waiting_jobs
from judging.services.results.analysis import shown_analysis
from judging.services.results.breakdowns import Views
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table, plan_table
from judging.services.scores import choose_metrics, study_scores
from judging.services.studies.drafts import clone_study, study_table
from judging.services.studies.dry_runs import delete_study, simulate_study
from judging.services.studies.freezing import close_study, open_study
from judging.services.studies.participants import exclude, replace, revoke_link
from metrics.errors import InputError
from tests.crowd import ANY_ID, CODES, Visitor
from tests.declared_files import assert_as_declared
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_organizer, make_study
from tests.people import seat
from tests.waves import arrive, grow, revise

pytestmark = pytest.mark.django_db

A, B, C = SYSTEMS[:3]


def draft(documents=16, systems=SYSTEMS[:3], **settings):
    campaign = make_campaign(documents=documents, systems=systems)
    usual = {"criteria": ["fluency"], "scale": "slider", "participants": 2, "goal": "best"}
    return make_draft("rating", campaign, **usual | settings)


def work(participant, **quality):
    """Answers all that the judge has. A system's rating is its quality and a little noise."""
    judge = Judge(participant).show()
    while "assignment" in judge.fields:
        trial = judge.assignment.trial
        noise = random.Random(trial.number).randrange(5)
        [field] = judge.filled().keys() - judge.fields.keys() - {"seconds"}
        judge.answer(**{field: quality.get(trial.systems[0][4:], 50) + noise})
        assert judge.outcome == "saved"
    return judge


def step(study):
    """What the worker does when it next looks."""
    queue_due_goals()
    run_waiting_jobs()
    study.refresh_from_db()
    return Course.of(study)


def wave_by_all(study, **quality):
    for each in study.participants.all():
        work(each, **quality)
    return step(study)


def later(**delay):
    return mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(**delay))


def page(client, study, name):
    return client.get(reverse(f"admin:judging_study_{name}", args=[study.pk])).text


@pytest.mark.slow
def test_a_study_drops_the_beaten_stops_and_is_reported(client, tmp_path):
    study = draft(24, recruitment={"finished_code": "C0DEDONE", "feedback": ["Well?"]})
    client.force_login(make_organizer(superuser=True))
    assert "runs in four waves" in page(client, study, "design")
    assert study_table(clone_study(study, "again"))["goal"] == "best"
    study = open_study(study)
    first, second = study.participants.all()
    waiting = work(first, merlin=10).html
    assert "More may come" in waiting
    assert "C0DEDONE" not in waiting
    assert "Well?" not in waiting
    assert step(study).wave == 1
    work(second, merlin=10)
    assert shown_analysis(study).facts["withheld"]
    assert step(study).still_in == [A, B]
    with pytest.raises(InputError, match="adds its own waves"):
        grow(study, documents=1)
    with pytest.raises(InputError, match="only when it has ended"):
        export_study(study, tmp_path, views=Views(by=("length",)))

    # A lead in wave 2 alone is no lead on all the documents so far.
    assert wave_by_all(study, kestrel=80).wave == 3
    course = wave_by_all(study, kestrel=80)
    assert (course.has_ended, course.still_in, study.state) == (True, [A], "closed")
    assert course.screens() == (72 - 18 - 12 - 12, 72)
    assert "Well?" in Judge(first).show().html
    assert "The goal was met after wave 3" in page(client, study, "change")
    plan = plan_table(study)
    assert plan.groupby("wave")["system"].nunique().tolist() == [3, 2, 2]
    assert plan.groupby("document")["wave"].nunique().max() == 1
    assert set(plan.query("wave == 1")["document"]) != {f"d{n}" for n in range(1, 7)}

    export_study(study, out := tmp_path / "out", tables_only=True)
    assert_as_declared(out)
    options = {"protocol": "rating", "tables_only": True, "out": tmp_path / "again"}
    call_command("analyze", out / "answers.csv", study=out / "study.json", **options)
    for name in ("results.csv", "comparisons.csv", "methods.txt"):
        assert (out / name).read_text() == (tmp_path / "again" / name).read_text()
    methods = (out / "methods.txt").read_text()
    assert f"Wave 1 settled “{C}”." in methods
    assert "likely to be somewhat overstated" in methods

    decided = json.loads((out / "study.json").read_text())["goal"]["decisions"]
    second.refresh_from_db()
    exclude(first, "Careless.")
    exclude(second, "Careless.", block=2)
    exclude(second, "Careless.", block=3)
    assert "no longer bear that out" in page(client, study, "results")
    assert step(study).decisions == decided


@pytest.mark.slow
def test_equal_systems_use_every_wave_and_the_code_comes_with_the_last():
    study = open_study(draft(8, SYSTEMS[:2], participants=1, recruitment=CODES))
    assert [wave_by_all(study).wave for _ in range(3)] == [2, 3, 4]
    assert "C0DEDONE" in work(study.participants.get()).html
    last = step(study).decisions[-1]
    assert (last["is_last"], last["is_met"]) == (True, False)
    assert answers_table(study).groupby("wave")["wave_share"].max().tolist() == [0.1] * 3 + [0.7]


@pytest.mark.slow
def test_a_dropout_holds_a_study_up_only_for_a_while_and_can_come_back():
    study = open_study(draft(8, SYSTEMS[:2], judges_per_item=2))
    keen, absent = study.participants.all()
    work(keen)
    with later(hours=47):
        assert step(study).wave == 1
    with later(hours=49):
        assert step(study).decisions[0]["absent"] == [absent.key]
    assert set(plan_table(study).query("wave == 2")["participant"]) == {keen.key}
    work(absent)
    work(keen)
    step(study)
    assert plan_table(study).query("wave == 3").groupby("trial").size().tolist() == [2] * 4


def outputs(table):
    return sorted(table[["document", "system"]].itertuples(index=False, name=None))


@pytest.mark.slow
@pytest.mark.parametrize("fate", ["absent", "excluded"])
def test_what_a_dropout_has_left_is_dealt_again_once(fate, tmp_path):
    study = open_study(draft(16, SYSTEMS[:2], controls={"repeats": 1}))
    keen, absent = study.participants.all()
    Judge(absent).show().answer()
    if fate == "excluded":
        exclude(absent, "Careless.")
    work(keen)
    with later(hours=49):
        step(study)
    for _wave in range(3):
        work(keen)
        course = step(study)
    assert course.has_ended
    answers = answers_table(study).query("excluded == 0")
    assert outputs(answers) == sorted((f"d{n}", each) for n in range(1, 17) for each in (A, B))
    assert answers["participant"].eq(absent.key).sum() == (fate == "absent")
    assert course.screens() == (0, 32)
    if fate == "absent":
        export_study(study, tmp_path, tables_only=True)
        assert "were given to others in a later wave" in (tmp_path / "methods.txt").read_text()


@pytest.mark.slow
def test_a_dropped_system_is_not_dealt_again_and_its_automatic_score_says_why_it_has_less():
    study = draft(48, SYSTEMS[:4])
    study.settings["systems"] = [A, B, C]
    study.campaign.systems.filter(key=SYSTEMS[3]).update(is_reference=True)
    choose_metrics(study.campaign, ["chrf"])
    study.save()
    study = open_study(study)
    work(study.participants.first(), merlin=10)
    with later(hours=49):
        assert step(study).still_in == [A, B]
    second = plan_table(study).query("wave == 2")
    assert set(second["system"]) == {A, B}
    # Twelve new documents, and half of the first twelve.
    assert len(second) == 2 * 12 + 12
    study_scores(study, warnings=(warnings := []))
    assert f"did not show “{C}” for some items" in str(warnings)


@pytest.mark.slow
@pytest.mark.parametrize("is_revoked", [False, True])
def test_screens_that_only_a_dropout_may_judge_wait_in_their_row(is_revoked):
    study = draft(16, SYSTEMS[:2])
    seat(study, make_organizer("mine", study.campaign), 1, own_systems=[A])
    keen, absent = (study := open_study(study)).participants.all()
    work(keen)
    if is_revoked:
        revoke_link(absent)
    with later(hours=49):
        assert step(study).wave == 2
    second = plan_table(study).query("wave == 2").groupby("participant")["system"].agg(list)
    assert second.to_dict() == {keen.key: [B] * 4, absent.key: [A] * 4}
    absent.refresh_from_db()
    work(replace(absent, "Left."))
    work(keen)
    assert step(study).wave == 3
    assert len(answers_table(study)) == 16


@pytest.mark.slow
def test_a_step_that_is_cut_off_or_run_twice_happens_once():
    study = open_study(draft(8, SYSTEMS[:2], participants=1))
    work(study.participants.get())
    stale = Course.of(study)
    with (
        mock.patch.object(advancing, "add_wave", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        advancing.advance(study)
    assert step(study).wave == 2
    # A second worker read the study before the first had stored anything.
    with (
        mock.patch.object(advancing, "Course", of=mock.Mock(side_effect=[stale, Course.of(study)])),
        mock.patch.object(advancing, "is_due", return_value=True),
    ):
        advancing.advance(study)
    actions = list(study.events.values_list("action", flat=True))
    assert actions == ["opened", "scheduled", "decided", "extended"]


def test_a_closed_study_is_tested_but_not_reopened():
    study = open_study(draft(8, SYSTEMS[:2], participants=1))
    work(study.participants.get())
    close_study(study)
    course = step(study)
    assert (len(course.decisions), course.wave, study.state) == (1, 1, "closed")
    assert step(open_study(study)).wave == 2


@pytest.mark.slow
def test_a_wave_that_cannot_be_planned_is_told_of_and_tried_again(client):
    study = open_study(draft(8, SYSTEMS[:2], participants=1))
    client.force_login(make_organizer(superuser=True))
    outputs = Output.objects.filter(document__key=study.trials.first().document, system__key=A)
    text = outputs.get().text
    outputs.update(text="Another run.")
    revise(study.campaign)
    wave_by_all(study)
    assert "Texts have changed in the campaign" in page(client, study, "change")
    outputs.update(text=text)
    assert (step(study).wave, Job.objects.count()) == (1, 1)
    with later(minutes=11):
        assert step(study).wave == 2


@pytest.mark.slow
def test_a_crowd_gets_its_codes_at_once_and_each_wave_has_new_rows():
    study = open_study(draft(8, SYSTEMS[:2], participants=4, recruitment=ANY_ID))
    assert "C0DEDONE" in work(Visitor(study, "one").start().participant).html
    step(study)
    assert list(study.participants.values_list("total", "answered")) == [(4, 4), (4, 0)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "settings"),
    [
        ("rating", {"participants": 4, "judges_per_item": 2, "controls": {"repeats": 1}}),
        ("ranking", {"size": 3, "anchors": [A]}),
        ("pairwise", {"criteria": ["content"]}),
        ("best-worst", {"size": 3}),
        ("keypoints", {}),
    ],
)
def test_a_dry_run_goes_through_the_waves(protocol, settings):
    study = make_draft(protocol, make_campaign(documents=40), **{"goal": "best"} | settings)
    dry_run = simulate_study(study, seed=3)
    course, answers = Course.of(dry_run), answers_table(dry_run)
    assert (course.has_ended, dry_run.state) == (True, "closed")
    assert len(answers.drop_duplicates(["participant", "trial", "system"])) == len(
        plan_table(dry_run)
    )
    for decision in course.decisions[:-1]:
        kept = {each for each in SYSTEMS if course.dropped.get(each, 4) > decision["wave"]}
        shown = set(answers["system"][answers["wave"] == decision["wave"] + 1])
        assert shown == kept | set(decision["fillers"])
    assert course.dropped
    delete_study(dry_run)
    assert not Event.objects.exists()


@pytest.mark.parametrize(
    ("protocol", "settings", "cause"),
    [
        ("relevance", {}, "cannot drop one"),
        ("assessment", {}, "compares no systems"),
        ("rating", {"goal": "winner"}, "“best” or “order”"),
        ("rating", {"goal": "", "goal_patience": 3}, "Choose a goal"),
        ("rating", {"sample": 7}, "at least 8 documents"),
        ("rating", {"systems": [A]}, "two or more systems"),
        ("rating", {"goal_criterion": "style"}, "no criterion called “style”"),
        ("rating", {"participants": 20}, "The first wave has only"),
    ],
)
def test_a_goal_that_cannot_work_is_refused(protocol, settings, cause):
    with pytest.raises(InputError, match=cause):
        make_study(protocol, make_campaign(documents=8), **{"goal": "best"} | settings)


@pytest.mark.slow
@pytest.mark.parametrize("look", ["none", "results", "export"])
def test_a_wave_after_a_verdict_makes_the_finding_exploratory(client, tmp_path, look):
    study = open_study(draft(3, SYSTEMS[:2], participants=1, goal=""))
    client.force_login(make_organizer(superuser=True))
    # With no answer there is no verdict to see.
    page(client, study, "results")
    work(study.participants.get())
    if look == "results":
        page(client, study, "results")
    elif look == "export":
        export_study(study, tmp_path, tables_only=True)
    grow(study, systems=[arrive(study.campaign).key])
    work(study.participants.get())
    export_study(study, tmp_path, tables_only=True)
    names = ("methods.txt", "tables/main.tex", "tables/main.csv", "comparisons.csv")
    texts = [page(client, study, "results"), *((tmp_path / name).read_text() for name in names)]
    assert {"exploratory" in text for text in texts} == {look != "none"}
    assert "It brought in “sys-osprey”" in texts[1]
    assert pd.read_csv(tmp_path / "results.csv")["documents"].tolist() == [3] * 3
