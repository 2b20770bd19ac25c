"""Two tabs on one thing. The later one never undoes the earlier one unseen."""

import pytest
from django.urls import reverse
from django.utils import translation

from judging.admin.pages import admin_url
from judging.models import Campaign, Study
from judging.services.campaigns.revisions import raise_revision
from judging.services.studies import freezing
from judging.services.studies.freezing import open_study
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer
from tests.forms import Tab

pytestmark = pytest.mark.usefixtures("organizer")

INSTRUCTIONS = "Instructions for the judges"


@pytest.fixture
def draft(campaign):
    return make_draft("ranking", campaign)


@pytest.fixture
def tabs(client):
    return lambda *route: (Tab(client, admin_url(*route)), Tab(client, admin_url(*route)))


def stored(row):
    return type(row).objects.get(pk=row.pk)


def test_edits_of_different_fields_are_both_kept(tabs, draft):
    mine, theirs = tabs("study_edit", draft.pk)
    theirs.send(instructions="Read twice.\r\nThen rank.")
    assert mine.send(seed="7").changes == {INSTRUCTIONS: ("", "Read twice.\nThen rank.")}
    assert "Yours would replace this" not in mine.page.text
    assert stored(draft).seed == 1

    assert mine.send().changes == {}
    assert (stored(draft).seed, stored(draft).instructions) == (7, "Read twice.\nThen rank.")


def test_an_edit_of_the_same_field_replaces_theirs_only_once_it_was_shown(tabs, draft):
    mine, theirs = tabs("study_edit", draft.pk)
    theirs.send(instructions="<b>Theirs</b>")
    mine.send(instructions="Mine")
    assert "Yours would replace this" in mine.page.text
    assert "&lt;b&gt;Theirs" in mine.page.text
    assert stored(draft).instructions == "<b>Theirs</b>"
    mine.send()
    assert stored(draft).instructions == "Mine"


def test_a_mistake_or_a_preview_does_not_make_a_form_current(tabs, draft, client):
    mine, theirs = tabs("study_edit", draft.pk)
    mine.send(seed="no number")
    theirs.send(name="Theirs")
    assert client.post(mine.address, mine.form.data | {"_render": ""}).json()["language"] == "en"
    assert mine.send(seed="2").changes == {"Name (optional)": ("", "Theirs")}


def test_a_field_that_they_emptied_is_emptied(tabs, campaign):
    draft = make_draft("ranking", campaign, name="Old")
    mine, theirs = tabs("study_edit", draft.pk)
    theirs.send(name="")
    mine.send(seed="3").send()
    assert (stored(draft).name, stored(draft).seed) == ("", 3)


def test_ones_own_change_and_another_language_are_no_conflict(client, draft):
    tab = Tab(client, admin_url("study_edit", draft.pk))
    tab.send(name="Once")
    client.cookies["django_language"] = "ja"
    assert tab.send(name="Once", seed="5").changes == {}
    translation.deactivate()
    assert stored(draft).seed == 5


@pytest.mark.slow
@pytest.mark.parametrize("page", ["open", "delete", "clone"])
@pytest.mark.parametrize(
    "change",
    [
        {"seed": 9},
        {"settings": {"participants": 2, "judges_per_item": 2}},
        {"controls": {"min_seconds": 1}},
        {"recruitment": {"consent": "Agree?"}},
    ],
)
def test_a_confirmation_is_about_the_design_that_it_showed(client, draft, page, change):
    tab = Tab(client, admin_url(f"study_{page}", draft.pk))
    Study.objects.update(**change)
    assert tab.send().changes
    assert list(Study.objects.values_list("state", flat=True)) == ["draft"]
    assert tab.send().reply.status_code == 302
    assert list(Study.objects.values_list("state", flat=True)) != ["draft"]


def test_opening_is_refused_once_the_texts_behind_the_plan_have_changed(client, campaign, draft):
    tab = Tab(client, admin_url("study_open", draft.pk))
    campaign.documents.first().delete()
    raise_revision(campaign)
    assert list(tab.send().changes) == ["The campaign’s texts or grades"]
    assert tab.page.context["outline"].documents == 3
    assert stored(draft).is_draft
    tab.send()
    assert stored(draft).is_open


def test_nor_does_it_open_on_texts_that_arrive_while_it_is_being_opened(client, draft, monkeypatch):
    tab, plans = Tab(client, admin_url("study_open", draft.pk)), freezing.draft_plans

    def beside_an_import(study):
        monkeypatch.undo()
        raise_revision(stored(draft.campaign))
        return plans(study)

    monkeypatch.setattr(freezing, "draft_plans", beside_an_import)
    assert "changed while it was being opened" in tab.send().page.text
    assert stored(draft).is_draft


def test_what_was_typed_survives_the_opening_of_the_draft(client, draft):
    tab = Tab(client, admin_url("study_edit", draft.pk))
    open_study(draft)
    assert "no longer a draft" in tab.send(instructions="An hour’s work").page.text
    assert tab.form.data["instructions"] == ["An hour’s work"]


def test_an_item_and_a_consent_form_survive_it_too(client, draft):
    item = Tab(client, admin_url("study_control_new", draft.pk, "known"))
    consent = Tab(client, admin_url("study_recruitment", draft.pk))
    open_study(draft)
    assert item.send(source="My own source.").form.data["source"] == ["My own source."]
    assert consent.send(consent="Do you agree?").form.data["consent"] == ["Do you agree?"]
    assert (stored(draft).controls, stored(draft).recruitment) == ({}, {})


def test_their_questions_are_kept_unless_mine_replace_them_knowingly(tabs, draft):
    mine, theirs = tabs("study_recruitment", draft.pk)
    late = Tab(mine.client, mine.address).send(add="questionnaire")
    theirs.send(add="questionnaire").send(**{"questionnaire-0-question": "Your age?"})
    assert "Your age?" in mine.send(consent="Agree?").changes["Questionnaire"][1]
    mine.send()
    recruitment = stored(draft).recruitment
    assert recruitment["consent"] == "Agree?"
    assert "Your age?" in str(recruitment["questionnaire"])
    late.send(**{"questionnaire-0-question": "Your job?"})
    assert "Yours would replace this" in late.page.text
    assert stored(draft).recruitment == recruitment


def test_metrics_that_they_ticked_stay_ticked(tabs, campaign, run_jobs):
    campaign.systems.filter(key=SYSTEMS[0]).update(is_reference=True)
    mine, theirs = tabs("campaign_scores", campaign.pk)
    theirs.send(chrf="on")
    assert mine.send(bleu="on").changes == {"chrf": ("No", "Yes")}
    mine.send()
    run_jobs()
    assert {"bleu", "chrf"} <= set(campaign.chosen_metrics.values_list("name", flat=True))


def test_rules_of_checks_are_merged(tabs, draft):
    mine, theirs = tabs("study_controls", draft.pk)
    theirs.send(repeats="1")
    assert mine.send(min_passed="0.5").changes
    mine.send()
    assert stored(draft).controls == {"repeats": 1, "min_passed": 0.5}


@pytest.mark.parametrize("number", [1, 2])
def test_an_item_whose_place_is_no_longer_its_own_comes_back_as_a_new_one(client, campaign, number):
    item = {"systems": [*SYSTEMS[:2]], "expect": [{"best": "A"}], "explanation": "So."}
    items = [item | {"document": key} for key in ("d1", "d2")]
    draft = make_draft("pairwise", campaign, controls={"practice": items})
    mine = Tab(client, admin_url("study_control_item", draft.pk, "practice", number))
    Tab(client, admin_url("study_control_item", draft.pk, "practice", 1)).send(_remove="")
    assert mine.send(explanation="Mine.").changes
    assert stored(draft).controls == {"practice": items[1:]}
    mine.send()
    edited = items[number - 1] | {"explanation": "Mine."}
    assert stored(draft).controls == {"practice": [items[1], edited]}


def test_references_that_still_wait_in_the_queue_are_not_undone(tabs, client, campaign, run_jobs):
    mine, theirs = tabs("campaign_references", campaign.pk)
    theirs.send(references=[SYSTEMS[0]])
    assert Tab(client, mine.address).form.data["references"] == [SYSTEMS[0]]
    assert mine.send(references=[SYSTEMS[1]], rate="50").changes == {"References": ("", SYSTEMS[0])}
    run_jobs()
    mine.send()
    run_jobs()
    assert [each.key for each in campaign.systems.filter(is_reference=True)] == [*SYSTEMS[:2]]
    assert stored(campaign).rate == 0.5


def test_a_baseline_does_not_replace_one_that_took_its_name_meanwhile(tabs, campaign, run_jobs):
    mine, theirs = tabs("campaign_add_baseline", campaign.pk, "lead")
    theirs.send(rate="40")
    assert list(mine.send(rate="60").changes) == ["Baselines"]
    run_jobs()
    assert mine.send(system="longer").changes == {}
    run_jobs()
    rates = {each.key: each.baselines[0]["rate"] for each in campaign.systems.exclude(baselines=[])}
    assert rates == {"lead": 0.4, "longer": 0.6}


def test_a_campaign_that_gained_a_draft_is_not_deleted_unseen(client, campaign):
    tab = Tab(client, admin_url("campaign_delete", campaign.pk))
    make_draft("ranking", campaign, key="theirs")
    assert list(tab.send().changes) == ["theirs"]
    assert Campaign.objects.exists()


def test_an_account_keeps_the_campaigns_that_it_gained_meanwhile(client, campaign, organizer):
    given = make_campaign("given")
    client.force_login(make_organizer("boss", superuser=True))
    tab = Tab(client, reverse("admin:judging_organizer_change", args=[organizer.pk]))
    make_campaign("gained").organizers.add(organizer)
    tab.send(username="renamed", campaigns=[given.pk])
    assert tab.changes == {"Campaigns shared with them": ("news", "news, gained")}
    assert stored(organizer).username == "mine"
    tab.send()
    assert stored(organizer).username == "renamed"
    assert [each.key for each in organizer.campaigns.all()] == ["gained", "given"]


def test_nobody_leaves_a_campaign_to_someone_who_cannot_sign_in(client, campaign, organizer):
    colleague = make_organizer("colleague", campaign)
    tab = Tab(client, admin_url("campaign_leave", campaign.pk))
    colleague.is_active = False
    colleague.save()
    assert "only organizer" in tab.send().page.text
    assert campaign.organizers.contains(organizer)
