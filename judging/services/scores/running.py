"""Giving a campaign's or a study's scores: from the database if they still hold, or else anew."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from django.db.models import Q, Sum
from django.db.models.functions import Length
from django.utils import translation
from django.utils.translation import gettext as _

from judging.models import Campaign, Document, Output, StoredScores, Study
from judging.models.scores import ScoreInputs
from judging.services.human_outputs.currency import require_current_outputs
from judging.services.scores import computing, storing
from judging.services.scores.choosing import current_metrics, has_imported_scores
from judging.services.scores.inputs import kept_texts, reloaded, revisions
from judging.services.scores.parts import MissingPartError
from judging.services.scores.pinning import settled_inputs, stored_inputs
from judging.services.scores.storing import ScoreSet
from judging.services.scores.texts import Texts, campaign_texts
from metrics.automatic.names import parse_metrics
from metrics.automatic.scores.coincidence import OnSentences
from metrics.errors import InputError, Problem
from metrics.progress import Progress
from metrics.text import get_language

if TYPE_CHECKING:
    import pandas as pd

# A page scores this much text itself, in about a second. More is work for a job.
QUICK_CHARACTERS = 300_000


def study_scores(
    study: Study, *, warnings: list[Problem] | None = None, progress: Progress | None = None
) -> "pd.DataFrame":
    """A row for each output that the study shows and each metric, scored as the judges saw it.

    A metric that cannot be computed is left out. That, and all else that a reader should know, is
    added to `warnings`.
    """
    scores = scored_study(study, progress)[1]
    if warnings is not None:
        warnings += map(Problem, scores.warnings)
    return scores.table()


def scored_study(study: Study, progress: Progress | None = None) -> tuple[ScoreInputs, ScoreSet]:
    """The inputs that an opened study keeps, and the scores that they give."""
    while True:
        inputs = settled_inputs(study)
        load = partial(kept_texts, study, inputs)
        try:
            return inputs, _scores(
                study.campaign, study, inputs, _kept_names(inputs), load, progress
            )
        except MissingPartError:
            if stored_inputs(study) == inputs:
                raise


def score_campaign(
    campaign: Campaign, metrics: Sequence[str] | None = None, progress: Progress | None = None
) -> ScoreSet:
    """By these metrics, or else by the campaign's current ones; and its imported scores.

    Raises InputError if one of `metrics` cannot be computed. A current one only warns.
    """
    require_current_outputs(campaign)
    while True:
        campaign = reloaded(campaign)
        names = current_metrics(campaign) if metrics is None else _canonical(campaign, metrics)
        names, load = _with_imported(campaign, names), partial(campaign_texts, campaign)
        scores = _scores(
            campaign, None, campaign, names, load, progress, strict=metrics is not None
        )
        # An import that came between may have mixed two revisions. What was stored meanwhile has
        # the older one as its basis, and so is never read.
        if revisions(reloaded(campaign)) == revisions(campaign):
            return scores


def scores_at_hand(campaign: Campaign, study: Study | None = None) -> ScoreSet | None:
    """The scores if they are stored or quick to compute. Otherwise a job must make them."""
    campaign, inputs = reloaded(campaign), stored_inputs(study) if study else None
    names = _with_imported(campaign, current_metrics(campaign))
    if inputs and (inputs.is_settled or not names):
        names = _kept_names(inputs)
    found = (
        storing.fresh(campaign, study, storing.bases(inputs or campaign, names)) if names else {}
    )
    if len(found) == len(names):
        return ScoreSet([found[name] for name in names])
    if not _is_small(campaign):
        return None
    return scored_study(study)[1] if study else score_campaign(campaign)


def _scores(
    campaign: Campaign,
    study: Study | None,
    source: Campaign | ScoreInputs,
    names: list[str],
    load: Callable[[], Texts],
    progress: Progress | None,
    *,
    strict: bool = False,
) -> ScoreSet:
    if not names:
        return ScoreSet([])
    wanted, language = storing.bases(source, names), translation.get_language() or ""
    found, texts = storing.fresh(campaign, study, wanted), cache(load)
    parts, problems = [], []
    for name in names:
        part = found.get(name)
        failed_before = part and name and strict and not part.systems
        is_foreign = part and part.warnings and part.language != language
        if part is None or failed_before or (is_foreign and part.basis != storing.FINAL):
            part = StoredScores(
                campaign=campaign, study=study, metric=name, basis=wanted[name], language=language
            )
            try:
                _fill(part, texts, progress, strict=strict)
            except InputError as error:
                problems += error.problems
                continue
            storing.store(part)
        parts.append(part)
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return ScoreSet(parts)


def _fill(
    part: StoredScores, load: Callable[[], Texts], progress: Progress | None, *, strict: bool
) -> None:
    if progress:
        progress(_("Reading the texts"), 0, 0)
    texts = load()
    warnings = list(texts.warnings)
    try:
        if part.metric == StoredScores.IMPORTED:
            table = computing.imported_scores(texts, warnings)
        else:
            table = computing.own_scores(texts, part.metric, warnings, progress)
            part.positions = [] if part.study else _positions(texts, part.metric)
    except InputError as error:
        if strict:
            raise
        cause = _("There are no scores by “%(metric)s”. %(reason)s")
        warnings.append(Problem(cause % {"metric": part.metric, "reason": error}))
        table = ScoreSet([]).table()
    part.table, part.warnings = storing.pack(table), list(map(str, warnings))
    if not part.study:
        part.systems = [
            {name: None if value != value else value for name, value in row.items()}
            for condition in computing.conditions_of(part.campaign, table)
            for row in condition.systems.to_dict("records")
        ]


def _positions(texts: Texts, name: str) -> list[dict[str, Any]]:
    if not isinstance(parse_metrics(name, get_language(texts.corpus.language))[0], OnSentences):
        return []
    return [
        {"condition": condition, **count._asdict()}
        for condition, errors in computing.errors_by_condition(texts, name, []).items()
        for count in errors.positions
    ]


def _canonical(campaign: Campaign, asked: Sequence[str]) -> list[str]:
    """A signature stays whole, so that what it claims is checked."""
    parsed = parse_metrics(asked, get_language(campaign.language)) if asked else []
    names = (text if each.claims else str(each) for text, each in zip(asked, parsed, strict=True))
    return list(dict.fromkeys(names))


def _with_imported(campaign: Campaign, names: list[str]) -> list[str]:
    return [*names, StoredScores.IMPORTED] if has_imported_scores(campaign) else names


def _kept_names(inputs: ScoreInputs) -> list[str]:
    return [*inputs.metrics, StoredScores.IMPORTED] if inputs.imported else inputs.metrics


def _is_small(campaign: Campaign) -> bool:
    tables = (
        Document.objects.filter(Q(campaign=campaign) | Q(campaign=campaign.background_id)),
        Output.objects.filter(system__campaign=campaign),
    )
    sizes = (rows.aggregate(size=Sum(Length("text")))["size"] or 0 for rows in tables)
    return sum(sizes) <= QUICK_CHARACTERS
