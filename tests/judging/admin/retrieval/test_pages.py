import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.admin.pages import admin_url
from judging.models import Campaign, Job
from judging.services.campaigns.corpus import load_corpus
from judging.services.retrieval import current_index, pool
from tests.collection import GRADES, make_collection


@pytest.fixture
def campaign(db):
    return make_collection()


@pytest.fixture
def url(organizer, campaign):
    return lambda name, **query: admin_url(f"campaign_{name}", campaign.pk, **query)


def submitted(form, **values):
    return {form: ""} | {f"{form}-{name}": value for name, value in values.items()}


def test_the_tab_needs_documents(client, url, campaign):
    assert url("search") in client.get(url("change")).text
    campaign.documents.all().delete()
    assert url("search") not in client.get(url("change")).text


def test_a_query_and_the_documents_stay_text(client, url, campaign):
    campaign.documents.filter(key="d1").update(title="<b>Bridge</b>")
    current_index(campaign)
    html = client.get(url("search", q='"><i>bridge\0', topic="\0")).text
    assert "&lt;b&gt;Bridge" in html
    assert "<i>" not in html
    assert "Nothing was found" in client.get(url("search", q="zebra " * 9000)).text


def test_an_uploaded_run_is_stored_or_refused_with_its_row(client, url, campaign, run_jobs):
    for name, rank in {"good": "1", "bad": "一"}.items():
        file = SimpleUploadedFile("検索.csv", f"topic,document,rank\nt1,d4,{rank}".encode("cp932"))
        client.post(
            url("runs"), submitted("upload", file=file, run=name, depth=5, encoding="cp932")
        )
    run_jobs()
    assert load_corpus(campaign).runs == {"good": {"t1": ["d4"]}}
    [problem] = Job.objects.get(state="failed").problems
    assert (problem.file, problem.row, problem.column) == ("検索.csv", 2, "rank")


def test_grades_are_replaced_only_when_the_box_is_ticked(client, url, campaign, run_jobs):
    def upload(**more):
        file = SimpleUploadedFile("qrels", b"t1 0 d4 1\n")
        values = submitted("qrels", file=file, set_name="default", a_from=1, **more)
        reply = client.post(url("grade_sets"), values)
        run_jobs()
        return reply

    assert "This name is taken" in upload().text
    assert load_corpus(campaign).grades == {"default": GRADES}
    upload(replace="on")
    assert client.get(url("qrels_download", set="default")).text == "t1 0 d4 2\n"


def test_a_run_is_downloaded_or_removed(client, url, campaign):
    pool(campaign, "a/b c", 1)
    pool(campaign)
    download = url("run_download", run="a/b c")
    assert client.get(download).text == "t1 Q0 d1 1 1 a/b_c\nt2 Q0 d3 1 1 a/b_c\n"
    campaign.documents.filter(key="d1").update(key="d 1")
    assert "“d 1” has white space" in client.get(download, follow=True).text
    client.post(url("remove_run", run="a/b c"))
    assert list(load_corpus(campaign).runs) == ["default"]
    assert Campaign.objects.get().revision == 3


def test_scores_keep_their_files_and_say_when_they_are_old(client, url, campaign, run_jobs):
    client.post(url("retrieval"), submitted("compare", set_name="default", cutoff=2))
    run_jobs()
    page = client.get(url("retrieval"))
    assert "has changed since" not in page.text
    reply = client.get(admin_url("job_file", page.context["job"].pk, page.context["archive"].pk))
    names = zipfile.ZipFile(io.BytesIO(reply.getvalue())).namelist()
    assert {"results.csv", "comparisons.csv", "latex/retrieval-b.tex"} <= set(names)
    pool(campaign)
    assert "has changed since" in client.get(url("retrieval")).text


def test_another_campaigns_scores_are_not_reached_through_ones_own(client, url):
    theirs = make_collection("theirs").jobs.create(kind="retrieval", state="done")
    assert client.get(url("retrieval", job=theirs.pk)).context.get("job") is None
