"""The parts of a text that a reader should notice: a topic's words, or what another text lacks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from metrics.text.characters import Span
from metrics.text.language import Language

# Content words by their part of speech, but they would light up every line: する, こと, 是, 有.
_TOO_COMMON = re.compile(r"[ぁ-ゖ]{1,2}|[是有为為要能会會可]")
# Comparing two stretches word by word costs about the product of their lengths.
_MOST_WORD_PAIRS = 10_000_000
# Where parts repeat more than this, the commonest start no match, or a text could take minutes.
_MOST_EQUAL_PAIRS = 30_000


def word_spans(text: str, keys: Collection[str], language: Language) -> list[Span]:
    """Where the text has any form of these content words."""
    wanted = set(keys)
    return _joined(
        text,
        (
            (start, end)
            for start, end in _located(text, language.words(text))
            if not wanted.isdisjoint(_keys(text[start:end], language))
        ),
    )


def differences(first: str, second: str, language: Language) -> tuple[list[Span], list[Span]]:
    """For each text, the words that the other does not have in that place."""
    # By the rules for any language, which need no dictionary: an edit cannot recut its neighbours.
    plain = Language(language.tag)
    texts = (first, second)
    sentences = [language.sentence_spans(text) for text in texts]
    found: tuple[list[Span], list[Span]] = ([], [])
    for changed in _unmatched(texts, sentences, least=1):
        words = [
            [
                (offset + start, offset + end)
                for offset, stop in spans
                for start, end in _located(text[offset:stop], plain.words(text[offset:stop]))
            ]
            for text, spans in zip(texts, changed, strict=True)
        ]
        is_small = len(words[0]) * len(words[1]) <= _MOST_WORD_PAIRS
        # One word in common between two changes is chance, and would only break up the mark.
        for sides in _unmatched(texts, words, least=2) if is_small else [changed]:
            for own, spans in zip(found, sides, strict=True):
                own += [(spans[0][0], spans[-1][1])] if spans else []
    return _joined(first, found[0]), _joined(second, found[1])


def _unmatched(
    texts: tuple[str, str], parts: list[list[Span]], *, least: int
) -> Iterator[list[list[Span]]]:
    """The stretches of both texts between their runs of at least `least` equal parts."""
    one, other = (
        [text[start:end] for start, end in spans] for text, spans in zip(texts, parts, strict=True)
    )
    counts = Counter(other)
    is_repetitive = sum(counts[part] for part in one) > _MOST_EQUAL_PAIRS
    left = right = 0
    for a, b, size in SequenceMatcher(None, one, other, is_repetitive).get_matching_blocks():
        at_an_end = (a, b) == (0, 0) or (a + size, b + size) == (len(one), len(other))
        if size >= least or at_an_end:
            if (a, b) != (left, right):
                yield [parts[0][left:a], parts[1][right:b]]
            left, right = a + size, b + size


def _located(text: str, words: Iterable[str]) -> Iterator[Span]:
    end = 0
    for word in words:
        # A tokenizer may have replaced a character that it cannot take.
        if (start := text.find(word, end)) >= 0:
            end = start + len(word)
            yield start, end


@lru_cache(maxsize=50_000)
def _keys(word: str, language: Language) -> frozenset[str]:
    if _TOO_COMMON.fullmatch(word):
        return frozenset()
    if language.code != "zh":
        return frozenset(language.content_words(word))
    # Chinese words do not inflect, but jieba may cut a compound whole: 防洪堤 holds 防洪.
    folded = language.fold(word)
    if folded.isascii():
        return frozenset([word, folded, word.upper()])
    places = range(len(folded) + 1)
    return frozenset([folded, *(folded[a:b] for a in places for b in places[a + 2 : a + 9])])


def _joined(text: str, spans: Iterable[Span]) -> list[Span]:
    """Neighbours on one line become one span."""
    joined: list[Span] = []
    for start, end in spans:
        if joined and not text[joined[-1][1] : start].strip(" "):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
