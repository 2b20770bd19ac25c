"""From a BCP 47 tag, as people type it, to a language."""

from functools import cache

from metrics.errors import InputError
from metrics.i18n import gettext as _
from metrics.text.chinese import Chinese
from metrics.text.japanese import Japanese
from metrics.text.language import Language


@cache
def get_language(tag: str) -> Language:
    from babel.core import get_global

    code, *rest = tag.replace("_", "-").lower().split("-")
    code = get_global("language_aliases").get(code, code)
    if code not in get_global("likely_subtags"):
        raise InputError(_("“%(tag)s” is not a known language tag.") % {"tag": tag})
    name = "-".join([code, *(each.title() if len(each) == 4 else each.upper() for each in rest)])
    direction = "rtl" if code in ("ar", "he", "fa", "ur") else "ltr"
    return {"ja": Japanese, "zh": Chinese}.get(code, Language)(name, direction)
