"""Where a set of relevance grades came from."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from judging.models.corpus import KEY_LENGTH, Campaign
from judging.models.study import Study


class GradeSet(models.Model):
    """The record of a set that Hantei made. The grades are the `Qrel` rows with its name."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="grade_sets")
    name = models.CharField(_("set"), max_length=KEY_LENGTH)
    # For full grades: the study whose answers they are.
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="grade_sets")
    # For a selection: the set that it was taken from, the rule, and the topics that fell short.
    source = models.CharField(max_length=KEY_LENGTH, blank=True)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="grade_set_name")]

    def __str__(self) -> str:
        return self.name
