"""The client beside a live study: cells that are run again, and others at work meanwhile."""

import subprocess
import sys

import pandas as pd
import pytest

from hantei import InputError, connection
from judging.api import campaigns, judges, results, waves
from judging.models import Event, Exclusion, Participant, Person
from judging.models.organizer import Receipt
from judging.services.storage.locks import named_lock
from judging.services.studies import participants
from tests.factories import Judge, make_campaign, make_study


@pytest.fixture
def stored(organizer):
    study = make_study("rating", make_campaign())
    organizer.campaigns.add(study.campaign)
    return study


@pytest.fixture
def study(server, stored):
    return server.study(str(stored))


def test_a_repeat_that_changes_nothing_writes_nothing(study, stored):
    cells = [
        lambda: study.exclude("P01", "Too fast."),
        lambda: study.exclude("P01", "Too fast.", block=1),
        lambda: study.exclude("P01", "Careless."),
        lambda: study.readmit("P01", "A mistake."),
        lambda: study.exclude("P01", "Careless."),
        lambda: study.replace("P02", "They left."),
        lambda: study.correct_instructions("Be strict.\r\n", "Too  lenient"),
        lambda: study.correct_instructions("Be fair.", "Too strict", replacing=2),
        lambda: participants.revoke_link(stored.participants.get(key="P01")),
    ]
    for logged, cell in enumerate(cells, Event.objects.count() + 1):
        first, exclusions = cell(), Exclusion.objects.count()
        assert cell() == first
        assert (Event.objects.count(), Exclusion.objects.count()) == (logged, exclusions)

    with pytest.raises(InputError, match="has taken over"):
        study.replace("P02", "Another reason.")
    with pytest.warns(UserWarning, match="a later one stays in force"):
        study.correct_instructions("Be strict.", "Too lenient")
    assert list(study.instructions()["text"][1:]) == ["Be strict.", "Be fair."]


# The wiping follows a commit, which this test never makes.
@pytest.mark.filterwarnings("ignore:The database is busy")
def test_named_judges_are_listed_seated_and_erased(server, study, stored):
    table = pd.DataFrame({"name": ["Judge Alder", "Judge Birch"], "languages": [["en", "ja"], []]})
    listed = server.people.add(table)
    assert list(listed["languages"]) == ["en, ja", ""]
    updated = server.people.add(["judge alder"])
    assert (set(updated["link"]), set(updated["languages"])) == ({*listed["link"]}, {"en, ja", ""})
    with pytest.raises(InputError, match="put names in a list"):
        server.people.add("Judge Cedar")
    server.people.rename("JUDGE ALDER", "Judge Alder")
    with pytest.raises(InputError, match="Did you mean “Judge Birch”"):
        study.seat("Judge Burch")

    for _again in range(2):
        seats = study.seat("Judge Alder", "P02")
        assert seats.to_numpy().tolist() == [["P02", *listed.loc[0, ["name", "person", "link"]]]]
    for _again in range(2):
        newcomer = study.replace("P02", "They left.", name="Judge Birch")["participant"]
    assert list(study.seats()["participant"]) == ["P02", newcomer]
    for _again in range(2):
        study.unseat("Judge Alder")
        server.people.revoke("Judge Birch")
    assert study.seats()[["name", "link"]].to_numpy().tolist() == [["Judge Birch", ""]]
    assert stored.events.filter(action="reissued").count() == 1
    assert server.people.reissue("Judge Birch")["link"][1] not in ("", listed["link"][1])

    Judge(Participant.objects.get(key=newcomer)).answer()
    server.people.erase("Judge Birch", answers=True)
    assert (study.answers().empty, Person.objects.get().name) == (True, "Judge Alder")
    assert "Judge" not in str(list(Receipt.objects.values()))


@pytest.mark.parametrize("snapshot_is", ["kept", "on another server"])
def test_answers_are_of_one_moment_while_a_study_goes_on(
    snapshot_is, study, stored, line, monkeypatch
):
    judge = Judge(stored.participants.first()).answer().answer()
    at_first, requests = study.answers(), []

    def meanwhile():
        requests.append(None)
        participants.exclude(judge.participant, f"Reason {len(requests)}")
        if snapshot_is != "kept":
            results._snapshots.clear()

    line.run_jobs = meanwhile
    monkeypatch.setattr(connection, "_PAGE", 1)
    found = study.answers()
    assert len(found) == len(at_first) > 1
    if snapshot_is == "kept":
        pd.testing.assert_frame_equal(found, at_first)
    else:
        assert (len(requests), found["excluded"].all()) == (3, True)


def test_long_work_holds_up_no_form_but_its_own_retry(
    server, study, stored, organizer, monkeypatch
):
    held = []

    def look(*given, **named):
        held.append([named_lock(name).is_held() for name in ("forms", f"requests-{organizer.pk}")])
        raise InputError("Seen.")

    monkeypatch.setattr(campaigns, "started", look)
    monkeypatch.setattr(waves, "started", look)
    monkeypatch.setattr(judges, "erase_participant", look)
    monkeypatch.setattr(participants, "exclude", look)
    for act in (
        lambda: server.import_campaign("c", outputs=pd.DataFrame({"text": ["a"]})),
        lambda: study.extend(documents=1),
        lambda: study.erase("P01"),
        lambda: study.exclude("P01", "Too fast."),
    ):
        with pytest.raises(InputError, match="Seen"):
            act()
    assert held == [[False, True]] * 3 + [[True, True]]


def test_an_empty_table_has_its_columns(server):
    assert list(server.studies()["state"]) == list(server.campaigns()["key"]) == []
    assert list(server.people.links()["link"]) == []


def test_an_overview_says_what_it_lacks(server, stored):
    overview = server.campaign("news").overview()
    assert "has answers yet" in repr(overview)
    with pytest.raises(AttributeError, match="no table “agreement”"):
        overview.agreement.head()


@pytest.mark.slow
def test_the_api_loads_only_once_it_is_needed():
    script = """
import sys, django
django.setup()
from django.urls import resolve, reverse
resolve(reverse("judge", args=["a"]))
print("ninja" in sys.modules, reverse("api:api_list_jobs"), "ninja" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == [b"False", b"/api/v1/jobs", b"True"]
