import sys
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.correlation import read_scores
from metrics.errors import InputError
from metrics.formats import markup, trec
from metrics.formats.decoding import read_text
from metrics.formats.markup.collections import read_documents, read_topics
from metrics.formats.segments import OUTPUT, read_files
from metrics.formats.segments.wmt import read_markup
from tests import marked
from tests.safety.capped import capped
from tests.safety.mutations import chances, encoded, mutated_text


def rows(records):
    return list(zip(*records.columns.values(), strict=True))


def test_trecs_documents():
    lines, columns, warnings = read_documents(marked.TREC_DOCUMENTS, "")
    assert (lines, warnings) == ([1, 14], [])
    assert columns == {
        "date": ["1990-01-02", ""],
        "document": ["NW-1", "NW-2"],
        "title": ["Ferries run late", ""],
        "text": [
            "Ferries of AT&T <FER.N> ran late & slow, with p<0.05.\n\n"
            "See ?a=1&section=2 for a well-known cause.",
            "Plums are cheap.\n\nSo are pears.",
        ],
    }


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (
            marked.IREX_DOCUMENTS,
            (
                "１面",
                "940101001",
                "橋が再開",
                "　橋が再開した。\n工事は二年続いた。\n\n　住民は喜んだ。",
            ),
        ),
        (
            '<REC>\n<ACCN>g-1</ACCN>\n<TITL TYPE="kanji">橋</TITL><TITE>Bridges</TITE>\n'
            '<ABST TYPE="kanji"><ABST.P>一。</ABST.P><ABST.P>二。</ABST.P></ABST>\n</REC>',
            ("Bridges", "g-1", "橋", "一。\n\n二。"),
        ),
        (
            '<DOC id="X_1" type="story">\n<BODY><HEADLINE>H</HEADLINE><TEXT>T.</TEXT></BODY></DOC>',
            ("X_1", "H", "T."),
        ),
        (
            "<DOC>\n<DOCNO>7</DOCNO>\nNo tag holds <![CDATA[<this>]]>.\n</DOC>",
            ("7", "", "No tag holds <this>."),
        ),
    ],
)
def test_other_collections_documents(text, row):
    assert markup.markup_kind(text) == markup.DOCUMENTS
    assert rows(read_documents(text, "")) == [row]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            marked.TREC_TOPICS,
            [
                ("051", "Late ferries", "Why ferries run late.\n\nA cause must be named."),
                ("053", "Plums", ""),
            ],
        ),
        (
            marked.IREX_TOPICS,
            [("1001", "橋の再開", "橋の再開を伝える記事。計画だけの記事は除く。")],
        ),
        (
            "<queries><query><qid>0001</qid><content>桥</content>"
            "<description>找桥。</description></query></queries>",
            [("0001", "桥", "找桥。")],
        ),
        (
            "<TOPIC q=0101>\n<TITLE>\n橋\n</TITLE>\n<DESCRIPTION>\n文献\n</DESCRIPTION></TOPIC>",
            [("0101", "橋", "文献")],
        ),
        (
            "<TOPIC><NUM>001</NUM><SLANG>CH</SLANG><TITLE>T</TITLE><DESC>D</DESC>"
            "<NARR><BACK>B</BACK><REL>R</REL></NARR></TOPIC>",
            [("001", "T", "D\n\nB\nR")],
        ),
        (
            '<webtrack>\n<topic number="1" type="faceted"><query>Q</query>'
            "<description>D</description></topic></webtrack>",
            [("1", "Q", "D")],
        ),
    ],
)
def test_topics(text, expected):
    assert markup.markup_kind(text) == markup.TOPICS
    assert rows(read_topics(text, "")) == expected


def test_what_is_left_out_is_told():
    warnings = read_topics(marked.TREC_TOPICS + "The end", "").warnings
    assert "outside the records is left out, such as “The end”" in str(warnings[0])
    assert "left out: <head>" in str(warnings[1])


@pytest.mark.parametrize("lost", ["</DOC>\n", "</DOC>\n<DOC>\n<DOCNO>NW-2</DOCNO>"])
def test_a_record_that_is_cut_short_is_refused(lost):
    with pytest.raises(InputError, match="<doc> on this line is never closed"):
        read_documents(marked.TREC_DOCUMENTS.rpartition(lost)[0], "")


def test_a_record_whose_tag_is_faulty_is_not_passed_over():
    with pytest.raises(InputError, match="row 1: After this line, </doc> closes a tag"):
        read_documents(marked.TREC_DOCUMENTS.replace("</DOC>\n<DOC>", "</DOC>\n<DOC"), "a")


TEXTS = st.text("ab <>&;\"'=/!-?[]橋𠮷").map(str.strip)


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_any_escaped_text_is_read_back(texts):
    segments = "".join(f'<seg id="{n}">{escape(text)}</seg>' for n, text in enumerate(texts))
    for is_xml, around in [
        (True, "<d><doc><hyp>%s</hyp></doc></d>"),
        (False, "<tstset>%s</tstset>"),
    ]:
        assert [*read_markup(around % segments, "", is_xml=is_xml).outputs[""].values()] == texts
    documents = "".join(f"<DOC><DOCNO>1</DOCNO><TEXT>{escape(t)}</TEXT></DOC>" for t in texts)
    assert read_documents(documents, "").columns["text"] == texts


def segments(path):
    read_files({path: [OUTPUT]})


def topics(path):
    read_topics(read_text(path), path.name)


SCORES = "a\t0.5\na\tNone\nb\t-1\nb\t2\n"
SAMPLES = {
    "a.xml": (segments, marked.wmt_xml(src=marked.SOURCES, hyp=marked.OUTPUT)),
    "a.sgm": (segments, marked.wmt_sgml("tstset", marked.OUTPUT)),
    "a.jsonl": (segments, marked.json_lines(doc_id=marked.IDS, hypothesis=marked.OUTPUT)),
    "a.json": (segments, '["One.", "Two."]'),
    "a.txt": (segments, "id\ttext\n1\tOne.\n2\tTwo.\n"),
    "documents": (segments, marked.TREC_DOCUMENTS),
    "topics": (topics, marked.TREC_TOPICS),
    "m.seg.score": (read_scores, SCORES),
    "ntcir": (trec.read_qrels, "t d1 L2\nt d2 L0\n"),
    "letters": (trec.read_qrels, "t\tA\td1\t1\tgood\nt\tC\td2\t0\n"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_any_damage_gives_a_result_or_a_clear_error(name, tmp_path):
    read, sample = SAMPLES[name]
    (path := tmp_path / name).write_bytes(sample.encode())
    read(path)
    for chance in chances(name, 40):
        path.write_bytes(encoded(mutated_text(sample, chance)))
        # Any other error fails the test.
        with suppress(InputError):
            read(path)


XML, SGML, DOC = "<d><doc><hyp><seg>%s", "<tstset><seg>%s", "<DOC><DOCNO>1</DOCNO>%s</DOC>"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
LAUGHS = f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]>'
OVERSIZED = {
    "deep.xml": (lambda: XML % ("<a>" * 10**6), "nested more than 20"),
    "laughs.xml": (lambda: LAUGHS + XML % "&e10;", "declares entities"),
    "long.xml": (lambda: XML % ("x" * 1_000_001 + "</seg>"), "longer than 1000000"),
    "tags.xml": (lambda: XML % ("<a/>" * 10**7), "more than 10000000 tags"),
    "entities.sgm": (lambda: SGML % ("&" * 10**7), "more than 10000000 tags"),
    "comments.sgm": (lambda: SGML % ("<!--" * 10**6), "never closed"),
    "systems.sgm": (
        lambda: "<tstset>" + "".join(f"<doc sysid={n}><seg>a</seg></doc>" for n in range(1001)),
        "more than 1000 columns",
    ),
    "deep.trec": (lambda: DOC % ("<a>" * 21 + "</a>" * 21), "nested more than 20"),
    "crowded.trec": (lambda: DOC % ("<a>" * 10**6), "more than 200000 tags"),
    "fields.trec": (
        lambda: DOC % "".join(f"<a{n}>x</a{n}>" for n in range(1001)),
        "more than 1000 columns",
    ),
    "long.trec": (lambda: DOC % ("x" * 1_000_001), "longer than 1000000"),
    "long.json": (lambda: '["' + "x" * 1_000_001 + '"]', "longer than 1000000"),
    "rows.seg.score": (lambda: "\n" * 10**7, "more than 2000000 rows"),
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and prlimit")
@pytest.mark.parametrize("name", OVERSIZED)
def test_a_file_past_a_limit_is_refused_under_a_cap(name, tmp_path):
    content, refusal = OVERSIZED[name]
    (path := tmp_path / name).write_text(content())
    kind, message = capped(read_scores if name.endswith("score") else segments, path)
    path.unlink()
    assert kind == "InputError", message
    assert refusal in message


def test_segment_scores_are_numbered_within_each_system(tmp_path):
    (path := tmp_path / "en-de.mqm.seg.score").write_text(SCORES)
    scores = read_scores(path)[["system", "document", "metric", "value", "higher_is_better"]]
    assert scores.to_numpy().tolist() == [
        ["a", "1", "mqm", 0.5, True],
        ["b", "1", "mqm", -1, True],
        ["b", "2", "mqm", 2, True],
    ]
    path.write_text(SCORES + "c\t1\n")
    with pytest.raises(InputError, match="“c” has 1 lines, and other systems have 2"):
        read_scores(path)
