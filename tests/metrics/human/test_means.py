import numpy as np
import pytest
from scipy import special, stats

from metrics.errors import InputError
from metrics.human import analyze
from metrics.human.means import finding_of_means


def of_one_judge(values, **options):
    document, nobody = np.arange(len(values)), np.zeros(len(values), dtype=int)
    return finding_of_means(np.array(values, float), nobody, nobody, document, document, **options)


def test_an_interval_is_stretched_away_from_a_bound():
    errors = [0, 0, 0, 1, 0, 6, 0, 1, 0, 2]
    low, high = stats.ttest_1samp(errors, 0).confidence_interval()
    assert of_one_judge(errors).scores.high == pytest.approx([high])
    counted = of_one_judge(errors, bounds=(0, np.inf)).scores
    assert (counted.low[0], counted.high[0]) == pytest.approx((low, np.exp(high - 1)))
    scored = of_one_judge(errors, bounds=(0, 10)).scores
    assert scored.high == pytest.approx([10 * special.expit((high - 1) / 0.9 - np.log(9))])


def test_segments_that_were_dealt_together_count_once_for_who_saw_what():
    system, parent = np.indices((2, 6)).reshape(2, -1).repeat(np.tile([40, 2], 6), axis=1)
    values, segment = np.random.default_rng(0).normal(size=len(system)), np.arange(len(system))
    found = finding_of_means(values, system, (system + parent) % 2, parent, segment)
    assert found.population == "documents, for these judges"


def test_a_stated_scale_bounds_the_intervals_and_the_answers(ratings):
    few = ratings[ratings.document.isin(["d0", "d1"])]
    assert analyze(few, "rating").results.mean_high.max() > 5
    results = analyze(few.assign(scale_min=1, scale_max=5), "rating").results
    assert (results.mean_low.min(), results.mean_high.max()) == (1, 5)
    with pytest.raises(InputError, match="outside its scale"):
        analyze(ratings.assign(scale_min=1, scale_max=4), "rating")


def test_a_slider_leads_with_the_interval_alpha_and_has_no_kappa(ratings):
    agreement = analyze(ratings.assign(scale_min=0, scale_max=100), "rating").agreement
    assert agreement.statistic.iloc[0] == "krippendorff_alpha_interval"
    assert agreement.set_index("statistic").blank["fleiss_kappa"] == "continuous_scale"
