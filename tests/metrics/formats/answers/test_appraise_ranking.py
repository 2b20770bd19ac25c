import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers

ITEM = """<ranking-item user="{user}" src-id="7" duration="00:01:07.5">
<translation system="a b" rank="1"/><translation system="c" rank="{rank}"/></ranking-item>
"""
WMT = """<WMT15-results>
<HIT source-language="deu" target-language="eng"><ranking-task id="4">
<ranking-result user="p"><translation system="a,b" rank="2"/><translation system="c" rank="1"/>
<translation system="d" rank="-1"/></ranking-result><ranking-result user="q"/></ranking-task></HIT>
<HIT source-language="ces" target-language="eng"><ranking-task id="4"><ranking-result user="p">
<translation system="a" rank="1"/><translation system="c" rank="5"/></ranking-result>
</ranking-task></HIT></WMT15-results>"""


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "r.xml").write_text(text, encoding=saved_as)
        return read_answers(tmp_path / "r.xml", "ranking", "appraise-ranking", **options)

    return read


def export(*items):
    return f"<results><ranking-result id='task'>\n{''.join(items)}</ranking-result></results>"


def test_joined_systems_share_their_rank(read):
    answers = read(export(ITEM.format(user="p", rank=3)))
    assert answers[["document", "system", "value", "seconds"]].to_numpy().tolist() == [
        ["7", "a", 1, 67.5],
        ["7", "b", 1, 67.5],
        ["7", "c", 3, 67.5],
    ]


def test_judges_share_a_trial_and_a_second_sight_is_another(read):
    answers = read(export(*(ITEM.format(user=user, rank=2) for user in "pqp")))
    assert answers.groupby("trial").participant.nunique().tolist() == [2, 1]


def test_skipped_and_empty_rankings_are_counted(read):
    skipped = ITEM.format(user="p", rank=2).replace("duration", 'skipped="true" duration')
    answers = read(export(skipped, '<ranking-item user="p" src-id="7"/>'))
    assert analyze(answers, "ranking").facts["skipped_rankings"] == 2


def test_wmts_form_has_a_condition_for_each_language_pair(read):
    analysis = analyze(read(WMT), "ranking")
    assert analysis.results[["condition", "system", "mean_rank"]].to_numpy().tolist() == [
        *[["ces-eng", "a", 1], ["ces-eng", "c", 5]],
        *[["deu-eng", "c", 1], ["deu-eng", "a", 2], ["deu-eng", "b", 2]],
    ]
    assert (analysis.facts["skipped_rankings"], analysis.facts["blank_answers"]) == (1, 1)


def test_each_malformed_element_is_named_by_its_line(read):
    twice = ITEM.format(user="p", rank=2).replace('"c"', '"a"')
    with pytest.raises(InputError) as raised:
        read(export(ITEM.format(user="", rank=2), ITEM.format(user="p", rank="best"), twice))
    found = [(each.file, each.row, each.column) for each in raised.value.problems]
    assert found == [("r.xml", 2, "user"), ("r.xml", 5, "rank"), ("r.xml", 7, "system")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        ("<a>\n<b></a>", "row 2: The file is not well-formed"),
        ("<a/>", "no ranking-item"),
        ('<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>', "declares entities"),
        ('<!DOCTYPE a SYSTEM "other.dtd"><a/>', "refers to other files"),
    ],
)
def test_other_xml_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_encoding_that_xml_parsers_lack_can_be_named(read):
    text = '<?xml version="1.0" encoding="Shift_JIS"?>' + export(ITEM.format(user="判定者", rank=2))
    with pytest.raises(InputError, match="--encoding"):
        read(text, "cp932")
    assert set(read(text, "cp932", encoding="cp932").participant) == {"判定者"}
