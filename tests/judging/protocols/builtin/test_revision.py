import pytest

from judging.models import Output
from judging.services.results.tables import answers_table
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_study

pytestmark = pytest.mark.django_db

OUTPUT = "Version 1 of story 1. It is brief."


def judge_of(campaign=None, **settings):
    one_screen = {"systems": [SYSTEMS[0]], "documents": ["d1"], "participants": 1}
    return Judge(make_study("revision", campaign, **one_screen, **settings).participants.get())


def counts(judge):
    [row] = answers_table(judge.participant.study).itertuples()
    return row.insertions, row.deletions, row.replacements, row.size, row.value


@pytest.mark.parametrize(
    ("unit", "expected"), [("character", (4, 0, 1, 34, 5 / 34)), ("word", (1, 0, 1, 10, 0.2))]
)
def test_the_edits_are_counted_in_the_studys_unit(unit, expected):
    judge = judge_of(unit=unit).answer(text="Version 2 of story 1. It is not brief.")
    assert counts(judge) == expected


def test_an_untouched_output_must_be_confirmed():
    judge = judge_of()
    for wrong in ({"text": OUTPUT}, {"text": "New", "unchanged": "1"}, {"text": "a" * 10_035}):
        assert judge.answer(**wrong).outcome == "invalid"
    assert counts(judge.answer(text=OUTPUT, unchanged="1")) == (0, 0, 0, 34, 0)


def test_an_output_too_long_to_compare_at_once_is_refused():
    campaign = make_campaign()
    Output.objects.update(text="a" * 20_001)
    with pytest.raises(InputError, match="over 20000 characters"):
        judge_of(campaign)
