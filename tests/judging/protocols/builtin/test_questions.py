import pytest

from judging.models import Question
from judging.services.results.tables import answers_table
from judging.services.studies.plans import plan_of
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db


def test_nobody_meets_a_document_twice_or_another_systems_segments_of_it():
    campaign = make_campaign(documents=7)
    campaign.documents.filter(key__in=["d2", "d3", "d4"]).update(parent="long")
    plan = plan_of(make_draft("questions", campaign))
    assert len(plan.seats) == 4 * 3
    for seat in plan.seats:
        trials = [plan.trials[visit.trial] for visit in seat.visits]
        assert sorted(trial.document for trial in trials) == [f"d{n}" for n in range(1, 8)]
        start = [trial.document for trial in trials].index("d2")
        segments = trials[start : start + 3]
        assert [trial.document for trial in segments] == ["d2", "d3", "d4"]
        assert {(each.systems, each.secret["block_size"]) for each in segments} == {
            (segments[0].systems, 6)
        }


def test_what_is_shown_depends_on_neither_the_key_nor_the_tables_order():
    draft = make_draft("questions")
    before = plan_of(draft).trials
    for question in Question.objects.all():
        question.choices.reverse()
        question.answer = question.choices[0]
        question.save()
    after = plan_of(draft).trials
    assert [trial.context for trial in after] == [trial.context for trial in before]
    assert after[0].secret != before[0].secret


def test_answers_are_marked_and_the_next_document_follows_without_a_stop():
    study = make_study("questions")
    judge = Judge(study.participants.first()).show()
    first, second = (each["choices"] for each in judge.assignment.trial.context["questions"])
    judge.answer(
        **{"question-1": first.index("Brief") + 1, "question-2": second.index("A poem") + 1},
        seconds=0.001,
    )
    assert judge.assignment.position == 2
    columns = ["question", "choice", "right_choice", "choices", "value", "seconds"]
    assert answers_table(study)[columns].to_numpy().tolist() == [
        ["length", "Brief", "Brief", 4, 1, 0.001],
        ["kind", "A poem", "A story", 2, 0, 0.001],
    ]


def test_the_audit_speaks_of_documents():
    draft = make_draft("questions")
    statements = [check.statement for check in draft.protocol_spec.allocation.audit(plan_of(draft))]
    assert "Each group meets each document once." in statements
    assert "topic" not in " ".join(statements)
