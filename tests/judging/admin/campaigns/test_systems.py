"""Renaming and removing a system, and all that names it."""

import pytest

from judging.admin.pages import admin_url
from judging.models import ImportedScore, Output, Study
from judging.services.campaigns.renaming import remove_system, rename_system
from judging.services.importing import add_baseline, import_campaign
from judging.services.scores import study_scores
from judging.services.scores.choosing import choose_metrics
from judging.services.studies.drafts import clone_study
from judging.services.studies.freezing import close_study
from judging.services.studies.plans import plan_of
from judging.services.studies.system_names import names_in
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_draft, make_study
from tests.forms import Tab

pytestmark = pytest.mark.usefixtures("organizer")

OLD, OTHER = SYSTEMS[:2]


@pytest.fixture
def system(campaign):
    return campaign.systems.get(key=OLD)


@pytest.fixture
def page(client, campaign, system):
    return lambda act: Tab(client, admin_url(f"campaign_{act}_system", campaign.pk, system.pk))


def keys(campaign):
    return list(campaign.systems.values_list("key", flat=True))


def test_the_list_of_systems_leads_to_both_pages(client, campaign, page):
    html = client.get(admin_url("system_changelist", campaign=campaign.pk)).text
    assert page("rename").address in html
    assert page("remove").address in html


def test_drafts_and_metrics_follow_a_new_name_and_an_open_study_keeps_the_old(campaign, page):
    item = {"document": "d1", "systems": [OTHER, OLD], "expect": [{"best": "A"}]}
    draft = make_draft("pairwise", campaign, systems=[OLD, OTHER], controls={"known": [item]})
    rating = make_draft("rating", campaign, beside="reference", reference=OLD)
    study = make_study("ranking", campaign, anchors=[OLD])
    choose_metrics(campaign, [f"cosine:reference={OLD}", "rouge1"])
    trials, texts = list(study.trials.values()), list(Output.objects.values())

    assert page("rename").send(key=" ours: v1 ").reply.status_code == 302
    assert keys(campaign) == ["ours: v1", *SYSTEMS[1:]]
    assert (list(study.trials.values()), list(Output.objects.values())) == (trials, texts)
    for each in (draft, rating, study):
        each.refresh_from_db()
    assert draft.settings["systems"] == ["ours: v1", OTHER]
    assert draft.controls["known"][0]["systems"] == [OTHER, "ours: v1"]
    assert rating.settings["reference"] == "ours: v1"
    assert study.settings["anchors"] == [OLD]
    assert plan_of(clone_study(study, "again")).settings["anchors"] == ["ours: v1"]
    [cosine, _rouge] = campaign.chosen_metrics.all()
    assert cosine.name.startswith("cosine:reference=ours%3A")


@pytest.mark.parametrize("name", [OTHER, " ", "a\tb"])
def test_a_name_that_cannot_be_had_changes_nothing(campaign, page, name):
    assert page("rename").send(key=name).page.context["form"].errors
    assert keys(campaign) == list(SYSTEMS)


def test_each_study_knows_a_system_by_the_name_that_it_had_then(campaign, system):
    first = make_study("ranking", campaign, "first")
    rename_system(system, "second name")
    campaign.refresh_from_db()
    second = make_study("ranking", campaign, "second")
    rename_system(system, "third name")
    rename_system(campaign.systems.get(key=OTHER), OLD)
    assert names_in(first) == {"third name": OLD, OLD: OTHER}
    assert names_in(second) == {"third name": "second name", OLD: OTHER}
    campaign.systems.create(key=OTHER, position=99)
    assert names_in(first)[OTHER] not in SYSTEMS


def test_a_closed_studys_scores_outlive_a_renaming_and_a_removal(campaign, system):
    def scores():
        table = study_scores(Study.objects.get(pk=study.pk))
        return table.set_index(["system", "document", "metric"])["value"].sort_index().to_dict()

    campaign.systems.filter(key=OTHER).update(is_reference=True)
    for number, document in enumerate(campaign.documents.all()):
        ImportedScore.objects.create(system=system, document=document, metric="m", value=number)
    study = close_study(make_study("ranking", campaign))
    before = scores()
    assert before[OLD, "d2", "m"] == 1
    rename_system(campaign.systems.get(key=OTHER), "gold")
    remove_system(system)
    assert scores() == before


def test_old_files_make_no_twin_but_other_texts_may_take_the_name(campaign, system, tmp_path):
    def outputs(ending):
        rows = system.outputs.values_list("document__key", "text")
        lines = "".join(f'{OLD},{key},"{text}{ending}"\n' for key, text in rows)
        (tmp_path / "outputs.csv").write_text("system,document,text\n" + lines)
        return import_campaign(tmp_path / "outputs.csv", campaign.key)

    rename_system(system, "v1")
    with pytest.raises(InputError, match=f"“{OLD}” has been renamed “v1”"):
        outputs("")
    assert "make another system" in str(outputs(" Better.").warnings)
    assert keys(campaign) == ["v1", *SYSTEMS[1:], OLD]


def test_a_renamed_baseline_is_still_rebuilt_and_not_built_twice(campaign):
    table = {"method": "lead", "unit": "sentence", "rate": 0.5}
    add_baseline(campaign, table)
    rename_system(campaign.systems.get(key="lead"), "first half")
    with pytest.raises(InputError, match="has been renamed"):
        import_campaign(None, campaign.key, settings={"baselines": [table]})
    campaign.documents.create(
        key="d9", text="One. Two.", position=9, sentence_spans=[[0, 4], [5, 9]]
    )
    import_campaign(None, campaign.key)
    assert Output.objects.get(system__key="first half", document__key="d9").text == "One."


def test_removing_says_what_goes_and_leaves_an_open_study_whole(campaign, system, page):
    document = campaign.documents.first()
    ImportedScore.objects.create(system=system, document=document, metric="m", value=1)
    choose_metrics(campaign, [f"cosine:reference={OLD}"])
    study, draft = (
        make_study("ranking", campaign),
        make_draft("pairwise", campaign, systems=[OLD, OTHER]),
    )
    trials, tab = list(study.trials.values()), page("remove")
    for said in ("outputs (4) and their imported scores (1)", "draft “pairwise”", "metric “cosine"):
        assert said in tab.page.text
    tab.send()
    assert keys(campaign) == list(SYSTEMS[1:])
    assert not ImportedScore.objects.exists()
    assert not campaign.chosen_metrics.exists()
    assert list(study.trials.values()) == trials
    draft.refresh_from_db()
    with pytest.raises(InputError, match=OLD):
        plan_of(draft)


def test_a_system_that_was_renamed_meanwhile_is_not_removed_unseen(campaign, page):
    tab = page("remove")
    page("rename").send(key="keep")
    assert tab.send().changes["Name"] == (OLD, "keep")
    assert "keep" in keys(campaign)


def test_the_answers_are_filtered_by_the_studys_own_systems(client, campaign, system):
    study = make_study("pairwise", campaign, systems=[OLD, OTHER])
    Judge(study.participants.first()).answer()
    rename_system(system, "renamed")
    page = client.get(admin_url("study_answers", study.pk, system=OLD))
    assert [key for key, _label in page.context["form"].fields["system"].choices] == [
        "",
        OLD,
        OTHER,
    ]
    assert len(page.context["trials"]) == 1
