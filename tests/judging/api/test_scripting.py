"""The `hantei` client against the API."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError

from benchmarks.support.model_server import StandIn
from hantei import InputError, ServerError, connect, connection
from hantei.files import as_uploads
from judging.models import Document, Job, Output, Participant, Study
from judging.models.organizer import ApiToken, Receipt
from judging.services.addresses import announced
from judging.services.crowd.erasing import erase_participant
from judging.services.jobs import start_job
from judging.services.jobs.dividing import model_server_locks
from judging.services.tokens import new_api_token, organizer_with
from tests.factories import Judge, make_campaign, make_organizer, make_study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OUTPUTS = pd.DataFrame(
    {"source": f"Story {n} is here.", "system": system, "text": f"Summary {n} by {mark}."}
    for n in range(6)
    for system, mark in (("<b>one", "x"), ("two $1 $2", "y"))
)


@pytest.mark.slow
def test_a_whole_study_gives_what_the_command_exports(server, hantei, tmp_path, monkeypatch):
    campaign = server.import_campaign("ニュース 1?", outputs=OUTPUTS, language="en")
    study = campaign.draft("a.b#", protocol="rating", participants=3, judges_per_item=2)
    assert (study.plan()["answers"], study.progress()["state"]) == (6 * 2 * 2, "draft")
    links = study.open()
    assert list(links["participant"]) == ["P01", "P02", "P03"]
    assert all(
        link in shown for link in links["link"] for shown in (repr(links), links._repr_html_())
    )

    first, second, third = Participant.objects.all()
    Judge(first).finish()
    Judge(second).answer()
    assert list(study.judges()["status"]) == ["finished", "working", "waiting"]
    early = study.results()
    assert (early.final, len(early.comparisons)) == (False, 0)

    newcomer = study.replace("P02", "They left.")
    for judge in (third, Participant.objects.get(key=newcomer["participant"])):
        Judge(judge).finish()
    assert study.progress()["complete"]
    study.close()

    hantei("export_study", "ニュース 1?/a.b#", "--out", tmp_path / "command")
    with pytest.warns(UserWarning, match="excluded"):
        study.export(tmp_path / "script")
    for name in ("answers.csv", "results.csv", "tables/main.tex", "report.html"):
        assert (tmp_path / "script" / name).read_bytes() == (
            tmp_path / "command" / name
        ).read_bytes()
    for name in (".hantei-answers.json", ".hantei-report.json"):
        own, commands = (
            json.loads((tmp_path / each / name).read_text()) for each in ("script", "command")
        )
        assert own.keys() == commands.keys()
    monkeypatch.setattr(connection, "_PAGE", 7)
    exported = pd.read_csv(tmp_path / "command/answers.csv")
    columns = ["participant", "document", "system", "criterion", "value", "excluded"]
    assert list(study.answers().columns) == list(exported.columns)
    pd.testing.assert_frame_equal(study.answers()[columns], exported[columns], check_dtype=False)
    results = study.results()
    expected = pd.read_csv(tmp_path / "command/results.csv")
    assert (results.final, list(results.results["mean"])) == (
        True,
        pytest.approx(list(expected["mean"])),
    )
    assert "&lt;b&gt;one" in results._repr_html_()
    assert "<b>one" not in results._repr_html_()
    overview = campaign.overview()
    [table] = overview.printed
    [best] = {
        table.frame.iat[place] for place in table.bold if place[1] == min(c for _r, c in table.bold)
    }
    assert (len(table.frame), "is bold" in table.note) == (2, True)
    assert f"<td><b>{best}</b></td>" in overview._repr_html_()
    assert f"**{best}**" in repr(overview)
    with pytest.warns(UserWarning, match="takes answers again"):
        study.open()


@pytest.mark.slow
def test_a_wave_is_previewed_and_added_once(server):
    campaign = server.import_campaign("news", outputs=OUTPUTS, language="en")
    study = campaign.draft("r", protocol="rating", sample=4, participants=2, judges_per_item=1)
    before = study.open()
    receipts = Receipt.objects.count()
    assert study.preview_wave(documents=np.int64(2))["screens"] == 2 * 2
    assert Receipt.objects.count() == receipts
    assert study.payments()["amount"].empty
    assert study.progress()["total"] == 4 * 2
    assert list(study.extend(documents=1)["link"]) == list(before["link"])
    for again in ({}, {"wave": 2}):
        with pytest.warns(UserWarning, match="nothing more is added.*give wave=3"):
            study.extend(documents=1, **again)
    with pytest.raises(InputError, match="next wave is number 3"):
        study.extend(documents=2, wave=2)
    assert study.progress()["total"] == 5 * 2
    study.extend(documents=1, wave=3)
    study.extend(participants=3, judges_per_item=2)
    with pytest.warns(UserWarning, match="Wave 3 .*give wave=5"):
        study.extend(documents=1)
    assert study.progress()["total"] == 6 * 2 * 2


@pytest.mark.slow
def test_a_model_takes_a_study_at_the_operators_server_alone(server, monkeypatch):
    campaign = server.import_campaign("news", outputs=OUTPUTS, language="en")
    study = campaign.draft("r", protocol="rating", criteria=["fluency"])
    study.open()
    with StandIn(key="secret-key") as stand_in:
        monkeypatch.setenv("HANTEI_MODEL_URL", stand_in.url)
        monkeypatch.setenv("HANTEI_MODEL_KEY", "secret-key")
        with pytest.raises(InputError, match="url: Extra inputs"):
            study.model_judge("small", url=stand_in.url)
        assert study.estimate_model("small")["calls"] == 12
        assert study.model_judge("small", cap_calls=5)["ending"] == "capped"
        run = study.model_judge("small")
    assert (run["answered"], run["calls"], len(study.model_answers())) == (12, 12, 12)
    assert study.answers().empty


@pytest.mark.slow
def test_a_job_is_left_to_the_worker_that_can_finish_it(server, line, run_jobs, monkeypatch):
    study = server.import_campaign("news", outputs=OUTPUTS, language="en").draft(
        "r", protocol="rating", criteria=["fluency"]
    )
    study.open()
    line.run_jobs = lambda: None
    with StandIn() as stand_in:
        monkeypatch.setenv("HANTEI_MODEL_URL", stand_in.url)
        [notebooks] = model_server_locks()
        server._connection.call("POST", study._at("model-runs"), json={"model": "small"})
        with monkeypatch.context() as without:
            without.delenv("HANTEI_MODEL_URL")
            notebooks.acquire()
            run_jobs()
            notebooks.release()
        assert Job.objects.get(kind="model_judge").state == "waiting"
        browsers = start_job("simulate", None, study=Study.objects.get())
        with announced("http://127.0.0.1:8000"):
            run_jobs(in_a_script=True)
    assert len(study.model_answers()) == 12
    assert Job.objects.get(pk=browsers.pk).state == "waiting"


@pytest.mark.slow
def test_settings_may_come_from_numpy_and_pandas(server):
    names = OUTPUTS["system"]
    campaign = server.import_campaign(
        "news", outputs=OUTPUTS.set_index("system", drop=False), language="en", references=names[:1]
    )
    for systems in (names.unique(), names[:2], set(names), tuple(np.array(names[:2], dtype=str))):
        study = campaign.draft("r", protocol="rating", participants=np.int64(3), systems=systems)
        assert (study.plan()["judges"], study.plan()["systems"]) == (3, ["<b>one", "two $1 $2"])
    with pytest.raises(InputError, match="nan cannot be a setting"):
        campaign.draft("r", protocol="rating", sample=np.nan)
    with pytest.raises(InputError, match="no slash"):
        campaign.draft("news/r", protocol="rating")
    server.close()
    with pytest.raises(ServerError, match="is closed"):
        study.progress()


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("hantei_secret", "http://127.0.0.1:8000"),
        ("http://127.0.0.1:80x", "secret"),
        ("http://me:secret@127.0.0.1", "secret"),
        ("http://127.0.0.1", "secret\nsecret"),
        ("http://127.0.0.1", "“secret”"),
        ("http://127.0.0.1", None),
    ],
)
def test_a_wrong_address_or_token_is_refused_unsent_and_unquoted(url, token, monkeypatch):
    monkeypatch.delattr(connection.Connection, "send")
    with pytest.raises(ServerError) as raised:
        connect(url, token)
    assert "secret" not in str(raised.value)


def test_the_address_of_any_page_names_its_server():
    for page in ("", "/", "/admin/judging/study/1/?a=b", "/api/v1", "/tour/abc/"):
        assert connection.Connection(f"http://admin:81{page}", "t", "en").url == "http://admin:81"


def test_a_folder_travels_without_a_data_folder_of_any_name(tmp_path):
    for name in ("hantei-data.csv", "a/b.txt", ".env", "my/hantei.sqlite3", "my/backups/1.zip"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    [(_field, (_name, content))] = as_uploads([tmp_path], {})
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["a/b.txt", "hantei-data.csv"]
    with pytest.raises(InputError, match=r"missing\.csv"):
        as_uploads([tmp_path / "missing.csv"], {})


def test_a_frame_arrives_whole(server):
    turns = [{"role": "user", "content": "Hi?"}]
    documents = pd.DataFrame({"text": ['=1+1,\n"Two".', turns], "part": [7, None]})
    outputs = pd.DataFrame({"model": "m", "document": [1, 2], "reply": ["NA", "0012"]})
    server.import_campaign(
        "c",
        documents=documents.set_axis(pd.Index([1, 2], name="document")),
        outputs=outputs,
        columns={"text": "reply"},
        language="en",
    )
    first = Document.objects.get(key="1")
    assert (first.text, first.fields) == ('=1+1,\n"Two".', {"part": "7"})
    assert "role" not in Document.objects.get(key="2").text
    assert sorted(Output.objects.values_list("text", flat=True)) == ["0012", "NA"]


def test_errors_name_rows_settings_and_near_keys(server, tmp_path):
    (tmp_path / "documents.csv").write_text("document,text\nd1,One.\n")
    outputs = pd.DataFrame({"system": "a", "document": ["d1", "d9"], "text": "Short."})
    with pytest.raises(InputError) as raised:
        server.import_campaign("news", tmp_path, outputs=outputs, language="en")
    [problem] = raised.value.problems
    assert (problem.file, problem.row, problem.column) == ("outputs.jsonl", 2, "document")
    assert server.campaigns().empty
    with pytest.raises(InputError, match="Did you mean “language”"):
        server.import_campaign("news", tmp_path, langauge="en")

    campaign = server.import_campaign("news", tmp_path, outputs=outputs[:1], language="en")
    with pytest.raises(InputError, match="Did you mean “participants”"):
        campaign.draft("r", protocol="ranking", participant=3)
    with pytest.raises(InputError, match="Did you mean “news”"):
        server.study("new/r")
    with pytest.raises(InputError, match="still a draft"):
        campaign.draft("r", protocol="ranking").links()


def test_an_import_cannot_reach_a_strangers_campaign(server):
    make_campaign("news")
    with pytest.raises(InputError, match="not shared with you"):
        server.import_campaign("news", outputs=OUTPUTS, update=True)
    assert Document.objects.count() == 4


@pytest.mark.slow
def test_a_lost_reply_does_nothing_twice(server, line, organizer):
    line.losing = 2
    campaign = server.import_campaign("news", outputs=OUTPUTS, language="en")
    assert Job.objects.count() == 1
    study = campaign.draft("r", protocol="rating", participants=2)
    study.open()
    line.losing = 2
    assert study.replace("P01", "They left.")["participant"] == "P03"
    line.losing = 1
    study.exclude("P02", "Too fast.")
    assert Study.objects.get().events.filter(organizer=organizer).count() == 3
    line.losing = 9
    with pytest.raises(ServerError, match="cannot be reached"):
        study.close()


def test_a_key_serves_one_request_and_pages_are_of_one_moment(client, organizer):
    study = make_study("rating", make_campaign())
    organizer.campaigns.add(study.campaign)
    headers = {"Authorization": f"Bearer {new_api_token(organizer)}", "Idempotency-Key": "k"}
    address = "/api/v1/campaigns/news/studies/rating"
    judge = Judge(study.participants.first()).answer().answer()
    first = client.get(f"{address}/answers?limit=1", headers=headers).json()
    judge.answer()
    rest = f"{address}/answers?offset=1&snapshot={first['snapshot']}"
    before = client.get(rest, headers=headers).json()["items"]
    assert len(before) == first["count"] - 1

    def exclude(key):
        body, path = {"reason": "why"}, f"{address}/judges/{key}/exclude"
        return client.post(path, body, "application/json", headers=headers).status_code

    assert (exclude("P01"), exclude("P02")) == (204, 409)
    assert client.get(rest, headers=headers).json()["items"] == before
    erase_participant(judge.participant)
    assert client.get(rest, headers=headers).status_code == 409


@pytest.mark.parametrize(
    "body", ["{", '{"protocol": "\\u0000"}', '{"name": "\\ud800"}', '{"seed": NaN}', "[" * 10**5]
)
def test_a_body_that_cannot_be_stored_is_refused(body, client, organizer):
    organizer.campaigns.add(make_campaign())
    headers = {"Authorization": f"Bearer {new_api_token(organizer)}"}
    reply = client.put(
        "/api/v1/campaigns/news/studies/s", body, "application/json", headers=headers
    )
    assert (reply.status_code, len(reply.json()["problems"])) == (400, 1)


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_owner_alone(
    client, organizer, hantei
):
    client.force_login(organizer)
    token = client.post("/admin/tokens/", {"name": "laptop"}).context["made"]
    assert "made" not in client.post("/admin/tokens/", {"name": "laptop"}).context
    stored = ApiToken.objects.values().get()
    assert token[7:] not in str(stored) + client.get("/admin/tokens/").text
    client.force_login(make_organizer("other"))
    client.post("/admin/tokens/", {"revoke": stored["id"]})
    assert organizer_with(token) == organizer
    assert "laptop" in hantei("token", "organizer", "--list").out
    hantei("token", "organizer", "--revoke", stored["id"])
    assert organizer_with(token) is None
    assert organizer_with(hantei("token", "organizer").out.strip()) == organizer


def test_commands_follow_exclude_replace_pay_and_erase(hantei, db):
    study = make_study("rating", recruitment={"hourly_rate": 3600})
    Judge(study.participants.first()).finish()
    [listed] = json.loads(hantei("status", "--json").out)["campaigns"][0]["studies"]
    assert (listed["study"], listed["finished"]) == ("rating", 1)
    assert ["P01", "1", "finished"] in [
        row.split()[:3] for row in hantei("status", study).out.split("\n")
    ]

    def statuses():
        judges = json.loads(hantei("status", study, "--json").out)["participants"]
        return {each["participant"]: each["status"] for each in judges}

    hantei("exclude", study, "P01", "--reason", "Too fast.")
    assert statuses()["P01"] == "excluded"
    hantei("exclude", study, "P01", "--reason", "A mistake.", "--undo")
    assert statuses()["P01"] == "finished"
    assert (
        study.participants.get(key="P02").token
        not in hantei("replace", study, "P02", "--reason", "Left.").out
    )
    assert statuses()["P02"] == "replaced"
    names, paid = (row.split(",") for row in hantei("payments", study).out.splitlines())
    paid = dict(zip(names, paid, strict=True))
    assert float(paid["amount"]) == pytest.approx(float(paid["seconds_worked"]), abs=0.006)

    with pytest.raises(CommandError, match="add --yes"):
        hantei("erase", study, "P01")
    assert study.participants.get(key="P01").answered
    hantei("erase", study, "P01", "--yes")
    assert not study.participants.get(key="P01").answered
