"""Files that still call a system by the name that it had before it was renamed."""

from django.utils.translation import gettext as _

from judging.services.importing.draft import Draft
from metrics.errors import Problem


def check_former_keys(draft: Draft) -> None:
    """Importing them again must not make a twin. Other texts may take a name that is free."""
    if draft.before.pk is None:
        return
    new = {key for (key,) in draft.rows["systems"].keys() - draft.stored["systems"].keys()}
    for key, former in draft.before.systems.values_list("key", "former_keys"):
        for old in sorted(new & {each["key"] for each in former}):
            cause = _("“%(old)s” has been renamed “%(new)s”.") % {"old": old, "new": key}
            if _is_twin(draft, old, key):
                remedy = _("These are its outputs. Use the new name here too, or rename it back.")
                draft.problems.append(Problem(cause, remedy))
            else:
                draft.warnings.append(Problem(cause, _("These outputs make another system.")))


def _is_twin(draft: Draft, old: str, key: str) -> bool:
    """Most of its texts are the same, so that a few corrections do not hide it."""
    if recipe := draft.rows["systems"][(old,)]["baselines"]:
        return bool(recipe == draft.stored["systems"][(key,)]["baselines"])
    stored = draft.stored["outputs"]
    alike = [
        values["text"] == stored.get((key, *place), {}).get("text")
        for (system, *place), values in draft.rows["outputs"].items()
        if system == old
    ]
    return sum(alike) > 0.9 * len(alike)
