import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance

from metrics.text import get_language
from metrics.text.edits import changes, count_edits

texts = st.text("ab 𠮷猫.", max_size=12)


@pytest.mark.parametrize(
    ("before", "after", "counts", "rate"),
    [
        ("kitten", "sitting", (1, 0, 2, 6), 0.5),
        ("𠮷野家へ行く", "吉野家へ行", (0, 1, 1, 6), 1 / 3),
        ("cafe\u0301\nau lait", "caf\u00e9au lait", (0, 0, 0, 11), 0),
        ("", "New", (3, 0, 0, 0), 1),
        ("", "", (0, 0, 0, 0), 0),
        ("a", "abcd", (3, 0, 0, 1), 3),
    ],
)
def test_edits_in_characters(before, after, counts, rate):
    edits = count_edits(before, after)
    assert (edits, edits.rate) == (counts, rate)


def test_edits_in_words():
    edits = count_edits("The cat sat  down.", "The big cats sat down", get_language("en"))
    assert edits == (1, 1, 1, 5)


@given(texts, texts)
def test_the_edits_are_the_fewest_and_the_stretches_hold_both_texts(before, after):
    edits = count_edits(before, after)
    assert sum(edits[:3]) == edit_distance(before, after)
    assert edits.insertions - edits.deletions == len(after) - len(before)
    stretches = list(changes(before, after))
    assert "".join(old for old, _new in stretches) == before
    assert "".join(new for _old, new in stretches) == after
