"""Pairs of quotation marks and brackets, within which no sentence ends."""

from collections import defaultdict

import regex

# Past this, two marks are more likely strays than a pair, and would swallow many sentences.
LONGEST = 1000

_BRACKETS = ["()", "[]", "（）", "［］", "〔〕", "【】", "〈〉", "《》", "「」", "『』", "｢｣"]
_QUOTES = ["〝〟", "〝〞", "„“", "„”", "“”", "‚‘", "‘’", "«»", "»«", "‹›", '""', "''", "＂＂"]
_PAIRS = [(pair[0], pair[1]) for pair in _BRACKETS + _QUOTES] + [("``", "''")]
_OPENERS = {opener for opener, _closer in _PAIRS}
_OPENERS_OF = {mark: [opener for opener, closer in _PAIRS if closer == mark] for _, mark in _PAIRS}
_MARK = regex.compile(f"``|''|[{regex.escape(''.join(_BRACKETS + _QUOTES))}]")

# Marks that also serve as apostrophes, inches or the other half of a pair show their role by
# their neighbours. Tokenized corpora write `Lee 's` and `he said . '`.
_SPACED_LETTER = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]]"
_NO_APOSTROPHE = regex.compile(rf"(?<=\S|[.,!?] ).(?!{_SPACED_LETTER})", regex.VERSION1)
_OPENS = {
    '"': regex.compile(rf"(?<!{_SPACED_LETTER}).(?=\S)", regex.VERSION1),
    "'": regex.compile(r"(?<!\w).(?=\w)(?!(?:s|d|m|ll|re|ve|em|til|\d\ds?)\b)"),
    "»": regex.compile(r"(?<!\S).(?=\w)"),
}
_CLOSES = {
    '"': regex.compile(r"(?<=[^\s：]).|(?<=[.,!?] ).(?!\w)"),
    "'": _NO_APOSTROPHE,
    "’": _NO_APOSTROPHE,
}


class Quotations:
    """The paired marks of one line."""

    def __init__(self, line: str) -> None:
        self._line = line
        self._inside = bytearray(len(line) + 1)
        #: For the place of each closing mark, the place of its opening mark.
        self.opened_at: dict[int, int] = {}
        self.openings: set[int] = set()
        waiting: dict[str, list[int]] = defaultdict(list)
        for found in _MARK.finditer(line):
            mark, place = found[0], found.start()
            openers = _OPENERS_OF.get(mark, []) if self._may(_CLOSES, mark, place) else []
            near = (waiting[each] for each in openers if waiting[each])
            if places := next((each for each in near if place - each[-1] <= LONGEST), None):
                self._pair(places.pop(), place)
            elif mark in _OPENERS and self._may(_OPENS, mark, place):
                if mark in "\"'":
                    # These cannot nest, so an earlier one was never closed.
                    waiting[mark].clear()
                waiting[mark].append(place)

    def _may(self, rules: dict[str, regex.Pattern[str]], mark: str, place: int) -> bool:
        return mark not in rules or bool(rules[mark].match(self._line, place))

    def _pair(self, opening: int, closing: int) -> None:
        self.opened_at[closing] = opening
        self.openings.add(opening)
        self._inside[opening + 1 : closing + 1] = b"\1" * (closing - opening)

    def enclose(self, place: int) -> bool:
        """Whether a break before this place would part a pair."""
        return bool(self._inside[place])
