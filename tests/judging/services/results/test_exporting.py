import json
import re

import pytest
from django.core.management import CommandError

from judging.protocols import all_protocols
from judging.services.results.exporting import export_study
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import close_study
from judging.services.studies.participants import exclude, replace
from tests.declared_files import assert_as_declared
from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db

STUDY_FILES = {"plan.csv", "answers.csv", "answers.jsonl", "submissions.jsonl"}
STUDY_FILES |= {"scores.csv", "study.json", ".hantei-answers.json"}


def files(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def analyze_export(hantei, export, protocol, *options):
    inputs = ["--scores", export / "scores.csv", "--study", export / "study.json"]
    return hantei("analyze", export / "answers.csv", "--protocol", protocol, *inputs, *options)


def text(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "language", "figure"),
    [("ranking", "en", "ranks-content"), ("relevance", "ja", "f-time-level-a")],
)
def test_analyze_reproduces_an_export_byte_for_byte(hantei, tmp_path, protocol, language, figure):
    campaign = make_campaign(systems=["-attn", "=1+1", "001", "NA"], topics=4)
    campaign.systems.filter(key="NA").update(is_reference=True)
    study = simulate_study(make_draft(protocol, campaign, seed=7))
    export, again = tmp_path / "export", tmp_path / "again"
    hantei("export_study", study, "--language", language, "--out", export)
    analyze_export(hantei, export, protocol, "--language", language, "--out", again)
    exported = files(export)
    assert_as_declared(export)
    assert files(again) == {name: exported[name] for name in exported.keys() - STUDY_FILES}
    assert {"correlations.csv", f"figures/{figure}.pdf"} <= exported.keys()
    assert f'<html lang="{language}">' in text(again / "report.html")


@pytest.mark.slow
def test_the_seed_is_the_studys_unless_one_is_given(hantei, tmp_path):
    export_study(simulate_study(make_draft(seed=7), seed=8), tmp_path, tables_only=True)
    assert "(seed 7)" in text(tmp_path / "methods.txt")
    analyze_export(hantei, tmp_path, "ranking", "--seed", 0, "--tables-only", "--out", tmp_path)
    methods = text(tmp_path / "methods.txt")
    assert methods.startswith("SIMULATED ANSWERS")
    for sentence in ("drawn with seed 7", "simulated with seed 8", "(seed 0)"):
        assert sentence in methods


@pytest.mark.slow
@pytest.mark.parametrize("protocol", all_protocols())
def test_a_study_with_no_answers_says_so(protocol, tmp_path):
    export_study(make_study(protocol), tmp_path)
    page = text(tmp_path / "report.html")
    assert "There are no results yet." in page
    assert "The study is unfinished: 0 of the" in page
    assert "<img" not in page
    assert "interval" not in text(tmp_path / "methods.txt")


@pytest.mark.slow
def test_the_methods_tell_what_really_happened(tmp_path):
    settings = {"anchors": [SYSTEMS[0]], "size": 3, "criteria": ["content"], "sample": 2}
    study = make_study(participants=3, judges_per_item=3, **settings)
    first, dropout, careless = study.participants.all()
    Judge(first).finish()
    Judge(dropout).answer()
    Judge(replace(dropout, "fell ill")).answer()
    Judge(careless).finish()
    exclude(careless, "too fast")
    export_study(study, tmp_path)

    methods, screens = text(tmp_path / "methods.txt"), first.total
    for sentence in (
        "A screen showed 3 outputs.",
        f"Every screen included “{SYSTEMS[0]}”",
        "Does it give the source’s important content",
        f"{screens + 1} rankings by 2 judges",
        "documents (2) were drawn at random",
        f"Only {2 * screens + 1} of the {3 * screens} planned screens were answered.",
        "1 judge was replaced",
        "This removed 2 judges altogether.",
        f"“fell ill” (3) and “too fast” ({3 * screens})",
    ):
        assert sentence in methods
    assert "SIMULATED" not in methods
    assert "The study is still open" in text(tmp_path / "report.html")
    assert "Simulated" not in text(tmp_path / "report.html")
    header = re.sub(r"<[^>]+>|\s", "", text(tmp_path / "report.html"))
    assert f"withoutexcludedjudges{screens + 1}/{3 * screens}" in header
    datasheet = text(tmp_path / "datasheet.md")
    assert f"All the work of {careless.key}: “too fast”." in datasheet
    assert study.frozen["instructions"] in datasheet
    assert "What were they paid?** [To be filled in by the organizer]" in datasheet


@pytest.mark.slow
def test_a_finished_study_has_no_caveat_about_progress(tmp_path):
    study = make_study(criteria=["content"], participants=1)
    Judge(study.participants.get()).finish()
    close_study(study)
    study.refresh_from_db()
    export_study(study, tmp_path)
    page = text(tmp_path / "report.html")
    assert "No answer was excluded." in page
    assert "unfinished" not in page
    assert "still open" not in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda study: '{\n"seed": }', "study.json, row 2: The file is not JSON"),
        (lambda study: "[" * 100_000, "not JSON"),
        (lambda study: [], "does not describe a study"),
        (lambda study: study | {"seed": "1", "participants": [{}]}, "(?s)“seed”.*“participants.t"),
        (lambda study: study | {"protocol": "relevance"}, "This is a relevance study"),
        (lambda study: study | {"participants": []}, "judges that this study does not: “P01”"),
        (lambda study: study | {"design": study["design"] | {"systems": []}}, "systems that this"),
        (lambda study: study | {"simulated": False}, "marked as simulated"),
    ],
)
def test_a_wrong_study_file_is_refused(hantei, tmp_path, change, message):
    export_study(simulate_study(make_draft()), tmp_path, tables_only=True)
    changed = change(json.loads(text(path := tmp_path / "study.json")))
    path.write_text(changed if isinstance(changed, str) else json.dumps(changed))
    with pytest.raises(CommandError, match=message):
        analyze_export(hantei, tmp_path, "ranking", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
