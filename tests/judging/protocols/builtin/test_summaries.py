"""The limits and the answers of extraction and writing."""

import csv

import pytest

from judging.models import Output
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from metrics.formats.writing import restore
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db

# d1 is "Story 1 begins here. It goes on.\nThen story 1 ends.": 3 sentences and 50 characters.
ONE_SCREEN = {"documents": ["d1"], "participants": 1}


def judge_of(protocol, **settings):
    return Judge(make_study(protocol, **ONE_SCREEN, **settings).participants.get()).show()


def limits(campaign, protocol, **settings):
    trials = plan_of(make_draft(protocol, campaign, participants=1, **settings)).trials
    return [trial.context["limit"] for trial in trials]


def test_a_documents_own_limit_comes_before_the_rate_in_its_unit_alone():
    campaign = make_campaign(documents=3, rate=0.9, unit="sentence")
    campaign.documents.get(key="d2").limits.create(unit="sentence", limit=9)
    campaign.documents.get(key="d3").limits.create(unit="character", limit=7)
    assert limits(campaign, "extraction", rate=0.5) == [2, 3, 2]
    assert limits(campaign, "writing", rate=0.25) == [13, 13, 7]


def test_each_condition_needs_a_limit_of_its_own():
    campaign = make_campaign(documents=1)
    for output, condition in zip(Output.objects.all(), ["short", "long"], strict=False):
        Output.objects.filter(pk=output.pk).update(condition=condition)
    with pytest.raises(InputError, match="short, long would have the same limit"):
        limits(campaign, "extraction")
    assert limits(campaign, "extraction", conditions=["long"], rate=0.6) == [2]
    campaign.documents.get().limits.create(condition="long", unit="sentence", limit=2)
    assert limits(campaign, "extraction") == [1, 2]


@pytest.mark.parametrize(
    ("protocol", "settings", "message"),
    [
        ("extraction", {"unit": "character"}, "No sentence of “d1” fits"),
        ("extraction", {"systems": ["a"]}, "not a known setting"),
        ("extraction", {"rate": 20}, "less than or equal to 1"),
        ("writing", {"kind": "parts", "unit": "sentence"}, "use extraction"),
    ],
)
def test_impossible_settings_are_refused(protocol, settings, message):
    with pytest.raises(InputError, match=message):
        limits(make_campaign(), protocol, **settings)


def test_an_extract_has_exactly_its_limit_of_sentences():
    judge = judge_of("extraction", rate=0.5)
    for wrong in ({"s1": "1"}, {"s1": "1", "s2": "1", "s3": "1"}, {"s1": "1", "s4": "1"}):
        assert judge.answer(**wrong).outcome == "invalid"
        assert "Pick exactly 2 sentences." in judge.html
    assert judge.answer(s3="1", s1="1").outcome == "saved"
    rows = answers_table(judge.participant.study)[["sentence", "value", "text"]]
    assert rows.to_numpy().tolist() == [
        [1, 1, "Story 1 begins here."],
        [2, 0, "It goes on."],
        [3, 1, "Then story 1 ends."],
    ]
    assert judge.show("1").html.count(" checked") == 2


def test_an_extract_in_characters_stays_within_its_limit():
    judge = judge_of("extraction", rate=0.6, unit="character")
    assert judge.answer(s1="1", s2="1").outcome == "invalid"
    assert judge.answer(s2="1", s3="1").outcome == "saved"


def test_a_written_text_is_counted_kept_when_refused_and_exported_as_typed(tmp_path):
    judge, text = judge_of("writing", rate=0.2), '=𠮷,"e\u0301"\r\n\u3000か\u3099😀 '
    for wrong in ("", " \n", "a\0b", "\n" * 100_000 + "a", text + "!"):
        assert judge.answer(text=wrong).outcome == "invalid"
    assert "It has 11 characters, and the limit is 10." in judge.html
    assert "😀 !</textarea>" in judge.html
    assert judge.answer(text=text + "\r\n").outcome == "saved"
    export_study(judge.participant.study, tmp_path, tables_only=True)
    with (tmp_path / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (restore(row["text"]), row["value"]) == (text.replace("\r", ""), "10")


def test_sentences_are_counted_by_the_server_even_on_one_line():
    judge = judge_of("writing", rate=0.5, unit="sentence")
    assert judge.answer(text="It begins. It goes on.\nIt ends.").outcome == "invalid"
    assert judge.answer(text="It begins. It ends.").outcome == "saved"


def test_parts_come_as_offsets_or_copied_out():
    judge = judge_of("writing", rate=0.4, kind="parts")
    wrong = ["[]", "[[0, 50]]", "[[0, 99]]", "[[3, 1]]", "[[0.5, 2]]", "[1]", "{", "[" * 9999]
    for posted in [*({"parts": each} for each in wrong), {"copied": "ends\nStory"}]:
        assert judge.answer(**posted).outcome == "invalid"
    assert "“Story” is not in the source, or not in this order." in judge.html
    for posted in ({"parts": "[[45, 51], [0, 4], [2, 8]]"}, {"copied": "Story 1 \r\n\r\nends."}):
        assert judge.show("1").answer(**posted).outcome == "saved"
        [row] = answers_table(judge.participant.study).itertuples()
        assert (row.text, row.parts, row.value) == ("Story 1 ends.", "0:7|46:51", 13)
