import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.services.studies.previewing import preview_screen
from tests.factories import make_draft

pytestmark = pytest.mark.django_db


def test_a_preview_walks_a_whole_seat_and_stores_nothing():
    draft = make_draft("relevance", documents=["d1", "d2"])

    def answer(position, value="1"):
        return {"step": "answer", "assignment": str(position), "relevant": value}

    steps = [{}, {"step": "begin"}, {"step": "show", "position": "1"}, answer(1, ""), answer(1)]
    steps += [answer(2), {"step": "show", "position": "3"}, answer(3), answer(4)]
    with CaptureQueriesContext(connection) as queries:
        screens = [preview_screen(draft, step) for step in steps]
    assert [(s.kind, s.assignment and s.assignment.position) for s in screens] == [
        ("instructions", None),
        ("ready", 1),
        ("trial", 1),
        ("trial", 1),
        ("trial", 2),
        ("ready", 3),
        ("trial", 3),
        ("trial", 4),
        ("finished", None),
    ]
    assert not [q for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    assert draft.is_draft
