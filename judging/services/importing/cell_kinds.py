"""The cells that only campaign tables have."""

import json
import re

from django.utils.translation import gettext as _

from judging.models import Unit
from judging.models.corpus import KEY_LENGTH
from metrics.errors import InputError, Problem, suggest
from metrics.formats.cells import clean_key, folded, parse_list, parse_number, shorten
from metrics.text import unify_line_ends

_UNITS = dict.fromkeys(["sentence", "sentences", "文", "句", "句子"], Unit.SENTENCE.value) | (
    dict.fromkeys(
        ["character", "characters", "char", "chars", "文字", "字", "字符"], Unit.CHARACTER.value
    )
)
_LARGEST_COUNT = 2**31 - 1


def parse_key(text: str) -> str:
    key = clean_key(text)
    if len(key) > KEY_LENGTH or re.search(r"[\x00-\x1f\ud800-\udfff]", key):
        cause = _("“%(text)s” cannot be a key.") % {"text": shorten(key)}
        remedy = _("Use at most %(limit)d characters, on one line.") % {"limit": KEY_LENGTH}
        raise InputError(Problem(cause, remedy))
    return key


def parse_unit(text: str) -> str:
    if unit := _UNITS.get(folded(text)):
        return unit
    cause = _("“%(text)s” is not a unit.") % {"text": shorten(text)}
    raise InputError(Problem(cause, suggest(text[:60], Unit.values)))


def parse_count(text: str) -> int:
    # A count has no decimals, so 1.000 is as doubtful as 1,000.
    number = parse_number(text, decimal_mark="," if "." in text else None)
    if not number.is_integer() or not 1 <= number <= _LARGEST_COUNT:
        cause = _("“%(text)s” is not a whole number from 1 up.") % {"text": shorten(text)}
        raise InputError(Problem(cause, _("Write a count, such as 3.")))
    return int(number)


def parse_choices(text: str) -> list[str]:
    choices = parse_list(text)
    # A JSON array can spell what no database stores.
    if any(re.search(r"[\x00\ud800-\udfff]", choice) for choice in choices):
        cause = _("A choice holds a character that cannot be stored.")
        raise InputError(Problem(cause, _("Remove the escape, such as \\u0000, that gives it.")))
    return [unify_line_ends(choice) for choice in choices]


def write_choices(choices: list[str]) -> str:
    joined = "|".join(choices)
    return joined if parse_list(joined) == choices else json.dumps(choices, ensure_ascii=False)


def parse_sentence_numbers(text: str) -> list[int]:
    items = [each for item in parse_list(folded(text)) for each in re.split(r"[\s,;、]+", item)]
    if not all(re.fullmatch(r"0*[1-9][0-9]{0,8}(\.0)?", item) for item in items if item):
        cause = _("“%(text)s” is not a list of sentence numbers.") % {"text": shorten(text)}
        raise InputError(Problem(cause, _("Count from 1, and write them like 1|3|4.")))
    return sorted({int(float(item)) for item in items if item})
