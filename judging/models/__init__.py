from judging.models.corpus import (
    Campaign,
    Document,
    ImportedScore,
    Limit,
    Output,
    Qrel,
    System,
    Topic,
    Unit,
)
from judging.models.organizer import Organizer

__all__ = [
    "Campaign",
    "Document",
    "ImportedScore",
    "Limit",
    "Organizer",
    "Output",
    "Qrel",
    "System",
    "Topic",
    "Unit",
]
