"""Only what was scored alike is compared, and neither names nor order decide anything."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from metrics import score
from metrics.automatic.directions import higher_is_better
from metrics.correlation import relate_scores
from tests.metrics.correlation.test_relating import found, outputs, rated, scores_of

METRICS = ["bleu", "chrf", "nist", "entropy", "entropy-h", "rouge2", "rougel", "cosine"]


def texts(seed, quality=0.75, size=30):
    random = np.random.default_rng(seed)
    lines = (range(20 * line, 20 * line + 25) for line in range(size))
    return [
        " ".join(f"w{n}" if random.random() < quality else f"x{seed}y{n}" for n in line)
        for line in lines
    ]


def test_a_reference_is_not_tested_against_a_system_unless_both_have_one_reference():
    a, b, c, d = map(texts, range(4))
    scores = score({"A": a, "C": c, "D": d}, {"A": a, "B": b}, ["bleu", "cosine"], language="en")
    rows = {(r.measure, r.system_a, r.system_b): r for r in scores.comparisons()}
    for metric in ("bleu", "cosine"):
        row = rows[metric, "A", "C"]
        assert all(map(math.isnan, (row.difference, row.low, row.p, row.p_adjusted)))
        assert "not scored against the same references" in row.note
        # The pairs that are not tested are not in Holm's family.
        assert rows[metric, "C", "D"].p_adjusted == rows[metric, "C", "D"].p
    assert 0 < rows["cosine:reference=B", "A", "C"].p < 1


def test_a_table_of_scores_keeps_them_apart_too(hantei, tmp_path):
    for seed, name in enumerate("ABCDE"):
        (tmp_path / f"{name}.txt").write_text("\n".join(texts(seed, size=12)) + "\n")

    def printed(references, systems):
        given = [f"--reference={tmp_path / name}.txt" for name in references]
        given += [tmp_path / f"{name}.txt" for name in systems]
        out = hantei("score", "--language=en", "--metric=rouge1", "--segments", *given).out
        return pd.read_csv(io.StringIO(out), dtype=str)

    table = outputs(5).replace({f"s{n}": name for n, name in enumerate("ABCDE")})
    analysis = rated(table.assign(document=[str(int(d[1:]) + 1) for d in table["document"]]))
    related = relate_scores(printed("AB", "ABCDE"), analysis)
    pairs = related.comparisons.dropna(subset="p")
    assert set(pairs["system_a"] + pairs["system_b"]) == {"CD", "CE", "DE"}
    without = relate_scores(printed("AB", "CDE"), analysis)
    assert_frame_equal(related.correlations, without.correlations)
    two_runs = pd.concat([printed("A", "C"), printed("AB", "D")])
    assert relate_scores(two_runs, analysis).comparisons["p"].isna().all()


def test_nist_weighs_an_output_alike_in_a_system_that_lacks_items():
    output = texts(1)
    systems = {"whole": output, "part": output[:10] + [None] * 20}
    [row] = score(systems, texts(0), "nist", language="en").comparisons()
    assert (row.difference, row.p) == (pytest.approx(0), 1)


@pytest.mark.parametrize(
    "name",
    [
        *("TER", "ter-norm", "HTER", "sacreTER"),
        *("CharacTER", "WER", "val_wer", "CER"),
        *("MetricX-24-Hybrid", "metricx23", "MetricXQE", "perplexity"),
        *("edit_distance", "word_error_rate", "imported-TER", "ＴＥＲ"),
    ],
)
def test_an_error_rate_is_lower_is_better_unless_it_was_negated(name):
    assert not higher_is_better(name, [0.0, 12.5, math.nan])
    assert not higher_is_better(name, [0.0])
    assert higher_is_better(name, [0.0, -12.5])


@pytest.mark.parametrize(
    "name",
    [
        *("COMET", "BLEURT", "BERTScore", "meteor"),
        *("chrF++", "1-TER", "-WER", "neg_loss"),
        *("rater1", "power", "answer", "character_f"),
        *("character", "terminology", "levenshtein_similarity", "error_free"),
    ],
)
def test_any_other_score_is_higher_is_better(name):
    assert higher_is_better(name, [0.5])


def test_the_system_with_the_fewest_errors_wins_unless_the_table_says_otherwise():
    table = outputs()
    scores = scores_of(table, "TER", sign=-1)
    scores["value"] += 50
    related = relate_scores(scores, rated(table))
    assert found(related).loc[("system", "pearson"), "value"] > 0.8
    assert "s0" not in set(related.comparisons["better"])
    assert "Lower is taken as better for TER." in related.notes
    stated = relate_scores(scores.assign(higher_is_better=True), rated(table))
    assert found(stated).loc[("system", "pearson"), "value"] < -0.8


def facing(pairs, names):
    """The pairs under their first names, each turned so that those are in order."""
    pairs = pairs.replace({"system_a": names, "system_b": names, "better": names})
    turned = pairs.rename(
        columns={"system_a": "system_b", "system_b": "system_a", "low": "high", "high": "low"}
    )
    turned[["difference", "low", "high"]] *= -1
    both = pd.concat([pairs, turned]).query("system_a < system_b").drop(columns="signature")
    return both.sort_values(["measure", "system_a", "system_b"], ignore_index=True)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_comparisons_ignore_the_names_and_order_of_systems_references_and_metrics(seed):
    random = np.random.default_rng(seed)
    systems = {f"s{n}": texts(10 * seed + n, 0.6 + 0.05 * n) for n in range(4)}
    systems["s1"][:5] = [None] * 5
    references = {"r0": texts(100), "r1": texts(101)}
    systems["r0"] = references["r0"]
    names = dict(zip([*systems, "r1"], map(str, random.permutation(list("abcdef"))), strict=True))

    def shuffled(columns):
        return {names[key]: columns[key] for key in random.permutation(list(columns))}

    def run(systems, references, metrics):
        rows = pd.DataFrame(score(systems, references, metrics, language="en").comparisons())
        return rows[rows["measure"].isin(METRICS)]

    other = run(shuffled(systems), shuffled(references), METRICS[::-1])
    back = {new: old for old, new in names.items()}
    assert_frame_equal(facing(other, back), facing(run(systems, references, METRICS), {}))


def test_the_order_of_the_items_only_changes_the_draws():
    systems, reference = {n: texts(n, 0.7 + 0.02 * n) for n in range(1, 4)}, texts(0)
    given, backwards = (
        pd.DataFrame(
            score(
                {name: each[::step] for name, each in systems.items()},
                reference[::step],
                METRICS,
                language="en",
            ).comparisons(resamples=5000)
        )
        for step in (1, -1)
    )
    assert backwards["difference"].tolist() == pytest.approx(given["difference"].tolist())
    widths = [(each["high"] - each["low"]).tolist() for each in (given, backwards)]
    assert widths[0] == pytest.approx(widths[1], rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_correlations_ignore_the_names_of_systems_and_documents_and_the_order_of_rows(seed):
    random = np.random.default_rng(seed)
    table = outputs(seed=seed).round(0 if seed else 9)
    scores = scores_of(table).round(1).sample(frac=0.9, random_state=seed)
    expected = relate_scores(scores, rated(table))

    def renamed(column):
        old = sorted(set(table[column]))
        names = dict(zip(old, (f"n{n}" for n in random.permutation(len(old))), strict=True))
        both = (t.replace({column: names}).sample(frac=1, random_state=1) for t in (scores, table))
        related = relate_scores(next(both), rated(next(both)))
        return related, {new: old for old, new in names.items()}

    related, back = renamed("system")
    assert_frame_equal(related.correlations, expected.correlations)
    assert_frame_equal(facing(related.comparisons, back), facing(expected.comparisons, {}))
    # Documents are drawn in the order of their keys, so what rests on draws moves as by a seed.
    rows, before = renamed("document")[0].correlations, expected.correlations
    drawn = (rows["level"] == "system").to_numpy()
    assert_frame_equal(rows[~drawn], before[~drawn])
    exact = rows["statistic"] != "soft_pairwise_accuracy"
    assert rows["value"][exact].tolist() == pytest.approx(before["value"][exact].tolist())
    assert rows["value"].tolist() == pytest.approx(before["value"].tolist(), abs=0.02)
