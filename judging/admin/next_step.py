"""The way from an assessment to a timed relevance study, one step at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from judging.admin.pages import ActionPage, StudyPage, admin_url
from judging.admin.registry import STUDY_PAGES
from judging.models import Study
from judging.models.corpus import KEY_LENGTH
from judging.services.grading.chain import PROTOCOLS, Chain, chain_of
from judging.services.grading.drafting import draft_adjudication, draft_duplicate_review
from judging.services.grading.sets import (
    final_grades,
    free_set_name,
    rests_on_a_dry_run,
    save_grades,
)
from judging.services.monitoring import study_progress
from metrics.errors import InputError, Problem


class Action(NamedTuple):
    """A link, or else a button that posts `step` to this page."""

    label: str
    url: str = ""
    step: str = ""


class Step(NamedTuple):
    title: str
    purpose: str
    is_done: bool = False
    action: Action | None = None
    # What has come of it so far.
    study: Study | None = None
    remark: str = ""
    is_optional: bool = False


@STUDY_PAGES.add("next/", "next", tab=lambda study: study.protocol in PROTOCOLS)
class NextStepPage(StudyPage):
    template_name = "admin/grading/next_step.html"
    title = gettext_lazy("Next step")
    tab = "next"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if self.study.protocol not in PROTOCOLS:
            return redirect(self.back_url())
        chain = chain_of(self.study)
        steps = list(_steps(self.study, chain))
        waiting = [each for each in steps if each.action and not each.is_done]
        return self.render_to_response(
            self.get_context_data(
                steps=steps,
                current=next((each for each in waiting if not each.is_optional), None),
                is_rehearsal=rests_on_a_dry_run(self.study),
                is_outdated=chain.is_outdated,
            )
        )

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if self.study.protocol not in PROTOCOLS:
            raise Http404
        chain, step = chain_of(self.study), request.POST.get("step")
        here = admin_url("study_next", self.study.pk)
        try:
            if step == "adjudicate" and chain.assessment:
                # A second click finds the draft that the first one made.
                draft = None if chain.is_outdated else chain.adjudication
                draft = draft or draft_adjudication(chain.assessment)
            elif step == "duplicates" and chain.set_name:
                draft = chain.review or draft_duplicate_review(self.study.campaign, chain.set_name)
            else:
                return redirect(here)
        except InputError as error:
            messages.warning(request, str(error))
            return redirect(here)
        messages.success(request, _("The draft “%(name)s” is ready.") % {"name": draft.key})
        return redirect(admin_url("study_change", draft.pk))


def _steps(study: Study, chain: Chain) -> Iterator[Step]:
    campaign = study.campaign_id
    if chain.assessment:
        yield from _making_grades(chain.assessment, chain)
    is_graded, selection = bool(chain.set_name), chain.selection
    yield _study_step(
        _("Review duplicates"),
        _("A judge confirms which A and B texts have the same content, and keeps one of each."),
        chain.review,
        Action(_("Look for duplicates"), step="duplicates") if is_graded else None,
    )._replace(is_optional=not (chain.review and chain.review.is_open))
    select = admin_url("campaign_selection", campaign, set=chain.set_name)
    remark = ""
    if selection:
        remark = _("Saved as the set “%(name)s”.") % {"name": selection.name}
        if short := selection.details["short"]:
            remark += " " + _("Topics that fall short: %(names)s.") % {"names": ", ".join(short)}
    label = _("Select again") if selection else _("Select the texts")
    yield Step(
        _("Select the texts"),
        _("TSC’s rule takes each topic’s top 50, and swaps in A texts until a fifth are A."),
        bool(selection),
        Action(label, select) if is_graded else None,
        remark=remark,
    )
    draft = selection and admin_url("campaign_task_b", campaign, set=selection.name)
    yield Step(
        _("Make the Task B"),
        _("A timed relevance study of the selected texts, as a draft."),
        bool(chain.task_b),
        Action(_("Make the Task B"), draft) if draft and not chain.task_b else None,
        chain.task_b,
    )


def _making_grades(assessment: Study, chain: Chain) -> Iterator[Step]:
    assess = _study_step(
        _("Assess the pool"), _("Assessors grade every pooled text A, B or C."), assessment
    )
    yield assess
    final = chain.adjudication or assessment
    can_save = not _obstacles_to_saving(final)
    adjudicate = _study_step(
        _("Adjudicate"),
        _("A final judge settles the disagreements and unsure grades, and may change any other."),
        chain.adjudication,
        Action(_("Draft the final judge’s study"), step="adjudicate") if assess.is_done else None,
    )
    if can_save and not chain.adjudication:
        adjudicate = adjudicate._replace(remark=_("There is nothing to settle."), is_optional=True)
    yield adjudicate
    remark = chain.set_name and _("Saved as the set “%(name)s”.") % {"name": chain.set_name}
    save = Action(_("Save the grades"), admin_url("study_save_grades", final.pk))
    is_due = (can_save or adjudicate.is_done) and not rests_on_a_dry_run(final)
    yield Step(
        _("Save the grades"),
        _("The final grades become a named set of the campaign."),
        bool(chain.set_name),
        save if is_due and not chain.set_name else None,
        remark=remark,
    )


def _study_step(title: str, purpose: str, study: Study | None, start: Action | None = None) -> Step:
    if study is None:
        return Step(title, purpose, action=start)
    if study.is_draft:
        check = Action(_("Check and open the draft"), admin_url("study_change", study.pk))
        return Step(title, purpose, action=check, study=study)
    tally = study_progress(study).tally
    remark = _("Screens answered: %(answered)d of %(total)d.") % vars(tally)
    if not study.is_open:
        results = Action(_("See the results"), admin_url("study_results", study.pk))
        return Step(title, purpose, True, results, study, remark)
    action = Action(_("Close the study"), admin_url("study_close", study.pk))
    if tally.answered < tally.total:
        action = Action(_("Hand out the links"), admin_url("study_links", study.pk))
    return Step(title, purpose, False, action, study, remark)


def _obstacles_to_saving(study: Study) -> list[Problem]:
    try:
        final_grades(study)
    except InputError as error:
        return error.problems
    return []


class _SetNameForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name of the new set"), max_length=KEY_LENGTH)


@STUDY_PAGES.add("save-grades/", "save_grades")
class SaveGradesPage(ActionPage, StudyPage):
    title = gettext_lazy("Save the grades")
    explanation = [
        gettext_lazy(
            "Every text’s final grade is saved in a new set. No other set changes, and a later "
            "selection leaves this one whole."
        )
    ]
    button = gettext_lazy("Save the grades")
    form_class = _SetNameForm

    def obstacles(self) -> list[Problem]:
        return _obstacles_to_saving(self.study)

    def initial(self) -> dict[str, Any]:
        return {"name": free_set_name(self.study.campaign, "assessed")}

    def perform(self, values: dict[str, Any]) -> HttpResponse:
        saved = save_grades(self.study, values["name"])
        return self.done(_("The grades are saved as the set “%(name)s”.") % {"name": saved.name})

    def back_url(self) -> str:
        return admin_url("study_next", self.study.pk)
