"""What the files of a study of error spans hold."""

from metrics.contents import AS_USUAL, Contents, Measures

CONTENTS = (
    Measures(
        {
            "mean? mean_z?": "are those of the score, as in a rating.",
            "weighted_errors": (
                "counts 1 for a minor error and 5 for a major one. As in WMT's MQM, a minor error "
                "of punctuation counts 0.1 and a non-translation 25. Without severities, each "
                "counts 1. The sum has no cap, and is not divided by the length."
            ),
            "error_free?": (
                "is the share of outputs with no error, where no score is asked. The criterion "
                "is then `errors`, and weighted errors are primary."
            ),
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "weighted_errors": AS_USUAL,
            "spans": (
                "lists the marks as JSON, each with [`start`, `end`](exports.md#offsets), `text`, "
                "`severity`, `category`, and any `note`, `evidence` and `status`."
            ),
            "prefilled": "lists the marks that the judge was given.",
        },
    ),
    Contents("judges.csv", columns={"weighted_errors?": "is the judge's mean."}),
    Contents(
        "spans.csv",
        "has a row for each mark.",
        {
            "start end text severity category note? evidence? status?": AS_USUAL,
            "omission": "is 1 for an omission, which has no offsets.",
            "weight": "is what the mark counts.",
        },
    ),
    Contents(
        "errors_by_severity.csv errors_by_category.csv? errors_by_subcategory.csv?",
        "count each system's errors.",
        {
            "category? weighted_errors error_free?": AS_USUAL,
            "minor? major? omissions": "count each kind.",
            "errors?": "counts those with no severity.",
            "n?": "counts the answers.",
        },
    ),
    Contents(
        "prefilled.csv?",
        "has a row for each system.",
        {
            "n prefilled": "count the answers and the marks that were given.",
            "kept changed removed added": "count the marks that have each `status`.",
        },
    ),
    Contents(
        "prefilled_spans.csv?",
        "lists the marks that were given.",
        {"start end text severity category note? evidence? status? omission": AS_USUAL},
    ),
)
