import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.retrieval.selection import select_texts


def select(letters, **rule):
    """Texts are named by their rank. A dash is a text with no grade."""
    ranked = [str(rank) for rank in range(1, len(letters) + 1)]
    grades = {key: grade for key, grade in zip(ranked, letters, strict=True) if grade != "-"}
    return select_texts(ranked, grades, **rule)


@pytest.mark.parametrize(
    ("letters", "ranks", "short", "examined", "missing"),
    [
        # The manual's example: both A texts of the last batch come in, though one would do.
        ("CACBCCCAA", "12389", 0, 9, 0),
        ("AACCCAAAA", "12345", 0, 5, 0),
        ("CACBCACAA", "12346", 0, 7, 0),
        # The lowest text that is not A goes, even where it is a B or has an A below it.
        ("CCCBAAC", "12356", 0, 7, 0),
        ("-----C-A", "12348", 1, 8, 0),
        ("CAB", "123", 1, 3, 2),
        ("", "", 2, 0, 5),
    ],
)
def test_the_rule(letters, ranks, short, examined, missing):
    selection = select(letters, size=5, batch=2, share=0.4)
    assert selection.documents == list(ranks)
    assert (selection.short, selection.examined, selection.missing) == (short, examined, missing)


def test_a_share_is_not_rounded_up_by_floats():
    assert select("A" * 7 + "C" * 43 + "A", share=0.14).examined == 50


def test_an_a_text_is_never_swapped_out():
    assert select("CCAAA", size=2, batch=3, share=1).documents == ["3", "4"]


@pytest.mark.parametrize(
    "rule", [{"size": 0}, {"batch": 0}, {"share": 20}, {"share": -1}, {"share": float("nan")}]
)
def test_an_impossible_rule_is_refused(rule):
    with pytest.raises(InputError):
        select("ABC", **rule)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ABC-", max_size=40), st.integers(1, 12), st.integers(1, 6))
def test_a_topic_falls_short_only_where_the_pool_does(letters, size, batch):
    selection = select(letters, size=size, batch=batch, share=0.5)
    ranks = [int(each) for each in selection.documents]
    assert ranks == sorted(set(ranks))
    assert len(ranks) == min(size, len(letters))
    assert selection.short == max(0, (size + 1) // 2 - letters.count("A"))
    assert all(letters[rank - 1] == "A" for rank in ranks if rank > size)
