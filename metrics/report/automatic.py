"""Automatic scores beside the human results, and which of them can stand in for people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics.automatic.metric import IMPORTED
from metrics.correlation import ScoreAnalysis
from metrics.human import Measure
from metrics.human.wording import MISSING, Digits, count, one_line, paragraph, quoted
from metrics.i18n import gettext as _
from metrics.report.material import Material, Section
from metrics.report.tables import Cell, ReportTable, cut_short, estimate, heading
from metrics.stats.multiplicity import letters

_SHORT_NAME = 14
_ACCURACY, _SOFT_ACCURACY = "pairwise_accuracy", "soft_pairwise_accuracy"
_PARTS = ["value", "low", "high"]
_IN_PRINT = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "nist": "NIST",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougel": "ROUGE-L",
    "rougelsum": "ROUGE-Lsum",
}


def printed_name(scores: ScoreAnalysis, metric: str) -> str:
    """As papers write it, unless a score from elsewhere already goes by that name."""
    name, colon, settings = metric.partition(":")
    printed = _IN_PRINT.get(name, name) + colon + settings
    return one_line(metric if (scores.systems["metric"] == printed).any() else printed)


def scored(scores: ScoreAnalysis, section: Section) -> Iterator[tuple[Measure, pd.DataFrame]]:
    """Each metric, with its value, low and high for those of the section's systems that have it."""
    systems = scores.systems[scores.systems["condition"] == section.condition]
    systems = systems[systems["system"].isin(section.shown["system"]) & systems["value"].notna()]
    for name, rows in systems.groupby("metric", sort=False):
        if scores.criteria.get(name, section.criterion) != section.criterion:
            continue
        metric = Measure(name, printed_name(scores, name), bool(rows["higher_is_better"].iloc[0]))
        yield metric, rows.set_index("system")[_PARTS].astype(float)


def scored_apart(scores: ScoreAnalysis, metric: str) -> list[str]:
    """The references, which have one reference fewer than the systems to be scored against."""
    rows = scores.systems[scores.systems["metric"] == metric]
    is_reference = rows["is_reference"].astype(bool)
    is_level = is_reference.all() or "reference=" in metric
    return [] if is_level else rows["system"][is_reference].tolist()


def correlations(material: Material, section: Section) -> pd.DataFrame:
    """With the primary measure. The metric that orders the systems most as people do is first."""
    rows = section.rows_of(material.related.correlations)
    rows = rows[rows["measure"] == section.primary.key].dropna(subset="value")
    keys = [_statistic(rows, "system", name)["value"] for name in (_ACCURACY, _SOFT_ACCURACY)]
    order = pd.DataFrame(dict(enumerate(keys)), index=rows["metric"].unique())
    order = order.sort_values([0, 1], ascending=False)
    return rows.sort_values("metric", key=order.index.get_indexer, kind="stable")


def _statistic(rows: pd.DataFrame, level: str, statistic: str) -> pd.DataFrame:
    return rows[(rows["level"] == level) & (rows["statistic"] == statistic)].set_index("metric")


def stand_in(material: Material, section: Section) -> str:
    if material.withheld:
        return ""
    rows = correlations(material, section)
    sentences = []

    def named(row: pd.Series) -> str:
        return quoted(printed_name(material.related, str(row.name)))

    if len(accuracies := _statistic(rows, "system", _ACCURACY).dropna(subset="low")):
        beyond_chance = accuracies[accuracies["low"] > 0.5]
        best = (beyond_chance if len(beyond_chance) else accuracies).iloc[0]
        about = {part: f"{best[part]:.0%}" for part in _PARTS} | {"metric": named(best)}
        verdict = _("No score was shown to order the systems as the judges do, beyond chance.")
        if len(beyond_chance):
            verdict = _("%(metric)s orders the systems more like the judges than chance would.")
        share = _(
            "%(metric)s agreed with them on %(value)s of the pairs of systems "
            "(95%% interval %(low)s to %(high)s), where chance gives half."
        )
        sentences += [verdict % about, share % about]
        if len(accuracies) > 1 and best["value"] == accuracies["value"].max():
            sentences.append(_("No other score agreed more often."))
    if len(items := _statistic(rows, "item", "kendall")):
        best = items.loc[items["value"].idxmax()]
        sentence = _("Item by item, Kendall's τ is %(value)s for %(metric)s.")
        if len(items) > 1:
            sentence = _("Item by item, the highest Kendall's τ is %(value)s, for %(metric)s.")
        value = Digits(2).with_interval(*best[_PARTS])
        sentences.append(sentence % {"value": value, "metric": named(best)})
    if rows["metric"].nunique() > 1:
        sentences.append(
            _(
                "The scores were not tested against each other, and the best of several tends "
                "to look better than it is."
            )
        )
    return paragraph(sentences)


def score_tables(material: Material, section: Section) -> Iterator[ReportTable]:
    primary, shown = section.primary, section.shown.set_index("system")
    parts = [section.keys[primary.key] + part for part in ("", "_low", "_high")]
    parts.append(f"{primary.key}_letters")
    digits = section.digits(primary)
    first = [
        [Cell(one_line(system)), estimate(digits, *row)]
        for system, *row in shown[parts].itertuples()
    ]
    metrics = list(scored(material.related, section))
    note = _(
        "Brackets hold 95%% intervals: for a score, from a bootstrap over all the documents that "
        "it was computed on. In a column, systems that share a letter were not shown to differ."
    )
    # As many as fit across a printed page.
    step = 4 if all(len(metric.label) <= _SHORT_NAME for metric, _values in metrics) else 2
    for number, start in enumerate(range(0, len(metrics), step), 1):
        some = metrics[start : start + step]
        columns = [_score_cells(material.related, section, *each) for each in some]
        yield ReportTable(
            f"scores{number if start else ''}-{section.slug}",
            _("%(section)s: automatic scores beside the human results.")
            % {"section": section.label},
            [
                Cell(_("System")),
                heading(primary)._replace(below=_("human")),
                *(heading(metric) for metric, _values in some),
            ],
            [[*row, *cells] for row, *cells in zip(first, *columns, strict=True)],
            paragraph([note % {}, cut_short(section)]),
        )


def _score_cells(
    scores: ScoreAnalysis, section: Section, metric: Measure, values: pd.DataFrame
) -> list[Cell]:
    pairs = scores.comparisons
    pairs = pairs[(pairs["condition"] == section.condition) & (pairs["measure"] == metric.key)]
    pairs = pairs[pairs["system_a"].isin(values.index) & pairs["system_b"].isin(values.index)]
    pairs = pairs.dropna(subset="p")
    order = values.sort_values("value", ascending=not metric.higher_is_better, kind="stable").index
    order = order[order.isin([*pairs["system_a"], *pairs["system_b"]])]
    a, b = order.get_indexer(pairs["system_a"]), order.get_indexer(pairs["system_b"])
    different = np.zeros((len(order), len(order)), dtype=bool)
    different[a, b] = different[b, a] = pairs["significant"].to_numpy(bool)
    marks = dict(zip(order, letters(different), strict=True))
    digits = Digits.suiting(values["value"])
    return [
        estimate(digits, value, low, high, marks.get(system, ""))
        for system, value, low, high in values.reindex(section.shown["system"]).itertuples()
    ]


def correlations_table(material: Material, section: Section) -> ReportTable | None:
    if (rows := correlations(material, section)).empty:
        return None
    systems, items = _("systems"), _("items")
    columns = {
        ("system", _ACCURACY): Cell(_("Accuracy"), systems),
        ("system", _SOFT_ACCURACY): Cell(_("Soft accuracy"), systems),
        ("system", "pearson"): Cell("r", systems),
        ("system", "kendall"): Cell("τ", systems),
        ("item", "pearson"): Cell("r", items),
        ("item", "kendall"): Cell("τ", items),
    }
    cells = {
        (row.metric, row.level, row.statistic): estimate(Digits(2), row.value, row.low, row.high)
        for row in rows.itertuples()
    }
    sizes = rows.groupby("level")["n"].max()
    note = _(
        "Accuracy is the share of pairs of systems that a score orders as the judges do; soft "
        "accuracy also weighs how sure each side is. r is Pearson's and τ Kendall's correlation, "
        "signed so that positive means agreement. Brackets hold 95%% intervals. Systems: up to "
        "%(systems)s. Items: up to %(items)s."
    ) % {"systems": count(sizes.get("system", 0)), "items": count(sizes.get("item", 0))}
    return ReportTable(
        f"correlations-{section.slug}",
        _("%(section)s: how far each score agrees with the judges' %(measure)s.")
        % {"section": section.label, "measure": section.primary.label},
        [Cell(_("Score")), *columns.values()],
        [
            [
                Cell(printed_name(material.related, metric)),
                *(cells.get((metric, *key), Cell(MISSING)) for key in columns),
            ]
            for metric in rows["metric"].unique()
        ],
        note,
    )


def signatures(scores: ScoreAnalysis) -> list[tuple[str, str]]:
    """Each metric and signature once. A score that was made elsewhere may have none."""
    systems = scores.systems
    # A reference is scored against fewer references, and so has a signature of its own.
    systems = systems.sort_values("is_reference", kind="stable").drop_duplicates(
        ["metric", "signature"]
    )
    pairs = zip(systems["metric"], systems["signature"].replace(IMPORTED, ""), strict=True)
    ordered = sorted(pairs, key=lambda pair: pair[0])
    return [(printed_name(scores, metric), one_line(signature)) for metric, signature in ordered]
