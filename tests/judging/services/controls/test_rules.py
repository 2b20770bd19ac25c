import csv

import pytest

from judging.services.controls.records import records_of
from judging.services.results.exporting import export_study
from judging.services.studies import participants
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import close_study
from tests.declared_files import assert_as_declared
from tests.factories import Judge, make_campaign, make_draft

pytestmark = pytest.mark.django_db

KNOWN = [{"source": "S.", "texts": ["Noise."], "expect": {"max": 2}}]
CAREFUL = {"": 4, "known": 1, "degraded": 3, "repeat": 5}


def work(participant, seconds=9, **values):
    """Gives one value to the real trials, and one to each kind of check."""
    judge, values = Judge(participant), CAREFUL | {"": values.pop("real", 4)} | values
    for _ in range(participant.total):
        role = judge.show().assignment.trial.role
        judge.answer(**{"rating-0-A": values[role], "seconds": seconds})
    participant.refresh_from_db()
    return judge


def revise(judge, role, value):
    position = judge.participant.assignments.get(trial__role=role).position
    assert judge.show(position).answer(**{"rating-0-A": value}).outcome == "saved"


def reasons(study):
    return [row.reason for row in participants.current_exclusions(study).values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("values", "tally"),
    [
        ({}, (4, 4)),
        ({"known": 3}, (3, 4)),
        ({"repeat": 2}, (3, 4)),
        ({"degraded": 4}, (2, 4)),
        # Nothing can be worse than 1, but to say 1 of everything is no escape.
        ({"real": 1, "degraded": 1, "repeat": 1}, (2, 4)),
    ],
)
def test_checks_are_marked(rating_study, values, tally):
    study = rating_study(known=KNOWN, degraded=2, repeats=1)
    judge = work(study.participants.first(), **values)
    assert records_of(study, [judge.participant])[0].hidden == tally
    assert reasons(study) == []


def test_a_copy_of_an_output_at_the_foot_of_the_scale_is_not_marked(rating_study):
    study = rating_study(degraded=1, min_passed=1)
    judge = work(study.participants.first(), real=1, degraded=1)
    assert (records_of(study, [judge.participant])[0].hidden, reasons(study)) == ((0, 0), [])


def test_the_rules_follow_revisions_and_yield_to_the_organizer(rating_study):
    study = rating_study(known=KNOWN, min_passed=1)
    judge = work(study.participants.first(), known=5)
    assert reasons(study) == ["Too few hidden checks passed"]
    assert "You have finished" in judge.html
    revise(judge, "known", 4)
    revise(judge, "known", 1)
    assert reasons(study) == []
    revise(judge, "known", 5)
    participants.readmit(judge.participant, "The item was unclear.")
    revise(judge, "known", 4)
    assert reasons(study) == []
    log = [(each.action, each.is_automatic) for each in study.events.all()[1:]]
    assert log == [
        ("excluded", True),
        ("readmitted", True),
        ("excluded", True),
        ("readmitted", False),
    ]


def test_a_dismissed_judge_fails_until_the_exclusion_is_undone(rating_study):
    study = rating_study(min_seconds=3, dismiss=True)
    slow, fast, _other = study.participants.all()
    work(slow, seconds=3)
    assert "The study ends here" in work(fast, seconds=2.9).html
    assert (slow.outcome, fast.outcome, reasons(study)) == ("", "failed", ["Median time too short"])
    participants.readmit(fast, "A fast reader.")
    fast.refresh_from_db()
    assert (fast.outcome, reasons(study)) == ("", [])


@pytest.mark.slow
def test_a_dry_run_applies_the_rules():
    settings = {"participants": 20, "judges_per_item": 10}
    controls = {"degraded": 4, "repeats": 2, "min_passed": 0.8}
    draft = make_draft("rating", make_campaign(documents=6), **settings, controls=controls)
    run = simulate_study(draft)
    records = records_of(run, list(run.participants.all()))
    short = {r.participant.pk for r in records if r.hidden.passed < 0.8 * r.hidden.marked}
    assert 0 < len(short) < 10
    assert {judge for judge, _block in participants.current_exclusions(run)} == short


@pytest.mark.slow
def test_the_export_tells_of_checks_and_gives_both_results(rating_study, hantei, tmp_path):
    study = rating_study(known=KNOWN, repeats=1, min_passed=1)
    first, second, careless = study.participants.all()
    Judge(first).answer(**{"rating-0-A": 1})
    work(participants.replace(first, "Fell ill"))
    work(second)
    work(careless, real=1, known=5, repeat=1)
    out, again = tmp_path / "export", tmp_path / "again"
    export_study(close_study(study), out, tables_only=True)
    assert_as_declared(out)

    def column(name, key):
        with (out / name).open(encoding="utf-8-sig") as file:
            return [row[key] for row in csv.DictReader(file) if row.get("kind", "known") == "known"]

    assert column("checks.csv", "passed") == ["", "1", "0", "1"]
    assert column("checks.csv", "excluded") == ["1", "0", "1", "0"]
    assert column("checks.csv", "expected")[2] == "readability[A] <= 2"
    assert column("checks.csv", "given")[2] == "readability[A] = 5"
    assert list(map(float, column("results.csv", "mean"))) == pytest.approx([4, 4])
    # (4 + 4 + 1) / 3, without the dropout's one answer.
    assert list(map(float, column("results_with_excluded.csv", "mean"))) == pytest.approx([3, 3])
    for sentence in (
        "1 item with a known answer and 1 repeated screen",
        "Judges passed 5 of the 6 checks",
        "a judge had to pass at least 100% of the checks",
        "The rules excluded 1 judge.",
        "Putting the excluded answers back does not change the finding.",
    ):
        assert sentence in (out / "methods.txt").read_text()
    assert "Of 3 repeated screens, 3 got an answer within 25%" in (out / "datasheet.md").read_text()

    options = ["--study", out / "study.json", "--tables-only", "--out", again]
    hantei("analyze", out / "answers.csv", "--protocol", "rating", *options)
    for name in ("results_with_excluded.csv", "comparisons_with_excluded.csv", "methods.txt"):
        assert (again / name).read_bytes() == (out / name).read_bytes()
