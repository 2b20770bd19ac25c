"""Edmundson's cues: bonus words, which mark a sentence as important, and stigma words."""

import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import resources

import regex

from metrics.text import Language

# A cue must be whole words, in the scripts whose spaces show where words end.
_SPACED = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Line_Break=Complex_Context}]]"
_EDGE = rf"(?:(?<!{_SPACED})|(?!{_SPACED}))"


@cache
def built_in_cues(code: str) -> dict[str, list[str]]:
    """A language's `bonus_words` and `stigma_words`, or nothing if it has no lists."""
    file = resources.files("metrics.baselines").joinpath("cue_lists").joinpath(f"{code}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


class Cues:
    """Lists of words and phrases. A list that is None is the language's built-in one."""

    def __init__(
        self, language: Language, bonus: Sequence[str] | None, stigma: Sequence[str] | None
    ) -> None:
        self._language = language
        built_in = built_in_cues(language.code)
        lists = [
            (built_in.get("bonus_words", []) if bonus is None else [], 1),
            (built_in.get("stigma_words", []) if stigma is None else [], -1),
            # Last, so that the user's word overrules the same word in the other, built-in list.
            (bonus or [], 1),
            (stigma or [], -1),
        ]
        self._values = {self._key(cue): value for cues, value in lists for cue in cues}
        self._values.pop("", None)
        # A named list matches its longest entry, so `not important` hides `important`.
        self._pattern = regex.compile(
            rf"{_EDGE}\L<cues>{_EDGE}", regex.VERSION1, cues=list(self._values)
        )

    def __bool__(self) -> bool:
        return bool(self._values)

    def _key(self, text: str) -> str:
        return " ".join(self._language.fold(text).split())

    def score(self, sentence: str) -> int:
        """The sentence's bonus words less its stigma words."""
        found = self._pattern.findall(self._key(sentence)) if self else []
        return sum(self._values[cue] for cue in found)


#: Every document of a campaign is scored with the same lists.
get_cues = lru_cache(maxsize=16)(Cues)
