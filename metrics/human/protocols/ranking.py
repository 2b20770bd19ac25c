"""Rankings, in which 1 is best: mean rank and Expected Wins; for pairs, also win rate."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.criteria import LOWER
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns, verdicts, wording
from metrics.human.analysis import Measure
from metrics.human.columns import codes
from metrics.human.judges import arrays, kappas
from metrics.human.pairs import BRADLEY_TERRY, PAIRS, WIN_RATE, without_scores
from metrics.human.protocol import OUTPUT, Protocol, Section, Summary, sections_of
from metrics.human.ranks import RANKING, TRIAL, oversized, rankings_of, section_of_ranks
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.stats.agreement import Agreement, kendall_w, krippendorff_alpha, preference_kappas
from metrics.stats.bradley_terry import MOST_SYSTEMS, BradleyTerry
from metrics.stats.estimate import cross
from metrics.stats.rankings import Rankings
from metrics.stats.wins import Duels, pairs_within
from metrics.waves import SHARE

_MEAN_RANK = Measure("mean_rank", gettext_noop("Mean rank"), False, minimum=1)
_EXPECTED_WINS = Measure("expected_wins", gettext_noop("Expected Wins"), True, minimum=0, maximum=1)


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    ranking = codes(answers, *RANKING)
    sizes = np.bincount(ranking)
    used = answers[sizes[ranking] > 1]
    sections, uneven, matched, unscored = [], False, False, []
    pairwise = bool(sizes.max(initial=0) == 2)
    fitted = pairwise and used["system"].nunique() <= MOST_SYSTEMS
    graded = pairwise and bool(used["preference"].notna().all())
    for condition, criterion, rows in sections_of(used):
        stakes = rows["preference"].abs().to_numpy() if graded else None
        rankings = rankings_of(rows, rows["value"].to_numpy(), stakes)
        model = BradleyTerry(rankings.ranks, rankings.system, rankings.ranking) if fitted else None
        section = section_of_ranks(condition, criterion, rows, rankings, model)
        if graded:
            section.findings["preference"] = section.findings.pop("margin")
        sections.append(section)
        uneven |= not _is_even(rankings, section)
        matched |= not rankings.are_complete
        if model:
            unscored += _placed(list(without_scores(model, section.systems)), condition, criterion)

    kept = table[~table["excluded"]]
    asked = codes(kept, *RANKING)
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
        "trials": len(used.drop_duplicates([name for name in TRIAL if name != "criterion"])),
        "anchors": sorted(anchors),
        "matched": matched,
    }
    worst = float(max(sizes.max(initial=1), used["value"].to_numpy().max(initial=1)))
    measures = [replace(_MEAN_RANK, maximum=worst), _EXPECTED_WINS]
    notes = list(_notes(facts, sections, uneven and not pairwise))
    # A study with a goal drops systems, and must decide by one measure from its first wave on.
    primary = _EXPECTED_WINS if uneven or table[SHARE].notna().any() else _MEAN_RANK
    details = {"rank_counts": _rank_counts(used), "head_to_head": _head_to_head(used)}
    if pairwise:
        primary, measures = WIN_RATE, [WIN_RATE, *measures, *[BRADLEY_TERRY] * fitted]
        if graded:
            measures.insert(1, verdicts.mean_preference(used))
        details |= verdicts.tables(used, graded)
        facts["tied_pairs"] = int(used.duplicated([*RANKING, "value"]).sum())
        notes += [*_about_pairs(facts, fitted, uneven), *verdicts.notes(used), *unscored]
    return Summary(
        measures=tuple(replace(each, primary=each.key == primary.key) for each in measures),
        sections=sections,
        used=used,
        judged=used.assign(item=codes(used, *TRIAL, "system")),
        item_scores=_item_scores(used, pairwise, graded),
        details=details,
        notes=notes,
        facts=facts,
        shown=verdicts.SHOWN if "both_bad" in details else {},
        headings=verdicts.HEADINGS if "both_bad" in details else {},
    )


def _is_even(rankings: Rankings, section: Section) -> bool:
    """Whether mean ranks are fair, because systems met like opponents."""
    met = rankings.meetings[np.triu_indices(len(section.systems), 1)]
    one_size = np.ptp(np.bincount(rankings.ranking)) == 0
    has_anchors = section.columns["anchor"].any()
    return bool(has_anchors or (one_size and met.min() >= max(met.max() * 0.75 - 1, 1)))


def _item_scores(answers: pd.DataFrame, pairwise: bool, graded: bool) -> pd.DataFrame:
    means = answers.assign(mean_rank=answers["value"])
    if pairwise:
        means = means.assign(win_rate=rankings_of(answers, answers["value"].to_numpy()).win_shares)
    keys = ["mean_rank", *["win_rate"] * pairwise, *["preference"] * graded]
    by_trial = means.groupby([*OUTPUT, "trial"], observed=True)[keys].mean()
    by_output = by_trial.groupby(list(OUTPUT), observed=True).mean().reset_index()
    output = codes(answers, *OUTPUT)
    duels = Duels(answers["value"].to_numpy(), output, codes(answers, *RANKING), len(by_output))
    return by_output.assign(expected_wins=duels.expected_wins, n=np.bincount(output))


def _rank_counts(answers: pd.DataFrame) -> pd.DataFrame:
    counts = answers.groupby([*OUTPUT[:3], "value"], observed=True).size().reset_index(name="n")
    return counts.rename(columns={"value": "rank"})


def _head_to_head(answers: pd.DataFrame) -> pd.DataFrame:
    # Within a ranking the rows are in the order of their systems, so a pair has one orientation.
    first, second = pairs_within(codes(answers, *RANKING))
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
            "anchor is compared with a system on the screens that show both, and that difference "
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
    first, second = pairs_within(codes(judged, *RANKING))
    preferences = np.sign(ranks[first] - ranks[second])
    cohen, fleiss = preference_kappas(preferences, cross(item[first], item[second]), judge[first])
    return {
        "krippendorff_alpha_ordinal": krippendorff_alpha(ranks, item, "ordinal"),
        "kendall_w": kendall_w(ranks, item, judge, codes(judged, *TRIAL)),
        **kappas(ranks, item, judge, points=len(np.unique(ranks))),
        "pairwise_cohen_kappa": cohen,
        "pairwise_fleiss_kappa": fleiss,
        **verdicts.agreement(judged),
    }


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    problems = table.flag(
        answers.index[answers["value"] < 1].unique(),
        "value",
        _("A rank is below 1."),
        _("Give the best output rank 1, and leave the cell empty for one that was not ranked."),
    )
    return problems + oversized(table, answers) + verdicts.check(table, answers)


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    if (size := settings.get("size")) == 2:
        yield _("The task was to choose the better of two systems' outputs for the same source.")
    else:
        yield _("The task was to rank several systems' outputs for the same source.")
    if size and size != 2:
        yield _("A screen showed %(size)d outputs.") % {"size": size}
    if (ties := settings.get("ties")) is not None:
        yield _("Ties were allowed.") if ties else _("Only identical texts could be tied.")
    yield from _verdicts_asked(settings)
    if anchors := settings.get("anchors"):
        sentence = _("Every screen included %(names)s, and the other systems took turns.")
        yield sentence % {"names": wording.names(anchors)}


def _verdicts_asked(settings: Mapping[str, Any]) -> Iterator[str]:
    if settings.get("degrees") == 2:
        yield _("Judges said whether an output was better (1) or much better (2).")
    elif settings.get("degrees") == 3:
        yield _(
            "Judges said whether an output was slightly better (1), better (2) or much better (3)."
        )
    if settings.get("both_bad"):
        yield _("They could also say that both outputs were bad, which counts as a tie.")
    if settings.get("reason") == "required":
        yield _("They gave a reason for each answer.")
    elif settings.get("reason"):
        yield _("They could give a reason for each answer.")


CONTENTS = (
    Measures(
        {
            "mean_rank": "is averaged over the judges of a screen, and then over screens.",
            "expected_wins": (
                "takes every untied pair within each ranking, and averages a system's share of "
                "wins over its opponents. It is primary in a study with a goal, and where systems "
                "without anchors met each other unevenly or in rankings of different sizes."
            ),
        }
    ),
    Contents("answers.csv results.csv", columns={"anchor?": "is 1 for an anchor."}),
    Contents(
        "rank_counts.csv", "counts each system's ranks.", {"rank n": "say which and how often."}
    ),
    Contents(
        "head_to_head.csv",
        "has a row for each pair that met.",
        {"system_a system_b": AS_USUAL, "wins ties losses": "are those of `system_a`."},
    ),
)

PROTOCOL = Protocol(
    contents=(*CONTENTS, *PAIRS),
    task=_task,
    required=("participant", "trial", "document", "system", "criterion", "value"),
    identity=(*RANKING, "system"),
    result_columns=("n", "judges", "documents", "anchor"),
    summarize=_summarize,
    compares=LOWER,
    agreement=_agreement,
    columns={"anchor": columns.mark, **verdicts.COLUMNS},
    check=_check,
    terms=verdicts.TERMS,
    settings={
        "size": int,
        "ties": bool,
        "anchors": [str],
        "degrees": int,
        "both_bad": bool,
        "reason": str,
    },
)
