"""Texts that say the same thing in nearly the same words, such as two editions of an article."""

from collections.abc import Mapping
from typing import NamedTuple

from metrics.errors import InputError
from metrics.i18n import gettext as _
from metrics.text import Language, get_language

# A person confirms each pair, so this is low: an edition cut to half its length scores 0.67.
THRESHOLD = 0.5
_RUN_LENGTH = 3
_ROWS_AT_ONCE = 500


class Pair(NamedTuple):
    first: str
    second: str
    similarity: float


def near_duplicates(
    texts: Mapping[str, str], language: str, *, threshold: float = THRESHOLD
) -> list[Pair]:
    """The pairs of keys whose texts are at least this alike, the most alike first.

    The similarity, from 0 to 1, is Dice's coefficient over runs of three words, where each kanji,
    hanzi or hiragana is a word. `first` is the key that comes earlier in `texts`.
    """
    import numpy as np
    from scipy import sparse

    if not 0 < threshold <= 1:
        raise InputError(_("The similarity must be above 0 and at most 1."))
    rules = get_language(language)
    keys = list(texts)
    numbers: dict[tuple[str, ...], int] = {}
    columns: list[int] = []
    starts = [0]
    for text in texts.values():
        columns += [numbers.setdefault(run, len(numbers)) for run in _runs(text, rules)]
        starts.append(len(columns))
    if not columns:
        return []
    holds = sparse.csr_array((np.ones(len(columns), np.int32), columns, starts))
    held_by, sizes = holds.T.tocsr(), np.diff(starts)
    found: list[tuple[float, int, int]] = []
    for top in range(0, len(keys), _ROWS_AT_ONCE):
        shared = (holds[top : top + _ROWS_AT_ONCE] @ held_by).tocoo()
        first, second = shared.row + top, shared.col
        alike = 2 * shared.data / (sizes[first] + sizes[second])
        kept = (first < second) & (alike >= threshold)
        found += zip((-alike[kept]).tolist(), first[kept], second[kept], strict=True)
    return [Pair(keys[first], keys[second], -alike) for alike, first, second in sorted(found)]


def _runs(text: str, rules: Language) -> set[tuple[str, ...]]:
    # The rules for any language need no dictionary, so an edit cannot recut the words around it,
    # and they keep the function words, which tell a copy from another text on the same subject.
    words = Language(rules.tag).content_words(rules.fold(text))
    if 0 < len(words) < _RUN_LENGTH:
        return {tuple(words)}
    return set(zip(*(words[start:] for start in range(_RUN_LENGTH)), strict=False))
