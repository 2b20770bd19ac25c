"""Any file gives a result or a clear error. These readers need no database."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from metrics.automatic.names import available_metrics
from metrics.correlation import read_scores
from metrics.formats import trec
from metrics.formats.archives import unpack
from metrics.formats.lines import read_lines
from metrics.formats.tables import read_table
from metrics.human import analyze, read_answers
from tests.safety.mutations import (
    TEXTS,
    chances,
    encoded,
    mutated_bytes,
    mutated_text,
    mutated_value,
)
from tests.uploading import DOCUMENTS, workbook, zipped

PEARMUT = Path(__file__).parents[1] / "metrics/formats/answers/files/pearmut-1.1.6.jsonl"
SPAN = '"[{""start_i"": 0, ""end_i"": 3, ""severity"": ""major"", ""error_type"": null}]"'
LITERAL = "\"[{'start_i': 'missing', 'end_i': 'missing', 'severity': 'minor'}]\""
ESA = f"""u,a,1,TGT,eng,jpn,50,doc,False,{SPAN},10,20
u,b,1,TGT,eng,jpn,70,doc,False,{LITERAL},20,30
v,a,1,TGT,eng,jpn,60,doc,False,[],10,25
v,b,1,BAD,eng,jpn,10,doc,False,[],25,40
"""
APPRAISE = """<results><ranking-result id="task">
<ranking-item user="p" src-id="7" duration="00:01:07.5">
<translation system="a b" rank="1"/><translation system="c" rank="2"/></ranking-item>
<ranking-item user="q" src-id="7" duration="00:00:09">
<translation system="a" rank="3"/><translation system="c" rank="2"/></ranking-item>
</ranking-result></results>"""
WMT = """srclang,trglang,srcIndex,judgeID,system1Id,system1rank,system2Id,system2rank,rankingID
de,en,1,j,a,1,b,3,9
de,en,1,j,a,1,c+d,3,9
de,en,2,k,a,2,b,1,10
"""
SCORES = "system,document,metric,value,higher_is_better\na,d1,m,0.5,true\nb,d1,m,0.7,true\n"
BOOK = workbook({"documents": [["document", "text", "n"], ["d1", "One.", 1.5], [2, "Two.", True]]})


def table(path):
    cells = read_table(path, required=["document", "text"]).frame.to_numpy().flat
    assert all(cell.encode() is not None for cell in cells)


def answers(protocol, format):
    return lambda path: analyze(read_answers(path, protocol, format), protocol)


def text(sample):
    return sample, lambda chance: mutated_text(sample, chance)


def json_lines(rows):
    def written(rows):
        return "\n".join(map(json.dumps, rows))

    return written(rows), lambda chance: written(mutated_value(rows, chance))


def damaged(sample):
    return sample, lambda chance: mutated_bytes(sample, chance)


def with_a_part_changed(chance):
    with zipfile.ZipFile(io.BytesIO(BOOK)) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    name = chance.choice([name for name in parts if name.startswith("xl/") and "theme" not in name])
    return zipped(parts | {name: encoded(mutated_text(parts[name].decode(), chance))})


def with_odd_names(chance):
    names = ["/".join(chance.choices(TEXTS, k=chance.randint(1, 3))) for _ in range(2)]
    return zipped({name.replace("\ud800", "").lstrip("\0") or "a": "x" for name in names})


def unpacked(path):
    folder = path.parent / "deep" / str(len(list(path.parent.glob("deep/*"))))
    folder.mkdir(parents=True)
    unpack(path, folder)
    assert {each.name for each in path.parent.iterdir()} == {path.name, "deep"}


PEARMUT_ROWS = [json.loads(line) for line in PEARMUT.read_text(encoding="utf-8").splitlines()[:2]]
ZIP = zipped({"a/documents.csv": DOCUMENTS})
# By the file's name: its reader, a sound sample, a way to spoil that, and the rounds.
READERS = {
    "t.csv": (table, *text(DOCUMENTS), 40),
    "t.tsv": (table, *text(DOCUMENTS.replace(",", "\t")), 20),
    "t.jsonl": (table, *json_lines([{"document": 1, "text": "One."}] * 2), 40),
    "parts.xlsx": (table, BOOK, with_a_part_changed, 40),
    "bytes.xlsx": (table, *damaged(BOOK), 20),
    "lines.txt": (read_lines, *text("One here.\nTwo here.\n"), 40),
    "bytes.zip": (unpacked, *damaged(ZIP), 40),
    "names.zip": (unpacked, ZIP, with_odd_names, 40),
    "trec.run": (trec.read_run, *text("t1 Q0 d1 1 0.9 tag\nt1 Q0 d2 2 0.5 tag\n"), 20),
    "trec.qrels": (trec.read_qrels, *text("t1 0 d1 2\nt1 0 d2 0\n"), 20),
    "run.csv": (trec.read_run, *text("topic,document,rank,score\nt,d1,1,0.9\nt,d2,2,0.5\n"), 20),
    "scores.csv": (read_scores, *text(SCORES), 10),
    "esa.csv": (answers("spans", "appraise-esa"), *text(ESA), 4),
    "appraise.xml": (answers("ranking", "appraise-ranking"), *text(APPRAISE), 4),
    "wmt.csv": (answers("ranking", "wmt-ranking"), *text(WMT), 4),
    "pearmut.jsonl": (answers("spans", "pearmut"), *json_lines(PEARMUT_ROWS), 4),
}


@pytest.mark.parametrize("name", READERS)
def test_any_file(name, tmp_path, attempts):
    read, sample, spoil, rounds = READERS[name]

    def saved(content):
        (tmp_path / name).write_bytes(encoded(content) if isinstance(content, str) else content)
        return tmp_path / name

    read(saved(sample))
    for chance in chances(name, rounds):
        content = spoil(chance)
        with attempts.at(content):
            read(saved(content))
    attempts.check()


def test_any_name_of_a_metric(attempts, hantei, tmp_path):
    for name in ("reference", "output"):
        (tmp_path / name).write_text(f"The {name} is short. It ends.\nSo is this one.\n")
    files = ["--reference", tmp_path / "reference", "--source", tmp_path / "reference"]
    metrics = available_metrics()
    for chance in chances("metric", 60):
        name = chance.choice(sorted(metrics))
        parameter = chance.choice([*metrics[name].parameters, "nothing"])
        given = f"{name}:{parameter}={chance.choice(TEXTS)}"
        given = mutated_text(given, chance) if chance.random() < 0.2 else given
        with attempts.at(given):
            hantei("score", "--language", "en", *files, f"--metric={given}", tmp_path / "output")
    attempts.check()
