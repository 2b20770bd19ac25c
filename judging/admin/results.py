"""The results page. It knows an analysis only by the measures that the analysis declares."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin import digits
from judging.admin.answers import result_labels
from judging.admin.pages import OpenedStudyPage
from judging.services.results import current_analysis

if TYPE_CHECKING:
    from metrics.human import Analysis, Measure

Row = dict[str, Any]

# More would be of no use on a page; comparisons.csv has them all.
MOST_PAIRS = 500


class ResultsPage(OpenedStudyPage):
    template_name = "admin/studies/results.html"
    title = gettext_lazy("Results")
    tab = "results"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        from metrics.human.shown import shown_tables

        analysis, labels = current_analysis(self.study), result_labels(self.study)
        asked = (each for each in analysis.measures if each.key == self.request.GET.get("measure"))
        measure = next(asked, analysis.primary) if analysis.compares_systems else None
        return super().get_context_data(
            analysis=analysis,
            measure=measure,
            sections=list(_sections(analysis, measure, labels)) if measure else [],
            own_tables=list(shown_tables(analysis, lambda name: labels.get(name, name))),
            agreement=[
                {
                    "criterion": labels.get(row["criterion"], row["criterion"]),
                    "statistic": analysis.glossary[row["statistic"]],
                    "value": digits.number(row["value"], 3),
                    "n": row["n"],
                }
                for row in analysis.agreement.to_dict("records")
                if not row["blank"]
            ],
            **context,
        )


def _sections(analysis: "Analysis", measure: "Measure", labels: dict[str, str]) -> Iterator[Row]:
    comparisons = analysis.comparisons[analysis.comparisons["measure"] == measure.key]
    places = {each.key: digits.decimals(analysis.results[each.key]) for each in analysis.measures}
    for (condition, criterion), table in analysis.results.groupby(
        ["condition", "criterion"], sort=False
    ):
        rows = table.sort_values(
            measure.key, ascending=not measure.higher_is_better, kind="stable"
        ).to_dict("records")
        pairs = comparisons[
            (comparisons["condition"] == condition) & (comparisons["criterion"] == criterion)
        ].sort_values("p_adjusted", kind="stable")
        name = labels.get(criterion, criterion)
        if "answer_level" in table:
            name = _("Answer Level %(level)s") % {"level": criterion}
        yield {
            "heading": " · ".join(filter(None, [name, condition])),
            "rows": list(_systems(rows, analysis.measures, measure, places)),
            "pairs": [
                _pair(pair, places[measure.key]) for pair in pairs[:MOST_PAIRS].to_dict("records")
            ],
            "pair_count": len(pairs),
            "different": int(pairs["significant"].sum()),
            "tests": [
                analysis.glossary[code] for code in sorted(set(pairs["test"][pairs["p"].notna()]))
            ],
        }


def _systems(
    rows: list[Row], measures: Iterable["Measure"], chosen: "Measure", places: dict[str, int]
) -> Iterator[Row]:
    parts = [chosen.key + part for part in ("", "_low", "_high")]
    finite = [row[part] for row in rows for part in parts if digits.is_finite(row[part])]
    least, width = min(finite, default=0), max(finite, default=0) - min(finite, default=0)

    def across(value: float) -> str:
        """A place in the plot, with a margin for the dot."""
        if not digits.is_finite(value):
            return ""
        return f"{4 + 92 * ((value - least) / width if width else 0.5):.1f}%"

    previous = ""
    for row in rows:
        cluster = digits.number(row[f"{chosen.key}_cluster"], 0)
        yield {
            "system": row["system"],
            "cluster": cluster,
            "starts_cluster": cluster != previous,
            "letters": row[f"{chosen.key}_letters"],
            "plot": dict(zip(("at", "low", "high"), (across(row[p]) for p in parts), strict=True)),
            "estimates": [
                {
                    "value": digits.number(row[each.key], places[each.key]),
                    "interval": digits.interval(
                        row[f"{each.key}_low"], row[f"{each.key}_high"], places[each.key]
                    ),
                    "is_chosen": each == chosen,
                }
                for each in measures
            ],
        }
        previous = cluster


def _pair(pair: Row, places: int) -> Row:
    p = pair["p_adjusted"]
    return {
        "a": pair["system_a"],
        "b": pair["system_b"],
        "difference": digits.number(pair["difference"], places),
        "interval": digits.interval(pair["low"], pair["high"], places),
        "p": "< 0.001" if digits.is_finite(p) and p < 0.001 else digits.number(p, 3),
        "better": pair["better"],
    }
