"""The adjusted means against plain least squares, refitted wherever something is left out."""

import numpy as np
import pytest
from scipy import stats

from metrics.stats import adjusted
from metrics.stats.adjusted import Design
from metrics.stats.effects import of_pairs


def ragged(seed, systems=4, documents=12, judges=5, segments=3, share=0.3):
    """System, judge, document and item of a study with segments, gaps and shared outputs."""
    rng = np.random.default_rng(seed)
    parent = np.repeat(range(documents), rng.integers(1, segments + 1, documents))
    cells = np.indices((systems, judges, len(parent))).reshape(3, -1)
    system, judge, item = cells[:, rng.random(cells.shape[1]) < share]
    values = rng.normal(size=len(item)) + rng.normal(size=judges)[judge] + item / 5 + system / 3
    return values, system, judge, parent[item], item


def fit(values, system, judge, document, item=None):
    item = document if item is None else item
    return Design(system, judge, document, item, system.max() + 1).fit(values)


def least_squares(values, system, judge, item):
    """The matrix whose product with the values gives the systems' effects."""
    same_output = np.equal.outer(system, system) & np.equal.outer(item, item)
    root = same_output.sum(axis=1) ** -0.5
    dummies = np.hstack([np.eye(each.max() + 1)[each] for each in (system, judge, item)])
    return (np.linalg.pinv(dummies * root[:, None], rtol=1e-10) * root)[: system.max() + 1], root


@pytest.mark.parametrize(
    "shape", [{}, {"systems": 9, "documents": 30, "judges": 2, "segments": 1, "share": 0.13}]
)
def test_differences_and_what_each_document_does_to_them(shape):
    values, system, judge, document, item = ragged(1, **shape)
    found = fit(values, system, judge, document, item)
    weights, root = least_squares(values, system, judge, item)
    effects = weights @ values
    pairs = found.differences(these_judges=True)
    assert pairs.value == pytest.approx(np.subtract.outer(effects, effects))
    for place, each in enumerate(np.unique(document)):
        rest = [part[document != each] for part in (values, system, judge, item)]
        moved = effects - least_squares(*rest)[0] @ rest[0]
        assert found.deviations[place] - found.deviations[place, 0] == pytest.approx(
            moved - moved[0], abs=1e-9
        )
    shares = np.bincount(document, ((weights[0] - weights[1]) / root) ** 2)
    assert pairs.df[0, 1] == pytest.approx(shares.sum() ** 2 / (shares**2).sum() - 1)


def test_a_complete_design_gives_plain_means_and_the_paired_t():
    system, judge, document = np.indices((3, 4, 15)).reshape(3, -1)
    values = np.random.default_rng(0).normal(system / 2 + judge + document / 4)
    table = values.reshape(3, 4, 15).mean(axis=1)
    found, paired = fit(values, system, judge, document), stats.ttest_rel(table[0], table[2])
    assert found.intervals().value == pytest.approx(table.mean(axis=1))
    pairs = found.differences(these_judges=True)
    assert (pairs.p[0, 2], pairs.df[0, 2]) == pytest.approx((paired.pvalue, 14))


def test_for_new_judges_two_crossed_systems_get_the_variance_of_the_mean_squares():
    system, judge, document = np.indices((2, 12, 15)).reshape(3, -1)
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(size=(2, 12))[system, judge] + rng.normal(size=15)[document])
    gaps = np.subtract(*values.reshape(2, 12, 15))
    rest = gaps - gaps.mean(axis=0) - gaps.mean(axis=1, keepdims=True) + gaps.mean()
    expected = gaps.mean(axis=1).var(ddof=1) / 12 + gaps.mean(axis=0).var(ddof=1) / 15
    expected -= (rest**2).sum() / (11 * 14) / gaps.size
    pairs = fit(values, system, judge, document).differences(these_judges=False)
    assert pairs.se[0, 1] ** 2 == pytest.approx(expected, rel=0.1)
    assert 9 < pairs.df[0, 1] < 13


@pytest.mark.slow
def test_the_variance_for_new_judges_is_right_on_average():
    system, document = np.indices((4, 60)).reshape(2, -1)
    rng = np.random.default_rng(0)
    judge = rng.integers(0, 10, len(system))
    design = Design(system, judge, document, document, 4)
    weights = least_squares(None, system, judge, document)[0]
    by_cell = weights @ np.eye(40)[judge * 4 + system]
    truth = of_pairs(weights @ weights.T + 0.5 * by_cell @ by_cell.T)
    found = [
        design.fit(rng.normal(rng.normal(0, 0.5**0.5, (10, 4))[judge, system]))
        .differences(these_judges=False)
        .se
        ** 2
        for _ in range(150)
    ]
    pairs = np.triu_indices(4, 1)
    assert np.mean(found, axis=0)[pairs].mean() == pytest.approx(truth[pairs].mean(), rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_names_and_order_change_nothing_and_the_broader_claim_implies_the_other(seed):
    values, *keys = ragged(seed, judges=(3, 12)[seed % 2], share=0.15)
    rng = np.random.default_rng(seed)
    rows, names = rng.permutation(len(values)), [rng.permutation(k.max() + 1) for k in keys]
    first = fit(values, *keys)
    second = fit(values[rows], *(new[old[rows]] for new, old in zip(names, keys, strict=True)))
    assert second.intervals().low[names[0]] == pytest.approx(first.intervals().low, nan_ok=True)
    p = [first.differences(these_judges=each).p for each in (True, False)]
    for these_judges, expected in zip((True, False), p, strict=True):
        renamed = second.differences(these_judges=these_judges).p[np.ix_(names[0], names[0])]
        assert renamed == pytest.approx(expected, nan_ok=True)
    assert not (p[1] < p[0] - 1e-12).any()


def test_pairs_that_no_document_or_only_one_links_are_blank():
    held = [range(10), range(10), range(9, 20), range(20, 30), range(20, 30)]
    system, document = np.array([(s, d) for s, own in enumerate(held) for d in own]).T
    values = np.random.default_rng(0).normal(size=len(system))
    pairs = fit(values, system, 0 * system, document).differences(these_judges=True)
    assert pairs.blank[0, 1:].tolist() == ["", "one_document", "not_linked", "not_linked"]
    assert pairs.blank[3, 4] == ""
    assert np.isnan(pairs.value[0, 3])


def test_two_panels_that_share_no_system_are_not_linked():
    system, seat, document = np.indices((4, 2, 10)).reshape(3, -1)
    values = np.random.default_rng(0).normal(size=len(system))
    pairs = fit(values, system, system // 2 * 2 + seat, document).differences(these_judges=True)
    assert pairs.blank[0, 1:].tolist() == ["", "not_linked", "not_linked"]


def test_judges_who_each_saw_one_system_link_none_in_either_claim():
    system, seat, document = np.indices((2, 6, 40)).reshape(3, -1)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2, 6))[system, seat] + rng.normal(0, 0.1, len(system))
    found = fit(values, system, system * 6 + seat, document)
    for these_judges in (True, False):
        pairs = found.differences(these_judges=these_judges)
        assert pairs.blank[0, 1] == "not_linked"
        assert np.isnan(pairs.p[0, 1])


def test_too_many_judges_to_fit_are_a_sample(monkeypatch):
    study = ragged(0)
    assert fit(*study).judges_fitted
    monkeypatch.setattr(adjusted, "MOST_JUDGES", 4)
    assert not fit(*study).judges_fitted


def test_batches_of_any_size_give_the_same(monkeypatch):
    study = ragged(3, judges=12, share=0.15)
    expected = fit(*study).differences(these_judges=False).p
    for module in ("effects", "tastes"):
        monkeypatch.setattr(f"metrics.stats.{module}.BATCH", 50)
    assert fit(*study).differences(these_judges=False).p == pytest.approx(expected, nan_ok=True)


def test_systems_with_segments_of_their_own_are_compared_by_document():
    system, document, _segment = np.indices((2, 10, 3)).reshape(3, -1)
    values = np.random.default_rng(0).normal(document)
    pairs = fit(values, system, 0 * system, document, np.arange(60)).differences(these_judges=True)
    assert pairs.p[0, 1] == pytest.approx(stats.ttest_rel(*values.reshape(2, 10, 3).mean(2)).pvalue)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_tiny_studies_give_numbers_or_reasons(seed):
    rng = np.random.default_rng(seed)
    keys = np.unique(rng.integers(0, rng.integers(1, 5, 3), (rng.integers(1, 25), 3)), axis=0).T
    found = Design(*keys, keys[2], 4).fit(rng.integers(0, 3, keys.shape[1]) * 1.0, coarse=True)
    assert (np.isnan(found.intervals().value) == (np.bincount(keys[0], minlength=4) == 0)).all()
    for these_judges in (True, False):
        pairs = found.differences(these_judges=these_judges)
        tested = pairs.blank == ""
        assert (pairs.se[tested] > 1e-6).all()
        assert ((pairs.p[tested] > 0) & (pairs.p[tested] <= 1)).all()
        assert np.isnan(pairs.se[~tested]).all()


def test_judges_with_two_answers_each_are_tested_for_new_judges():
    system, document = np.indices((3, 60)).reshape(2, -1)
    rng = np.random.default_rng(0)
    found = fit(rng.normal(3 * system), system, rng.permutation(180) % 90, document)
    assert found.differences(these_judges=False).p[0, 2] < 0.05
