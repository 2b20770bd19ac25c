import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze

ANSWERS = pd.DataFrame(
    [
        ("a", "d1", 15, 20, 30, "0:10|20:25"),
        ("b", "d1", 17, 20, 50, "5:22"),
        ("a", "d2", 10, 10, 70, "0:10"),
    ],
    columns=["participant", "document", "value", "limit", "seconds", "parts"],
)


def test_lengths_times_and_the_overlap_of_marks():
    analysis = analyze(ANSWERS, "writing")
    first = analysis.results.iloc[0]
    assert first[["judges", "size", "used", "seconds"]].tolist() == pytest.approx([2, 16, 0.8, 40])
    # Both marked 5:10 and 20:22.
    assert analysis.agreement[["statistic", "value", "n"]].to_numpy().tolist() == [
        ["part_overlap", 2 * 7 / (15 + 17), 1]
    ]
    assert "87%" in analysis.headline[1]


def test_free_summaries_have_no_agreement_and_no_answers_no_results():
    analysis = analyze(ANSWERS[["participant", "document", "value"]], "writing")
    assert (len(analysis.results), len(analysis.agreement)) == (2, 0)
    assert analyze(ANSWERS.assign(excluded=1), "writing").results.empty


@pytest.mark.parametrize("parts", ["5", "3:3", "0:9|4:12", "a:b"])
def test_wrong_offsets_are_refused(parts):
    with pytest.raises(InputError, match="not the offsets"):
        analyze(ANSWERS.assign(parts=parts), "writing")
