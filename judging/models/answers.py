"""What happens during a study. Rows are only ever added."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from judging.models.guards import FrozenModel
from judging.models.study import Assignment, Participant, Study
from metrics.exclusion import spoken_reason


class Answer(FrozenModel):
    """One accepted submission. A judge who revises adds another; the last one counts."""

    assignment = models.ForeignKey(
        Assignment, models.PROTECT, related_name="answers", db_index=False
    )
    revision = models.PositiveIntegerField(_("revision"))
    submission_id = models.CharField(max_length=64)
    payload = models.JSONField(_("answer"))
    payload_version = models.PositiveIntegerField()
    # That of the screen on which it was given, which may be older than the study's.
    instructions_version = models.PositiveIntegerField(default=1, db_default=1)
    browser_seconds = models.FloatField(_("seconds visible"), null=True, blank=True)
    server_seconds = models.FloatField(_("seconds on the server"))
    received_at = models.DateTimeField(_("received"))

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="answer_revision"),
            models.UniqueConstraint(fields=["assignment", "submission_id"], name="answer_once"),
        ]
        verbose_name = _("answer")
        verbose_name_plural = _("answers")

    def __str__(self) -> str:
        return f"{self.assignment} r{self.revision}"


class ProblemReport(FrozenModel):
    """A judge's word that something is wrong with a trial."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="problem_reports")
    text = models.TextField(_("problem"))
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["id"]
        verbose_name = _("problem report")
        verbose_name_plural = _("problem reports")

    def __str__(self) -> str:
        return self.text


class Exclusion(FrozenModel):
    """Leaves a participant, or one of their blocks, out of the results. A later row undoes it."""

    participant = models.ForeignKey(
        Participant, models.PROTECT, related_name="exclusions", verbose_name=_("participant")
    )
    block = models.PositiveIntegerField(_("block"), null=True, blank=True)
    excluded = models.BooleanField(_("excluded"), default=True)
    reason = models.TextField(_("reason"))
    # Made by the study's own rules, which yield to any other row.
    by_rule = models.BooleanField(default=False)
    organizer = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("organizer"),
    )
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["id"]
        verbose_name = _("exclusion")
        verbose_name_plural = _("exclusions")

    def __str__(self) -> str:
        return f"{self.participant}: {self.reason}"

    @property
    def spoken_reason(self) -> str:
        return spoken_reason(self.reason)


class Event(FrozenModel):
    """A line of a study's log. One with no organizer came from a command."""

    class Action(models.TextChoices):
        OPENED = "opened", _("Opened the study")
        CLOSED = "closed", _("Closed the study")
        REOPENED = "reopened", _("Reopened the study")
        EXTENDED = "extended", _("Added a wave")
        SCHEDULED = "scheduled", _("Fixed the documents in waves")
        DECIDED = "decided", _("Tested a wave")
        SIMULATED = "simulated", _("Simulated the answers")
        REVOKED = "revoked", _("Revoked a link")
        REISSUED = "reissued", _("Issued a new link")
        REPLACED = "replaced", _("Replaced a judge")
        EXCLUDED = "excluded", _("Excluded answers")
        READMITTED = "readmitted", _("Undid an exclusion")
        MADE_OUTPUTS = "made_outputs", _("Made outputs of the answers")
        REISSUED_PUBLIC = "reissued_public", _("Issued a new public link")
        PASSED_ON = "passed_on", _("Passed a row to a newcomer")
        ERASED = "erased", _("Erased a judge’s data")
        RESCORED = "rescored", _("Scored the study anew")
        WITHDREW = "withdrew", _("Withdrew an erased person’s text")
        SEATED = "seated", _("Named the judge in a seat")
        UNSEATED = "unseated", _("Took the name off a seat")
        CORRECTED = "corrected", _("Corrected the instructions")

    study = models.ForeignKey(Study, models.PROTECT, related_name="events", verbose_name=_("study"))
    action = models.CharField(_("action"), max_length=30, choices=Action)
    details = models.JSONField(_("details"), default=dict)
    organizer = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("organizer"),
    )
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["id"]
        verbose_name = _("log entry")
        verbose_name_plural = _("log")

    def __str__(self) -> str:
        return str(self.get_action_display())

    @property
    def spoken_reason(self) -> str:
        return spoken_reason(self.details.get("reason", ""))

    @property
    def is_automatic(self) -> bool:
        """Done by the study's own rules, and by nobody's command."""
        if self.action in (self.Action.PASSED_ON, self.Action.SCHEDULED, self.Action.DECIDED):
            return True
        return bool(self.details.get("by_rule") or self.details.get("for_goal"))
