"""The crowd platforms whose links and ids Hantei knows."""

import re
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy


class Platform(NamedTuple):
    name: str
    # What choosing it stands for, among a study's settings for recruitment.
    settings: dict[str, Any]
    # It matches an id in either case.
    id_form: re.Pattern[str]
    id_label: Any
    id_error: Any


PLATFORMS = {
    "prolific": Platform(
        "Prolific",
        {
            "id_parameter": "PROLIFIC_PID",
            "other_parameters": ["STUDY_ID", "SESSION_ID"],
            "completion_url": "https://app.prolific.com/submissions/complete?cc={code}",
        },
        re.compile(r"[0-9a-fA-F]{24}"),
        gettext_lazy("Your Prolific ID"),
        gettext_lazy("A Prolific ID has 24 letters and digits. Copy yours from Prolific."),
    ),
    "mturk": Platform(
        "Amazon Mechanical Turk",
        {"id_parameter": "workerId", "other_parameters": ["hitId", "assignmentId"]},
        # The pattern and the length that MTurk's API gives for a WorkerId.
        re.compile(r"[Aa][0-9A-Za-z]{1,63}"),
        gettext_lazy("Your Worker ID"),
        gettext_lazy("A Worker ID is an A and then letters and digits. Copy yours from MTurk."),
    ),
}

# These name one person's submission, so, unlike their id, they are known to no other researcher.
SESSION_PARAMETERS = ("SESSION_ID", "assignmentId")
# What MTurk sends to everyone who is only looking.
NO_ASSIGNMENT = "ASSIGNMENT_ID_NOT_AVAILABLE"
