"""The column `made_by`, which says whose answer an output is: STUDY/JUDGE/TRIAL."""

from typing import Any

from django.utils.translation import gettext as _

from judging.models import Campaign, Event, Participant
from judging.models.corpus import text_digest
from judging.services.importing.declarations import FileRow, Values
from judging.services.importing.draft import Draft


def parse(text: str) -> dict[str, Any]:
    return {"made_by": text.strip()}


def made_by(output: Values) -> str:
    """Empty for a text that no judge made, or that an import has replaced since."""
    origin = output["origin"]
    if not origin or origin.get("digest") != text_digest(output["text"]):
        return ""
    return origin.get("made_by") or "{study}/{participant}/{trial}".format_map(origin)


def _erased_judges(campaign: Campaign) -> set[str]:
    """As STUDY/JUDGE. An erasure leaves a pseudonym that was replaced, with nothing under it."""
    if campaign.pk is None:
        return set()
    studies = campaign.studies.filter(events__action=Event.Action.ERASED)
    gone = Participant.objects.filter(study__in=studies, answered=0).exclude(replacement=None)
    return {"/".join(each) for each in gone.values_list("study__key", "key")}


def settle(rows: list[FileRow], draft: Draft) -> None:
    """A stored origin stands unless the file gives another, for it leads to the answer itself."""
    erased = _erased_judges(draft.before)
    for row in rows:
        given = row.values.pop("origin", {}).get("made_by")
        if given and given.rpartition("/")[0] in erased:
            cause = _("The judge who made this summary has been erased.")
            draft.problems.append(row.problem(cause, _("Delete the row."), "made_by"))
        stored = draft.stored["outputs"].get(row.key)
        if not given or "text" not in row.values or (stored and made_by(stored) == given):
            continue
        row.values["origin"] = {"made_by": given, "digest": text_digest(row.values["text"])}
        origin = draft.rows["systems"][row.key[:1]]["origin"]
        if (study := given.partition("/")[0]) not in origin.get("imported", ()):
            studies = sorted([*origin.get("imported", ()), study])
            draft.put("systems", row.key[:1], origin=origin | {"imported": studies})
