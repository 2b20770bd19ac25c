import pytest

from judging.services.results.tables import answers_table, plan_table
from judging.services.studies.participants import exclude, link_rows, readmit, reissue_link, replace
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import Judge, make_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return make_study("relevance", group_size=1)


def test_a_replacement_does_the_dropouts_whole_row(study):
    before, dropout = plan_of(study), study.participants.first()
    old_tab = Judge(dropout).answer()
    newcomer = replace(dropout, "Moved away")
    Judge(newcomer).finish()

    assert old_tab.show().outcome == "unknown"
    assert plan_of(study) == before
    assert [row["participant"] for row in link_rows(study)] == ["P02", "P03", "P04", "P05"]
    rows = plan_table(study).set_index("participant")
    assert rows.loc["P05"].to_numpy().tolist() == rows.loc["P01"].to_numpy().tolist()
    counts = answers_table(study).value_counts(["participant", "excluded", "exclusion_reason"])
    assert counts.to_dict() == {("P05", 0, ""): 8, ("P01", 1, "Moved away"): 1}


def test_a_replaced_judge_cannot_come_back(study):
    dropout = study.participants.first()
    replace(dropout, "Gone")
    for act in (reissue_link, lambda p: replace(p, "Again"), lambda p: readmit(p, "Back")):
        with pytest.raises(InputError, match="P05 has taken over"):
            act(dropout)


def test_excluding_a_replaced_judge_again_changes_nothing_without_a_new_reason(study):
    dropout = study.participants.first()
    Judge(dropout).answer()
    exclude(dropout, "Rushed")
    replace(dropout, "Gone")
    exclude(dropout, "Rushed")
    assert [event.action for event in study.events.all()] == ["opened", "excluded", "replaced"]
    assert list(answers_table(study).exclusion_reason) == ["Gone"]
    exclude(dropout, "Used a chatbot")
    assert list(answers_table(study).exclusion_reason) == ["Used a chatbot"]


def test_an_exclusion_marks_a_block_until_it_is_undone(study):
    participant = study.participants.first()
    Judge(participant).finish()
    exclude(participant, "Fire drill", block=2)
    assert list(answers_table(study).excluded) == [0] * 4 + [1] * 4
    readmit(participant, "It was paused", block=2)
    assert list(answers_table(study).excluded) == [0] * 8
    assert [event.action for event in study.events.all()] == ["opened", "excluded", "readmitted"]


@pytest.mark.slow
@pytest.mark.parametrize(("reason", "block"), [(" ", None), ("Slow", 3)])
def test_an_exclusion_needs_a_reason_and_a_real_block(study, reason, block):
    with pytest.raises(InputError):
        exclude(study.participants.first(), reason, block=block)


def test_a_new_link_resumes_the_same_work(study):
    participant = study.participants.first()
    old = Judge(participant).answer()
    reissue_link(participant)
    assert old.show().outcome == "unknown"
    assert Judge(participant).show().assignment.position == 2
