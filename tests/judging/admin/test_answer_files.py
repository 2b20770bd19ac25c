"""Analyzing a file of answers in the browser."""

import csv
import io
import re

import pytest
from django.test import Client

from judging.admin.pages import admin_url
from judging.models import Job, JobFile, JobFilePiece, Upload
from judging.services.jobs import read_file, run_again
from metrics.report import writing
from tests.factories import make_organizer
from tests.forms import forms_in
from tests.uploading import Uploader, attached, zipped

pytestmark = pytest.mark.django_db

RATINGS = (
    "Who,Story,Engine,Mark,genre\np,1,oak,4,news\np,1,elm,2,news\np,2,oak,5,talk\np,2,elm,3,talk\n"
)
VOTES = "prompt,worker,left,right,winner\n1,p,oak,elm,left\n2,p,oak,elm,tie\n"
MATCHED = {"Who": "participant", "Story": "document", "Engine": "system", "Mark": "value"}


class Analyst(Uploader):
    def __init__(self, client, run_jobs, files, **fields):
        self.client, self.run_jobs = client, run_jobs
        data = {"files": attached(files), "encoding": "utf-8"} | fields
        self.url = client.post(admin_url("analysis_start"), data).url
        self.look()

    def match(self, columns, **fields):
        menus = {f"Read the column {heading} as": name for heading, name in columns.items()}
        return self.choose(menus=menus, **fields)

    @property
    def causes(self):
        return [each["cause"] for each in self.page.context["problems"]]

    @property
    def counts(self):
        return self.page.context["findings"]["counts"]

    def table(self, name):
        content = b"".join(read_file(JobFile.objects.get(name=name, is_output=True)))
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def upload(client, run_jobs):
    client.force_login(make_organizer("analyst"))
    return lambda files, **fields: Analyst(client, run_jobs, files, **fields)


@pytest.fixture
def no_figures(monkeypatch):
    files = writing._files
    monkeypatch.setattr(writing, "_files", lambda material, notes, _: files(material, notes, True))


@pytest.mark.slow
def test_votes_lead_to_a_report_that_only_their_organizer_sees_until_it_is_deleted(upload, client):
    analyst = upload({"votes.csv": VOTES}).confirm()
    rates = [(row["system"], row["win_rate"]) for row in analyst.table("results.csv")]
    assert rates == [("oak", "0.75"), ("elm", "0.25")]
    report = re.search(r'href="([^"]+)">Open the report', analyst.page.text)[1]
    assert b"oak" in client.get(report).getvalue()
    assert "Download results.zip" in analyst.page.text

    job, root = Job.objects.get(), Client()
    root.force_login(make_organizer("root", superuser=True))
    for address in (analyst.url, f"{analyst.url}delete/", report, admin_url("job_change", job.pk)):
        assert root.get(address).status_code == 404
    assert "votes.csv" not in root.get(admin_url("analysis_start")).text
    assert "votes.csv" in client.get(admin_url("analysis_start")).text
    assert "votes.csv" not in client.get(admin_url("campaign_upload")).text

    run_again(job, job.organizer)
    client.post(f"{analyst.url}delete/", forms_in(client.get(f"{analyst.url}delete/").text)[0].data)
    assert not any(model.objects.exists() for model in (Upload, Job, JobFile, JobFilePiece))


@pytest.mark.slow
def test_the_protocol_and_the_columns_are_chosen_in_menus(upload, no_figures):
    analyst = upload({"marks.csv": RATINGS})
    assert analyst.causes == ["The file does not say what the judges did."]
    assert "oak" in analyst.page.text
    analyst.choose(protocol="rating")
    assert "No column is read as “system”." in analyst.causes
    analyst.match(MATCHED).choose(by=["genre"]).confirm()
    assert [row["mean"] for row in analyst.table("results.csv")] == ["4.5", "2.5"]
    assert {row["level"] for row in analyst.table("breakdown.csv")} == {"", "news", "talk"}

    assert "The report is ready" in analyst.choose().page.text
    analyst.choose({"marks.csv": RATINGS.replace("oak,4", "oak,2")})
    assert not JobFile.objects.filter(is_output=True).exists()
    assert analyst.confirm().table("results.csv")[0]["mean"] == "3.5"


def test_a_column_can_be_said_to_be_a_system_s(upload):
    analyst = upload({"a.csv": "judge,doc,style,content\np,d,1,2\n"}).choose(protocol="rating")
    assert analyst.causes
    assert analyst.match({"style": "*", "content": "*"}).counts["systems"] == 2
    assert not re.search("--[a-z]+ ", analyst.page.text)


def test_a_chosen_column_takes_the_place_of_its_namesake(upload):
    text = "participant,document,system,value,model\np,d,x,1,oak\np,d,x,2,elm\n"
    analyst = upload({"a.csv": text}).match({"model": "system"}, protocol="rating")
    assert analyst.counts["systems"] == 2


def test_a_likely_column_of_criteria_is_shown_as_chosen_and_can_be_left_out(upload):
    rows = "".join(f"p,d,{system},{asked},3\n" for system in "ab" for asked in "xy")
    analyst = upload({"a.csv": "judge,doc,system,asked,score\n" + rows}).choose(protocol="rating")
    for expected in ("criterion", ""):
        assert analyst.problems == []
        assert analyst.page.context["form"].parts[0]["columns"][3] == expected
        analyst.match({"asked": ""})


def test_a_form_s_pattern_is_guessed_and_shown(upload):
    form = (
        "Timestamp,Text 1 [oak],Text 1 [elm],Text 2 [oak],Text 2 [elm]\nnow,5,2,4,3\nthen,4,2,4,1\n"
    )
    analyst = upload({"form.csv": form}).choose(protocol="rating")
    assert analyst.page.context["form"]["wide"].value() == "{document} [{system}]"
    assert analyst.counts == {
        "answers": 8,
        "judges": 2,
        "documents": 2,
        "systems": 2,
        "left_out": 0,
    }


def test_the_files_beside_the_answers_are_recognized_even_in_a_zip(upload):
    scores = "".join(f"{u},a,{n},TGT,eng,jpn,50,d{n},False,[],1,2\n" for n, u in enumerate("uv"))
    files = {"s.csv": scores, "who.json": '{"one": ["u", "v"]}', "x.docs": "news\td0\ntalk\td1\n"}
    analyst = upload({"all.zip": zipped(files)})
    assert analyst.roles == {"s.csv": "answers", "who.json": "people", "x.docs": "documents"}
    assert analyst.counts["judges"] == 1
    assert analyst.page.context["findings"]["fields"] == ["domain"]


def test_a_file_in_another_encoding_is_mended_in_its_menu(upload):
    analyst = upload({"票.csv": VOTES.replace("oak", "樫").encode("cp932")})
    assert [each["field"] for each in analyst.page.context["problems"]] == ["encoding"]
    assert "樫" in analyst.choose(encoding="cp932").page.text
    assert analyst.problems == []


def test_a_stale_tab_analyzes_nothing_and_a_second_press_starts_no_second_job(upload, client):
    analyst = upload({"votes.csv": VOTES})
    stale = analyst.form_data(confirm="")
    analyst.choose({"votes.csv": VOTES.replace("left\n", "right\n")})
    assert client.post(analyst.url, stale).context["changed_meanwhile"]
    assert not Job.objects.filter(kind="analyze_answers").exists()
    for _press in range(2):
        client.post(analyst.url, analyst.form_data(confirm=""))
    assert Job.objects.get().kind == "analyze_answers"


def test_every_published_set_is_ready_after_one_upload(upload, real_data):
    for names, systems in (
        ("as-published/mqm/mqm_ted_ende.tsv", 14),
        ("as-published/appraise/240315rc5MQM.scores.csv", 13),
        ("as-published/llmfao/crowd-comparisons.csv", 59),
        ("answers/mt-bench-votes.csv", 6),
    ):
        analyst = upload({names.rpartition("/")[2]: (real_data / names).read_bytes()})
        assert (analyst.problems, analyst.counts["systems"]) == ([], systems)


@pytest.mark.slow
def test_judges_in_columns_or_in_a_list(upload):
    analyst = upload({"a.csv": "doc,system,甲,乙\nd,oak,4,5\n"}).choose(protocol="rating")
    assert "the pattern of the headings is {participant}" in analyst.causes[0]
    assert analyst.choose(wide="{participant}").counts["judges"] == 2

    row = '{"id": 1, "model": "a", "few": [{"fluency": 4}, {"fluency": 5}], "x": [{"fluency": 1}]}'
    analyst = upload({"a.jsonl": row}).choose(protocol="rating").match({"x": ""})
    assert analyst.counts["judges"] == 2
