import csv
import json

import pytest
from django.core.management import CommandError

from judging.admin.pages import admin_url
from judging.models import Job, Output
from judging.protocols import all_protocols
from judging.services.crowd.erasing import erase_participant
from judging.services.human_outputs import make_outputs
from judging.services.results.preferences import Preferences
from judging.services.results.tables import answers_table
from judging.services.results.texts import rows_with_texts, texts_of
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.participants import exclude
from metrics.text.conversations import conversation_text, split_last_turn
from tests.declared_files import assert_as_declared
from tests.factories import (
    SYSTEMS,
    Judge,
    make_campaign,
    make_draft,
    make_organizer,
    make_study,
    output_text,
)

pytestmark = pytest.mark.django_db

SOURCE = "Story 1 begins here. It goes on.\nThen story 1 ends."
ONE_CRITERION = {"criteria": ["content"], "participants": 1}


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def with_texts(study):
    answers = answers_table(study)
    names, *rows = rows_with_texts(answers, texts_of(study, answers))
    return [dict(zip(names, row, strict=True)) for row in rows]


def preferences(study):
    answers = answers_table(study)
    found = Preferences(study, answers, texts_of(study, answers))
    return list(found.records()), found.summary()


def rank(participant, ranks):
    """Gives each system its rank, on the judge's first screen."""
    judge = Judge(participant).show(1)
    shown = judge.assignment.trial.planned().arranged(judge.assignment.order)
    given = [ranks[item.system] for item in shown]
    data = {f"rank-0-{'ABCD'[place]}": each for place, each in enumerate(given)}
    if len(given) == 2:
        data = {"choice-0": "left" if given[0] < given[1] else "right"}
    assert judge.answer(**data).outcome == "saved"


@pytest.mark.slow
def test_a_ranking_gives_each_pair_that_its_last_revision_tells_apart(hantei, tmp_path):
    a, b, c, d = SYSTEMS
    counts = {"participants": 2, "judges_per_item": 2, "ties": True}
    study = make_study("ranking", make_campaign(documents=1), criteria=["content"], **counts)
    good, careless = study.participants.all()
    rank(good, {a: 1, b: 2, c: 3, d: 4})
    rank(good, {a: 4, b: 2, c: 2, d: 1})
    rank(careless, {a: 1, b: 2, c: 3, d: 4})
    exclude(careless, "too fast")
    Output.objects.update(text="Changed since.")
    said = hantei("export_study", study, "--preferences", "--tables-only", "--out", tmp_path).err
    found = lines(tmp_path / "preferences.jsonl")
    assert_as_declared(tmp_path)
    pairs = {(each["chosen_system"], each["rejected_system"]) for each in found}
    assert (len(found), pairs) == (5, {(d, a), (d, b), (d, c), (b, a), (c, a)})
    assert {
        "prompt": SOURCE,
        "chosen": output_text(4, 1),
        "rejected": output_text(1, 1),
        "chosen_system": d,
        "rejected_system": a,
        "criterion": "content",
        "participant": good.key,
        "trial": 1,
        "document": "d1",
        "topic": "",
        "condition": "",
        "simulated": False,
    } in found
    assert "preferences.jsonl: 5. Left out: 1 tied, 0 of identical texts, 6 excluded" in said

    hantei("export_study", study, "--tables-only", "--out", tmp_path)
    assert not (tmp_path / "preferences.jsonl").exists()


def test_identical_texts_are_no_preference():
    campaign = make_campaign(documents=1, systems=SYSTEMS[:2])
    Output.objects.update(text="Alike.")
    study = make_study("pairwise", campaign, **ONE_CRITERION)
    rank(study.participants.get(), {SYSTEMS[0]: 1, SYSTEMS[1]: 2})
    found, summary = preferences(study)
    assert (found, "1 of identical texts" in summary) == ([], True)


def test_a_dry_run_is_marked_and_its_checks_are_left_out():
    campaign = make_campaign(documents=8, systems=SYSTEMS[:2])
    draft = make_draft("pairwise", campaign, ties=False, controls={"repeats": 2}, **ONE_CRITERION)
    study = simulate_study(draft)
    assert study.participants.get().answered == 10
    assert [each["simulated"] for each in preferences(study)[0]] == [True] * 8


def turns(*contents):
    return [{"role": ("user", "assistant")[n % 2], "content": c} for n, c in enumerate(contents)]


def reply(content):
    return [{"role": "assistant", "content": content}]


@pytest.mark.parametrize(
    ("source", "outputs", "expected"),
    [
        (
            turns("Hi", "Hello", "Why?"),
            ["Because.", "No idea."],
            [turns("Hi", "Hello", "Why?"), reply("Because."), reply("No idea.")],
        ),
        (
            "Hi",
            [turns("Hi", "Hello", "Why?", "Because."), turns("Hi", "Hello", "Why?", "No idea.")],
            [turns("Hi", "Hello", "Why?"), reply("Because."), reply("No idea.")],
        ),
        (
            "Hi",
            [turns("Hi", "Hello", "Why?", "So."), turns("Hi", "Yo", "Why?", "Eh.")],
            [
                turns("Hi"),
                turns("", "Hello", "Why?", "So.")[1:],
                turns("", "Yo", "Why?", "Eh.")[1:],
            ],
        ),
    ],
)
def test_conversations_are_lists_of_messages(source, outputs, expected):
    def stored(text):
        return text if isinstance(text, str) else conversation_text(text)

    campaign = make_campaign(documents=1, systems=SYSTEMS[:2])
    campaign.documents.update(text=stored(source))
    for system, output in zip(SYSTEMS, outputs, strict=False):
        earlier, text = split_last_turn(stored(output))
        Output.objects.filter(system__key=system).update(earlier=earlier, text=text)
    study = make_study("pairwise", campaign, **ONE_CRITERION)
    rank(study.participants.get(), {SYSTEMS[0]: 1, SYSTEMS[1]: 2})
    [found], _summary = preferences(study)
    assert [found["prompt"], found["chosen"], found["rejected"]] == expected


def test_a_withdrawn_text_stays_withdrawn():
    campaign = make_campaign(documents=1)
    writing = make_study("writing", campaign, "free", rate=1, participants=1)
    Judge(author := writing.participants.get()).finish(text="Quillwort is mine.")
    make_outputs(writing)
    [theirs] = campaign.systems.filter(is_reference=True).values_list("key", flat=True)
    systems = [theirs, *SYSTEMS[:2]]
    study = make_study("ranking", campaign, systems=systems, size=3, **ONE_CRITERION)
    rank(study.participants.get(), dict(zip(systems, (1, 2, 3), strict=True)))
    assert "Quillwort" in str(preferences(study))
    erase_participant(author)
    found, summary = preferences(study)
    assert [each["chosen_system"] for each in found] == [SYSTEMS[0]]
    assert "2 with a withdrawn text" in summary
    assert "█████████ ██ █████" in {row["output_text"] for row in with_texts(study)}


@pytest.mark.slow
@pytest.mark.parametrize("protocol", all_protocols())
def test_every_protocols_rows_have_the_text_that_was_shown(protocol):
    study = make_study(protocol)
    judge = Judge(study.participants.first()).show()
    trial = judge.assignment.trial.planned()
    assert judge.answer().outcome == "saved"
    rows = with_texts(study)
    shown = {
        (item.system, key, item.text)
        for item, key in zip(trial.items, trial.documents, strict=True)
    }
    assert rows
    assert {(row["system"], row["document"], row["output_text"]) for row in rows} <= shown


def test_the_files_with_texts(hantei, tmp_path):
    campaign = make_campaign(documents=1, systems=SYSTEMS[:1])
    campaign.documents.update(fields={"source_text": "a field"})
    Output.objects.update(text="=1+1")
    study = make_study("rating", campaign, criteria=["content"], participants=1)
    Judge(study.participants.get()).finish()
    hantei("export_study", study, "--texts", "--tables-only", "--out", tmp_path)
    [plain], [full] = (lines(tmp_path / f"answers{end}.jsonl") for end in ("", "_with_texts"))
    texts = {"source_title": "Title 1", "source_text": SOURCE, "output_text": "=1+1"}
    assert full == plain | {"field_source_text": "a field"} | texts
    assert_as_declared(tmp_path, fields=["source_text?", "field_source_text?"])
    with (tmp_path / "answers_with_texts.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (list(row), row["source_text"], row["output_text"]) == (list(full), SOURCE, "'=1+1")

    with pytest.raises(CommandError, match="has no preferences"):
        hantei("export_study", study, "--preferences", "--out", tmp_path / "other")
    assert not (tmp_path / "other").exists()


def test_the_browser_offers_what_was_asked_for_first(client, run_jobs):
    study = make_study("pairwise", **ONE_CRITERION)
    client.force_login(make_organizer("organizer", study.campaign))
    assert 'name="preferences"' in client.get(admin_url("study_design", study.pk)).text
    client.post(admin_url("study_export", study.pk), {"preferences": ""})
    run_jobs()
    page = client.get(admin_url("job_change", Job.objects.get().pk))
    assert page.context["outputs"][0].name == "preferences.jsonl"


def on_screen(judge):
    return [
        item.system for item in judge.assignment.trial.planned().arranged(judge.assignment.order)
    ]


def test_best_and_worst_give_the_five_pairs_that_they_settle():
    study = make_study("best-worst", make_campaign(documents=1), size=4, **ONE_CRITERION)
    judge = Judge(study.participants.get()).show()
    a, b, c, d = on_screen(judge)
    judge.answer(**{"best-0": "C", "worst-0": "A"})
    pairs = [(each["chosen_system"], each["rejected_system"]) for each in preferences(study)[0]]
    assert sorted(pairs) == sorted([(c, a), (c, b), (c, d), (b, a), (d, a)])


def test_a_graded_preference_keeps_its_degree_and_reason():
    campaign = make_campaign(documents=1, systems=SYSTEMS[:2])
    study = make_study("pairwise", campaign, degrees=3, reason="optional", **ONE_CRITERION)
    judge = Judge(study.participants.get()).show()
    _left, right = on_screen(judge)
    assert judge.answer(**{"choice-0": "right-3"}, reason="Clearer.").outcome == "saved"
    [found], _summary = preferences(study)
    assert (found["chosen_system"], found["preference"], found["reason"]) == (right, 3, "Clearer.")
