"""Runs metrics over items."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from metrics.automatic.background import Background
from metrics.automatic.batch import batches
from metrics.automatic.checks import check_texts
from metrics.automatic.corpus import Corpus, Panel
from metrics.automatic.explanations import EntropyExplanation, ExtractExplanation
from metrics.automatic.items import Column, Item, Text, align
from metrics.automatic.metric import Metric, as_mean
from metrics.automatic.names import check_claims, parse_metrics
from metrics.automatic.results import Scores
from metrics.automatic.series import Series
from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _
from metrics.progress import Progress


def score(
    outputs: Mapping[str, Column] | Column,
    references: Mapping[str, Column] | Iterable[Column] | Column | None,
    metrics: str | Iterable[str],
    *,
    language: str,
    sources: Column | None = None,
    parents: Iterable[Hashable] | None = None,
    source_language: str | None = None,
    background: Background | Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Scores lists of texts: a list for each system and each reference, all of one length.

    `references` may be None for metrics that need none.
    """
    given = {} if references is None else references
    return score_items(
        align(outputs, given, sources=sources, parents=parents),
        metrics,
        language=language,
        source_language=source_language,
        background=background,
        progress=progress,
    )


def score_items(
    items: Iterable[Item],
    metrics: str | Iterable[str],
    *,
    language: str,
    source_language: str | None = None,
    background: Background | Iterable[str] | None = None,
    progress: Progress | None = None,
) -> Scores:
    """Scores every output of the items by every metric, each given by name or by signature."""
    corpus = Corpus(items, language, source_language, background, progress)
    asked = parse_metrics(metrics, corpus.language)
    panels = _panels(corpus, asked)
    for metric in asked:
        check_claims(metric, [panel for panel in panels if _suits(panel, metric)])
    chosen = {str(each): each for one in asked for each in (one, *one.companions(corpus))}
    stage = _("Scoring")
    done, total = 0, sum(len(panel.items) * len(panel.systems) for panel in panels)
    series = []
    for panel in panels:
        check_texts(panel)
        used = [each for each in chosen.values() if _suits(panel, each) and each.applies_to(panel)]
        signatures = [_signatures(metric, panel) for metric in used]
        parts: list[list[np.ndarray]] = [[] for _metric in used]
        for batch in batches(panel):
            for metric, part in zip(used, parts, strict=True):
                part.append(metric.statistics(batch))
            done += len(batch.items) * len(panel.systems)
            if progress:
                progress(stage, done, total)
        for metric, signed, part in zip(used, signatures, parts, strict=True):
            table = np.concatenate(part, dtype=float)
            table = as_mean(table) if table.ndim == 2 else table
            series += [
                Series(system, panel.is_reference, metric, *signed, panel.rows, table[:, column])
                for column, system in enumerate(panel.systems)
            ]
    by_name = {(each.system, str(each.metric)): each for each in series}
    order = [(system, name) for system in corpus.systems for name in chosen]
    in_order = [by_name[key] for key in order if key in by_name]
    return Scores(in_order, corpus.items, corpus.remarks.problems())


def _panels(corpus: Corpus, asked: list[Metric]) -> list[Panel]:
    free = [metric for metric in asked if not metric.needs_references()]
    if any(item.source is None for item in corpus.items):
        cause = _("“%(metric)s” compares each output with its source, and a source is missing.")
        remedy = _("Give a source for every output.")
        if stuck := [metric for metric in free if "source" in metric.inputs]:
            raise InputError(*(Problem(cause % {"metric": metric}, remedy) for metric in stuck))
    panels = corpus.panels() if len(free) < len(asked) else []
    return panels + corpus.panels_without_references() if free else panels


def _suits(panel: Panel, metric: Metric) -> bool:
    return panel.with_references == metric.needs_references()


def _signatures(metric: Metric, panel: Panel) -> tuple[str, str]:
    return metric.signature(panel), metric.for_items().signature(panel)


def explain(
    output: Text,
    references: Text | Iterable[Text] | Mapping[str, Text],
    metric: str,
    *,
    language: str,
    source: Text | None = None,
    source_language: str | None = None,
) -> EntropyExplanation | ExtractExplanation:
    """Why one output has its score: its entropy fragments, or its sentences and the experts'."""
    if isinstance(references, Mapping):
        references = references.values()
    texts = [references] if isinstance(references, Text) else references
    named = {f"reference-{number}": text for number, text in enumerate(texts, 1)}
    corpus = Corpus([Item(1, {"output": output}, named, source)], language, source_language)
    [chosen] = parse_metrics(metric, corpus.language)
    return chosen.explain(next(batches(_panels(corpus, [chosen])[0])))
