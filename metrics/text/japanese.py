"""Japanese words, by MeCab with the UniDic dictionary."""

import re
import shlex
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

from metrics.text.characters import normalize, pieces, sendable
from metrics.text.language import Language

# MeCab's cost is quadratic in a run of one kind of character, and a very long run crashes it.
_PIECE = 2000

# Reading MeCab's printed output is much faster than reading its nodes. For content words it
# prints a line for each word: the part of speech, the lemma, and the word as written.
_SURFACES = (r"%m\n", r"%m\n")
_ANALYSES = (r"\n%F-[0,1]\t%f[7]\t%m", r"\n未知語\t%m\t%m")
_CONTENT_LEMMA = re.compile(
    r"""
    \n(?: 名詞 | 形容詞 | 未知語
        | 形状詞(?!-助動詞語幹)
        | 動詞(?!-非自立可能)
        | (?<!\t[てで]\n)動詞     # After て or で, verbs such as いる are auxiliaries.
    )[^\t]*\t
    (?=[^\t]*[^\W_])              # A symbol has no letter or digit.
    ([^\t]+)
    """,
    re.VERBOSE,
)

# A tagger that threads share mixes up their results without any error.
_local = threading.local()


def _parse(text: str, formats: tuple[str, str]) -> str:
    """MeCab's output, given a format for known words and one for unknown words."""
    taggers = vars(_local)
    if formats[0] not in taggers:
        taggers[formats[0]] = _make_tagger(*formats)
    parse = taggers[formats[0]]
    return "\n".join(parse(piece) for piece in pieces(sendable(text), _PIECE))


def _make_tagger(known: str, unknown: str) -> Callable[[str], str]:
    import fugashi
    import unidic_lite

    # Named outright, since fugashi would prefer the full UniDic where that is installed too.
    folder = Path(unidic_lite.DICDIR)
    dictionary = ["-d", str(folder), "-r", str(folder / "mecabrc")]
    output = ["-O", "", "-F", known, "-U", unknown, "-E", r"\n"]
    return fugashi.GenericTagger(shlex.join(dictionary + output)).parse


@cache
def _signature() -> str:
    from importlib.metadata import version

    return f"fugashi-{version('fugashi')}+unidic-lite-{version('unidic-lite')}"


class Japanese(Language):
    @property
    def signature(self) -> str:
        return _signature()

    def words(self, text: str) -> list[str]:
        return _parse(text, _SURFACES).split()

    def content_words(self, text: str) -> list[str]:
        # Normalized first, so that a word is cut alike in either width. MeCab would join a rare
        # kind of space to the symbols beside it.
        plain = " ".join(normalize("NFKC", text).split())
        lemmas = _CONTENT_LEMMA.findall(_parse(plain, _ANALYSES))
        # UniDic spells Latin letters in full width.
        return normalize("NFKC", "\n".join(lemmas)).split("\n") if lemmas else []
