"""Which systems are references, and the order of all."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from judging.services.importing.draft import Draft
from judging.services.importing.renamed import check_former_keys
from metrics.errors import Problem, suggest
from metrics.formats.tables import abridged, clean_key


def settle_systems(settings: Mapping[str, Any], added: list[str], file: str, draft: Draft) -> None:
    """`added` are the references that came as line-aligned files."""
    systems, stored = draft.rows["systems"], draft.stored["systems"]
    listed = _known(settings, "references", file, draft) + added
    for (key,), values in systems.items():
        if key in listed:
            draft.put("systems", (key,), is_reference=True)
        elif values["is_reference"] and "references" in settings:
            if draft.update:
                draft.put("systems", (key,), is_reference=False)
            else:
                cause = _("“%(system)s” is not among the references here, but stays one.")
                draft.warnings.append(Problem(cause % {"system": key}, draft.update_remedy(), file))

    check_former_keys(draft)

    # Stored systems keep their places, because a plan's seed draws on their order.
    order = {key: place for place, key in enumerate(_known(settings, "systems", file, draft))}
    new = [key for key in systems if key not in stored]
    new.sort(key=lambda key: (order.get(key[0], len(order)), bool(systems[key]["baselines"])))
    last = max((values["position"] for values in stored.values()), default=0)
    for position, each in enumerate(new, start=last + 1):
        draft.put("systems", each, position=position)

    counts = draft.counts["systems"]
    counts.added = len(new)
    counts.removed = sum(key not in systems for key in stored)
    counts.unchanged = sum(systems.get(key) == values for key, values in stored.items())
    counts.updated = len(stored) - counts.removed - counts.unchanged


def _known(settings: Mapping[str, Any], name: str, file: str, draft: Draft) -> list[str]:
    systems = [key for (key,) in draft.rows["systems"]]
    keys = [clean_key(key) for key in settings.get(name, [])]
    if "systems" not in draft.incomplete:
        cause = _("Setting “%(key)s” names “%(system)s”, which has no outputs.")
        draft.problems += abridged(
            (key for key in keys if (key,) not in draft.rows["systems"]),
            lambda key: Problem(
                cause % {"key": name, "system": key},
                suggest(key, systems) or _("Add the outputs table."),
                file,
            ),
        )
    return keys
