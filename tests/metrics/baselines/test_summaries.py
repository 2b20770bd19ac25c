from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.baselines import METHODS, summarize
from metrics.errors import InputError
from metrics.text import UNITS, Passage, get_language

# cat 4, dog 2, others 1: the sentences score 2, 7, 3, 13, and have 10, 16, 10, 17 characters.
PETS = "Birds fly. Cats chase dogs.\nDogs bark. Cats love cat-cat"


def run(method, text, unit="sentence", limit=1, *, code="en", headline="", **options):
    language = get_language(code)
    source = Passage(text, language.sentence_spans(text), headline)
    return summarize(method, source, language, unit=unit, limit=limit, **options)


def ranking(text, **options):
    """The sentence numbers in the order in which Edmundson's method takes them."""
    order = []
    for limit in range(1, 9):
        taken = run("edmundson", text, limit=limit, **options).sentence_numbers
        order += [number for number in taken if number not in order]
    return order


@pytest.mark.parametrize(
    ("method", "unit", "limit", "text", "numbers"),
    [
        ("lead", "sentence", 2, "Birds fly. Cats chase dogs.", [1, 2]),
        ("lead", "character", 15, "Birds fly. Cats", [1, 2]),
        ("lead", "sentence", 9, PETS, [1, 2, 3, 4]),
        ("tf", "sentence", 2, "Cats chase dogs.\nCats love cat-cat", [2, 4]),
        ("tf", "character", 17, "Cats love cat-cat", [4]),
        ("tf", "character", 20, "Cats chase dogs.\nCats", [2, 4]),
        ("tf", "character", 999, PETS, [1, 2, 3, 4]),
    ],
)
def test_lead_and_tf(method, unit, limit, text, numbers):
    summary = run(method, PETS, unit, limit, headline="Birds, birds, birds fly")
    assert (summary.passage.text, summary.sentence_numbers) == (text, numbers)
    assert summary.passage.title == ""


def test_tf_counts_a_repeated_word_each_time():
    # 2 + 2 against 1 + 1 + 1.
    assert run("tf", "Red green blue. Rain, rain.").sentence_numbers == [2]


def test_a_tie_goes_to_the_earlier_sentence():
    assert run("tf", "Hail. Rain fell. Snow lay. Wind blew.", limit=2).sentence_numbers == [2, 3]


def test_a_sentence_that_the_cut_removes_is_not_listed():
    summary = run("tf", "Extraordinarily unremarkable. Rain, rain.", "character", 15)
    assert (summary.passage.text, summary.sentence_numbers) == ("Extraordinarily", [1])


@pytest.mark.parametrize(
    ("code", "text", "best"),
    [
        ("ja", "それはそうだがね。猫が走る。猫は走った犬を見た。", "猫は走った犬を見た。"),
        ("zh-Hant", "但是他們也都在這裡。經濟發展。經濟發展帶來問題。", "經濟發展帶來問題。"),
    ],
)
def test_tf_counts_content_words_only(code, text, best):
    assert run("tf", text, code=code).passage.text == best


def test_full_is_the_headline_and_the_whole_text_whatever_the_limit():
    summary = run("full", "\u3000雨だ。風だ。", code="ja", headline="荒天！各地で")
    assert summary.passage.text == "荒天！各地で\n\u3000雨だ。風だ。"
    assert summary.passage.sentences == ["荒天！各地で", "雨だ。", "風だ。"]
    assert summary.sentence_numbers == [1, 2]
    assert run("full", "Rain.", None, None).passage == Passage("Rain.", [(0, 5)])


def test_random_draws_the_same_everywhere():
    # Worked out with sha256sum.
    summary = run("random", "One. Two. Three. Four. Five. Six.", limit=3, seed=7)
    assert summary.sentence_numbers == [1, 4, 5]


@pytest.mark.parametrize("varied", ["text", "seed"])
def test_random_draws_evenly_over_documents_and_seeds(varied):
    taken = Counter()
    for each in range(400):
        name, seed = (each, 1) if varied == "text" else (0, each)
        taken.update(run("random", f"Text {name}\nTwo\nThree\nFour", seed=seed).sentence_numbers)
    # Four standard deviations either side of 100.
    assert all(65 < taken[number] < 135 for number in (1, 2, 3, 4))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "For example, it rained. It blew. In conclusion, it is important. The MAIN road."),
        ("ja", "例えば雨だ。風だ。つまり備えが重要だ。原因が分かった。"),
        ("zh", "例如下雨。刮风了。总之，准备很重要。他们宣布停课。"),
        ("zh-TW", "舉例來說，下雨。颳風了。總之，準備很關鍵。他們強調停課。"),
    ],
)
def test_the_cue_method_has_built_in_lists(code, text):
    assert ranking(text, code=code, cue=1) == [3, 4, 2, 1]


def test_cues_are_whole_words_and_the_longest_wins():
    text = "It is not  vital. It is revitalized. It is Vital. It is a vitality test."
    assert ranking(text, cue=1, bonus_words=["vital"], stigma_words=["not vital"]) == [3, 2, 4, 1]


def test_a_list_replaces_its_own_built_in_one_and_overrules_the_other():
    text = "Maybe so. It rained. It is important. Perhaps (c++) so."
    assert ranking(text, cue=1, bonus_words=["perhaps", "c++"]) == [4, 2, 3, 1]
    assert ranking(text, cue=1, stigma_words=[]) == [3, 1, 2, 4]


def test_the_cue_method_alone_needs_cues():
    text = "Es regnet. Das ist wichtig."
    with pytest.raises(InputError, match="no cues for the language “de”"):
        ranking(text, code="de", cue=1)
    assert ranking(text, code="de", cue=1, bonus_words=["wichtig"]) == [2, 1]
    assert ranking(text, code="de", headline="Wichtig") == [2, 1]


def test_the_key_method_counts_repeated_words_only():
    assert ranking("Red green blue pink grey. Rain fell. Rain, rain.", key=1) == [3, 2, 1]


def test_the_title_method_counts_words_of_the_headline():
    assert ranking(PETS, headline="The dog barked", title=1) == [3, 2, 1, 4]


def test_the_location_method_favours_the_ends_of_text_and_paragraph():
    # 1 + 1, 1/2 + 1/2, 1/3 + 1, then the same backwards.
    assert ranking("One. Two. Three.\n\nFour. Five. Six.", location=1) == [1, 6, 3, 4, 2, 5]


@pytest.mark.parametrize(
    ("weights", "order"),
    [
        # Scaled, key is 0, 1/2, 1/6, 1; title is 0, 1/2, 1, 0; location is 1, 0, 0, 1.
        ({"key": 1, "title": 1}, [3, 2, 4, 1]),
        ({"key": 3, "title": 1}, [4, 2, 3, 1]),
        ({}, [4, 3, 1, 2]),
        # The first and third tie at 0.15, which sums of floats would miss.
        ({"key": 0.3, "title": 0.1, "location": 0.15}, [4, 2, 1, 3]),
    ],
)
def test_scores_are_scaled_before_they_are_weighted(weights, order):
    assert ranking(PETS, headline="The dog barked", **weights) == order


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].takes_limit])
@given(st.text("猫犬が走る。「」！\n a😀"), st.sampled_from(UNITS), st.integers(1, 12))
def test_a_summary_fits_its_limit_and_comes_from_its_source_in_order(method, text, unit, limit):
    sentences = run("full", text, code="ja").passage.sentences
    summary = run(method, text, unit, limit, code="ja", headline="猫")
    assert summary.passage.size(unit) <= limit
    assert summary.sentence_numbers == sorted(set(summary.sentence_numbers))
    for number, kept in zip(summary.sentence_numbers, summary.passage.sentences, strict=True):
        assert sentences[number - 1].startswith(kept)
    if unit == "sentence":
        assert len(summary.sentence_numbers) == min(limit, len(sentences))
