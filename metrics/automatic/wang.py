"""Warns where extracts break the conditions under which Wang's coincidence rate is fair."""

from collections.abc import Iterator

from metrics.automatic.batch import Batch
from metrics.automatic.extracts import Extract, ExtractItem, compared_form, extract_items
from metrics.i18n import gettext_noop
from metrics.text import length

LONGEST_EXTRACT = 1000
RATE_TOLERANCE = 0.2

NOT_IN_SOURCE = gettext_noop(
    "Outputs of “%(system)s” have sentences that are not in the source, so they are not "
    "extracts. Count: %(count)d (%(items)s)."
)
OUT_OF_ORDER = gettext_noop(
    "Outputs of “%(system)s” have sentences that are not in the source's order. "
    "Count: %(count)d (%(items)s)."
)
OTHER_RATE = gettext_noop(
    "Outputs of “%(system)s” have a rate unlike the experts': they are much longer or shorter. "
    "Count: %(count)d (%(items)s)."
)
TOO_LONG = gettext_noop(
    "Outputs of “%(system)s” are longer than 1,000 characters, which is Wang's limit. "
    "Count: %(count)d (%(items)s)."
)
EXPERT_NOT_IN_SOURCE = gettext_noop(
    "References have sentences that are not in the source, which no extract can match. "
    "Count: %(count)d (%(items)s)."
)
NO_EXPERT = gettext_noop(
    "Items whose references have no sentence are left out of the scores of extracts. "
    "Count: %(count)d (%(items)s)."
)
SHARED_PREFIX = gettext_noop(
    "Different sentences of a source share a prefix of %(prefix)d characters, so they count as "
    "the same. Leave out “prefix” to compare whole sentences. Count: %(count)d (%(items)s)."
)


def check_conditions(batch: Batch, prefix: int) -> None:
    count = batch.corpus.remarks.count
    for item, extracts in zip(batch.items, batch.once(extract_items, prefix), strict=True):
        for system, output in zip(batch.systems, extracts.outputs, strict=True):
            for message in _faults(output, extracts):
                count(message, item.key, system=system)
        if not extracts.experts:
            count(NO_EXPERT, item.key)
        if source := extracts.source:
            if not all(map(extracts.number, extracts.votes)):
                count(EXPERT_NOT_IN_SOURCE, item.key)
            whole = {compared_form(source.sentence(key)) for key in source.spans if prefix}
            if len(whole) > len(set(source.forms)):
                count(SHARED_PREFIX, item.key, prefix=prefix)


def _faults(output: Extract, item: ExtractItem) -> Iterator[str]:
    if item.source:
        found = [key[0] for key in output.spans if item.number(key)]
        if len(found) < len(output.spans):
            yield NOT_IN_SOURCE
        rest = iter(item.source.forms)
        if not all(form in rest for form in found):
            yield OUT_OF_ORDER
    # A rate may be set in sentences or in characters, so an output may keep to either.
    if (
        item.experts
        and _unlike(len(output.spans), [len(each.spans) for each in item.experts])
        and _unlike(length(output.text), [length(each.text) for each in item.experts])
    ):
        yield OTHER_RATE
    if length(output.text) > LONGEST_EXTRACT:
        yield TOO_LONG


def _unlike(size: int, others: list[int]) -> bool:
    return not min(others) * (1 - RATE_TOLERANCE) <= size <= max(others) * (1 + RATE_TOLERANCE)
