"""What a summary of a document should convey: its key points, and questions about it."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from judging.models.corpus import KEY_LENGTH, Document


class KeyPoint(models.Model):
    document = models.ForeignKey(
        Document, models.CASCADE, related_name="keypoints", verbose_name=_("document")
    )
    key = models.CharField(_("key"), max_length=KEY_LENGTH)
    text = models.TextField(_("text"))
    weight = models.FloatField(_("weight"), default=1)
    # The key of the same document's point that this one is a part of.
    parent = models.CharField(_("parent"), max_length=KEY_LENGTH, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["document", "key"], name="keypoint_key")]
        verbose_name = _("key point")
        verbose_name_plural = _("key points")

    def __str__(self) -> str:
        return self.key


class Question(models.Model):
    document = models.ForeignKey(
        Document, models.CASCADE, related_name="questions", verbose_name=_("document")
    )
    key = models.CharField(_("key"), max_length=KEY_LENGTH)
    text = models.TextField(_("text"))
    choices = models.JSONField(_("choices"))
    # The text of the right choice.
    answer = models.TextField(_("right answer"))

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["document", "key"], name="question_key")]
        verbose_name = _("question")
        verbose_name_plural = _("questions")

    def __str__(self) -> str:
        return self.key
