"""A campaign's Search tab. The services wait to be imported, since they bring numpy."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.db.models import Count, Max, QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.jobs import redirect_to_job
from judging.admin.pages import ActionPage, CampaignPage, admin_url, download, whole_number
from judging.admin.registry import CAMPAIGN_PAGES
from judging.admin.retrieval import forms as retrieval_forms
from judging.admin.staleness import Fact, Facts
from judging.admin.uploads.pages import TakesFiles
from judging.models import Job, Qrel, RunEntry, Study
from judging.protocols.base import Data
from judging.services.grades.selecting import require_current, set_is_outdated
from judging.services.jobs import start_job
from metrics.errors import InputError, Problem
from metrics.formats.trec import qrels_text, run_text
from metrics.retrieval import topic_query

if TYPE_CHECKING:
    from judging.services.retrieval.indexing import StoredIndex

_PARTS = {
    "search": gettext_lazy("Try a query"),
    "runs": gettext_lazy("Runs and pooling"),
    "grade_sets": gettext_lazy("Sets of grades"),
    "retrieval": gettext_lazy("Retrieval from summaries"),
}
_HITS = 30
_LONGEST_QUERY = 2000
_EXCERPT_LENGTH = 220
_LISTED_TOPICS = 200


class _SearchTab(CampaignPage):
    title = gettext_lazy("Search")
    tab = "search"
    part: str

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        parts = [
            (label, admin_url(f"campaign_{name}", self.campaign.pk), name == self.part)
            for name, label in _PARTS.items()
        ]
        return super().get_context_data(parts=parts, **context)

    def back_url(self) -> str:
        return admin_url(f"campaign_{self.part}", self.campaign.pk)


class _WithForms(TakesFiles, _SearchTab):
    """Each form's button is named by its prefix."""

    form_classes: list[type[retrieval_forms.JobForm]]
    stale_advice = ActionPage.stale_advice

    def initial(self) -> dict[str, Any]:
        return {}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        blank = {
            each.prefix: each(self.campaign, initial=self.initial()) for each in self.form_classes
        }
        forms = blank | context.pop("refused", {})
        return super().get_context_data(
            forms=forms, has_topics=self.campaign.topics.exists(), **context
        )

    def is_acting(self) -> bool:
        """Nothing is overwritten unless the box for that is ticked."""
        return any(f"{each.prefix}-replace" in self.request.POST for each in self.form_classes)

    def show_again(self, data: QueryDict) -> HttpResponse:
        form = self._sent(data)
        return self.render(refused={form.prefix: form})

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if (form := self._sent(request.POST)).is_valid():
            return redirect_to_job(form.start(self.organizer))
        return self.render(refused={form.prefix: form})

    def _sent(self, data: QueryDict) -> retrieval_forms.JobForm:
        pressed = [each for each in self.form_classes if each.prefix in data]
        # A form that is only drawn again comes without its button.
        filled = [e for e in self.form_classes if any(n.startswith(f"{e.prefix}-") for n in data)]
        return [*pressed, *filled, *self.form_classes][0](self.campaign, data, self.request.FILES)


def _stored_under(rows: QuerySet[Any], name: str) -> Facts:
    """A fact for each run or set, which changes when it is replaced, since its rows are new."""
    latest = rows.order_by().values_list(name).annotate(Max("pk"), Count("pk"))
    return {key: Fact(key, rest, None) for key, *rest in latest}


@CAMPAIGN_PAGES.add("search/", "search", tab=lambda campaign: campaign.documents.exists())
class QueryPage(_SearchTab):
    template_name = "admin/retrieval/query.html"
    part = "search"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        from judging.services.retrieval import index_at_hand

        try:
            if index := index_at_hand(self.campaign):
                context |= self._searched(index)
        except InputError as error:
            messages.warning(self.request, str(error))
        return super().get_context_data(**context)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        return redirect_to_job(start_job("index", self.organizer, campaign=self.campaign))

    def _searched(self, index: "StoredIndex") -> dict[str, Any]:
        query, topics = _parameter(self.request, "q")[:_LONGEST_QUERY], self.campaign.topics
        if topic := topics.filter(key=_parameter(self.request, "topic")).first():
            query = topic_query(topic.title, topic.description)
        words = index.language.content_words(query)
        postings = index.postings(words)
        hits = index.catalog.search(words, postings, _HITS) if postings else []
        rows = self.campaign.documents.filter(key__in=[hit.document for hit in hits]).order_by()
        shown = rows.values("pk", "key", "title", start=Left("text", _EXCERPT_LENGTH + 1))
        documents = {row["key"]: row for row in shown}
        return {
            "index": index.row,
            "language": index.language.tag,
            "query": " ".join(query.split()),
            "longest_query": _LONGEST_QUERY,
            "excerpt_length": _EXCERPT_LENGTH,
            "topics": topics.all()[:_LISTED_TOPICS],
            "words": [
                # UniDic adds a gloss to a loanword's lemma, after a hyphen.
                (word.partition("-")[0] or word, len(postings[word][0]) if word in postings else 0)
                for word in dict.fromkeys(words)
            ],
            "hits": [(documents[key], score) for key, score in hits if key in documents],
        }


@CAMPAIGN_PAGES.add("search/runs/", "runs")
class RunsPage(_WithForms):
    template_name = "admin/retrieval/runs.html"
    part = "runs"
    form_classes = [retrieval_forms.PoolForm, retrieval_forms.RunUploadForm]

    def shown(self) -> Facts:
        return _stored_under(RunEntry.objects.filter(topic__campaign=self.campaign), "run")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        from judging.services.retrieval import describe_runs

        return super().get_context_data(runs=describe_runs(self.campaign), **context)


@CAMPAIGN_PAGES.add("search/runs/remove/", "remove_run")
class RemoveRunPage(ActionPage, _SearchTab):
    part = "runs"
    button = gettext_lazy("Remove the run")
    is_destructive = True

    @cached_property
    def run(self) -> str:
        return _parameter(self.request, "run")

    def shown(self) -> Facts:
        entries = RunEntry.objects.filter(topic__campaign=self.campaign, run=self.run)
        return _stored_under(entries, "run")

    def obstacles(self) -> list[Problem]:
        if RunEntry.objects.filter(topic__campaign=self.campaign, run=self.run).exists():
            return []
        return [Problem(_("No run is called “%(name)s”.") % {"name": self.run})]

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        self.explanation = [_("Grades stay, and studies that have opened keep their texts.")] + [
            _("The draft “%(study)s” names it, and will need editing.") % {"study": study.key}
            for study in self.campaign.studies.filter(state=Study.State.DRAFT)
            if study.protocol_spec.name_of(Data.RUN, study.settings) == self.run
        ]
        title = _("Remove the run “%(name)s”?") % {"name": self.run}
        return super().get_context_data(title=title, **context)

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        from judging.services.retrieval import remove_run

        remove_run(self.campaign, self.run)
        return self.done(_("Deleted “%(name)s”.") % {"name": self.run})


@CAMPAIGN_PAGES.add("search/grades/", "grade_sets")
class SetsPage(_WithForms):
    template_name = "admin/retrieval/sets.html"
    part = "grade_sets"
    form_classes = [retrieval_forms.QrelsUploadForm]

    def shown(self) -> Facts:
        return _stored_under(Qrel.objects.filter(topic__campaign=self.campaign), "set_name")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        from judging.services.retrieval import describe_sets

        sets = [
            each | {"is_outdated": set_is_outdated(self.campaign, each["set_name"])}
            for each in describe_sets(self.campaign)
        ]
        return super().get_context_data(sets=sets, **context)


class _TrecDownload(_SearchTab):
    parameter: str
    suffix: str

    def text(self, name: str) -> str:
        raise NotImplementedError

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name = _parameter(request, self.parameter) or "default"
        try:
            text = self.text(name)
        except InputError as error:
            messages.error(request, str(error.problems[0]))
            return redirect(self.back_url())
        file = f"{self.campaign.key}-{name}.{self.suffix}"
        return download(text.encode(), file, "text/plain; charset=utf-8")


@CAMPAIGN_PAGES.add("search/runs/download/", "run_download")
class RunDownload(_TrecDownload):
    part, parameter, suffix = "runs", "run", "run"

    def text(self, name: str) -> str:
        from judging.services.retrieval import stored_run

        return run_text(stored_run(self.campaign, name), name)


@CAMPAIGN_PAGES.add("search/grades/download/", "qrels_download")
class QrelsDownload(_TrecDownload):
    part, parameter, suffix = "grade_sets", "set", "qrels"

    def text(self, name: str) -> str:
        from judging.services.retrieval import stored_grades

        require_current(self.campaign, name)
        return qrels_text(stored_grades(self.campaign, name))


@CAMPAIGN_PAGES.add("search/summaries/", "retrieval")
class SummariesPage(_WithForms):
    template_name = "admin/retrieval/summaries.html"
    part = "retrieval"
    form_classes = [retrieval_forms.ComparisonForm]

    @cached_property
    def job(self) -> Job | None:
        """The comparison that the address names, or else the latest."""
        done = self.campaign.jobs.filter(kind="retrieval", state=Job.State.DONE)
        named = whole_number(self.request.GET.get("job"))
        return (done.filter(pk=named) if named else done).first()

    def initial(self) -> dict[str, Any]:
        return self.job.arguments if self.job else {}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if job := self.job:
            from metrics.retrieval.tables import retrieval_tables

            tables = retrieval_tables(job.result["results"], job.result["comparisons"])
            context |= {
                "job": job,
                "tables": zip(tables[::2], tables[1::2], strict=True),
                "archive": job.files.filter(is_output=True).first(),
            }
        return super().get_context_data(**context)


def _parameter(request: HttpRequest, name: str) -> str:
    # PostgreSQL refuses even to look for a NUL.
    return request.GET.get(name, "").replace("\0", " ")
