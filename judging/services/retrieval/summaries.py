"""Retrieval from summaries, after Brandow: each system's summaries stand in for the texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from judging.corpus import Corpus
from judging.models import Campaign, Qrel
from judging.services.campaigns.corpus import load_corpus
from judging.services.grades.selecting import require_current
from judging.services.retrieval.indexing import current_index, language_of
from judging.services.retrieval.qrels import stored_grades
from judging.services.retrieval.scope import Scope, find_scope
from metrics.errors import InputError, Problem
from metrics.formats.trec import Grades, Run, qrels_text, run_text
from metrics.formats.writing import csv_bytes
from metrics.progress import Progress
from metrics.report.latex import latex
from metrics.retrieval import CUTOFF, SCORED_DEPTH, topic_query
from metrics.retrieval.comparing import Comparison, compare_runs
from metrics.retrieval.index import Hit, build_index
from metrics.retrieval.tables import retrieval_tables
from metrics.text import get_language

# A document's key, and the texts that stand for it in an index.
_Entry = tuple[str, tuple[str, ...]]


@dataclass(frozen=True)
class SummaryRetrieval:
    comparison: Comparison
    # The full texts' run comes first.
    runs: dict[str, Run]
    # Of the texts that were searched.
    grades: Grades
    notes: list[str]
    revision: int

    def files(self, warnings: list[Problem]) -> dict[str, bytes]:
        """By name: the tables, and the runs and grades from which trec_eval gives the same."""
        found = self.comparison
        files = {
            "results.csv": csv_bytes(found.results),
            "comparisons.csv": csv_bytes(found.comparisons),
            "topics.csv": csv_bytes(found.topics),
            "notes.txt": "".join(f"{note}\n" for note in self.notes).encode(),
        }
        for table in retrieval_tables(found.results, found.comparisons):
            files[f"latex/{table.name}.tex"] = latex(table, simulated=False).encode()
        try:
            trec = {"trec/qrels.txt": qrels_text(self.grades)}
            for system, run in self.runs.items():
                stem = re.sub(r"[^\w-]+", "-", system).strip("-")[:50]
                trec[f"trec/run-{len(trec) - 1}-{stem}.txt"] = run_text(run, system)
        except InputError as error:
            warnings.append(Problem(_("No TREC files were written."), error.problems[0].cause))
            return files
        return files | {name: text.encode() for name, text in trec.items()}


def retrieve_from_summaries(
    campaign: Campaign,
    *,
    set_name: str = Qrel.DEFAULT_SET,
    condition: str | None = None,
    cutoff: int = CUTOFF,
    systems: Sequence[str] = (),
    graded_only: bool = False,
    progress: Progress | None = None,
) -> SummaryRetrieval:
    """Scores the search of each system's summaries, and of the same documents' full texts."""
    if not 1 <= cutoff <= SCORED_DEPTH:
        raise InputError(_("The cutoff must be from 1 to %(limit)d.") % {"limit": SCORED_DEPTH})
    progress = progress or (lambda stage, done, total: None)
    while True:
        campaign = Campaign.objects.get(pk=campaign.pk)
        if language_of(campaign).code != get_language(campaign.language).code:
            cause = _("The outputs are in another language than the documents.")
            raise InputError(Problem(cause, _("One query cannot search both.")))
        progress(_("Reading the texts"), 0, 0)
        require_current(campaign, set_name)
        grades, corpus = stored_grades(campaign, set_name), load_corpus(campaign)
        scope = find_scope(corpus, grades, systems, condition, graded_only=graded_only)
        runs = _runs(campaign, corpus, scope, progress)
        # An import that came between may have mixed two revisions.
        if Campaign.objects.filter(pk=campaign.pk, revision=campaign.revision).exists():
            break
    comparison = compare_runs(runs, scope.grades, cutoff, scope.condition)
    notes = [_("The grades are those of the set “%(name)s”.") % {"name": set_name}, *scope.notes]
    notes += _about_ungraded(runs, scope.grades, cutoff)
    return SummaryRetrieval(comparison, runs, scope.grades, notes, campaign.revision)


def _about_ungraded(runs: dict[str, Run], grades: Grades, cutoff: int) -> list[str]:
    top = [
        document in grades[topic]
        for run in runs.values()
        for topic, ranked in run.items()
        for document in ranked[:cutoff]
    ]
    if all(top):
        return []
    note = _(
        "Hits in the top %(cutoff)d that have no grade, and so count as C: %(count)d of %(total)d. "
        "If they may be relevant, search only among the graded texts."
    )
    return [note % {"total": len(top), "cutoff": cutoff, "count": top.count(False)}]


def _runs(campaign: Campaign, corpus: Corpus, scope: Scope, progress: Progress) -> dict[str, Run]:
    content_words = language_of(campaign).content_words
    queries = {
        key: content_words(topic_query(topic.title, topic.description))
        for key, topic in corpus.topics.items()
    }
    full_texts = "(full texts)"
    while full_texts in scope.systems:
        full_texts = f"({full_texts})"

    def entry(name: str, document: str, topic: str) -> _Entry:
        if name == full_texts:
            passage = corpus.documents[document].passage
            return document, (passage.title, passage.text)
        summary = corpus.output(name, document, topic, scope.condition)
        return document, (summary.text if summary else "",)

    def read(name: str, entries: Sequence[_Entry]) -> Iterator[tuple[str, list[str]]]:
        stage = _("Indexing %(system)s") % {"system": name}
        for done, (document, texts) in enumerate(entries):
            progress(stage, done, len(entries))
            yield document, [word for text in texts for word in content_words(text)]

    def run_of(name: str) -> Run:
        # One index for all the topics: among one topic's texts alone its own words are so common
        # that idf would weigh them at nothing.
        numbers: dict[_Entry, int] = {}
        members: dict[str, np.ndarray] = {}
        for topics, documents in scope.collections:
            entries = (entry(name, document, topics[0]) for document in documents)
            among = np.array([numbers.setdefault(each, len(numbers)) for each in entries])
            members |= dict.fromkeys(topics, among)
        index = build_index(read(name, list(numbers)))
        return {
            topic: _keys(index.search(queries[topic], SCORED_DEPTH, members[topic]))
            for topic in scope.grades
        }

    if all(len(each.documents) == len(corpus.documents) for each in scope.collections):
        search = current_index(campaign, progress).search_words
        full = {topic: _keys(search(queries[topic], SCORED_DEPTH)) for topic in scope.grades}
    else:
        full = run_of(full_texts)
    return {full_texts: full} | {name: run_of(name) for name in scope.systems}


def _keys(hits: list[Hit]) -> list[str]:
    return [hit.document for hit in hits]
