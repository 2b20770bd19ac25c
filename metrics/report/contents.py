"""What a report's files for readers hold, and those of an overview."""

from metrics.contents import AS_USUAL, Contents

REPORT = (
    Contents("report.html?", "is one page that needs no network."),
    Contents("results.xlsx", "has the tables as sheets."),
    Contents("methods.txt methods.md datasheet.md", "are for [your paper](../recipes/paper.md)."),
    Contents(
        "tables/main.csv?",
        "is the main table, with a column `NAME` for each criterion and condition. Its scores are "
        "adjusted ones if the plain ones would change the order, or misstate a gap by more than a "
        "standard error.",
        {
            "NAME_low NAME_high": "are the 95% interval.",
            "NAME_raw?": "is the plain score, beside an adjusted one.",
            "NAME_best": "is 1 for the best in each set of systems that the design links.",
            "NAME_mark? NAME_p_these_judges? NAME_p_new_judges?": (
                "give [the test against the best](../recipes/paper.md#say-whom-a-result-holds-for)."
            ),
        },
    ),
    Contents(
        "tables/main.tex? tables/agreement.tex? tables/results*.tex? tables/comparisons*.tex? "
        "tables/scores*.tex? tables/correlations*.tex? tables/excluded*.tex? "
        "tables/breakdown*.tex? tables/wmt*.tex? tables/model*.tex? tables/combined*.tex?",
        "are LaTeX tables. A protocol's own tables come under the names of their CSV files.",
    ),
    Contents(
        "figures/main.*? figures/systems*? figures/bradley-terry*?",
        "show the systems with their intervals.",
    ),
    Contents("figures/matrix*?", "sets each system against every other."),
    Contents(
        "figures/ranks*? figures/values*? figures/outcomes*?",
        "show how often each answer was given.",
    ),
    Contents(
        "figures/*-time*? figures/*-length*? figures/*-weighted_errors*? figures/metric-*?",
        "plot the primary measure against its cost, or against an automatic score.",
    ),
)

OVERVIEW = (
    Contents(
        "overview.csv",
        "has a row for each study, language pair and system.",
        {
            "study pair measure": "say what was judged.",
            "score low high best mark": "are as in the study's main table.",
        },
    ),
    Contents(
        "overall.csv?",
        "has a shared task's [overall rank](../recipes/shared-task.md#the-overall-rank).",
        {
            "study measure": AS_USUAL,
            "overall": "is the score to expect on the average pair.",
            "pairs": "counts the pairs that the system entered.",
            "rank rank_low rank_high": "give its rank, and those that the tests leave open.",
        },
    ),
    Contents(
        "overall_comparisons.csv?",
        "has those tests, with the main columns of `comparisons.csv`.",
        {
            "study measure system_a system_b pairs": AS_USUAL,
            "difference low high p p_adjusted significant better": AS_USUAL,
        },
    ),
    Contents("tables/overview*.tex", "has the tables in LaTeX."),
)
