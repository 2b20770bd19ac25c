"""report.html. The template only arranges text, so it renders without Django being set up."""

import base64
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from metrics import __version__
from metrics.human.wording import count, language, simulated_mark, with_direction
from metrics.i18n import gettext as _
from metrics.report import (
    automatic,
    breakdown,
    datasheet,
    excluded,
    findings,
    models,
    procedure,
    tables,
    wmt,
)
from metrics.report.caveats import caveats
from metrics.report.figures.figure import Figure
from metrics.report.material import MOST_METRICS, Material, Section
from metrics.report.methods import methods
from metrics.report.study import excluded_screens, progress
from metrics.report.tables import ReportTable

_ROOT = Path(__file__).resolve().parents[2]
# In an installed wheel, and in a checkout.
_FOLDERS = [_ROOT / "evalsite" / "templates", _ROOT / "templates"]
_MOST_ROWS_UNFOLDED = 20


def page(material: Material, main: ReportTable | None, figures: list[Figure]) -> str:
    from django.template import Context, Engine

    engine = Engine(dirs=[str(folder) for folder in _FOLDERS])
    context = Context(_Page(material, figures).context(main), use_l10n=False, use_tz=False)
    return engine.get_template("reports/report.html").render(context)


class _Page:
    """Numbers the figures and tables in the order in which they are asked for."""

    def __init__(self, material: Material, figures: list[Figure]) -> None:
        self.material, self.drawn = material, figures
        self.figure_numbers, self.table_numbers = itertools.count(1), itertools.count(1)

    def context(self, main: ReportTable | None) -> dict[str, Any]:
        material, study = self.material, self.material.study
        analysis = material.analysis
        own = list(tables.own_tables(material))
        if not main and own and len(own[0].rows) <= _MOST_ROWS_UNFOLDED:
            main = own.pop(0)
        return {
            "language": language(),
            "words": _words(analysis.compares_systems),
            "title": material.title,
            "study": study and f"{study['campaign']['key']}/{study['study']}",
            "simulated": material.simulated,
            "sizes": list(_sizes(material).items()),
            "measure": analysis.compares_systems and with_direction(analysis.primary),
            "has_results": material.has_results,
            "findings": findings.findings(material),
            "about_claims": findings.about_the_claims(material),
            "has_families": not analysis.comparisons.empty and len(material.all_sections) > 1,
            "main": self.table(main),
            "overview": self.figures(""),
            "caveats": list(caveats(material)),
            "sections": [self.section(section) for section in material.sections],
            "own_tables": [self.table(table) for table in own],
            "parts": list(self.parts()),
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
            "detail": len(material.sections) > findings.MOST_IN_FULL
            and not material.withheld
            and findings.finding(material, section).detail,
            "others": findings.other_measures(section),
            "figures": self.figures(section.slug, section.label),
            "results": self.table(tables.results_table(material, section)),
            "pairs": self.table(tables.comparisons_table(material, section), numbered=False),
        }

    def parts(self) -> Iterator[dict[str, Any]]:
        """Those that only some reports have, and that are sentences and tables."""
        with_excluded = self.material.analysis.with_excluded
        told = {
            excluded: with_excluded and with_excluded.sentences,
            models: models.sentences(self.material),
        }
        for name, part in {
            "breakdown": breakdown,
            "wmt": wmt,
            "models": models,
            "excluded": excluded,
        }.items():
            sentences = list(told.get(part) or ())
            shown = [self.table(table) for table in part.tables(self.material)]
            if shown or sentences:
                # A breakdown and WMT's clusters are there only because they were asked for.
                about = {"id": name, "title": part.title(), "is_open": part is not excluded}
                yield about | {"sentences": sentences, "tables": shown}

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
                "figures": self.figures(section.slug, section.label, automatic=True),
                "tables": [self.table(each) for each in automatic.score_tables(material, section)],
            }
            for section in material.sections
        ]
        return {
            "sections": [section for section in sections if section["tables"]],
            "notes": notes,
            "signatures": automatic.signatures(scores),
        }

    def figures(
        self, slug: str, label: str = "", *, automatic: bool = False
    ) -> list[dict[str, Any]]:
        # Pixels to a point. The first figure stands beside the main table.
        scale = 2 if slug else 1.7
        return [
            {
                "number": _("Figure %(number)d.") % {"number": next(self.figure_numbers)},
                "name": figure.name,
                "title": figure.title,
                "note": figure.note,
                "alt": _("Chart for %(section)s. %(title)s The tables give its numbers.")
                % {"section": label or self.material.title, "title": figure.title},
                "width": f"{figure.width * scale:.0f}",
                "height": f"{figure.height * scale:.0f}",
                "data": base64.b64encode(figure.svg).decode(),
            }
            for figure in self.drawn
            if (figure.section, figure.automatic) == (slug, automatic)
        ]

    def table(self, table: ReportTable | None, *, numbered: bool = True) -> dict[str, Any] | None:
        if table is None:
            return None
        split = table.text_columns
        widths = [f"{width}em" if width else "" for width in table.raised_widths[split:]]
        return {
            "number": numbered and _("Table %(number)d.") % {"number": next(self.table_numbers)},
            "name": table.name,
            "title": table.title,
            "note": table.note,
            "spans": table.spans,
            "header": (table.header[:split], table.header[split:]),
            "rows": [
                (place in table.breaks, row[:split], list(zip(row[split:], widths, strict=True)))
                for place, row in enumerate(table.rows)
            ],
        }


def _sizes(material: Material) -> dict[str, str]:
    """With the screens that a study's dashboard counts, each of which may hold several answers."""
    sizes = procedure.sizes(material)
    if material.study:
        answered, planned = progress(material.study)
        excluded = excluded_screens(material.study)
        label = (
            _("Screens answered, without excluded judges") if excluded else _("Screens answered")
        )
        sizes[label] = f"{count(answered - excluded)} / {count(planned)}"
    return sizes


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
        "finding": _("Finding"),
        "caveats": _("Before you rely on it"),
        "results": _("Results"),
        "details": _("In detail"),
        "own_family": _(
            "Below, each measure, criterion and condition is tested by itself. So a pair may "
            "differ here and not in the finding, which allows for having looked at them all."
        ),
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
