"""Someone at a crowd's public link: what they see, and what happens when they choose."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from judging.models import Study
from judging.models.crowd import PLATFORM_ID_LENGTH, Arrival, PublicLink
from judging.models.study import new_token
from judging.protocols.recruitment import Recruitment
from judging.services.participants import lock_study
from judging.services.recruiting.intake import farewell
from judging.services.recruiting.rows import has_room, take_row
from judging.services.turns import in_turn

_MAX_PARAMETER_LENGTH = 500
_SECRET = re.compile(r"[0-9a-f]{32}")


@dataclass
class Landing:
    """`kind` names a template in judging/screens. With none, the person goes on to their work."""

    kind: str = ""
    context: dict[str, Any] = field(default_factory=dict)
    # Of their own link, once they have one.
    token: str = ""
    # For their cookie.
    secret: str = ""


def look(link: PublicLink, query: Mapping[str, Any], cookie: str) -> Landing:
    """What fetching the link shows. It writes nothing."""
    study, rules = link.study, Recruitment.of(link.study.recruitment)
    platform_id = plain_id(query.get(rules.id_parameter, "")) if rules.id_parameter else ""
    parameters = _parameters(rules, query, prefix="")
    known = _known(study, rules, platform_id, cookie)
    if known and known.participant:
        # A cookie tells only that someone has used this browser, so the person is asked.
        return Landing("" if platform_id else "returning", token=known.participant.token)
    if known and platform_id:
        return _declined(study, rules, known)
    return _welcome(study, rules, platform_id, parameters)


def choose(link: PublicLink, data: Mapping[str, Any]) -> Landing:
    """Takes a row, or notes a refusal. Sending the same form again changes nothing."""
    rules, step = Recruitment.of(link.study.recruitment), data.get("step")
    typed = data.get("platform_id", "") if rules.id_parameter else ""
    platform_id, parameters = plain_id(typed), _parameters(rules, data, prefix="parameter-")
    secret = data.get("secret", "")
    declines = step == "decline" and bool(rules.consent)
    if not _SECRET.fullmatch(secret):
        return _welcome(link.study, rules, platform_id, parameters)
    if not (step == "agree" or declines):
        # Someone who thinks again is still the one who declined.
        again = _welcome(link.study, rules, platform_id, parameters)
        return Landing(again.kind, again.context | {"secret": secret})
    if rules.id_parameter and not platform_id:
        if declines:
            return _declined(link.study, rules, Arrival(parameters=parameters))
        error = _("Enter your id exactly as the platform shows it.")
        return Landing("welcome", _form(link.study, rules, "", parameters) | {"id_error": error})

    visitor = Arrival(platform_id=platform_id, parameters=parameters)
    if not platform_id:
        visitor.secret = secret
    arrival = _admit(link, rules, visitor, declines=declines)
    if arrival is None:
        return Landing("full", _unavailable(link.study, rules))
    if arrival.participant is None:
        return _declined(link.study, rules, arrival)
    return Landing(token=arrival.participant.token, secret="" if platform_id else arrival.secret)


@in_turn
def _admit(
    link: PublicLink, rules: Recruitment, visitor: Arrival, *, declines: bool
) -> Arrival | None:
    """The visitor as they are stored, or nothing if the study is full or closed."""
    study = visitor.study = link.study = lock_study(link.study_id)
    arrival = _known(study, rules, visitor.platform_id, visitor.secret) or visitor
    if arrival.participant:
        return arrival
    if not study.is_open:
        return None
    arrival.parameters = visitor.parameters or arrival.parameters
    if not declines:
        arrival.participant = take_row(link)
        if arrival.participant is None:
            return None
        arrival.arrived_at = arrival.seen_at = timezone.now()
        arrival.consented_at = arrival.arrived_at if rules.consent else None
    arrival.save()
    return arrival


def plain_id(text: str) -> str:
    """A platform id as it is stored, or nothing for one that could not be anybody's."""
    text = unicodedata.normalize("NFKC", text[: 2 * PLATFORM_ID_LENGTH]).strip()
    # Braces are a placeholder that the platform has not filled in, which everyone would share.
    usable = len(text) <= PLATFORM_ID_LENGTH and text.isprintable() and not set(text) & set("{}")
    return text if usable else ""


def _known(study: Study, rules: Recruitment, platform_id: str, secret: str) -> Arrival | None:
    arrivals = study.arrivals.select_related("participant")
    if rules.id_parameter:
        return arrivals.filter(platform_id=platform_id).first() if platform_id else None
    return arrivals.filter(secret=secret).first() if _SECRET.fullmatch(secret) else None


def _parameters(rules: Recruitment, data: Mapping[str, Any], *, prefix: str) -> dict[str, str]:
    given = {name: data.get(prefix + name, "") for name in rules.other_parameters}
    return {
        name: value
        for name, value in given.items()
        if 0 < len(value) <= _MAX_PARAMETER_LENGTH and value.isprintable()
    }


def _welcome(
    study: Study, rules: Recruitment, platform_id: str, parameters: dict[str, str]
) -> Landing:
    # Someone who has yet to type their id may be returning to a row of their own.
    may_return = bool(rules.id_parameter and not platform_id)
    if may_return or (study.is_open and has_room(study)):
        return Landing("welcome", _form(study, rules, platform_id, parameters))
    return Landing("full", _unavailable(study, rules))


def _form(
    study: Study, rules: Recruitment, platform_id: str, parameters: dict[str, str]
) -> dict[str, Any]:
    return {
        **_carried(rules, platform_id, parameters),
        **welcome_context(rules, study.participants.aggregate(most=Max("total"))["most"]),
        "secret": new_token(),
        "asks_for_id": bool(rules.id_parameter and not platform_id),
        "id_length": PLATFORM_ID_LENGTH,
    }


def welcome_context(rules: Recruitment, screens: int) -> dict[str, Any]:
    if not rules.crowd:
        return {"consent": rules.consent}
    return {"consent": rules.consent, "screens": screens, "minutes": rules.abandon_minutes}


def _declined(study: Study, rules: Recruitment, arrival: Arrival) -> Landing:
    carried = _carried(rules, arrival.platform_id, arrival.parameters)
    own = {"is_open": study.is_open, "secret": arrival.secret}
    context = farewell(study, "declined", arrival) | carried | own
    return Landing("finished", context)


def _carried(rules: Recruitment, platform_id: str, parameters: dict[str, str]) -> dict[str, Any]:
    return {
        "platform_id": platform_id,
        "parameters": sorted(parameters.items()),
        "is_prolific": rules.is_prolific,
    }


def _unavailable(study: Study, rules: Recruitment) -> dict[str, Any]:
    return {"is_open": study.is_open, "is_prolific": rules.is_prolific}
