import csv
import io
import json
import zipfile
from unittest.mock import Mock

import pandas as pd
import pytest
from django.core.management import CommandError

from judging.admin.pages import admin_url
from judging.models import Campaign, Job, Output, Study
from judging.services.results.overviews import overview_of
from judging.services.shared_tasks import importing
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import close_study
from tests.declared_files import assert_as_declared
from tests.factories import Judge, make_campaign, make_draft, make_organizer, make_study
from tests.uploading import attached, zipped

pytestmark = pytest.mark.django_db

SOURCES = [f"Story {n} is short." for n in range(1, 13)]
ENTERED = {"en-ja": ("GPT-4.1", "base", "solo"), "en-zh_CN": ("GPT-4.1", "base")}
STUDY = 'name = "Task"\n[studies.da]\nprotocol = "rating"\npreset = "direct-assessment"\n'


def output(pair, system, number):
    return f"{system} {pair} {number}"


def lines(pair, system):
    return "".join(f"{output(pair, system, n)}\n" for n in range(12))


def each_system(name):
    return {
        name.format(pair=pair, system=system, target=pair[3:5]): lines(pair, system)
        for pair, systems in ENTERED.items()
        for system in systems
    }


def each_pair(name, content):
    return {name.format(pair=pair): content for pair in ENTERED}


def rows():
    return [
        {"lp": pair, "system": system, "source": source, "text": output(pair, system, n)}
        for pair, systems in ENTERED.items()
        for system in systems
        for n, source in enumerate(SOURCES)
    ]


def wmt_json():
    def records(pairs, content):
        made = (
            {"doc_id": f"{pair}_#_news_#_{n}", **content(pair, n)}
            for pair in pairs
            for n in range(12)
        )
        return "".join(json.dumps(each) + "\n" for each in made)

    return {"test.jsonl": records(ENTERED, lambda pair, n: {"src_text": SOURCES[n]})} | {
        f"{system}.jsonl": records(
            [pair for pair in ENTERED if system in ENTERED[pair]],
            lambda pair, n, system=system: {"hypothesis": output(pair, system, n)},
        )
        for system in ENTERED["en-ja"]
    }


SOURCE = "\n".join(SOURCES) + "\n"
LAYOUTS = {
    "a folder for each pair": each_pair("{pair}/source.txt", SOURCE)
    | each_system("{pair}/systems/{system}.txt"),
    "one source for all": {"source.txt": SOURCE} | each_system("systems/{system}.{pair}.txt"),
    "mt-metrics-eval": each_pair("sources/{pair}.txt", SOURCE)
    | each_system("system-outputs/{pair}/{system}.txt"),
    "WMT22": each_pair("txt/sources/generaltest2022.{pair}.src.en", SOURCE)
    | each_system("txt/system-outputs/generaltest2022.{pair}.hyp.{system}.{target}"),
    "one table": {"all.csv": pd.DataFrame(rows()).to_csv(index=False)},
    "WMT25": wmt_json(),
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_pair_becomes_a_campaign(layout, hantei, tmp_path):
    hantei("import_campaign", written(tmp_path, LAYOUTS[layout]), "--task", "wmt")
    campaigns = Campaign.objects.values_list("key", "task", "source_language", "language")
    assert list(campaigns) == [
        ("wmt-en-ja", "wmt", "en", "ja"),
        ("wmt-en-zh_CN", "wmt", "en", "zh-CN"),
    ]
    stored = Output.objects.values_list(
        "system__campaign__key", "system__key", "document__text", "text"
    )
    expected = [(f"wmt-{r['lp']}", r["system"], r["source"], r["text"]) for r in rows()]
    assert sorted(stored) == sorted(expected)


@pytest.mark.parametrize(("room", "readings"), [(2, 2), (1, 3)])
def test_only_a_pair_that_does_not_fit_in_memory_is_read_again(
    room, readings, tmp_path, monkeypatch
):
    # The larger pair has 12 documents, 36 outputs and 3 systems, at a little over 1 kB each.
    monkeypatch.setattr(importing, "_KEPT_BYTES", room * 60_000)
    monkeypatch.setattr(importing, "check_import", read := Mock(wraps=importing.check_import))
    importing.import_task([written(tmp_path, LAYOUTS["a folder for each pair"])], "wmt")
    assert (read.call_count, Output.objects.count()) == (readings, len(rows()))


def test_a_fault_in_one_pair_names_its_file_and_stores_no_pair(hantei, tmp_path):
    files = LAYOUTS["mt-metrics-eval"] | {"system-outputs/en-zh_CN/base.txt": "One line.\n"}
    with pytest.raises(CommandError, match=r"system-outputs/en-zh_CN/base\.txt"):
        hantei("import_campaign", written(tmp_path, files), "--task", "wmt")
    assert not Campaign.objects.exists()


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"raw-out/source.txt": SOURCE}, [], "No language pair is named"),
        (
            {"all.csv": "lp,system,source,text\nen-ja,a,s,t\nJapanese,a,s,t\n"},
            [],
            "row 3: This is not",
        ),
        (LAYOUTS["one table"], ["--language", "ja"], "--language is for one language pair"),
    ],
)
def test_what_is_no_shared_task_is_refused(files, options, message, hantei, tmp_path):
    with pytest.raises(CommandError, match=message):
        hantei("import_campaign", written(tmp_path, files), "--task", "wmt", *options)


@pytest.mark.slow
def test_a_task_is_drafted_opened_and_summed_up_as_one(hantei, tmp_path):
    own = {"campaign.toml": STUDY, "en-ja/campaign.toml": "[studies.da]\nseed = 7\n"}
    folder = written(tmp_path / "in", LAYOUTS["a folder for each pair"] | own)
    hantei("import_campaign", folder, "--task", "wmt")
    drafts = Study.objects.values_list("campaign__name", "protocol", "seed")
    assert list(drafts) == [("Task en-ja", "rating", 7), ("Task en-zh_CN", "rating", 1)]
    links = csv.DictReader(io.StringIO(hantei("open_study", "wmt/da").out))
    assert {row["study"] for row in links} == {"wmt-en-ja/da", "wmt-en-zh_CN/da"}
    with pytest.raises(CommandError, match="has answers yet"):
        hantei("overview", "wmt")

    hantei("simulate", "wmt/da")
    printed = hantei("overview", "wmt", "--out", tmp_path / "out").out
    assert "SIMULATED" in printed.upper()
    assert ["System", "en-ja", "en-zh_CN", "Overall", "Rank"] in map(
        str.split, printed.splitlines()
    )
    overall = pd.read_csv(tmp_path / "out/overall.csv").set_index("system")
    assert overall["pairs"].to_dict() == {"GPT-4.1": 2, "base": 2, "solo": 1}
    assert set(overall["simulated"]) == {1}
    assert_as_declared(tmp_path / "out")
    hantei("export_study", "wmt-en-ja/da-simulated", "--tables-only", "--out", tmp_path / "one")
    alone = pd.read_csv(tmp_path / "one/tables/main.csv", index_col="system").iloc[:, 0]
    scores = pd.read_csv(tmp_path / "out/overview.csv").query("pair == 'en-ja'")
    assert scores.set_index("system")["score"].to_dict() == alone.to_dict()
    [best] = (line.split() for line in printed.splitlines() if line.startswith(alone.idxmax()))
    assert best[1].startswith("**")
    assert "\x1b" not in printed


@pytest.mark.slow
def test_no_rank_is_given_while_a_pair_awaits_its_first_answer():
    studies = []
    for pair in ("en-de", "en-ja", "en-zh"):
        campaign = make_campaign(f"wmt-{pair}", documents=3, systems=["a", "b"])
        Campaign.objects.filter(pk=campaign.pk).update(task="wmt")
        studies.append(make_study("rating", campaign, "da", criteria=["fluency"], participants=1))
    for study in studies[:2]:
        Judge(study.participants.get()).finish()
    overview = overview_of(Campaign.objects.all(), by_pair=True)
    assert not overview.is_final
    assert overview.frames["overall.csv"]["rank"].isna().all()
    assert "not tested or ranked: en-zh" in overview.tables[0].note
    close_study(studies[2])
    overview = overview_of(Campaign.objects.all(), by_pair=True)
    assert overview.frames["overall.csv"]["rank"].notna().all()


@pytest.mark.slow
def test_an_organizer_uploads_and_follows_a_task_that_no_stranger_can_join(client, run_jobs):
    archive = {"wmt.zip": zipped(LAYOUTS["mt-metrics-eval"] | {"campaign.toml": STUDY})}
    form = {"key": "wmt", "encoding": "utf-8"}
    client.force_login(make_organizer())
    twins = [*attached(archive), *attached(archive)]
    assert (
        "same name" in client.post(admin_url("campaign_upload_task"), form | {"files": twins}).text
    )
    client.post(admin_url("campaign_upload_task"), form | {"files": attached(archive)})
    run_jobs()
    first, second = Campaign.objects.all()
    page = client.get(admin_url("campaign_task", first.pk)).text
    assert page.count("Check it and open it") == 2

    client.force_login(make_organizer("stranger"))
    other = {"en-de.csv": "system,source,text\na,One.,Eins.\n"}
    client.post(admin_url("campaign_upload_task"), form | {"files": attached(other)})
    run_jobs()
    assert "is not shared with you" in str(Job.objects.latest("pk").problems)

    for study in Study.objects.all():
        simulate_study(study)
    client.force_login(make_organizer("colleague", second))
    for name in ("campaign_task", "campaign_task_results"):
        page = client.get(admin_url(name, second.pk)).text
        assert ("en-zh_CN" in page, "en-ja" in page, "solo" in page) == (True, False, False)


@pytest.mark.slow
def test_tscs_tasks_share_one_table_in_which_real_answers_displace_dry_runs(client):
    campaign = make_campaign()
    simulate_study(make_draft("relevance", campaign, "task-b"))
    ranking = make_study("ranking", campaign, "task-a2")
    simulate_study(ranking)
    client.force_login(make_organizer("organizer", campaign))
    address = admin_url("campaign_results", campaign.pk)
    overview = client.get(address).context["overview"]
    assert overview.simulated
    assert [label for label, _span in overview.tables[0].spans] == ["", "task-a2", "task-b"]
    measures = overview.frames["overview.csv"].groupby("study")["measure"].agg(set)
    assert "Level B those graded A or B" in overview.tables[0].note
    assert measures.to_dict() == {"task-a2": {"mean_rank"}, "task-b": {"f", "time"}}
    with zipfile.ZipFile(io.BytesIO(client.get(address + "?download=1").content)) as archive:
        assert archive.namelist() == ["overview.csv", "tables/overview.tex"]

    Judge(ranking.participants.first()).finish()
    overview = client.get(address).context["overview"]
    assert (overview.simulated, set(overview.tables[0].groups)) == (False, {"", "task-a2"})
    assert not overview.frames["overview.csv"]["best"].any()
