"""Files as other tools write them, each set through the command and through the upload."""

import gzip
import json

import pytest
from django.core.management import CommandError

from judging.models import Campaign, Document, Output, Qrel
from metrics.formats import limits
from metrics.text.conversations import messages_of, with_last_turn
from tests.factories import make_organizer
from tests.parquet import parquet
from tests.uploading import Uploader, as_bytes, zipped

pytestmark = pytest.mark.django_db

BOAT, RAIN = "Das Boot ist da.", "Es regnet heute."
LONG = "The ferry left the harbour at noon, and the rain had not stopped by then. " * 2

BLOCK = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": "Boat."}],
}
THOUGHT = [
    {"type": "thinking", "thinking": "Hm."},
    *({"type": "text", "text": each} for each in ("A ", "ship.")),
]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def said(*contents):
    roles = ["user", "assistant"] * len(contents)
    return [{"role": role, "content": each} for role, each in zip(roles, contents, strict=False)]


def stored():
    """Each output by its system and its document's text. A conversation is its turns' contents."""

    def plain(text):
        return tuple(each["content"] for each in messages_of(text) or ()) or text

    rows = Output.objects.values_list("system__key", "document__text", "earlier", "text")
    return {(system, plain(source)): plain(with_last_turn(*text)) for system, source, *text in rows}


@pytest.fixture
def command(hantei, tmp_path):
    def run(files, *options, whole=False):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / "in" / name).write_bytes(as_bytes(content))
        paths = [tmp_path / "in"] if whole else [tmp_path / "in" / name for name in files]
        return hantei("import_campaign", *paths, "--key=new", "--language=en", *options)

    return run


@pytest.fixture
def upload(client, run_jobs):
    client.force_login(make_organizer("mine"))
    return lambda files: Uploader(client, run_jobs, files).choose(key="new", language="en")


def batch_reply(key, text):
    body = {"model": "m-1", "choices": [{"message": {"role": "assistant", "content": text}}]}
    return {"id": f"batch_{key}", "custom_id": key, "response": {"body": body}, "error": None}


def sample(text, way):
    return {"doc_id": 0, "doc": {"question": BOAT}, "resps": [[text]], "filter": way}


KINDS = {
    "flat": (
        {"flat.csv": f"document,system,source,text\n1,a,{BOAT},A boat.\n1,b,,Boat.\n"},
        {("a", BOAT): "A boat.", ("b", BOAT): "Boat."},
    ),
    "a file for each system, in other orders and with no ids": (
        {
            "v0.3.json": json.dumps([{"instruction": s, "output": s[0]} for s in (BOAT, RAIN)]),
            "w.jsonl.gz": gzip.compress(
                lines(*({"prompt": f"{s}\n", "response": s[1]} for s in (RAIN, BOAT))).encode()
            ),
        },
        {("v0.3", BOAT): "D", ("v0.3", RAIN): "E", ("w", BOAT): "a", ("w", RAIN): "s"},
    ),
    "a file for each system, with ids": (
        {
            "a.csv": "id,text\n2,Rain.\n1,Boat.\n",
            "b.jsonl": lines({"doc_id": 1.0, "hypothesis": "Ship.", "ok": True}),
            "test.jsonl": lines({"doc_id": 1, "src_text": BOAT}, {"doc_id": 2, "src_text": RAIN}),
        },
        {("a", BOAT): "Boat.", ("a", RAIN): "Rain.", ("b", BOAT): "Ship."},
    ),
    "rows in the documents' order": (
        {"a.jsonl": lines({"output": "1"}, {"output": "2"}), "p.csv": f"prompt\n{BOAT}\n{RAIN}\n"},
        {("a", BOAT): "1", ("a", RAIN): "2"},
    ),
    "Japanese headings, and ids that only number the rows": (
        {"結果.csv": "ID,モデル,原文,訳文\n1,甲,雨だ。,Rain.\n2,乙,雨だ。,Wet.\n"},
        {("甲", "雨だ。"): "Rain.", ("乙", "雨だ。"): "Wet."},
    ),
    "a column for each system beside the source": (
        {"all.csv": f"source,translation,Team B\n{BOAT},A boat.,The boat.\n"},
        {("translation", BOAT): "A boat.", ("Team B", BOAT): "The boat."},
    ),
    "an instruction and its input": (
        {"a.json": json.dumps([{"instruction": "Translate.", "input": BOAT, "output": "Boat."}])},
        {("a", f"Translate.\n\n{BOAT}"): "Boat."},
    ),
    "a data set whose “document” is the text": (
        {
            "test-00000-of-00001.parquet": lambda: parquet(
                "SELECT ? AS document, 'It left.' AS summary, 38 AS id", LONG
            )
        },
        {("test", LONG): "It left."},
    ),
    "OpenAI's batches": (
        {
            "in.jsonl": lines(
                *({"custom_id": each, "body": {"messages": said(each)}} for each in ("r1", "r2"))
            ),
            "out.jsonl": lines(
                batch_reply("r1", "Boat."), batch_reply("r2", "") | {"response": None}
            ),
        },
        {("m-1", ("r1",)): "Boat.", ("m-1", ("r2",)): ""},
    ),
    "lm-eval's samples, once for each filter": (
        {"samples.jsonl": lines(sample("Boat.", "strict"), sample("Boat.", "loose"))},
        {("samples", BOAT): "Boat."},
    ),
    "FastChat's questions, and two runs of one model": (
        {
            "question.jsonl": lines({"question_id": 1, "turns": ["Q1", "Q2"]}),
            "hot.jsonl": lines(
                {"question_id": 1, "model_id": "m", "choices": [{"turns": ["A1", "A2"]}]}
            ),
            "all.jsonl": lines(
                {"question_id": 1, "model": "m", "conversation": said("Q1", "B1", "Q2", "B2")},
                {"question_id": 1, "model": "n", "conversation": said("Q1", "C1", "Q2", "C2")},
            ),
        },
        {
            ("m (hot)", ("Q1", "Q2")): ("Q1", "A1", "Q2", "A2"),
            ("m", ("Q1", "Q2")): ("Q1", "B1", "Q2", "B2"),
            ("n", ("Q1", "Q2")): ("Q1", "C1", "Q2", "C2"),
        },
    ),
    "ShareGPT": (
        {
            "chats.json": json.dumps(
                [
                    {
                        "id": "x",
                        "source": "forum",
                        "conversations": [
                            {"from": "human", "value": BOAT},
                            {"from": "gpt", "value": [{"type": "text", "text": "Boat."}]},
                        ],
                    }
                ]
            )
        },
        {("chats", BOAT): (BOAT, "Boat.")},
    ),
    "conversations that pandas wrote to CSV": (
        {"a.csv": 'model,conversation\nm,"' + repr(said(BOAT, "Boat.")) + '"\n'},
        {("m", BOAT): (BOAT, "Boat.")},
    ),
    "a list of each model's reply": (
        {"u.jsonl": lines({"prompt": BOAT, "completions": [{"model": "a", "response": "Boat."}]})},
        {("a", BOAT): "Boat."},
    ),
    "an object of outputs by system": (
        {"u.jsonl": lines({"src": BOAT, "translations": {"甲": "船。", "乙": "舟。"}})},
        {("甲", BOAT): "船。", ("乙", BOAT): "舟。"},
    ),
    "an arena's two sides, as lists of one turn": (
        {
            "arena.jsonl": lines(
                {"prompt": [BOAT], "model_a": "a", "model_b": "b"}
                | {"response_a": ["Boat."], "response_b": ["Ship."]}
            )
        },
        {("a", BOAT): "Boat.", ("b", BOAT): "Ship."},
    ),
    "segments that are numbered anew in each document": (
        {"a.csv": f"doc_id,seg_id,src,mt\nx,1,{BOAT},Boat.\ny,1,{RAIN},Rain.\n"},
        {("a", BOAT): "Boat.", ("a", RAIN): "Rain."},
    ),
    "a model's summary of the column “text”": (
        {"a.jsonl": lines({"model": "m", "text": LONG, "summary": "It left."})},
        {("m", LONG): "It left."},
    ),
    "batches of replies in typed blocks, with thoughts or without": (
        {
            "in.jsonl": lines(*({"custom_id": n, "body": {"input": n}} for n in ("r1", "r2"))),
            "a.jsonl": lines(
                *(
                    {"custom_id": key, "response": {"body": {"output": [*thoughts, BLOCK]}}}
                    for key, thoughts in [("r1", [{"type": "reasoning"}]), ("r2", [])]
                )
            ),
            "b.jsonl": lines({"custom_id": "r1", "result": {"message": {"content": THOUGHT}}}),
        },
        {("a", "r1"): "Boat.", ("a", "r2"): "Boat.", ("b", "r1"): "A ship."},
    ),
    "a system prompt, which names no system": (
        {"a.jsonl": lines({"system": "你是一个助手", "instruction": BOAT, "output": "船。"})},
        {("a", BOAT): "船。"},
    ),
    "a folder for each system": (
        {
            "runs.zip": zipped(
                {f"{n}/outputs.json": lines({"prompt": BOAT, "output": n}) for n in "ab"}
            )
        },
        {("a", BOAT): "a", ("b", BOAT): "b"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", ["files", "folder", "upload"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_imports_with_no_option(command, request, kind, way):
    files, expected = KINDS[kind]
    files = {name: each() if callable(each) else each for name, each in files.items()}
    if way == "upload":
        request.getfixturevalue("upload")(files).confirm()
    else:
        command(files, whole=way == "folder")
    assert stored() == expected


def test_a_late_system_finds_its_documents_by_their_sources(command):
    command({"a.csv": f"id,source,text,topic_area,score\n7,{BOAT},x,sea,1\n8,{RAIN},y,sky,2\n"})
    late = {"b.csv": f"source,text,topic_area,score\n{RAIN} ,z,sky,5\n"}
    assert "not used: score." in command(late).err
    assert list(Document.objects.values_list("key", "fields__topic_area")) == [
        ("7", "sea"),
        ("8", "sky"),
    ]
    assert stored()["b", RAIN] == "z"
    assert "is up to date" in command(late).out


def test_keys_made_from_sources_are_the_same_in_every_import(command):
    result = command({"a.csv": "source,text\nabc,x\nabc,y\n", "b.csv": "source,text\nabc,z\n"})
    # The start of the SHA-256 of “abc”, from its standard.
    keys = ["dba7816bf8f01cf", "dba7816bf8f01cf-2"]
    assert list(Document.objects.values_list("key", flat=True)) == keys
    assert "a.csv, row 3, column source: An earlier row has the same source" in result.err
    assert "2 documents, and some systems have fewer: b 1." in result.err


def test_options_name_the_columns_of_each_file(command):
    files = {
        "q.jsonl": lines({"n": 1, "pair": {"de": BOAT, "en": "The boat."}, "m": {"area": "sea"}}),
        "a.jsonl": lines({"n": 1, "got": [{"t": "Boat."}]}),
    }
    options = ["document=n", "source=pair.de", "text=got.0.t", "domain=m.area"]
    command(files, *(f"--column={each}" for each in options))
    assert stored() == {("a", BOAT): "Boat."}
    assert Document.objects.get().fields == {"domain": "sea"}


def test_a_column_of_references_is_a_field_until_it_is_named(command):
    files = {f"{name}.csv": f"src,ref,hyp\n{BOAT},The boat.,{name}\n" for name in "ab"}
    assert "(--column reference=ref)" in command(files, "--dry-run").err
    command(files, "--column=reference=ref")
    systems = Campaign.objects.get().systems.values_list("key", "is_reference")
    assert list(systems) == [("a", False), ("b", False), ("ref", True)]


def test_files_with_the_same_columns_need_their_source_named(command, tmp_path):
    files = {"a.csv": "id,text\n1,Boat.\n", "b.csv": f"id,text\n1,{BOAT}\n"}
    with pytest.raises(CommandError, match=r"holds their sources\. Name the source file"):
        command(files)
    command(files, "--source", tmp_path / "in" / "b.csv")
    assert stored() == {("a", BOAT): "Boat."}


@pytest.mark.parametrize("field", ["source", "model", "summary"])
def test_a_table_with_hanteis_names_is_documents_whatever_its_fields_are_called(command, field):
    command({"news.csv": f'document,text,{field}\n1,"{LONG}",Gazette\n'})
    assert Document.objects.get().fields == {field: "Gazette"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (
            {"a.csv": "id,source,text\n1,S.,x\n", "b.csv": "id,source,text\n1,T.,x\n"},
            [],
            "b.csv, row 2, column source: The document “1” has another source in row 2 of a.csv",
        ),
        ({"a.csv": "source,text\nS.,x\n,y\n"}, [], "row 3, column source: The cell is empty"),
        (
            {"documents.csv": "document,text\n1,S.\n", "a.csv": "source,text\nT.,x\n"},
            [],
            "No document has this source",
        ),
        (
            {"documents.csv": "document,text\n1,S.\n", "a.csv": "output\nx\ny\n"},
            [],
            "no keys, and there are 2 for 1",
        ),
        (
            {f"{name}.jsonl": lines({"prompt": BOAT, "reply": name}) for name in "ab"},
            [],
            "--column text=reply",
        ),
        (
            {"a.jsonl": lines({"doc_id": "en-ja_#_news_#_x", "hypothesis": "船。"})},
            ["--language=ja"],
            "no file or column holds their sources",
        ),
        ({"a.csv": "source,text\nS.,x\n"}, ["--column=system=engine"], "No table has the heading"),
        ({"a.csv": "prompt,model,reply\nS.,m,x\n"}, [], "--column text=reply$"),
        ({"a.csv": "id,passage,model,output\n1,S.,m,x\n"}, [], "--column source=passage$"),
        ({"documents.csv.gz": b"\x1f\x8b\x08"}, [], "gzip file is damaged"),
        ({"documents.csv": "document,text\n1,S.\n2,\n3,\n4,\n5,T.\n6,U.\n7,V.\n"}, [], "is empty"),
    ],
)
def test_faults_are_named(command, files, options, message):
    with pytest.raises(CommandError, match=message):
        command(files, *options)
    assert not Campaign.objects.exists()


DOCUMENTS = {"documents.csv": "document,text\n1,One.\n2,Two.\n"}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.csv": "id,model,output\n1,ab,x\n2,ab.,y\n"}, [], "“ab.” and “ab” look alike"),
        ({"a.csv": "id,model,output\n1,ab,x\n2,ａｂ,y\n"}, [], "“ａｂ” and “ab” look alike"),
        ({"references.csv": "author,year\nLee,2020\n"}, [], "references.csv: This has none"),
        ({"notes.docx": "?"}, [], "notes.docx: This is not a table"),
        ({"old/deep/outputs.csv": "?"}, [], "old: Files in this folder are left out (1): outputs"),
        ({"systems/a.txt": "x\ny\n"}, [], "systems: Files in this folder are left out (1): a.txt"),
        ({"copy.csv": DOCUMENTS["documents.csv"]}, [], "copy.csv: This has none of the tables"),
        ({"a.csv": "id,source,text\n1,Two.,x\n"}, [], "not the text of the document with this key"),
        ({"documents.csv": "document,text\n1,One.\n1.0,Two.\n"}, [], "“1.0” and “1” look alike"),
        ({"documents.csv": "document,text,parent\n1,A.,p\n2,B.,Ｐ\n"}, [], "“Ｐ” and “p” look"),
        ({"documents.csv": "document,text\n13-1,A.\n1-Mar,B.\n"}, [], "“1-Mar” looks like a date"),
    ],
)
def test_nothing_passes_in_silence(command, files, options, message):
    assert message in command(DOCUMENTS | files, *options, whole=True).err


def test_options_that_do_not_apply_and_keys_like_stored_ones_are_remarked_on(command):
    command(DOCUMENTS)
    files = {"more.parquet": parquet("SELECT '01' AS document, 'Three.' AS text")}
    result = command(files, "--encoding=cp932")
    assert "“01” and “1” look alike" in result.err
    assert "--encoding applies to none" in result.err
    assert "--wide applies to none" in command({"outputs.csv": "document,a\n1,x\n"}, "--wide").err


@pytest.mark.parametrize("whole", [False, True])
def test_beirs_files_are_documents_topics_and_grades(command, whole):
    files = {
        "corpus.jsonl": lines({"_id": "d1", "title": "Boats", "text": BOAT}),
        "queries.jsonl": lines({"_id": "q1", "text": "ferries"}),
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\nq1\td1\t1\n",
    }
    command(files, "--a-from=1", whole=whole)
    grades = Qrel.objects.values_list("topic__title", "document__title", "grade")
    assert list(grades) == [("ferries", "Boats", "A")]


@pytest.mark.parametrize("topics", ["queries.tsv", "topics.miracl-ja.tsv", "dl19-queries.tsv"])
def test_ms_marcos_files_have_no_header(command, topics):
    files = {
        "collection.tsv": f'0\t"{BOAT}\n1\t{RAIN}\n',
        topics: "11\t船はいつ？\n12\t雨\n",
        "qrels.dev.tsv": "11\t0\t0\t1\n",
    }
    assert "read as an id, a tab and a text" in command(files, "--a-from=1", whole=True).err
    grades = Qrel.objects.values_list("topic__title", "document__text", "grade")
    assert list(grades) == [("船はいつ？", f'"{BOAT}', "A")]


def test_fastchats_folder_as_it_is(command):
    files = {
        "question.jsonl": lines({"question_id": 1, "turns": [BOAT]}),
        "model_answer/m.jsonl": lines({"question_id": 1, "choices": [{"turns": ["Boat."]}]}),
    }
    command(files, whole=True)
    assert stored() == {("m", BOAT): "Boat."}


def test_trecs_lines_are_read_under_a_tables_name(command):
    files = {"topics.csv": "topic,title\nt,T\n", "qrels.tsv": "t\t0\t1\t2\nt\t0\t2\t0\n"}
    command(DOCUMENTS | files, whole=True)
    assert dict(Qrel.objects.values_list("document__key", "grade")) == {"1": "A", "2": "C"}


def test_a_text_file_of_json_lines_and_a_file_of_references(command):
    files = {"q.txt": lines({"id": 1, "prompt": BOAT}), "refs.csv": "id,reference\n1,The boat.\n"}
    command(files)
    assert stored() == {("refs", BOAT): "The boat."}
    assert Campaign.objects.get().systems.get().is_reference


def test_the_upload_tells_of_a_zips_subfolder(upload):
    step = upload({"a.zip": zipped(DOCUMENTS | {"old/outputs.csv": "?"})})
    assert "Files in this folder are left out (1): outputs.csv." in step.page.text


@pytest.mark.slow
def test_the_upload_asks_how_grades_are_meant_only_where_there_are_some(upload):
    step = upload(DOCUMENTS | {"topics.csv": "topic,title\nt,T\n"})
    assert "a_from" not in step.page.context["form"].fields
    step.choose({"judged.txt": "t 0 1 1\nt 0 2 0\n"}).choose(a_from="1").confirm()
    assert list(Qrel.objects.order_by("grade").values_list("grade", flat=True)) == ["A", "C"]


@pytest.mark.slow
def test_an_uploads_files_share_the_limit_on_what_they_unpack_to(upload, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 60 << 20)
    files = {
        "a.txt.gz": gzip.compress(b" " * (40 << 20), 1),
        "b.parquet": parquet("SELECT repeat('x', 1024) FROM range(30000)"),
    }
    (problem,) = upload(files).page.context["problems"]
    assert (problem["file"], "more than 60 MB" in problem["cause"]) == ("b.parquet", True)


@pytest.mark.slow
def test_the_upload_offers_what_is_nested(upload):
    step = upload({"a.jsonl": lines({"pair": {"de": BOAT, "en": "Boat."}})})
    step.choose(menus={"Read a.jsonl as": "outputs"})
    step.choose(
        menus={"Read the column pair.de as": "source", "Read the column pair.en as": "text"}
    )
    step.confirm()
    assert stored() == {("a", BOAT): "Boat."}


def test_a_few_empty_documents_are_kept_and_their_baselines_are_empty(command):
    files = {
        "campaign.toml": '[[baselines]]\nmethod = "tf"\nunit = "sentence"\nrate = 0.5',
        "documents.csv": "document,text\n1,One.\n2,\n3,Three.\n",
    }
    assert "row 3, column text: The document is empty" in command(files).err
    assert stored() == {("tf", "One."): "One.", ("tf", ""): "", ("tf", "Three."): "Three."}
    with pytest.raises(CommandError, match="There is no sentence 1"):
        command({"outputs.csv": "system,document,sentences\na,2,1\n"})


@pytest.mark.parametrize("way", ["command", "upload"])
@pytest.mark.parametrize(
    ("name", "documents", "outputs", "field"),
    # MT-Bench: 102 conversations and 30 reference answers.
    [("alpaca-eval", 115, 690, "dataset"), ("mt-bench", 80, 132, "category")],
)
def test_published_sets(hantei, request, real_data, way, name, documents, outputs, field):
    paths = sorted((real_data / "as-published" / name).iterdir())
    if way == "upload":
        request.getfixturevalue("upload")(
            {each.name: each.read_bytes() for each in paths}
        ).confirm()
    else:
        hantei("import_campaign", *paths, "--key=new", "--language=en")
    assert (Document.objects.count(), Output.objects.count()) == (documents, outputs)
    assert all(field in each for each in Document.objects.values_list("fields", flat=True))
