"""Narrowing a study to the documents that have what it asks about."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from judging.protocols.scope import Scope
from metrics.shortening import first_few


def narrow_to(scope: Scope, having: Collection[str], lack: str, remedy: str) -> bool:
    """Narrows the study to the documents in `having`, and tells whether it can go on.

    A study that names any other document is refused with `lack`, which has a `%(names)s`.
    """
    named = scope.settings["documents"]
    known = scope.corpus.documents
    if lacking := [key for key in named if key in known and key not in having]:
        scope.refuse(lack % {"names": first_few(lacking)}, remedy)
    elif not having:
        scope.refuse(_("No document has what this protocol asks about."), remedy)
    scope.settings["documents"] = named or [key for key in known if key in having]
    return bool(having) and not lacking


def systems_of(scope: Scope) -> list[str]:
    """The study's systems, which are also written into its settings."""
    scope.settings["systems"] = systems = scope.systems()
    if not systems:
        scope.refuse(_("The study has no systems."), _("Import outputs, or add a baseline."))
    return systems
