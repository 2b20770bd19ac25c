"""Practice and hidden checks under every registered protocol."""

import csv
import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.protocols import all_protocols
from judging.services.results.describing import describe_study
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table, plan_table
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of, real_work
from metrics.errors import InputError
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft

pytestmark = pytest.mark.django_db

# An answer that each protocol can expect, and the hidden checks that make sense for it.
ALL = "known degraded repeats"
FITTING = {
    "ranking": ({"best": "A", "criterion": "content"}, ALL),
    "pairwise": ({"best": "B"}, ALL),
    "best-worst": ({"output": "C", "value": "worst", "criterion": "content"}, ALL),
    "sentences": ({"value": "unsupported", "part": 2}, "known repeats"),
    "rating": ({"min": 2}, ALL),
    "spans": ({"min": 70}, ALL),
    "revision": ({"max": 0.3}, "known degraded"),
    "relevance": ({"value": 1}, "known repeats"),
    "keypoints": ({"value": "present", "part": 1}, "known repeats"),
    "assessment": ({"value": ["A", "B"]}, "known repeats"),
    "extraction": ({"value": 1, "part": 1}, "known repeats"),
    "writing": ({"min": 1}, "known"),
    "questions": ({"value": 1}, ""),
}
# Whether a better output gets a higher value.
SIGNS = {"ranking": -1, "pairwise": -1, "best-worst": 1, "rating": 1, "spans": 1, "revision": -1}
TAKERS = [key for key, rules in all_protocols().items() if rules.takes_controls]
REAL = [f"d{n}" for n in range(1, 7)]


def drafts(protocol, kinds=None):
    """A study of six documents, with practice on d7 and a known answer on d8, and one without."""
    campaign = make_campaign(documents=8)
    plain = make_draft(protocol, campaign, "plain", documents=REAL)
    trial = plan_of(plain).trials[0]
    expect, fitting = FITTING.get(protocol, (None, ""))
    shown = {"topic": trial.topic, "systems": [name for name in trial.systems if name]}
    item = shown | ({"expect": expect} if expect else {})
    checks = {"known": [item | {"document": "d8"}], "degraded": 1, "repeats": 1}
    controls = {kind: checks[kind] for kind in (fitting.split() if kinds is None else kinds)}
    controls["practice"] = [item | {"document": "d7", "explanation": "Here is *why*."}]
    documents = [] if "known" in controls else [*REAL, "d7"]
    return make_draft(protocol, campaign, documents=documents, controls=controls), plain


@pytest.mark.slow
@pytest.mark.parametrize("protocol", TAKERS)
def test_the_plan_and_answers_are_those_of_the_study_without_them(protocol, tmp_path):
    draft, plain = drafts(protocol)
    real, bare = real_work(plan_of(draft)), plan_of(plain)
    assert (real.trials, real.seats) == (bare.trials, bare.seats)

    checked, unchecked = simulate_study(draft), simulate_study(plain)
    for table, moved in ((plan_table, ["position"]), (answers_table, ["position", "answered_at"])):
        apart = [*moved, "study"]
        assert table(checked).drop(columns=apart).equals(table(unchecked).drop(columns=apart))
    export_study(checked, tmp_path, tables_only=True)
    first, second = json.loads((tmp_path / "study.json").read_bytes()), describe_study(unchecked)
    assert (first["design"], first["participants"]) == (second["design"], second["participants"])

    kinds = {"practice", *(each.removesuffix("s") for each in draft.controls)}
    with (tmp_path / "checks.csv").open(encoding="utf-8-sig") as file:
        checks = list(csv.DictReader(file))
    assert len(checks) == len(kinds) * len(bare.seats)
    assert {row["kind"] for row in checks} == kinds
    if protocol in FITTING:
        assert {row["passed"] for row in checks if row["kind"] == "practice"} == {"1"}
    methods = (tmp_path / "methods.txt").read_text()
    assert "Judges began with 1 practice item" in methods
    assert ("System names were hidden" in methods) == draft.protocol_spec.compares_systems


@pytest.mark.slow
@pytest.mark.parametrize("protocol", TAKERS)
def test_a_check_has_the_markup_and_the_queries_of_a_real_trial(protocol):
    participant = open_study(drafts(protocol)[0]).participants.first()
    judge = Judge(participant).answer()
    assert "Here is <em>why</em>." in judge.html
    assert not re.search("|".join([*SYSTEMS, r"\bd\d\b"]), judge.html)

    seen = {}
    for position in range(2, participant.total + 1):
        html, assignment = judge.show().html, judge.assignment
        assert not re.search("known|degraded|practice|sys-", html.replace("Unknown", ""), re.I)
        if assignment.block_size > 1:
            assert f"{assignment.block_position} / {assignment.block_size}" in html
        for _system, text in assignment.trial.items:
            html = html.replace(text, "")
        form = judge.filled()
        with CaptureQueriesContext(connection) as queries:
            judge.post(**form)
        # Less what differs between any two trials: ids, numbers and texts.
        tags = frozenset(re.findall("<[^>]+>", re.sub(r"[0-9a-f]{16,}|\d+", "", html)))
        is_last = assignment.block_position == assignment.block_size
        seen[position] = (assignment.trial.role, is_last, tags, len(queries))

    real = [each for each in seen.values() if not each[0]]
    real_tags = frozenset().union(*(tags for _role, _last, tags, _queries in real))
    for role, is_last, tags, queries in seen.values():
        if role and not is_last:
            assert tags <= real_tags
            assert queries in {each[3] for each in real if not each[1]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "kind"),
    [(key, kind) for key, (_, fit) in FITTING.items() for kind in ALL.split() if kind not in fit],
)
def test_a_check_that_makes_no_sense_is_refused(protocol, kind):
    causes = {"known": "fits into no judge", "degraded": "Degraded copies need", "repeats": "epeat"}
    with pytest.raises(InputError, match=causes[kind]):
        plan_of(drafts(protocol, [kind])[0])


@pytest.mark.slow
@pytest.mark.parametrize("protocol", SIGNS)
def test_the_better_end_of_a_scale_is_frozen_with_a_check(protocol):
    scales = plan_of(drafts(protocol)[0]).trials[-1].secret["control"]["scales"]
    assert {scale["sign"] for scale in scales.values()} == {SIGNS[protocol]}


@pytest.mark.parametrize("protocol", sorted(all_protocols().keys() - set(TAKERS)))
def test_a_protocol_may_take_none(protocol):
    with pytest.raises(InputError, match="takes no practice"):
        make_draft(protocol, controls={"repeats": 1})
