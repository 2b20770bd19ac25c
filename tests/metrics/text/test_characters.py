import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.text import length, unify_line_ends
from metrics.text.characters import normalize, pieces


def test_only_line_ends_are_unified():
    # U+FA19 is a kanji in names that NFC would replace.
    text = "\u3000\ufa19ｶﾞ\r\n二\r三\n四\u2028五\x85"
    assert unify_line_ends(text) == "\u3000\ufa19ｶﾞ\n二\n三\n四\u2028五\x85"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", 0),
        ("a b", 3),
        ("\u3000𠮷野家。\n\n次\r\n", 6),
        ("か\u3099e\u0301", 2),
        ("ｶﾞ", 2),
        ("e\n\u0301", 2),
        ("👨\u200d👩\u200d👧", 5),
        ("\u1112\u1161\u11ab", 1),
        # NFC takes this Bengali letter apart.
        ("\u09df", 2),
    ],
)
def test_length_counts_nfc_code_points_without_line_breaks(text, expected):
    assert length(text) == expected


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_long_texts_are_normalized_as_short_ones_are(form):
    text = "か\u3099ｶﾞe\u0301\u0323 " * 2000
    assert normalize(form, text) == unicodedata.normalize(form, text)


def test_an_endless_pile_of_marks_is_counted():
    assert length("\u0301\u0323" * 100_000) == 200_000


@given(st.text("あa 。、\n"), st.integers(1, 9))
def test_pieces_are_bounded_and_lose_nothing(text, size):
    parts = list(pieces(text, size))
    assert "".join(parts) == text
    assert max(map(len, parts)) <= size


def test_pieces_end_at_a_full_stop_sooner_than_at_a_comma():
    assert list(pieces("一。二、三四、五六七八九十", 5)) == [
        "一。",
        "二、三四、",
        "五六七八九",
        "十",
    ]
