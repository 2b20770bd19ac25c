import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.crowd.settings import Recruitment, RecruitmentSettings, clean_recruitment
from metrics.errors import InputError
from tests.crowd import EVERYTHING, PROLIFIC


def test_prolific_needs_only_its_codes():
    rules = Recruitment.of(clean_recruitment({"platform": "prolific", "finished_code": "I2PWSFRG"}))
    assert rules.crowd
    assert (rules.id_parameter, rules.other_parameters) == (
        "PROLIFIC_PID",
        ["STUDY_ID", "SESSION_ID"],
    )
    assert rules.return_url("finished", {}) == (
        "https://app.prolific.com/submissions/complete?cc=I2PWSFRG"
    )
    assert rules.return_url("failed", {}) == ""


def test_a_checked_table_checks_as_itself():
    table = clean_recruitment(EVERYTHING)
    assert clean_recruitment(json.loads(json.dumps(table))) == table
    assert [each["type"] for each in table["questionnaire"]] == ["text", "single", "multiple"]
    assert clean_recruitment({"crowd": False, "consent": " ", "abandon_minutes": 60}) == {}


def asking(**question):
    return {"questionnaire": ["Fine?", {"question": "Why?", **question}]}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"concent": "x"}, "consent"),
        ({"platform": "prolific"}, "finished_code"),
        (PROLIFIC | {"crowd": False}, "crowd cannot be false"),
        (PROLIFIC | {"id_parameter": "pid"}, "Prolific has its own"),
        (PROLIFIC | {"failed_code": "C0DEDONE"}, "must differ"),
        (PROLIFIC | {"failed_code": "A B"}, "no spaces"),
        (PROLIFIC | {"completion_url": "javascript:alert(1)"}, "valid URL"),
        (PROLIFIC | {"completion_url": "https://a.example/?c=C0DEDONE"}, "in place of the code"),
        (PROLIFIC | {"completion_url": "https://a.example/?c={cod}"}, "“cod” is not among"),
        (PROLIFIC | {"completion_url": "https://a.example{STUDY_ID}/"}, "only after"),
        ({"id_parameter": "pid"}, "needs the public link"),
        ({"crowd": True, "other_parameters": ["a b"]}, "parameter’s name"),
        ({"crowd": "yes"}, "true or false"),
        ({"abandon_minutes": 0}, "abandon_minutes"),
        ({"hourly_rate": float("nan")}, "hourly_rate"),
        ({"consent": "x" * 20_001}, "20000"),
        ({"feedback": "Well?"}, "list of questions"),
        ({"feedback": ["Well?", "Well?"]}, "listed twice"),
        ({"feedback": [str(n) for n in range(31)]}, "at most 30"),
        (asking(type="single"), "Question 2: .* 2 to 50 choices"),
        (asking(type="text", choices=["a", "b"]), "has no choices"),
        (asking(choices=["a|b", "c"]), "without “|”"),
        (asking(choises=["a", "b"]), "choices"),
    ],
)
def test_a_mistake_is_named(table, message):
    with pytest.raises(InputError, match=message):
        clean_recruitment(table)


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["question", "type", "choices", "required"]), inner)
    ),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(list(RecruitmentSettings.base_fields)), VALUES, max_size=2))
def test_any_table_is_refused_or_can_be_stored(table):
    try:
        checked = clean_recruitment(table)
    except InputError:
        return
    assert clean_recruitment(json.loads(json.dumps(checked, allow_nan=False))) == checked
