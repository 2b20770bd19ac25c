"""Searching a campaign's documents."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from judging.models.corpus import KEY_LENGTH, Campaign, Document, Topic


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


class SearchIndex(models.Model):
    """The content words of a campaign's documents, kept where every server finds them.

    A row may be unfinished or out of date. Read it only through `services.retrieval`, which checks.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="search_indexes")
    # The format and the tokenizer's versions.
    signature = models.TextField()
    # A hash of the documents' keys, titles and texts.
    basis = models.CharField(max_length=64)
    # The latest of the campaign's revisions that is known to have those documents. Empty until
    # every piece is stored.
    revision = models.PositiveIntegerField(null=True)
    documents = models.PositiveIntegerField()
    words = models.PositiveIntegerField()
    shards = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.campaign} {self.basis[:12]}"


class IndexPiece(models.Model):
    """A shard of the words, numbered from 0, or one of the two parts named here."""

    CATALOG = -1
    FREQUENCIES = -2

    index = models.ForeignKey(SearchIndex, models.CASCADE, related_name="pieces")
    number = models.IntegerField()
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["index", "number"], name="index_piece")]

    def __str__(self) -> str:
        return f"{self.index} #{self.number}"
