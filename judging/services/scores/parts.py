"""What studies are scored with, stored once for a campaign under the hash of its content."""

import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from judging.models.scores import ScoreInputs, ScorePart
from judging.services.storage.bulk import brief_transaction
from metrics.automatic.background import Background
from metrics.progress import Progress
from metrics.text import get_language

_WHOLE = 0
_TEXTS_IN_A_PIECE = 200


@dataclass(frozen=True)
class Part:
    """A value that JSON can hold, in one piece or, for a background's texts, in many."""

    digest: str
    pieces: Mapping[int, Any]

    @classmethod
    def of(cls, value: Any) -> "Part":
        return cls(hashlib.sha256(json.dumps(value).encode()).hexdigest(), {_WHOLE: value})

    @classmethod
    def of_background(
        cls, texts: Sequence[str], language: str, counted: Background | None
    ) -> "Part":
        """Counting words takes minutes for a large collection, so it waits until it is needed."""
        digest = hashlib.sha256(get_language(language).signature.encode())
        for text in texts:
            digest.update(f"{len(text)} {text}".encode())
        if counted:
            return cls(digest.hexdigest(), {_WHOLE: _as_value(counted)})
        starts = range(0, max(len(texts), 1), _TEXTS_IN_A_PIECE)
        pieces = [texts[start : start + _TEXTS_IN_A_PIECE] for start in starts]
        return cls(digest.hexdigest(), dict(enumerate(pieces, 1)))

    def store(self, campaign_id: int) -> None:
        """Adds the pieces that are missing. Outside a transaction, judges go on between them."""
        stored = set(_rows(campaign_id, self.digest).values_list("piece", flat=True))
        for number in [] if _WHOLE in stored else sorted(self.pieces.keys() - stored):
            row = ScorePart(campaign_id=campaign_id, digest=self.digest, piece=number)
            row.packed = zlib.compress(json.dumps(self.pieces[number]).encode(), level=1)
            with brief_transaction():
                ScorePart.objects.bulk_create([row], ignore_conflicts=True)


class MissingPartError(LookupError):
    """The study was scored anew while its earlier inputs were being read."""


def read_part(campaign_id: int, digest: str) -> Any:
    return _pieces(campaign_id, digest)[_WHOLE]


def read_background(
    campaign_id: int, digest: str, language: str, progress: Progress | None = None
) -> Background:
    """The first reader counts the words, and keeps the counts in place of the texts."""
    pieces = _pieces(campaign_id, digest)
    if _WHOLE in pieces:
        return Background(*pieces[_WHOLE])
    texts = [text for piece in pieces.values() for text in piece]
    counted = Background.from_texts(texts, language, progress)
    Part(digest, {_WHOLE: _as_value(counted)}).store(campaign_id)
    for number in pieces:
        with brief_transaction():
            _rows(campaign_id, digest).filter(piece=number).delete()
    return counted


@transaction.atomic
def discard_unused_parts(campaign_id: int) -> None:
    ScoreInputs.lock(campaign_id)
    users = ScoreInputs.objects.filter(study__campaign=campaign_id)
    used = {digest for digests in users.values_list(*ScoreInputs.PARTS) for digest in digests}
    ScorePart.objects.filter(campaign=campaign_id).exclude(digest__in=used).delete()


def _pieces(campaign_id: int, digest: str) -> dict[int, Any]:
    if not (rows := _rows(campaign_id, digest).order_by("piece").values_list("piece", "packed")):
        raise MissingPartError(digest)
    return {number: json.loads(zlib.decompress(packed)) for number, packed in rows}


def _rows(campaign_id: int, digest: str) -> Any:
    return ScorePart.objects.filter(campaign=campaign_id, digest=digest)


def _as_value(background: Background) -> list[Any]:
    return [background.documents, dict(background.frequencies)]
