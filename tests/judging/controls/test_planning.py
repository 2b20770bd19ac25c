import tomllib
from collections import Counter

import pytest
import tomli_w

from judging.models import Document, Output
from judging.services.controls.records import records_of
from judging.services.studies.drafts import check_study_table, study_table
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import SYSTEMS, make_campaign, make_draft

pytestmark = pytest.mark.django_db

ITEM = {"document": "d1", "systems": [SYSTEMS[0]], "expect": {"min": 4}, "explanation": "Why."}


def practice(**changes):
    return {"practice": [{k: v for k, v in (ITEM | changes).items() if v is not None}]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"repeat": 2}, "Did you mean “repeats”"),
        ({"repeats": 201}, "less than or equal to 200"),
        ({"repeats": 50}, "screens that can be repeated"),
        ({"min_passed": 70, "repeats": 1}, "less than or equal to 1"),
        ({"min_seconds": float("nan")}, "min_seconds"),
        ({"min_passed": 0.7}, "needs hidden checks"),
        ({"dismiss": True}, "no rule excludes"),
        ({"pass_mark": 0.5} | practice(expect=None), "needs practice items with expected"),
        ({"practice": "d1"}, "Write a list of tables"),
        ({"practice": [ITEM] * 51}, "At most 50"),
        ({"known": [ITEM, {"texts": ["A text."]}]}, "Known answer 2: Give the expected answer"),
        (practice(explanation=None), "Practice item 1: Give an explanation"),
        (practice(texts=["A text."]), "one of the two"),
        (practice(systems=None, texts=["a\0b"]), "Null characters"),
        (practice(source="A source."), "not both"),
        (practice(document="d11"), "Did you mean “d1”"),
        (practice(systems=["sys-kestrl"]), "Did you mean “sys-kestrel”"),
        (practice(systems=list(SYSTEMS[:2])), "It has 2 outputs, but the study's screens show 1"),
        (practice(expect={"min": 4, "value": 4}), "Expect one of these"),
        (practice(expect={"min": 4, "max": 3}), "ends before it starts"),
        (practice(expect={"min": 70}), "Choose from: 1, 2, 3, 4, 5"),
        (practice(expect={"value": "superb"}), "can be as expected"),
        (practice(expect={"value": 2.5}), "can be as expected"),
        (practice(expect={"value": 1, "criterion": "fluenci"}), "Did you mean “fluency”"),
        (practice(expect={"value": 1, "output": "b"}), "no output B"),
        (practice(expect={"value": 1, "part": 2}), "no part 2"),
        (practice(expect={"best": "A"}), "compare no outputs"),
    ],
)
def test_a_mistake_is_named(controls, message):
    with pytest.raises(InputError, match=message):
        plan_of(make_draft("rating", preset="summeval", controls=controls))


def test_the_table_survives_being_written_as_toml():
    controls = practice(expect=[{"value": [4, "5"]}]) | {"pass_mark": 1, "degraded": 0}
    study = make_draft("rating", controls=controls)
    assert study.controls == {"pass_mark": 1, "practice": [ITEM | {"expect": [{"value": [4, 5]}]}]}
    table = tomllib.loads(tomli_w.dumps(study_table(study)))
    assert check_study_table(table)["controls"] == study.controls


def test_own_texts_make_a_screen_in_the_order_given():
    item = {"title": "T", "source": "A source.", "texts": ["Good.", "Bad."], "explanation": "Why."}
    draft = make_draft("pairwise", controls={"practice": [item]})
    plan = plan_of(draft)
    for seat in plan.seats:
        trial = plan.trials[seat.visits[0].trial]
        assert [slot.text for slot in trial.slots(seat.visits[0].order)] == ["Good.", "Bad."]
        assert trial.context == {"source": {"title": "T", "text": "A source."}}
    assert plan_of(open_study(draft)) == plan


def test_checks_are_spread_by_the_seed_and_follow_their_originals():
    campaign, controls = make_campaign(documents=30), {"repeats": 3, "degraded": 3}

    def places(seed):
        draft = make_draft("rating", campaign, f"s{seed}", seed=seed, controls=controls)
        plan, found = plan_of(draft), []
        assert plan == plan_of(draft)
        for seat in plan.seats:
            shown = [visit.trial for visit in seat.visits]
            checks = [place for place, index in enumerate(shown) if plan.trials[index].role]
            for place in checks:
                original = plan.trials[shown[place]].secret["control"]["original"] - 1
                assert place - shown.index(original) > 5
            assert len(checks) == 6
            assert checks[0] < len(shown) / 3 < 2 * len(shown) / 3 < checks[-1]
            found.append(tuple(checks))
        return found

    assert len({*places(1), *places(2)}) == 6


def test_a_ranking_shows_the_degraded_copy_beside_the_intact_output():
    plan = plan_of(make_draft("ranking", controls={"degraded": 1}, participants=1))
    [trial] = [each for each in plan.trials if each.role]
    [copy] = [item for item in trial.items if item.system not in SYSTEMS]
    [intact] = [item for item in trial.items if copy.system.startswith(f"{item.system} ")]
    assert (len(trial.items), copy.text != intact.text) == (4, True)


@pytest.fixture
def segmented():
    """Six documents of three segments each. Every output of d5 is too short to degrade."""
    campaign = make_campaign(documents=18, systems=SYSTEMS[:2])
    for document in campaign.documents.all():
        Document.objects.filter(pk=document.pk).update(parent=f"p{(document.position - 1) // 3}")
    Output.objects.filter(document__key="d5").update(text="Yes.", sentence_spans=[[0, 4]])
    return campaign


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_where_work_comes_in_whole_documents_so_do_checks(segmented, seed):
    known = {"document": "d17", "texts": ["A cat slept."], "expect": {"max": 30}}
    controls = {"degraded": 7, "repeats": 1, "known": [known]}
    plan = plan_of(make_draft("spans", segmented, controls=controls, participants=2, seed=seed))
    assert not {"d16", "d17", "d18"} & {t.document for t in plan.trials if not t.role}
    for seat in plan.seats:
        trials = [plan.trials[visit.trial] for visit in seat.visits]
        roles = Counter(trial.role for trial in trials)
        assert (roles["known"], roles["repeat"], 7 <= roles["degraded"] <= 9) == (1, 3, True)
        for run in zip(*[iter(trials)] * 3, strict=True):
            assert [trial.context["segment"]["number"] for trial in run] == [1, 2, 3]
            assert len({(trial.parent, bool(trial.role)) for trial in run}) == 1
            texts = [trial.items[0].text for trial in run]
            for place, trial in enumerate(run):
                around = [
                    each["output"] for each in trial.context["before"] + trial.context["after"]
                ]
                assert around == texts[:place] + texts[place + 1 :]


def test_the_rest_of_a_checks_document_is_not_marked(segmented):
    known = {"document": "d17", "systems": SYSTEMS[0], "expect": {"min": 0}}
    run = simulate_study(make_draft("spans", segmented, controls={"known": [known]}))
    [record] = records_of(run, [run.participants.first()])
    assert [check.trial.role for check in record.checks] == ["filler", "known", "filler"]
    assert record.hidden == (1, 1)


def test_a_lone_known_text_is_refused_among_whole_documents(segmented):
    known = {"source": "A source.", "texts": ["A cat slept."], "expect": {"max": 30}}
    with pytest.raises(InputError, match="would stand out"):
        plan_of(make_draft("spans", segmented, controls={"known": [known]}))


def test_a_practice_segment_stays_in_its_neighbours_context(segmented):
    plan = plan_of(make_draft("spans", segmented, controls=practice(document="d2", expect=None)))
    real = {trial.document: trial for trial in plan.trials if not trial.role}
    assert "d2" not in real
    assert len(real["d3"].context["before"]) == 2
