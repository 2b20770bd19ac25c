"""An organizer's list of judges: what is typed or uploaded, checked and stored."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from judging.models import Campaign, Organizer, Person, System
from judging.models.people import NAME_LENGTH
from judging.models.study import interface_languages
from judging.services.campaigns.fields import field_names
from judging.services.studies.finding import UnknownNameError
from metrics.errors import InputError, Problem, suggest
from metrics.formats.decoding import PathLike
from metrics.formats.tables import clean_key, column_name, read_table
from metrics.shortening import first_few

MOST_PEOPLE = 10_000
_LONGEST_LIMIT = 2000
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SYNONYMS = {
    "name": ("judge", "full_name", "annotator", "rater", "名前", "氏名", "姓名"),
    "languages": ("language",),
    "own_systems": ("own_system", "team"),
}

# By a name in `PARSERS`. What is left out stays as it is.
Entry = Mapping[str, Any]


def _plain(text: str) -> str:
    if _CONTROL.search(text):
        raise InputError(_("This holds a control character. Type it again."))
    return text


def parse_name(text: str) -> str:
    name = " ".join(clean_key(_plain(text)).split())
    if not 0 < len(name) <= NAME_LENGTH:
        raise InputError(_("A name has 1 to %(most)d characters.") % {"most": NAME_LENGTH})
    return name


def _parse_list(text: str) -> list[str]:
    if len(text) > _LONGEST_LIMIT:
        raise InputError(_("This has more than %(most)d characters.") % {"most": _LONGEST_LIMIT})
    return list(
        dict.fromkeys(filter(None, map(clean_key, re.split(r"[,;|\n、，；]", _plain(text)))))
    )


def _parse_languages(text: str) -> list[str]:
    tags = [tag for each in _parse_list(text) for tag in each.split()]
    if wrong := next((tag for tag in tags if not _LANGUAGE.fullmatch(tag)), None):
        cause = _("“%(name)s” is not the code of a language.") % {"name": wrong}
        raise InputError(Problem(cause, _("Write codes such as en, ja.")))
    return tags


def _parse_fields(text: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for part in filter(str.strip, re.split(r"[;\n；]", _plain(text))):
        heading, *rest = re.split("[=＝]", part, maxsplit=1)
        name, values = column_name(heading), _parse_list("".join(rest))
        if not (name and values):
            cause = _("“%(text)s” does not give a field and its values.") % {"text": part.strip()}
            raise InputError(Problem(cause, _("Write it like this: domain = news, law")))
        fields.setdefault(name, []).extend(values)
    return fields


def _parse_page_language(text: str) -> str:
    codes = [code for code, _name in interface_languages()]
    primary = re.split("[-_]", text.strip().casefold())[0]
    if primary and not any(code[:2] == primary for code in codes):
        cause = _("Hantei has no pages in “%(name)s”.") % {"name": text.strip()}
        raise InputError(Problem(cause, suggest(text, codes)))
    return next((code for code in codes if code[:2] == primary), "")


PARSERS: dict[str, Callable[[str], Any]] = {
    "name": parse_name,
    "languages": _parse_languages,
    "fields": _parse_fields,
    "own_systems": _parse_list,
    "page_language": _parse_page_language,
}


def as_typed(person: Person) -> dict[str, str]:
    """The texts that `PARSERS` would read as this person."""
    limits = person.limits
    fields = sorted(limits.get("fields", {}).items())
    return {
        "name": person.name,
        "languages": ", ".join(limits.get("languages", ())),
        "fields": "; ".join(f"{name} = {', '.join(values)}" for name, values in fields),
        "own_systems": ", ".join(limits.get("own_systems", ())),
        "page_language": person.language,
    }


def read_entries(
    path: PathLike, encoding: str | None = None, *, name: str = ""
) -> tuple[list[Entry], list[Problem]]:
    """The rows of a table of judges, and warnings."""
    _name, *optional = PARSERS
    table = read_table(
        path, required=["name"], optional=optional, encoding=encoding, synonyms=_SYNONYMS, name=name
    )
    if not 0 < len(table.frame) <= MOST_PEOPLE:
        cause = _("A table of judges has 1 to %(most)d rows.") % {"most": MOST_PEOPLE}
        raise InputError(table.problem(cause))
    problems: list[Problem] = []
    columns = {
        column: table.parse(column, parser, problems, allow_blank=column != "name", default="")
        for column, parser in PARSERS.items()
        if column in table.frame
    }
    names = columns["name"].map(str.casefold)
    problems += table.flag(
        names.index[names.duplicated() & (names != "")],
        "name",
        _("An earlier row has this name."),
        _("Give each person one row, and tell namesakes apart."),
    )
    if problems:
        raise InputError(*problems)
    warnings = list(table.warnings)
    # A link and a pseudonym come back with a list that Hantei wrote.
    unread = [each for each in table.frame if each not in (*PARSERS, "person", "link")]
    if headings := [table.headings.get(each, each) for each in unread]:
        cause = _("These columns are not read: %(names)s.") % {"names": first_few(headings)}
        remedy = _("Hantei reads %(names)s.") % {"names": ", ".join(PARSERS)}
        warnings.append(table.problem(cause, remedy))
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows], warnings


def read_upload(
    sent: UploadedFile, encoding: str | None = None
) -> tuple[list[Entry], list[Problem]]:
    """The file is not kept, so that erasing a name has no copy to look for."""
    name = sent.name or ""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "judges" + Path(name).suffix[:10])
        with path.open("wb") as file:
            file.writelines(sent.chunks())
        return read_entries(path, encoding, name=name)


@transaction.atomic
def store_entries(organizer: Organizer, entries: list[Entry]) -> list[Person]:
    """A name that is in the list already is that person, whose link and pseudonym stay."""
    known = {each.name.casefold(): each for each in organizer.people.all()}
    return [
        _store(known.get(entry["name"].casefold()) or Person(organizer=organizer), entry)
        for entry in entries
    ]


@transaction.atomic
def save_person(person: Person, entry: Entry) -> Person:
    others = person.organizer.people.exclude(pk=person.pk).values_list("name", flat=True)
    if entry["name"].casefold() in map(str.casefold, others):
        cause = _("Your list has this name already.")
        raise InputError(Problem(cause, _("If these are two people, tell their names apart.")))
    return _store(person, entry)


def _store(person: Person, entry: Entry) -> Person:
    given = dict(entry)
    before = (person.pk, person.name, person.language, person.limits)
    person.name = given.pop("name")
    person.language = given.pop("page_language", person.language)
    person.limits = {name: value for name, value in (person.limits | given).items() if value}
    if not person.pk:
        person.save()
    elif before != (person.pk, person.name, person.language, person.limits):
        person.save(update_fields=["name", "language", "limits"])
        person.seatings.update(limits=person.limits)
    return person


def find_people(organizer: Organizer, names: list[str]) -> list[Person]:
    known = {each.name.casefold(): each for each in organizer.people.all()}
    wanted = {name.casefold(): name for name in map(parse_name, names)}
    cause = _("The list has nobody called “%(name)s”.")
    if missing := [name for key, name in wanted.items() if key not in known]:
        listed = [each.name for each in known.values()]
        problems = (Problem(cause % {"name": n}, suggest(n, listed)) for n in missing)
        raise UnknownNameError(*problems)
    return [known[key] for key in wanted]


def campaigns_of(organizer: Organizer) -> QuerySet[Campaign]:
    """Those in which the organizer's list counts. Leaving a campaign must end all access to it."""
    if not (organizer.is_active and organizer.is_staff):
        return Campaign.objects.none()
    return Campaign.objects.all() if organizer.is_superuser else organizer.campaigns.all()


def unknown_names(organizer: Organizer, people: list[Person]) -> Iterator[Problem]:
    """Systems and fields that none of the organizer's campaigns has, and that so limit nothing."""
    campaigns = campaigns_of(organizer)
    systems = {name for each in people for name in each.limits.get("own_systems", ())}
    fields = {name for each in people for name in each.limits.get("fields", ())}
    if systems:
        rows = System.objects.filter(campaign__in=campaigns).values_list("key", "former_keys")
        keys = sorted({n for key, former in rows for n in [key, *(each["key"] for each in former)]})
        cause = _("None of your campaigns has a system called “%(name)s”.")
        for name in sorted(systems):
            if name.casefold() not in map(str.casefold, keys):
                yield Problem(cause % {"name": name}, suggest(name, keys))
    if fields:
        known = sorted({name for campaign in campaigns for name in field_names(campaign)})
        cause = _("None of your campaigns’ documents has a field called “%(name)s”.")
        for name in sorted(fields.difference(known)):
            yield Problem(cause % {"name": name}, suggest(name, known))
