"""What was done and by whom, in sentences that the methods and the datasheet share."""

from collections.abc import Iterator

from metrics.exclusion import spoken_reason
from metrics.human.protocols import find_protocol, own_criteria
from metrics.human.wording import count, listing, names, quoted
from metrics.i18n import gettext as _
from metrics.i18n import gettext_noop, ngettext
from metrics.report import controls, instructions, waves
from metrics.report.material import Material
from metrics.report.recruitment import recruitment
from metrics.report.showing import how_shown
from metrics.report.study import (
    Study,
    criteria,
    excluded_seats,
    for_the_task,
    progress,
    replacements,
)

# The checks of a plan's audit that go beyond what its kind of design promises.
_BALANCE = ("system_positions", "carry_over", "places", "limits")
# By the key of the analysis's fact that counts them.
_LEFT_OUT = {
    "unfinished_blocks": gettext_noop("unfinished blocks (%(count)s)"),
    "skipped_rankings": gettext_noop("skipped or empty rankings (%(count)s)"),
    "single_output_rankings": gettext_noop("rankings of a single output (%(count)s)"),
    "blank_answers": gettext_noop("answers with no value (%(count)s)"),
    "superseded_answers": gettext_noop("earlier versions of revised answers (%(count)s)"),
    "blocks_without_relevant_text": gettext_noop(
        "blocks with no relevant text, from that answer level (%(count)s)"
    ),
    "blocks_without_time": gettext_noop("blocks with a missing time, from TIME (%(count)s)"),
    "blocks_of_zero_time": gettext_noop("blocks that took no time, from its tests (%(count)s)"),
    "blocks_without_length": gettext_noop("blocks with a missing length, from LENGTH (%(count)s)"),
}


def sizes(material: Material) -> dict[str, str]:
    """What the results rest on, by label."""
    facts = material.analysis.facts
    labels = {
        "systems": _("Systems"),
        "judges": _("Judges"),
        "topics": _("Topics"),
        "documents": _("Documents"),
        "blocks": _("Blocks"),
        "rankings": _("Rankings"),
        "answers": _("Answers"),
    }
    return {label: count(facts[key]) for key, label in labels.items() if facts.get(key)}


def task(material: Material) -> Iterator[str]:
    facts = material.analysis.facts
    if 0 < facts["simulated_answers"] < facts["answers"]:
        yield _("SIMULATED ANSWERS ARE MIXED WITH REAL ONES. Do not report these results.")
    elif material.simulated:
        yield _("SIMULATED ANSWERS: a program stood in for the judges. Do not report the results.")
    yield from asked(material)
    yield from how_shown(material)
    if asks := criteria(material.study):
        each = _("%(criterion)s (%(question)s)")
        questions = [
            each
            % {"criterion": material.criterion_label(a["name"]), "question": quoted(a["question"])}
            for a in asks
        ]
        yield _("Outputs were judged on %(criteria)s.") % {"criteria": listing(questions)}
    elif names_criteria(material):
        yield _("Outputs were judged on %(criteria)s.") % {"criteria": names(facts["criteria"])}
    if facts["conditions"]:
        sentence = _("Each condition (%(names)s) was analyzed by itself.")
        yield sentence % {"names": names(facts["conditions"])}
    yield from basis(material)


def names_criteria(material: Material) -> bool:
    """Whether the table's criteria are qualities of the outputs, which the judges were asked."""
    analysis = material.analysis
    is_task = "answer_level" in analysis.results or not analysis.compares_systems
    named = set(analysis.facts["criteria"]) - own_criteria(analysis.protocol).keys()
    return bool(named) and not is_task


def asked(material: Material) -> Iterator[str]:
    yield from find_protocol(material.analysis.protocol).task(for_the_task(material.study))


def basis(material: Material) -> Iterator[str]:
    facts = material.analysis.facts
    if not facts["answers"]:
        yield _("There are no answers to analyze.")
        return
    systems, judges, documents = facts["systems"], facts["judges"], facts["documents"]
    topics, answers = facts["topics"], facts.get("rankings") or facts["answers"]
    counted = [
        (systems, ngettext("%(count)s system", "%(count)s systems", systems)),
        (topics, ngettext("%(count)s topic", "%(count)s topics", topics)),
        (documents, ngettext("%(count)s document", "%(count)s documents", documents)),
    ]
    given = ngettext("%(count)s answer", "%(count)s answers", answers)
    if facts.get("rankings"):
        given = ngettext("%(count)s ranking", "%(count)s rankings", answers)
    by = ngettext("%(count)s judge", "%(count)s judges", judges)
    yield _("The results rest on %(answers)s by %(judges)s, covering %(material)s.") % {
        "answers": given % {"count": count(answers)},
        "judges": by % {"count": count(judges)},
        "material": listing(form % {"count": count(n)} for n, form in counted if n),
    }


def design(material: Material) -> Iterator[str]:
    if not (study := material.study):
        return
    plan = study["design"]
    if plan["allocation"] == "balanced-groups" and plan.get("topics"):
        yield _(
            "A balanced plan put %(participants)d judges in %(groups)d groups, so that a judge "
            "would meet each topic once, and each topic–system pair would go to one group."
        ) % {"participants": plan["participants"], "groups": plan["groups"]}
        yield _("Texts came in a random order, drawn for each judge.")
    elif plan["allocation"] == "balanced-groups":
        yield _(
            "A balanced plan put %(participants)d judges in %(groups)d groups, so that a judge "
            "would meet each document once, and each document–system pair would go to one group."
        ) % {"participants": plan["participants"], "groups": plan["groups"]}
    elif each := study["settings"].get("judges_per_item"):
        yield _("The plan gave each screen to %(each)d of %(participants)d judges.") % {
            "each": each,
            "participants": plan["participants"],
        }
    # A statement is in the language of the export, and can be translated only from English.
    if checks := [each for each in plan["audit"] if each["name"] in _BALANCE and each["holds"]]:
        aims = (f"({n}) {_(check['statement'])}" for n, check in enumerate(checks, 1))
        yield _("An audit of the plan confirmed these aims: %(aims)s") % {"aims": " ".join(aims)}
    yield from sampling(study)
    yield from waves.design(material)
    if material.analysis.compares_systems:
        yield _("System names were hidden from the judges.")
    yield from _timing(material)
    yield _("The plan was drawn with seed %(seed)d.") % {"seed": study["seed"]}
    for event in study["log"]:
        if event["action"] == "simulated" and event.get("seed") is not None:
            yield _("The answers were simulated with seed %(seed)d.") % event
    yield from _completion(study)
    yield from instructions.sentences(study)


def judges(material: Material) -> Iterator[str]:
    """How they were found, trained and checked."""
    if study := material.study:
        yield from recruitment(study.get("recruitment") or {})
        yield from controls.practice(study.get("controls") or {})
        yield from controls.checking(study.get("controls") or {})


def sampling(study: Study) -> Iterator[str]:
    if study["settings"].get("sample"):
        sentence = _("The study's documents (%(count)d) were drawn at random from the campaign's.")
        yield sentence % {"count": study["design"]["documents"]}


def _timing(material: Material) -> Iterator[str]:
    sources = material.analysis.facts["time_sources"]
    if material.study and material.study["timed"] and not material.simulated:
        if sources.get("browser"):
            yield _("The browser timed how long each text was visible, pauses aside.")
        if by_server := sources.get("server"):
            sentence = _("For some answers (%(count)s) only the server's time was known.")
            yield sentence % {"count": count(by_server)}


def imbalance(study: Study) -> Iterator[str]:
    if excluded := excluded_seats(study):
        yield ngettext(
            "Answers of %(count)d judge were excluded and nobody did that work again, so the "
            "results do not cover the whole plan and lack its balance.",
            "Answers of %(count)d judges were excluded and nobody did that work again, so the "
            "results do not cover the whole plan and lack its balance.",
            excluded,
        ) % {"count": excluded}


def _completion(study: Study) -> Iterator[str]:
    answered, planned = progress(study)
    if answered < planned:
        yield _("Only %(answered)s of the %(planned)s planned screens were answered.") % {
            "answered": count(answered),
            "planned": count(planned),
        }
    yield from imbalance(study)
    if replaced := replacements(study):
        yield ngettext(
            "%(count)d judge was replaced by a new one, who was given the same work in full.",
            "%(count)d judges were replaced by new ones, who were given the same work in full.",
            replaced,
        ) % {"count": replaced}


def left_out(material: Material) -> Iterator[str]:
    facts = material.analysis.facts
    if excluded := facts["excluded_answers"]:
        yield ngettext(
            "%(count)s answer was excluded.", "%(count)s answers were excluded.", excluded
        ) % {"count": count(excluded)}
        if judges := facts["excluded_judges"]:
            yield ngettext(
                "This removed %(count)d judge altogether.",
                "This removed %(count)d judges altogether.",
                judges,
            ) % {"count": judges}
        if any(facts["exclusion_reasons"]):
            reasons = [
                (quoted(spoken_reason(reason)) if reason else _("none given"))
                + f" ({count(number)})"
                for reason, number in facts["exclusion_reasons"].items()
            ]
            yield _("Reasons: %(reasons)s.") % {"reasons": listing(reasons)}
        if found := material.analysis.with_excluded:
            yield found.sentences[0]
    elif material.study and facts["answers"]:
        yield _("No answer was excluded.")
    wording = _LEFT_OUT | dict(find_protocol(material.analysis.protocol).left_out)
    counts = {key: facts.get(key, 0) for key in wording}
    totals = {key: sum(n.values()) if isinstance(n, dict) else n for key, n in counts.items()}
    if kinds := [_(wording[key]) % {"count": count(n)} for key, n in totals.items() if n]:
        yield _("The analysis leaves out %(kinds)s.") % {"kinds": listing(kinds)}
