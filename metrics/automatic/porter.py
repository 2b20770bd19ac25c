"""Porter's stemmer (1980), in the variant behind published ROUGE scores.

rouge-score stems with NLTK's version, which departs from the paper in several places. Snowball's
`porter` follows the paper, and so would give other scores.
"""

_IRREGULAR = {
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{word + end: word for word in ("inning", "outing", "canning") for end in ("", "s")},
    **{"skies": "sky", "dying": "die", "lying": "lie", "tying": "tie"},
}


def _endings(rules: str) -> dict[str, str]:
    """From `old>new` rules. Only a word's longest ending counts, so those come first."""
    parsed = (rule.partition(">") for rule in rules.split())
    return {old: new for old, _, new in sorted(parsed, key=lambda rule: -len(rule[0]))}


_DOUBLE_SUFFIXES = _endings(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble entli>ent eli>e ousli>ous "
    "ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al "
    "iviti>ive biliti>ble fulli>ful"
)
_DERIVED_SUFFIXES = _endings("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_LAST_SUFFIXES = _endings(
    "al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize"
)


def stem(word: str) -> str:
    """The stem of a lower-case word of three letters or more."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    word = _without_tense(_singular(word))
    if len(word) > 2 and word[-1] == "y" and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        word = word[:-1]
    word = _replace(_replace(word, _DOUBLE_SUFFIXES, 1), _DERIVED_SUFFIXES, 1)
    word = _replace(word, {"ion": ""} if word.endswith(("sion", "tion")) else _LAST_SUFFIXES, 2)
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _shape(word: str) -> str:
    """A `v` for each vowel and a `c` for each consonant. After a consonant, y is a vowel."""
    shape = [""]
    for letter in word:
        shape.append("v" if letter in "aeiou" or (letter == "y" and shape[-1] == "c") else "c")
    return "".join(shape)


def _measure(word: str) -> int:
    return _shape(word).count("vc")


def _ends_short(word: str) -> bool:
    shape = _shape(word)
    return shape == "vc" or (shape.endswith("cvc") and word[-1] not in "wxy")


def _replace(word: str, endings: dict[str, str], least_measure: int) -> str:
    for old, new in endings.items():
        if word.endswith(old):
            start = word.removesuffix(old)
            return start + new if _measure(start) >= least_measure else word
    return word


def _singular(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    start = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if start == word or "v" not in _shape(start):
        return word
    if start.endswith(("at", "bl", "iz")):
        return start + "e"
    if start[-2:] == start[-1] * 2 and _shape(start)[-1] == "c":
        return start if start[-1] in "lsz" else start[:-1]
    return start + "e" if _measure(start) == 1 and _ends_short(start) else start
