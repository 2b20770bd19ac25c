"""An index as small pieces of bytes, so that a search reads only those that hold its words."""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from metrics.retrieval.index import Catalog, Index, Postings

# Raise it whenever the pieces or the weights change, so that stored indexes are built anew.
FORMAT = 2

_POSTINGS_IN_A_SHARD = 20_000
_HEADER = struct.Struct("<Q")


def shard_count(index: Index) -> int:
    return len(index.documents) // _POSTINGS_IN_A_SHARD + 1


def shard_of(word: str, shards: int) -> int:
    return zlib.crc32(word.encode(errors="replace")) % shards


def pack_shards(index: Index) -> Iterator[bytes]:
    members: list[list[str]] = [[] for _shard in range(shard_count(index))]
    for word in index.numbers:
        members[shard_of(word, len(members))].append(word)
    for words in members:
        postings = [index.postings(word) for word in words]
        sizes = [len(each.documents) for each in postings]
        documents = np.concatenate([[0], *(each.documents for each in postings)])
        # The gaps between numbers are small, and so compress well.
        yield pack([words, sizes], [np.diff(documents), *(each.counts for each in postings)])


def unpack_postings(shard: bytes, wanted: Iterable[str]) -> dict[str, Postings]:
    (words, sizes), numbers = unpack(shard)
    gaps, counts = np.frombuffer(numbers, "<i4").reshape(2, sum(sizes))
    documents, starts = np.cumsum(gaps), list(accumulate(sizes, initial=0))
    places = {word: words.index(word) for word in wanted if word in words}
    parts = {word: slice(*starts[place : place + 2]) for word, place in places.items()}
    return {word: Postings(documents[part], counts[part]) for word, part in parts.items()}


def pack_catalog(catalog: Catalog) -> bytes:
    return pack(list(catalog.keys), [catalog.norms, catalog.places], "<f8")


def unpack_catalog(packed: bytes) -> Catalog:
    keys, numbers = unpack(packed)
    norms, places = np.frombuffer(numbers, "<f8").reshape(2, len(keys))
    return Catalog(keys, norms, places.astype(np.intp))


def pack(values: Any, arrays: Iterable[ArrayLike] = (), kind: str = "<i4") -> bytes:
    """Whatever fits JSON, and then some arrays end to end."""
    text = json.dumps(values).encode()
    numbers = b"".join(np.asarray(each, kind).tobytes() for each in arrays)
    return zlib.compress(_HEADER.pack(len(text)) + text + numbers, level=1)


def unpack(packed: bytes) -> tuple[Any, bytes]:
    data = zlib.decompress(packed)
    end = _HEADER.size + _HEADER.unpack_from(data)[0]
    return json.loads(data[_HEADER.size : end]), data[end:]
