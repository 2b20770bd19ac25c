"""Rankings, in which 1 is best: mean rank and Expected Wins; for pairs, also win rate."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns, wording
from metrics.human.analysis import Measure
from metrics.human.columns import codes, document_codes, names
from metrics.human.judges import arrays, kappas
from metrics.human.pairs import BRADLEY_TERRY, WIN_RATE, without_scores
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sample_sizes, sections_of
from metrics.human.ranks import findings_of_ranks
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha, preference_kappas
from metrics.stats.bradley_terry import MOST_SYSTEMS, BradleyTerry
from metrics.stats.estimate import cross
from metrics.stats.rankings import Rankings
from metrics.stats.wins import Duels, pairs_within

# The document is part of it, since other tools may number trials anew for each judge.
_TRIAL = ("condition", "criterion", "topic", "parent", "document", "trial")
_RANKING = (*_TRIAL, "participant")
_MEAN_RANK = Measure("mean_rank", gettext_noop("Mean rank"), False, minimum=1)
_EXPECTED_WINS = Measure("expected_wins", gettext_noop("Expected Wins"), True, minimum=0, maximum=1)
# Every pair within a ranking is counted, so the work grows with the square of its size.
MOST_OUTPUTS = 200


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    ranking = codes(answers, *_RANKING)
    sizes = np.bincount(ranking)
    used = answers[sizes[ranking] > 1]
    sections, uneven, matched, unscored = [], False, False, []
    pairwise = bool(sizes.max(initial=0) == 2)
    fitted = pairwise and used["system"].nunique() <= MOST_SYSTEMS
    for condition, criterion, rows in sections_of(used):
        rankings = _rankings(rows)
        model = BradleyTerry(rankings.ranks, rankings.system, rankings.ranking) if fitted else None
        section, fair = _section(condition, criterion, rows, rankings, model)
        sections.append(section)
        uneven |= not fair
        matched |= not rankings.are_complete
        if model:
            unscored += _placed(list(without_scores(model, section.systems)), condition, criterion)

    kept = table[~table["excluded"]]
    asked = codes(kept, *_RANKING)
    skipped = np.bincount(asked, kept["value"].notna()) == 0
    anchors = {
        system
        for section in sections
        for system, anchor in zip(section.systems, section.columns["anchor"], strict=True)
        if anchor
    }
    facts = {
        "rankings": int((sizes > 1).sum()),
        "skipped_rankings": int(skipped.sum()),
        "blank_answers": int((kept["value"].isna() & ~skipped[asked]).sum()),
        "single_output_rankings": int((sizes == 1).sum()),
        "trials": len(used.drop_duplicates([name for name in _TRIAL if name != "criterion"])),
        "anchors": sorted(anchors),
        "matched": matched,
    }
    worst = float(max(sizes.max(initial=1), used["value"].to_numpy().max(initial=1)))
    measures = [replace(_MEAN_RANK, maximum=worst), _EXPECTED_WINS]
    notes = list(_notes(facts, sections, uneven and not pairwise))
    primary = _EXPECTED_WINS if uneven else _MEAN_RANK
    if pairwise:
        primary, measures = WIN_RATE, [WIN_RATE, *measures, *[BRADLEY_TERRY] * fitted]
        facts["tied_pairs"] = int(used.duplicated([*_RANKING, "value"]).sum())
        notes += [*_about_pairs(facts, fitted, uneven), *unscored]
    return Summary(
        measures=tuple(replace(each, primary=each.key == primary.key) for each in measures),
        sections=sections,
        used=used,
        judged=used.assign(item=codes(used, *_TRIAL, "system")),
        item_scores=_item_scores(used, pairwise),
        details={"rank_counts": _rank_counts(used), "head_to_head": _head_to_head(used)},
        notes=notes,
        facts=facts,
    )


def _rankings(rows: pd.DataFrame) -> Rankings:
    system, judge, trial = codes(rows, "system"), codes(rows, "participant"), codes(rows, *_TRIAL)
    return Rankings(rows["value"].to_numpy(), system, judge, document_codes(rows), trial)


def _section(
    condition: str,
    criterion: str,
    rows: pd.DataFrame,
    rankings: Rankings,
    model: BradleyTerry | None,
) -> tuple[Section, bool]:
    """The section, and whether mean ranks are fair because systems met like opponents."""
    anchors = (np.bincount(rankings.system, rows["anchor"]) > 0) | rankings.anchors()
    findings = findings_of_ranks(rankings, anchors, model)
    sizes = sample_sizes(rankings.system, rankings.judge, rankings.document)
    sizes["anchor"] = anchors.astype(int)
    met = rankings.meetings[np.triu_indices(len(anchors), 1)]
    one_size = np.ptp(np.bincount(rankings.ranking)) == 0
    fair = anchors.any() or (one_size and met.min() >= max(met.max() * 0.75 - 1, 1))
    return Section(condition, criterion, names(rows["system"]), findings, sizes), bool(fair)


def _item_scores(answers: pd.DataFrame, pairwise: bool) -> pd.DataFrame:
    means = answers.assign(mean_rank=answers["value"])
    if pairwise:
        means = means.assign(win_rate=_rankings(answers).win_shares)
    keys = ["mean_rank", *["win_rate"] * pairwise]
    by_trial = means.groupby([*OUTPUT, "trial"], observed=True)[keys].mean()
    by_output = by_trial.groupby(list(OUTPUT), observed=True).mean().reset_index()
    output = codes(answers, *OUTPUT)
    duels = Duels(answers["value"].to_numpy(), output, codes(answers, *_RANKING), len(by_output))
    return by_output.assign(expected_wins=duels.expected_wins, n=np.bincount(output))


def _rank_counts(answers: pd.DataFrame) -> pd.DataFrame:
    counts = answers.groupby([*OUTPUT[:3], "value"], observed=True).size().reset_index(name="n")
    return counts.rename(columns={"value": "rank"})


def _head_to_head(answers: pd.DataFrame) -> pd.DataFrame:
    # Within a ranking the rows are in the order of their systems, so a pair has one orientation.
    first, second = pairs_within(codes(answers, *_RANKING))
    ranks, systems = answers["value"].to_numpy(), answers["system"].array
    pairs = answers[["condition", "criterion"]].iloc[first]
    pairs = pairs.assign(
        system_a=systems[first],
        system_b=systems[second],
        wins=ranks[first] < ranks[second],
        ties=ranks[first] == ranks[second],
        losses=ranks[first] > ranks[second],
    )
    return pairs.groupby(list(pairs.columns[:4]), observed=True).sum().reset_index()


def _notes(facts: dict[str, Any], sections: list[Section], uneven: bool) -> Iterator[str]:
    if count := facts["skipped_rankings"]:
        yield ngettext(
            "%(count)d ranking was skipped or is empty, and is left out.",
            "%(count)d rankings were skipped or are empty, and are left out.",
            count,
        ) % {"count": count}
    if count := facts["single_output_rankings"]:
        yield ngettext(
            "%(count)d ranking holds a single output, so it compares nothing and is left out.",
            "%(count)d rankings hold a single output, so they compare nothing and are left out.",
            count,
        ) % {"count": count}
    if any(np.any(section.findings["mean_rank"].on_shared_trials) for section in sections):
        yield _(
            "The anchors (%(names)s) met other opponents than the systems that took turns. So an "
            "anchor is compared with a system on the trials that show both, and that difference "
            "need not equal the gap between their results."
        ) % {"names": ", ".join(facts["anchors"])}
    if uneven:
        yield _(
            "Systems did not meet each other equally often, or rankings differ in size. A mean "
            "rank then depends on the opponents, so Expected Wins is the primary measure."
        )


def _placed(sentences: list[str], condition: str, criterion: str) -> list[str]:
    place = " · ".join(wording.one_line(name) for name in (criterion, condition) if name)
    note = wording.paragraph(sentences)
    return [f"{place}: {note}" if place else note] if sentences else []


def _about_pairs(facts: dict[str, Any], fitted: bool, uneven: bool) -> Iterator[str]:
    if uneven:
        yield _(
            "Systems did not meet each other equally often, and a plain win rate depends on the "
            "opponents. The comparisons and the adjusted scores allow for that."
        )
    if not fitted:
        sentence = _("Bradley–Terry scores are given for at most %(limit)d systems.")
        yield sentence % {"limit": MOST_SYSTEMS}
    if facts["tied_pairs"]:
        sentence = _(
            "Ties: %(tied_pairs)d of %(rankings)d comparisons. Win rate and Bradley–Terry count "
            "one as half a win for each side, and Expected Wins leaves it out. Mean rank counts it "
            "as first place for both, which rewards tying."
        )
        yield sentence % facts


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    ranks, item, judge = arrays(judged)
    first, second = pairs_within(codes(judged, *_RANKING))
    preferences = np.sign(ranks[first] - ranks[second])
    cohen, fleiss = preference_kappas(preferences, cross(item[first], item[second]), judge[first])
    return {
        "krippendorff_alpha_ordinal": krippendorff_alpha(ranks, item, "ordinal"),
        "kendall_w": kendall_w(ranks, item, judge, codes(judged, *_TRIAL)),
        **kappas(ranks, item, judge, points=len(np.unique(ranks))),
        "pairwise_cohen_kappa": cohen,
        "pairwise_fleiss_kappa": fleiss,
    }


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    problems = table.flag(
        answers.index[answers["value"] < 1].unique(),
        "value",
        _("A rank is below 1."),
        _("Give the best output rank 1, and leave the cell empty for one that was not ranked."),
    )
    _codes, first, sizes = np.unique(
        codes(answers, *_RANKING), return_index=True, return_counts=True
    )
    return problems + table.flag(
        sorted(answers.index[first[sizes > MOST_OUTPUTS]]),
        "trial",
        _("One ranking holds more than %(limit)d outputs.") % {"limit": MOST_OUTPUTS},
        _("Give each screen of outputs a trial of its own."),
    )


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    if (size := settings.get("size")) == 2:
        yield _("The task was to choose the better of two systems' outputs for the same source.")
    else:
        yield _("The task was to rank several systems' outputs for the same source.")
    if size and size != 2:
        yield _("A screen showed %(size)d outputs.") % {"size": size}
    if (ties := settings.get("ties")) is not None:
        yield _("Ties were allowed.") if ties else _("Only identical texts could be tied.")
    if anchors := settings.get("anchors"):
        sentence = _("Every screen included %(names)s, and the other systems took turns.")
        yield sentence % {"names": wording.names(anchors)}


PROTOCOL = Protocol(
    task=_task,
    required=("participant", "trial", "document", "system", "criterion", "value"),
    identity=(*_RANKING, "system"),
    result_columns=("n", "judges", "documents", "anchor"),
    summarize=_summarize,
    agreement=_agreement,
    columns={"anchor": columns.mark},
    check=_check,
)
