import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.text import Passage, get_language
from metrics.text.parts import join_parts, tidy_parts, word_gap

ENGLISH = "The mayor, who is new, spoke. It rained.\nNobody came to hear it."


@pytest.mark.parametrize(
    ("code", "text", "parts", "summary"),
    [
        ("en", ENGLISH, ["The mayor", "spoke."], "The mayor spoke."),
        ("en", ENGLISH, ["It rained.", "Nobody came", "."], "It rained.\nNobody came."),
        ("en", ENGLISH, ["The mayor", "came"], "The mayor came"),
        ("ja", "市長は昨日、話した。雨だった。", ["市長は", "話した。"], "市長は話した。"),
    ],
)
def test_parts_are_joined_as_the_language_joins_words(code, text, parts, summary):
    source = Passage(text, get_language(code).sentence_spans(text))
    spans = [(text.rindex(part), text.rindex(part) + len(part)) for part in parts]
    assert join_parts(source, spans, word_gap(code)) == summary


@given(st.lists(st.tuples(st.integers(0, len(ENGLISH)), st.integers(0, len(ENGLISH)))))
def test_tidy_parts_keep_every_marked_letter_once(spans):
    def letters(parts):
        return [at for start, end in parts for at in range(start, end) if ENGLISH[at].strip()]

    assert letters(tidy_parts(ENGLISH, spans)) == sorted(set(letters(spans)))


def test_a_part_leaves_out_the_lines_that_name_speakers():
    chat = "⟦user⟧\nName a prime.\n\n⟦assistant⟧\nSeven is."
    assert [chat[start:end] for start, end in tidy_parts(chat, [(3, 39)])] == [
        "Name a prime.",
        "Seven",
    ]
