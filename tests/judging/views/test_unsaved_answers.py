"""Leaving a screen with its form, measuring a draft, and links with something attached."""

import pytest

from judging.models import Answer
from judging.services.crowd.links import public_path
from judging.services.results.tables import answers_table
from tests.factories import SYSTEMS, Judge, make_study

pytestmark = pytest.mark.django_db


def writer(**settings):
    study = make_study("writing", participants=1, rate=0.6, **settings)
    return Judge(study.participants.get())


def texts():
    return [each.payload["text"] for each in Answer.objects.order_by("pk")]


def test_a_change_is_saved_once_on_the_way_to_another_screen():
    judge = writer().answer(text="One").answer(text="Two").show(2)
    form = judge.filled(text="Two, changed", position="1")
    for _ in range(2):
        assert (judge.post(**form).outcome, judge.assignment.position) == ("saved", 1)
    judge.post(**judge.filled(text="One", position=""))
    assert judge.assignment.position == 3
    assert texts() == ["One", "Two", "Two, changed"]


@pytest.mark.parametrize(("position", "text"), [(2, "Far too long " * 9), (3, "A first answer")])
def test_what_cannot_be_saved_on_the_way_comes_back_as_a_question(position, text):
    judge = writer().answer(text="One").answer(text="Two").show(position)
    judge.post(**judge.filled(text=text, position="1"))
    assert (judge.outcome, judge.assignment.position) == ("invalid", position)
    assert text in judge.html
    assert 'value="1">Discard them and leave' in judge.html
    assert texts() == ["One", "Two"]


def test_a_stale_tab_saves_nothing_on_its_way():
    judge = writer().answer(text="One").show(1)
    stale = judge.filled(text="Stale", position="")
    judge.answer(text="Newer")
    assert (judge.post(**stale).outcome, texts()) == ("stale", ["One", "Newer"])


def test_a_grade_stands_when_only_the_doubt_is_changed():
    study = make_study("assessment")
    judge = Judge(study.participants.first()).answer(grade="B").show(1)
    judge.post(**judge.filled(unsure="on", position=""))
    assert answers_table(study)[["grade", "unsure"]].to_numpy().tolist() == [["B", 1]]


def test_a_draft_is_measured_and_not_stored():
    judge = writer(unit="sentence").show()

    def size(**data):
        return judge.client.post(judge.url, {"step": "measure", **data}).json()["size"]

    assert size(assignment=judge.fields["assignment"], text="One. Two.\r\nDr. Lee came.") == 3
    assert size(assignment="none\0such", text="One.") is None
    assert texts() == []


def test_the_page_must_confirm_an_emptied_post_edit():
    study = make_study("revision", participants=1, systems=[SYSTEMS[0]])
    judge = Judge(study.participants.get())
    assert judge.answer(text="\n").outcome == "invalid"
    assert judge.answer(text="", emptied="1").outcome == "saved"


@pytest.mark.slow
@pytest.mark.parametrize("tail", ["/。", "。", "/).", "/>", "/」をご覧ください", "/ ", "//", ""])
def test_a_link_with_punctuation_attached_leads_to_the_link(client, tail):
    judge = writer()
    crowd = make_study("ranking", judge.participant.study.campaign, recruitment={"crowd": True})
    for address, query in ((judge.url, ""), (public_path(crowd), "?worker=W1")):
        response = client.get(address.removesuffix("/") + tail + query, follow=True)
        assert (response.status_code, response.redirect_chain[-1][0]) == (200, address + query)
