"""Scores made elsewhere, each beside the text that it was made from and no other."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from judging.corpus import Corpus, OutputKey
from judging.models import ImportedScore
from judging.services.scores.texts import Place, Texts, outputs_at
from metrics.automatic.metric import IMPORTED
from metrics.automatic.names import available_metrics
from metrics.errors import Problem

# The most that a scores table takes.
_LARGEST = 1e15


def imported_name(metric: str) -> str:
    """Another tool's BLEU is not to be mixed with Hantei's."""
    return f"imported-{metric}" if metric.partition(":")[0] in available_metrics() else metric


def imported_rows(texts: Texts, warnings: list[Problem]) -> list[dict[str, Any]]:
    rows = []
    for name, scores in (texts.imported() or match_imported(texts)).items():
        metric, _tab, criterion = name.partition("\t")
        about = {"metric": metric, "criterion": criterion}
        about["higher_is_better"] = scores["higher_is_better"]
        rows += [
            dict(zip(("system", *Place._fields, "value"), row, strict=True))
            | (about | {"signature": IMPORTED})
            for row in scores["rows"]
        ]
        warnings += _warnings(
            f"{metric} ({criterion})" if criterion else metric, Counter(scores["faults"])
        )
    return rows


def match_imported(texts: Texts) -> dict[str, Any]:
    """By metric: its direction, a row for each output that has a score, and counts of faults.

    A metric's name is followed by a tab and its criterion, where it has one.
    """
    stored = ImportedScore.objects.filter(system__campaign=texts.campaign)
    values: dict[tuple[str, str], dict[OutputKey, float]] = defaultdict(dict)
    for metric, criterion, value, system, document, topic, condition in stored.values_list(
        "metric", "criterion", "value", "system__key", "document__key", "topic__key", "condition"
    ).iterator():
        key = OutputKey(texts.names.get(system, system), document, topic or "", condition)
        values[metric, criterion][key] = value
    directions = dict(stored.order_by().values_list("metric", "higher_is_better").distinct())
    corpus = texts.corpus
    versions: dict[tuple[str, str], list[OutputKey]] = defaultdict(list)
    for key in corpus.submitted:
        versions[key[:2]].append(key)

    matched = {}
    for (metric, criterion), scores in values.items():
        rows, faults = [], Counter[str]()
        for system, place, text in _outputs(texts, scores):
            scopes = (place[1:], (place.topic, ""), ("", place.condition), ("", ""))
            keys = [OutputKey(system, place.document, *scope) for scope in scopes]
            if not (keys := [key for key in keys if key in scores]):
                continue
            shown, current = corpus.find(system, *place), corpus.output(system, *place)
            keys = [key for key in keys if _output_of(key, corpus, versions) == shown]
            if shown is None or current is None or current.text != text:
                faults["changed"] += 1
            elif not keys:
                faults["unclear"] += 1
            elif abs(scores[keys[0]]) > _LARGEST:
                faults["large"] += 1
            else:
                faults["cut"] += current.text != corpus.submitted[shown].text
                rows.append([system, *place, scores[keys[0]]])
        if rows or faults:
            about = {"higher_is_better": directions[metric], "faults": dict(+faults)}
            name = imported_name(metric) + (criterion and f"\t{criterion}")
            matched[name] = about | {"rows": rows}
    return matched


def _outputs(texts: Texts, scores: dict[OutputKey, float]) -> Iterator[tuple[str, Place, str]]:
    """In a campaign, one output for every topic may have a score of its own for each topic."""
    topics: dict[str, dict[str, None]] = defaultdict(dict)
    for key in scores:
        if key.topic and not texts.is_frozen:
            topics[key.document][key.topic] = None
    places: dict[Place, None] = {}
    for place in texts.outputs:
        for topic in [place.topic] if place.topic else topics[place.document] or [""]:
            places[place._replace(topic=topic)] = None
    for place in places:
        outputs = texts.outputs.get(place) or outputs_at(texts.corpus, texts.corpus.systems, place)
        yield from ((system, place, passage.text) for system, passage in outputs.items())


def _output_of(
    score: OutputKey, corpus: Corpus, versions: dict[tuple[str, str], list[OutputKey]]
) -> OutputKey | None:
    """A score may leave out its output's topic or condition, where only one output fits."""
    if found := corpus.find(*score):
        return found
    fitting = [
        key
        for key in versions[score[:2]]
        if all(not a or not b or a == b for a, b in zip(score[2:], key[2:], strict=True))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _warnings(metric: str, faults: Counter[str]) -> list[Problem]:
    problems = {
        "changed": Problem(
            _(
                "Imported scores by “%(metric)s” are left out, because their outputs have changed "
                "since the study opened: %(count)d."
            )
        ),
        "unclear": Problem(
            _(
                "Outputs have no score by “%(metric)s”, because the imported one is not clearly "
                "theirs: %(count)d."
            ),
            _("Give each score the topic and condition of its output."),
        ),
        "large": Problem(_("Imported scores by “%(metric)s” are too large to use: %(count)d.")),
        "cut": Problem(
            _("Outputs with an imported score by “%(metric)s” are cut to their limit: %(count)d."),
            _("Check that the score was made from the cut text."),
        ),
    }
    return [
        Problem(problem.cause % {"metric": metric, "count": faults[fault]}, problem.remedy)
        for fault, problem in problems.items()
        if faults[fault]
    ]
