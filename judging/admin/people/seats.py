"""A study's named judges. An organizer sees the names of their own list, and others' pseudonyms."""

from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.pages import ActionPage, StudyPage, add_problems, admin_url
from judging.admin.people.forms import SeatingForm
from judging.admin.registry import STUDY_PAGES
from judging.admin.staleness import Fact, Facts
from judging.models import Seating, Study
from judging.services.people import seating
from judging.services.people.limits import seat_key
from judging.services.people.listing import as_typed
from judging.services.studies.outlines import is_quick_to_plan, outline_of
from metrics.errors import InputError, Problem


def _has_names(study: Study) -> bool:
    return study.seatings.exists()


@STUDY_PAGES.add("names/", "names", tab=_has_names)
class SeatsPage(StudyPage):
    template_name = "admin/people/seats.html"
    title = gettext_lazy("Names")
    tab = "names"

    def shown(self) -> Facts:
        taken = list(self.study.seatings.values_list("seat", "pseudonym"))
        return {"seats": Fact(_("Names"), taken, None)}

    def show_again(self, data: QueryDict) -> HttpResponse:
        form = SeatingForm(self.study, self.organizer, data)
        return self.render_to_response(self.get_context_data(form=form))

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        study, holders = self.study, seating.holders_of(self.study)
        page = self.paginated(study.seatings.select_related("person"), 100)
        rows = []
        for each in page:
            is_mine = each.person and each.person.organizer_id == self.organizer.pk
            holder, typed = holders.get(each.seat), is_mine and as_typed(each.person)
            rows.append((each, holder.key if holder else seat_key(each.seat), holder, typed))
        per_person = study.seatings.order_by().values("pseudonym").annotate(seats=Count("pk"))
        return super().get_context_data(
            **{"form": SeatingForm(self.study, self.organizer)} | context,
            page=page,
            rows=rows,
            has_people=self.organizer.people.exists(),
            has_twins=per_person.filter(seats__gt=1).exists(),
            causes=self._obstacles_to_opening() if rows else [],
        )

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if (form := SeatingForm(self.study, self.organizer, request.POST)).is_valid():
            people, seat = list(form.cleaned_data["people"]), form.cleaned_data["seat"]
            next_wave = form.cleaned_data.get("next_wave", False)
            try:
                seated = seating.seat_people(
                    self.study, people, seat, next_wave=next_wave, returning=True
                )
            except InputError as error:
                add_problems(form, error)
            else:
                messages.success(request, _("Seats named: %(count)d.") % {"count": len(seated)})
                return redirect(request.path)
        return self.render_to_response(self.get_context_data(form=form))

    def _obstacles_to_opening(self) -> list[Problem]:
        try:
            if self.study.is_draft and is_quick_to_plan(self.study):
                outline_of(self.study)
        except InputError as error:
            return error.problems
        return []


@STUDY_PAGES.add("names/<int:seat>/remove/", "unseat")
class UnseatPage(ActionPage, StudyPage):
    button = gettext_lazy("Take the name off")

    @cached_property
    def seating(self) -> Seating:
        return get_object_or_404(self.study.seatings, seat=self.kwargs["seat"])

    @property
    def explanation(self) -> list[str]:  # type: ignore[override]
        if self.seating.seat not in seating.holders_of(self.study):
            return [_("The person stays in their organizer’s list.")]
        return [
            _("The seat gets a new link, and its answers no longer count as that person’s."),
            _("This is for a mistake. To give begun work to someone else, replace the judge."),
        ]

    def shown(self) -> Facts:
        return {"person": Fact(_("Pseudonym"), self.seating.pseudonym)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        title = _("Take the name off seat %(seat)s?") % {"seat": seat_key(self.seating.seat)}
        return super().get_context_data(title=title, **context)

    def back_url(self) -> str:
        return admin_url("study_names", self.study.pk)

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        seating.unseat(self.study, self.seating.seat, self.organizer)
        return self.done(_("The seat has no name now."))
