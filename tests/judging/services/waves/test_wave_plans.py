"""What a wave shows to whom."""

import pytest

from judging.models import Document, Output
from judging.services.campaigns.renaming import rename_system
from judging.services.human_outputs.gathering import places_of
from judging.services.results.describing import describe_study
from judging.services.results.tables import plan_table
from judging.services.studies.participants import exclude, replace, revoke_link
from judging.services.studies.plans import plan_of
from judging.services.waves.asking import Request
from judging.services.waves.outlines import WaveOutline
from judging.services.waves.planning import plan_wave
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_study
from tests.waves import LATE, arrive, grow, revise, screens

pytestmark = pytest.mark.django_db


def rating(documents=12, campaign=None, **settings):
    campaign = campaign or make_campaign(documents=documents)
    return make_study("rating", campaign, criteria=["fluency"], **settings)


def notes(study, **asked):
    return " ".join(WaveOutline(plan_wave(study, Request(**asked))).notes())


@pytest.mark.slow
def test_a_waves_hours_follow_neither_a_few_answers_nor_a_judge_who_rushes():
    def outline():
        return WaveOutline(plan_wave(study, Request(documents=1)))

    campaign = make_campaign(documents=16, systems=SYSTEMS[:2])
    study = rating(campaign=campaign, sample=15, participants=2, judges_per_item=2)
    guess = outline().hours
    rusher, careful = map(Judge, study.participants.all())
    rusher.finish(seconds=0.5)
    for _ in range(6):
        careful.answer(seconds=9)
    assert outline().hours == guess
    careful.finish(seconds=9)
    assert outline().hours == pytest.approx(4 * 9 / 3600)
    assert "9.0 seconds a screen" in outline().basis_of_hours


def test_documents_are_drawn_until_none_that_the_study_can_show_is_left():
    study = rating(
        sample=3,
        controls={"practice": [{"document": "d1", "systems": [SYSTEMS[0]], "explanation": "So."}]},
    )
    spare = sorted({f"d{n}" for n in range(2, 13)} - set(plan_table(study).document))
    Output.objects.filter(document__key=spare[0], system__key=SYSTEMS[0]).delete()
    for count in (4, 3):
        grow(study, documents=count)
    with pytest.raises(InputError, match="only 0 are left"):
        grow(study, documents=1)
    waves = plan_table(study).groupby("document").wave.unique()
    assert sorted(map(list, waves)) == [[1]] * 3 + [[2]] * 4 + [[3]] * 3
    assert not {"d1", spare[0]} & set(waves.index)


def test_a_draw_keeps_the_strata_and_the_list_that_the_study_sampled_from():
    campaign = make_campaign(documents=14)
    for document in campaign.documents.all():
        document.fields = {"domain": "news" if document.position % 3 else "law"}
        document.save()
    listed = [f"d{n}" for n in range(1, 13)]
    study = rating(campaign=campaign, documents=12, sample=3, stratify="domain")
    grow(study, documents=6)
    drawn = plan_table(study).query("wave == 2").drop_duplicates("document")
    assert drawn.domain.value_counts().to_dict() == {"news": 4, "law": 2}

    study = make_study("rating", campaign, "listed", documents=listed, sample=3)
    with pytest.raises(InputError, match="only 9 are left"):
        grow(study, documents=10)


def test_named_documents_can_show_only_some_systems_to_only_some_judges():
    study = rating(campaign=None, sample=2)
    had = set(plan_table(study).document)
    keys = [key for key in ("d1", "d2", "d3", "d4") if key not in had][:2]
    with pytest.raises(InputError, match="has these documents already"):
        grow(study, document_keys=sorted(had))
    grow(study, document_keys=keys, only_systems=SYSTEMS[:2], only_judges=["P01", "P03"])
    added = plan_table(study).query("wave == 2")
    assert (set(added.document), set(added.system)) == (set(keys), set(SYSTEMS[:2]))
    assert added.participant.value_counts().to_dict() == {"P01": 2, "P03": 2}


def test_a_late_system_is_half_of_every_judges_wave_and_the_rest_is_new_to_them():
    study = rating()
    arrive(study.campaign)
    assert "That costs 12 of the wave’s screens" in notes(study, systems=[LATE])
    grow(study, systems=[LATE])
    table = plan_table(study)
    wave = table.query("wave == 2")
    assert wave.system.value_counts().to_dict() == {LATE: 12} | dict.fromkeys(SYSTEMS, 3)
    shares = wave.groupby("participant").system.agg(lambda own: (own == LATE).sum() / len(own))
    assert shares.between(0.4, 0.6).all()
    assert not table.duplicated(["participant", "document", "system"]).any()
    assert describe_study(study)["settings"]["systems"] == [*SYSTEMS, LATE]
    with pytest.raises(InputError, match="already"):
        grow(study, systems=[LATE])


def test_judges_who_have_had_everything_meet_an_item_again_only_if_nobody_else_can():
    study = rating(4, judges_per_item=3)
    arrive(study.campaign)
    assert "meet an item again (screens: 12)" in notes(study, systems=[LATE])
    assert "may recognize" not in notes(study, systems=[LATE], participants=6)
    grow(study, systems=[LATE], participants=6)
    assert set(plan_table(study).query("wave == 2").participant) == {"P04", "P05", "P06"}


def test_in_tscs_ranking_a_late_system_stands_beside_the_same_anchors_as_an_earlier_one():
    campaign = make_campaign(documents=6, systems=["free", "extract", "lead", "a", "b"])
    anchors = ["free", "extract", "lead"]
    study = make_study("ranking", campaign, anchors=anchors)
    arrive(campaign)
    grow(study, systems=[LATE])
    table = screens(study)
    counts = table.query("wave == 2").system.value_counts().to_dict()
    assert counts == {
        frozenset([*anchors, name]): n for name, n in {LATE: 6, "a": 3, "b": 3}.items()
    }
    assert not table.duplicated(["participant", "document", "system"]).any()
    places = plan_table(study).query("wave == 2 and system == @LATE").slot.value_counts()
    assert sorted(places) == [1, 1, 2, 2]


def test_further_judges_alone_judge_what_the_study_has():
    study = rating(6, participants=4, judges_per_item=2)
    assert "each item will have 3 judges" in notes(study, participants=6)
    grow(study, participants=6)
    table = screens(study)
    assert table.query("wave == 2").participant.value_counts().to_dict() == {"P05": 12, "P06": 12}
    assert set(table.groupby("trial").participant.nunique()) == {3}
    for asked, cause in [
        ({"participants": 2}, "all its judges: 8 to add 2"),
        ({"judges_per_item": 2}, "has 3 judges already"),
        ({"judges_per_item": 7}, "Raise the number of judges to 7"),
        ({"judges_per_item": 3}, "would add nothing"),
        ({"systems": ["sys-kestrel2"]}, "no system called"),
        ({"topics": 1}, "has no topics"),
    ]:
        with pytest.raises(InputError, match=cause):
            grow(study, **asked)


def test_groups_take_topics_and_whole_further_groups_but_no_texts():
    study = make_study("relevance", make_campaign(topics=8), topics=["t1", "t2", "t3", "t4"])
    with pytest.raises(InputError, match="Add further topics"):
        grow(study, documents=1)
    with pytest.raises(InputError, match="Ask for 16 judges in all, or for 4 for each item"):
        grow(study, participants=13)
    grow(study, topics=4, participants=16)
    blocks = screens(study).drop_duplicates(["participant", "block"])
    assert set(blocks.groupby("participant").topic.agg(["size", "nunique"]).stack()) == {8}
    assert set(blocks.groupby(["participant", "system"]).size()) == {2}
    cells = blocks.groupby(["topic", "system"]).agg({"group": "nunique", "participant": "size"})
    assert (len(cells), set(cells.group), set(cells.participant)) == (32, {1}, {4})


def test_those_who_are_out_get_no_work_and_a_replacement_gets_all_waves():
    study = rating(participants=4, sample=4)
    first, second, third, _fourth = study.participants.all()
    exclude(first, "Careless")
    revoke_link(second)
    replace(third, "Left")
    assert "get no work in the wave: P01, P02" in notes(study, documents=2)
    grow(study, documents=2)
    assert set(screens(study).query("wave == 2").participant) == {"P04", "P05"}
    replace(study.participants.get(key="P05"), "Left too")
    rows = screens(study).set_index("participant")
    assert rows.loc["P06"].values.tolist() == rows.loc["P05"].values.tolist()
    assert [len(seat.visits) for seat in plan_of(study).seats] == [4, 4, 8, 8]


@pytest.mark.slow
@pytest.mark.parametrize("asked", [{"documents": 1}, {"systems": [LATE]}])
def test_a_system_that_was_run_anew_is_not_mixed_with_its_old_outputs(asked):
    study = rating(sample=4)
    arrive(study.campaign)
    Output.objects.filter(system__key=SYSTEMS[0]).update(text="Better.", sentence_spans=[[0, 7]])
    with pytest.raises(InputError, match=f"could mix two versions: .*{SYSTEMS[0]}"):
        grow(study, **asked)
    assert grow(study, **asked, despite_changes=True).asked["despite_changes"]
    had = set(plan_table(study).query("wave == 1").document)
    shown = [item.text for t in plan_of(study).trials if t.document in had for item in t.items]
    assert "Better." not in shown


def test_a_late_system_is_not_judged_on_a_source_that_has_changed():
    study = rating(4)
    arrive(study.campaign)
    Document.objects.filter(key="d2").update(text="Another story.", sentence_spans=[[0, 14]])
    with pytest.raises(InputError, match=r"two versions: d2\."):
        grow(study, systems=[LATE])
    grow(study, systems=[LATE], despite_changes=True)
    assert set(plan_table(study).query("wave == 2").document) == {"d1", "d3", "d4"}


def test_renamed_systems_keep_the_names_that_the_study_knows():
    study = rating(sample=4)
    late = arrive(campaign := study.campaign, "draft-name")
    rename_system(late, LATE)
    rename_system(campaign.systems.get(key=SYSTEMS[0]), "falcon")
    grow(study, systems=[LATE])
    rename_system(campaign.systems.get(key=LATE), "eagle")
    revise(campaign)
    grow(study, documents=1)
    assert set(plan_table(study).query("wave == 3").system) == {*SYSTEMS, LATE}


def test_a_further_judge_of_a_text_comes_after_its_first_so_human_summaries_keep_their_names():
    study = make_study("extraction", participants=3, judges_per_item=1)
    for participant in study.participants.all():
        Judge(participant).finish()
    before = [(each.number, each.trial_number, each.participant) for each in places_of(study)]
    grow(study, judges_per_item=3)
    assert [each[:2] + each[3:4] for each in places_of(study) if each.participant] == before


def test_further_documents_may_lack_the_parents_and_fields_that_the_study_shows():
    campaign = make_campaign()
    campaign.documents.filter(key__in=["d1", "d2"]).update(parent="p", fields={"genre": "news"})
    shown = {"context": 1, "show_fields": ["genre"]}
    study = make_study("rating", campaign, documents=["d1", "d2"], **shown)
    grow(study, documents=2)
    assert set(plan_table(study).query("wave == 2").document) == {"d3", "d4"}
