"""Chinese words, by jieba. Its dictionary is Simplified, so it reads a Simplified copy."""

import importlib
import threading
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import regex

from metrics.text.characters import normalize, pieces, sendable
from metrics.text.language import Language

# jieba's cost is quadratic in a run of characters that form no known word.
_PIECE = 500
# jieba's classes of nouns, verbs and adjectives start with these letters; `eng` is foreign words.
_CONTENT_CLASSES = ("n", "v", "a", "eng")
# jieba takes only ASCII for foreign words, and would break up `Café` or `Москва`.
_OTHER_ALPHABET = r"(?<![A-Za-z])[A-Za-z]*+[\p{L}--\p{Han}][[\p{L}\p{M}]--\p{Han}]*"

_loading = threading.Lock()


def _import_quietly(name: str) -> Any:
    # jieba's source warns of its escape sequences, and of its use of pkg_resources.
    with warnings.catch_warnings(action="ignore"):
        return importlib.import_module(name)


@cache
def _segmenter() -> Any:
    # A tokenizer of our own is safe from words that a notebook adds to jieba's shared one. It is
    # filled here because jieba's way logs, and keeps a cache in the shared temporary folder that
    # takes as long to read as the dictionary itself.
    segmenter = _import_quietly("jieba").Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


@cache
def _tagger() -> tuple[Any, regex.Pattern[str]]:
    """jieba's part-of-speech tagger, and a pattern for the words that must be kept from it."""
    posseg = _import_quietly("jieba.posseg")
    # Between characters that it has never seen, the tagger tries every pair of its 256 states.
    seen = "".join(filter(str.isalpha, posseg.char_state_tab_P))
    unseen = rf"(?:(?![{seen}])[\u4e00-\u9fd5]){{4,}}"
    foreign = regex.compile(f"({_OTHER_ALPHABET}|{unseen})", regex.VERSION1)
    return posseg.POSTokenizer(_segmenter()), foreign


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _simplify(piece: str) -> str:
    with _loading:
        return _converter().convert(piece)


def _words(piece: str) -> Iterator[str]:
    with _loading:
        segmenter = _segmenter()
    simplified = _simplify(piece)
    # The cuts carry over to the text as written only where each character has one counterpart.
    cut = segmenter.cut(simplified if len(simplified) == len(piece) else piece)
    for start, end in pairwise(accumulate(map(len, cut), initial=0)):
        yield from piece[start:end].split()


# Tagging is slow, and baselines and scores ask about the same sentences again and again.
@lru_cache(maxsize=4096)
def _content_words(piece: str) -> tuple[str, ...]:
    with _loading:
        tagger, foreign = _tagger()
    words = []
    for place, part in enumerate(foreign.split(_simplify(piece))):
        if place % 2:
            words.append(part)
        else:
            words += [word for word, kind in tagger.cut(part) if kind.startswith(_CONTENT_CLASSES)]
    return tuple(words)


@cache
def _signature() -> str:
    from importlib.metadata import version

    return f"jieba-{version('jieba')}+opencc-{version('opencc')}"


class Chinese(Language):
    @property
    def signature(self) -> str:
        return _signature()

    def words(self, text: str) -> list[str]:
        return [word for piece in pieces(sendable(text), _PIECE) for word in _words(piece)]

    def content_words(self, text: str) -> list[str]:
        plain = normalize("NFKC", sendable(text))
        return [word for piece in pieces(plain, _PIECE) for word in _content_words(piece)]

    def fold(self, text: str) -> str:
        return "".join(map(_simplify, pieces(sendable(super().fold(text)), _PIECE)))
