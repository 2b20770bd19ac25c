import pytest
from django.core.management import CommandError
from django.urls import reverse

from judging.models import Document, ImportedScore, Output
from judging.services.campaigns.files import export_campaign
from judging.services.human_outputs import make_outputs
from judging.services.importing import import_campaign
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.participants import exclude, replace
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_organizer, make_study


@pytest.fixture
def campaign(db):
    return make_campaign(documents=2)


def writing(campaign, key="free", judges=1, **settings):
    counts = {"participants": judges, "judges_per_item": judges}
    return make_study("writing", campaign, key, rate=0.5, **counts, **settings)


def made():
    outputs = Output.objects.exclude(system__key__in=SYSTEMS)
    return sorted(outputs.values_list("system__key", "document__key", "text"))


def test_extracts_become_references_that_say_where_they_came_from(campaign, hantei, client):
    study = make_study("extraction", campaign, rate=0.5, participants=1)
    Judge(study.participants.get()).finish(s1="1", s3="1")
    ran = hantei("make_outputs", study, "--name", "expert")
    assert ran.out == "system,outputs,planned\nexpert,2,2\n"
    output = Output.objects.get(system__key="expert", document__key="d2")
    assert output.text == "Story 2 begins here.\nThen story 2 ends."
    assert (output.sentence_numbers, output.sentence_spans) == ([1, 3], [[0, 20], [21, 39]])
    assert output.system.is_reference
    assert output.system.campaign.revision == 1

    client.force_login(make_organizer("mine", campaign))
    page = client.get(reverse("admin:judging_output_change", args=[output.pk]))
    assert "Judge P01 of the study extraction" in page.text
    page = client.get(reverse("admin:judging_campaign_coverage", args=[campaign.pk]))
    assert "Made by the judges of extraction" in page.text

    assert "added: 0. Changed: 0. Removed: 0" in hantei("make_outputs", study).err
    hantei("make_outputs", study, "--no-reference")
    hantei("make_outputs", study)
    campaign.refresh_from_db()
    assert (campaign.systems.get(key="expert").is_reference, campaign.revision) == (False, 2)
    assert study.events.filter(action="made_outputs").count() == 2


def test_each_judge_keeps_a_place_through_more_answers_exclusion_and_replacement(campaign):
    study = writing(campaign, judges=2, documents=["d1"])
    first, second = study.participants.all()
    Judge(second).finish(text="Second.")
    assert "still missing: 1" in str(*make_outputs(study).warnings())
    assert made() == [("free-2", "d1", "Second.")]

    Judge(first).finish(text="First.")
    output = Output.objects.get(text="Second.")
    ImportedScore.objects.create(system=output.system, document=output.document, value=1)
    Judge(second).show("1").answer(text="Better.")
    assert make_outputs(study).counts == {"added": 1, "updated": 1, "removed": 0}
    assert made() == [("free-1", "d1", "First."), ("free-2", "d1", "Better.")]
    assert not ImportedScore.objects.exists()

    newcomer = replace(first, "Careless")
    make_outputs(study)
    assert made() == [("free-2", "d1", "Better.")]
    assert not campaign.systems.filter(key="free-1").exists()
    Judge(newcomer).finish(text="Third.")
    make_outputs(study, "human")
    assert made() == [("human-1", "d1", "Third."), ("human-2", "d1", "Better.")]
    assert campaign.systems.count() == len(SYSTEMS) + 2


def test_studies_share_a_name_but_nothing_is_overwritten(campaign):
    studies = [
        writing(campaign, key, documents=[document])
        for key, document in [("a", "d1"), ("b", "d2"), ("c", "d2")]
    ]
    for study in studies:
        Judge(study.participants.get()).finish(text=study.key)
    make_outputs(studies[0], "human")
    make_outputs(studies[1], "human")
    for name, message in [("human", "from elsewhere"), (SYSTEMS[0], "another system")]:
        with pytest.raises(InputError, match=message):
            make_outputs(studies[2], name)
    exclude(studies[0].participants.get(), "Careless")
    make_outputs(studies[0])
    assert made() == [("human", "d2", "b")]
    assert campaign.systems.get(key="human").origin == {"name": "human", "studies": ["b"]}


def test_changed_documents_and_imported_texts_are_left_alone(campaign, tmp_path):
    study = writing(campaign)
    Judge(study.participants.get()).finish(text="Mine.")
    make_outputs(study)
    export_campaign(campaign, tmp_path)
    table = tmp_path / "outputs.csv"
    table.write_bytes(table.read_bytes().replace(b"d1,Mine.", b"d1,Mended."))
    import_campaign(tmp_path, campaign.key, update=True)
    Document.objects.filter(key="d2").update(text="Another story.")
    warnings = " ".join(map(str, make_outputs(study).warnings()))
    assert made() == [("free", "d1", "Mended.")]
    assert "such as “d2”" in warnings
    assert "left as they are: 1" in warnings
    assert not Output.objects.get(text="Mended.").is_as_answered


def test_only_peoples_summaries_become_outputs(campaign, hantei, client):
    dry_run = simulate_study(make_draft("extraction", campaign, participants=1))
    for study, message in [
        (dry_run, "made by a program"),
        (dry_run.origin, "still a draft"),
        (make_draft("ranking", campaign), "make no summaries"),
        (writing(campaign), "no answer"),
    ]:
        with pytest.raises(CommandError, match=message):
            hantei("make_outputs", study)
    client.force_login(make_organizer("mine", campaign))
    page = client.post(reverse("admin:judging_study_outputs", args=[dry_run.pk]), {"name": "x"})
    assert "made by a program" in page.text
    assert campaign.systems.count() == len(SYSTEMS)


def test_a_draft_that_takes_in_partial_outputs_is_told_both_ways_out(campaign):
    study = writing(campaign, documents=["d2"])
    Judge(study.participants.get()).finish(text="Short.")
    make_outputs(study)
    campaign.refresh_from_db()

    def remedy(key, **settings):
        with pytest.raises(InputError) as refusal:
            plan_of(make_draft("ranking", campaign, key, **settings))
        [problem] = refusal.value.problems
        return problem.remedy

    by_documents = "list under documents only those that it has: d2."
    assert f"list under systems those that lack nothing: {', '.join(SYSTEMS)}." in remedy("all")
    for key, named in (("anchors", ["free"]), ("systems", ["free", *SYSTEMS])):
        assert remedy(key, **{key: named}) == f"To keep it, supply the outputs, or {by_documents}"
    for key, named in (("systems", [*SYSTEMS]), ("documents", ["d2"])):
        draft = make_draft("ranking", campaign, f"fewer-{key}", participants=1, **{key: named})
        assert plan_of(draft).trials
