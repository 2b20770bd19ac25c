"""Writing a study's plan, answers, scores and report into a folder."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from judging.models import Study
from judging.services.controls.export import checks_table
from judging.services.controls.records import study_records
from judging.services.describing import describe_study
from judging.services.freezing import require_opened
from judging.services.scoring import study_scores
from judging.services.tables import answers_table, plan_table, submission_records
from metrics.errors import Problem
from metrics.formats.writing import write_csv

if TYPE_CHECKING:
    from metrics.report import Written


def export_study(study: Study, folder: Path, *, tables_only: bool = False) -> "Written":
    """The answers are written first, so that nothing that follows can keep them from the user."""
    from metrics.human import analyze
    from metrics.report import write_report

    require_opened(study)
    folder.mkdir(parents=True, exist_ok=True)
    answers = answers_table(study)
    write_csv(answers, folder / "answers.csv")
    names = list(answers.columns)
    rows = zip(*(answers[name].tolist() for name in names), strict=True)
    _write_json_lines(
        (dict(zip(names, row, strict=True)) for row in rows), folder / "answers.jsonl"
    )
    _write_json_lines(submission_records(study), folder / "submissions.jsonl")
    write_csv(plan_table(study), folder / "plan.csv")
    records = study_records(study)
    if any(record.checks for record in records):
        write_csv(checks_table(study, records), folder / "checks.csv")
    description = json.dumps(describe_study(study, records), ensure_ascii=False, indent=2)
    (folder / "study.json").write_text(description + "\n", encoding="utf-8")
    warnings: list[Problem] = []
    scores = study_scores(study, warnings=warnings)
    write_csv(scores, folder / "scores.csv")

    written = write_report(
        analyze(answers, study.rules.analysis, seed=study.seed),
        folder,
        scores=scores,
        study=json.loads(description),
        tables_only=tables_only,
    )
    return replace(written, notes=[*written.notes, *map(str, warnings)])


def _write_json_lines(records: Iterable[dict[str, Any]], path: Path) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(encode(record) + "\n" for record in records)
