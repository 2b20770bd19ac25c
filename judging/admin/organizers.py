"""Organizers' accounts, for superusers only. One who leaves is switched off, not deleted."""

from copy import copy
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminPasswordChangeForm, UserCreationForm
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy

from judging.admin import staleness
from judging.admin.access import is_organizer
from judging.models import Campaign, Organizer

# Permissions play no part here, so neither do their groups.
admin.site.unregister(Group)

_LABELS = {"is_superuser": gettext_lazy("Administrator"), "is_active": gettext_lazy("May sign in")}
_HELP = {
    "is_superuser": gettext_lazy("Sees every campaign, and manages the organizers."),
    "is_active": gettext_lazy("Switch this off when someone leaves. Their acts stay in the logs."),
}


class _WithCampaigns(forms.ModelForm):
    campaigns = forms.ModelMultipleChoiceField(
        Campaign.objects.all(),
        label=gettext_lazy("Campaigns shared with them"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            self.initial["campaigns"] = list(self.instance.campaigns.all())
        self.order_fields([name for name in self.fields if name != "campaigns"])


class _NewOrganizerForm(_WithCampaigns, UserCreationForm):
    field_order = ["username", "password1", "password2"]

    class Meta(UserCreationForm.Meta):
        model = Organizer
        labels, help_texts = _LABELS, _HELP


class _OrganizerForm(_WithCampaigns):
    class Meta:
        labels, help_texts = _LABELS, _HELP


class _PasswordForm(AdminPasswordChangeForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["usable_password"].widget = forms.HiddenInput()


@admin.register(Organizer)
class OrganizerAdmin(auth_admin.UserAdmin):
    add_form, form, change_password_form = _NewOrganizerForm, _OrganizerForm, _PasswordForm
    add_form_template = change_form_template = "admin/organizer.html"
    change_user_password_template = "admin/password.html"
    add_fieldsets = [
        (None, {"fields": ["username", "password1", "password2", "is_superuser", "campaigns"]})
    ]
    fieldsets = [(None, {"fields": ["username", "is_active", "is_superuser", "campaigns"]})]
    list_display = ["username", "role", "last_seen"]
    list_filter = []
    search_fields = ["username"]
    actions = None

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Django's own page, with the guard that `Page` gives the others."""
        organizer = self.get_object(request, unquote(object_id))
        if organizer is None:
            return super().change_view(request, object_id)
        form_class = self.get_form(request, organizer, change=True)
        facts = staleness.facts_of(form_class(instance=organizer))
        context: dict[str, Any] = {"seen": staleness.hidden_field(staleness.record_of(facts))}
        found = staleness.Comparison(facts, request.POST)
        if not found.changes and staleness.REDRAW not in request.POST:
            return super().change_view(request, object_id, form_url, context)
        context |= {
            "changed_meanwhile": found.changes,
            "title": organizer.username,
            "original": organizer,
            "adminform": {"form": form_class(found.data, instance=copy(organizer))},
        }
        shared = self.admin_site.each_context(request)
        return TemplateResponse(request, "admin/organizer.html", shared | context)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """Nobody can lock themselves out, so there is always an administrator."""
        return ["is_active", "is_superuser"] if obj == request.user else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.is_staff = True
        obj.save()
        obj.campaigns.set(form.cleaned_data["campaigns"])

    def response_add(self, request: HttpRequest, obj: Any, *args: Any) -> HttpResponse:
        self.message_user(request, gettext_lazy("Added %(name)s.") % {"name": obj}, "success")
        return redirect("admin:judging_organizer_changelist")

    def has_module_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_organizer(request.user) and request.user.is_superuser

    has_view_permission = has_add_permission = has_change_permission = has_module_permission

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> Any:
        """Otherwise the difference between two refusals would tell which accounts exist."""
        organizers = super().get_queryset(request)
        return organizers if self.has_module_permission(request) else organizers.none()

    @admin.display(description=gettext_lazy("role"), ordering="is_superuser")
    def role(self, organizer: Organizer) -> Any:
        if not is_organizer(organizer):
            return gettext_lazy("May not sign in")
        return _LABELS["is_superuser"] if organizer.is_superuser else gettext_lazy("Organizer")

    @admin.display(description=gettext_lazy("last login"), ordering="last_login")
    def last_seen(self, organizer: Organizer) -> str:
        return render_to_string("admin/parts/time.html", {"time": organizer.last_login})
