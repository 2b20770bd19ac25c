"""Practice, hidden checks and the rules for exclusion, in sentences for methods and datasheet."""

from collections.abc import Iterator, Mapping
from typing import Any

from metrics.human.wording import count, listing
from metrics.i18n import gettext as _
from metrics.i18n import ngettext

Described = Mapping[str, Any]

_CHECKS = ("known", "degraded", "repeat")
# What is read of study.json's "controls". A key that ends in ? may be absent.
SHAPE = {
    **dict.fromkeys(("practice?", "known?"), list),
    **dict.fromkeys(("degraded?", "repeats?"), int),
    **dict.fromkeys(("pass_mark?", "min_passed?", "min_seconds?"), int | float),
    "whole_documents?": bool,
    "repeat_tolerance?": int | float,
    "outcome": {
        "marks": {f"{kind}?": {"passed": int, "marked": int} for kind in ("practice", *_CHECKS)},
        **dict.fromkeys(("practised", "under_pass_mark", "excluded_by_rule", "readmitted"), int),
        "unfinished_by_rule?": int,
    },
}


def practice(described: Described) -> Iterator[str]:
    if not (items := len(described.get("practice") or ())):
        return
    yield ngettext(
        "Judges began with %(count)d practice item, whose answer was then explained.",
        "Judges began with %(count)d practice items, and each answer was then explained.",
        items,
    ) % {"count": items}
    if mark := described.get("pass_mark"):
        outcome = described["outcome"]
        yield _(
            "To go on they needed %(share)s right at the first try; %(failed)s of the %(all)s who "
            "completed the practice fell short."
        ) % {
            "share": _percent(mark),
            "failed": count(outcome["under_pass_mark"]),
            "all": count(outcome["practised"]),
        }
    yield _("Practice answers are not in the results.")


def checking(described: Described) -> Iterator[str]:
    if kinds := list(_kinds(described)):
        sentence = _("Hidden in a judge's work, and left out of the results, were %(checks)s.")
        yield sentence % {"checks": listing(kinds)}
        if described.get("whole_documents"):
            yield _("Checks came as whole documents, so a judge could get more than these.")
        marks = [each for kind in _CHECKS if (each := described["outcome"]["marks"].get(kind))]
        if marked := sum(each["marked"] for each in marks):
            yield _("Judges passed %(passed)s of the %(marked)s checks that were marked.") % {
                "passed": count(sum(each["passed"] for each in marks)),
                "marked": count(marked),
            }
    yield from _rules(described)


def consistency(described: Described) -> Iterator[str]:
    tally = described["outcome"]["marks"].get("repeat") if described else None
    if tally and (tolerance := described.get("repeat_tolerance")) is not None:
        yield _(
            "Of %(marked)s repeated screens, %(passed)s got an answer within %(share)s of the "
            "scale from the judge's first one."
        ) % {
            "marked": count(tally["marked"]),
            "passed": count(tally["passed"]),
            "share": _percent(tolerance),
        }


def _kinds(described: Described) -> Iterator[str]:
    if n := len(described.get("known") or ()):
        yield ngettext(
            "%(count)d item with a known answer", "%(count)d items with known answers", n
        ) % {"count": n}
    if n := described.get("degraded") or 0:
        yield ngettext(
            "%(count)d degraded copy of an output", "%(count)d degraded copies of outputs", n
        ) % {"count": n}
    if n := described.get("repeats") or 0:
        yield ngettext("%(count)d repeated screen", "%(count)d repeated screens", n) % {"count": n}


def _rules(described: Described) -> Iterator[str]:
    about = {
        "share": _percent(described.get("min_passed") or 0),
        "seconds": f"{described.get('min_seconds') or 0:g}",
    }
    rules = [
        rule % about
        for name, rule in (
            ("min_passed", _("pass at least %(share)s of the checks")),
            ("min_seconds", _("take a median of at least %(seconds)s s a screen")),
        )
        if described.get(name)
    ]
    if not rules:
        return
    outcome = described["outcome"]
    yield _("By rules that were fixed before the study opened, a judge had to %(rules)s.") % {
        "rules": listing(rules)
    }
    yield ngettext(
        "The rules excluded %(count)d judge.",
        "The rules excluded %(count)d judges.",
        outcome["excluded_by_rule"],
    ) % {"count": outcome["excluded_by_rule"]}
    if unfinished := outcome.get("unfinished_by_rule"):
        yield ngettext(
            "Of these, %(count)d had not finished and was assessed on the answers given.",
            "Of these, %(count)d had not finished and were assessed on the answers given.",
            unfinished,
        ) % {"count": unfinished}
    if readmitted := outcome["readmitted"]:
        sentence = _("The organizer overruled them for %(count)d of these, whose answers count.")
        yield sentence % {"count": readmitted}


def _percent(share: float) -> str:
    return f"{round(100 * share, 2):g}%"
