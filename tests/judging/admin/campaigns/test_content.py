import pytest

from judging.admin.pages import admin_url
from judging.corpus import KeyPoint
from judging.services.campaigns.corpus import load_corpus
from judging.services.campaigns.keypoints import points_of
from tests.examples import keypoints
from tests.factories import Judge, make_study
from tests.forms import forms_in
from tests.uploading import Uploader

pytestmark = pytest.mark.usefixtures("organizer")


class Editor:
    def __init__(self, client, document):
        self.client, self.url = client, admin_url("document_keypoints", document.pk)
        self.page = client.get(self.url)

    @property
    def rows(self):
        return {row.initial["key"]: row for row in self.page.context["form"].rows}

    def press(self, action, **changes):
        """`changes` are by the point's key."""
        data = {"action": action, "seen": forms_in(self.page.text)[0].data["seen"]}
        for key, row in self.rows.items():
            values = row.initial | changes.get(key, {})
            data |= {row.add_prefix(name): value for name, value in values.items()}
        self.page = self.client.post(self.url, data)
        return self


@pytest.fixture
def document(campaign):
    keypoints.prepare(campaign)
    return campaign.documents.first()


def test_only_saving_changes_the_points_and_the_revision(client, campaign, document):
    before, revision = points_of(document), campaign.revision
    editor = Editor(client, document).press("add:start").press("up:end", p4={"text": "New."})
    editor.press("remove:start")
    assert points_of(document) == before
    assert editor.press("save", p4={"weight": ""}).page.status_code == 302
    assert points_of(document) == [
        KeyPoint("end", "The story ends."),
        KeyPoint("whole", "It is a story.", 3),
        KeyPoint("p4", "New.", 1, "whole"),
    ]
    campaign.refresh_from_db()
    assert campaign.revision == revision + 1


def test_faults_are_marked_and_nothing_typed_is_lost(client, document):
    before = points_of(document)
    editor = Editor(client, document).press(
        "save",
        whole={"parent": "start", "text": "Typed <b>here</b>."},
        start={"weight": "nan"},
        end={"text": " ", "weight": "-1", "parent": "nobody"},
    )
    assert {key: sorted(row.errors) for key, row in editor.rows.items()} == {
        "whole": ["parent"],
        "start": ["weight"],
        "end": ["parent", "text", "weight"],
    }
    assert "Typed &lt;b&gt;here" in editor.page.text
    assert points_of(document) == before


@pytest.mark.parametrize("key", ["whole", "", " x", "x\0", "x" * 201])
def test_a_damaged_form_stores_nothing(client, document, key):
    before = points_of(document)
    editor = Editor(client, document).press("save", end={"key": key})
    assert (editor.page.url, points_of(document)) == (editor.url, before)


def test_another_editors_work_is_replaced_only_after_a_warning(client, document):
    mine, theirs = Editor(client, document), Editor(client, document)
    theirs.press("save", whole={"text": "Theirs."})
    assert "Theirs." in mine.press("save", whole={"text": "Mine."}).page.text
    assert points_of(document)[0].text == "Theirs."
    mine.press("save")
    assert points_of(document)[0].text == "Mine."


def test_an_upload_knows_the_tables_by_their_names_or_headings(client, campaign, run_jobs):
    tab = admin_url("campaign_content", campaign.pk)
    assert tab not in client.get(admin_url("campaign_change", campaign.pk)).text
    files = {
        "要点.csv": "文書,要点ID,内容,重み\nd1,a,A point.,2\n",
        "sheet.csv": "document,question,text,options,answer\nd1,q,Why?,Yes|No,No\n",
        "found.csv": "query,doc,rank\nt1,d2,1\n",
    }
    upload = Uploader(client, run_jobs, files, campaign)
    assert upload.roles == {"要点.csv": "keypoints", "sheet.csv": "questions", "found.csv": "runs"}
    assert "Search results" in upload.page.text
    upload.confirm()
    corpus = load_corpus(campaign)
    assert corpus.keypoints == {"d1": [KeyPoint("a", "A point.", 2)]}
    assert corpus.questions["d1"][0].choices == ["Yes", "No"]
    assert corpus.runs == {"default": {"t1": ["d2"]}}
    assert tab in client.get(admin_url("campaign_change", campaign.pk)).text


def test_the_answers_page_puts_each_judge_beside_their_choice(client, campaign):
    study = make_study("questions", campaign, group_size=1)
    judge = Judge(study.participants.first()).show()
    choices = judge.assignment.trial.context["questions"][0]["choices"]
    judge.answer(**{"question-1": choices.index("Endless") + 1, "question-2": 1})
    rows = client.get(admin_url("study_answers", study.pk)).text.split("<dt>")
    (chosen,), (right,) = ([row for row in rows if f">{t}<" in row] for t in ("Endless", "Brief"))
    assert ">P01<" in chosen
    assert "Right answer" not in chosen
    assert ">P01<" not in right
    assert "Right answer" in right
