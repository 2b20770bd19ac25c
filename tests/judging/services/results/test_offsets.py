"""Exported offsets select the marked words in the text as its owner has it."""

import csv
import json

import pytest

from judging.models import Campaign
from judging.services.campaigns.files import export_campaign
from judging.services.importing import import_campaign
from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import simulate_study
from tests.factories import Judge, make_study

pytestmark = pytest.mark.django_db

SOURCE = "Eine Zeile.\r\n\r\nDas Ziel\r\nkommt zuletzt."
OUTPUT = "First line\r\nsecond line\rthe target\r\nis last"


def write(path, row):
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.write(json.dumps(row) + "\r\n")
        else:
            csv.writer(file).writerows([row, row.values()])


def load(folder, suffix=".jsonl", source=SOURCE, output=OUTPUT, **options):
    folder.mkdir(exist_ok=True)
    write(folder / f"documents{suffix}", {"document": "d", "text": source})
    write(folder / f"outputs{suffix}", {"system": "s", "document": "d", "text": output})
    import_campaign(folder, "c", settings={"language": "en", "source_language": "de"}, **options)
    return Campaign.objects.get(key="c")


def marked(campaign, key="esa"):
    """A judge marks "target", and "line" with the next line's first word."""
    study = make_study("spans", campaign, key, participants=1)
    places = [(6, 17, "line\nsecond"), (27, 33, "target")]
    marks = [{"start": a, "end": b, "severity": "minor", "text": text} for a, b, text in places]
    assert (
        Judge(study.participants.get()).answer(score=9, marks=json.dumps(marks)).outcome == "saved"
    )
    return study


def spans(study):
    [cell] = answers_table(study)["spans"]
    return [(each["start"], each["end"], each["text"]) for each in json.loads(cell)]


IN_OUTPUT = [(6, 18, "line\r\nsecond"), (28, 34, "target")]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_error_spans(tmp_path, suffix):
    assert all(OUTPUT[start:end] == words for start, end, words in IN_OUTPUT)
    assert spans(marked(load(tmp_path, suffix))) == IN_OUTPUT


@pytest.mark.slow
def test_the_export_has_the_same_offsets_and_texts(hantei, tmp_path):
    study, out = marked(load(tmp_path / "in")), tmp_path / "out"
    hantei("export_study", study, "--texts", "--tables-only", "--out", out)
    with (out / "answers_with_texts.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["source_text"], row["output_text"]) == (SOURCE, OUTPUT)
    assert [OUTPUT[each["start"] : each["end"]] for each in json.loads(row["spans"])] == [
        "line\r\nsecond",
        "target",
    ]


def test_the_marked_parts_of_a_source(tmp_path):
    study = make_study("writing", load(tmp_path), kind="parts", rate=1, participants=1)
    Judge(study.participants.get()).answer(parts="[[17, 21], [28, 35]]")
    assert answers_table(study)["parts"].tolist() == ["19:23|31:38"]
    assert (SOURCE[19:23], SOURCE[31:38]) == ("Ziel", "zuletzt")


def test_a_study_keeps_the_line_ends_that_it_opened_with(tmp_path):
    plain = OUTPUT.replace("\r\n", "\n").replace("\r", "\n")
    before = marked(load(tmp_path, output=plain), "before")
    # No text changes, so this needs no update.
    after = marked(load(tmp_path), "after")
    load(tmp_path, output=plain)
    assert spans(before) == [(6, 17, "line\nsecond"), (27, 33, "target")]
    assert spans(after) == IN_OUTPUT
    assert before.fingerprint == after.fingerprint
    assert simulate_study(after).documents.get().line_ends == after.documents.get().line_ends


def test_an_exported_campaign_has_them_too(tmp_path):
    export_campaign(load(tmp_path / "in"), tmp_path / "out")
    import_campaign(tmp_path / "out", "again")
    assert spans(marked(Campaign.objects.get(key="again"))) == IN_OUTPUT


def test_labelled_sentences(tmp_path):
    output = "It begins.\r\n\r\nIt goes on.\r\nIt ends."
    study = make_study("sentences", load(tmp_path, output=output), participants=1)
    Judge(study.participants.get()).finish()
    places = answers_table(study)[["start", "end"]].drop_duplicates().to_numpy().tolist()
    assert [output[start:end] for start, end in places] == ["It begins.", "It goes on.", "It ends."]
