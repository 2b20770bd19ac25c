"""What every registered protocol must do."""

import csv
import re

import pytest
from django.core.management import CommandError, load_command_class

from judging.management.base import StudyCommand
from judging.model_judges import is_askable
from judging.models import Answer, Document, Output, Study
from judging.protocols import all_protocols
from judging.protocols.builtin.summaries.shared import Summarizing
from judging.protocols.simulation import SimulatedJudge
from judging.services.results.exporting import export_study
from judging.services.results.tables import answers_table
from judging.services.studies.drafts import clone_study
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of
from tests import routes
from tests.declared_files import assert_as_declared
from tests.factories import (
    SYSTEMS,
    Judge,
    example_of,
    make_campaign,
    make_draft,
    make_organizer,
    make_study,
)
from tests.forms import Tab
from tests.upgrade.surface import own_commands

pytestmark = [pytest.mark.django_db, pytest.mark.parametrize("protocol", all_protocols())]


def first_judge(study):
    return Judge(study.participants.first())


def answers_of(judge):
    return Answer.objects.filter(assignment__participant=judge.participant).count()


def shown_word(study):
    return "Version" if study.protocol_spec.compares_systems else "Story"


def test_the_stored_plan_is_the_one_that_the_draft_showed(protocol):
    draft = make_draft(protocol)
    planned = plan_of(draft)
    study = open_study(draft)
    assert plan_of(study) == planned
    audit = study.protocol_spec.allocation.audit(planned)
    assert audit
    assert [check.name for check in audit if check.required and not check.holds] == []


def test_the_seed_alone_decides_the_plan(protocol):
    study = make_study(protocol)
    twin = open_study(clone_study(study, "twin"))
    other = make_study(protocol, study.campaign, "other", seed=2)
    assert twin.fingerprint == study.fingerprint != other.fingerprint


def test_nothing_done_to_the_corpus_reaches_an_open_study(protocol):
    study = make_study(protocol)
    Output.objects.update(text="Rewritten.")
    Document.objects.all().delete()
    judge = first_judge(study).show()
    assert shown_word(study) in judge.html
    assert "Rewritten" not in judge.html
    assert judge.finish().participant.assignments.filter(answers=None).count() == 0


def test_an_invalid_answer_is_refused_and_can_be_corrected(protocol):
    judge = first_judge(make_study(protocol)).show()
    valid = judge.filled()
    judge.post(**{name: judge.fields.get(name, "nonsense") for name in valid})
    assert (judge.outcome, answers_of(judge)) == ("invalid", 0)
    assert judge.answer().outcome == "saved"


def test_a_repeated_answer_is_stored_once(protocol):
    judge = first_judge(make_study(protocol)).show()
    form = judge.filled()
    assert [judge.post(**form).outcome for _ in range(3)] == ["saved"] * 3
    assert answers_of(judge) == 1


def test_no_page_reveals_a_system_a_grade_or_a_key(protocol):
    study = make_study(protocol, key="secret-study", name="Secret name")
    judge = first_judge(study)
    seen = [judge.client.get(judge.url).text, judge.post(step="begin").html]
    for _ in range(judge.participant.total):
        seen += [judge.client.post(judge.url, {"step": "show"}).text, judge.show().html]
        seen += [judge.answer().html, judge.client.get(judge.url).text]
    pages = "\n".join(seen)
    assert shown_word(study) in pages
    words = {"secret", "grade"} - set(getattr(example_of(protocol), "SAYS", ()))
    assert not re.search("|".join([*SYSTEMS, *words, r"\b[dt]\d\b"]), pages, re.I)


def test_markup_in_any_text_stays_text(protocol):
    markup = "<script>alert(1)</script>"
    campaign = make_campaign()
    Output.objects.update(text=markup)
    Document.objects.update(text=markup, title=markup)
    campaign.topics.update(title=markup, description=markup)
    judge = first_judge(make_study(protocol, campaign, instructions=markup))
    page = judge.client.post(judge.url, {"step": "show"}).text
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page


def test_a_judge_can_work_without_javascript(protocol):
    study = make_study(protocol)
    judge = first_judge(study)
    judge.html = judge.client.post(judge.url, {"step": "show"}).text
    assert judge.client.post(judge.url, judge.filled()).status_code == 200
    row = answers_table(study).iloc[0]
    assert (row.time_source, row.seconds) == ("server", row.server_seconds)


@pytest.mark.slow
def test_the_export_has_every_planned_output_answered(protocol, tmp_path):
    study = make_study(protocol)
    for participant in study.participants.all():
        Judge(participant).finish()
    export_study(study, tmp_path, tables_only=True)

    def rows(name):
        with (tmp_path / name).open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    if study.protocol_spec.__module__.startswith("judging.protocols.builtin"):
        assert_as_declared(tmp_path)
    plan = rows("plan.csv")
    answered = {tuple(row[column] for column in plan[0]) for row in rows("answers.csv")}
    assert answered == {tuple(row.values()) for row in plan}
    assert rows("results.csv")
    if study.protocol_spec.compares_systems:
        assert {row["system"] for row in rows("results.csv")} == set(SYSTEMS)


@pytest.mark.slow
def test_analyze_gives_the_exports_own_results(protocol, hantei, tmp_path):
    campaign = make_campaign(systems=["-attn", "=1+1", "001", "NA"], topics=4)
    study = simulate_study(make_draft(protocol, campaign))
    export = tmp_path / "export"
    export_study(study, export, tables_only=True)
    options = ["--protocol", study.protocol_spec.analysis, "--tables-only"]
    for form in ("csv", "jsonl"):
        hantei("analyze", export / f"answers.{form}", *options, "--out", tmp_path / form)
        for name in ("results.csv", "comparisons.csv", "agreement.csv"):
            assert (tmp_path / form / name).read_bytes() == (export / name).read_bytes()


@pytest.mark.parametrize("documents", [6, 40])
def test_an_answer_costs_the_same_queries_in_any_study(
    protocol, documents, django_assert_num_queries
):
    judge = first_judge(make_study(protocol, make_campaign(documents=documents), sample=documents))
    form = judge.show().filled()
    with django_assert_num_queries(8):
        judge.post(**form)


def test_every_answer_lies_within_the_declared_criteria(protocol):
    draft = make_draft(protocol)
    spec, plan = draft.protocol_spec, plan_of(draft)
    for seat, visit, trial in plan.showings():
        declared = {each.name: each for each in spec.criteria_on(trial, plan.settings)}
        judge = SimulatedJudge(str(seat), visit.trial)
        posted = spec.simulate(judge, trial, trial.arranged(visit.order), plan.settings)
        form = spec.form(posted, plan.settings, trial, visit.order)
        assert form.is_valid()
        values = spec.values(plan.settings, trial, visit.order, form.payload())
        assert set(values) == {
            (output, name, part + 1)
            for output in visit.order
            for name, each in declared.items()
            for part in range(len(each.parts) or 1)
        }
        for cell, value in values.items():
            assert value in (declared[cell.criterion].values() or [value])


def open_pages(client, study):
    """Opens every page about the study, and gives the names of those that showed something."""
    judge = study.participants.first()
    values = {"pk": study.pk, "judge": judge.pk if judge else 0, "kind": "practice"}
    shown = set()
    for name, pattern in routes.patterns().items():
        if "/study/<" in pattern or name == "preview":
            address = routes.filled(pattern, dict.fromkeys(routes.parameters(pattern), 1) | values)
            status = client.get(address).status_code
            assert status in (200, 302, 404), name
            if status == 200:
                shown.add(name.removeprefix("study_"))
    return shown


@pytest.mark.slow
def test_every_page_opens_and_every_command_runs(protocol, client, hantei, tmp_path):
    draft = make_draft(protocol, key="study")
    campaign, spec, ran = draft.campaign, draft.protocol_spec, set()
    client.force_login(make_organizer("mine", campaign))

    def run(command, *arguments, applies=True):
        ran.add(command)
        if applies:
            return hantei(command, "news/study", *arguments)
        with pytest.raises(CommandError):
            return hantei(command, "news/study", *arguments)

    new_study = routes.patterns()["campaign_new_study"]
    form = Tab(client, routes.filled(new_study, {"pk": campaign.pk, "protocol": protocol}))
    assert form.page.status_code == 200
    assert open_pages(client, draft) >= {"design", "plan", "edit", "open", "preview", "recruitment"}
    run("power", applies=bool(spec.power_design))
    run("simulate")
    assert "/judge/" in run("open_study").out
    study = Study.objects.get(pk=draft.pk)
    for participant in study.participants.all():
        Judge(participant).finish()
    assert open_pages(client, study) >= {"change", "design", "links", "answers", "results", "judge"}
    run("correct_instructions")
    run("model_judge", "--model", "m", "--dry-run", applies=is_askable(spec))
    run("close_study")
    run("payments")
    run("rescore_study")
    run("export_study", "--out", tmp_path / "export", "--tables-only")
    run("make_outputs", applies=isinstance(spec, Summarizing))
    run("extend_study", "--documents", 1, applies=False)
    # A person's answers stand in for those that a model gave elsewhere.
    judge, answers = study.participants.first().key, tmp_path / "export" / "answers.csv"
    run("import_model_answers", answers, "--model", judge, applies=is_askable(spec))
    run("exclude", judge, "--reason", "A test.")
    run("replace", judge, "--reason", "A test.")
    run("erase", judge, "--yes")
    commands = {name: load_command_class(app, name) for name, app in own_commands().items()}
    assert ran >= {name for name, each in commands.items() if isinstance(each, StudyCommand)}

    hantei("export_campaign", "news", "--out", tmp_path / "campaign")
    hantei("import_campaign", tmp_path / "campaign", "--key", "again")
    assert Study.objects.get(campaign__key="again", key="study").settings == study.settings
