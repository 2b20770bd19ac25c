import re

import numpy as np
import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import ModelSettings, analyze, read_answers
from metrics.human.withholding import withhold
from metrics.report import models as part
from metrics.report.material import Material

SYSTEMS = ("a", "b", "c")


def rows(participant, values, kind="person", **more):
    """From a row of values for each system, with a column for each document."""
    return pd.DataFrame(
        {"participant": participant, "kind": kind, "document": f"d{document:03}"}
        | {"system": SYSTEMS[system], "criterion": "quality", "value": value}
        | {name: each[system][document] for name, each in more.items()}
        for (system, document), value in np.ndenumerate(np.array(values, dtype=float))
    )


def study(seed=0, documents=200, sample=60, error=0.1, favour=0.0, **more):
    """Three equal systems, three noisy judges on the first documents, and a model on all."""
    chance = np.random.default_rng(seed)
    merit = chance.normal(50, 10, (3, documents))
    people = [rows(f"P{n}", merit[:, :sample] + chance.normal(0, 4, (3, sample))) for n in "123"]
    guess = merit + chance.normal(0, error, merit.shape) + np.c_[[favour, 0, 0]]
    return pd.concat([*people, rows("judge", guess, "model", **more)], ignore_index=True)


def statistics(analysis, model="judge", criterion="quality"):
    table = analysis.models.statistics
    own = table[(table["model"] == model) & (table["criterion"] == criterion)]
    return own.set_index("statistic")


WORKED = pd.concat(
    [
        rows("P1", [[1, 2, 0, 0, 3], [0] * 5]),
        rows("judge", [[1, 1, 0, 1, 2, 0, 0, 1, 1, 0], [0] * 10], "model"),
    ]
)


@pytest.mark.slow
def test_the_command_gives_the_example_worked_by_hand(hantei, tmp_path):
    WORKED.to_csv(tmp_path / "answers.csv", index=False)
    hantei("analyze", tmp_path / "answers.csv", "--protocol", "rating", "--out", tmp_path / "out")
    both = pd.read_csv(tmp_path / "out" / "combined_comparisons.csv").iloc[0]
    alone = pd.read_csv(tmp_path / "out" / "comparisons.csv").iloc[0]
    assert tuple(both[["weight", "difference", "df"]]) == pytest.approx((1.5, 0.75, 3))
    assert tuple(both[["se", "p"]]) == pytest.approx((0.4815, 0.217), abs=5e-4)
    assert tuple(alone[["difference", "se"]]) == pytest.approx((1.2, 0.5831), abs=5e-5)
    assert both["saved"] == pytest.approx(1 - (0.4815 / 0.5831) ** 2, abs=1e-3)
    assert "prediction-powered" in (tmp_path / "out" / "methods.txt").read_text()
    assert "Model judges" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.slow
def test_peoples_tables_are_the_same_with_a_model_as_without():
    answers = study(favour=20)
    both, alone = (analyze(each, "rating") for each in (answers, answers.query("kind == 'person'")))
    assert (both.facts, both.notes, alone.models) == (alone.facts, alone.notes, None)
    for name, table in alone.tables().items():
        pd.testing.assert_frame_equal(both.tables()[name], table)


@pytest.mark.slow
def test_passing_the_annotator_test_alone_licenses_nothing():
    fair, biased = (statistics(analyze(study(favour=each), "rating"))["value"] for each in (0, 3))
    assert (fair["winning_rate"], fair["may_stand_in"]) == (1, 1)
    assert (biased["winning_rate"], biased["biased_pairs"], biased["may_stand_in"]) == (1, 2, 0)
    assert biased["largest_bias"] == pytest.approx(3, abs=0.9)


@pytest.mark.slow
def test_a_models_favourite_does_not_win_the_combined_estimate():
    found = analyze(study(favour=30), "rating").models
    assert not found.comparisons["significant"].any()
    # Three judges' noise has a variance of 16 / 3 beside the outputs' 100, on 60 of 200 documents.
    assert found.results["saved"].iloc[0] == pytest.approx(100 / 105.3 * 0.7, abs=0.12)


@pytest.mark.slow
def test_length_and_own_outputs_are_told_from_merit():
    length = np.random.default_rng(1).choice([100, 200, 400], (3, 200))
    answers = study(favour=2, length=length, own_system=np.full((3, 200), "A"))
    answers["value"] += np.log2(answers["length"].fillna(1)) * 1.5
    found = statistics(analyze(answers, "rating"))
    for name, truth in (("length_bias", 1.5), ("self_preference", 2)):
        assert 0 < found["low"][name] < truth < found["high"][name]


def votes(participant, kind, winners):
    """`winners` gives, for a document and the system in first place, the one that wins."""
    return pd.DataFrame(
        {"participant": participant, "kind": kind, "document": f"d{document}", "slot": slot}
        | {"trial": f"{document}{order}", "system": system, "value": 2 - (system == winner)}
        for document in range(60 if kind == "model" else 40)
        for order in (("ab", "ba") if kind == "model" else ("ab",))
        for winner in [winners(document, order[0])]
        for slot, system in zip("AB", order, strict=True)
    )


def test_a_pair_in_both_orders_shows_a_taste_for_first_place_and_is_combined():
    people = [votes(name, "person", lambda n, _first: "ab"[n % 3 == 0]) for name in ("P1", "P2")]
    model = votes("judge", "model", lambda n, first: first if n % 4 == 0 else "ab"[n % 3 == 0])
    analysis = analyze(pd.concat([*people, model]), "pairwise")
    found = statistics(analysis, criterion="overall")["value"]
    # On every fourth document the two orders disagree, which makes a tie.
    assert (found["position_bias"], found["agreement"]) == (0.25, 0.75)
    assert analysis.models.results["win_rate"].sum() == pytest.approx(1)
    assert analysis.models.results["saved"].iloc[0] > 0


def test_a_failure_is_no_answer_and_counts_against_the_model():
    answers = study()
    hard = (answers["kind"] == "model") & (answers["document"].str[-1] < "7")
    analysis = analyze(answers.assign(value=answers["value"].mask(hard)), "rating")
    assert statistics(analysis, criterion="")["value"]["failed"] == 420
    assert statistics(analysis)["value"]["winning_rate"] == 0
    assert analysis.models.results["model_documents"].iloc[0] == 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("frame", "cause"),
    [((), "no record"), ([f"d{n:03}" for n in range(300)], "not been through 100 of")],
)
def test_nothing_is_combined_without_the_whole_of_a_recorded_frame(frame, cause):
    found = analyze(study(), "rating", models=ModelSettings(frame=frame)).models
    assert found.results is None
    assert cause in found.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("frame", [None, [f"d{n:03}" for n in range(200)]])
def test_a_model_that_took_the_sample_alone_does_not_hold_another_back(frame):
    answers = pd.concat([study(), rows("brief", np.eye(3, 60), "model")])
    found, expected = (
        analyze(each, "rating", models=ModelSettings(frame=frame)).models
        for each in (answers, study())
    )
    pd.testing.assert_frame_equal(found.results, expected.results)
    assert "“brief” has not been through 140 of the documents. It is left out" in found.notes[0]
    both = ModelSettings(frame=frame, combine_with=["judge", "brief"])
    assert analyze(answers, "rating", models=both).models.results is None


def test_a_model_that_always_says_the_same_promises_no_saving():
    answers = pd.concat([WORKED.query("kind == 'person'"), rows("judge", np.ones((2, 5)), "model")])
    said = list(part.sentences(Material(analyze(answers, "rating"))))
    assert said[-1].endswith("adding “judge” saved no judging.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("person", "model"),
    [("human", "llm_judge"), ("expert", "GPT-4o"), ("Human with AI", "Models"), ("", "LLM2")],
)
def test_kinds_in_other_words_keep_a_model_apart(person, model):
    answers = WORKED.assign(kind=WORKED["kind"].map({"person": person, "model": model}))
    analysis = analyze(answers, "rating")
    assert (analysis.models.models, set(analysis.results["judges"])) == (["judge"], {1})


def test_a_kind_of_document_is_no_kind_of_judge():
    answers = WORKED.query("kind == 'person'")
    for kinds in ("machine translation", np.where(answers["document"] < "d002", "AI news", "art")):
        assert analyze(answers.assign(kind=kinds), "rating").models is None


@pytest.mark.parametrize("is_marked", [True, False])
def test_a_models_own_file_is_doubted_only_if_it_counts_as_a_person(is_marked, tmp_path):
    paths, warnings = [tmp_path / "people.csv", tmp_path / "model.csv"], []
    WORKED.query("kind == 'person'").drop(columns="kind").to_csv(paths[0], index=False)
    model = WORKED.query("kind == 'model'").assign(participant="gpt-4o")
    model.drop(columns=[] if is_marked else "kind").to_csv(paths[1], index=False)
    read_answers(paths, "rating", warnings=warnings)
    doubts = ["These judges are named like models, but count as people: gpt-4o."]
    assert [each.cause for each in warnings] == ([] if is_marked else doubts)


def test_documents_outside_the_frame_are_left_out():
    settings = ModelSettings(frame=[f"d{n:03}" for n in range(90)])
    results = analyze(study(), "rating", models=settings).models.results
    assert set(results["model_documents"]) == {90}


def test_a_sample_of_the_models_clearest_documents_is_refused():
    answers = study(sample=200)
    spread = answers.query("kind == 'model'").groupby("document")["value"].std()
    chosen = answers["document"].isin(spread.nlargest(30).index) | (answers["kind"] == "model")
    found = analyze(answers[chosen], "rating").models
    assert found.results is None
    assert "more than a random sample would" in found.notes[0]


@pytest.mark.slow
def test_a_score_plays_the_models_part_whichever_way_it_runs():
    answers = study()
    by_model = answers.query("kind == 'model'")
    scores = by_model.assign(metric="errors", value=-by_model["value"], higher_is_better=False)
    scores = scores.assign(topic="", parent="", condition="")
    settings = ModelSettings(combine_with=["errors"], scores=scores)
    found = analyze(answers.query("kind == 'person'"), "rating", models=settings).models.results
    expected = analyze(answers, "rating").models.results
    assert found["mean"].tolist() == pytest.approx(expected["mean"].tolist())
    with pytest.raises(InputError, match="errors"):
        analyze(answers, "rating", models=ModelSettings(combine_with=["eror"], scores=scores))


@pytest.mark.slow
@pytest.mark.parametrize("better", ["higher", "lower"])
@pytest.mark.parametrize("kind", ["slider", "yes-no"])
def test_a_model_that_copies_people_gives_the_mean_of_all_documents(kind, better):
    truth = np.random.default_rng(2).integers(0, 2 if kind == "yes-no" else 101, (3, 80))
    answers = pd.concat([rows("P1", truth[:, :30]), rows("judge", truth, "model")])
    answers = answers.assign(criterion_type=kind, criterion_better=better)
    results = analyze(answers, "rating").models.results.sort_values("system")
    unit = 100 if kind == "yes-no" else 1
    assert results["mean"].tolist() == pytest.approx(unit * truth.mean(axis=1))


@pytest.mark.slow
def test_power_forecasts_the_saving_from_a_pilot_and_takes_deviations_from_people(hantei, tmp_path):
    pilot, said = study(sample=200, error=10), []
    for name, answers in (("both", pilot), ("people", pilot.query("kind == 'person'"))):
        answers.to_csv(path := tmp_path / f"{name}.csv", index=False)
        design = ("--protocol", "rating", "--systems", 3, "--documents", 50, "--points", 101)
        said.append(hantei("power", *design, "--pilot", path))
    assert said[0].out == said[1].out
    # ρ² is 100² ÷ (105.3 × 200), or 47%, of which nine tenths is 43%.
    assert int(re.search(r"and (\d+)% with ten times", said[0].err)[1]) == pytest.approx(43, abs=6)


def test_one_name_cannot_be_both_a_person_and_a_model():
    with pytest.raises(InputError, match="a person in another row"):
        analyze(WORKED.assign(participant="P1"), "rating")


@pytest.mark.slow
def test_an_unfinished_study_shows_no_combined_letters():
    material = Material(analyze(study(), "rating"))
    for each, has_letters in ((material, True), (Material(withhold(material.analysis)), False)):
        assert any(row[-1].raised for row in list(part.tables(each))[-1].rows) == has_letters


def test_real_summeval_gives_the_published_figures(real_data):
    answers = read_answers(real_data / "answers" / "summeval-people-and-models.csv", "rating")
    answers = answers[answers["participant"].isin(["e0", "e1", "e2", "gpt-4o", "mistral-v03"])]
    analysis = analyze(answers, "rating", models=ModelSettings(epsilon=0.2))
    # Calderon, Reichart and Dror (2025), over all criteria together.
    for model, advantage in (("gpt-4o", 0.48), ("mistral-v03", 0.62)):
        found = statistics(analysis, model, "")["value"]
        assert (found["winning_rate"], found["advantage"]) == pytest.approx(
            (0, advantage), abs=5e-3
        )
    weight = statistics(analysis, "gpt-4o", "coherence")["value"]["weight"]
    assert weight == pytest.approx(0.583, abs=5e-4)


def test_real_mt_bench_gives_the_published_figures(real_data):
    answers = read_answers(real_data / "answers" / "mt-bench-votes.csv", "pairwise")
    analysis = analyze(answers, "pairwise", models=ModelSettings(epsilon=0.2))
    found = statistics(analysis, "gpt-4o", "overall")["value"]
    assert (found["winning_rate"], found["advantage"]) == pytest.approx((0, 0.77), abs=5e-3)
