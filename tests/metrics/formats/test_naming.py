import gzip
import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.formats.cells import lookalikes
from metrics.formats.lines import read_lines
from metrics.formats.tables import NamedColumns, read_table, synonyms_of

ANSWERS = ("participant", "document", "system", "value")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("naming")

    def read(content, *options, name="t.csv", required=("document", "text")):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        synonyms = synonyms_of(*required, **({"text": "output"} if "text" in required else {}))
        with NamedColumns(options) as columns:
            return read_table(folder / name, required=required, columns=columns, synonyms=synonyms)

    return read


def records(table):
    return table.frame.to_dict("records")


@pytest.mark.parametrize(
    "header",
    ["評価者,文書ID,システム,スコア", "标注者,文档编号,模型,得分", "Worker ID,seg-id,Model,Score"],
)
def test_synonyms_are_used_and_told(read, header):
    table = read(f"{header}\nj,d,s,4\n", required=ANSWERS)
    assert records(table) == [dict(zip(ANSWERS, "jds4", strict=True))]
    (note,) = table.warnings
    assert f"{header.partition(',')[0]} → participant" in note.cause


def test_an_option_wins_over_a_name_which_wins_over_a_synonym(read):
    content = "id,document,text,summary\n1,d,long,short\n"
    assert records(read(content)) == [
        {"id": "1", "document": "d", "text": "long", "summary": "short"}
    ]
    assert records(read(content, "text=Summary", "document=id")) == [
        {"document": "1", "document_2": "d", "text_3": "long", "text": "short"}
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.0.turns.1", "y"), ("a.-1.turns.-1", "z"), ("b.gpt-3.5.Out", "w"), ("n.1", "7")],
)
def test_a_heading_may_be_a_path(read, path, text):
    row = {"document": 1, "a": [{"turns": ["x", "y"]}, {"turns": ["z"]}], "n": [5, 7]}
    row["b"] = {"gpt-3.5": {"out": "w"}}
    table = read(json.dumps(row) + '\n{"document": 2}', f"text={path}", name="t.jsonl")
    assert table.frame["text"].tolist() == [text, ""]
    assert table.headings["text"] == path


def test_a_path_leads_into_a_cell_of_a_csv_file(read):
    assert records(read('document,a\nd,"{""b"": ""x""}"\n', "text=a.b")) == [
        {"document": "d", "text": "x"}
    ]


@pytest.mark.parametrize(
    ("option", "message"),
    [("text", "does not say which heading"), ("text=bdy", "heading of --column text=bdy.*“body”")],
)
def test_an_option_that_does_not_apply_is_refused(read, option, message):
    with pytest.raises(InputError, match=message):
        read("document,text,body\nd,a,b\n", option)


def test_the_options_that_a_message_prints_do_work(read):
    content = (
        "Rater\tEngine\tKind\tLine no\tMark\nj1\talpha\tSYSTEM\ts1\t40\nj1\tb\tSYSTEM\ts2\t6\n"
    )
    with pytest.raises(InputError, match="Rater, Engine, Kind, Line no, Mark") as raised:
        read(content, required=ANSWERS)
    options = shlex.split(str(raised.value).partition("may be right: ")[2])[1::2]
    assert options == ["document=Line no", "system=Engine", "value=Mark"]
    assert read(content, *options, required=ANSWERS).frame["value"].tolist() == ["40", "6"]


def test_a_nested_text_is_offered(read):
    with pytest.raises(InputError, match=r"--column text=result\.0\.output$"):
        read('{"id": 1, "result": [{"output": "x", "tokens": 3}]}', name="t.jsonl")


def test_a_heading_that_only_shares_letters_is_not_offered(read):
    with pytest.raises(InputError, match="--column document=HEADING") as raised:
        read("comment,text\na,b\n")
    assert "=comment" not in str(raised.value)


def test_a_row_of_values_is_not_taken_for_the_header(read):
    with pytest.raises(InputError, match=r"row 1, .* found: name, kind\."):
        read("name,kind\na,text\nb,text\n", required=["text"])


@pytest.mark.slow
@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r")), min_size=1),
    st.sampled_from(["array", "lines", "pretty", "wrapped", "columns", "pandas", "keyed"]),
    st.booleans(),
)
def test_every_shape_of_json_gives_the_same_table(read, texts, shape, is_packed):
    rows = [{"id": f"d{number}", "text": text} for number, text in enumerate(texts)]
    content = {
        "array": json.dumps(rows, indent=2),
        "lines": "\n".join(json.dumps(row, ensure_ascii=False) for row in rows),
        "pretty": "".join(json.dumps(row, indent=1) for row in rows),
        "wrapped": json.dumps({"version": 1, "data": rows}),
        "columns": json.dumps({key: [row[key] for row in rows] for key in rows[0]}),
        "pandas": json.dumps({key: dict(enumerate(r[key] for r in rows)) for key in rows[0]}),
        "keyed": json.dumps({row["id"]: {"text": row["text"]} for row in rows}),
    }[shape].encode()
    table = read(
        gzip.compress(content) if is_packed else content, name="t.json" + ".gz" * is_packed
    )
    assert records(table) == [{"document": row["id"], "text": row["text"]} for row in rows]


def test_json_that_breaks_off_is_refused_with_the_place(read):
    with pytest.raises(InputError, match="faulty on line 3"):
        read('[\n{"id": 1, "text": "a"},\n{"id": 2, "te', name="t.json")
    with pytest.raises(InputError, match=r"^t.json: .* faulty on line 1"):
        read('```json\n[\n{"id": 1,\n"text": "a"}\n]\n```', name="t.json")


def test_gzip_is_unpacked_whatever_the_file_is_called(tmp_path):
    (tmp_path / "a.txt").write_bytes(gzip.compress(b"one\n") + gzip.compress(b"two\n"))
    assert read_lines(tmp_path / "a.txt") == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"document,text\n" * 99)[:-9], "gzip file is damaged or incomplete"),
        (b"\xfd7zXZ\0\0\4", "of the kind xz. Unpack it first"),
        (b"%PDF-1.7\n", "of the kind PDF"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\n", "git lfs pull"),
    ],
    ids=["gzip", "xz", "pdf", "lfs"],
)
def test_a_file_that_is_not_text_is_called_what_it_is(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("text", ["x" * 32_767, "😀" + "x" * 32_765], ids=["plain", "emoji"])
def test_a_text_as_long_as_excels_cell_is_remarked_on(read, text):
    (warning,) = read(f"document,text\na,{text}xx\nb,{text}\nc,{text[:-1]}\n").warnings
    assert (warning.row, "32,767" in warning.cause) == (3, True)


@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        (["a", "3-Jan", "Sep-02", "1月2日", "2026-03-01T00:00:00"], [3, 4, 5, 6]),
        (["13-1", "2026/3/1"], [3]),
        (["2026-03-01", "2026-03-02"], []),
        (["1.23457E+17", "1e5", "12e45678"], [2]),
        (["123456789012345000", "223456789012345000"], [2, 3]),
        (["123456789012345000", "223456789012345678"], []),
    ],
)
def test_keys_that_a_spreadsheet_rewrote(read, keys, rows):
    table = read("document,text\n" + "".join(f"{key},x\n" for key in keys))
    assert [each.row for each in table.damaged_keys("document")] == rows


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("fluency", "fluency.", True),
        ("1", "1.0", True),
        ("007", "7", True),
        ("GPT 4", "ｇｐｔ4", True),
        ("a b", "a\xa0\u200bb", True),
        ("1.1", "1.10", False),
        ("10", "1.0", False),
        ("0", "00", True),
        ("?", ".", False),
    ],
)
def test_keys_that_look_alike(one, other, are_alike):
    assert bool(lookalikes([other], [one])) == are_alike
