"""A label for each sentence of an output: the share of sentences that are supported.

A sentence's `value` is 1 if its label counts as supported and 0 if not. One that makes no claim
has a label and no value.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from metrics.contents import AS_USUAL, Contents, Measures
from metrics.errors import Problem
from metrics.formats.tables import Table
from metrics.human import columns, wording
from metrics.human.analysis import Measure
from metrics.human.columns import codes, names
from metrics.human.judges import arrays, kappas
from metrics.human.means import output_means, sections_of_means, voices
from metrics.human.protocol import OUTPUT, Protocol, Summary
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.stats.agreement import Agreement, krippendorff_alpha

_LABELLING = (*OUTPUT, "participant", "wave")
_SHARE = Measure(
    "supported", gettext_noop("Share supported"), True, primary=True, minimum=0, maximum=1
)
_WHOLLY = Measure(
    "wholly_supported", gettext_noop("Wholly supported outputs"), True, minimum=0, maximum=1
)
_KEYS = {each.key: each.key for each in (_SHARE, _WHOLLY)}
# With more, the column holds free text, such as another tool's explanations.
_MOST_LABELS = 20
_STANDARD_LABELS = {
    "supported": gettext_noop("Supported"),
    "unsupported": gettext_noop("Not supported"),
    "no-claim": gettext_noop("No claim"),
}


def _summarize(answers: pd.DataFrame, table: pd.DataFrame) -> Summary:
    kept = table[~table["excluded"]]
    labelled = kept[kept["value"].notna() | (kept["label"] != "")]
    labellings = _labellings(answers)
    voiced = voices(labellings, [*_KEYS, "counted"])
    voiced["n"] = voiced["counted"].astype(int)
    has_claims = labelled.groupby(list(_LABELLING), observed=True)["value"].count() > 0
    facts = {
        "blank_answers": len(kept) - len(labelled),
        "sentences_without_claim": int(labelled["value"].isna().sum()),
        "outputs_without_claim": int((~has_claims).sum()),
    }
    measures = _measures(labelled)
    shares, headings = _label_shares(labelled)
    by_sentence = answers.groupby([*OUTPUT, "sentence"], observed=True)["value"]
    return Summary(
        measures=measures,
        sections=sections_of_means(voiced, _KEYS, bounded=measures),
        used=answers,
        judged=answers.assign(item=codes(answers, *OUTPUT, "sentence")),
        item_scores=output_means(voiced, _KEYS),
        details={
            "labels": shares,
            "sentences": by_sentence.agg(supported="mean", n="size").reset_index(),
        },
        notes=list(_notes(facts)),
        facts=facts,
        shown={"labels": gettext_noop("Sentences, and the share with each label")},
        headings=headings,
    )


def _labellings(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each judge and output."""
    labelling = codes(answers, *_LABELLING)
    counted = np.bincount(labelling)
    share = np.bincount(labelling, answers["value"]) / counted
    rows = answers.iloc[np.unique(labelling, return_index=True)[1]]
    return rows.assign(
        value=share, supported=share, wholly_supported=1.0 * (share == 1), counted=counted
    )


def _measures(answers: pd.DataFrame) -> tuple[Measure, ...]:
    """Labels of the organizer's own need not be about support, so they name the measures."""
    if set(names(answers["label"])) <= {"", *_STANDARD_LABELS}:
        return _SHARE, _WHOLLY
    counting = [name for name in names(answers["label"][answers["value"] == 1]) if name]
    share = _("Share of sentences that count")
    if counting:
        share = _("Share labelled %(labels)s") % {
            "labels": " / ".join(map(wording.quoted, counting))
        }
    wholly = _("Outputs in which every sentence counts")
    return replace(_SHARE, label=share), replace(_WHOLLY, label=wholly)


def _label_shares(answers: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """For each system, its sentences an output and each label's share; then the headings."""
    given = answers[answers["label"] != ""]
    order = given.groupby("label", observed=True)["value"].max().fillna(-1)
    listed = order.sort_values(ascending=False, kind="stable").index
    labels = {f"share_{name}": name for name in listed} if len(listed) <= _MOST_LABELS else {}
    shares = {column: 1.0 * (answers["label"] == name) for column, name in labels.items()}
    first = ~answers.duplicated(list(_LABELLING))
    by_system = answers.assign(outputs=first, **shares).groupby(list(OUTPUT[:3]), observed=True)
    table = by_system[["outputs", *labels]].mean().astype(float)
    table.insert(0, "sentences", 1 / table.pop("outputs"))
    headings = {column: _STANDARD_LABELS.get(name, name) for column, name in labels.items()}
    return table.reset_index(), {"sentences": gettext_noop("Sentences an output"), **headings}


def _notes(facts: dict[str, Any]) -> Iterator[str]:
    if count := facts["sentences_without_claim"]:
        sentence = _("Sentences that make no claim are left out of the share: %(count)d.")
        yield sentence % {"count": count}
    if count := facts["outputs_without_claim"]:
        yield _(
            "Outputs in which a judge found no claim at all have no share, and are left out: "
            "%(count)d."
        ) % {"count": count}


def _agreement(judged: pd.DataFrame) -> dict[str, Agreement]:
    values, item, judge = arrays(judged)
    found = {
        "krippendorff_alpha_nominal": krippendorff_alpha(values, item, "nominal"),
        **kappas(values, item, judge, points=2),
    }
    if len(labels := names(judged["label"])) > 2 and "" not in labels:
        found["label_alpha"] = krippendorff_alpha(
            codes(judged, "label").astype(float), item, "nominal"
        )
    return found


def _check(table: Table, answers: pd.DataFrame) -> list[Problem]:
    return table.flag(
        answers.index[answers["sentence"] == ""],
        "sentence",
        _("The cell is empty."),
        _("Fill it in, or remove the row."),
    ) + table.flag(
        answers.index[~answers["value"].isin((0, 1))],
        "value",
        _("This does not say whether the sentence is supported."),
        _("Write 1 if it is and 0 if not, and leave the cell empty if it makes no claim."),
    )


def _task(settings: Mapping[str, Any]) -> Iterator[str]:
    if labels := settings.get("labels"):
        yield _(
            "The task was to give each sentence of an output one of the labels %(labels)s, of "
            "which %(counting)s counted toward the share."
        ) % {
            "labels": wording.names(labels),
            "counting": wording.names(labels[: settings.get("counting") or 1]),
        }
    elif "labels" in settings:
        yield _("The task was to label each sentence of an output as supported or not supported.")
    else:
        yield _("The task was to give each sentence of an output a label.")
    if question := settings.get("question"):
        yield _("The question was %(question)s") % {"question": wording.quoted(question)}
    if settings.get("no_claim"):
        yield _("A sentence that made no claim could be labelled so, and was left out.")
    if settings.get("evidence") == "required":
        yield _("For each sentence that counted, judges marked its evidence in the source.")
    elif settings.get("evidence") == "optional":
        yield _("Judges could mark each sentence's evidence in the source.")
    yield _(
        "The share was taken within each output, and averaged over judges, then over outputs, so "
        "a long output weighs no more than a short one."
    )


CONTENTS = (
    Measures(
        {
            "supported": (
                "is the share of an output's sentences that are supported, among those that make a "
                "claim."
            ),
            "wholly_supported": "is the share of outputs in which all of those are.",
        }
    ),
    Contents(
        "answers.csv",
        columns={
            "sentence start end text": "are the sentence's number, offsets and words.",
            "label": "is `supported`, `unsupported`, `no-claim` or one of your own.",
            "evidence": "lists passages of the source as JSON.",
        },
    ),
    Contents(
        "labels.csv",
        "has a row for each system.",
        {
            "sentences": "is the mean number in an output.",
            "share_*?": "is the share with each label.",
        },
    ),
    Contents(
        "sentences.csv",
        "has each sentence's mean over its judges.",
        {"sentence supported n": AS_USUAL},
    ),
)

PROTOCOL = Protocol(
    contents=CONTENTS,
    task=_task,
    settings={"labels": [str], "counting": int, "question": str, "no_claim": bool, "evidence": str},
    required=("participant", "document", "system", "sentence", "value"),
    identity=(*_LABELLING, "sentence"),
    result_columns=("n", "judges", "documents"),
    criteria=lambda: {"supported": _("Sentence labels")},
    summarize=_summarize,
    agreement=_agreement,
    columns={"sentence": columns.key, "label": columns.key},
    check=_check,
    left_out={
        "sentences_without_claim": gettext_noop("sentences that make no claim (%(count)s)"),
    },
    terms={"label_alpha": gettext_noop("Krippendorff's alpha (nominal) on the labels")},
)
