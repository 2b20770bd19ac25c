"""Which automatic scores an organizer wants, and their values as last computed."""

from django.db import models

from judging.models.corpus import Campaign
from judging.models.study import Study


class ChosenMetric(models.Model):
    """A metric that the organizer has asked for. It outlives its values."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="chosen_metrics")
    # With its parameters, as `score --metric` takes it.
    name = models.TextField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="chosen_metric")]

    def __str__(self) -> str:
        return self.name


class StoredScores(models.Model):
    """One metric over a campaign's outputs, or over the texts that one of its studies froze.

    A row may be out of date. Read it only through `services.scoring`, which checks.
    """

    # In place of a metric: all the scores that were made elsewhere.
    IMPORTED = ""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="stored_scores")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="stored_scores")
    metric = models.TextField(blank=True)
    # A hash of everything that the values depend on.
    basis = models.CharField(max_length=64)
    # The scores table, packed.
    table = models.BinaryField()
    # For a campaign: each system's score with its interval, and for extracts, errors by position.
    systems = models.JSONField(default=list)
    positions = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    # Of the warnings.
    language = models.CharField(max_length=10)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "metric"], name="scores_of_study"),
            models.UniqueConstraint(
                fields=["campaign", "metric"],
                condition=models.Q(study=None),
                name="scores_of_campaign",
            ),
        ]

    def __str__(self) -> str:
        return self.metric
