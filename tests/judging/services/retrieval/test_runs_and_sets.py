import pytest
from django.core.management import CommandError

from judging.models import Campaign
from judging.services.campaigns.corpus import load_corpus
from judging.services.retrieval import pool
from tests.collection import GRADES, make_collection


def revision(campaign):
    return Campaign.objects.get(pk=campaign.pk).revision


def test_pooling_stores_each_topics_best_and_says_where_there_are_few(campaign, hantei):
    other = make_collection("other")
    campaign.topics.create(key="t3", title="Zebras", position=3)
    said = hantei("pool", "town").err
    assert load_corpus(campaign).runs == {"default": {"t1": ["d1", "d2"], "t2": ["d3", "d4"]}}
    assert "Fewer than 300 documents share a word with these topics: “t1” and “t2”" in said
    assert "no document for these topics: “t3”" in said
    assert (revision(campaign), load_corpus(other).runs) == (1, {})
    assert hantei("export_run", "town").out.startswith(
        "t1 Q0 d1 1 2 default\nt1 Q0 d2 2 1 default\n"
    )


def test_a_run_is_replaced_only_when_asked_and_the_same_again_changes_nothing(campaign, hantei):
    pool(campaign)
    hantei("pool", "town")
    with pytest.raises(CommandError, match="exists already"):
        hantei("pool", "town", "--depth", 1)
    assert revision(campaign) == 1
    hantei("pool", "town", "--depth", 1, "--run", "top")
    assert len(load_corpus(campaign).runs["default"]["t1"]) == 2
    hantei("pool", "town", "--depth", 1, "--replace")
    top = {"t1": ["d1"], "t2": ["d3"]}
    assert (load_corpus(campaign).runs, revision(campaign)) == ({"default": top, "top": top}, 3)


def test_a_run_from_elsewhere_must_fit_the_campaign(campaign, hantei, tmp_path):
    path = tmp_path / "bm25"
    path.write_text("t1 Q0 gone 1 9 x\nt1 Q0 d4 2 8 x\nt1 Q0 d1 3 7 x\nt9 Q0 d1 1 1 x\n")
    with pytest.raises(CommandError, match=r"(?s)no topic “t9”.*no document “gone”"):
        hantei("pool", "town", "--run-file", path)
    assert not load_corpus(campaign).runs
    said = hantei("pool", "town", "--run-file", path, "--skip-unknown", "--depth", 1).err
    assert load_corpus(campaign).runs == {"default": {"t1": ["d4"]}}
    assert "lacks their topic or document: 2." in said
    assert not campaign.search_indexes.exists()

    path.write_text("1 Q0 d1 1 9 x\n")
    with pytest.raises(CommandError, match="No row fits"):
        hantei("pool", "town", "--run-file", path, "--skip-unknown", "--replace")


def test_grades_go_out_and_come_back_and_are_not_overwritten_unasked(campaign, hantei, tmp_path):
    path = tmp_path / "qrels"
    path.write_text(hantei("export_qrels", "town").out)
    assert path.read_text() == "t1 0 d1 2\nt1 0 d2 1\nt1 0 d3 0\nt2 0 d3 2\nt2 0 d4 2\n"
    hantei("import_qrels", "town", path, "--set", "copy")
    path.write_text("t2 0 d1 1\n")
    with pytest.raises(CommandError, match="exists already"):
        hantei("import_qrels", "town", path)
    assert load_corpus(campaign).grades == {"default": GRADES, "copy": GRADES}
    hantei("import_qrels", "town", path, "--set", "copy", "--replace", "--a-from", 1)
    assert load_corpus(campaign).grades == {"default": GRADES, "copy": {"t2": {"d1": "A"}}}
    assert revision(campaign) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pool", "town", "--depth", 0], "from 1 to 10000"),
        (["pool", "town", "--run", " "], "needs a name"),
        (["pool", "town", "--run-file", "absent"], "cannot be read"),
        (["export_run", "town"], "No run is called “default”"),
        (["export_qrels", "town", "--set", "defualt"], "Did you mean “default”"),
    ],
)
def test_bad_requests_name_their_cause(campaign, hantei, arguments, message):
    with pytest.raises(CommandError, match=message):
        hantei(*arguments)
