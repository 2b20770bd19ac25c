import pytest
from django.db.models import F

from judging.corpus import KeyPoint
from judging.models import Campaign
from judging.models.retrieval import IndexPiece, SearchIndex
from judging.services.campaigns.deleting import delete_campaign
from judging.services.campaigns.keypoints import replace_points
from judging.services.importing import import_campaign
from judging.services.retrieval import current_index, index_at_hand, indexing, pool
from judging.services.scores import score_campaign
from metrics.automatic.background import Background
from metrics.errors import InputError
from metrics.retrieval import packing
from tests.collection import DOCUMENTS, add_outputs
from tests.factories import make_campaign


def found(campaign, query):
    return [hit.document for hit in current_index(campaign).search(query, 10)]


def revise(campaign, **changes):
    Campaign.objects.filter(pk=campaign.pk).update(revision=F("revision") + 1, **changes)


def test_headlines_are_searched_but_left_out_of_the_background(campaign, monkeypatch):
    monkeypatch.setattr(packing, "_POSTINGS_IN_A_SHARD", 2)
    monkeypatch.setattr(indexing, "_DOCUMENTS_AT_ONCE", 3)
    assert found(campaign, "BRIDGES") == ["d1", "d2"]
    assert found(campaign, "drought") == ["d3"]
    assert found(campaign, "the of") == found(campaign, "zebra") == []
    texts = [text for _title, text in DOCUMENTS.values()]
    assert current_index(campaign).background() == Background.from_texts(texts, "en")


@pytest.mark.parametrize(
    ("language", "texts", "query"),
    [
        ("ja", ["雨が降った。", "ﾊﾞｽが橋を渡った。"], "バスで渡る"),
        ("zh", ["昨天下雨了。", "這座橋樑重新開通。"], "桥梁"),
    ],
)
def test_the_documents_language_finds_the_words(db, language, texts, query):
    campaign = Campaign.objects.create(key="c", language="en", source_language=language)
    for number, text in enumerate(texts):
        campaign.documents.create(key=f"d{number}", text=text, position=number)
    assert found(campaign, query) == ["d1"]


def test_it_is_built_again_only_when_the_documents_or_their_words_change(campaign):
    assert index_at_hand(campaign) is None
    stages = []
    first = current_index(campaign, lambda *report: stages.append(report))
    assert ("Indexing the documents", 3, 4) in stages
    revise(campaign)
    assert index_at_hand(campaign).row == first.row

    campaign.documents.filter(key="d4").update(title="Zebras")
    revise(campaign)
    assert index_at_hand(campaign) is None
    assert found(campaign, "zebra") == ["d4"]
    assert SearchIndex.objects.get() != first.row
    with pytest.raises(InputError, match="changed during the search"):
        first.search("bridge", 10)

    revise(campaign, language="de")
    assert found(campaign, "zebra") == []


def test_only_a_change_of_documents_makes_the_next_search_read_them(
    campaign, django_assert_num_queries, tmp_path
):
    def imported(name, content):
        (tmp_path / name).write_text(content)
        import_campaign(tmp_path / name, campaign.key, update=True)

    revise(campaign, source_language="en")
    # The first import also stores the documents' sentences.
    imported("topics.csv", "topic,title\nt9,Bridges\n")
    pool(campaign)
    imported("qrels.csv", "topic,document,grade\nt9,d1,A\n")
    replace_points(campaign.documents.first(), [KeyPoint("p1", "A point.")])
    # The campaign, the index's row, its catalog and one shard.
    with django_assert_num_queries(4):
        assert found(campaign, "bridge") == ["d1", "d2"]
    imported("documents.csv", "document,text\nd4,Zebras.\n")
    assert found(campaign, "zebra") == ["d4"]


def test_a_build_that_was_cut_off_is_never_read_and_is_cleared_away(campaign, monkeypatch):
    monkeypatch.setattr(packing, "_POSTINGS_IN_A_SHARD", 2)

    def cut_off(stage, done, total):
        if IndexPiece.objects.exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        current_index(campaign, cut_off)
    assert index_at_hand(campaign) is None
    assert found(campaign, "bridge") == ["d1", "d2"]
    assert IndexPiece.objects.count() == SearchIndex.objects.get().shards + 2
    delete_campaign(campaign)
    assert not IndexPiece.objects.exists()


def test_an_import_during_the_build_is_not_missed(campaign):
    def import_once(stage, done, total):
        if campaign.documents.filter(key="d1").exclude(text="Zebras.").update(text="Zebras."):
            revise(campaign)

    assert [hit.document for hit in current_index(campaign, import_once).search("zebra", 9)] == [
        "d1"
    ]


def test_cosine_takes_a_backgrounds_frequencies_from_its_index(campaign):
    scored = make_campaign(documents=1, systems=(), background=campaign)
    add_outputs(scored, "reference", {"d1": "bridge valley"})
    add_outputs(scored, "system", {"d1": "bridge"})
    scored.systems.filter(key="reference").update(is_reference=True)

    def score():
        stages = set()
        [row] = score_campaign(scored, ["cosine"], lambda stage, *_: stages.add(stage)).systems
        return row["value"], "Indexing the documents" in stages

    # Of four texts, two have "bridge" and one "valley": weights of ln 2 and 2 ln 2.
    assert score() == (pytest.approx(5**-0.5), True)
    pool(campaign)
    assert score() == (pytest.approx(5**-0.5), False)
    campaign.documents.filter(key="d3").update(text="The valley.")
    revise(campaign)
    assert score() == (pytest.approx(2**-0.5), True)
