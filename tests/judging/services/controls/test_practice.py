import pytest

from judging.services.controls.records import records_of
from judging.services.results.describing import describe_study
from judging.services.results.tables import answers_table
from judging.services.studies.previewing import preview_screen
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db

PRACTICE = [
    {"source": "S.", "texts": ["Fine."], "expect": {"min": 4}, "explanation": "It reads well."},
    {"source": "S.", "texts": ["<b>"], "expect": {"value": 1}, "explanation": "<i>Noise</i>"},
    {"source": "S.", "texts": ["Hmm."], "expect": {"max": 3}, "explanation": "It says little."},
]


def rate(judge, *values):
    for value in values:
        judge.answer(**{"rating-0-A": value})
    return judge


def test_an_explanation_follows_each_answer_and_outlasts_a_reload(rating_study):
    judge = Judge(rating_study(practice=PRACTICE).participants.first())
    assert "It reads well." not in judge.show().html
    assert "That is the expected answer" in rate(judge, 5).html
    assert "It reads well." in judge.client.get(judge.url).text
    assert "Not the expected answer" in rate(judge, 2).html
    assert "&lt;i&gt;Noise" in judge.html
    assert "<b>" not in judge.html
    judge.show()
    assert "Noise" not in judge.client.get(judge.url).text
    assert "It reads well." in judge.show(position=1).html
    assert "assignment" in judge.show(position=3).fields


@pytest.mark.parametrize(("values", "outcome"), [((5, 1, 5), ""), ((5, 2, 5), "failed")])
def test_two_of_three_reach_a_mark_of_67(rating_study, values, outcome):
    study = rating_study(practice=PRACTICE, pass_mark=0.67)
    judge = Judge(study.participants.first())
    assert "you must pass the practice" in judge.client.get(judge.url).text
    rate(judge, *values).participant.refresh_from_db()
    assert judge.participant.outcome == outcome
    assert ("under the pass mark" in judge.html) == bool(outcome)
    assert ("assignment" in judge.show().fields) == (not outcome)
    assert answers_table(study).empty
    described = describe_study(study)
    assert described["controls"]["outcome"]["under_pass_mark"] == bool(outcome)
    assert [described["participants"][0][name] for name in ("answered", "total")] == [0, 6]


def test_revising_after_the_explanation_does_not_raise_the_mark(rating_study):
    study = rating_study(practice=PRACTICE, pass_mark=1)
    judge = Judge(study.participants.first()).show()
    form = judge.fields
    judge.post(**form, **{"rating-0-A": 1})
    judge.post(**form | {"revision": "1", "submission": "again", "rating-0-A": 5})
    assert "Not the expected answer" in judge.html
    assert "2 of 3" in rate(judge, 1, 1).html
    judge.participant.refresh_from_db()
    assert judge.participant.outcome == "failed"
    assert records_of(study, [judge.participant])[0].practice == (2, 3)


def test_timed_work_starts_from_its_own_screen_after_practice():
    item = {"topic": "t1", "texts": ["Off topic."], "expect": {"value": 0}, "explanation": "No."}
    study = make_study("relevance", language="ja", controls={"practice": [item]})
    judge = Judge(study.participants.first()).answer(relevant=1)
    assert "適合しない" in judge.html
    assert 'value="begin"' in judge.html
    assert "ready-screen" in judge.post(step="begin").html


def test_a_wrong_choice_is_explained_in_the_questions_own_words():
    item = {"document": "d1", "systems": SYSTEMS[0], "expect": {"value": 1}, "explanation": "Why."}
    study = make_study("questions", make_campaign(documents=5), controls={"practice": [item]})
    judge = Judge(study.participants.first()).show()
    choices = [each["choices"] for each in judge.assignment.trial.context["questions"]]
    wrong = {
        "question-1": choices[0].index("Long") + 1,
        "question-2": choices[1].index("A poem") + 1,
    }
    html = judge.answer(**wrong).html
    for words in ("How long is it?", "Another choice", "Brief", "A poem", "A story"):
        assert words in html


def test_the_preview_shows_practice():
    draft = make_draft("rating", criteria=["readability"], scale=5, controls={"practice": PRACTICE})
    screen = preview_screen(draft, {"step": "answer", "assignment": "2", "rating-0-A": "1"})
    assert (screen.kind, screen.context["passed"]) == ("practice", True)
    assert preview_screen(draft, {"step": "show", "position": "4"}).assignment.trial.role == ""
