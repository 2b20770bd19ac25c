"""report.html. The template only arranges text, so it renders without Django being set up."""

import base64
import itertools
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from metrics import __version__
from metrics.human.wording import language, paragraph, simulated_mark, with_direction
from metrics.i18n import gettext as _
from metrics.report import automatic, datasheet, excluded, findings, procedure, tables
from metrics.report.figures import Figure
from metrics.report.material import MOST_METRICS, Material, Section
from metrics.report.methods import methods
from metrics.report.tables import Table

_ROOT = Path(__file__).resolve().parents[2]
# In an installed wheel, and in a checkout.
_FOLDERS = [_ROOT / "evalsite" / "templates", _ROOT / "templates"]


def page(material: Material, figures: list[Figure]) -> str:
    from django.template import Context, Engine

    engine = Engine(dirs=[str(folder) for folder in _FOLDERS])
    context = Context(_Page(material, figures).context(), use_l10n=False, use_tz=False)
    return engine.get_template("reports/report.html").render(context)


class _Page:
    """Numbers the figures and tables in the order in which they are asked for."""

    def __init__(self, material: Material, figures: list[Figure]) -> None:
        self.material, self.drawn = material, figures
        self.figure_numbers, self.table_numbers = itertools.count(1), itertools.count(1)

    def context(self) -> dict[str, Any]:
        material, study = self.material, self.material.study
        analysis = material.analysis
        sections = [self.section(section) for section in material.sections]
        opening = analysis.headline if material.has_results else []
        return {
            "language": language(),
            "words": _words(analysis.compares_systems),
            "title": material.title,
            "study": study and f"{study['campaign']['key']}/{study['study']}",
            "simulated": material.simulated,
            "sizes": list(procedure.sizes(material).items()),
            "measure": analysis.compares_systems and with_direction(analysis.primary),
            "has_results": material.has_results,
            "opening": opening and findings.Finding(opening[0], paragraph(opening[1:])),
            "caveats": list(findings.caveats(material)),
            "sections": sections,
            "own_tables": [self.table(table) for table in tables.own_tables(material)],
            "excluded": analysis.with_excluded
            and {
                "title": excluded.title(),
                "sentences": analysis.with_excluded.sentences,
                "tables": [self.table(each) for each in excluded.tables(material)],
            },
            "scores": material.scores and self.scores(),
            "agreement": self.table(tables.agreement_table(material)),
            "more": [
                self.table(table, numbered=False)
                for table in (tables.judges_table(material), *tables.detail_tables(material))
                if table
            ],
            "methods": methods(material),
            "datasheet": [
                (heading, [(entry, _formatted(entry)) for entry in entries])
                for heading, entries in datasheet.datasheet(material).items()
            ],
        }

    def section(self, section: Section) -> dict[str, Any]:
        material = self.material
        return {
            "label": section.label,
            "slug": section.slug,
            "finding": findings.finding(section, material.analysis.primary),
            "others": findings.other_measures(section, material.analysis.measures),
            "figures": self.figures(section, automatic=False),
            "results": self.table(tables.results_table(material, section)),
            "pairs": self.table(tables.comparisons_table(material, section), numbered=False),
        }

    def scores(self) -> dict[str, Any]:
        material, scores = self.material, self.material.related
        notes = list(scores.notes)
        if scores.systems["metric"].nunique() > MOST_METRICS and material.sections:
            note = _("Figures show the %(count)d scores that order the systems most as judges do.")
            notes.append(note % {"count": MOST_METRICS})
        sections = [
            {
                "label": section.label,
                "stand_in": automatic.stand_in(material, section),
                "correlations": self.table(automatic.correlations_table(material, section)),
                "figures": self.figures(section, automatic=True),
                "tables": [self.table(each) for each in automatic.score_tables(material, section)],
            }
            for section in material.sections
        ]
        return {
            "sections": [section for section in sections if section["tables"]],
            "notes": notes,
            "signatures": automatic.signatures(scores),
        }

    def figures(self, section: Section, *, automatic: bool) -> list[dict[str, Any]]:
        return [
            {
                "number": _("Figure %(number)d.") % {"number": next(self.figure_numbers)},
                "name": figure.name,
                "title": figure.title,
                "note": figure.note,
                "alt": _("Chart for %(section)s. %(title)s The tables give its numbers.")
                % {"section": section.label, "title": figure.title},
                "width": f"{figure.width * 2:.0f}",
                "height": f"{figure.height * 2:.0f}",
                "data": base64.b64encode(figure.svg).decode(),
            }
            for figure in self.drawn
            if (figure.section, figure.automatic) == (section.slug, automatic)
        ]

    def table(self, table: Table | None, *, numbered: bool = True) -> dict[str, Any] | None:
        if table is None:
            return None
        split = table.text_columns
        widths = [f"{width}em" if width else "" for width in table.raised_widths[split:]]
        return {
            "number": numbered and _("Table %(number)d.") % {"number": next(self.table_numbers)},
            "name": table.name,
            "title": table.title,
            "note": table.note,
            "header": (table.header[:split], table.header[split:]),
            "rows": [
                (place in table.breaks, row[:split], list(zip(row[split:], widths, strict=True)))
                for place, row in enumerate(table.rows)
            ],
        }


def _formatted(entry: datasheet.Entry) -> str:
    """HTML with emphasis and lists. Any tag, link or image in the text stays text."""
    markdown = MarkdownIt("zero").enable(["emphasis", "list", "newline", "escape", "backticks"])
    return markdown.render(entry.verbatim) if entry.is_markdown else ""


def _words(compares_systems: bool) -> dict[str, str]:
    warning = _("This report says nothing about the real texts.")
    if compares_systems:
        warning = _("This report says nothing about the real systems.")
    return {
        "report": _("Evaluation report"),
        "simulated": simulated_mark(),
        "simulated_warning": warning,
        "contents": _("Contents"),
        "finding": _("Finding"),
        "nothing": _("There are no results yet."),
        "caveats": _("Before you rely on it"),
        "results": _("Results"),
        "scores": _("Automatic scores"),
        "signatures": _("Signatures"),
        "unsigned": _("None is known."),
        "agreement": _("Agreement"),
        "no_agreement": _("Agreement between judges could not be measured."),
        "more": _("More tables"),
        "methods": _("Methods"),
        "datasheet": _("Datasheet"),
        "datasheet_introduction": datasheet.introduction(),
        "blank": _("To be filled in by the organizer"),
        "colophon": _(
            "Made with Hantei %(version)s. Beside this page are the figures as PDF and SVG, and "
            "the tables as CSV, LaTeX and a workbook."
        )
        % {"version": __version__},
    }
