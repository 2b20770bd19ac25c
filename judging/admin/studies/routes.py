"""The addresses of a study's pages. None of Django's own, so nothing can edit a study past them."""

from typing import Any

from django.contrib import admin
from django.views.generic import RedirectView

from judging.admin.access import SharedCampaignsMixin
from judging.admin.pages import route
from judging.admin.registry import STUDY_PAGES
from judging.admin.results import dashboard
from judging.admin.results.analysis import ResultsPage
from judging.admin.results.answers import AnswersPage
from judging.admin.results.breakdown import BreakdownPage
from judging.admin.studies import actions, design, judges, links
from judging.admin.studies.drafting import EditStudyPage
from judging.models import Study

_JUDGE = "judges/<int:judge>/"
_BLOCK = _JUDGE + "blocks/<int:block>/"

# Each is at study/<pk>/PATH, and is named admin:judging_study_NAME.
_PAGES = [
    ("change/", dashboard.DashboardPage, "change"),
    ("design/", design.DesignPage, "design"),
    ("plan/", design.PlanPage, "plan"),
    ("edit/", EditStudyPage, "edit"),
    ("open/", actions.OpenPage, "open"),
    ("close/", actions.ClosePage, "close"),
    ("reopen/", actions.ReopenPage, "reopen"),
    ("clone/", actions.ClonePage, "clone"),
    ("delete/", actions.DeleteStudyPage, "delete"),
    ("dry-run/", actions.DryRunButton, "dry_run"),
    ("export/", actions.ExportButton, "export"),
    ("links/", links.LinksPage, "links"),
    ("links/sheet/", links.LinkSheetPage, "link_sheet"),
    ("links.csv", links.LinksDownload, "links_csv"),
    ("answers/", AnswersPage, "answers"),
    ("answers/<int:trial>/", AnswersPage, "trial"),
    ("problems/", dashboard.ProblemsPage, "problems"),
    ("results/", ResultsPage, "results"),
    ("results/groups/", BreakdownPage, "breakdown"),
    ("log/", dashboard.LogPage, "log"),
    (_JUDGE, judges.JudgePage, "judge"),
    (_JUDGE + "revoke/", judges.RevokePage, "revoke"),
    (_JUDGE + "reissue/", judges.ReissuePage, "reissue"),
    (_JUDGE + "replace/", judges.ReplacePage, "replace"),
    (_JUDGE + "exclude/", judges.ExcludePage, "exclude"),
    (_JUDGE + "readmit/", judges.ReadmitPage, "readmit"),
    (_BLOCK + "exclude/", judges.ExcludePage, "exclude_block"),
    (_BLOCK + "readmit/", judges.ReadmitPage, "readmit_block"),
]


@admin.register(Study)
class StudyAdmin(SharedCampaignsMixin, admin.ModelAdmin):
    def get_urls(self) -> list[Any]:
        return [
            route("", RedirectView, "study_changelist", pattern_name="admin:index"),
            *(route(f"<int:pk>/{path}", page, f"study_{name}") for path, page, name in _PAGES),
            *STUDY_PAGES.routes(),
        ]
