import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.retrieval import packing
from metrics.retrieval.index import build_index

WORDS = st.lists(st.sampled_from(["a", "b", "c", "d", "𠮷", "e\n"]), max_size=8)
COLLECTIONS = st.dictionaries(st.text("xyz", min_size=1, max_size=3), WORDS, max_size=8)


def index_of(**texts):
    return build_index((key, text.split()) for key, text in texts.items())


def test_a_worked_example():
    # N = 4. "bridge" is in two documents and "toll" in one, so their idf are ln 2 and 2 ln 2.
    index = index_of(one="bridge toll", two="bridge bridge rain", three="rain", four="sun")
    twice = 1 + math.log(2)
    assert index.search(["bridge", "unknown"], 10) == [
        ("two", pytest.approx(twice / math.hypot(twice, 1))),
        ("one", pytest.approx(1 / math.sqrt(5))),
    ]
    assert index.frequencies() == {"bridge": 2, "toll": 1, "rain": 2, "sun": 1}


def test_of_equal_scores_the_later_key_comes_first():
    index = index_of(d9="a", d10="a a a", d2="a", other="b")
    assert [hit.document for hit in index.search(["a"], 10)] == ["d9", "d2", "d10"]
    assert [hit.document for hit in index.search(["a"], 1, among=np.array([1, 2, 3]))] == ["d2"]


def test_a_word_of_every_document_finds_them_at_no_weight():
    assert index_of(x="a", y="a b").search(["a"], 10) == [("y", 0), ("x", 0)]


@given(COLLECTIONS, WORDS)
def test_scores_are_the_cosines_of_the_definition(collection, query):
    held_by = Counter(word for words in collection.values() for word in set(words))

    def vector(words):
        return np.array(
            [
                (1 + math.log(words.count(word))) * math.log(len(collection) / df)
                if word in words
                else 0
                for word, df in held_by.items()
            ]
        )

    def cosine(one, other):
        return one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1)

    expected = {
        key: cosine(vector(query), vector(words))
        for key, words in collection.items()
        if set(words) & set(query)
    }
    hits = build_index(collection.items()).search(query, 100)
    assert dict(hits) == pytest.approx(expected, abs=1e-6)
    assert hits == sorted(hits, key=lambda hit: (hit.score, hit.document), reverse=True)


@given(COLLECTIONS, WORDS)
def test_the_packed_pieces_search_alike(collection, query):
    index = build_index(collection.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packing, "_POSTINGS_IN_A_SHARD", 3)
        shards = list(packing.pack_shards(index))
    postings = {}
    for word in query:
        postings |= packing.unpack_postings(shards[packing.shard_of(word, len(shards))], [word])
    catalog = packing.unpack_catalog(packing.pack_catalog(index.catalog))
    assert catalog.search(query, postings, 5) == index.search(query, 5)
