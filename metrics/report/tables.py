"""Tables as a reader sees them, on the page and in LaTeX."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from metrics.human import Measure
from metrics.human.shown import MOST_ROWS, shown_tables
from metrics.human.waves import why_exploratory
from metrics.human.wording import MISSING, Digits, arrow, count, one_line, p_value, paragraph
from metrics.i18n import gettext as _
from metrics.report.material import Material, Section
from metrics.stats.estimate import ALPHA


class Cell(NamedTuple):
    text: str
    # In small type: an interval or a unit under the text, and letters raised after it.
    below: str = ""
    raised: str = ""
    bold: bool = False


@dataclass(frozen=True)
class ReportTable:
    """The first `text_columns` hold words, and the rest numbers."""

    name: str
    title: str
    header: list[Cell]
    rows: list[list[Cell]]
    note: str = ""
    text_columns: int = 1
    # The rows that start a new cluster or group.
    breaks: set[int] = field(default_factory=set)
    # For each column, the heading that it shares with its neighbours, if any column has one.
    groups: list[str] = field(default_factory=list)

    @property
    def spans(self) -> list[tuple[str, int]]:
        """Each shared heading, or gap between them, and how many columns it covers."""
        return [(label, len(list(run))) for label, run in itertools.groupby(self.groups)]

    @property
    def headings(self) -> list[str]:
        """Each column's heading after that of its group, as plain text."""
        both = itertools.zip_longest(self.groups, (cell.text for cell in self.header))
        return [" · ".join(filter(None, each)) for each in both]

    @property
    def texts(self) -> list[list[str]]:
        return [[cell.text + cell.raised for cell in row] for row in self.rows]

    @property
    def raised_widths(self) -> list[float]:
        """The ems that each column keeps for raised letters, so that its digits stay in line."""
        columns = zip(*self.rows, strict=True)
        return [round(0.45 * max(len(cell.raised) for cell in column), 2) for column in columns]


def heading(measure: Measure) -> Cell:
    return Cell(f"{measure.label} {arrow(measure)}".strip(), measure.unit)


def estimate(digits: Digits, value: float, low: float, high: float, letters: str = "") -> Cell:
    return Cell(digits(value), digits.interval(low, high), letters)


def changes(values: Any) -> set[int]:
    keys = list(map(str, values))
    return {row for row in range(1, len(keys)) if keys[row] != keys[row - 1]}


def results_table(material: Material, section: Section) -> ReportTable:
    measures, primary, shown = section.measures, section.primary, section.shown
    digits = {measure.key: section.digits(measure) for measure in measures}
    clusters = shown[f"{primary.key}_cluster_these_judges"]
    tested = clusters.notna().any()
    header = [Cell(_("System")), Cell(_("Cluster"))] if tested else [Cell(_("System"))]
    for measure in measures:
        header += [heading(measure), *[Cell(_("Raw"))] * section.is_adjusted(measure)]
    rows = []
    for row, cluster in zip(shown.to_dict("records"), clusters, strict=True):
        cells = [Cell(one_line(row["system"]), raised="§" if row.get("anchor") else "")]
        if tested:
            cells.append(Cell(MISSING if pd.isna(cluster) else str(cluster)))
        for key, written in digits.items():
            value, low, high = (row[section.keys[key] + part] for part in ("", "_low", "_high"))
            cells.append(estimate(written, value, low, high, row[f"{key}_letters_these_judges"]))
            if section.keys[key] != key:
                cells.append(Cell(written(row[key])))
        rows.append([*cells, Cell(count(row["n"]))])
    return ReportTable(
        f"results-{section.slug}",
        _("%(section)s: results by system.") % {"section": section.label},
        [*header, Cell(_("Answers"))],
        rows,
        paragraph(_about_results(material, section)),
        breaks=changes(clusters),
    )


def _about_results(material: Material, section: Section) -> Iterator[str]:
    analysis, shown = material.analysis, section.shown
    yield why_exploratory(analysis.facts)
    if "answer_level" in shown:
        yield _(
            "Answer Level A counts the texts graded A as relevant, and Level B those graded A or "
            "B. TIME is for all of a topic's texts, and LENGTH for one."
        )
    if section.primary.directed:
        yield _("Arrows point to the better end.")
    if any(map(section.is_adjusted, section.measures)):
        yield _("A score with a raw one beside it is adjusted.")
        yield material.adjustment
    if shown[[f"{measure.key}_low" for measure in section.measures]].notna().any(axis=None):
        yield _("Brackets hold 95%% intervals.") % {}
        yield from (analysis.glossary.get(code, "") for code in shown["population"].unique())
    if section.comparisons["p_these_judges"].notna().any():
        yield _(
            "In a column, systems that share a letter were not shown to differ (Holm-adjusted "
            "tests at the 0.05 level)."
        )
        yield _("Letters and clusters hold for these judges.")
    if any(_differ_but_overlap(section, measure) for measure in section.measures):
        yield _("Overlapping intervals are no test: some systems differ although theirs overlap.")
    if shown[f"{section.primary.key}_cluster_these_judges"].nunique() > 1:
        yield _("By %(measure)s, each system significantly beats all those in later clusters.") % {
            "measure": section.primary.label
        }
    elif (
        section.primary.directed
        and section.pairs(section.primary)["significant_these_judges"].any()
    ):
        yield _(
            "There is only one cluster: at no place in the order does every system above "
            "significantly beat every system below."
        )
    if "anchor" in shown and shown["anchor"].any():
        yield _("§ marks an anchor, which is compared with a system on the screens that show both.")
    blanks = {code for measure in section.measures for code in shown[f"{measure.key}_blank"]}
    if reasons := [analysis.glossary[code] for code in sorted(blanks - {""})]:
        yield _("Some intervals are blank.")
        yield from reasons
    yield cut_short(section)


def _differ_but_overlap(section: Section, measure: Measure) -> bool:
    pairs = section.pairs(measure).query("significant_these_judges == 1")
    scores = section.estimates(measure)
    low, high = scores["low"], scores["high"]
    a, b = pairs["system_a"], pairs["system_b"]
    return bool(((a.map(low) <= b.map(high)) & (b.map(low) <= a.map(high))).any())


def cut_short(section: Section) -> str:
    if len(section.shown) == len(section.results):
        return ""
    sentence = _("Only the best %(shown)d of %(total)d systems are shown.")
    return sentence % {"shown": len(section.shown), "total": len(section.results)}


def comparisons_table(material: Material, section: Section) -> ReportTable | None:
    primary, glossary = section.primary, material.analysis.glossary
    if (pairs := section.ordered_pairs(primary)).empty:
        return None
    digits = section.digits(primary)
    rows = [
        [
            Cell(one_line(pair.system_a)),
            Cell(one_line(pair.system_b)),
            Cell(digits(pair.difference)),
            Cell(digits.interval(pair.low, pair.high) or MISSING),
            *(_tested(p) for p in (pair.p_these_judges_adjusted, pair.p_new_judges_adjusted)),
        ]
        for pair in pairs.itertuples()
    ]
    labels = (_("System A"), _("System B"), "A − B", _("95%% interval") % {})
    claims = [Cell(_("Holm's p"), whom) for whom in (_("these judges"), _("new judges"))]
    tested = pairs.dropna(subset="p")
    codes = [*tested["test"], *pairs["blank"]]
    notes = [glossary[code] for code in dict.fromkeys(codes) if code]
    if len(tested):
        for_these = tested["population"].str.contains("these judges").all()
        notes.append(
            _("The intervals hold for these judges.")
            if for_these
            else _("The intervals hold for new judges.")
        )
        notes.insert(
            0,
            _(
                "* marks a significant difference after Holm's adjustment. The intervals are not "
                "adjusted, so one may exclude zero without it."
            ),
        )
    return ReportTable(
        f"comparisons-{section.slug}",
        _("%(section)s: every pair of systems, by %(measure)s.")
        % {"section": section.label, "measure": primary.label},
        [*map(Cell, labels), *claims],
        rows,
        paragraph([why_exploratory(material.analysis.facts), *notes, cut_short(section)]),
        text_columns=2,
        breaks=changes(pairs["a"]),
    )


def _tested(p: float) -> Cell:
    return Cell(p_value(p), raised="*" if p < ALPHA else "")


def agreement_table(material: Material) -> ReportTable | None:
    glossary, known = material.analysis.glossary, material.analysis.agreement.dropna(subset="value")
    if (known := known.head(MOST_ROWS)).empty:
        return None
    rows = [
        [
            Cell(material.criterion_label(row.criterion)),
            Cell(glossary[row.statistic]),
            Cell(Digits()(row.value)),
            Cell(count(row.n)),
        ]
        for row in known.itertuples()
    ]
    notes = [_("1 is perfect agreement. Alpha and kappa are 0 where judges agree only by chance.")]
    if material.analysis.facts["judges"] > 2 and known["statistic"].str.contains("cohen").any():
        notes.append(_("Cohen's kappa is the mean over pairs of judges."))
    if (known["statistic"] == "kendall_w").any():
        notes.append(_("By chance alone, Kendall's W is about 1 divided by the number of judges."))
    return ReportTable(
        "agreement",
        _("Agreement between judges."),
        [Cell(label) for label in (_("Criterion"), _("Statistic"), _("Value"), _("Items"))],
        rows,
        paragraph(notes),
        text_columns=2,
        breaks=changes(known["criterion"]),
    )


def judges_table(material: Material) -> ReportTable | None:
    judges = material.analysis.judges
    if not 0 < len(judges) <= MOST_ROWS:
        return None
    labels = {
        "mean": _("Mean answer"),
        "median_seconds": _("Median seconds"),
        "rest_agreement": _("Same answer"),
        "rest_correlation": _("Correlation"),
        "rest_difference": _("Difference"),
    }
    digits = {key: Digits.suiting(judges[key]) for key in labels if judges[key].notna().any()}
    rows = [
        [
            Cell(one_line(row["participant"])),
            Cell(material.criterion_label(row["criterion"])),
            Cell(count(row["items"])),
            *(Cell(written(row[key])) for key, written in digits.items()),
        ]
        for row in judges.to_dict("records")
    ]
    header = [_("Judge"), _("Criterion"), _("Items"), *(labels[key] for key in digits)]
    note = _(
        "On the items that others answered too: the share of their answers that equal the "
        "judge's, Pearson's r with their mean, and the judge's answer less their mean."
    )
    return ReportTable(
        "judges",
        _("Each judge against the rest."),
        [Cell(label) for label in header],
        rows,
        note if "rest_agreement" in digits else "",
        text_columns=2,
        breaks=changes(judges["criterion"]),
    )


def own_tables(material: Material) -> Iterator[ReportTable]:
    """The tables that the protocol has given a title and headings."""
    for each in shown_tables(material.analysis, material.criterion_label):
        yield ReportTable(
            each.name.replace("_", "-"),
            each.title,
            [Cell(label) for label in each.header],
            [[Cell(*cell) for cell in row] for row in each.rows],
            each.note,
            each.text_columns,
        )


def detail_tables(material: Material) -> Iterator[ReportTable]:
    """The protocol's other tables, under the column names of their CSV files."""
    for name, frame in material.analysis.details.items():
        if name in material.analysis.shown or not 0 < len(frame) <= MOST_ROWS:
            continue
        frame = frame.drop(columns="simulated")
        numbers = frame.select_dtypes("number").astype(float)
        words = frame.drop(columns=numbers.columns).astype(str)
        words = words.loc[:, (words != "").any()]
        columns = [words[key].map(one_line) for key in words]
        for _key, values in numbers.items():
            whole = (values.dropna() % 1 == 0).all()
            columns.append(values.map(Digits(0) if whole else Digits.suiting(values)))
        yield ReportTable(
            name,
            f"{name}.csv",
            [Cell(key) for key in (*words, *numbers)],
            [[Cell(text) for text in row] for row in zip(*columns, strict=True)],
            text_columns=len(words.columns),
        )
