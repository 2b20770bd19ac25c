"""A small model-written collection, whose searches can be worked out by eye."""

from judging.models import Campaign, Output, Qrel

DOCUMENTS = {
    "d1": ("Bridge reopens", "The bridge reopened. Buses cross the bridge again."),
    "d2": ("Fares", "Fares rose this spring. Buses avoid the bridge."),
    "d3": ("Drought", "Little rain fell. Farmers expect a poor crop."),
    "d4": ("Floods", "Roads closed. Heavy rain flooded the valley."),
}
TOPICS = {"t1": ("Bridges", ""), "t2": ("Weather", "Texts about rain or drought.")}
GRADES = {"t1": {"d1": "A", "d2": "B", "d3": "C"}, "t2": {"d3": "A", "d4": "A"}}


def make_collection(key="town"):
    """With the system `first`, whose summaries are the first sentences."""
    campaign = Campaign.objects.create(key=key, name="Town news", language="en")
    for position, (name, (title, text)) in enumerate(DOCUMENTS.items()):
        campaign.documents.create(key=name, title=title, text=text, position=position)
    for position, (name, (title, description)) in enumerate(TOPICS.items()):
        topic = campaign.topics.create(
            key=name, title=title, description=description, position=position
        )
        for document, grade in GRADES[name].items():
            document = campaign.documents.get(key=document)
            Qrel.objects.create(topic=topic, document=document, grade=grade)
    add_outputs(campaign, "first", {key: each[1].split(".")[0] for key, each in DOCUMENTS.items()})
    return campaign


def add_outputs(campaign, system, texts, topic=None, condition=""):
    system = campaign.systems.get_or_create(
        key=system, position=campaign.systems.exclude(key=system).count()
    )[0]
    for document, text in texts.items():
        Output.objects.create(
            system=system,
            document=campaign.documents.get(key=document),
            topic=topic and campaign.topics.get(key=topic),
            condition=condition,
            text=text,
        )
