"""Searching a campaign's documents."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from judging.models.corpus import KEY_LENGTH, Document, Topic


class RunEntry(models.Model):
    """A document that a named search found for a topic. Rank 1 is the best."""

    DEFAULT_RUN = "default"

    run = models.CharField(_("run"), max_length=KEY_LENGTH, default=DEFAULT_RUN)
    topic = models.ForeignKey(Topic, models.CASCADE, related_name="runs", verbose_name=_("topic"))
    document = models.ForeignKey(
        Document, models.CASCADE, related_name="runs", verbose_name=_("document")
    )
    rank = models.PositiveIntegerField(_("rank"))

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["topic", "run", "document"], name="run_key")]

    def __str__(self) -> str:
        return f"{self.topic} / {self.document}"
