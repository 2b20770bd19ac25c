import io
import re
import zipfile

import pytest

from judging.admin.pages import admin_url
from judging.models import Campaign, Document, Job, JobFile, Output
from tests.uploading import DOCUMENTS, OUTPUTS, Uploader, workbook, zipped

NEW = {"key": "new", "language": "en"}


@pytest.fixture
def upload(client, organizer, run_jobs):
    return lambda *arguments, **fields: Uploader(client, run_jobs, *arguments, **fields)


def outputs(key="new"):
    rows = Output.objects.filter(system__campaign__key=key)
    return {(s, d): text for s, d, text in rows.values_list("system__key", "document__key", "text")}


def test_tables_are_stored_only_once_confirmed(upload, organizer):
    step = upload({"documents.csv": DOCUMENTS, "outputs.csv": OUTPUTS})
    assert [each["field"] for each in step.page.context["problems"]] == ["key", "language"]
    assert "Three here. Four here." in step.page.text
    step.choose(name="A new one", **NEW)
    assert step.counts == {"documents": (2, 0), "outputs": (2, 0), "systems": (1, 0)}
    assert not Campaign.objects.filter(key="new").exists()

    step.confirm()
    campaign = organizer.campaigns.get(key="new")
    assert step.page.redirect_chain == [(admin_url("campaign_change", campaign.pk), 302)]
    assert (campaign.name, campaign.language) == ("A new one", "en")
    assert outputs() == {("a", "d1"): "First.", ("a", "d2"): "Second. And more."}
    assert not JobFile.objects.exists()
    assert [job.kind for job in Job.objects.all()] == ["import_upload"]


def test_a_zip_from_macos_says_all_that_is_needed(upload):
    settings = 'name = "Zipped"\nlanguage = "en"\nrate = 0.5\nunit = "sentence"'
    files = {"campaign.toml": settings, "documents.csv": DOCUMENTS, "outputs.csv": OUTPUTS}
    litter = {"__MACOSX/x/._documents.csv": "\0", "x/.DS_Store": "\0", "x/old/outputs.csv": "?"}
    step = upload({"new.zip": zipped({f"x/{name}": text for name, text in files.items()} | litter)})
    assert not {"name", "language", "source_language"} & set(step.page.context["form"].fields)
    assert "a / d2 is over its limit, and is cut from 2 sentences to 1." in step.page.text
    step.confirm()
    assert Campaign.objects.get(key="new").name == "Zipped"


@pytest.mark.slow
def test_shift_jis_is_never_guessed_and_its_headings_are_matched(upload):
    files = {
        "一覧.csv": "ニュース一覧\r\n記事番号,見出し,中身\r\n001,橋,橋が開いた。①\r\n".encode(
            "cp932"
        ),
        "結果.csv": "システム名,記事番号,要約\r\n甲,001,開通。\r\n".encode("cp932"),
    }
    step = upload(files).choose(key="new", language="ja")
    assert {file for file, _row, _column in step.problems} == set(files)
    assert "Choose the encoding that the file was saved in." in step.page.text

    step.choose(encoding="cp932")
    assert step.roles == {"一覧.csv": "documents", "結果.csv": "outputs"}
    assert step.problems == [("一覧.csv", None, "text")]
    step.choose(menus={"Read the column 中身 as": "text"}).confirm()
    document = Document.objects.get(campaign__key="new")
    assert (document.key, document.title, document.text) == ("001", "橋", "橋が開いた。①")
    assert outputs() == {("甲", "001"): "開通。"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "text"), [("gb18030", "桥开了。"), ("cp950", "橋開了。"), ("utf-16", "桥开了。")]
)
def test_the_other_encodings(upload, encoding, text):
    step = upload({"A.CSV": f"id,正文\n1,{text}\n".encode(encoding)}, encoding=encoding)
    step.choose(key="new", language="zh").confirm()
    assert Document.objects.get(campaign__key="new").text == text


@pytest.mark.slow
def test_a_sheet_with_a_column_for_each_system(upload):
    rows = [["编号", "正文", "Model A", "Title", "备注"], ["1", "Text.", "By A.", "By Title.", "x"]]
    step = upload({"new.xlsx": workbook({"Sheet1": rows})}).choose(language="en")
    assert step.counts == {"documents": (1, 0)}
    assert "will be in studies’ exports: Model A, 备注." in step.page.text
    step.choose(**{"wide-0": "on"})
    step.choose(menus={"Read the column 备注 as": "", "Read the column Title as": "*"}).confirm()
    assert outputs() == {("Model A", "1"): "By A.", ("Title", "1"): "By Title."}


@pytest.mark.slow
def test_sheets_are_assigned_to_tables(upload):
    sheets = {
        "Notes": [["Read me"]],
        "文書": [["document", "text"], ["d1", "Text."]],
        "Trial": [["document", "a", "b"], ["d1", "By a.", "By b."]],
    }
    step = upload({"new.xlsx": workbook(sheets)}).choose(language="en")
    assert list(step.roles.values()) == ["", "documents", ""]
    assert [each["file"] for each in step.page.context["warnings"]] == [
        "new.xlsx [Notes]",
        "new.xlsx [Trial]",
    ]
    step.choose(menus={"Read new.xlsx [Trial] as": "outputs"}).confirm()
    assert outputs() == {("a", "d1"): "By a.", ("b", "d1"): "By b."}


@pytest.mark.slow
def test_two_columns_matched_alike_can_be_put_right(upload):
    step = upload({"documents.csv": "document,text,other\nd1,A.,B.\n"})
    step.choose(menus={"Read the column other as": "text"}, **NEW)
    assert step.page.context["form"].parts[0]["columns"] == ["document", "", "text"]
    step.choose(menus={"Read the column text as": "text"})
    assert step.problems == [("documents.csv", 1, "text")]
    step.choose(menus={"Read the column text as": ""}).confirm()
    assert Document.objects.get(campaign__key="new").text == "B."


def test_line_aligned_files(upload):
    files = {"test.zh": "一\n二\n", "gold.en": "1\n2\n", "run.en": "one\n", "docs.txt": "p\np\n"}
    menus = {
        "Read test.zh as": "source",
        "Read gold.en as": "reference",
        "Read docs.txt as": "parents",
    }
    step = upload(files).choose(menus=menus, source_language="zh", **NEW)
    assert step.problems == [("run.en", None, "")]
    step.choose({"run.en": "one\ntwo\n"}).confirm()
    campaign = Campaign.objects.get(key="new")
    assert list(campaign.systems.values_list("key", "is_reference")) == [
        ("gold", True),
        ("run", False),
    ]
    assert list(campaign.documents.values_list("text", "parent")) == [("一", "p"), ("二", "p")]
    assert (campaign.source_language, outputs()["run", "2"]) == ("zh", "two")


@pytest.mark.slow
def test_a_zip_of_line_aligned_files_and_two_sources(upload):
    files = {"source.txt": "a\n", "ref-A.txt": "b\n", "systems/x.txt": "c\n", "notes.md": "?"}
    step = upload({"new.zip": zipped(files)}).choose(language="en")
    assert list(step.roles.values()) == ["source", "reference", "system", ""]
    step.choose(menus={"Read notes.md as": "source"})
    assert "Only one of these can be used: source.txt, notes.md." in step.page.text
    step.choose(menus={"Read notes.md as": ""}).confirm()
    assert outputs() == {("ref-A", "1"): "b", ("x", "1"): "c"}


@pytest.mark.slow
def test_every_problem_is_listed_and_one_file_of_a_zip_is_replaced(upload):
    wrong = {"documents.csv": DOCUMENTS, "outputs.csv": OUTPUTS + "a,d9,X\n,d1,Y\n"}
    step = upload({"new.zip": zipped(wrong), "limits.csv": "document,unit,limit\nd1,word,2\n"})
    step.choose(language="en")
    expected = [
        ("limits.csv", 2, "unit"),
        ("outputs.csv", 4, "document"),
        ("outputs.csv", 5, "system"),
    ]
    assert sorted(step.problems) == expected
    assert "outputs.csv, row 4, column document" in step.page.text
    step.choose(confirm="")
    assert not Campaign.objects.filter(key="new").exists()
    step.choose(
        {"outputs.csv": OUTPUTS}, remove=JobFile.objects.get(name="limits.csv").pk
    ).confirm()
    assert len(outputs()) == 2


def test_changed_texts_are_replaced_only_by_choice(upload, campaign):
    step = upload({"documents.csv": "document,text\nd1,Changed.\nd9,New.\n"}, campaign)
    assert step.problems == [("documents.csv", 2, "text")]
    assert "--update" not in step.page.text
    assert step.choose(update="on").counts["documents"] == (1, 1)
    step.confirm()
    assert campaign.documents.get(key="d1").text == "Changed."


@pytest.mark.slow
def test_only_what_was_shown_is_confirmed(upload, campaign, client):
    step = upload({"documents.csv": "document,text\nd9,New.\n"}, campaign)
    stale = step.form_data(confirm="")
    step.choose(confirm="", update="on")
    assert "Nothing was done" in client.post(step.url, stale, follow=True).text
    Campaign.objects.update(revision=7)
    assert "The campaign has changed since" in step.confirm().page.text
    assert campaign.documents.count() == 4
    step.choose().confirm()
    assert campaign.documents.count() == 5


def test_a_check_that_was_cut_off_can_be_done_again(upload, client):
    step = upload({"documents.csv": DOCUMENTS})
    client.post(step.url, step.form_data(**NEW))
    assert "Checking the files" in client.get(step.url).text
    Job.objects.update(state="running")
    assert "stopped before it finished" in step.look().page.text
    step.choose().confirm()
    assert Document.objects.filter(campaign__key="new").count() == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.xls", "a.csv", "a.pdf", "campaign.toml"])
@pytest.mark.parametrize("content", [b"", b"PK\xff\0 nonsense"])
def test_a_file_that_cannot_be_read_is_a_problem_in_the_browsers_words(upload, name, content):
    step = upload({name: content}).choose(**NEW)
    assert step.problems
    assert not re.search(r"--[a-z]", step.page.text)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["xlsx", "zip"])
def test_the_templates_import_as_they_are(upload, client, ending):
    template = client.get(admin_url("campaign_template", ending)).content
    step = upload({f"new.{ending}": template}).choose(language="en")
    assert step.page.context["warnings"] == []
    step.confirm()
    assert outputs()["my-system", "d1"] == "The bridge is open again."


def test_a_downloaded_campaign_imports_again_unchanged(upload, client, campaign):
    def download(key):
        address = admin_url("campaign_download", Campaign.objects.get(key=key).pk)
        return client.get(address).content

    def contents(archive):
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            return {name: opened.read(name) for name in opened.namelist()}

    first = download("news")
    assert "has all of this already" in upload({"news.zip": first}, campaign).page.text
    upload({"new.zip": first}).confirm()
    assert contents(download("new")) == contents(first)


def test_a_problem_names_its_sheet_once(upload):
    sheets = {
        "documents": [["document", "text"], ["d1", ""]],
        "topics": [["topic", "x"], ["t", "y"]],
    }
    step = upload({"new.xlsx": workbook(sheets)}).choose(language="en")
    assert step.problems == [
        ("new.xlsx [topics]", None, "title"),
        ("new.xlsx [documents]", 2, "text"),
    ]


@pytest.mark.parametrize(("name", "key"), [("news.csv", "news"), ("documents.csv", "")])
def test_a_lone_file_proposes_its_name_as_the_key_unless_that_is_a_tables(upload, name, key):
    assert upload({name: DOCUMENTS}).page.context["form"]["key"].value() == key
