import pandas as pd
import pytest

from metrics.human import analyze
from metrics.report.caveats import caveats
from metrics.report.findings import finding
from metrics.report.material import Material


def found(answers, protocol="rating"):
    material = Material(analyze(answers, protocol))
    return finding(material, material.sections[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("qualities", "headline"),
    [
        ({"a": 50}, "There is only one system, so nothing is compared."),
        ({"a": 50, "b": 50.1}, "No significant difference was found between the systems."),
        ({"a": 50, "b": 70}, "“b” did significantly better than “a”."),
        ({"a": 50, "b": 70, "c": 50}, "“b” did significantly better than every other system."),
        ({"a": 70, "b": 70.1, "c": 50}, "“b” and “a” did significantly better than the rest."),
        (
            {"a": 70, "b": 70, "c": 70, "d": 70, "e": 50},
            "Some systems differ, but none was shown to beat all the others.",
        ),
    ],
)
def test_the_headline_claims_what_the_tests_show(rated, qualities, headline):
    assert found(rated(qualities)).claims[0].sentence == headline


def test_the_best_score_is_not_called_a_win_over_its_neighbour(rated):
    detail = found(rated({"a": 70, "b": 70.1, "c": 50})).detail
    assert "It did significantly better than “c”. It cannot be told apart from “a”." in detail
    assert "“c” did significantly worse than every other system." in detail
    assert "2 of the 3 tested" in detail


def test_a_system_that_a_leader_beat_is_not_named_as_a_leader(rated):
    answers = rated({"a": 80, "b": 75, "c": 70, "d": 10})
    # Too erratic to be told from either neighbour, “b” keeps the three in one cluster.
    swing = answers["document"].factorize()[0] % 2 * 30 - 15
    answers["value"] += swing * (answers["system"] == "b")
    analysis = analyze(answers, "rating")
    assert analysis.results.set_index("system")["mean_cluster"].tolist() == [1, 1, 1, 2]
    assert found(answers).claims[0].sentence.startswith("Some systems differ")


def test_a_tie_at_the_top_names_every_system_in_it(rated):
    assert "“a” and “b” share the best score" in found(rated({"a": 70, "b": 70, "c": 50})).detail


def test_the_lowest_rank_wins(rated):
    answers = rated({"good": 70, "fair": 50, "poor": 30})
    screens = answers.groupby(["participant", "document"])
    answers = answers.assign(trial=screens.ngroup(), value=screens["value"].rank(ascending=False))
    result = found(answers, "ranking")
    assert result.claims[0].sentence == "“good” did significantly better than every other system."
    assert result.detail.startswith("“good” scored 1.00.")


def test_a_large_gap_on_one_document_is_no_finding(rated):
    result = found(rated({"a": 10, "b": 90}, documents=1))
    assert result.claims[0].sentence == "No two systems could be tested against each other."
    assert "significant" not in result.detail
    assert "interval" not in result.detail


def test_a_system_that_could_not_be_tested_keeps_the_best_from_beating_all(rated):
    answers = rated({"a": 50, "b": 70, "c": 20})
    result = found(answers[(answers["system"] != "c") | (answers["document"] == "d0")])
    assert (
        result.claims[0].sentence
        == "Some systems differ, but none was shown to beat all the others."
    )
    assert "It could not be tested against “c”." in result.detail


def test_the_caveats_give_what_was_left_out(rated):
    answers = rated({"a": 50, "b": 50}, excluded=0)
    answers.loc[:1, "excluded"] = 1
    said = " ".join(caveats(Material(analyze(answers, "rating"))))
    assert "2 excluded answers are left out" in said
    assert "not thereby equal" in said
    assert "Judges often disagreed" in said


@pytest.mark.slow
def test_what_is_past_the_limits_is_said_to_be_left_out(rated):
    many = rated({f"s{n}": n for n in range(41)}, documents=3)
    few = [rated({"a": 1}, documents=1, criterion=f"z{n}") for n in range(40)]
    material = Material(analyze(pd.concat([many, *few]), "rating"))
    said = " ".join(caveats(material))
    assert "the first 40 of 41 criteria" in said
    assert "the best 40 systems" in said
    assert "s0" not in set(material.sections[0].shown["system"])


def test_an_interval_past_the_top_of_an_unknown_scale_is_explained(rated):
    answers = rated({"a": 0, "b": 0}).assign(value=5)
    answers.loc[[0, 40], "value"] = 1

    def explained(table):
        return any("scale_max" in each for each in caveats(Material(analyze(table, "rating"))))

    assert explained(answers)
    assert not explained(answers.assign(scale_min=1, scale_max=5))
