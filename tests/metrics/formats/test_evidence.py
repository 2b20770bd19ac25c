import pytest
from django import forms

from judging.protocols.quoting import evidence_as_typed, sent_evidence, typed_evidence
from metrics.errors import InputError
from metrics.formats.evidence import Excerpt, parse_evidence
from metrics.text.line_ends import LineEnds, find_line_ends

SOURCE = "𠮷田 won.\nThe cat sat. The cat left. Room #2 is free."


def test_passages_are_put_in_order_and_kept_once():
    listed = [{"start": 8, "end": 11}, {"start": 0, "end": 2}, {"start": 8, "end": 11}]
    assert sent_evidence(listed, SOURCE) == (Excerpt(0, 2, "𠮷田"), Excerpt(8, 11, "The"))


def test_a_passage_across_turns_is_one_for_each_turn():
    chat = "⟦user⟧\nName a prime.\n\n⟦assistant⟧\nSeven is."
    found = sent_evidence([{"start": 14, "end": 39}, {"start": 0, "end": 7}], chat)
    assert found == (Excerpt(14, 20, "prime."), Excerpt(34, 39, "Seven"))


@pytest.mark.parametrize("listed", ["words", [3], [{"start": 2, "end": 2}], [{"start": True}]])
def test_anything_but_a_list_of_passages_is_refused(listed):
    with pytest.raises(InputError):
        parse_evidence(listed)


@pytest.mark.parametrize(
    "listed",
    [
        [{"start": 0, "end": 3, "text": "𠮷田"}],
        [{"start": 0, "end": 500}],
        [{"start": n, "end": n + 1} for n in range(11)],
    ],
)
def test_passages_that_do_not_fit_the_source_are_refused(listed):
    with pytest.raises(forms.ValidationError):
        sent_evidence(listed, SOURCE)


def test_typed_passages_are_found_and_typed_back():
    typed = "won. The || The cat #2 || Room #2"
    found = typed_evidence(typed, SOURCE)
    assert [each[:2] for each in found] == [(3, 11), (21, 28), (35, 42)]
    assert evidence_as_typed(found, SOURCE) == typed
    with pytest.raises(forms.ValidationError, match="occurs 2 times"):
        typed_evidence("The cat", SOURCE)


def test_a_passage_is_moved_into_a_source_with_windows_line_ends():
    ends = LineEnds(find_line_ends("a\r\nb\r\nc"))
    assert Excerpt(2, 5, "b\nc").in_given_text(ends) == Excerpt(3, 7, "b\r\nc")
