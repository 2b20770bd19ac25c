from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import DatabaseCommand
from judging.models import Organizer, Person
from judging.services.crowd.erasing import erased_message
from judging.services.people import erasing, links, listing, seating
from judging.services.people.limits import seat_key
from judging.services.studies.finding import find_study
from judging.services.studies.outlines import outline_of
from metrics.errors import InputError, Problem, suggest
from metrics.formats.writing import write_csv


class Command(DatabaseCommand):
    help = "Keeps an organizer's private list of judges, and puts them in studies' seats."

    def add_arguments(self, parser: ArgumentParser) -> None:
        steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")

        def step(name: str, purpose: str, *subjects: str) -> ArgumentParser:
            own = steps.add_parser(name, help=purpose, description=purpose)
            for subject in subjects:
                own.add_argument(subject.rpartition("/")[2].lower(), metavar=subject)
            own.add_argument("--organizer", help="whose list it is (default: the only organizer)")
            return own

        study = "CAMPAIGN/STUDY"
        step("list", "print the list, with each person's pseudonym and link")
        table = step("import", "add or update a table's people, and print the list", "FILE")
        table.add_argument("--encoding", help="the file's encoding, if it is not UTF-8")
        seat = step("seat", "give people free seats in a study", study)
        seat.add_argument(
            "names", nargs="*", metavar="NAME", help="whom to seat (default: the whole list)"
        )
        seat.add_argument("--seat", help="for one person, a judge's key such as P03")
        seat.add_argument("--next-wave", action="store_true", help="as new judges of the next wave")
        step("unseat", "take the name off a seat", study, "SEAT")
        replace = step("replace", "give a dropout's work to a person", study, "SEAT", "NAME")
        replace.add_argument("--reason", required=True, help="for the log and the export")
        step("revoke", "end a person's link, and their links to studies", "NAME")
        step("reissue", "do the same, and print a new link", "NAME")
        erase = step("erase", "erase a name for good; the answers stay", "NAME")
        erase.add_argument("--answers", action="store_true", help="erase their answers too")

    def handle(self, *args: Any, step: str, **options: Any) -> None:
        organizer = _find_organizer(options["organizer"])
        named = listing.find_people(organizer, [options["name"]]) if "name" in options else []
        match step:
            case "list":
                self._print_list(organizer)
            case "import":
                entries, warnings = listing.read_entries(options["file"], options["encoding"])
                people = listing.store_entries(organizer, entries)
                self._print_list(organizer)
                doubts = listing.unknown_names(organizer, people)
                self.warn([*warnings, *doubts, *seating.broken_limits(people)])
            case "seat":
                self._seat(organizer, options)
            case "unseat":
                study, seat = find_study(options["study"]), seating.parse_seat(options["seat"])
                seating.unseat(study, seat, organizer)
                self.say(_("The seat has no name now."))
            case "replace":
                self._replace(named[0], options)
            case "revoke":
                links.change_link(named[0], revoking=True)
                self.say(_("The link no longer works."))
            case "reissue":
                links.change_link(named[0], revoking=False)
                self.stdout.write(links.link_of(named[0]))
            case "erase":
                erasing.erase_person(named[0], with_answers=options["answers"])
                self.say(f"{erased_message()} {erasing.what_is_kept()}")

    def _print_list(self, organizer: Organizer) -> None:
        if rows := links.list_rows(organizer):
            write_csv(rows, self.stdout)
        else:
            self.say(_("You have named no judges"))

    def _seat(self, organizer: Organizer, options: dict[str, Any]) -> None:
        study, names = find_study(options["study"]), options["names"]
        people = listing.find_people(organizer, names) if names else list(organizer.people.all())
        seat = seating.parse_seat(options["seat"]) if options["seat"] else None
        seating.seat_people(study, people, seat, next_wave=options["next_wave"])
        write_csv(links.seat_rows(study, organizer), self.stdout)
        try:
            if study.is_draft:
                outline_of(study)
        except InputError as error:
            self.warn([_("The study cannot open like this."), *error.problems])

    def _replace(self, person: Person, options: dict[str, Any]) -> None:
        seat = seating.parse_seat(options["seat"])
        if not (dropout := seating.holders_of(find_study(options["study"])).get(seat)):
            raise InputError(_("The study has no seat %(seat)s.") % {"seat": seat_key(seat)})
        newcomer = seating.replace_with(dropout, person, options["reason"])
        write_csv([links.seat_row(newcomer.key, person)], self.stdout)


def _find_organizer(name: str | None) -> Organizer:
    known = {
        each.username: each for each in Organizer.objects.filter(is_active=True, is_staff=True)
    }
    if name in known or (name is None and len(known) == 1):
        return known[name or next(iter(known))]
    if not known:
        cause = _("A list of judges belongs to an organizer, and there is none yet.")
        raise InputError(Problem(cause, _("Start hantei serve once, which makes the first.")))
    cause = _("Say whose list of judges it is, with --organizer.")
    raise InputError(Problem(cause, suggest(name or "", known)))
