"""Someone at a crowd's public link: what they see, and what happens when they choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from judging.crowd.settings import Recruitment
from judging.models import Study
from judging.models.crowd import PLATFORM_ID_LENGTH, Arrival, PublicLink
from judging.models.study import new_token
from judging.services.answering.group_commit import in_turn
from judging.services.crowd.intake import farewell
from judging.services.crowd.rows import has_room, take_row
from judging.services.crowd.visitors import Visitor, arrivals_with_id
from judging.services.studies.participants import lock_study


@dataclass
class Landing:
    """`kind` names a template in judging/screens. With none, the person goes on to their work."""

    kind: str = ""
    context: dict[str, Any] = field(default_factory=dict)
    status: int = 200
    # Of their own link, once they have one.
    token: str = ""
    # For their cookie.
    secret: str = ""


def look(link: PublicLink, query: Mapping[str, Any], cookie: str) -> Landing:
    """What fetching the link shows. It takes no row, and stores nothing about a newcomer."""
    study, rules = link.study, Recruitment.of(link.study.recruitment)
    visitor = Visitor.at_link(rules, query, cookie)
    if not rules.id_parameter:
        # A cookie tells only that someone has used this browser, so the person is asked.
        earlier = _with_secret(study, visitor.cookie)
        if earlier and earlier.participant:
            return Landing("returning", token=earlier.participant.token)
    known = _known(study, visitor)
    if known and known.participant:
        return _way_back(rules, visitor, known)
    if known and visitor.platform_id and visitor.can_show(known):
        return _declined(study, rules, visitor)
    return _welcome(study, rules, visitor)


def choose(link: PublicLink, data: Mapping[str, Any], cookie: str) -> Landing:
    """Takes a row, or notes a refusal. Sending the same form again changes nothing."""
    study, rules, step = link.study, Recruitment.of(link.study.recruitment), data.get("step")
    visitor = Visitor.in_form(rules, data, cookie)
    declines = step == "decline" and bool(rules.consent)
    if not visitor.secret:
        return _welcome(study, rules, replace(visitor, secret=new_token()))
    known = _known(study, visitor)
    if known and known.participant:
        return _way_back(rules, visitor, known)
    if not (step == "agree" or declines):
        typed_id = step == "resume" and rules.id_parameter
        error = _("Nobody with this id has started this study.") if typed_id else ""
        return _welcome(study, rules, visitor, error)
    if rules.id_parameter and not rules.accepts_id(visitor.platform_id):
        if declines:
            return _declined(study, rules, replace(visitor, platform_id=""))
        return _welcome(study, rules, visitor, rules.id_error)
    return _admit(link, rules, visitor, declines=declines)


@in_turn
def _admit(link: PublicLink, rules: Recruitment, visitor: Visitor, *, declines: bool) -> Landing:
    study = link.study = lock_study(link.study_id)
    arrival = _known(study, visitor) or Arrival(study=study)
    if arrival.participant:
        return _way_back(rules, visitor, arrival)
    if not study.is_open:
        return _unavailable(study, rules, visitor)
    is_theirs = visitor.can_show(arrival)
    if declines and arrival.pk and not is_theirs:
        return _declined(study, rules, visitor)
    if not declines:
        arrival.participant = take_row(link)
        if arrival.participant is None:
            return _unavailable(study, rules, visitor)
        arrival.arrived_at = arrival.seen_at = timezone.now()
        arrival.consented_at = arrival.arrived_at if rules.consent else None
    # A refusal that someone else made under this id must give them no way in.
    arrival.parameters = (arrival.parameters if is_theirs else {}) | visitor.parameters
    secret = (visitor.cookie or visitor.secret) if visitor.platform_id else visitor.secret
    arrival.platform_id, arrival.secret = visitor.platform_id, visitor.seal(secret)
    arrival.save()
    if arrival.participant:
        return Landing(token=arrival.participant.token, secret=secret)
    # A refusal does not take the cookie from someone else who is at work in this browser.
    earlier = None if visitor.platform_id else _with_secret(study, visitor.cookie)
    is_in_use = bool(earlier and earlier.participant)
    return replace(_declined(study, rules, visitor), secret="" if is_in_use else secret)


def _known(study: Study, visitor: Visitor) -> Arrival | None:
    """The person whom the visitor claims to be, if that person has come before."""
    if visitor.platform_id:
        return max(
            arrivals_with_id(study, visitor.platform_id),
            key=lambda each: (bool(each.participant), visitor.can_show(each)),
            default=None,
        )
    if found := _with_secret(study, visitor.secret):
        return found
    # Someone who has declined in this browser, and comes again, is still one person.
    earlier = _with_secret(study, visitor.cookie)
    return earlier if earlier and not earlier.participant else None


def _with_secret(study: Study, secret: str) -> Arrival | None:
    arrivals = study.arrivals.select_related("participant")
    return arrivals.filter(platform_id="", secret=secret).first() if secret else None


def _way_back(rules: Recruitment, visitor: Visitor, arrival: Arrival) -> Landing:
    if not (arrival.participant and visitor.can_show(arrival)):
        return Landing("unproven", {"is_prolific": rules.is_prolific}, status=403)
    # The platform may have given them a new submission, which their payment must go to.
    if (parameters := arrival.parameters | visitor.parameters) != arrival.parameters:
        Arrival.objects.filter(pk=arrival.pk).update(parameters=parameters)
    # The reply to their first press, with its cookie, may have been lost.
    secret = visitor.secret if visitor.seal(visitor.secret) == arrival.secret else ""
    return Landing(token=arrival.participant.token, secret=secret)


def _welcome(study: Study, rules: Recruitment, visitor: Visitor, error: str = "") -> Landing:
    asks_for_id = bool(rules.id_parameter) and not rules.accepts_id(visitor.platform_id)
    if study.is_open and has_room(study):
        screens = study.participants.aggregate(most=Max("total"))["most"]
        context = _carried(rules, visitor) | welcome_context(rules, screens)
        landing = Landing("welcome", context | {"asks_for_id": asks_for_id})
        if asks_for_id and visitor.platform_id:
            landing.context["id_error"] = rules.id_error
    else:
        landing = _unavailable(study, rules, visitor)
    if error:
        landing.context |= {"asks_for_id": True, "id_error": error}
        landing.status = 422
    return landing


def welcome_context(rules: Recruitment, screens: int) -> dict[str, Any]:
    if not rules.crowd:
        return {"consent": rules.consent}
    return {"consent": rules.consent, "screens": screens, "minutes": rules.abandon_minutes}


def _declined(study: Study, rules: Recruitment, visitor: Visitor) -> Landing:
    """It shows only what the visitor has brought, and nothing that is stored."""
    brought = Arrival(platform_id=visitor.platform_id, parameters=visitor.parameters)
    context = farewell(study, "declined", brought) | _carried(rules, visitor)
    return Landing("finished", context | {"is_open": study.is_open})


def _unavailable(study: Study, rules: Recruitment, visitor: Visitor) -> Landing:
    # Someone who has yet to type their id may be returning to a row of their own.
    asks_for_id = bool(rules.id_parameter and not visitor.platform_id)
    context = {"is_open": study.is_open, "asks_for_id": asks_for_id}
    return Landing("full", _carried(rules, visitor) | context)


def _carried(rules: Recruitment, visitor: Visitor) -> dict[str, Any]:
    return {
        "platform_id": visitor.platform_id,
        "parameters": sorted(visitor.parameters.items()),
        "secret": visitor.secret,
        "is_prolific": rules.is_prolific,
        "id_label": rules.id_label,
        "id_length": PLATFORM_ID_LENGTH,
    }
