"""The caller's own list of named judges, and their seats in studies.

A name travels in a request's body and never in its address, which a proxy would log.
"""

from typing import Any

from django.http import HttpRequest
from ninja import Field, File, Form, Query, Schema, UploadedFile

from judging.api.finding import STUDY, caller, person_called, study_at
from judging.api.judges import ErasureOut
from judging.api.operations import NotesOut, operation
from judging.api.paging import Input, Page, Window
from judging.services.people import erasing, links, listing, seating
from judging.services.storage.locks import holding
from judging.services.storage.wiping import is_wiped


class PersonOut(Schema):
    name: str
    languages: str
    fields: str
    own_systems: str
    page_language: str
    person: str = Field(description="The pseudonym that stands for them in results and exports.")
    link: str = Field(description="To all their work. It is empty while it is revoked.")


class SeatOut(Schema):
    participant: str
    name: str
    person: str
    link: str


class NameIn(Input):
    name: str


class RenamingIn(NameIn):
    new_name: str


class PersonErasureIn(NameIn):
    answers: bool = Field(False, description="Erase their answers too.")


class SeatingIn(Input):
    names: list[str] = Field(max_length=listing.MOST_PEOPLE)
    seat: str = Field("", description="For one person, a judge's key such as P03.")
    next_wave: bool = Field(False, description="They are new judges of the next wave.")


class UnseatingIn(NameIn):
    seat: str = Field("", description="One seat alone, and not all that they hold in the study.")


@operation("GET", "/people", Page[PersonOut])
def list_people(request: HttpRequest, window: Query[Window]) -> Any:
    return window.page(links.list_rows(caller(request)))


# It is safe to repeat, and its notes may quote the table.
@operation("POST", "/people/imports", NotesOut, recorded=False)
def import_people(request: HttpRequest, file: File[UploadedFile], encoding: str = Form("")) -> Any:
    """Adds a table's people. A name that is in the list already keeps its link and pseudonym."""
    entries, warnings = listing.read_upload(file, encoding or None)
    with holding("forms"):
        people = listing.store_entries(caller(request), entries)
    doubts = (*listing.unknown_names(caller(request), people), *seating.broken_limits(people))
    return {"notes": list(map(str, (*warnings, *doubts)))}


@operation("POST", "/people/rename", None, 204)
def rename_person(request: HttpRequest, body: RenamingIn) -> None:
    person = person_called(request, body.name)
    listing.save_person(person, {"name": listing.parse_name(body.new_name)})


@operation("POST", "/people/revoke", None, 204)
def revoke_person(request: HttpRequest, body: NameIn) -> None:
    """Ends their link, and the links to studies that they have now. Their answers still count."""
    links.change_link(person_called(request, body.name), revoking=True)


@operation("POST", "/people/reissue", None, 204)
def reissue_person(request: HttpRequest, body: NameIn) -> None:
    """Ends the same links, and puts a new one to the same work in the list."""
    links.change_link(person_called(request, body.name), revoking=False)


@operation("POST", "/people/erase", ErasureOut, atomic=False)
def erase_person(request: HttpRequest, body: PersonErasureIn) -> Any:
    """Deletes their name for good. Answers that stay keep their pseudonym."""
    erasing.erase_person(person_called(request, body.name), with_answers=body.answers)
    return {"wiped": is_wiped()}


@operation("GET", STUDY + "/seats", Page[SeatOut])
def list_seats(request: HttpRequest, campaign: str, study: str, window: Query[Window]) -> Any:
    """Those that the people of your own list hold."""
    return window.page(links.seat_rows(study_at(request, campaign, study), caller(request)))


@operation("POST", STUDY + "/seats", None, 204)
def seat_people(request: HttpRequest, campaign: str, study: str, body: SeatingIn) -> None:
    """Those who have no seat yet get free ones whose work is within their limits."""
    found = study_at(request, campaign, study)
    seat = seating.parse_seat(body.seat) if body.seat else None
    people = listing.find_people(caller(request), body.names)
    seating.seat_people(found, people, seat, next_wave=body.next_wave)


@operation("POST", STUDY + "/seats/remove", None, 204)
def unseat_person(request: HttpRequest, campaign: str, study: str, body: UnseatingIn) -> None:
    """For a mistake: the seat gets a new link, and its answers no longer count as the person's."""
    found = study_at(request, campaign, study)
    held = person_called(request, body.name).seatings.filter(study=found)
    held = held.filter(seat=seating.parse_seat(body.seat)) if body.seat else held
    # The last seats first, since those of a coming wave close up behind one that is left.
    for each in held.order_by("-seat"):
        seating.unseat(found, each.seat, caller(request))
