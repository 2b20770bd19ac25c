import pytest

from judging.admin.pages import admin_url
from judging.models import ImportedScore, Job, Output
from judging.services.importing import add_baseline
from metrics.baselines import METHODS
from tests.factories import make_campaign, make_draft, make_study

HALF = {"method": "lead", "unit": "sentence", "rate": 0.5}


@pytest.fixture
def send(client, organizer, campaign, run_jobs):
    """Sends a page's form as it is shown, but for the changes, and runs the job."""

    def send(route, *arguments, **changes):
        address = admin_url(route, campaign.pk, *arguments)
        form = client.get(address).context["form"]
        shown = {field.name: field.value() for field in form if field.value() is not None}
        reply = client.post(address, shown | changes)
        run_jobs()
        campaign.refresh_from_db()
        return reply

    return send


def first_text(system):
    return Output.objects.get(system__key=system, document__key="d1").text


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_each_method_builds_as_its_form_stands(send, campaign, client, method):
    reply = send("campaign_add_baseline", method)
    assert f"The baseline “{method}” is ready." in client.get(reply.url).text
    assert (campaign.systems.get(key=method).outputs.count(), campaign.revision) == (4, 1)
    (listed,) = client.get(admin_url("campaign_baselines", campaign.pk)).context["baselines"]
    assert listed[0].key == method


def test_the_size_is_a_percentage(send, campaign):
    send("campaign_add_baseline", "lead", rate="7", unit="character")
    assert campaign.systems.get(key="lead").baselines[0]["rate"] == 0.07
    send("campaign_add_baseline", "lead", rate="67")
    assert first_text("lead-2") == "Story 1 begins here. It goes on."


def test_edmundsons_weights_and_cues(send, campaign):
    weights = {"key": 0, "title": 0, "location": 0}
    send("campaign_add_baseline", "edmundson", bonus_words="goes on\r\n\r\n", **weights)
    assert first_text("edmundson") == "It goes on."
    (entry,) = campaign.systems.get(key="edmundson").baselines
    assert (entry["bonus_words"], entry["stigma_words"]) == (["goes on"], None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "wrong",
    [
        {"rate": "0"},
        {"rate": "101"},
        {"rate": ""},
        {"cue": "nan"},
        {"system": "a\nb"},
        dict.fromkeys(("cue", "key", "title", "location"), 0),
        {"bonus_words": "x", "stigma_words": "X"},
    ],
)
def test_a_wrong_form_starts_no_job(send, wrong):
    assert send("campaign_add_baseline", "edmundson", **wrong).context["form"].errors
    assert not Job.objects.exists()


def test_a_submission_is_neither_replaced_nor_removed(send, campaign, client):
    system = campaign.systems.first()
    assert (
        "system" in send("campaign_add_baseline", "lead", system=system.key).context["form"].errors
    )
    address = admin_url("campaign_remove_baseline", campaign.pk, system.pk)
    assert client.post(address).status_code == 404


def test_removing_a_baseline_leaves_an_open_study_whole(send, campaign, client):
    add_baseline(campaign, HALF)
    system = campaign.systems.get(key="lead")
    ImportedScore.objects.create(
        system=system, document=campaign.documents.first(), metric="m", value=1
    )
    study = make_study("ranking", campaign, anchors=["lead"])
    make_draft("ranking", campaign, "later", anchors=["lead"])
    trials, others = list(study.trials.values()), Output.objects.exclude(system=system).count()
    page = client.get(admin_url("campaign_remove_baseline", campaign.pk, system.pk))
    assert "The draft “later” names it" in page.text
    send("campaign_remove_baseline", system.pk)
    assert not campaign.systems.filter(key="lead").exists()
    assert (Output.objects.count(), ImportedScore.objects.count(), campaign.revision) == (
        others,
        0,
        2,
    )
    assert list(study.trials.values()) == trials


def test_another_campaigns_baselines_are_out_of_reach(client, organizer, campaign):
    theirs = make_campaign("theirs")
    add_baseline(theirs, HALF)
    system = theirs.systems.get(key="lead")
    for address in (
        admin_url("campaign_add_baseline", theirs.pk, "full"),
        admin_url("campaign_add_baseline", campaign.pk, "unknown"),
        admin_url("campaign_remove_baseline", theirs.pk, system.pk),
        admin_url("campaign_remove_baseline", campaign.pk, system.pk),
    ):
        assert client.get(address).status_code == 404
        assert client.post(address, {"system": "x"}).status_code == 404


def test_references_and_the_limit_are_set_and_unset(send, campaign):
    key = campaign.systems.first().key
    send("campaign_references", references=[key], rate="34")
    assert (campaign.rate, campaign.unit, campaign.revision) == (0.34, "sentence", 1)
    assert campaign.systems.get(is_reference=True).key == key
    send("campaign_references", references=[], rate="")
    assert (campaign.rate, campaign.revision) == (None, 2)
    assert not campaign.systems.filter(is_reference=True).exists()


def test_a_baseline_follows_the_limit_which_then_cannot_go(send, campaign, client):
    send("campaign_references", rate="34")
    send("campaign_add_baseline", "lead")
    assert first_text("lead") == "Story 1 begins here."
    overview = client.get(admin_url("campaign_change", campaign.pk))
    assert "<dd>34% of the sentences</dd>" in overview.text
    send("campaign_references", rate="67")
    assert first_text("lead") == "Story 1 begins here. It goes on."
    assert "has no limit for" in client.get(send("campaign_references", rate="").url).text
    assert campaign.rate == 0.67
