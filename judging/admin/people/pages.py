"""An organizer's own list of judges. No other organizer reaches it, not even an administrator.

No message here has a judge's name, since a message is kept in a cookie until it is shown.
"""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.access import SharedCampaignsMixin
from judging.admin.pages import ActionPage, Page, add_problems, admin_url, download, route
from judging.admin.people.forms import ErasureForm, PersonForm, TableForm
from judging.admin.staleness import Fact, Facts, facts_of
from judging.models import Person
from judging.services.addresses import is_local, site_url
from judging.services.browser_wording import for_browser
from judging.services.crowd.erasing import erased_message
from judging.services.people import erasing, links, listing
from judging.services.people.seating import broken_limits, seats_of
from judging.services.storage.wiping import is_wiped
from metrics.errors import InputError
from metrics.formats.writing import csv_bytes


class _ListPage(Page):
    def back_url(self) -> str:
        return admin_url("person_changelist")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        address = {"address": site_url(), "is_local": is_local(site_url())}
        return super().get_context_data(is_about_people=True, **address | context)

    def saved(self, people: list[Person]) -> HttpResponse:
        messages.success(self.request, _("Judges saved: %(count)d.") % {"count": len(people)})
        for doubt in (*listing.unknown_names(self.organizer, people), *broken_limits(people)):
            messages.warning(self.request, str(doubt))
        return redirect(self.back_url())


class PeoplePage(_ListPage):
    template_name = "admin/people/list.html"
    title = gettext_lazy("Judges")

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = self.paginated(self.organizer.people.all(), 100)
        rows = [(each, listing.as_typed(each), links.link_of(each)) for each in page]
        return super().get_context_data(page=page, rows=rows, **context)


class ListDownload(Page):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        columns, rows = links.LIST_COLUMNS, links.list_rows(self.organizer)
        table = [columns, *([row[name] for name in columns] for row in rows)]
        return download(csv_bytes(table), "judges.csv", "text/csv; charset=utf-8")


class AddPage(ActionPage, _ListPage):
    title = gettext_lazy("Add a judge")
    button = gettext_lazy("Save")
    form_class = PersonForm

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        return self.saved([listing.save_person(Person(organizer=self.organizer), values)])


class ImportPage(_ListPage):
    template_name = "admin/people/import.html"
    title = gettext_lazy("Import judges")

    def shown(self) -> Facts:
        stored = list(self.organizer.people.values_list("name", "language", "limits"))
        return {"people": Fact(_("Judges"), stored, None)}

    def show_again(self, data: QueryDict) -> HttpResponse:
        return self.get(self.request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**{"form": TableForm()} | context)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if (form := TableForm(request.POST, request.FILES)).is_valid():
            try:
                return self._store(form.cleaned_data["file"])
            except InputError as error:
                add_problems(form, error)
        return self.render_to_response(self.get_context_data(form=form))

    def _store(self, sent: Any) -> HttpResponse:
        entries, warnings = listing.read_upload(sent)
        response = self.saved(listing.store_entries(self.organizer, entries))
        for warning in warnings:
            messages.warning(self.request, str(for_browser(warning)))
        return response


class _AboutPerson(ActionPage, _ListPage):
    @cached_property
    def person(self) -> Person:
        return get_object_or_404(self.organizer.people, pk=self.kwargs["person"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(person=self.person, **context)


class PersonPage(_AboutPerson):
    template_name = "admin/people/person.html"
    title = gettext_lazy("Judge")
    form_class = PersonForm
    stale_advice = ""

    def initial(self) -> dict[str, Any]:
        return listing.as_typed(self.person)

    def shown(self) -> Facts:
        return facts_of(PersonForm(initial=self.initial()))

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        person = self.person
        return super().get_context_data(
            link=links.link_of(person), seats=seats_of(person), **context
        )

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        return self.saved([listing.save_person(self.person, values)])


class _PersonAction(_AboutPerson):
    template_name = "admin/people/action.html"

    def shown(self) -> Facts:
        return {"link": Fact(_("Link"), self.person.token, None)}

    def back_url(self) -> str:
        return admin_url("person_change", self.person.pk)


class RevokePage(_PersonAction):
    title = gettext_lazy("Revoke this person’s link?")
    explanation = [
        gettext_lazy(
            "It stops working at once, and so do the links to their studies that they have now. "
            "Their answers still count."
        ),
        gettext_lazy("You can issue a new link later."),
    ]
    button = gettext_lazy("Revoke the link")
    is_destructive = True

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        links.change_link(self.person, revoking=True)
        return self.done(_("The link no longer works."))


class ReissuePage(_PersonAction):
    title = gettext_lazy("Issue a new link for this person?")
    explanation = [
        gettext_lazy(
            "The old link stops working, and so do the links to their studies that they have now. "
            "The new one leads to the same work."
        )
    ]
    button = gettext_lazy("Issue a new link")

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        links.change_link(self.person, revoking=False)
        return self.done(_("Here is the new link. Send it to the judge."))


class ErasePage(_PersonAction):
    title = gettext_lazy("Erase this person’s data?")
    button = gettext_lazy("Erase their data")
    is_destructive = True

    @cached_property
    def worked(self) -> list[Any]:
        return erasing.seats_with_data(self.person)

    @property
    def form_class(self) -> type[forms.Form]:  # type: ignore[override]
        return ErasureForm if self.worked else forms.Form

    @property
    def explanation(self) -> list[str]:  # type: ignore[override]
        answers = _(
            "If you erase their answers, each of their seats goes to a new judge. Those studies’ "
            "stored exports are deleted, and any summaries that they wrote are withdrawn."
        )
        return [*[answers] * bool(self.worked), erasing.what_is_kept()]

    def shown(self) -> Facts:
        seats = [f"{each.study} {each.key}" for each in self.worked]
        return {"seats": Fact(_("Seats in which they have worked"), seats)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        backups = [each.name for each in erasing.backups_naming(self.person)]
        return super().get_context_data(worked=self.worked, backups=backups, **context)

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        erasing.erase_person(self.person, with_answers=values.get("extent") != "name")
        messages.add_message(
            self.request, messages.SUCCESS if is_wiped() else messages.WARNING, erased_message()
        )
        return redirect(admin_url("person_changelist"))


@admin.register(Person)
class PersonAdmin(SharedCampaignsMixin, admin.ModelAdmin):
    def get_urls(self) -> list[Any]:
        return [
            route("", PeoplePage, "person_changelist"),
            route("judges.csv", ListDownload, "person_download"),
            route("add/", AddPage, "person_add"),
            route("import/", ImportPage, "person_import"),
            route("<int:person>/", PersonPage, "person_change"),
            route("<int:person>/revoke/", RevokePage, "person_revoke"),
            route("<int:person>/reissue/", ReissuePage, "person_reissue"),
            route("<int:person>/erase/", ErasePage, "person_erase"),
        ]
