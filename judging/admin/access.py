"""Who sees what. An organizer is any active staff user, and sees the campaigns shared with them.

Django's permissions play no part. A superuser sees every campaign, and manages organizers.
"""

from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.db.models import Field, Model, QuerySet
from django.http import HttpRequest

from judging.models import Campaign, Organizer, Study
from judging.models.corpus import unfinished_campaigns

_Row = TypeVar("_Row", bound=Model)

if TYPE_CHECKING:
    _Base = admin.ModelAdmin[Any]
else:
    _Base = object


def is_organizer(user: Any) -> bool:
    return bool(user.is_active and user.is_staff)


def organizer_of(request: HttpRequest) -> Organizer:
    """The signed-in organizer, in a view that the admin site guards."""
    return cast(Organizer, request.user)


def visible_campaigns(user: Any) -> QuerySet[Campaign]:
    if not is_organizer(user):
        return Campaign.objects.none()
    return Campaign.objects.all() if user.is_superuser else Campaign.objects.filter(organizers=user)


def visible_rows(user: Any, rows: QuerySet[_Row], campaign_path: str) -> QuerySet[_Row]:
    """Those of `rows` whose campaign, at the end of that lookup path, the user may see."""
    if is_organizer(user) and user.is_superuser:
        return rows.exclude(**{f"{campaign_path}__in": unfinished_campaigns().values("pk")})
    return rows.filter(**{f"{campaign_path}__in": visible_campaigns(user).values("pk")})


def visible_studies(user: Any) -> QuerySet[Study]:
    # A simulated draft is a dry run that is still being written, or being deleted.
    whole = Study.objects.exclude(simulated=True, state=Study.State.DRAFT)
    return visible_rows(user, whole.select_related("campaign"), "campaign")


class SharedCampaignsMixin(_Base):
    """Makes a ModelAdmin read-only, over the rows of the organizer's own campaigns.

    `campaign_path` is the lookup from the model to its campaign, such as "system__campaign".
    """

    campaign_path = "campaign"
    actions = None
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible_rows(request.user, super().get_queryset(request), self.campaign_path)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        """Django's filter on a relation would list every campaign's rows as its choices."""
        return [
            (each, _OwnRelatedFilter) if self._is_relation(each) else each
            for each in super().get_list_filter(request)
        ]

    def get_field_queryset(self, db: str | None, db_field: Any, request: Any) -> Any:
        """A choice field offers what its model's own list would show."""
        if not self.admin_site.is_registered(db_field.related_model):
            return db_field.related_model._default_manager.none()
        return self.admin_site.get_model_admin(db_field.related_model).get_queryset(request)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_organizer(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_organizer(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def _is_relation(self, list_filter: Any) -> bool:
        if not isinstance(list_filter, str):
            return False
        field: Field[Any, Any] = get_fields_from_path(self.model, list_filter)[-1]
        return field.is_relation


class _OwnRelatedFilter(admin.RelatedOnlyFieldListFilter):
    def has_output(self) -> bool:
        # Django ignores a filter that it does not show, even if the address asks for it.
        return super().has_output() or bool(self.used_parameters)
