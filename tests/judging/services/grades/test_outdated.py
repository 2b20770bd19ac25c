"""Each step from an assessment to a Task B knows when its input has changed."""

import pytest
from django.core.management import CommandError

from judging.admin.pages import admin_url
from judging.models import RunEntry
from judging.services.grades.chain import chain_of
from judging.services.grades.drafting import (
    draft_adjudication,
    draft_duplicate_review,
    draft_task_b,
)
from judging.services.grades.selecting import Rule, save_selection, select, usual_rule
from judging.services.grades.sets import save_grades
from judging.services.retrieval import stored_grades
from judging.services.studies.freezing import close_study, open_study
from judging.services.studies.participants import exclude, readmit
from metrics.errors import InputError
from tests.factories import Judge, make_organizer
from tests.grades import adjudicate, assess, make_collection, work

pytestmark = pytest.mark.django_db

TRUTH = {"d1": "C", "d2": "A", "d3": "A", "d4": "B", "d5": "C", "d6": "A"}
TOP_FOUR = Rule("assessed", "default", size=4, share=0)


@pytest.fixture
def final():
    """The assessors disagree on d3 alone, which is so the final judge's first screen."""
    assessment = assess(make_collection(), "CAABCA", "CABBCA")
    final = adjudicate(open_study(draft_adjudication(assessment)), lambda topic, key: TRUTH[key])
    save_grades(final, "assessed")
    return final


def regrade_d3(final, grade):
    Judge(open_study(final).participants.get()).show(1).answer(grade=grade)
    return close_study(final)


def keep_d3(review):
    work(review.participants.get(), lambda t: {"keep": "left" if t.document == "d3" else "right"})


@pytest.mark.slow
def test_a_final_judges_correction_reaches_the_set_the_selection_and_the_task(final, hantei):
    campaign = final.campaign
    save_selection(campaign, TOP_FOUR, "selected")
    task = draft_task_b(campaign, "selected", baselines=True)
    assert chain_of(final).outdated == set()

    final = regrade_d3(final, "B")
    assert chain_of(final).outdated == {"grades", "selection", "task_b"}
    for attempt in (
        lambda: select(campaign, TOP_FOUR),
        lambda: draft_duplicate_review(campaign, "assessed"),
        lambda: draft_task_b(campaign, "selected"),
        lambda: open_study(task),
    ):
        with pytest.raises(InputError, match="is out of date"):
            attempt()
    with pytest.raises(CommandError, match="Save the final grades again"):
        hantei("export_qrels", "news", "--set", "assessed")

    save_grades(final, "assessed")
    assert chain_of(final).outdated == {"selection", "task_b"}
    save_selection(campaign, TOP_FOUR, "selected")
    assert stored_grades(campaign, "selected")["t1"] == {"d1": "C", "d2": "A", "d3": "B", "d4": "B"}
    assert open_study(task).trials.filter(document="d3")[0].secret["grade"] == "B"
    assert chain_of(final).outdated == set()

    save_grades(regrade_d3(final, "C"), "assessed")
    save_selection(campaign, TOP_FOUR, "selected")
    assert chain_of(final).outdated == {"task_b"}


@pytest.mark.slow
def test_a_change_that_was_undone_outdates_nothing(final):
    second = chain_of(final).assessment.participants.last()
    exclude(second, "Careless")
    assert chain_of(final).outdated == {"adjudication", "grades"}
    with pytest.raises(InputError, match="assessors’ answers have changed"):
        save_grades(final, "again")
    readmit(second, "A mistake")
    assert chain_of(regrade_d3(final, "A")).outdated == set()


def test_a_final_judge_overrules_grades_that_were_saved_from_the_assessment():
    assessment = assess(make_collection(), "CAABCA")
    save_grades(assessment, "assessed")
    corrected = TRUTH | {"d5": "B"}
    final = adjudicate(open_study(draft_adjudication(assessment)), lambda t, key: corrected[key])
    assert chain_of(assessment).outdated == {"grades"}
    with pytest.raises(InputError, match="final judge of “adjudication” has changed"):
        save_grades(assessment, "assessed")
    save_grades(final, "assessed")
    assert stored_grades(final.campaign, "assessed") == {"t1": corrected}


@pytest.mark.slow
def test_a_review_that_is_answered_but_open_is_not_passed_over(final):
    campaign = final.campaign
    save_selection(campaign, TOP_FOUR, "selected")
    review = open_study(draft_duplicate_review(campaign, "assessed"))
    assert chain_of(final).outdated == set()
    keep_d3(review)
    assert chain_of(final).outdated == {"selection"}
    with pytest.raises(InputError, match="is not closed"):
        select(campaign, usual_rule(campaign, "assessed"))
    close_study(review)
    assert chain_of(final).outdated == {"selection"}
    # To do without the review is the organizer's to choose.
    save_selection(campaign, TOP_FOUR, "selected")
    assert chain_of(final).outdated == set()


@pytest.mark.slow
def test_a_text_is_not_dropped_for_a_twin_that_is_no_longer_relevant(final):
    review = open_study(draft_duplicate_review(final.campaign, "assessed"))
    keep_d3(review)
    close_study(review)
    save_grades(regrade_d3(final, "C"), "assessed")
    assert chain_of(final).outdated == {"review"}
    with pytest.raises(InputError, match="so have its pairs"):
        select(final.campaign, usual_rule(final.campaign, "assessed"))


def test_a_new_run_outdates_the_selection_and_a_current_one_is_never_replaced(final):
    save_selection(final.campaign, TOP_FOUR, "selected")
    with pytest.raises(InputError, match="already has a set"):
        save_selection(final.campaign, Rule("assessed", "default", size=2), "selected")
    RunEntry.objects.filter(document__key="d1").update(rank=7)
    assert chain_of(final).outdated == {"selection"}


@pytest.mark.slow
def test_the_page_marks_outdated_steps_and_drafts_one_new_study(final, client):
    client.force_login(make_organizer(superuser=True))
    page = admin_url("study_next", final.pk)
    assert "Out of date" not in client.get(page).text
    exclude(chain_of(final).assessment.participants.last(), "Careless")
    assert client.get(page).text.count("Out of date") == 2
    first, second = (client.post(page, {"step": "adjudicate"}).url for _ in range(2))
    assert first == second != admin_url("study_change", final.pk)
    assert final.campaign.studies.filter(protocol="adjudication").count() == 2
