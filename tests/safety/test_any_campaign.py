"""Any campaign, export or backup that comes back in gives a result or a clear error."""

import csv
import io
import json
import zipfile

import pytest

from judging.protocols import all_protocols
from judging.services.importing import import_campaign
from judging.services.results.exporting import export_study
from judging.services.storage.backups.restoring import restore
from judging.services.storage.backups.writing import back_up
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import open_study
from metrics.errors import InputError
from tests.crowd import EVERYTHING
from tests.factories import Judge, make_campaign, make_draft
from tests.safety.mutations import TEXTS, as_toml, chances, encoded, mutated_text, mutated_value
from tests.uploading import zipped
from tests.world import campaign_tables, plainly, undone

pytestmark = pytest.mark.django_db

TABLES = campaign_tables(plainly)
CAMPAIGN = {
    **{"name": "News", "description": "Some", "language": "en", "source_language": "en"},
    **{"encoding": "utf-8", "sentences": "lines", "rate": 0.9, "unit": "character"},
    **{"references": ["human"], "systems": ["s1"], "background": ""},
    "baselines": [
        {"system": "b", "method": "lead", "unit": "sentence", "rate": 0.5, "condition": "short"}
    ],
}
ITEM = {"source": "A text.", "texts": ["Short."], "explanation": "So.", "title": "Title"}
CONTROLS = {
    "practice": [ITEM | {"expect": {"criterion": "tone", "min": 1, "max": 3}}],
    "known": [{"document": "d1", "systems": ["s1"], "expect": [{"value": [1, 2], "output": "A"}]}],
    **{"degraded": 1, "repeats": 1, "pass_mark": 0.5, "min_passed": 0.5, "min_seconds": 1},
}
CRITERIA = ["fluency", {"name": "tone", "question": "Polite?"}]
STUDIES = {
    "ranking": {"criteria": CRITERIA, "size": 3, "anchors": ["human"], "sample": 2},
    "pairwise": {"recruitment": EVERYTHING | {"abandon_minutes": 5, "hourly_rate": 10}},
    "rating": {"criteria": CRITERIA, "scale": 3, "labels": ["a", "b", "c"], "controls": CONTROLS},
    "spans": {"scheme": "mqm", "categories": {"Style": ["Odd"]}, "context": 1},
    "relevance": {"topics": ["t1", "t2"], "systems": ["s1", "s2"], "group_size": 1},
    "writing": {"rate": 0.5, "name": "Summaries", "instructions": "Write.", "seed": 1},
    "extraction": {"rate": 0.5},
    "adjudication": {"study": "none"},
}


def write_campaign(folder, settings, tables=TABLES):
    for name, rows in tables.items():
        (folder / f"{name}.jsonl").write_text(json.dumps(rows))
    lines = (f"{as_toml(name)} = {as_toml(value)}\n" for name, value in settings.items())
    (folder / "campaign.toml").write_bytes(encoded("".join(lines)))


def test_any_tables_and_settings_of_a_campaign(tmp_path, attempts):
    write_campaign(tmp_path, CAMPAIGN)
    with undone():
        import_campaign(tmp_path, "news")
    for chance in chances("campaign", 8):
        name = chance.choice([*TABLES, *[""] * 4])
        spoiled = mutated_value(TABLES[name][:1] if name else CAMPAIGN, chance)
        tables = TABLES | ({name: spoiled + TABLES[name][1:]} if name else {})
        write_campaign(tmp_path, CAMPAIGN if name else spoiled, tables)
        with attempts.at(spoiled), undone():
            import_campaign(tmp_path, "news")
    attempts.check()


def test_any_settings_of_a_study_are_refused_or_open_and_take_an_answer(tmp_path, attempts):
    write_campaign(tmp_path, CAMPAIGN)
    campaign = import_campaign(tmp_path, "news").campaign
    (tmp_path / "later").mkdir()
    for chance in chances("study", 15):
        protocol = chance.choice(sorted(all_protocols()))
        fields = all_protocols()[protocol].settings_form.base_fields
        table = {"protocol": protocol, **STUDIES.get(protocol, {})}
        name = chance.choice(sorted(fields))
        more = {name: table.get(name, fields[name].initial or "")}
        table = table | mutated_value(more, chance) if chance.random() < 0.4 else table
        table = (
            mutated_value(table, chance) if name not in table or chance.random() < 0.5 else table
        )
        key = chance.choice(["new"] * 10 * len(TEXTS) + TEXTS)
        write_campaign(tmp_path / "later", {"studies": {key: table}}, {})
        with attempts.at((key, table)), undone():
            import_campaign(tmp_path / "later", "news")
            study = open_study(campaign.studies.get())
            if not study.recruitment:
                assert Judge(study.participants.first()).answer().outcome == "saved"
    attempts.check()


def with_cells_changed(text, chance):
    header, *rows = csv.reader(io.StringIO(text))
    column, value = chance.randrange(len(header)), chance.choice(TEXTS)
    for row in rows if chance.random() < 0.3 else [chance.choice(rows)]:
        row[column] = value if chance.random() < 0.9 else mutated_text(row[column], chance)
    written = io.StringIO()
    csv.writer(written).writerows([header, *rows])
    return written.getvalue(), (header[column], value)


def test_any_answers_scores_or_description_for_analyze(tmp_path, attempts, hantei):
    for chance in chances("analyze", 3):
        protocol = chance.choice(sorted(all_protocols()))
        folder, spec = tmp_path / protocol, all_protocols()[protocol]
        if not folder.exists():
            extras = {"recruitment": EVERYTHING, "controls": {"repeats": 1}}
            campaign = make_campaign(protocol, systems=["a", "b", "c", "d"])
            draft = make_draft(protocol, campaign, **extras if protocol == "rating" else {})
            export_study(simulate_study(draft), folder, tables_only=True)
        files = {name: folder / name for name in ("answers.csv", "scores.csv", "study.json")}
        scores = ["scores.csv"] if spec.compares_systems else []
        name = chance.choice(["answers.csv", "answers.csv", "study.json", *scores])
        text = files[name].read_text(encoding="utf-8-sig")
        if name == "study.json":
            spoiled = json.dumps(mutated_value(json.loads(text), chance))
            change = set(spoiled.split(", ")) - set(json.dumps(json.loads(text)).split(", "))
        else:
            spoiled, change = with_cells_changed(text, chance)
        files[name] = tmp_path / name
        files[name].write_bytes(encoded(spoiled))
        options = ["--protocol", spec.analysis, "--tables-only", "--out", tmp_path / "out"]
        options += ["--study", files["study.json"]] * (name != "answers.csv")
        options += ["--scores", files["scores.csv"]] * (name == "scores.csv")
        with attempts.at((protocol, name, change)):
            hantei("analyze", files["answers.csv"], *options)
    attempts.check()


@pytest.mark.django_db(transaction=True)
def test_any_manifest_of_a_backup_is_judged_before_the_database_is_touched(tmp_path, attempts):
    make_campaign()
    back_up(path := tmp_path / "backup.zip")
    with zipfile.ZipFile(path) as backup:
        manifest = json.loads(backup.read("manifest.json"))

    def restore_with(changed):
        path.write_bytes(zipped({"manifest.json": json.dumps(changed)}))
        restore(path)

    with pytest.raises(InputError, match="already holds data"):
        restore_with(manifest)
    for part in (
        {"files": None},
        {"files": {"secret-key": 1}},
        {"files": {"secret-key": "\ud800"}},
    ):
        with pytest.raises(InputError, match="damaged"):
            restore_with(manifest | part)
    for chance in chances("manifest", 4):
        name = chance.choice(sorted(manifest))
        part = mutated_value({name: manifest[name]}, chance)
        with attempts.at(part):
            restore_with({key: manifest[key] for key in manifest.keys() - {name}} | part)
    attempts.check()
