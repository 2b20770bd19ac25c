"""Which score belongs to which judged output, and what counts as one document."""

import numpy as np
import pandas as pd

from metrics.correlation.systems import MetricRows, sums_by
from metrics.human.columns import as_plain
from metrics.stats.estimate import Floats

_OUTPUT = ["metric", "system", "parent", "document", "topic"]


def with_shared_parents(
    scores: pd.DataFrame, judged: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Either table may know the documents' parents. Afterwards both do."""
    scores, judged = as_plain(scores), as_plain(judged)
    known = [
        rows.loc[rows["parent"] != "", ["document", "parent"]].drop_duplicates()
        for rows in (scores, judged)
    ]
    if any(each["document"].duplicated().any() for each in known):
        # Segments are numbered anew in each parent, so a key alone names none of them.
        return scores, judged
    parents = dict(pd.concat(known[::-1]).to_numpy().tolist())
    for rows in (scores, judged):
        rows["parent"] = pd.Series([parents.get(key, "") for key in rows["document"]], dtype=object)
    return scores, judged


def by_condition(scores: pd.DataFrame, judged: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A score with no condition serves every one. Documents are in the order of their keys."""
    names = sorted({*scores["condition"], *judged["condition"]})
    if "" not in set(judged["condition"]):
        names = [name for name in names if name] or names
    conditions = {}
    for name in names:
        rows = scores[scores["condition"].isin([name, ""])]
        rows = rows.sort_values([*_OUTPUT, "condition"], kind="stable")
        conditions[name] = rows.drop_duplicates(_OUTPUT, keep="last")
    return {name: rows for name, rows in conditions.items() if rows["value"].notna().any()}


class Judged:
    """The outputs that people judged under one condition.

    In a relevance study the thing judged is all of a system's summaries for a topic.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        self.by_topic = bool((rows["document"] == "").all())
        self._keys = ["topic"] if self.by_topic else ["parent", "document", "topic"]
        output = rows.groupby(["system", *self._keys]).ngroup()
        self.rows = rows.assign(output=output)
        self.outputs = self.rows.drop_duplicates("output").sort_values("output")
        self.item = self.outputs.groupby(self._keys).ngroup().to_numpy()
        self.document = pd.factorize(self.documents_of(self.outputs), sort=True)[0]

    def documents_of(self, rows: pd.DataFrame) -> pd.Series:
        """For rows of either table, the name of what is resampled as a whole."""
        names = ("d" + rows["document"]).where(rows["parent"] == "", "p" + rows["parent"])
        return names.where(rows["topic"] == "", "t" + rows["topic"]) if self.by_topic else names

    def scores(self, metric: MetricRows) -> Floats:
        """For each output, its score or NaN. A score with no topic serves every one."""
        rows = metric.rows[["system", *self._keys]].assign(row=np.arange(len(metric.rows)))
        wanted = self.outputs[["system", *self._keys, "output"]]
        pairs = wanted.merge(rows)
        if not self.by_topic:
            loose = wanted[~wanted["output"].isin(pairs["output"])].merge(
                rows, on=["system", "parent", "document"]
            )
            pairs = pd.concat([pairs, loose[(loose["topic_x"] == "") | (loose["topic_y"] == "")]])
        output, row = pairs["output"].to_numpy(np.intp), pairs["row"].to_numpy(np.intp)
        values = metric.rule.aggregate(sums_by(output, metric.statistics[row], len(wanted)))
        counts = np.bincount(output, minlength=len(wanted))
        # A single segment's BLEU is not quite the BLEU of a corpus of one.
        alone = counts[output] == 1
        values[output[alone]] = metric.rows["value"].to_numpy()[row[alone]]
        return np.where(counts > 0, values, np.nan)
