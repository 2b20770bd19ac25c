"""Japanese words, by MeCab with the UniDic dictionary."""

import threading
from typing import Any

from metrics.text.characters import pieces
from metrics.text.language import Language

_local = threading.local()


def _nodes(text: str) -> Any:
    if not hasattr(_local, "tagger"):
        import fugashi

        _local.tagger = fugashi.Tagger()
    for piece in pieces(text.replace("\0", " "), 2000):
        yield from _local.tagger(piece)


class Japanese(Language):
    @property
    def signature(self) -> str:
        return "unidic-lite-1.0.8"

    def words(self, text: str) -> list[str]:
        return [word for node in _nodes(text) for word in node.surface.split()]

    def content_words(self, text: str) -> list[str]:
        kept = ("名詞", "動詞", "形容詞", "形状詞")
        return [n.feature.lemma or n.surface for n in _nodes(text) if n.feature.pos1 in kept]
