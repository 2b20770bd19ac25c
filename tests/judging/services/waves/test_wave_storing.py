"""A wave is written while judges are at work, and is either whole or not there."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.models import Assignment, Output, Participant, Trial
from judging.models.texts import FrozenDocument, FrozenText
from judging.models.waves import Wave
from judging.services.results.describing import describe_study
from judging.services.results.tables import plan_table
from judging.services.scores import study_scores
from judging.services.scores.pinning import changes_since
from judging.services.studies.line_ends import FrozenLineEnds
from judging.services.studies.participants import link_rows, replace
from judging.services.waves import adding
from judging.services.waves.adding import add_wave, clear_unfinished_waves
from judging.services.waves.asking import Request
from judging.services.waves.planning import plan_wave
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_study
from tests.threads import elsewhere
from tests.waves import LATE, arrive, grow, revise, screens

pytestmark = pytest.mark.django_db
MORE = Request(documents=2, participants=4)


def rating(documents=6, key="news", **settings):
    campaign = make_campaign(key, documents=documents)
    return make_study("rating", campaign, **{"sample": 2} | settings)


def counts():
    models = (Wave, Trial, FrozenText, FrozenDocument, Participant, Assignment)
    return [model._base_manager.count() for model in models]


def seen_of(study):
    described = describe_study(study)
    return plan_table(study).to_dict(), link_rows(study), described["design"], described["waves"]


def before_revealing(monkeypatch, act):
    write = adding._write_hidden
    monkeypatch.setattr(adding, "_write_hidden", lambda found: (write(found), act()))


@pytest.mark.django_db(transaction=True)
def test_meanwhile_judges_answer_nothing_shows_and_a_replacement_is_not_missed(monkeypatch):
    study, seen = rating(), []
    before, (first, second, _third) = seen_of(study), study.participants.all()

    def meanwhile():
        if not seen:
            seen.append(elsewhere(lambda: Judge(first).answer().outcome))
            seen.append(elsewhere(lambda: seen_of(study)))
            seen.append(elsewhere(lambda: replace(second, "Left").key))

    before_revealing(monkeypatch, meanwhile)
    add_wave(study, MORE)
    assert seen == ["saved", before, "P04"]
    assert set(screens(study).query("wave == 2").participant) == {"P01", "P03", "P04", "P05"}


def test_a_failure_leaves_nothing_and_what_a_kill_leaves_is_cleared(monkeypatch):
    study = rating()
    before, shown = counts(), seen_of(study)
    adding._write_hidden(plan_wave(study, MORE))
    assert seen_of(study) == shown
    assert counts() != before
    clear_unfinished_waves()
    assert counts() == before
    before_revealing(monkeypatch, lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add_wave(study, MORE)
    assert counts() == before


def test_a_wave_is_added_only_as_it_was_previewed_and_only_once():
    study = rating()
    shown = plan_wave(study, MORE).wave.fingerprint
    assert add_wave(study, MORE, shown=shown, number=2).fingerprint == shown
    with pytest.raises(InputError, match="changed since the preview"):
        add_wave(study, Request(documents=2), shown=shown)
    with pytest.raises(InputError, match="Wave 2 has been added already"):
        add_wave(study, Request(documents=2), number=2)


def test_further_documents_take_as_many_queries_in_a_larger_study():
    found = []
    for size in (2, 30):
        study = rating(34, f"of-{size}", sample=size)
        with CaptureQueriesContext(connection) as queries:
            grow(study, documents=2)
        found.append(len(queries))
    assert found[0] == found[1]


@pytest.mark.slow
def test_scores_take_in_a_wave_and_keep_the_references_that_they_had():
    campaign = make_campaign(documents=4)
    campaign.systems.filter(key=SYSTEMS[0]).update(is_reference=True)
    study = make_study("rating", campaign, systems=list(SYSTEMS[1:]), sample=2)
    before = study_scores(study)
    arrive(campaign)
    grow(study, documents=1, systems=[LATE])
    assert changes_since(study) == []
    references = Output.objects.filter(system__key=SYSTEMS[0])
    references.update(text="Nothing alike.", sentence_spans=[[0, 14]])
    revise(campaign)
    grow(study, documents=1)
    after = study_scores(study)
    assert len(before.merge(after)) == len(before) > 0
    assert len(after.drop_duplicates(["system", "document"])) == 4 * 4
    # Each late output differs from its reference by the same one word as an earlier system's.
    values = after[after.metric.str.startswith("rouge")].pivot_table(
        "value", ["metric", "document"], "system"
    )
    assert values[LATE].tolist() == values[SYSTEMS[1]].tolist()
    assert changes_since(study) != []


def test_a_late_outputs_line_ends_are_frozen_with_its_document():
    study = rating(2)
    arrive(study.campaign).outputs.update(
        text="One.\nTwo.", sentence_spans=[[0, 9]], line_ends={"\r\n": [4]}
    )
    grow(study, systems=[LATE])
    assert {key[:2] for key in FrozenLineEnds.of(study)} == {(LATE, "d1"), (LATE, "d2")}
