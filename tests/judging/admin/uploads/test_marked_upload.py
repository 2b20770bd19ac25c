import pytest

from judging.models import Campaign, Document, Qrel, System, Topic
from tests import marked
from tests.uploading import Uploader, zipped


@pytest.fixture
def upload(admin_client, run_jobs):
    return lambda files: Uploader(admin_client, run_jobs, files)


def test_wmts_xml_is_imported_as_it_is(upload):
    files = {
        "test.xml": marked.wmt_xml(src=marked.SOURCES, ref=marked.REFERENCE),
        "hyp.xml": marked.wmt_xml(src=marked.SOURCES, hyp=marked.OUTPUT),
    }
    review = upload(files).choose(key="wmt")
    assert "taken from the files: de → en" in review.page.text
    review.confirm()
    assert list(Campaign.objects.values_list("source_language", "language")) == [("de", "en")]
    assert list(Document.objects.values_list("key", flat=True)) == marked.KEYS
    assert dict(System.objects.values_list("key", "is_reference")) == {"refA": True, "Mine": False}


@pytest.mark.slow
def test_grades_that_count_topics_are_lined_up_by_a_menu(upload):
    files = {
        "c/docs/nw": marked.TREC_DOCUMENTS,
        "c/topics": marked.TREC_TOPICS,
        "c/qrels.txt": "1 0 NW-1 1\n2 0 NW-2 0\n",
    }
    review = upload({"c.zip": zipped(files)}).choose(language="en")
    assert "do not line up" in review.page.text
    assert "--topics-by" not in review.page.text
    review.choose(topics_by="order", a_from=1).confirm()
    assert Topic.objects.count() == 2
    assert dict(Qrel.objects.values_list("topic__key", "grade")) == {"051": "A", "053": "C"}
