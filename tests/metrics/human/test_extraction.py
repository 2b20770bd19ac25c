import itertools

import numpy as np
import pandas as pd
import pytest
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from metrics.automatic.extracts import compared_form
from metrics.errors import InputError
from metrics.human import analyze
from metrics.text import get_language


def table(extracts, sentences=8):
    return pd.DataFrame(
        {"participant": judge, "document": "d", "sentence": number, "value": int(number in picked)}
        for judge, picked in extracts.items()
        for number in range(1, sentences + 1)
    )


def statistics(analysis):
    return analysis.agreement.set_index("statistic").value


def test_overlap_is_the_mean_f_of_the_pairs():
    analysis = analyze(table({"a": {1, 2, 5}, "b": {1, 2, 3}, "c": {2, 6, 7, 8}}), "extraction")
    row = analysis.results.iloc[0]
    assert (row.judges, row.sentences, row.picked_by_all) == (3, 8, 1)
    assert row.overlap == pytest.approx((2 / 3 + 2 / 7 + 2 / 7) / 3)
    assert row.chance == pytest.approx((3 / 8 + 3 / 7 + 3 / 7) / 3)
    assert analysis.item_scores.picked.tolist() == [2, 3, 1, 0, 1, 1, 1, 1]
    assert "0.41" in analysis.headline[0]


def test_agreement_of_real_extractors_equals_that_of_other_tools(real_data):
    folder, split = real_data / "extracts-bn", get_language("bn").sentence_spans

    def forms(text):
        return [compared_form(text[start:end]) for start, end in split(text)]

    documents = pd.read_csv(folder / "documents.csv").set_index("document").text.head(25).map(forms)
    answers = pd.DataFrame(
        {"participant": judge, "document": key, "sentence": number, "value": int(form in picked)}
        for judge, key, text in pd.read_csv(folder / "outputs.csv").itertuples(index=False)
        if key in documents and (picked := forms(text))
        for number, form in enumerate(documents[key], 1)
    )
    grid = answers.pivot(index=["document", "sentence"], columns="participant", values="value")
    pairs = list(itertools.combinations(grid, 2))
    task = AnnotationTask([(j, item, value) for j in grid for item, value in grid[j].items()])
    overlaps = [f1_score(own[a], own[b]) for _, own in grid.groupby("document") for a, b in pairs]
    assert statistics(analyze(answers, "extraction")).to_dict() == pytest.approx(
        {
            "krippendorff_alpha_nominal": task.alpha(),
            "cohen_kappa": np.mean([cohen_kappa_score(grid[a], grid[b]) for a, b in pairs]),
            "fleiss_kappa": fleiss_kappa(aggregate_raters(grid.to_numpy())[0]),
            "extract_overlap": np.mean(overlaps),
        },
        abs=1e-9,
    )


def test_what_cannot_be_measured_is_said():
    alone = analyze(table({"a": {1}}), "extraction")
    assert statistics(alone).isna().all()
    assert "agreement cannot be measured" in alone.headline[-1]
    picks_only = analyze(table({"a": {1, 2}, "b": {2, 3}}).query("value == 1"), "extraction")
    assert statistics(picks_only).extract_overlap == 0.5
    assert any("may lack rows" in note for note in picks_only.notes)
    assert analyze(table({"a": {1}}).assign(excluded=1), "extraction").results.empty


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("value", "2", "neither 1 nor 0"),
        *(("sentence", cell, "not a sentence’s number") for cell in ["", "1.5", "-1", "one"]),
        ("sentence", "2", "repeats"),
    ],
)
def test_a_wrong_cell_is_named(column, cell, message):
    answers = table({"a": {1}}).astype(str)
    answers.loc[0, column] = cell
    with pytest.raises(InputError, match=message):
        analyze(answers, "extraction")
