import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def answers(rated):
    return rated({f"s{n}": 10 * n for n in range(10)})


def scores_for(answers, metric, sign=1, **columns):
    means = answers.groupby(["system", "document"], as_index=False)["value"].mean()
    noise = np.random.default_rng(0).normal(size=len(means))
    return means.assign(metric=metric, value=sign * means["value"] + noise, **columns)


@pytest.mark.slow
def test_the_score_that_follows_people_is_named_whichever_way_it_runs(answers, report):
    errors = scores_for(answers, "errors", -1, higher_is_better=0, signature="errors:v=2")
    contrary = scores_for(answers, "contrary", -1, higher_is_better=1, signature="imported")
    written = report(answers, scores=pd.concat([contrary, errors]))
    said = written.words("scores")
    assert "“errors” orders the systems more like the judges than chance would." in said
    assert "on 100% of the pairs" in said
    assert said.index("errors 1.00") < said.index("contrary 0.00")
    assert "errors, lower is better" in written.labels("metric-errors-fluency")
    assert "Signatures: errors:v=2. No signature is known for “contrary”." in written["methods.txt"]


@pytest.mark.slow
def test_three_systems_in_the_right_order_prove_nothing(answers, report):
    few = answers[answers["system"].isin(["s0", "s1", "s2"])]
    said = report(few, scores=scores_for(few, "m")).words("scores")
    assert "No score was shown to order the systems as the judges do" in said


@pytest.mark.slow
def test_scores_of_other_systems_are_explained_and_not_shown(answers, report):
    few = answers[answers["system"] == "s0"]
    written = report(few, scores=scores_for(few, "m").assign(system="other"))
    assert "No score belongs to an item that was judged" in written.words("scores")
    assert not [name for name in written.files if "metric-" in name or "/scores" in name]


def test_standard_scores_are_named_as_papers_name_them(answers, report):
    few = answers[answers["system"].isin(["s0", "s1"])]
    scores = pd.concat(scores_for(few, name) for name in ("rougel", "bleu", "BLEU"))
    table = report(few, scores=scores, tables_only=True)["tables/scores-fluency.tex"]
    for name in ("ROUGE-L", "bleu", "BLEU"):
        assert table.count(f"& {name} ") == 1


@pytest.mark.slow
def test_a_reference_is_no_point_among_the_systems(answers, report):
    few = answers[answers["system"] < "s4"]
    scores = scores_for(few, "m")
    written = report(few, scores=scores.assign(is_reference=(scores["system"] == "s3") * 1))
    assert {"s0", "s1", "s2", "s3"} - set(written.labels("metric-m-fluency")) == {"s3"}
