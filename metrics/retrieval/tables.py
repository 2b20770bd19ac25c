"""A comparison of runs as a reader sees it, on the page and in LaTeX."""

import math
from collections.abc import Sequence

from metrics.human.wording import MISSING, Digits, one_line, p_value, paragraph
from metrics.i18n import gettext as _
from metrics.report.tables import Cell, ReportTable
from metrics.retrieval import SCORED_DEPTH
from metrics.retrieval.comparing import MEASURES, ResultRow
from metrics.retrieval.measures import LEVELS
from metrics.stats.estimate import ALPHA

_DIGITS = Digits(3)


def retrieval_tables(
    results: Sequence[ResultRow], comparisons: Sequence[ResultRow]
) -> list[ReportTable]:
    """For each answer level the scores, and then the differences. The best MAP comes first."""
    tables = []
    for level in LEVELS:
        full, *systems = (row for row in results if row["answer_level"] == level)
        systems.sort(key=lambda row: -row["map"])
        pairs = {
            (row["system_a"], row["measure"]): row
            for row in comparisons
            if row["criterion"] == level
        }
        tables += [_scores(level, full, systems, pairs), _differences(level, full, systems, pairs)]
    return tables


def _header(cutoff: int) -> list[Cell]:
    top = _("top %(count)d") % {"count": cutoff}
    depth = _("top %(count)d") % {"count": SCORED_DEPTH}
    labels = [(_("Precision"), top), (_("Recall"), top), ("MAP", depth), ("nDCG", top)]
    return [Cell(_("System")), *(Cell(*each) for each in labels)]


def _scores(
    level: str, full: ResultRow, systems: list[ResultRow], pairs: dict[tuple[str, str], ResultRow]
) -> ReportTable:
    def line(name: str, row: ResultRow) -> list[Cell]:
        return [
            Cell(name),
            *(
                Cell(
                    _DIGITS(row[measure]),
                    _interval(row[f"{measure}_low"], row[f"{measure}_high"]),
                    _star(pairs.get((row["system"], measure))),
                )
                for measure in MEASURES
            ),
        ]

    counted = _("A texts are relevant.") if level == "A" else _("A and B texts are relevant.")
    notes = [
        counted,
        _("nDCG gains 2 for A and 1 for B at either level."),
        _("Brackets hold 95%% intervals, for topics like these (%(count)d).")
        % {"count": full["topics"]},
        _("* differs from the full texts (paired test over topics, Holm-adjusted p < 0.05)."),
    ]
    return ReportTable(
        f"retrieval-{level.lower()}",
        _("Retrieval from summaries at Answer Level %(level)s.") % {"level": level},
        _header(full["cutoff"]),
        [line(_("Full texts"), full), *(line(one_line(row["system"]), row) for row in systems)],
        paragraph(notes),
        breaks={1},
    )


def _differences(
    level: str, full: ResultRow, systems: list[ResultRow], pairs: dict[tuple[str, str], ResultRow]
) -> ReportTable:
    def cell(pair: ResultRow) -> Cell:
        p = MISSING if pair["p_adjusted"] is None else p_value(pair["p_adjusted"])
        return Cell(_DIGITS(pair["difference"]), p, _star(pair))

    note = _(
        "Each system’s score less that of the full texts, with Holm’s p under it. There is no "
        "test with one topic, or where the two score alike on every topic."
    )
    return ReportTable(
        f"retrieval-differences-{level.lower()}",
        _("Differences from the full texts at Answer Level %(level)s.") % {"level": level},
        _header(full["cutoff"]),
        [
            [Cell(one_line(row["system"])), *(cell(pairs[row["system"], m]) for m in MEASURES)]
            for row in systems
        ],
        note,
    )


def _interval(low: float | None, high: float | None) -> str:
    return _DIGITS.interval(*(math.nan if each is None else each for each in (low, high)))


def _star(pair: ResultRow | None) -> str:
    return "*" if pair and pair["p_adjusted"] is not None and pair["p_adjusted"] < ALPHA else ""
