"""A campaign's stored index: building it, knowing whether it still holds, and reading it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _

from judging.models import Campaign
from judging.models.retrieval import IndexPiece, SearchIndex
from judging.services.storage.bulk import brief_transaction, delete_rows
from judging.services.storage.locks import named_lock
from metrics.automatic.background import Background
from metrics.errors import InputError, Problem
from metrics.progress import Progress
from metrics.retrieval import packing
from metrics.retrieval.index import Catalog, Hit, Postings, build_index
from metrics.text import Language, get_language

_DOCUMENTS_AT_ONCE = 500
_PIECES_AT_ONCE = 8


class StoredIndex:
    """Nothing is loaded ahead: a search reads the catalog, and the shards that hold its words."""

    def __init__(self, row: SearchIndex, language: Language) -> None:
        self.row, self.language = row, language

    def search(self, query: str, depth: int) -> list[Hit]:
        return self.search_words(self.language.content_words(query), depth)

    def search_words(self, query: Sequence[str], depth: int) -> list[Hit]:
        return self.catalog.search(query, self.postings(query), depth)

    def postings(self, words: Iterable[str]) -> dict[str, Postings]:
        wanted = defaultdict(set)
        for word in words:
            wanted[packing.shard_of(word, self.row.shards)].add(word)
        found: dict[str, Postings] = {}
        for shard, members in wanted.items():
            found |= packing.unpack_postings(self._piece(shard), members)
        return found

    @cached_property
    def catalog(self) -> Catalog:
        return packing.unpack_catalog(self._piece(IndexPiece.CATALOG))

    def background(self) -> Background:
        """The document frequencies of the texts, without their headlines."""
        return Background(*packing.unpack(self._piece(IndexPiece.FREQUENCIES))[0])

    def _piece(self, number: int) -> bytes:
        for packed in self.row.pieces.filter(number=number).values_list("packed", flat=True):
            return bytes(packed)
        raise InputError(Problem(_("The documents changed during the search."), _("Try again.")))


def language_of(campaign: Campaign) -> Language:
    return get_language(campaign.source_language or campaign.language)


def index_at_hand(campaign: Campaign) -> StoredIndex | None:
    """The stored index, unless the documents have changed since it was built."""
    campaign = Campaign.objects.get(pk=campaign.pk)
    finished = campaign.search_indexes.filter(signature=_signature(campaign)).exclude(revision=None)
    if (row := finished.order_by("pk").last()) is None:
        return None
    if row.revision != campaign.revision:
        # The change may have left the words alone, and hashing is far quicker than indexing.
        if row.documents != campaign.documents.count() or row.basis != _basis(campaign):
            return None
        finished.filter(pk=row.pk).update(revision=campaign.revision)
    return StoredIndex(row, language_of(campaign))


def current_index(campaign: Campaign, progress: Progress | None = None) -> StoredIndex:
    """The stored index, built first if need be. Two who ask at once share one build."""
    progress = progress or (lambda stage, done, total: None)
    while (index := index_at_hand(campaign)) is None:
        lock = named_lock(f"index-{campaign.pk}")
        if not lock.acquire():
            progress(_("Waiting for the index that is being built"), 0, 0)
            lock.acquire(wait=True)
        try:
            if index_at_hand(campaign) is None:
                _build(Campaign.objects.get(pk=campaign.pk), progress)
        finally:
            lock.release()
    return index


def _signature(campaign: Campaign) -> str:
    return f"{packing.FORMAT}|{language_of(campaign).signature}"


def _documents(campaign: Campaign, digest: Any) -> Iterator[tuple[str, str, str]]:
    """Each key, title and text, hashed on the way. No cursor stays open between the batches."""
    rows = campaign.documents.order_by("pk").values_list("pk", "key", "title", "text")
    last = 0
    while batch := list(rows.filter(pk__gt=last)[:_DOCUMENTS_AT_ONCE]):
        last = batch[-1][0]
        for _pk, key, title, text in batch:
            digest.update(f"{len(key)} {len(title)} {len(text)} {key}{title}{text}".encode())
            yield key, title, text


def _basis(campaign: Campaign) -> str:
    digest = hashlib.sha256()
    for _document in _documents(campaign, digest):
        pass
    return digest.hexdigest()


def _build(campaign: Campaign, progress: Progress) -> None:
    content_words, digest = language_of(campaign).content_words, hashlib.sha256()
    stage, total = _("Indexing the documents"), campaign.documents.count()
    only_in_title: Counter[str] = Counter()
    blank = []

    def read() -> Iterator[tuple[str, list[str]]]:
        for done, (key, title, text) in enumerate(_documents(campaign, digest)):
            progress(stage, done, total)
            headline, body = content_words(title) if title else [], content_words(text)
            only_in_title.update(set(headline).difference(body))
            if not text or text.isspace():
                blank.append(key)
            yield key, headline + body

    index = build_index(read())
    size, shards = len(index.catalog.keys), packing.shard_count(index)
    frequencies = Counter(index.frequencies()) - only_in_title
    row = campaign.search_indexes.create(
        signature=_signature(campaign),
        basis=digest.hexdigest(),
        documents=size,
        words=len(index.numbers),
        shards=shards,
    )
    named = {
        IndexPiece.CATALOG: packing.pack_catalog(index.catalog),
        IndexPiece.FREQUENCIES: packing.pack([size - len(blank), frequencies]),
    }
    stage, waiting = _("Storing the index"), []
    for number, packed in chain(named.items(), enumerate(packing.pack_shards(index))):
        waiting.append(IndexPiece(index=row, number=number, packed=packed))
        if len(waiting) == _PIECES_AT_ONCE or number == shards - 1:
            progress(stage, number + 1, shards)
            with brief_transaction():
                IndexPiece.objects.bulk_create(waiting)
            waiting = []
    # The revision from before the reading: if an import came between, the hash will tell.
    campaign.search_indexes.filter(pk=row.pk).update(revision=campaign.revision)
    for old in campaign.search_indexes.exclude(pk=row.pk):
        campaign.search_indexes.filter(pk=old.pk).update(revision=None)
        delete_rows(old.pieces.all())
        old.delete()
