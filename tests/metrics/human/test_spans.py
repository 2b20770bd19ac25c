import json
import random
from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats.spans import Span
from metrics.human import analyze
from metrics.human.error_spans import overlap

OMISSION = (None, None, "major", "Accuracy/Omission")


def table(*answers):
    rows = [
        (judge, system, document, score, json.dumps([Span(*each)._asdict() for each in spans]))
        for judge, system, document, score, *spans in answers
    ]
    columns = ["participant", "system", "document", "value", "spans"]
    return pd.DataFrame(rows, columns=columns).assign(criterion="score")


WORKED = table(
    ("p", "a", "1", 60, (0, 4, "major", "Accuracy/Addition"), (6, 8, "minor", "Style")),
    ("q", "a", "1", 80, (2, 4, "minor", "Style")),
    ("p", "a", "2", 100),
    ("p", "b", "1", 30, OMISSION),
    ("q", "b", "2", 50, OMISSION, (0, 1, "major", "Style")),
)


def test_a_worked_example():
    analysis = analyze(WORKED, "spans")
    results = analysis.results[["system", "criterion", "mean", "weighted_errors", "n"]]
    assert results.values.tolist() == [["a", "score", 85, 1.75, 3], ["b", "score", 40, 7.5, 2]]
    assert analysis.details["errors_by_severity"].iloc[:, 1:8].values.tolist() == [
        ["a", 3, 2, 1, 0, 1.75, 0.5],
        ["b", 2, 0, 3, 2, 7.5, 0],
    ]
    assert analysis.details["errors_by_category"].iloc[:, 1:7].values.tolist() == [
        ["Accuracy", "a", 0, 1, 0, 1.25],
        ["Accuracy", "b", 0, 2, 2, 5],
        ["Style", "a", 2, 0, 0, 0.5],
        ["Style", "b", 0, 1, 0, 2.5],
    ]
    # One judge marked 6 characters and the other 2, of which they share 2.
    assert analysis.agreement.set_index("statistic").value["span_overlap_f1"] == 2 * 2 / (6 + 2)


def test_no_table_depends_on_the_order_of_rows():
    backwards = analyze(WORKED[::-1], "spans").tables()
    assert all(
        backwards[name].equals(own) for name, own in analyze(WORKED, "spans").tables().items()
    )


def test_segments_of_one_parent_are_one_document():
    chance = random.Random(1)
    wholes = pd.DataFrame(
        [
            ("p", system, f"doc{n}", chance.randrange(40, 70), chance.randrange(20) + 30 * worse)
            for worse, system in enumerate("ab")
            for n in range(12)
        ],
        columns=["participant", "system", "document", "value", "weighted_errors"],
    ).assign(criterion="score")
    segments = pd.concat(
        wholes.assign(parent=wholes.document, document=wholes.document + part) for part in "xyz"
    )
    whole, split = (analyze(each, "spans").comparisons for each in (wholes, segments))
    errors = split.set_index("measure").loc["weighted_errors"]
    assert (errors.better, errors.df) == ("a", 11)
    plain = whole.measure != "mean_z"
    assert split.se[plain].tolist() == pytest.approx(whole.se[plain].tolist())


def test_other_severities_and_missing_lists_are_explained():
    answers = table(("p", "a", "1", 1, (0, 1, "Critical"), (1, 2, "neutral")), ("p", "a", "2", 2))
    analysis = analyze(answers.assign(spans=[answers.spans[0], ""]), "spans")
    assert analysis.results.weighted_errors.tolist() == [5]
    for words in ("Critical errors count as major: 1", "“neutral”", "1 answer has no list"):
        assert any(words in note for note in analysis.notes)


def test_an_empty_table_and_one_without_a_single_error():
    assert "weighted_errors" in analyze(table(), "spans").results
    clean = analyze(table(("p", "a", "1", 90), ("q", "a", "1", 95)), "spans")
    assert clean.details["errors_by_severity"].error_free.tolist() == [1]
    assert clean.details["spans"].empty


@pytest.mark.parametrize(
    "cell", ["3", "[3]", '[{"start": 2, "end": 2}]', '[{"start": 1}]', "[" * 9999]
)
def test_a_wrong_list_of_spans_is_named(cell):
    with pytest.raises(InputError, match="row 2, column spans"):
        analyze(WORKED.head(1).assign(spans=cell), "spans")


RANGES = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8)), max_size=4)


@given(st.lists(RANGES, min_size=2, max_size=4))
def test_overlap_is_that_of_sets_of_characters(judges):
    sets = [{at for start, size in own for at in range(start, start + size)} for own in judges]
    spans = [[Span(*OMISSION), *(Span(a, a + size, "minor") for a, size in own)] for own in judges]
    pairs = list(combinations(sets, 2))
    assert overlap(spans) == (
        sum(len(a & b) for a, b in pairs),
        sum(len(a) + len(b) for a, b in pairs),
    )
