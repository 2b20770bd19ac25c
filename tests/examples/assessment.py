from judging.models import RunEntry

SAYS = ("grade",)


def prepare(campaign):
    """Every topic's run finds every document, in order."""
    if not RunEntry.objects.filter(topic__campaign=campaign).exists():
        RunEntry.objects.bulk_create(
            RunEntry(topic=topic, document=document, rank=document.position)
            for topic in campaign.topics.all()
            for document in campaign.documents.all()
        )
    return {}
