"""Reading and replacing one document's key points."""

import hashlib
import json
from collections.abc import Sequence

from django.utils.translation import gettext as _

from judging import models
from judging.content import as_tree, point_faults
from judging.corpus import KeyPoint
from judging.services.importing.storing import writing
from judging.services.revisions import raise_revision
from metrics.errors import InputError, Problem


def points_of(document: models.Document) -> list[KeyPoint]:
    return [KeyPoint(*row) for row in document.keypoints.values_list(*KeyPoint._fields)]


def version_of(points: Sequence[KeyPoint]) -> str:
    """Changes whenever the points do."""
    return hashlib.sha256(json.dumps(points).encode()).hexdigest()


def replace_points(document: models.Document, points: Sequence[KeyPoint], version: str) -> None:
    """Stores these in place of the points that had this version. Open studies keep theirs."""
    if faults := list(point_faults(points)):
        raise InputError(*(Problem(fault.cause, fault.remedy) for fault in faults))
    with writing():
        # This also holds back an import or another editor until the points are stored.
        raise_revision(document.campaign)
        if version_of(points_of(document)) != version:
            raise InputError(
                Problem(
                    _("Someone changed these key points meanwhile, so yours were not saved."),
                    _("Look at the document in another tab, or save again to replace theirs."),
                )
            )
        document.keypoints.all().delete()
        models.KeyPoint.objects.bulk_create(
            models.KeyPoint(document=document, **point._asdict())
            for point, _level in as_tree(points)
        )
