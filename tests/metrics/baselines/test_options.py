import json

import pytest

from metrics.baselines import METHODS, check_options, summarize
from metrics.errors import InputError
from metrics.text import Passage, get_language

BUILT_IN_LISTS = {"bonus_words": None, "stigma_words": None}


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        ("tf", {}, {}),
        ("random", {}, {"seed": 1}),
        ("edmundson", {}, {"cue": 1, "key": 1, "title": 1, "location": 1} | BUILT_IN_LISTS),
        (
            "edmundson",
            {"title": 0.5},
            {"cue": 0, "key": 0, "title": 0.5, "location": 0} | BUILT_IN_LISTS,
        ),
    ],
)
def test_defaults_are_filled_in(method, given, expected):
    assert check_options(method, given) == expected


@pytest.mark.parametrize("method", METHODS)
def test_checked_options_survive_storage_and_a_second_check(method):
    checked = check_options(method, {})
    assert tuple(checked) == METHODS[method].options
    assert check_options(method, json.loads(json.dumps(checked))) == checked


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("edmunson", {}, "Did you mean “edmundson”"),
        ("textrank", {}, "Choose from: lead, tf, full"),
        ("edmundson", {"locaton": 1}, "Did you mean “location”"),
        ("lead", {"seed": 1}, "no option “seed”. Remove it"),
        ("random", {"seed": "1"}, "whole number"),
        ("random", {"seed": True}, "whole number"),
        *(
            ("edmundson", {"key": bad}, "0 or more")
            for bad in (-1, "1", True, None, [1], float("nan"), float("inf"))
        ),
        ("edmundson", {"cue": 0}, "Every weight is 0"),
        ("edmundson", {"bonus_words": "vital"}, "not a list"),
        ("edmundson", {"stigma_words": ["maybe", " "]}, "not a list"),
        ("edmundson", {"key": 1, "bonus_words": ["vital"]}, "no effect"),
        ("edmundson", {"bonus_words": ["Vital"], "stigma_words": ["vital"]}, "both a bonus"),
    ],
)
def test_bad_options_are_refused(method, options, message):
    with pytest.raises(InputError, match=message):
        check_options(method, options)


def test_every_problem_is_reported_at_once():
    with pytest.raises(InputError) as caught:
        check_options("edmundson", {"cues": 1, "key": -1, "bonus_words": 3})
    assert len(caught.value.problems) == 3


@pytest.mark.parametrize(
    ("unit", "limit"), [(None, None), ("sentence", None), ("word", 3), ("sentence", 0)]
)
def test_a_method_that_takes_a_limit_needs_one(unit, limit):
    with pytest.raises(InputError, match="needs a unit and a limit"):
        summarize("lead", Passage("Rain.", [(0, 5)]), get_language("en"), unit=unit, limit=limit)
