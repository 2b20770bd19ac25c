from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StorageCommand
from judging.management.printing import aligned
from judging.models import Study
from judging.power.assumptions import Assumptions
from judging.power.designs import Design, PanelDesign, for_criterion
from judging.protocols import all_protocols
from judging.services.storage.database import prepare_database
from judging.services.studies import power
from judging.services.studies.finding import find_study
from metrics.errors import InputError, Problem, suggest
from metrics.formats.writing import write_csv

_COUNTS = {
    "systems": "systems, not counting a ranking's anchors",
    "topics": "topics, for relevance",
    "group_size": "relevance: judges in each group (default: 3)",
    "texts": "relevance: texts for each topic (default: 50)",
    "documents": "documents, for all but relevance",
    "anchors": "anchors of a ranking (default: 0)",
    "size": "outputs on a screen (default: 1 in a rating, otherwise 4)",
    "points": "points of a rating's scale (default: 5; a slider has 101)",
    "sentences": "sentences in an output, on average (default: 5)",
    "participants": "judges, for all but relevance (default: 3)",
    "judges_per_item": "judges for each item (default: 1)",
    "trials_per_document": "screens for each document (default: the fewest that show every system)",
    "conditions": "conditions, for all but relevance (default: 1)",
    "criteria": "criteria on a screen (default: 2)",
}
_ASSUMED = {
    "difference": "the gap to detect, in the measure's unit; for TIME, a share such as 0.2",
    "material_sd": "a system's standard deviation between topics or documents",
    "taste_sd": "a system's standard deviation between judges",
    "noise_sd": "the standard deviation of one rank, rating or block",
    "leniency_sd": "the standard deviation of judges' mean ratings",
    "reading_speed": "characters a minute",
}
# What fits a terminal's width. A design has either topics or documents.
_MAIN_COLUMNS = {
    "design": "",
    "judges": "",
    "topics": "",
    "documents": "",
    "hours": ".1f",
    "difference": ".3g",
    "power_holm": ".2f",
    "detectable_holm": ".3g",
    "population": "",
}
# Characters, where there is no campaign to count them in.
_SOURCE, _OUTPUT = 2500, 400


class Command(StorageCommand):
    help = "Prints what a planned study could detect, and the judging hours it needs, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", nargs="?", metavar="CAMPAIGN/STUDY")
        assumed = parser.add_argument_group("assumptions")
        assumed.add_argument("--measure", default="", help="for relevance, f (default) or time")
        assumed.add_argument(
            "--criterion",
            default="",
            metavar="NAME",
            help="the criterion to forecast (default: the first)",
        )
        for name, text in _ASSUMED.items():
            assumed.add_argument(_option(name), type=float, metavar="X", help=text)
        assumed.add_argument(
            "--pilot", metavar="FILE|STUDY", help="answers to take deviations and times from"
        )
        assumed.add_argument("--format", default="table", help="the pilot's format, as in analyze")
        assumed.add_argument("--encoding", help="the pilot's encoding (default: UTF-8)")
        design = parser.add_argument_group("a design, in place of a stored study")
        design.add_argument("--protocol", help=", ".join(_describable()))
        for name, text in _COUNTS.items():
            design.add_argument(_option(name), type=int, metavar="N", help=text)
        design.add_argument(
            "--characters", type=int, metavar="N", help="characters on a screen, in all"
        )
        design.add_argument("--language", help="the texts' language, for the default reading speed")

    def handle(self, *args: Any, **options: Any) -> None:
        from judging.power.forecasts import Forecast

        study, language = None, options["language"] or ""
        if options["study"]:
            _refuse(options, ["protocol", *_COUNTS, "characters", "language"])
            prepare_database()
            study = find_study(options["study"])
            (design, characters), language = power.planned(study), study.campaign.language
        else:
            design, characters = _described(options)
        design = for_criterion(design, options["criterion"])
        assumed = Assumptions.default(design, options["measure"], language)
        if options["pilot"]:
            assumed = self._from_pilot(study, design, assumed, options)
        has_goal = bool(study and "goal" in study.settings)
        forecast = Forecast(design, assumed.stating(options, design), characters, has_goal)
        if self.stdout.isatty():
            self.stdout.write(_at_a_glance(forecast.table()), ending="")
            self.say(_("For every column, as CSV, add “> power.csv” to the command."))
        else:
            write_csv(forecast.table(), self.stdout)
        for sentence in [*forecast.sentences(), *forecast.about_the_goal()]:
            self.say(sentence)
        self.warn(filter(None, [(study and power.count_warning(study)) or forecast.warning()]))

    def _from_pilot(
        self, study: Study | None, design: Design, guess: Assumptions, options: dict[str, Any]
    ) -> Assumptions:
        from judging.power.pilots import from_pilot
        from metrics.human import read_answers

        name = options["pilot"]
        if study and not Path(name).is_file():
            pilots = {each.key: each for each in power.possible_pilots(study)}
            if pilot := pilots.get(name.removeprefix(f"{study.campaign.key}/")):
                return power.from_pilot_study(pilot, design, guess)
            cause = _("“%(name)s” is no file, and no opened study of this campaign and protocol.")
            raise InputError(Problem(cause % {"name": name}, suggest(name, pilots)))
        warnings: list[Problem] = []
        answers = read_answers(
            Path(name), design.protocol, options["format"], options["encoding"], warnings=warnings
        )
        self.warn(warnings)
        return from_pilot(answers, name, design, guess)


def _at_a_glance(table: list[list[Any]]) -> str:
    header, *rows = table
    places = {name: header.index(name) for name in _MAIN_COLUMNS if name in header}
    cells = (
        ["" if row[at] is None else format(row[at], _MAIN_COLUMNS[n]) for n, at in places.items()]
        for row in rows
    )
    return aligned(list(places), cells)


def _describable() -> dict[str, tuple[type[Design], Mapping[str, Any]]]:
    """The design and fixed counts of each protocol that options alone can describe."""
    return {
        key: (each.power_design, each.fixed_counts)
        for key, each in all_protocols().items()
        if each.power_design and each.fixed_counts is not None
    }


def _described(options: dict[str, Any]) -> power.Planned:
    if options["protocol"] not in (known := _describable()):
        raise InputError(Problem(_("Name a study, or give --protocol."), suggest("", known)))
    kind, fixed = known[options["protocol"]]
    defaults = {field.name: field.default for field in fields(kind)}
    _refuse(options, [name for name in _COUNTS if name not in defaults or name in fixed])
    counts = {name: options[name] for name in _COUNTS if options[name] is not None} | dict(fixed)
    if missing := [name for name in defaults if defaults[name] is MISSING and name not in counts]:
        cause = _("This protocol needs %(option)s.")
        raise InputError(*(cause % {"option": _option(name)} for name in missing))
    design = kind(**counts)
    design.check()
    usual = _SOURCE + design.size * _OUTPUT if isinstance(design, PanelDesign) else _OUTPUT
    characters = usual if options["characters"] is None else options["characters"]
    if not 0 <= characters <= 10**7:
        raise InputError(_("A screen holds from 0 to 10,000,000 characters."))
    return power.Planned(design, characters)


def _refuse(options: dict[str, Any], names: list[str]) -> None:
    if given := [name for name in names if options[name] is not None]:
        cause = _("%(option)s does not apply to this study or protocol.")
        remedy = _("Leave it out.")
        raise InputError(*(Problem(cause % {"option": _option(name)}, remedy) for name in given))


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
