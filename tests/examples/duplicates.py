from judging.models import Qrel

SAYS = ("grade",)


def prepare(campaign):
    """The stories differ only in their numbers. The first three are relevant to every topic."""
    Qrel.objects.filter(topic__campaign=campaign, document__key="d3").update(grade="B")
    return {"threshold": 0.2}
