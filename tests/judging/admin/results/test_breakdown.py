import pandas as pd
import pytest
from django.core.management import CommandError
from django.urls import reverse

from judging.models import Job
from judging.protocols import all_protocols
from judging.services.results.breakdowns import viewed_analysis
from judging.services.studies.dry_runs import simulate_study
from tests.declared_files import assert_as_declared
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def add_field(campaign, name, values):
    for document in campaign.documents.all():
        document.fields[name] = values[document.position % len(values)]
        document.save()
    return campaign


@pytest.mark.slow
@pytest.mark.parametrize(
    "protocol", [key for key, each in all_protocols().items() if each.compares_systems]
)
def test_every_protocol_that_compares_systems_is_broken_down(protocol, admin_client):
    campaign = add_field(make_campaign(), "domain", ["<b>news", "speech"])
    study = simulate_study(make_draft(protocol, campaign))
    page = admin_client.get(reverse("admin:judging_study_breakdown", args=[study.pk])).text
    assert "&lt;b&gt;news" in page
    assert "equal weights" in page
    analysis = viewed_analysis(study, "domain", "")
    results = analysis.breakdowns[0].results
    # Only the first text of a Task B is graded A.
    results = results[results["criterion"] == results["criterion"].max()]
    answers = results.groupby("level")["n"].sum()
    assert answers["<b>news"] + answers["speech"] == answers[""] > 0


@pytest.mark.slow
def test_the_page_calls_no_winner_early_and_exports_what_it_shows(admin_client, run_jobs):
    campaign = make_campaign(documents=2)
    study = make_study("rating", campaign, participants=1)
    judge, url = (
        Judge(study.participants.get()),
        reverse("admin:judging_study_breakdown", args=[study.pk]),
    )
    assert "import them again" in admin_client.get(url).text
    judge.answer()
    page = admin_client.get(url, {"convention": "wmt"}).text
    assert "No winner is called" in page
    assert "Wilcoxon" not in page
    judge.finish()
    assert "Wilcoxon" in admin_client.get(url, {"convention": "wmt"}).text
    assert "no field called" in admin_client.get(url, {"by": "domain"}).text

    add_field(campaign, "group", ["dev", "test"])
    assert "exploratory" in admin_client.get(url).text
    admin_client.post(f"{url}?by=field_group")
    run_jobs()
    assert "breakdown.csv" in Job.objects.get().files.values_list("name", flat=True)


@pytest.mark.slow
def test_an_export_s_answers_give_its_breakdown_again(hantei, tmp_path):
    campaign = make_campaign()
    study = simulate_study(make_draft("rating", campaign, participants=2))
    add_field(campaign, "domain", ["news", "speech"])
    (tmp_path / "people.csv").write_text("participant,person\nP01,ann\nP02,ann\n")
    options = ("--by", "domain", "--by", "length", "--convention", "wmt", "--tables-only", "--out")
    first, second = tmp_path / "first", tmp_path / "second"
    hantei("export_study", study, "--people", tmp_path / "people.csv", *options, first)
    assert set(pd.read_csv(first / "judges.csv")["participant"]) == {"ann"}
    assert_as_declared(first, fields=["domain?"])
    described = ("--protocol", "rating", "--study", first / "study.json")
    hantei("analyze", first / "answers.csv", *described, *options, second)
    with pytest.raises(CommandError, match="no field called"):
        hantei("export_study", study, "--by", "genre", "--out", first)
    for name in ("breakdown.csv", "breakdown_comparisons.csv", "wmt.csv"):
        assert (first / name).read_bytes() == (second / name).read_bytes()
