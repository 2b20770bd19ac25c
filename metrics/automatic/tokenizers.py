"""The tokens that scores count, as numbers.

Each scheme cuts a text into pieces in a cheap way, and then each piece into tokens. A language
repeats its words, so the costly second step runs once for each distinct piece.
"""

import re
import sys
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from string import punctuation

import numpy as np
import regex
from numpy.typing import NDArray

from metrics.automatic.porter import stem
from metrics.text import Language
from metrics.text.characters import Span
from metrics.text.scripts import UNSPACED

Split = Callable[[str], list[str]]

# What mteval-v13a does to a text before it splits it, in this order.
_REWRITES_13A = (
    ("<skipped>", ""),
    ("-\n", ""),
    ("&quot;", '"'),
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
)
_SYMBOLS = re.escape("".join(each for each in punctuation if each not in "',-."))
_SYMBOL = re.compile(f"([{_SYMBOLS}])")
# WMT's Chinese tokenizer, by its effect: it parts general punctuation and symbols from U+2001
# on, and does not part the ideographs beyond U+FFFF.
_SYMBOL_OR_HAN = re.compile(
    f"([{_SYMBOLS}\u2001-\u2a6d\u2e80-\u2fdf\u2ff0-\u303f\u3100-\u312f\u31a0-\u31ef\u3200-\u4db5"
    "\u4e00-\u9fbb\uf900-\ufa2d\ufa30-\ufa6a\ufa70-\ufad9\ufe10-\ufe1f\ufe30-\ufe4f\uff00-\uffef])"
)
_STOP_AFTER_WORD = re.compile("([^0-9])([.,])")
_STOP_BEFORE_WORD = re.compile("([.,])([^0-9])")
_DASH_AFTER_DIGIT = re.compile("-(?<=[0-9]-)")
_MARK_AFTER_WORD = regex.compile(r"(\P{N})(\p{P})")
_MARK_BEFORE_WORD = regex.compile(r"(\p{P})(\P{N})")
_ANY_SYMBOL = regex.compile(r"(\p{S})")
_UNSPACED = regex.compile(rf"({UNSPACED}\p{{M}}*)", regex.VERSION1)
_ASCII_WORD = re.compile("[a-z0-9]+")


@dataclass(frozen=True)
class Tokenizer:
    scheme: str
    lowercase: bool = False
    stem: bool = False
    # With a way to fold words, tokens are compared in that form, and punctuation is left out.
    fold: Callable[[str], str] | None = None

    def facts(self, language: Language) -> dict[str, str]:
        """What a signature must say of it, beyond the parameters that chose it."""
        if self.scheme in ("intl", "mixed"):
            # Their classes of characters are those of this package's version of Unicode.
            return {"words": f"regex-{regex.__version__}"}
        return {"words": language.signature} if self.scheme == "words" else {}

    def pieces(self, text: str, words: Split) -> list[str]:
        cut = _SCHEMES[self.scheme][0] or words
        return cut(text.lower() if self.lowercase else text)

    def split_piece(self, piece: str) -> list[str]:
        tokens = _SCHEMES[self.scheme][1](piece)
        if self.fold:
            tokens = [self.fold(token) for token in tokens if any(map(str.isalnum, token))]
        if self.stem:
            return [stem(token) if len(token) > 3 else token for token in tokens]
        return tokens

    def spans(self, text: str, words: Split) -> list[Span]:
        """Where each token is in the text, for a scheme that leaves its tokens as written."""
        tokens = [token for piece in self.pieces(text, words) for token in self.split_piece(piece)]
        origins = [(place, place + 1) for place in range(len(text))]
        if self.scheme in ("13a", "mixed"):
            text = text.rstrip()
            for old, new in _REWRITES_13A:
                origins = _rewritten(origins, text.split(old), len(old), len(new))
                text = text.replace(old, new)
        spans, end = [], 0
        for token in tokens:
            start = text.index(token, end)
            end = start + len(token)
            spans.append((origins[start][0], origins[end - 1][1]))
        return spans


def _rewritten(origins: list[Span], kept: list[str], old_size: int, new_size: int) -> list[Span]:
    """Where each character comes from, once what stands between the kept parts is replaced."""
    result, place = origins[: len(kept[0])], len(kept[0])
    for part in kept[1:]:
        result += [(origins[place][0], origins[place + old_size - 1][1])] * new_size
        place += old_size
        result += origins[place : place + len(part)]
        place += len(part)
    return result


def _part_stops(text: str) -> list[str]:
    if "." in text or "," in text:
        text = _STOP_AFTER_WORD.sub(lambda found: f"{found[1]} {found[2]} ", text)
        text = _STOP_BEFORE_WORD.sub(lambda found: f" {found[1]} {found[2]}", text)
    return _DASH_AFTER_DIGIT.sub(" - ", text).split()


def _pieces_13a(text: str) -> list[str]:
    text = text.rstrip()
    if "&" in text or "<" in text or "\n" in text:
        for old, new in _REWRITES_13A:
            text = text.replace(old, new)
    return text.split()


def _split_13a(piece: str) -> list[str]:
    return [piece] if piece.isalnum() else _part_stops(" ".join(_SYMBOL.split(f" {piece} ")))


def _split_mixed(piece: str) -> list[str]:
    """As 13a, but a character of a script without spaces is a token, with its marks."""
    return [part for token in _split_13a(piece) for part in _UNSPACED.split(token) if part]


def _tokens_zh(text: str) -> list[str]:
    return _part_stops(" ".join(_SYMBOL_OR_HAN.split(text.strip())))


def _tokens_intl(text: str) -> list[str]:
    text = _MARK_AFTER_WORD.sub(r"\1 \2 ", text.rstrip())
    text = _MARK_BEFORE_WORD.sub(r" \1 \2", text)
    return " ".join(_ANY_SYMBOL.split(text)).split()


def _split_chrf(piece: str) -> list[str]:
    """chrF++ parts one mark from a word: the last character, or else the first."""
    if len(piece) > 1 and piece[-1] in punctuation:
        return [piece[:-1], piece[-1]]
    if len(piece) > 1 and piece[0] in punctuation:
        return [piece[0], piece[1:]]
    return [piece]


def _whole(piece: str) -> list[str]:
    return [piece]


# How each scheme cuts a text (None: into its language's words), and how it splits a piece.
_SCHEMES: dict[str, tuple[Split | None, Split]] = {
    "13a": (_pieces_13a, _split_13a),
    "mixed": (_pieces_13a, _split_mixed),
    "zh": (_tokens_zh, _whole),
    "intl": (_tokens_intl, _whole),
    "none": (str.split, _whole),
    "chrf": (str.split, _split_chrf),
    "ascii": (str.split, lambda piece: _ASCII_WORD.findall(piece.lower())),
    "words": (None, _whole),
}
# In these a token is a character, and its code point serves as its number.
_CHARACTER_SCHEMES: dict[str, Callable[[str], str]] = {
    "char": lambda text: "".join(text.split()),
    "char-and-space": str,
}


class _PackedPieces(dict[str, bytes]):
    """Each piece's token numbers as bytes, so that joining them makes an array."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._split = tokenizer.split_piece
        self._numbers: dict[str, bytes] = {}

    def __missing__(self, piece: str) -> bytes:
        numbers, packed = self._numbers, []
        for token in self._split(piece):
            if token not in numbers:
                numbers[token] = len(numbers).to_bytes(4, sys.byteorder)
            packed.append(numbers[token])
        self[piece] = joined = b"".join(packed)
        return joined


class Vocabulary:
    """The numbers given to tokens in one run."""

    def __init__(self) -> None:
        self._pieces: dict[Tokenizer, _PackedPieces] = {}

    def numbers(self, tokenizer: Tokenizer, texts: Iterable[str], words: Split) -> list[list[int]]:
        return [array("i", packed).tolist() for packed in self._pack(tokenizer, texts, words)]

    def encode(
        self, tokenizer: Tokenizer, texts: Iterable[str], words: Split
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The texts' tokens end to end, from 1 and with a 0 after each text; and their lengths."""
        packed = self._pack(tokenizer, texts, words)
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // 4
        minus_one = b"\xff" * 4
        ids = np.frombuffer(minus_one.join([*packed, b""]), np.int32)
        return np.add(ids, 1, dtype=np.int64), lengths

    def _pack(self, tokenizer: Tokenizer, texts: Iterable[str], words: Split) -> list[bytes]:
        if keep := _CHARACTER_SCHEMES.get(tokenizer.scheme):
            cased = map(str.lower, texts) if tokenizer.lowercase else texts
            # The codec's first four bytes are its byte order mark.
            return [keep(text).encode("utf-32", "surrogatepass")[4:] for text in cased]
        if tokenizer not in self._pieces:
            self._pieces[tokenizer] = _PackedPieces(tokenizer)
        look_up = self._pieces[tokenizer].__getitem__
        return [b"".join(map(look_up, tokenizer.pieces(text, words))) for text in texts]
