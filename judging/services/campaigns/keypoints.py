"""Reading and replacing one document's key points."""

from collections.abc import Sequence

from judging import models
from judging.content import as_tree, point_faults
from judging.corpus import KeyPoint
from judging.services.campaigns.revisions import raise_revision
from judging.services.importing.storing import writing
from metrics.errors import InputError, Problem


def points_of(document: models.Document) -> list[KeyPoint]:
    return [KeyPoint(*row) for row in document.keypoints.values_list(*KeyPoint._fields)]


def replace_points(document: models.Document, points: Sequence[KeyPoint]) -> None:
    """Stores these in place of the document's points. Open studies keep theirs."""
    if faults := list(point_faults(points)):
        raise InputError(*(Problem(fault.cause, fault.remedy) for fault in faults))
    with writing():
        # This also holds back an import until the points are stored.
        raise_revision(document.campaign)
        document.keypoints.all().delete()
        models.KeyPoint.objects.bulk_create(
            models.KeyPoint(document=document, **point._asdict())
            for point, _level in as_tree(points)
        )
