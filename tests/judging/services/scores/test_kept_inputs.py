"""A study's numbers stay as they are, whatever becomes of its campaign, until it is scored anew."""

import importlib
import json
from dataclasses import replace

import pytest
from django.apps import apps
from django.db.models.signals import post_migrate
from django.urls import reverse

from judging.models import ImportedScore, StoredScores
from judging.models.scores import ScoreInputs, ScorePart
from judging.protocols.plan import Item
from judging.protocols.withdrawn import blacked_out
from judging.services.campaigns.deleting import delete_campaign
from judging.services.campaigns.revisions import raise_revision
from judging.services.results.exporting import export_study
from judging.services.scores import (
    changes_since,
    choose_metrics,
    forget_texts,
    rescore_study,
    score_campaign,
    study_scores,
)
from judging.services.scores.parts import read_part
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import close_study
from judging.services.studies.storing import rewrite_trials
from tests.factories import Judge, make_draft, make_organizer, make_study

from .test_study_scores import COMET, values

ARCHIVE = "document,text\na1,Cats purr.\na2,Cats sleep.\na3,Rain fell.\n"


def new_reference(load, **tables):
    """Against it, `two` has a ROUGE-1 of 0 for d1, where it had ½."""
    outputs = load.tables["outputs"].replace("ref,d1,Cats purr. Dogs bark", "ref,d1,Birds sing")
    return load(outputs=outputs, **tables)


def exported(study, folder):
    # As after an upgrade, so that the values really are computed from what the study keeps.
    StoredScores.objects.all().delete()
    notes = export_study(study, folder, tables_only=True).notes
    return {path.name: path.read_bytes() for path in folder.rglob("*.*")}, notes


def judged(campaign, **settings):
    study = make_study(
        campaign=campaign, size=2, participants=1, systems=["one", "two"], **settings
    )
    Judge(study.participants.get()).finish()
    return close_study(study)


@pytest.mark.slow
def test_no_change_to_the_campaign_moves_a_byte_of_the_export(load, tmp_path):
    settings = 'references = ["ref"]\nbackground = "archive"'
    load("", key="archive", documents=ARCHIVE, outputs="system,document,text\nx,a1,Cats.\n")
    campaign = load(settings, scores=COMET)
    choose_metrics(campaign, ["cosine", "rouge1", "coincidence"])
    study = judged(campaign)
    before, notes = exported(study, tmp_path / "before")
    assert b"cosine" in before["scores.csv"]
    assert not [note for note in notes if "score it anew" in note]

    more = ARCHIVE + "a4,Dogs bark.\na5,Cows moo.\n"
    load("", key="archive", documents=more, outputs="system,document,text\nx,a1,Cats.\n")
    assert changes_since(study) == ["background"]
    documents = load.tables["documents"].replace("Fish swim", "Eels swim")
    new_reference(load, settings=settings, documents=documents, scores=COMET.replace("0.9", "0"))
    choose_metrics(campaign, ["bleu"], replace=True)
    after, notes = exported(study, tmp_path / "after")
    assert after == before
    assert changes_since(study) == ["references", "background", "metrics", "imported"]
    assert "score it anew" in notes[-1]


@pytest.mark.slow
@pytest.mark.parametrize("is_indexed", [False, True])
def test_the_texts_are_those_of_the_opening_even_if_nobody_has_looked(load, is_indexed):
    campaign = load()
    if is_indexed:
        score_campaign(campaign)
    twin, study = judged(campaign, key="twin"), judged(campaign)
    expected = values(study_scores(twin), "cosine")
    new_reference(load, documents=load.tables["documents"] + "d3,Cats purr. Rain fell.\n")
    scores = study_scores(study)
    assert values(scores, "rouge1")["two d1"] == 0.5
    assert values(scores, "cosine") == expected


def test_until_it_is_scored_it_takes_up_metrics_and_imported_scores(load):
    study = judged(campaign := load(""))
    assert study_scores(study).empty
    choose_metrics(load(scores=COMET), ["rouge1"])
    assert changes_since(study) == []
    assert set(study_scores(study)["metric"]) == {"rouge1", "comet"}
    choose_metrics(campaign, ["bleu"])
    assert set(study_scores(study)["metric"]) == {"rouge1", "comet"}


@pytest.mark.slow
def test_the_score_of_a_corrected_output_is_never_put_beside_the_judged_one(load, tmp_path):
    study = judged(load(scores=COMET))
    outputs = load.tables["outputs"].replace("Cows moo", "Dogs bark")
    load(outputs=outputs, scores=COMET.replace("0.1", "1.0"))
    assert values(study_scores(study), "comet") == {"one d1": 0.9, "two d1": 0.1}
    assert rescore_study(study)
    scores = study_scores(study)
    assert values(scores, "comet") == {"one d1": 0.9}
    assert values(scores, "rouge1")["two d1"] == 0.5
    export_study(study, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "are scored as the judges saw them: 1." in page
    assert "because their outputs have changed since the study opened: 1." in page


@pytest.mark.slow
def test_a_score_that_cannot_be_computed_is_explained_in_the_report(load, tmp_path):
    choose_metrics(campaign := load(), ["cosine:reference=nobody"])
    export_study(judged(campaign), tmp_path)
    assert "There are no scores by" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_scoring_anew_is_logged_once(load, hantei, tmp_path):
    study = judged(load())
    assert values(study_scores(study), "rouge1")["two d1"] == 0.5
    assert "Nothing" in hantei("rescore_study", study).err
    new_reference(load)
    hantei("rescore_study", study, "--reason", "a wrong reference")
    hantei("rescore_study", study)
    assert values(study_scores(study), "rouge1")["two d1"] == 0
    files, _notes = exported(study, tmp_path / "out")
    [entry] = [e for e in json.loads(files["study.json"])["log"] if e["action"] == "rescored"]
    assert (entry["changed"], entry["reason"]) == (["references"], "a wrong reference")
    assert b"scored anew 1 time" in files["methods.txt"]


@pytest.mark.slow
def test_the_results_tab_offers_to_score_anew(load, client, run_jobs):
    study = judged(campaign := load())
    client.force_login(organizer := make_organizer("organizer", campaign))
    results, page = (
        reverse(f"admin:judging_study_{n}", args=[study.pk]) for n in ("results", "rescore")
    )
    assert page not in client.get(results).text
    new_reference(load)
    assert page in client.get(results).text
    asking = client.get(page).text
    assert "the references or sources" in asking
    assert "Nothing was done" not in asking
    assert client.post(page).status_code == 302
    assert "Nothing that the study is scored with" in client.post(page).text
    run_jobs()
    assert study.events.get(action="rescored").organizer == organizer
    assert values(study_scores(study), "rouge1")["two d1"] == 0
    assert page not in client.get(results).text


def test_a_renamed_reference_is_not_scored_against_itself(load):
    campaign = load(scores=COMET)
    study = make_study(campaign=campaign, size=3, participants=1)
    before = study_scores(study)
    for old, new in (("ref", "human"), ("one", "first")):
        former = [{"key": old, "until": campaign.revision + 1}]
        campaign.systems.filter(key=old).update(key=new, former_keys=former)
    raise_revision(campaign)
    assert changes_since(study) == []
    choose_metrics(campaign, ["rouge1", "cosine:reference=human"])
    assert rescore_study(study)
    assert values(study_scores(study), "cosine:reference=ref") == values(before, "cosine")
    for metric in ("rouge1", "comet"):
        assert values(study_scores(study), metric) == values(before, metric)


def test_an_upgrade_keeps_what_an_older_study_was_scored_with(load):
    study = judged(campaign := load())
    ScoreInputs.objects.all().delete()
    app = apps.get_app_config("judging")
    post_migrate.send(app, app_config=app, verbosity=0, using="default", plan=[])
    new_reference(load)
    choose_metrics(campaign, ["bleu"])
    assert values(study_scores(study), "rouge1")["two d1"] == 0.5


def test_an_error_rate_is_stored_as_lower_is_better_and_an_upgrade_turns_it(load):
    rows = "one,d1,TER,40\none,d1,MetricX,-3\none,d1,comet,1\n"
    load(scores="system,document,metric,value\n" + rows)
    directions = ImportedScore.objects.values_list("metric", "higher_is_better")
    assert dict(directions.all()) == (expected := {"TER": False, "MetricX": True, "comet": True})
    ImportedScore.objects.update(higher_is_better=True)
    importlib.import_module("judging.migrations.0002_texts_once").turn_error_rates(apps, None)
    assert dict(directions.all()) == expected


@pytest.mark.slow
def test_studies_share_one_copy_which_goes_with_the_last_of_them(load):
    study = judged(campaign := load())
    stored = set(ScorePart.objects.values_list("digest", "piece"))
    judged(campaign, key="again")
    assert set(ScorePart.objects.values_list("digest", "piece")) == stored
    study_scores(study)
    assert read_part(campaign.pk, study.score_inputs.background)[0] == 2
    assert not ScorePart.objects.exclude(piece=0).exists()
    new_reference(load)
    assert values(study_scores(simulate_study(study)), "rouge1")["two d1"] == 0.5
    other = load(key="other")
    simulate_study(make_draft(campaign=other, size=2))
    delete_campaign(other)
    assert set(ScorePart.objects.values_list("campaign", flat=True)) == {campaign.pk}


@pytest.mark.slow
def test_an_erased_reference_leaves_every_copy_and_moves_no_score(load, monkeypatch):
    outputs = load.tables["outputs"] + "person,d1,Cows moo on my farm.\n"
    campaign = load('references = ["ref", "person"]', outputs=outputs)
    study, unrelated = judged(campaign), judged(campaign, key="other", documents=["d2"])
    before = study_scores(simulate_study(study))
    assert len(forget_texts(campaign, {"Cows moo on my farm."})) == 2
    campaign.systems.get(key="person").outputs.all().delete()
    raise_revision(campaign)
    for part in ScorePart.objects.filter(piece=0):
        assert "my farm" not in str(read_part(campaign.pk, part.digest))
    monkeypatch.setattr("judging.services.scores.storing.__version__", "9")
    assert study_scores(study).equals(before)
    assert not ScoreInputs.objects.get(study=unrelated).is_withdrawn
    assert rescore_study(study)
    assert not study_scores(study).equals(before)


def test_a_withdrawn_output_keeps_its_score_and_gets_none_when_scored_anew(load):
    study, text = judged(campaign := load()), "Cats purr. Cows moo."
    assert forget_texts(campaign, {text}) == [study]
    for trial in study.trials.all():
        items = [Item(name, blacked_out(t) if t == text else t) for name, t in trial.items]
        rewrite_trials(study, {trial.pk: replace(trial.planned(), items=tuple(items))})
    campaign.systems.get(key="two").outputs.filter(text=text).delete()
    raise_revision(campaign)
    assert values(study_scores(study), "rouge1")["two d1"] == 0.5
    assert rescore_study(study)
    assert values(study_scores(study), "rouge1") == {"one d1": 1, "one d2": 0.5, "two d2": 0}
