"""The methods and the datasheet as Markdown, in which users' text stays text."""

import re

from metrics.human.wording import one_line, simulated_mark
from metrics.i18n import gettext as _
from metrics.report.datasheet import datasheet, introduction
from metrics.report.material import Material

# Also what pandoc and GitHub add to Markdown: maths, citations, and struck or raised text.
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~^@#]")


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def methods_markdown(paragraphs: list[str]) -> str:
    return "\n\n".join(["# " + _("Methods"), *map(_escape, paragraphs)]) + "\n"


def datasheet_markdown(material: Material) -> str:
    title = _("Datasheet: %(title)s") % {"title": material.title}
    blocks = [f"# {_escape(title)}", _escape(introduction())]
    if material.simulated:
        blocks.insert(1, f"**{simulated_mark()}**")
    for heading, entries in datasheet(material).items():
        blocks.append(f"## {heading}")
        for entry in entries:
            answer = _escape(entry.answer) or ("" if entry.verbatim else _blank())
            blocks.append(f"**{_escape(entry.question)}** {answer}".strip())
            if entry.verbatim:
                fence = "```" + max(re.findall("`+", entry.verbatim), key=len, default="")
                blocks.append(f"{fence}\n{entry.verbatim}\n{fence}")
    return "\n\n".join(blocks) + "\n"


def _blank() -> str:
    return "[" + _("To be filled in by the organizer") + "]"
