import math

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from metrics import Background, InputError, Item, score, score_items

BACKGROUND = ["cat dog", "cat fish", "bird", "bird cat"]
CAT, DOG, UNSEEN = math.log(4 / 3), math.log(4), math.log(4)


def cosine(outputs, references, metric="cosine", language="en", **more):
    return score(outputs, references, metric, language=language, **more)


def test_it_is_reported_as_the_mean_and_against_each_reference():
    references = {"free": ["A cat and a zebra"], "parts: 20%": ["Dogs"]}
    scores = cosine(["The cats, the cat and the dog"], references, background=BACKGROUND)
    free = 2 * CAT * CAT / math.hypot(2 * CAT, DOG) / math.hypot(CAT, UNSEEN)
    parts = DOG / math.hypot(2 * CAT, DOG)
    assert {row.metric: row.value for row in scores.by_system()} == pytest.approx(
        {
            "cosine": (free + parts) / 2,
            "cosine:reference=free": free,
            "cosine:reference=parts%3A%2020%25": parts,
        }
    )
    for row in scores.by_system():
        again = cosine(["cat cat dog"], references, row.signature, background=BACKGROUND)
        assert again.by_system() == [row]


TEXT = st.lists(st.sampled_from(["kala", "koira", "kissa", "lintu"]), min_size=1).map(" ".join)


@given(TEXT, TEXT, st.lists(TEXT, min_size=2, max_size=5))
def test_it_equals_scikit_learns_cosine(output, reference, background):
    assume(len({frozenset(each.split()) for each in background}) > 1)
    counts = CountVectorizer().fit_transform([output, reference, *background]).toarray()
    idf = [math.log(len(background) / max(df, 1)) for df in (counts[2:] > 0).sum(axis=0)]
    scores = cosine([output], [reference], language="fi", background=background)
    expected = cosine_similarity(counts[:2] * idf)[0, 1]
    assert scores.value("system", "cosine") == pytest.approx(expected, abs=1e-9)


def test_japanese_words_match_by_lemma():
    scores = cosine(["猫が走った。"], ["猫は走ります"], language="ja", background=["猫", "犬"])
    assert scores.value("system", "cosine") == pytest.approx(1)


def test_ready_frequencies_give_what_their_texts_give():
    ready = Background(4, {"fish": 1, "dog": 1, "cat": 3, "bird": 2})
    assert (
        cosine(["cat dog"], ["cat bird"], background=ready).by_system()
        == cosine(["cat dog"], ["cat bird"], background=[*BACKGROUND, " "]).by_system()
    )


def test_the_background_is_the_sources_and_failing_that_the_references():
    outputs, references, sources = ["cat dog", "fish"], ["cat", "fish dog"], ["dog", "cat dog"]

    def rows(**more):
        return cosine(outputs, references, **more).by_system()

    assert rows(sources=sources) == rows(background=sources) != rows()
    assert rows() == rows(background=references) == rows(sources=sources, source_language="de")


@pytest.mark.parametrize(
    ("background", "cause"),
    [
        (None, "only one document, so every idf is"),
        (["cat dog", "dog cat"], "all have the same words"),
        ([], "no content words"),
        ("cat dog", "must be a list of texts"),
    ],
)
def test_a_background_that_gives_no_weights_is_explained(background, cause):
    with pytest.raises(InputError, match=cause):
        cosine(["cat"], ["cat"], background=background)


def test_impossible_frequencies_are_refused():
    with pytest.raises(InputError, match="between 1 and the number of documents"):
        Background(2, {"cat": 3})


def test_a_zero_vector_scores_0_with_a_warning():
    scores = cosine(["cat", "the"], ["cat dog", "dog"], background=["cat", "cat dog"])
    assert scores.value("system", "cosine") == 0
    assert "in every document of the background. Count: 2" in str(scores.warnings[0])


def test_a_background_in_another_language_is_warned_of():
    text = " ".join(f"word{number}" for number in range(30))
    [warning] = cosine(["word1"], [text], sources=["猫"], background=["猫", "犬"]).warnings
    assert "lacks most of the references' words" in str(warning)


def test_each_references_cosine_is_over_the_items_that_have_it():
    items = [
        Item(1, {"s": "cat"}, {"a": "cat", "b": "dog"}),
        Item(2, {"s": "cat"}, {"b": "cat"}),
    ]
    rows = score_items(items, "cosine", language="en", background=BACKGROUND).by_system()
    assert [(row.value, row.n) for row in rows] == [(0.75, 2), (1, 1), (0.5, 2)]


def test_an_unknown_reference_is_named():
    with pytest.raises(InputError, match=r"No reference is called “fre”\. Did you mean “free”"):
        cosine(["cat"], {"free": ["cat"]}, "cosine:reference=fre", background=BACKGROUND)
