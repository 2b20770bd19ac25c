import math

import pytest

from metrics.human.wording import Digits, names, p_value, paragraph
from metrics.report.material import slugs


@pytest.mark.parametrize(
    ("column", "written"),
    [
        ([0.73784, 0.511], ["0.738", "0.511"]),
        ([1.0, 0.25], ["1.000", "0.250"]),
        ([811.149, 71.2], ["811", "71"]),
        ([92.671, 92.069], ["92.67", "92.07"]),
        ([-0.0001, -0.5, math.nan], ["0.000", "−0.500", "–"]),
    ],
)
def test_a_column_has_the_decimals_that_tell_its_numbers_apart(column, written):
    assert list(map(Digits.suiting(column), column)) == written


@pytest.mark.parametrize(
    ("p", "written"),
    [(0.0004, "<0.001"), (0.0496, "0.0496"), (0.04999, "0.0499"), (0.05, "0.050"), (math.nan, "–")],
)
def test_a_p_value_is_never_rounded_across_the_threshold(p, written):
    assert p_value(p) == written


def test_a_long_list_of_names_is_counted():
    assert names(map(str, range(30))).endswith("“8”, “9”, and 20 more")


def test_japanese_sentences_are_joined_without_spaces():
    assert paragraph(["差がある。", "", "以上。"]) == "差がある。以上。"


def test_file_names_are_safe_and_differ_on_any_file_system():
    assert slugs(["content 20%", "../Fluency"]) == ["content-20", "fluency"]
    assert slugs(["A", "a", "内容"]) == ["1-a", "2-a", "3"]
