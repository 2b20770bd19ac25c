"""The Cystic Fibrosis collection, from its bare texts to an open Task B."""

import csv
import io
import shutil
import zlib

import pytest

from judging.services.results.analysis import current_analysis
from judging.services.retrieval import pool, stored_grades, stored_run
from judging.services.studies.drafts import draft_study
from judging.services.studies.finding import find_campaign, find_study
from judging.services.studies.plans import plan_of
from tests.grades import adjudicate, work

TOPICS = ["q001", "q003", "q004"]
DEPTH = 40
SIZE = 20


@pytest.mark.django_db
def test_from_the_collection_to_an_open_task_b(real_data, hantei, tmp_path):
    folder = real_data / "cf-collection-en"
    (tmp_path / "cf").mkdir()
    for name in ("campaign.toml", "documents.csv"):
        shutil.copyfile(folder / name, tmp_path / "cf" / name)
    header, *rows = (folder / "topics.csv").read_text("utf-8-sig").splitlines(keepends=True)
    wanted = [row for row in rows if row.split(",")[0] in TOPICS]
    (tmp_path / "cf" / "topics.csv").write_text("".join([header, *wanted]), "utf-8")
    with (folder / "qrels.csv").open(encoding="utf-8-sig") as file:
        listed = {(row["topic"], row["document"]): row["grade"] for row in csv.DictReader(file)}

    def truth(topic, document):
        return listed.get((topic, document), "C")

    def luck(trial):
        return zlib.crc32(f"{trial.topic} {trial.document}".encode()) % 10

    def careful(trial):
        doubt = "on" if luck(trial) == 0 else ""
        return {"grade": truth(trial.topic, trial.document), "unsure": doubt}

    def careless(trial):
        grade = truth(trial.topic, trial.document)
        return {"grade": {"A": "B", "B": "C", "C": "A"}[grade] if luck(trial) == 1 else grade}

    hantei("import_campaign", tmp_path / "cf")
    campaign = find_campaign("cf")
    pool(campaign, depth=DEPTH)
    draft_study(campaign, "assessment", {"protocol": "assessment"})
    hantei("open_study", "cf/assessment")
    assessment = find_study("cf/assessment")
    for participant, script in zip(assessment.participants.all(), (careful, careless), strict=True):
        assert (participant.blocks, participant.total) == (3, 3 * DEPTH)
        work(participant, script)
    hantei("close_study", "cf/assessment")

    assert hantei("grades", "adjudicate", "cf/assessment").out == "cf/adjudication\n"
    hantei("open_study", "cf/adjudication")
    final = find_study("cf/adjudication")
    doubtful = {(t.topic, t.document) for t in plan_of(assessment).trials if luck(t) < 2}
    queued = {(t.topic, t.document) for t in plan_of(final).trials if "votes" in t.context}
    assert queued == doubtful != set()
    assert current_analysis(assessment).results["to_settle"].sum() == len(doubtful)
    adjudicate(final, truth)

    hantei("grades", "save", "cf/adjudication", "--as", "assessed")
    run = stored_run(campaign, "default")
    full = {topic: {key: truth(topic, key) for key in run[topic]} for topic in TOPICS}
    rule = ["--size", SIZE, "--batch", 5, "--share", 0.3]
    printed = hantei("grades", "select", "cf", "--set", "assessed", "--as", "chosen", *rule)
    chosen = stored_grades(campaign, "chosen")
    assert len(list(csv.DictReader(io.StringIO(printed.out)))) == 3 * SIZE
    assert stored_grades(campaign, "assessed") == full
    for topic, grades in chosen.items():
        assert grades.items() <= full[topic].items()
        assert all(grades[key] == "A" for key in run[topic][SIZE:] if key in grades)
        enough = list(full[topic].values()).count("A") >= 6
        assert (list(grades.values()).count("A") >= 6) == enough == (topic not in printed.err)
    assert any(key in chosen[topic] for topic in TOPICS for key in run[topic][SIZE:])

    hantei("grades", "task-b", "cf", "--set", "chosen", "--baselines")
    links = list(csv.DictReader(io.StringIO(hantei("open_study", "cf/task-b").out)))
    task = find_study("cf/task-b")
    assert (task.is_open, len(links)) == (True, 9)
    shown = {(t.topic, t.document, t.secret["grade"], *t.systems) for t in plan_of(task).trials}
    assert shown == {
        (topic, key, grade, system)
        for topic, grades in chosen.items()
        for key, grade in grades.items()
        for system in ("full", "lead", "tf")
    }
