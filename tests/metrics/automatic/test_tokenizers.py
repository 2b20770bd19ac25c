import sys

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem import PorterStemmer

from metrics.automatic.porter import stem
from metrics.automatic.tokenizers import Tokenizer


def tokens(scheme, text):
    tokenizer = Tokenizer(scheme)
    return [t for piece in tokenizer.pieces(text, str.split) for t in tokenizer.split_piece(piece)]


@pytest.mark.parametrize("scheme", ["13a", "zh", "intl"])
def test_each_character_is_parted_as_sacrebleu_parts_it(scheme):
    points = [
        *range(0x5000),
        *range(0x9F00, 0xA100),
        *range(0xF800, 0x10100),
        0x20BB7,
        sys.maxunicode,
    ]
    text = "x".join(map(chr, points))
    assert tokens(scheme, text) == sacrebleu.BLEU(tokenize=scheme).tokenizer(text).split()


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["13a", "zh", "intl"])
@settings(max_examples=200)
@given(st.text(".,-1a 中$\n", max_size=10))
def test_stops_and_digits_are_parted_as_sacrebleu_parts_them(scheme, text):
    expected = sacrebleu.BLEU(tokenize=scheme).tokenizer(text.rstrip())
    assert tokens(scheme, text) == expected.split()


def test_stems_equal_nltks():
    starts = "d sk t ag ow hop geo fil fall siz happ enjo rel conform gener sy yy adopt troubl"
    endings = """
        s ss sses ies ied eed ed ing y e ll at bl iz ational tional enci anci izer bli alli entli
        eli ousli ization ation ator alism iveness fulness ousness aliti iviti biliti fulli logi
        icate ative alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent ion
        sion ou ism ate iti ous ive ize ly ping
    """
    last = ["", "s", "ed", "ing", "ly", "y"]
    words = [a + b + c for a in starts.split() for b in endings.split() for c in last]
    words += ["skies", "dying", "news", "innings", "outing", "proceed", "howe", "1990s"]
    nltk = PorterStemmer()
    assert [word for word in words if len(word) > 2 and stem(word) != nltk.stem(word)] == []
