"""Judges who were recruited online. What identifies them stays apart from their answers."""

from django.db import models
from django.utils import timezone

from judging.models.study import Participant, Study, new_token

PLATFORM_ID_LENGTH = 100


class PublicLink(models.Model):
    """The one address that a study's crowd comes to."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="public_link")
    token = models.CharField(max_length=64, unique=True, default=new_token)
    # The plan's groups, in the order in which they get their judges.
    filling_order = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.study)


class Arrival(models.Model):
    """A person, and all that they say of themselves. No export, log or report reads this table."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="arrivals")
    # Empty for someone who declined at the public link.
    participant = models.OneToOneField(
        Participant, models.CASCADE, null=True, blank=True, related_name="arrival"
    )
    platform_id = models.CharField(max_length=PLATFORM_ID_LENGTH, blank=True)
    # The link's other URL parameters, by name.
    parameters = models.JSONField(default=dict)
    # Made from what is in their first form, and then in their cookie.
    secret = models.CharField(max_length=64, default=new_token)
    arrived_at = models.DateTimeField(default=timezone.now)
    # Their last step that was not an answer.
    seen_at = models.DateTimeField(default=timezone.now)
    consented_at = models.DateTimeField(null=True, blank=True)
    # A reply for each question, once the form has been sent.
    questionnaire = models.JSONField(null=True, blank=True)
    feedback = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "secret"], name="arrival_secret"),
            models.UniqueConstraint(
                fields=["study", "platform_id"],
                condition=~models.Q(platform_id=""),
                name="arrival_platform_id",
            ),
        ]

    def __str__(self) -> str:
        return f"Arrival {self.pk}"


class Uptime(models.Model):
    """A stretch of time in which some server was taking answers."""

    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.started_at} – {self.seen_at}"
