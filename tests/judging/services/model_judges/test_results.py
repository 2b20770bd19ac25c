import json
import re

import pandas as pd
import pytest
from django.core.management import CommandError

from judging.model_judges import is_askable
from judging.models import ImportedScore, Output
from judging.models.model_judges import ModelReply, OutsideScreen, SamplingFrame
from judging.protocols import all_protocols
from judging.services.campaigns.deleting import delete_campaign
from judging.services.campaigns.revisions import raise_revision
from judging.services.model_judges.analysis import analysis_with_models
from judging.services.model_judges.outside import documents_outside
from judging.services.model_judges.tables import model_answers
from judging.services.results.analysis import current_analysis
from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import simulate_study
from metrics.errors import InputError
from metrics.formats.writing import csv_bytes
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_study
from tests.waves import LATE, arrive, grow

pytestmark = pytest.mark.django_db
ASKABLE = [key for key, each in all_protocols().items() if is_askable(each)]
OF_FOUR = ("ranking", "best-worst")
PEOPLES = ("answers.csv", "results.csv", "comparisons.csv", "agreement.csv", "submissions.jsonl")


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ASKABLE)
def test_a_model_takes_the_study_and_its_answers_can_be_imported_again(
    protocol, hantei, server, tmp_path
):
    campaign = make_campaign(documents=3, systems=SYSTEMS[: 4 if protocol in OF_FOUR else 2])
    study = simulate_study(make_draft(protocol, campaign))
    people, state = answers_table(study), list(study.participants.values())
    server.faults.extend(["refusal"] * 3)
    hantei("model_judge", study, "--model", "P01", "--at-a-time", 1)
    pd.testing.assert_frame_equal(answers_table(study), people)
    assert list(study.participants.values()) == state

    model = model_answers(study, list(people))
    assert set(model["participant"]) == {"P01 (2)"}
    assert model["seconds"].isna().all()
    about = ["system", "document", "topic", "criterion", "length", "source_length"]
    assert set(model[about].itertuples(False)) == set(people[about].itertuples(False))
    (path := tmp_path / "model.csv").write_bytes(csv_bytes(model))
    hantei("import_model_answers", study, path, "--model", "copy")
    analysis = analysis_with_models(study)
    for name, table in current_analysis(study).tables().items():
        assert csv_bytes(analysis.tables()[name]) == csv_bytes(table)
    found = analysis.models.statistics.set_index(["model", "statistic"])
    pd.testing.assert_frame_equal(found.loc["copy"], found.loc["P01 (2)"])
    assert (
        found["value"]["copy", "failed"].item() == (model["model_outcome"] == "refused").sum() > 0
    )
    assert "agreement" in found.loc["copy"].index


@pytest.mark.slow
def test_a_model_that_always_takes_the_first_text_shows_it_and_names_no_winner(
    hantei, server, exported
):
    def first_place(body):
        questions = body["response_format"]["json_schema"]["schema"]["properties"]
        return {name: each["enum"][0] for name, each in questions.items()}

    server.answer = first_place
    study = simulate_study(make_draft("pairwise", systems=list(SYSTEMS[:2]), criteria=["quality"]))
    hantei("model_judge", study, "--model", "m")
    out = exported(study)
    rows = out.rows("model_answers")
    assert {(row["slot"], row["value"]) for row in rows} == {("A", "1"), ("B", "2")}
    assert sorted(row["system"] for row in rows if row["slot"] == "A") == sorted(SYSTEMS[:2] * 4)
    assert [float(r["value"]) for r in out.rows("models") if r["statistic"] == "position_bias"] == [
        1
    ]


def truth(version, story):
    return 1 + (version * story + story // 3) % 5


def on_screen(text):
    return truth(*map(int, re.search(r"Version (\d+) of story (\d+)", text).groups()))


@pytest.fixture
def sampled(server):
    """One person has rated 5 documents of 12, and the stand-in rates just as they do."""
    server.answer = lambda body: {"fluency": on_screen(body["messages"][1]["content"])}
    settings = {"criteria": ["fluency"], "size": 1, "participants": 1, "judges_per_item": 1}
    campaign = make_campaign(documents=12, systems=SYSTEMS[:2])
    study = make_study("rating", campaign, sample=5, comments=False, **settings)
    finish(study)
    return study


def finish(study):
    judge = Judge(study.participants.get())
    for _screen in range(judge.participant.total - judge.participant.answered):
        if "assignment" not in judge.fields:
            judge.show()
        [field] = set(judge.filled()) - set(judge.fields)
        assert judge.answer(**{field: on_screen(judge.html)}).outcome == "saved"


def assert_true_means(out):
    """A perfect predictor has the weight 1, and gives the means over all 12 documents."""
    found = {row["system"]: float(row["mean"]) for row in out.rows("combined")}
    means = [sum(truth(version, story) for story in range(1, 13)) / 12 for version in (1, 2)]
    assert found == pytest.approx(dict(zip(SYSTEMS[:2], means, strict=True)))
    assert {row["model_documents"] for row in out.rows("combined")} == {"12"}


@pytest.mark.slow
def test_all_covers_the_frame_and_the_export_can_be_analyzed_again(
    sampled, hantei, server, exported, tmp_path
):
    before = exported(sampled, name="before")
    hantei("model_judge", sampled, "--model", "m")
    hantei("model_judge", sampled, "--model", "m", "--all", "--cap-calls", 5, "--at-a-time", 1)
    out = exported(sampled)
    assert "has not been through 5 of the documents" in out.said
    assert "yet to finish" in out.said
    assert not (out.folder / "combined.csv").exists()

    # What is stored no longer depends on the campaign.
    Output.objects.update(text="Changed.")
    raise_revision(sampled.campaign)
    hantei("model_judge", sampled, "--model", "m", "--all")
    assert len(server.requests) == 24
    out = exported(sampled, "--epsilon", 0.2, "--margin", 0.25)
    assert_true_means(out)
    for name in PEOPLES:
        assert (out.folder / name).read_bytes() == (before.folder / name).read_bytes()
    assert out.study["participants"] == before.study["participants"]
    columns = [*out.rows("answers")[0], "kind", "own_system", "model_outcome"]
    assert list(out.rows("model_answers")[0]) == columns
    assert out.study["frame"] == [f"d{n}" for n in range(1, 13)]
    found = {row["statistic"]: row["value"] for row in out.rows("models")}
    assert (float(found["epsilon"]), float(found["margin"])) == (0.2, 1)
    assert (
        "It was called 24 times, at the temperature 0," in (out.folder / "methods.txt").read_text()
    )
    replies = list(map(json.loads, (out.folder / "model_replies.jsonl").read_text().splitlines()))
    assert len(replies) == 24
    assert server.url not in json.dumps([replies, out.study])

    files = [out.folder / name for name in ("answers.csv", "model_answers.csv")]
    options = ["--protocol", "rating", "--study", out.folder / "study.json", "--tables-only"]
    hantei("analyze", *files, *options, "--epsilon", 0.2, "--margin", 0.25, "--out", tmp_path / "a")
    for name in ("models.csv", "combined.csv", "results.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (out.folder / name).read_bytes()

    draft = make_draft("rating", sampled.campaign, "next", criteria=["fluency"], size=1)
    said = hantei("power", draft, "--pilot", sampled.key)
    assert "“m” would save about 50%" in said.out + said.err


@pytest.mark.slow
def test_a_run_goes_on_over_later_waves_and_pays_for_no_screen_twice(sampled, hantei, server):
    def asked_for():
        server.requests.clear()
        hantei("model_judge", sampled, "--model", "m", "--all")
        rows = model_answers(sampled, ["system", "document", "trial"])
        assert not rows.duplicated(["system", "document"]).any()
        return len(server.requests), len(rows), rows["trial"].str.startswith("x").sum()

    assert asked_for() == (24, 24, 14)
    grow(sampled, documents=2)
    assert asked_for() == (0, 24, 10)
    finish(sampled)
    combined = analysis_with_models(sampled).models.results
    assert combined[["people_documents", "model_documents"]].to_numpy().tolist() == [[7, 12]] * 2
    arrive(sampled.campaign)
    grow(sampled, systems=[LATE])
    assert asked_for() == (12, 36, 15)
    grow(sampled, document_keys=documents_outside(sampled)[:1])
    with pytest.raises(CommandError, match="drawn at random"):
        asked_for()


def test_a_document_that_changed_outside_the_sample_is_named(sampled, hantei, server):
    other = sampled.campaign.documents.exclude(key__in=sampled.documents.values("key")).first()
    Output.objects.filter(document=other).update(text="Changed.")
    with pytest.raises(CommandError, match=f"no longer stands for them: {other.key}\\."):
        hantei("model_judge", sampled, "--model", "m", "--all")
    assert not server.requests


@pytest.mark.slow
def test_a_wave_draws_no_other_version_of_what_a_model_was_given(sampled, hantei):
    hantei("model_judge", sampled, "--model", "m", "--all")
    raise_revision(sampled.campaign)
    grow(sampled, documents=1)
    Output.objects.filter(document__key__in=documents_outside(sampled)).update(text="Changed.")
    with pytest.raises(InputError, match="mix two versions"):
        grow(sampled, documents=1)


def add_scores(campaign):
    ImportedScore.objects.bulk_create(
        ImportedScore(
            system=each.system,
            document=each.document,
            metric="faults",
            criterion="fluency",
            value=-on_screen(each.text),
            higher_is_better=False,
        )
        for each in Output.objects.filter(system__campaign=campaign)
    )
    raise_revision(campaign)


@pytest.mark.slow
def test_a_score_can_play_the_models_part_but_not_for_chosen_documents(sampled, exported):
    add_scores(sampled.campaign)
    assert_true_means(exported(sampled, "--combine-with", "faults"))
    arrive(sampled.campaign, "human")
    sampled.campaign.systems.filter(key="human").update(is_reference=True)
    [row, _other] = exported(sampled, "--combine-with", "chrf").rows("combined")
    assert (row["model"], row["model_documents"]) == ("chrf", "12")
    with pytest.raises(CommandError, match=r"No model or score is called “fault”.*faults"):
        exported(sampled, "--combine-with", "fault")
    settings = {"documents": ["d1", "d2", "d3", "d4"], "criteria": ["fluency"]}
    chosen = simulate_study(make_draft("rating", sampled.campaign, "chosen", **settings))
    out = exported(chosen, "--combine-with", "faults", name="chosen")
    assert "no record that its documents were drawn at random" in out.said
    assert not (out.folder / "combined.csv").exists()


@pytest.mark.slow
def test_imported_ratings_cover_the_frame_and_bad_ones_change_nothing(
    sampled, hantei, exported, tmp_path
):
    def imported(lines, *options):
        (path := tmp_path / "judge.csv").write_text("\n".join(["system,document,Fluency", *lines]))
        return hantei("import_model_answers", sampled, path, "--model", "j", *options)

    lines = [f"{SYSTEMS[v - 1]},d{n},{truth(v, n)}" for v in (1, 2) for n in range(1, 13)]
    for faulty, cause in (
        ([*lines[:2], "sys-kestrel,d3,7"], "row 4"),
        ([*lines[:2], "sys-kestrel,d3,good"], "row 4"),
        (["kestrel,d1,3"], "not have these: kestrel.*sys-kestrel"),
    ):
        with pytest.raises(CommandError, match=cause):
            imported(faulty, "--column", "value=Fluency")
    assert not sampled.model_runs.exists()
    imported(lines[:3], "--column", "value=Fluency")
    with pytest.raises(CommandError, match="imported already"):
        imported(lines, "--column", "value=Fluency")
    said = imported([*lines, "sys-kestrel,d99,1"], "--column", "value=Fluency", "--replace").err
    assert "not have these: d99" in said
    assert_true_means(exported(sampled))


@pytest.mark.slow
def test_imported_verdicts_are_a_models_ranks(hantei, exported, tmp_path):
    study = simulate_study(make_draft("pairwise", criteria=["quality", "fluency"]))
    a, b = SYSTEMS[:2]
    (path := tmp_path / "votes.csv").write_text(
        "judge,document,criterion,model_a,model_b,winner\n"
        f"x,d1,Quality,{a},{b},model_b\nx,d1,fluency,{a},{b},tie\nx,d2,quality,{a},other,model_a\n"
    )
    assert "left out: 2" in hantei("import_model_answers", study, path).err
    rows = exported(study).rows("model_answers")
    assert {(r["participant"], r["criterion"], r["system"], float(r["value"])) for r in rows} == {
        *(("x", "quality", a, 2), ("x", "quality", b, 1)),
        *(("x", "fluency", a, 1), ("x", "fluency", b, 1)),
    }


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["pairwise", "spans", "keypoints"])
def test_the_outside_is_what_a_study_of_everything_shows_and_goes_with_its_campaign(
    protocol, hantei, server
):
    campaign = make_campaign(systems=SYSTEMS[:2])
    counts = {"sample": 2, "participants": 1, "judges_per_item": 1}
    part = simulate_study(make_draft(protocol, campaign, **counts))
    hantei("model_judge", part, "--model", "m", "--all")
    asked = sorted(str(each.body) for each in server.requests)
    server.requests.clear()
    whole = part.origin
    whole.settings["sample"] = None
    whole.save()
    assert OutsideScreen.objects.exists()
    hantei("model_judge", simulate_study(whole), "--model", "m")
    assert asked == sorted(str(each.body) for each in server.requests)
    delete_campaign(campaign)
    assert not any(each.objects.exists() for each in (ModelReply, OutsideScreen, SamplingFrame))
