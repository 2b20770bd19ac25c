"""A campaign's scores as the tables that `score` prints for files, with the campaign's keys."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from judging.models import Campaign, ImportedScore
from judging.services.scores.choosing import choose_metrics
from judging.services.scores.computing import COLUMNS, conditions_of, errors_by_condition
from judging.services.scores.imported import imported_name
from judging.services.scores.running import score_campaign
from judging.services.scores.storing import ScoreSet
from judging.services.scores.texts import campaign_texts
from metrics.automatic.bootstrap import Comparison, Interval
from metrics.automatic.edmundson import PositionCount
from metrics.automatic.metric import IMPORTED
from metrics.errors import InputError, Problem
from metrics.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

_SCORE = ("system", "metric", "value", "signature")
_SEGMENT = ("system", "segment", *_SCORE[1:], *(name for name in COLUMNS if name not in _SCORE))
_ERROR = ("system", "segment", "error", "sentence", "experts", "text", "document", "topic")


def campaign_table(
    campaign: Campaign,
    kind: str,
    metrics: Sequence[str] | None,
    *,
    resamples: int,
    seed: int,
    warnings: list[Problem],
    progress: Progress,
) -> "pd.DataFrame":
    """`kind` is one of the command's other tables, or "". Hantei's `metrics` are remembered."""
    if kind in ("errors", "error-positions"):
        return _errors(campaign, kind, metrics, warnings)
    stored = ImportedScore.objects.filter(system__campaign=campaign).order_by()
    kinds = list(stored.values_list("metric", "criterion").distinct())
    imported = {imported_name(name) for name, _criterion in kinds}
    own = None if metrics is None else [name for name in metrics if name not in imported]
    scores = score_campaign(campaign, own, progress)
    if own:
        choose_metrics(campaign, own)
    warnings += map(Problem, scores.warnings)
    if not scores.systems:
        raise InputError(*warnings or [nothing_to_score()])

    def wanted(table: "pd.DataFrame") -> "pd.DataFrame":
        named = imported.intersection(metrics or ()) or imported
        # A metric with several criteria is printed once for each.
        labels = {
            f"{imported_name(name)} ({of})" for name, of in kinds if imported_name(name) in named
        }
        return table[(table["signature"] != IMPORTED) | table["metric"].isin(named | labels)]

    if kind == "segments":
        return wanted(segments_table(campaign, scores))
    if not kind:
        return wanted(systems_table(scores, _SCORE))
    import pandas as pd

    if not (conditions := conditions_of(campaign, wanted(scores.table()), resamples, seed)):
        raise InputError(*warnings)
    if kind == "intervals":
        return _with_condition(pd.concat(each.systems for each in conditions), Interval._fields)
    pairs = pd.concat(each.comparisons for each in conditions)
    if pairs.empty:
        raise InputError(_("A comparison needs the outputs of at least two systems."))
    return pairs[list(Comparison._fields)]


def nothing_to_score() -> Problem:
    return Problem(
        _("The campaign has no references and no imported scores."),
        _("Name its references in campaign.toml, or add a scores table, and import it again."),
    )


def systems_table(scores: ScoreSet, columns: Sequence[str] = Interval._fields) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(scores.systems, columns=[*columns, "condition"])
    return _with_condition(table, columns)


def segments_table(campaign: Campaign, scores: ScoreSet) -> "pd.DataFrame":
    return _numbered(campaign, scores.table())[list(_SEGMENT)]


def _numbered(campaign: Campaign, table: "pd.DataFrame") -> "pd.DataFrame":
    positions = dict(campaign.documents.values_list("key", "position"))
    return table.assign(segment=table["document"].map(positions))


def _with_condition(table: "pd.DataFrame", columns: Sequence[str]) -> "pd.DataFrame":
    """Each system's rows together, as for files, and a column for conditions if there are any."""
    groups = table.groupby(["condition", "system"], sort=False).ngroup().to_numpy()
    table = table.iloc[groups.argsort(kind="stable")]
    return table[[*columns, "condition"] if (table["condition"] != "").any() else list(columns)]


def _errors(
    campaign: Campaign, kind: str, metrics: Sequence[str] | None, warnings: list[Problem]
) -> "pd.DataFrame":
    import pandas as pd

    metric, *others = metrics or ["coincidence"]
    if others:
        raise InputError(_("Error statistics take one metric, such as “coincidence”."))
    rows: list[dict[str, Any]] = []
    for name, found in errors_by_condition(campaign_texts(campaign), metric, warnings).items():
        if kind == "errors":
            places: list[Any] = [error.key for error in found.sentences]
            rows += (
                e._asdict() | p._asdict() for e, p in zip(found.sentences, places, strict=True)
            )
        else:
            rows += (count._asdict() | {"condition": name} for count in found.positions)
    columns = _ERROR if kind == "errors" else PositionCount._fields
    table = pd.DataFrame(rows, columns=[*columns, "condition"], dtype=object)
    return _with_condition(_numbered(campaign, table) if kind == "errors" else table, columns)
