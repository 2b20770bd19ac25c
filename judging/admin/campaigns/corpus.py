"""Browsing and searching a campaign's texts. Only key points can be edited here."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.campaigns.content import KeyPointsPage
from judging.admin.campaigns.corpus_lists import CorpusAdmin, RowPage, excerpt, key_filter
from judging.admin.pages import admin_url, route
from judging.content import as_tree
from judging.models import Campaign, Document, Limit, Output, Qrel, System, Topic
from judging.services.campaigns.keypoints import points_of
from judging.services.campaigns.overview import conditions_of, cuts_of, grade_sets_of
from metrics.text import length
from metrics.text.conversations import said_in

_by_document = key_filter("document", gettext_lazy("document"), "document__key")
_by_condition = key_filter("condition", gettext_lazy("condition"), "condition", conditions_of)
_by_set = key_filter("set", gettext_lazy("set"), "set_name", grade_sets_of)
_by_system = key_filter(
    "system",
    gettext_lazy("system"),
    "system__key",
    lambda campaign: campaign.systems.values_list("key", flat=True),
)
_by_topic = key_filter(
    "topic",
    gettext_lazy("topic"),
    "topic__key",
    lambda campaign: campaign.topics.values_list("key", flat=True),
)


def _link(url: str, text: Any) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def _source_language(campaign: Campaign) -> str:
    return campaign.source_language or campaign.language


class _WithDocumentLink(CorpusAdmin):
    @admin.display(description=gettext_lazy("document"), ordering="document__position")
    def document_link(self, row: Qrel | Limit) -> str:
        return _link(admin_url("document_change", row.document_id), row.document.key)


class DocumentPage(RowPage):
    template_name = "admin/campaigns/document.html"

    def about(self, row: Document, campaign: Campaign) -> dict[str, Any]:
        return {
            "language": _source_language(campaign),
            "length": length(said_in(row.text)),
            "fields": sorted(row.fields.items()),
            "sentences": [row.text[start:end] for start, end in row.sentence_spans],
            "outputs": row.outputs.count(),
            "grades": row.qrels.count(),
            "limits": row.limits.all(),
            "tree": as_tree(points_of(row)),
            "questions": row.questions.all(),
        }


@admin.register(Document)
class DocumentAdmin(CorpusAdmin):
    list_display = ["key", "heading", "start", "sentences"]
    list_select_related = ["campaign"]
    search_fields = ["key", "title", "text", "parent"]
    search_help_text = gettext_lazy("Key, title or text")
    row_page = DocumentPage

    def get_urls(self) -> list[Any]:
        editor = route("<int:pk>/keypoints/", KeyPointsPage, "document_keypoints")
        return [*super().get_urls(), editor]

    @admin.display(description=gettext_lazy("title"), ordering="title")
    def heading(self, row: Document) -> str:
        return excerpt(row.title, _source_language(row.campaign)) if row.title else ""

    @admin.display(description=gettext_lazy("text"))
    def start(self, row: Document) -> str:
        return excerpt(row.text, _source_language(row.campaign))

    @admin.display(description=gettext_lazy("sentences"))
    def sentences(self, row: Document) -> int:
        return len(row.sentence_spans)


class OutputPage(RowPage):
    template_name = "admin/campaigns/output.html"

    def about(self, row: Output, campaign: Campaign) -> dict[str, Any]:
        return {
            "language": _source_language(campaign),
            "length": length(row.text),
            "cuts": cuts_of(campaign, [row])[row.pk],
        }


@admin.register(Output)
class OutputAdmin(CorpusAdmin):
    campaign_path = "system__campaign"
    list_display = ["document", "system", "scope", "start", "characters"]
    list_filter = [_by_system, _by_topic, _by_condition, _by_document]
    search_fields = ["text", "document__key", "system__key"]
    search_help_text = gettext_lazy("Text, document or system")
    row_page = OutputPage

    def get_queryset(self, request: HttpRequest) -> QuerySet[Output]:
        # Not joined, or the database would carry a whole document along with every row it sorts.
        outputs = super().get_queryset(request).select_related("system__campaign", "topic")
        return outputs.prefetch_related("document")

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        for campaign in {row.system.campaign for row in listing.result_list}:
            rows = [row for row in listing.result_list if row.system.campaign == campaign]
            cuts = cuts_of(campaign, rows)
            for row in rows:
                row.is_cut = row.pk in cuts
        return listing

    @admin.display(description=gettext_lazy("only for"))
    def scope(self, row: Output) -> str:
        return " · ".join(filter(None, [row.topic.key if row.topic else "", row.condition]))

    @admin.display(description=gettext_lazy("text"))
    def start(self, row: Output) -> str:
        return excerpt(row.text, row.system.campaign.language)

    @admin.display(description=gettext_lazy("characters"))
    def characters(self, row: Any) -> Any:
        if not row.is_cut:
            return length(row.text)
        return format_html('{} <span class="badge warning">{}</span>', length(row.text), _("Cut"))


class TopicPage(RowPage):
    template_name = "admin/campaigns/topic.html"

    def about(self, row: Topic, campaign: Campaign) -> dict[str, Any]:
        grades = row.qrels.values("set_name", "grade").annotate(count=Count("pk"))
        return {
            "language": _source_language(campaign),
            "grades": grades.order_by("set_name", "grade"),
        }


@admin.register(Topic)
class TopicAdmin(CorpusAdmin):
    list_display = ["key", "heading", "start"]
    list_select_related = ["campaign"]
    search_fields = ["key", "title", "description"]
    search_help_text = gettext_lazy("Key, title or text")
    row_page = TopicPage

    @admin.display(description=gettext_lazy("title"), ordering="title")
    def heading(self, row: Topic) -> str:
        return excerpt(row.title, _source_language(row.campaign))

    @admin.display(description=gettext_lazy("description"))
    def start(self, row: Topic) -> str:
        return excerpt(row.description, _source_language(row.campaign))


@admin.register(Qrel)
class QrelAdmin(_WithDocumentLink):
    campaign_path = "topic__campaign"
    list_display = ["topic_link", "document_link", "heading", "grade", "set_name"]
    list_filter = [_by_topic, "grade", _by_set, _by_document]
    list_select_related = ["topic__campaign", "document"]
    search_fields = ["topic__key", "document__key", "document__title"]
    search_help_text = gettext_lazy("Topic or document")

    @admin.display(description=gettext_lazy("topic"), ordering="topic__position")
    def topic_link(self, row: Qrel) -> str:
        return _link(admin_url("topic_change", row.topic_id), row.topic.key)

    @admin.display(description=gettext_lazy("title"))
    def heading(self, row: Qrel) -> str:
        document = row.document
        return excerpt(document.title or document.text, _source_language(row.topic.campaign))


@admin.register(Limit)
class LimitAdmin(_WithDocumentLink):
    campaign_path = "document__campaign"
    list_display = ["document_link", "condition", "unit", "limit"]
    list_filter = [_by_condition]
    list_select_related = ["document__campaign"]
    search_fields = ["document__key"]
    search_help_text = gettext_lazy("Document")


@admin.register(System)
class SystemAdmin(CorpusAdmin):
    list_display = ["key", "kind", "recipe", "output_count", "changes"]
    list_select_related = ["campaign"]
    search_fields = ["key"]
    search_help_text = gettext_lazy("Key")
    ordering = ["campaign_id", "position"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[System]:
        return super().get_queryset(request).annotate(count=Count("outputs"))

    @admin.display(description=gettext_lazy("kind"))
    def kind(self, row: System) -> str:
        if studies := row.made_in:
            made = _("Made by the judges of %(studies)s") % {"studies": ", ".join(studies)}
            return _("Reference") + f" · {made}" if row.is_reference else made
        if row.is_reference:
            return _("Reference")
        return _("Baseline") if row.baselines else _("Submission")

    @admin.display(description=gettext_lazy("baseline settings"))
    def recipe(self, row: System) -> str:
        return "; ".join(
            ", ".join(f"{name} = {value}" for name, value in each.items() if name != "system")
            for each in row.baselines
        )

    @admin.display(description=gettext_lazy("outputs"), ordering="count")
    def output_count(self, row: Any) -> str:
        url = admin_url("output_changelist", campaign=row.campaign_id, system=row.key)
        return _link(url, row.count)

    @admin.display(description=gettext_lazy("changes"))
    def changes(self, row: System) -> str:
        rename, remove = (
            admin_url(f"campaign_{act}_system", row.campaign_id, row.pk)
            for act in ("rename", "remove")
        )
        return format_html("{} · {}", _link(rename, _("Rename")), _link(remove, _("Remove")))
