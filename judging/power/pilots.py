"""Assumptions measured from a pilot's answers."""

from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd

from judging.power.assumptions import BLOCK, Assumptions
from judging.power.designs import Design, PanelDesign, RatingDesign, SentenceDesign, ShareDesign
from metrics.criteria import Type
from metrics.errors import InputError, Problem
from metrics.human.answers import normalize, own_columns, superseded
from metrics.human.columns import codes, document_codes
from metrics.human.models.assessing import with_models
from metrics.human.models.forecast import forecast
from metrics.human.models.settings import ModelSettings
from metrics.human.protocols import find_protocol
from metrics.human.shares import as_percentages
from metrics.human.typed_answers import declared_in
from metrics.i18n import gettext as _
from metrics.stats.estimate import Codes, Floats, cross, ratio

# With fewer degrees of freedom, a standard deviation may well be off by a third.
_FEW_DF = 20
_RANKING = ("condition", "topic", "parent", "document", "trial", "participant")


def from_pilot(answers: pd.DataFrame, name: str, design: Design, guess: Assumptions) -> Assumptions:
    """Where the pilot cannot tell two sources of variance apart, they keep the guess's shares."""
    protocol = find_protocol(design.protocol)
    answers, assess = with_models(answers, protocol, ModelSettings())
    table = normalize(answers, protocol)
    table = table[~superseded(table, protocol)]
    used = table[table["value"].notna() & ~table["excluded"]]
    shares = np.array([guess.material_sd, guess.taste_sd, guess.noise_sd]) ** 2 / guess.variance
    if isinstance(design, SentenceDesign):
        used = _as_ratings(used)
    elif isinstance(design, RatingDesign):
        used = _of_its_kind(used, design)
    if isinstance(design, PanelDesign):
        if isinstance(design, RatingDesign):
            variances, df, repeated, leniency = _of_ratings(used, design.span, shares)
            guess = guess if leniency is None else replace(guess, leniency_sd=leniency)
        else:
            variances, df, repeated = _of_ranks(used, design, shares)
        seconds = used["seconds"].groupby(codes(used, *_RANKING)).max().mean()
    else:
        summary = protocol.summarize(used, table)
        variances, df, repeated = _of_blocks(summary.details["blocks"], guess.measure, shares)
        seconds = summary.used["seconds"].mean()
    if df < 1 or not variances.sum() > 1e-12:
        cause = _("The pilot has too few answers, or too little variation, to estimate anything.")
        remedy = _("It needs finished work on two or more systems and three topics or documents.")
        raise InputError(Problem(cause, remedy, name))

    simulated = bool(used["simulated"].any())
    notes = [_("Deviations that you do not state come from the pilot “%(name)s”.") % {"name": name}]
    if simulated:
        notes.append(
            _("The pilot’s answers are simulated, so this forecast says nothing about real judges.")
        )
    if not repeated:
        notes.append(
            _("No two of the pilot’s judges saw the same text, so the share of noise is a guess.")
        )
    if df < _FEW_DF:
        notes.append(_("The pilot is small, so its estimates may be far off. Leave a margin."))
    if assess:
        people = table[own_columns(protocol)]
        notes += forecast(
            assess(
                protocol.summarize(people[people["value"].notna() & ~people["excluded"]], people)
            )
        )
    material, taste, noise = map(sqrt, variances)
    return replace(
        guess,
        material_sd=material,
        taste_sd=taste,
        noise_sd=noise,
        seconds_per_screen=float(seconds) if seconds > 0 else None,
        source="simulated pilot" if simulated else "pilot",
        notes=tuple(notes),
    )


def _of_blocks(blocks: pd.DataFrame, measure: str, shares: Floats) -> tuple[Floats, float, bool]:
    """By the analysis of variance, at Answer Level A. Taste cannot be told from noise here."""
    blocks = blocks[(blocks["criterion"] == "A") & (blocks[measure] >= 0)]
    if measure == "time":
        blocks = blocks[blocks["time"] > 0]
    if blocks.empty:
        return shares, 0, False
    values = np.log(blocks["time"].to_numpy()) if measure == "time" else blocks["f"].to_numpy()
    judge, system = codes(blocks, "participant"), codes(blocks, "condition", "system")
    topic, cell = codes(blocks, "condition", "topic"), codes(blocks, "condition", "topic", "system")
    effects = [judge, system]
    squares, df = _residual(values, topic, effects)
    within, within_df = _residual(values, cell, [judge])
    if blocks["block"].notna().all():
        placed = _residual(values, topic, [*effects, blocks["block"].to_numpy(np.intp)])
        if placed[1] - within_df >= system.max() + 1:
            squares, df = placed
    if df <= within_df:
        return shares, 0, False
    between = (squares - within) / (df - within_df)
    if within_df:
        rest = within / within_df
        material = max(between - rest, 0) * (cell.max() + 1) / len(cell)
        variances = np.array([material, *(rest * shares[1:] / shares[1:].sum())])
    else:
        variances = between * shares
    if measure == "f":
        variances[2] *= blocks["texts"].mean() / BLOCK
    return variances, df - within_df, within_df > 0


def _residual(values: Floats, main: Codes, others: list[Codes]) -> tuple[float, int]:
    """The sum of squares, and its degrees of freedom, that these effects leave."""
    levels = [np.equal.outer(factor, np.unique(factor)) for factor in others]
    table = pd.DataFrame(np.column_stack([values, *levels]))
    centred = (table - table.groupby(main).transform("mean")).to_numpy()
    effects, _sums, rank, _roots = np.linalg.lstsq(centred[:, 1:], centred[:, 0], rcond=1e-8)
    left = centred[:, 0] - centred[:, 1:] @ effects
    return float(left @ left), int(len(values) - main.max() - 1 - rank)


def _of_ranks(
    answers: pd.DataFrame, design: PanelDesign, shares: Floats
) -> tuple[Floats, float, bool]:
    """From how far apart two of a system's ranks lie, by what the two have in common."""
    ranking = codes(answers, "criterion", *_RANKING)
    sizes = np.bincount(ranking)[ranking]
    answers, sizes = answers[sizes > 1], sizes[sizes > 1]
    if answers.empty:
        return shares, 0, False
    rescaled = np.sqrt(design.variance_among(design.size) / design.variance_among(sizes))
    ranks = answers["value"].to_numpy() * rescaled
    system = codes(answers, "condition", "criterion", "system")
    judge, document = codes(answers, "participant"), document_codes(answers)
    every, by_document, by_judge, by_both = (
        _gaps(ranks, system, *shared) for shared in ([], [document], [judge], [judge, document])
    )
    same_document, same_judge = ratio(*by_document - by_both), ratio(*by_judge - by_both)
    total = ratio(*every - by_document - by_judge + by_both)
    # One judge alone shows everything but taste.
    total = np.where(np.isnan(total), same_judge / (1 - shares[1]), total)
    # The forecast is for the systems that take turns, and an anchor's ranks often vary less.
    known = ~np.isnan(total)
    turns = known & (np.bincount(system, answers["anchor"]) == 0)
    counted = turns if turns.any() else known
    if not counted.any():
        return shares, 0, False

    def share(within: Floats, otherwise: float) -> float:
        found = known & ~np.isnan(within)
        whole = total[found].sum()
        return float(np.clip(1 - within[found].sum() / whole, 0, 1)) if whole > 0 else otherwise

    material = share(same_document, shares[0])
    taste = min(share(same_judge, shares[1]), 1 - material)
    variances = total[counted].mean() * np.array([material, taste, 1 - material - taste])
    outputs = cross(system, document).max() + 1
    return variances, int(outputs - system.max()) - 1, not np.isnan(same_document).all()


def _of_its_kind(answers: pd.DataFrame, design: RatingDesign) -> pd.DataFrame:
    """The answers on the design's own criterion, or else on all that are ratings, or shares."""
    kinds = [Type.SCALE, Type.SLIDER]
    if isinstance(design, ShareDesign):
        kinds = [Type.YES_NO, Type.CHOICE, Type.CHOICES]
    declared = declared_in(answers)
    names = [name for name, own in declared.items() if own.type in kinds]
    names = [design.criterion] if design.criterion in names else names
    rows = answers[answers["criterion"].isin(names)]
    rows = as_percentages(rows, declared)
    return rows.assign(scale_min=0, scale_max=design.span) if Type.YES_NO in kinds else rows


def _as_ratings(labels: pd.DataFrame) -> pd.DataFrame:
    """A row for each judge and output, with its share of supported sentences."""
    output = ["criterion", "system", *_RANKING]
    shares = labels.groupby(codes(labels, *output))["value"].transform("mean")
    return labels.assign(value=shares, scale_min=0, scale_max=1).drop_duplicates(output)


def _of_ratings(
    answers: pd.DataFrame, span: int, shares: Floats
) -> tuple[Floats, float, bool, float | None]:
    """As `_of_ranks`, and the judges' leniency where there are several.

    A criterion's ratings are a sum of effects. Two ratings lie apart by all those that they do not
    share, so the mean gaps of the kinds of pair give each effect's variance.
    """
    if answers.empty:
        return shares, 0, False, None
    own_span = (answers["scale_max"] - answers["scale_min"]).where(lambda width: width > 0)
    values = (answers["value"] * (span / own_span).fillna(1)).to_numpy()
    section = codes(answers, "condition", "criterion")
    system, judge = cross(section, codes(answers, "system")), codes(answers, "participant")
    document = document_codes(answers)
    # Systems' means are taken from the ratings of judges whose leniency is still in them, which
    # does no harm where every judge sees the systems about equally often.
    values = values - (np.bincount(system, values) / np.bincount(system))[system]

    def kinds(within: Codes) -> Floats:
        """Gaps and counts of the pairs that share neither, a document, a judge, and both."""
        every, by_document, by_judge, by_both = (
            _gaps(values, within, *shared).sum(axis=1)
            for shared in ([], [document], [judge], [judge, document])
        )
        neither = every - by_document - by_judge + by_both
        return np.array([neither, by_document - by_both, by_judge - by_both, by_both])

    same = kinds(system)
    alike, unlike = ratio(*same.T), ratio(*(kinds(section) - same).T)
    # Sharing a document helps more within a system, by that system's own standing on it.
    material = (alike[0] - alike[1]) - (unlike[0] - unlike[1])
    taste = (alike[0] - alike[2]) - (unlike[0] - unlike[2])
    leniency = unlike[0] - unlike[2]
    # Two systems' ratings of one document differ by all three, and by leniency between judges.
    total = unlike[1] - np.nan_to_num(leniency) if np.isnan(unlike[3]) else unlike[3]
    df = cross(system, document).max() - system.max() - cross(section, document).max()
    if not total > 0:
        return shares, 0, False, None
    own = np.array([material, taste])
    own = np.where(np.isnan(own), total * shares[:2], np.clip(own, 0, total))
    own[1] = min(own[1], total - own[0])
    variances = np.array([*own, total - own.sum()])
    spread = None if np.isnan(leniency) else sqrt(max(leniency, 0))
    return variances, float(df), not np.isnan(material), spread


def _gaps(values: Floats, system: Codes, *shared: Codes) -> Floats:
    """For each system, half the squared gaps of its pairs that share these, and their number."""
    group = cross(system, *shared)
    count = np.bincount(group)[group]
    deviations = values - np.bincount(group, values)[group] / count
    return np.array(
        [np.bincount(system, count * deviations**2) / 2, np.bincount(system, count - 1) / 2]
    )
