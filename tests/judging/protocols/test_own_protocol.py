"""The manual's example of a protocol, exactly as it is printed now and in each release."""

import csv
import re
import sys
from pathlib import Path

import pytest

from judging import protocols
from judging.models import Output
from judging.services.controls.records import study_records
from judging.services.studies.freezing import close_study
from judging.services.studies.power import planned
from tests.factories import Judge, make_campaign, make_draft, make_study
from tests.judging.protocols import test_contract as contract

ROOT = Path(__file__).parents[3]
PAGES = [
    ROOT / "docs/recipes/own-protocol.md",
    *sorted(ROOT.glob("tests/upgrade/*/own-protocol.md")),
]

pytestmark = pytest.mark.django_db


@pytest.fixture(params=PAGES, ids=lambda page: page.parent.name)
def faithful(request, tmp_path, monkeypatch, settings):
    page = request.param.read_text(encoding="utf-8")
    files = re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", page, re.S)
    for name, content in files:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path / "templates"]}]
    folders = [*protocols.__path__, str(tmp_path / "judging" / "protocols")]
    monkeypatch.setattr(protocols, "__path__", folders)
    protocols.all_protocols.cache_clear()
    yield "faithful"
    sys.modules.pop("judging.protocols.faithful", None)
    protocols.all_protocols.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize(
    "promise",
    [
        contract.test_the_stored_plan_is_the_one_that_the_draft_showed,
        contract.test_an_invalid_answer_is_refused_and_can_be_corrected,
        contract.test_no_page_reveals_a_system_a_grade_or_a_key,
        contract.test_markup_in_any_text_stays_text,
        contract.test_every_answer_lies_within_the_declared_criteria,
    ],
)
def test_it_keeps_the_contract(faithful, promise):
    promise(faithful)


@pytest.mark.slow
def test_it_is_exported_and_analyzed(faithful, tmp_path):
    contract.test_the_export_has_every_planned_output_answered(faithful, tmp_path / "out")


@pytest.mark.slow
def test_every_page_opens_and_every_command_runs(faithful, client, hantei, tmp_path):
    contract.test_every_page_opens_and_every_command_runs(faithful, client, hantei, tmp_path)


def test_its_power_is_that_of_a_rating_with_the_same_answers(faithful):
    draft = make_draft(faithful)
    is_declared = draft.protocol_spec.criteria(draft.settings)
    answers = {"type": "yes-no"} if is_declared else {"scale": 2}
    rating = make_draft("rating", draft.campaign, criteria=[{"name": "quality", **answers}])
    assert planned(draft) == planned(rating)


@pytest.mark.parametrize("faithful", PAGES[:1], indirect=True)
def test_its_page_shows_the_texts_as_the_methods_say(faithful, client):
    campaign = make_campaign()
    campaign.documents.update(
        text="A **source**.", sentence_spans=[[0, 13]], fields={"domain": "weather"}
    )
    Output.objects.update(text="An **output**.", sentence_spans=[[0, 14]])
    study = make_study(faithful, campaign, format="markdown", show_fields=["domain"])
    link = f"/judge/{study.participants.first().token}/"
    page = client.post(link, {"step": "begin"}, follow=True).text
    for shown in ("<strong>source</strong>", "<strong>output</strong>", "weather"):
        assert shown in page


@pytest.mark.slow
def test_it_has_practice_and_checks(faithful, client, hantei, tmp_path, monkeypatch):
    # Whatever a simulated judge would say has no bearing on the marks.
    monkeypatch.setattr(protocols.get_protocol(faithful), "simulate", None, raising=False)
    item = {"source": "It rained.", "texts": ["The sun shone."], "expect": {"value": "no"}}
    controls = {"practice": [item | {"explanation": "It did not."}], "known": [item]}
    controls |= {"degraded": 1, "repeats": 1}
    study = make_study(faithful, make_campaign(documents=6), participants=2, controls=controls)
    for participant, is_careful in zip(study.participants.all(), (True, False), strict=True):
        judge = Judge(participant)
        for position in range(1, participant.total + 1):
            role = judge.show(str(position)).assignment.trial.role
            says_yes = role in ("", "repeat") if is_careful else role != "repeat"
            assert judge.answer(faithful=str(int(says_yes))).outcome == "saved"
    kinds = ("practice", "known", "degraded", "repeat")
    marks = [{c.trial.role: c.mark.passed for c in each.checks} for each in study_records(study)]
    assert marks == [dict.fromkeys(kinds, True), dict.fromkeys(kinds, False)]

    client.force_login(contract.make_organizer("mine", study.campaign))
    assert contract.open_pages(client, close_study(study)) >= {"controls", "judge_checks"}
    draft = make_draft(faithful, study.campaign, "draft", participants=2, controls=controls)
    assert contract.open_pages(client, draft) >= {"controls", "control_item", "control_new"}
    hantei("export_study", "news/faithful", "--out", tmp_path / "out")
    assert (tmp_path / "out" / "report.html").exists()
    with (tmp_path / "out" / "results.csv").open(encoding="utf-8-sig") as file:
        found = {(row["criterion_type"], float(row["mean"])) for row in csv.DictReader(file)}
    # The released example declares no criteria, so its answers are ratings of 0 or 1.
    assert found in ({("yes-no", 100)}, {("scale", 1)})
