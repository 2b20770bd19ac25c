"""What the tables of automatic scores hold."""

from metrics.contents import AS_USUAL, Contents

SYSTEM_SCORES = Contents(
    "system_scores.csv?",
    "has each system's scores.",
    {
        "system condition metric value": AS_USUAL,
        "low high": "are the [95% interval](scores.md#intervals-and-comparisons).",
        "higher_is_better signature": AS_USUAL,
        "n": "counts the items.",
        "is_reference": AS_USUAL,
        "test note": "name the bootstrap, and say why a value is blank or needs care.",
    },
)
CORRELATIONS = Contents(
    "correlations.csv?",
    "[relates each score to each measure](../explanation/statistics.md#scores-beside-people).",
    {
        "metric criterion condition measure": AS_USUAL,
        "level": "is `system` or `item`.",
        "statistic value low high": "give each statistic with its 95% interval.",
        "n": "counts the systems or items.",
        "blank": AS_USUAL,
    },
)

SCORES = (
    Contents(
        "scores.csv?",
        "has a row for each output and automatic score.",
        {
            "metric value signature higher_is_better": "give [the score](scores.md).",
            "is_reference": "marks a reference, which is scored against the others.",
            "statistics": "holds the counts whose sums give a system's BLEU, chrF or NIST.",
            "system_signature": "is the signature of that sum's score.",
        },
    ),
    SYSTEM_SCORES,
    Contents(
        "score_comparisons.csv?",
        "has the main columns of `comparisons.csv`, with the score as its `measure`.",
        {
            "measure system_a system_b difference low high p p_adjusted significant better": (
                AS_USUAL
            ),
            "test n note signature": AS_USUAL,
        },
    ),
    CORRELATIONS,
)
