import pytest
from django.apps import apps
from django.core.management import CommandError

from judging.models.model_judges import ModelRun
from tests.factories import make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    """Four documents and four systems, one at a time: 16 screens."""
    return make_study("rating", criteria=["fluency"], size=1)


@pytest.fixture
def judge(hantei, study):
    return lambda *options: hantei("model_judge", study, "--model", "m", *options)


def test_a_dry_run_counts_the_calls_and_makes_and_stores_none(judge, server):
    printed = judge("--dry-run").out
    assert "Calls to make: 16," in printed
    assert "It is brief." in printed
    assert not server.requests
    assert not ModelRun.objects.exists()


@pytest.mark.slow
def test_a_cap_stops_the_run_and_nothing_is_paid_for_twice(judge, server):
    assert "reached its cap" in judge("--cap-calls", 5).err
    assert len(server.requests) == 5
    assert "Calls to make: 11," in judge("--dry-run").out
    judge()
    judge()
    asked = [str(each.body["messages"]) for each in server.requests]
    assert len(asked) == len(set(asked)) == 16
    run = ModelRun.objects.get()
    assert (run.ending, run.total, run.answered, run.calls) == ("done", 16, 16, 16)
    sent = (sum(len(m["content"].encode()) for m in e.body["messages"]) for e in server.requests)
    assert run.prompt_tokens == sum(size // 3 for size in sent)


def test_a_cap_on_tokens_is_passed_by_less_than_one_call(judge, server):
    judge("--cap-tokens", 2000, "--at-a-time", 1)
    run = ModelRun.objects.get()
    assert run.ending == "capped"
    assert abs(run.tokens - 2000) < run.tokens / run.calls


@pytest.mark.slow
def test_a_failure_is_no_answer_and_only_the_servers_are_asked_again(
    judge, server, study, exported
):
    server.faults.extend(["garbage"] * 3 + ["500"] * 3)
    said = judge("--at-a-time", 1).err
    assert "Invalid reply × 1" in said
    assert "Server error × 1" in said
    rows = exported(study).rows("model_answers")
    blank = [row["model_outcome"] for row in rows if row["value"] == ""]
    assert (len(rows), blank) == (16, ["invalid", "server-error"])
    judge()
    assert len(server.requests) == 6 + 14 + 1
    run = ModelRun.objects.get()
    assert (run.answered, run.failed, run.calls) == (15, 1, 21)
    [invalid] = run.replies.filter(outcome="invalid", payload__isnull=True)
    assert [call["reply"] for call in invalid.calls] == ["I would rather write a poem."] * 3


def test_tried_screens_are_in_no_table_and_are_not_asked_again(judge, server, study, exported):
    assert judge("--try", 3).out.count("fluency") == 3
    assert not (exported(study).folder / "model_answers.csv").exists()
    judge()
    assert len(server.requests) == 16


def test_another_prompt_is_another_run_under_a_name_of_its_own(judge, server, tmp_path):
    (prompt := tmp_path / "prompt.txt").write_text("Be strict.\r\n")
    judge("--prompt", prompt, "--try", 1)
    judge()
    judge("--prompt", prompt)
    assert server.requests[-1].body["messages"][0]["content"] == "Be strict."
    assert dict(ModelRun.objects.values_list("name", "answered")) == {"m": 16, "m (2)": 16}


def test_corrected_instructions_make_another_run_only_once_they_are_tried(
    judge, server, study, hantei, tmp_path
):
    judge("--cap-calls", 10)
    (text := tmp_path / "new.md").write_text("Be strict.")
    hantei("correct_instructions", study, text, "--reason", "It was unclear.")
    assert "keeps the instructions" in judge().err
    assert len(server.requests) == 16
    assert "Be strict." not in str(server.requests)
    judge("--try", 1)
    judge()
    assert server.requests[-1].body["messages"][0]["content"].endswith("Be strict.")
    assert dict(ModelRun.objects.values_list("name", "calls")) == {"m": 16, "m (2)": 16}


@pytest.mark.slow
def test_a_key_goes_to_its_own_address_and_nowhere_else(
    judge, server, study, exported, monkeypatch, caplog
):
    with monkeypatch.context() as patch:
        patch.setenv("HANTEI_MODEL_URL", server.url + "/other")
        with pytest.raises(CommandError, match="refused the key"):
            judge("--url", server.url, "--temperature", 1)
    assert len(server.requests) <= 4
    assert not any(server.key in str(each.headers) for each in server.requests)
    server.answer = lambda body: f"Your key is {server.key}"
    with pytest.raises(CommandError, match="no valid answer") as error:
        judge()
    # The start that got nowhere has given up the name.
    assert ModelRun.objects.get().name == "m"
    # Every row, which is what a backup holds.
    kept = str([list(model._base_manager.values_list()) for model in apps.get_models()]).encode()
    kept += b"".join(path.read_bytes() for path in exported(study).folder.glob("*.*"))
    assert kept.count(b"Your key is [hidden]") == 2 * 16 * 3
    assert server.key not in kept.decode(errors="replace") + caplog.text + str(error.value)


def test_what_cannot_be_asked_is_refused_before_any_call(hantei, server, monkeypatch):
    campaign = make_campaign()
    chosen = make_study("rating", campaign, documents=["d1", "d2"])
    for study, options, cause in (
        (make_draft("ranking", campaign), [], "still a draft"),
        (make_study("writing", campaign, rate=1), [], "for people only"),
        (chosen, ["--all"], "drawn at random"),
        (chosen, ["--own-system", "sys-kestral"], "sys-kestrel"),
    ):
        with pytest.raises(CommandError, match=cause):
            hantei("model_judge", study, "--model", "m", *options)
    monkeypatch.delenv("HANTEI_MODEL_URL")
    with pytest.raises(CommandError, match="No model server is set up"):
        hantei("model_judge", chosen, "--model", "m")
    assert not server.requests
    assert not ModelRun.objects.exists()
