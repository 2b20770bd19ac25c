"""Ratings whose criteria have types of their own."""

import csv
import io
import json

import pytest

from judging.admin.pages import admin_url
from judging.controls.marking import mark
from judging.models import Answer
from judging.protocols.cells import Cell
from judging.protocols.criteria_field import CriteriaField
from judging.services.results.tables import answers_table
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.browser.rubric import RUBRIC
from tests.declared_files import assert_as_declared
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_organizer, make_study

pytestmark = pytest.mark.django_db

ANSWER = {
    "rating-0-A": "n/a",
    "rating-1-A": "0",
    "rating-3-A": ["Hard to read", "Wrong facts"],
    "rating-4-A": "0",
    "rating-5-A": "=1+1\r\n<b>",
}


def own(**table):
    return {"name": "x", "question": "So?", **table}


def test_every_type_reaches_the_table_and_comes_back():
    study = make_study("rating", criteria=RUBRIC)
    judge = Judge(study.participants.first()).show()
    for wrong in (
        {"rating-0-A": "8"},
        {"rating-1-A": "n/a"},
        {"rating-2-A": "Odd"},
        {"rating-3-A": []},
        {"rating-3-A": ["(none)", "Too long"]},
        {"rating-4-A": ""},
        {"rating-5-A": " "},
        {"rating-5-A": "x" * 2001},
    ):
        assert judge.answer(**ANSWER | wrong).outcome == "invalid", wrong
    assert not Answer.objects.exists()
    judge.answer(**ANSWER)
    table = answers_table(study).set_index("criterion")
    assert table["value"].to_dict() == {
        "helpfulness": "n/a",
        "Harm": 0,
        "Tone": None,
        "Faults": "Wrong facts|Hard to read",
        "Effort": 0,
        "Why": "=1+1\n<b>",
    }
    columns = ["scale_max", "criterion_type", "criterion_better", "criterion_choices"]
    assert table.loc[["Harm", "Tone"], columns].to_numpy().tolist() == [
        [1, "yes-no", "lower", ""],
        [None, "choice", "neither", "Formal|Casual|Rude"],
    ]
    page = judge.show(1).html
    assert (page.count(" checked"), "=1+1\n&lt;b&gt;</textarea>" in page) == (4, True)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (own(type="yesno"), "x: “yesno” is not one of the choices. Did you mean “yes-no”"),
        (own(typ="text"), "Did you mean “type”"),
        (own(choices=["a", "b"]), "“choices” goes only with these types: choice, choices"),
        (own(type="text", not_applicable=True), "“not_applicable” goes only with"),
        (own(type="choice"), "List 2 to 12 choices"),
        (own(type="choice", choices=["a", "A"]), "“A” is listed twice"),
        (own(type="choices", choices=["a", "b|c"]), "“b|c” cannot be a choice"),
        (own(type="choice", choices=["a", "N/A"]), "“N/A” cannot be a choice"),
        (own(scale=11), "from 2 to 10"),
        (own(scale=7, labels=["a", "b", "c"]), "each point or for each end, not 3"),
        (own(type="yes-no", better="lower"), "“lower” is not one of the choices"),
        (own(type="yes-no", labels=["a"]), "Give two labels"),
        (own(optional="yes"), "true or false"),
        ({"question": "So?"}, "needs a name"),
    ],
)
def test_a_criterion_that_cannot_work_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        make_draft("rating", criteria=[table])


def test_a_rubric_survives_the_form():
    field = CriteriaField(typed=True)
    criteria = field.clean([*RUBRIC, "content", own(scale="slider", optional=False)])
    assert criteria[-1] == own(type="slider")
    assert field.clean(field.widget.format_value(criteria)) == criteria


def test_each_criterion_has_its_own_scale_labels_and_instructions():
    criteria = ["fluency", own(type="scale", labels=list("abc")), RUBRIC[4]]
    study = make_study("rating", criteria=criteria, scale=7, labels=["Bad", "Good"])
    declared = study.protocol_spec.criteria(study.frozen["settings"])
    assert [(each.high, each.labels) for each in declared] == [
        (7, ("Bad", "Good")),
        (3, ("a", "b", "c")),
        (100, ("Not at all", "Very much")),
    ]
    assert (
        "need? Ratings run from 0 to 100, and **lower is better**" in study.frozen["instructions"]
    )


def test_checks_mark_every_type_but_text():
    expect = [
        {"criterion": "helpfulness", "value": "Does not apply"},
        {"criterion": "Harm", "value": "no"},
        {"criterion": "Faults", "value": "too long"},
        {"criterion": "Effort", "value": "n/a"},
    ]
    known = {"document": "d1", "systems": [SYSTEMS[0]], "expect": expect}
    draft = make_draft("rating", criteria=RUBRIC, controls={"known": [known], "repeats": 1})
    trials = {trial.role: trial for trial in plan_of(draft).trials}
    right = {"helpfulness": "n/a", "Harm": 0, "Faults": "Wrong facts|Too long", "Effort": "n/a"}

    def cells(**changes):
        return {Cell(0, name, 1): value for name, value in (right | changes).items()}

    assert mark(trials["known"], cells()).passed
    for wrong in ({"helpfulness": 4}, {"Harm": 1}, {"Faults": "Wrong facts"}, {"Effort": 0}):
        assert not mark(trials["known"], cells(**wrong)).passed
    again = mark(trials["repeat"], cells(Tone=None, Faults="Too long"), cells(Tone="Rude"))
    assert again.passed
    assert [point.cell.criterion for point in again.points if not point.holds] == ["Faults"]
    known["expect"] = [{"criterion": "Why", "value": "so"}]
    with pytest.raises(InputError, match="no criterion “Why”"):
        plan_of(
            make_draft("rating", draft.campaign, "b", criteria=RUBRIC, controls={"known": [known]})
        )


@pytest.mark.slow
def test_a_dry_run_is_exported_and_its_answers_alone_give_the_same_results(
    hantei, client, tmp_path
):
    practice = {"document": "d1", "systems": [SYSTEMS[0]], "explanation": "So."}
    practice["expect"] = [{"criterion": "Faults", "value": "None of these"}]
    controls = {"practice": [practice], "repeats": 1, "degraded": 1}
    campaign = make_campaign(documents=6)
    draft = make_draft("rating", campaign, criteria=RUBRIC, judges_per_item=2, controls=controls)
    hantei("simulate", str(draft))
    study, out, alone = campaign.studies.get(simulated=True), tmp_path / "out", tmp_path / "alone"
    hantei("export_study", str(study), "--out", out, "--tables-only")
    assert_as_declared(out)
    hantei("analyze", out / "answers.csv", "--protocol", "rating", "--out", alone, "--tables-only")
    for name in ("results", "comparisons", "agreement", "texts", "unanswered"):
        assert (out / f"{name}.csv").read_bytes() == (alone / f"{name}.csv").read_bytes()
    described = json.loads((out / "study.json").read_text())["criteria"]
    assert [each["better"] for each in described[:3]] == ["higher", "lower", "neither"]
    assert "“Effort” on a slider from 0 (best) to 100 (worst)" in (out / "methods.txt").read_text()
    client.force_login(make_organizer("organizer", campaign))
    pages = {
        name: client.get(admin_url(f"study_{name}", study.pk)).text
        for name in ("results", "answers")
    }
    assert "percent, lower is better" in pages["results"]
    assert all("(simulated text" in page for page in pages.values())


def test_power_is_forecast_for_any_criterion_with_a_result(hantei):
    draft = make_draft("rating", make_campaign(documents=10), criteria=RUBRIC)

    def forecast(*options):
        row = next(csv.DictReader(io.StringIO(hantei("power", str(draft), *options).out)))
        return row["criterion"], row["measure"], float(row["difference"])

    assert forecast() == ("helpfulness", "mean", 6 / 8)
    assert forecast("--criterion", "Harm") == ("Harm", "share", 15)
    assert forecast("--criterion", "Effort") == ("Effort", "mean", 100 / 8)
    hantei("simulate", str(draft))
    assert forecast("--criterion", "Faults", "--pilot", "rating-simulated")[1] == "share"
