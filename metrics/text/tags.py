"""From a BCP 47 tag, as people type it, to a language."""

import difflib
import re
from functools import lru_cache

from metrics.errors import InputError, Problem, suggest
from metrics.i18n import gettext as _
from metrics.text.chinese import Chinese
from metrics.text.english import English
from metrics.text.japanese import Japanese
from metrics.text.language import Language
from metrics.text.scripts import UNSPACED_CODES, Writing

_OWN_RULES: dict[str, type[Language]] = {"ja": Japanese, "zh": Chinese, "en": English}
_TAG = re.compile(
    r"""
    (?:zh-(?=cmn|yue|wuu|nan|hak|gan|hsn|lzh))?   # zh-yue is an older way to write yue.
    (?P<code>[a-z]{2,3})
    (?:-(?P<script>[a-z]{4}))?
    (?:-(?P<region>[a-z]{2}|[0-9]{3}))?
    (?P<rest>
        (?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*  # Variants
        (?:-[a-z0-9](?:-[a-z0-9]{1,8})+)?         # Extensions and private use
    )
    """,
    re.VERBOSE,
)
_PRIVATE_CODE = re.compile("q[a-t][a-z]")
_RIGHT_TO_LEFT = re.compile("Adlm|Arab|Aran|Hebr|Mand|Mend|Nkoo|Rohg|Samr|Syr[cejn]|Thaa|Yezi")


@lru_cache(maxsize=256)
def get_language(tag: str) -> Language:
    """The language of a tag such as `ja`, `zh-Hant`, `zh_TW` or `jpn`, in any case."""
    from babel.core import get_global

    typed = tag.strip().replace("_", "-").lower()
    likely = get_global("likely_subtags")
    parts = _TAG.fullmatch(typed)
    if not parts:
        raise _unknown(tag, typed)
    code, *implied = get_global("language_aliases").get(parts["code"], parts["code"]).split("_")
    if code not in likely and not _PRIVATE_CODE.fullmatch(code):
        raise _unknown(tag, typed)
    # An old code may stand for a language with a script or region, as `sh` does for `sr-Latn`.
    script = (parts["script"] or "").title() or "".join(each for each in implied if len(each) == 4)
    region = (parts["region"] or "").upper() or "".join(each for each in implied if len(each) < 4)
    region = _checked_region(tag, code, script, region) if script or region else ""

    written_in = script or likely.get(f"{code}_{region}") or likely.get(code, "")
    direction = "rtl" if _RIGHT_TO_LEFT.search(written_in) else "ltr"
    canonical = "-".join(filter(None, [code, script, region])) + parts["rest"]
    is_unspaced = code in ("ja", "zh") or UNSPACED_CODES.intersection(written_in.split("_"))
    writing = Writing.UNSPACED if is_unspaced else Writing.SPACED
    return _OWN_RULES.get(code, Language)(canonical, direction, writing)


def _checked_region(tag: str, code: str, script: str, region: str) -> str:
    """The region's present code (`GB` for `UK`), once both script and region prove to exist."""
    from babel.core import Locale, get_global

    names = Locale("en")
    region = get_global("territory_aliases").get(region, [region])[0]
    if script and script not in names.scripts:
        cause = _("In the language tag “%(tag)s”, “%(part)s” is not a known script.")
        part = script
    elif region and region not in names.territories:
        cause = _("In the language tag “%(tag)s”, “%(part)s” is not a known region.")
        part = region
    else:
        return region
    remedy = _("Give one language, such as “%(code)s”.") % {"code": code}
    raise InputError(Problem(cause % {"tag": tag, "part": part}, remedy))


def _unknown(tag: str, typed: str) -> InputError:
    cause = _("“%(tag)s” is not a known language tag.") % {"tag": tag}
    if meant := _meant(typed):
        return InputError(Problem(cause, suggest(meant, [meant])))
    return InputError(Problem(cause, _("Use a BCP 47 tag, such as ja, zh-Hant or en.")))


def _meant(typed: str) -> str | None:
    """The tag for a language's name, a country's code, or a tag with something stuck to it."""
    from babel.core import Locale, get_global

    by_name = {
        name.lower(): code.replace("_", "-")
        for reader in ("zh_Hant", "zh", "ja", "en")
        for code, name in Locale.parse(reader).languages.items()
    }
    if typed in by_name:
        return by_name[typed]
    likely = get_global("likely_subtags")
    first = re.split(r"[^\w]", typed)[0]
    if first in by_name.values():
        return first
    if first.upper() in Locale("en").territories:
        # Unicode's data leaves out the countries whose language is its default, English.
        return likely.get(f"und_{first.upper()}", "en").partition("_")[0]
    nearest = difflib.get_close_matches(typed, by_name, n=1, cutoff=0.75)
    return by_name[nearest[0]] if nearest else None
