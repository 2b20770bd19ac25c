"""What a design would detect and cost, beside a few larger ones."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from judging.power.assumptions import Assumptions
from judging.power.curves import curve_of
from judging.power.designs import Design, GroupDesign, PanelDesign
from metrics.i18n import gettext as _
from metrics.stats.estimate import ALPHA

# A study that needs a larger difference than this could detect almost nothing. For ranks and
# ratings it is a share of the gap between best and worst.
_HUGE = {"f": 0.35, "time": 1.0, "mean_rank": 0.75, "mean": 0.4}


class Outlook(NamedTuple):
    """One design's row. The values after Holm's adjustment are for the first pair to pass it."""

    design: str
    judges: int
    # Topics, or documents.
    material: int
    screens: int
    hours: float
    hours_per_judge: float
    power: float
    power_holm: float
    detectable: float | None
    detectable_holm: float | None
    these_judges: bool


@dataclass(frozen=True)
class Forecast:
    design: Design
    assumed: Assumptions
    # On a screen, on average.
    characters: float

    def outlooks(self) -> list[Outlook]:
        designs: dict[str, Design] = {"planned": self.design, **self.design.larger()}
        return [self.outlook(name, design) for name, design in designs.items()]

    def outlook(self, name: str, design: Design) -> Outlook:
        hours = design.screens * self.assumed.seconds(design, self.characters) / 3600
        material = design.topics if isinstance(design, GroupDesign) else design.documents
        cost = (name, design.judges, material, design.screens, hours, hours / design.judges)
        if (curve := curve_of(design, self.assumed)) is None:
            return Outlook(*cost, 0, 0, None, None, False)
        difference, holm = self.assumed.difference, ALPHA / design.pairs
        return Outlook(
            *cost,
            curve.power(difference, ALPHA),
            curve.power(difference, holm),
            curve.detectable(ALPHA),
            curve.detectable(holm),
            curve.these_judges,
        )

    def sentences(self) -> list[str]:
        return list(self.assumed.sentences(self.design, self.characters))

    def warning(self) -> str:
        """Empty unless the planned study could detect almost nothing."""
        design, measure = self.design, self.assumed.measure
        if not design.pairs:
            return _("This study has one system, so it can compare nothing.")
        if isinstance(design, GroupDesign) and design.topics == 1:
            return _(
                "This study could detect nothing: with one topic, each judge sees one system, "
                "and no difference can be tested. Add topics."
            )
        huge = _HUGE[measure] * (design.span if isinstance(design, PanelDesign) else 1)
        detectable = self.outlook("planned", design).detectable_holm
        if detectable is None:
            return _(
                "This study could detect almost nothing: even the largest possible difference "
                "between two systems might be missed. Add topics or documents."
            )
        if detectable > huge:
            return _(
                "This study could detect almost nothing: to be found reliably, two systems would "
                "have to differ by %(difference)s. Add topics or documents."
            ) % {"difference": self.with_unit(detectable)}
        return ""

    def with_unit(self, difference: float) -> str:
        if self.assumed.measure == "time":
            return _("%(percent).0f%% in TIME") % {"percent": 100 * difference}
        shown = {"difference": f"{difference:.{2 if difference >= 0.095 else 3}f}"}
        if self.assumed.measure == "f":
            return _("%(difference)s in F") % shown
        if self.assumed.measure == "mean":
            return _("%(difference)s in mean rating") % shown
        return _("%(difference)s in mean rank") % shown

    def table(self) -> list[list[Any]]:
        """With the assumptions in every row, so that a saved table explains itself."""
        assumed = self.assumed
        unit = "topics" if isinstance(self.design, GroupDesign) else "documents"
        shared = {
            "measure": assumed.measure,
            "difference": assumed.difference,
            "pairs": self.design.pairs,
            "material_sd": assumed.material_sd,
            "taste_sd": assumed.taste_sd,
            "noise_sd": assumed.noise_sd,
            **({"leniency_sd": assumed.leniency_sd} if assumed.measure == "mean" else {}),
            "seconds_per_screen": assumed.seconds(self.design, self.characters),
            "assumptions": assumed.source,
        }
        header = [unit if name == "material" else name for name in Outlook._fields[:-1]]
        rows: list[list[Any]] = [[*header, "population", *shared]]
        for *values, these_judges in self.outlooks():
            population = f"{unit}, for these judges" if these_judges else f"judges and {unit}"
            rows.append([*values, population, *shared.values()])
        return rows
