"""Who someone at a crowd's public link says that they are, and whether they can show it."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare

from judging.crowd.platforms import NO_ASSIGNMENT, SESSION_PARAMETERS
from judging.crowd.settings import Recruitment
from judging.models import Study
from judging.models.crowd import PLATFORM_ID_LENGTH, Arrival
from judging.models.study import new_token

_MAX_PARAMETER_LENGTH = 500
_SECRET = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Visitor:
    platform_id: str
    parameters: dict[str, str]
    # It is in their form, which may be sent twice before any cookie is set.
    secret: str
    # Their browser's secret, if it has been here before.
    cookie: str

    @classmethod
    def at_link(cls, rules: Recruitment, query: Mapping[str, Any], cookie: str) -> "Visitor":
        platform_id = plain_id(query.get(rules.id_parameter, "")) if rules.id_parameter else ""
        return cls(platform_id, _parameters(rules, query, ""), new_token(), _secret(cookie))

    @classmethod
    def in_form(cls, rules: Recruitment, data: Mapping[str, Any], cookie: str) -> "Visitor":
        platform_id = plain_id(data.get("platform_id", "")) if rules.id_parameter else ""
        parameters = _parameters(rules, data, "parameter-")
        return cls(platform_id, parameters, _secret(data.get("secret", "")), _secret(cookie))

    @property
    def sessions(self) -> dict[str, str]:
        given = self.parameters
        return {name: given[name] for name in SESSION_PARAMETERS if name in given}

    def can_show(self, arrival: Arrival) -> bool:
        """Whether they have something that only that person has. An id is no such thing."""
        secrets = [self.seal(each) for each in (self.secret, self.cookie) if each]
        pairs = [(each, arrival.secret) for each in secrets]
        pairs += [(each, arrival.parameters.get(name, "")) for name, each in self.sessions.items()]
        return any(constant_time_compare(given, stored) for given, stored in pairs)

    def seal(self, secret: str) -> str:
        """As it is stored. With the id mixed in, one cookie serves all who share a browser."""
        if not self.platform_id:
            return secret
        return hashlib.sha256(f"{secret} {self.platform_id.casefold()}".encode()).hexdigest()


def plain_id(text: str) -> str:
    """A platform id as it is stored, or nothing for one that could not be anybody's."""
    text = unicodedata.normalize("NFKC", text[: 2 * PLATFORM_ID_LENGTH]).strip()
    return text if _is_usable(text, PLATFORM_ID_LENGTH) else ""


def arrivals_with_id(study: Study, text: str) -> QuerySet[Arrival]:
    """The arrivals with this id, ignoring case. Version 0.1.0 kept each spelling apart."""
    # SQLite knows the case of ASCII letters only.
    wanted, ids = plain_id(text).casefold(), study.arrivals.exclude(platform_id="")
    found = [pk for pk, each in ids.values_list("pk", "platform_id") if each.casefold() == wanted]
    return study.arrivals.filter(pk__in=found).select_related("participant")


def _parameters(rules: Recruitment, data: Mapping[str, Any], prefix: str) -> dict[str, str]:
    given = {name: data.get(prefix + name, "").strip() for name in rules.other_parameters}
    return {name: each for name, each in given.items() if _is_usable(each, _MAX_PARAMETER_LENGTH)}


def _is_usable(text: str, longest: int) -> bool:
    # Everyone would share a placeholder that the platform has not filled in.
    is_placeholder = text == NO_ASSIGNMENT or re.search(r"\{\{|\$\{|\A\{[\w%]*\}\Z", text)
    return 0 < len(text) <= longest and text.isprintable() and not is_placeholder


def _secret(text: str) -> str:
    return text if _SECRET.fullmatch(text) else ""
