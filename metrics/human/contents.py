"""What the tables of an analysis hold. A protocol declares its own measures and tables."""

from metrics.contents import AS_USUAL, Contents

# MEASURE stands for each of the protocol's measures.
SCORES = Contents(
    "results.csv",
    "has a row for each system, condition and criterion, best first. `MEASURE` stands for each of "
    "[the protocol's measures](protocols.md).",
    {
        "MEASURE_low MEASURE_high": "are its 95% interval.",
        "MEASURE_blank": "gives [the reason](columns.md#blanks) if a number is missing.",
        "MEASURE_adjusted MEASURE_adjusted_low MEASURE_adjusted_high": (
            "are what it would be had all systems met the same documents and judges. The order "
            "of the rows follows these."
        ),
        "MEASURE_letters": "has a letter in common for systems that do not differ significantly.",
        "MEASURE_cluster": "goes up by one where every system above beats every system below.",
        "MEASURE_letters_these_judges MEASURE_cluster_these_judges": (
            "are the same for these judges alone."
        ),
        "n judges documents?": "count the answers, judges and documents behind the row.",
        "population": "says whom the intervals hold for.",
    },
)
COMPARISONS = Contents(
    "comparisons.csv",
    "has a row for each measure and pair of systems. Holm's adjustment covers one measure, "
    "condition and criterion.",
    {
        "criterion condition": AS_USUAL,
        "measure system_a system_b": "say what is compared.",
        "difference low high": (
            "are a − b as the test estimates it, and a 95% interval that is not adjusted for the "
            "number of pairs."
        ),
        "p p_adjusted": "are two-sided, before and after Holm's adjustment.",
        "test": "names [the test](columns.md#tests).",
        "population": (
            "says whom it holds for: **new judges if the study has ten or more, and otherwise "
            "these judges**."
        ),
        "significant better": "give the verdict at 5%, and the winner.",
        "se df": "are the standard error and the degrees of freedom.",
        "raw_difference": "is the difference of the plain scores.",
        "ratio ratio_low ratio_high": "are a ÷ b, for times.",
        "blank": "says why there is no test.",
        "p_these_judges p_these_judges_adjusted significant_these_judges low_these_judges "
        "high_these_judges better_these_judges": "always hold for these judges.",
        "p_new_judges p_new_judges_adjusted significant_new_judges": "always hold for new judges.",
        "se_these_judges df_these_judges": "belong to the test for these judges.",
    },
)
AGREEMENT = Contents(
    "agreement.csv",
    "says how far the judges agree on each criterion.",
    {
        "criterion": AS_USUAL,
        "statistic value": "give [each statistic](../explanation/statistics.md#agreement).",
        "n": "counts its items.",
        "blank": AS_USUAL,
    },
)
JUDGES = Contents(
    "judges.csv",
    "sets each judge beside the others.",
    {
        "criterion participant": AS_USUAL,
        "items mean median_seconds": "describe the judge's answers.",
        "shared_items": "counts the items that others answered too.",
        "rest_agreement": "is the share of the others' answers that equal the judge's.",
        "rest_correlation rest_difference": "compare the judge with the others' mean.",
    },
)
WMT = Contents(
    "wmt.csv?",
    "comes with `--convention wmt`.",
    {
        "system condition criterion measure": AS_USUAL,
        "mean cluster rank_low rank_high wins losses": (
            "follow [WMT's method](../explanation/statistics.md#wmts-clusters)."
        ),
        "segments domains": "count what the row rests on.",
    },
)

RESULTS = (
    SCORES,
    COMPARISONS,
    AGREEMENT,
    JUDGES,
    Contents("item_scores.csv", "has each output's measures.", {"n?": "counts its answers."}),
    Contents(
        "results_with_excluded.csv?",
        "puts the excluded answers back, except those of a dropout whose replacement got further.",
        like="results.csv",
    ),
    Contents("comparisons_with_excluded.csv?", "has the tests with them.", like="comparisons.csv"),
    Contents("agreement_with_excluded.csv?", "has the agreement with them.", like="agreement.csv"),
)

BREAKDOWNS = (
    Contents(
        "breakdown.csv?",
        "comes with `--by`, and has the results for each value of a field.",
        {
            "by level": (
                "are the field and its value. An empty level is the mean over the values, with "
                "equal weights."
            )
        },
        like="results.csv",
    ),
    Contents(
        "breakdown_comparisons.csv?",
        "has their tests.",
        {
            "by level": AS_USUAL,
            "dependence dependence_low dependence_high": (
                "are a pair's difference at this level less that at the others."
            ),
            "dependence_p dependence_p_adjusted depends": "test whether that is more than chance.",
        },
        like="comparisons.csv",
    ),
    WMT,
)

MODELS = (
    Contents(
        "models.csv?",
        "compares each model with the people. An empty criterion stands for all together.",
        {
            "model statistic value": (
                "give [each statistic](../explanation/statistics.md#models-beside-people)."
            ),
            "n low high p": "are filled in where they apply.",
        },
    ),
    Contents(
        "model_gaps.csv?",
        "has a row for each model and pair of systems.",
        {
            "model choice system_a system_b": AS_USUAL,
            "difference low high p_adjusted": "are for the model's gap less people's.",
        },
    ),
    Contents(
        "combined.csv?",
        "has the results from people and models together.",
        {
            "model weight correlation saved": (
                "give [its terms](../explanation/statistics.md#models-beside-people)."
            ),
            "people_documents model_documents": "count what each judged.",
        },
        like="results.csv",
    ),
    Contents(
        "combined_comparisons.csv?",
        "has their tests.",
        {"model weight saved": AS_USUAL},
        like="comparisons.csv",
    ),
)
