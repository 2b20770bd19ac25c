import numpy as np
import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze


@pytest.fixture
def small():
    rows = [
        ("p", "d1", "a", 4, 1, 10, 100),
        ("p", "d1", "b", 2, 0, 10, 100),
        ("q", "d1", "a", 4, 1, 20, 100),
        ("q", "d1", "b", 2, 1, 20, 100),
        ("p", "d2", "a", 5, 0, 5, 40),
        ("r", "d1", "a", 4, 0, 99, 100),
    ]
    columns = ["participant", "document", "question", "choices", "value", "seconds", "length"]
    return pd.DataFrame(rows, columns=columns).assign(system="s")


def scores(answers):
    row = analyze(answers, "questions").results.iloc[0]
    return [row[name] for name in ("accuracy", "chance", "time", "length", "blocks")]


def test_a_worked_example(small):
    # r did not finish d1, which has an accuracy of 3/4, a chance level of 3/8 and 15 seconds.
    assert scores(small) == pytest.approx([0.375, (0.375 + 0.2) / 2, 10, 70, 3])
    notes = " ".join(analyze(small, "questions").notes)
    assert "1 unfinished block" in notes
    assert "reaches down to the chance level for “s”" in notes


def test_segments_of_one_parent_are_one_block(small):
    assert scores(small.assign(parent="whole")) == pytest.approx([1 / 3, 0.95 / 3, 15, 140, 1])


def test_times_add_up_only_over_different_screens(small):
    small.loc[1, "seconds"] = 4
    with pytest.raises(InputError, match="column named trial"):
        scores(small)
    assert scores(small.assign(trial=small["question"]))[2] == ((14 + 40) / 2 + 5) / 2


def test_without_choices_there_is_no_chance_level(small):
    analysis = analyze(small.drop(columns="choices"), "questions")
    assert analysis.results["chance"].isna().all()
    assert not analysis.shown


def test_the_plan_is_tested_as_task_b_is_with_documents_for_topics(task_b):
    # With only A texts, recall is the share of answers that are 1, as accuracy is.
    task_b = task_b.assign(grade="A")
    as_questions = task_b.assign(
        document=task_b["topic"], question=task_b["document"], trial=task_b["position"], topic=""
    )
    analysis = analyze(as_questions, "questions")
    assert "topic" not in " ".join(analysis.glossary.values())
    found = analysis.comparisons.groupby("measure")
    known = analyze(task_b, "relevance").comparisons.query("criterion == 'A'").groupby("measure")
    for own, other in (("accuracy", "recall"), ("time", "time"), ("length", "length")):
        ours, theirs = found.get_group(own), known.get_group(other)
        np.testing.assert_allclose(ours[["difference", "p"]], theirs[["difference", "p"]], 0, 1e-9)
        assert list(ours["test"]) == [f"document_{test}" for test in theirs["test"]]
    assert set(found.get_group("accuracy")["population"]) == {"judges and documents"}
