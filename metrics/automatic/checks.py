"""Warnings about texts that any score would take without complaint, and get wrong."""

import re
from collections.abc import Callable
from itertools import product

from metrics.automatic.corpus import Panel
from metrics.automatic.items import plain
from metrics.errors import Problem
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop
from metrics.text import get_language
from metrics.text.characters import normalize
from metrics.text.scripts import Writing

EMPTY_OUTPUT = gettext_noop(
    "“%(system)s” has empty outputs, which are scored as empty. Count: %(count)d (%(items)s)."
)
EMPTY_REFERENCE = gettext_noop(
    "The reference “%(name)s” has empty texts, which nothing can match. "
    "Count: %(count)d (%(items)s)."
)
SEPARATE_ACCENTS = gettext_noop(
    "“%(name)s” has accents or other marks that are stored apart from their letters (NFD), unlike "
    "other texts, so most scores will not match those words. Save all the texts as NFC. "
    "Count: %(count)d (%(items)s)."
)
HIDDEN_SPACES = gettext_noop(
    "“%(name)s” has spaces of no width (U+200B), unlike other texts, and BLEU, chrF and NIST count "
    "them as characters. Remove them from all the texts. Count: %(count)d (%(items)s)."
)
# Fewer texts may all equal their references by merit.
FEWEST_ITEMS_IN_COPY = 10
SAMPLED_ITEMS = 50
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_ASCII_LETTER = re.compile("[A-Za-z]")


def check_texts(panel: Panel) -> None:
    remarks = panel.corpus.remarks
    for item in panel.items:
        for system in panel.systems:
            if not plain(item.outputs[system]).strip():
                remarks.count(EMPTY_OUTPUT, item.key, system=system)
        for name, text in item.references.items():
            if not plain(text).strip():
                remarks.count(EMPTY_REFERENCE, item.key, name=name)
    if panel.is_reference:
        cause = _("“%(system)s” is a reference, so it is scored against the other references only.")
        remarks.add(Problem(cause % {"system": panel.systems[0]}))
    if len(panel.items) >= FEWEST_ITEMS_IN_COPY:
        _check_copies(panel)
    _check_alike(panel, SEPARATE_ACCENTS, lambda text: len(normalize("NFC", text)) < len(text))
    if panel.corpus.language.writing is not Writing.SPACED:
        _check_alike(panel, HIDDEN_SPACES, lambda text: "\u200b" in text)
    _check_script(panel)


def _check_copies(panel: Panel) -> None:
    for system, name in product(panel.systems, panel.reference_names):
        if all(item.outputs[system] == item.references.get(name) for item in panel.items):
            cause = _("“%(system)s” is a copy of the reference “%(name)s”.")
            remedy = _("Its scores say nothing about its quality.")
            panel.corpus.remarks.add(Problem(cause % {"system": system, "name": name}, remedy))


def _check_alike(panel: Panel, message: str, differs: Callable[[str], bool]) -> None:
    """Texts are not normalized for the standard scores, which must equal other tools'."""
    names = {*panel.systems, *panel.reference_names}
    found = [
        (name, item.key)
        for item in panel.items
        for name, text in (*item.outputs.items(), *item.references.items())
        if name in names and differs(plain(text))
    ]
    if {name for name, _key in found} != names:
        for name, key in found:
            panel.corpus.remarks.count(message, key, name=name)


def _check_script(panel: Panel) -> None:
    sampled = panel.items[:: len(panel.items) // SAMPLED_ITEMS + 1]
    sample = "".join(plain(text)[:200] for item in sampled for text in item.references.values())
    half = sum(map(str.isalpha, sample)) / 2
    language = panel.corpus.language
    is_named_well = get_language(language.tag).writing is Writing.UNSPACED
    if not is_named_well and len(_HAN_OR_KANA.findall(sample)) > half:
        cause = _("The references look Japanese or Chinese, but their language is “%(tag)s”.")
    elif language.code == "en" and len(_ASCII_LETTER.findall(sample)) < half:
        cause = _("The references are not in Latin letters, but their language is “%(tag)s”.")
    else:
        return
    remedy = _("The language decides how words are found, so give that of the outputs.")
    panel.corpus.remarks.add(Problem(cause % {"tag": language.tag}, remedy))
