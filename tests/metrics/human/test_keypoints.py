import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metrics.errors import InputError
from metrics.human import analyze

COLUMNS = ["participant", "system", "document", "sentences", "point", "weight", "level", "value"]
# Each point's weight and level.
TREES = {"d1": {"a": (3, 1), "b": (2, 2), "c": (1, 3)}, "d2": {"a": (1, 1), "b": (1, 1)}}


def table(*markings):
    return pd.DataFrame(
        (judge, system, document, sentences, point, *TREES[document][point], mark)
        for judge, system, document, sentences, marks in markings
        for point, mark in zip(TREES[document], marks, strict=False)
    ).set_axis(COLUMNS, axis=1)


def test_a_worked_example():
    analysis = analyze(
        table(
            ("p", "s", "d1", 2, [1, 0.5, 0]),
            ("q", "s", "d1", 2, [1, 1, 1]),
            ("p", "s", "d2", 0, [0.5, 0]),
            ("q", "s", "d2", 0, [1]),
        ),
        "keypoints",
    )
    row = analysis.results.iloc[0]
    # d1 has 4/6 and 1, so 5/6. d2 has 1/4, since q did not mark all its points.
    assert row.coverage == pytest.approx((5 / 6 + 1 / 4) / 2)
    assert row.coverage_per_sentence == pytest.approx((5 / 12 + 1 / 4) / 2)
    assert [row[f"coverage_level_{n}"] for n in (1, 2, 3)] == [0.625, 0.75, 0.5]
    assert (row.n, analysis.facts["incomplete_markings"]) == (8, 1)
    assert any("Level 2 rests on the 1 of 2 documents" in note for note in analysis.notes)


def test_one_judges_comparison_is_a_paired_t_test_over_documents():
    marks = np.random.default_rng(1).integers(0, 3, (2, 60, 30)) / 2
    system, document, point = np.indices(marks.shape).reshape(3, -1)
    answers = pd.DataFrame({"system": system, "document": document, "point": point})
    analysis = analyze(answers.assign(participant="p", value=marks.ravel()), "keypoints")
    assert [measure.key for measure in analysis.measures] == ["coverage"]
    expected = stats.ttest_rel(*marks.mean(axis=2))
    assert analysis.comparisons["p"].item() == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(
    ("column", "value"),
    [("value", 2), ("weight", 0), ("weight", 5), ("level", 6), ("sentences", 9), ("point", "")],
)
def test_a_wrong_cell_is_named(column, value):
    answers = table(("p", "s", "d1", 2, [1, 0.5, 0]), ("q", "s", "d1", 2, [1, 1, 1]))
    answers.loc[4, column] = value
    with pytest.raises(InputError) as raised:
        analyze(answers, "keypoints")
    assert {(each.row, each.column) for each in raised.value.problems} == {(6, column)}


@pytest.mark.parametrize("protocol", ["keypoints", "questions"])
def test_no_answers_give_empty_tables(protocol):
    assert analyze(pd.DataFrame(), protocol).results.empty
