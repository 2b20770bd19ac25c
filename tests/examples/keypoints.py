from judging.models import KeyPoint

POINTS = [
    ("whole", "It is a story.", 3, ""),
    ("end", "The story ends.", 1, ""),
    ("start", "The story begins.", 2, "whole"),
]


def prepare(campaign):
    KeyPoint.objects.bulk_create(
        KeyPoint(document=document, key=key, text=text, weight=weight, parent=parent)
        for document in campaign.documents.filter(keypoints=None)
        for key, text, weight, parent in POINTS
    )
    return {"show_source": True}
