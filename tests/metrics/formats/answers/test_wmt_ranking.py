import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers

PAIRWISE = "srclang,trglang,srcIndex,judgeID,system1Id,system1rank,system2Id,system2rank,rankingID"
FIVE_WAY = "srcIndex,documentId,judgeId," + ",".join(
    f"system{place}{part}" for part in ("Id", "rank") for place in range(1, 6)
)


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "wmt.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_answers(tmp_path / "wmt.csv", "ranking", "wmt-ranking")

    return read


def ranks(answers):
    return answers.dropna(subset="value").groupby("system").value.agg(list).to_dict()


def test_five_way_rows_with_joined_and_unranked_systems(read):
    answers = read(FIVE_WAY, "1,-1,j,a+b,c,chrF++,e,,2,1,4,-1,", "2,-1,j,a,b,c,d,e,-1,-1,-1,-1,-1")
    assert ranks(answers) == {"a": [2], "b": [2], "c": [1], "chrF++": [4]}
    assert analyze(answers, "ranking").facts["skipped_rankings"] == 1


def test_the_pairs_of_one_screen_are_one_ranking(read):
    pairs = [
        "de,en,1,j,a,1,b,3,9",
        "de,en,2,j,a,2,b,1,10",
        "de,en,1,j,a,1,c,3,9",
        "de,en,1,j,b,3,c,3,9",
    ]
    assert ranks(read(PAIRWISE, *pairs)) == {"a": [1, 2], "b": [3, 1], "c": [3]}


def test_without_a_ranking_id_each_pair_stands_alone(read):
    answers = read(PAIRWISE.removesuffix(",rankingID"), "de,en,1,j,a,1,b,2", "de,en,1,j,a,2,b,1")
    assert ranks(answers) == {"a": [1, 2], "b": [2, 1]}


@pytest.mark.parametrize(("ids", "documents"), [("xxy", 2), ("xxx", 3), (["-1"] * 3, 3)])
def test_segments_of_one_named_document_belong_together(read, ids, documents):
    rows = [f"{index},{name},j,a,b,,,,1,2,,," for index, name in enumerate(ids)]
    assert analyze(read(FIVE_WAY, *rows), "ranking").facts["documents"] == documents


def test_each_malformed_row_is_named(read):
    rows = [
        "1,j,a,1,b,2,1",
        "1,j,a,2,c,3,1",
        "2,,a,1,b,2,2",
        "3,j,a,1,b,0,3",
        "4,j,a,1,,2,4",
        "5,j,a",
    ]
    with pytest.raises(InputError) as raised:
        read(PAIRWISE, *(f"de,en,{row}" for row in rows))
    assert sorted((each.row, each.column) for each in raised.value.problems) == [
        *[(3, "system1rank"), (4, "judgeID"), (5, "system2rank"), (6, "system2Id")],
        (7, "system1rank"),
    ]


def test_a_header_alone_is_an_empty_study(read):
    assert analyze(read(PAIRWISE), "ranking").results.empty


def test_a_file_retyped_in_a_spreadsheet_reads_the_same(read):
    header = PAIRWISE.replace("srcIndex", "Src Index").replace("system1Id", "System1 Id")
    retyped = read(header, "DE,en,1.0,j,a,1.0,b,3,9", "de,en,１,j,a,1,c,2,9")
    assert retyped.equals(read(PAIRWISE, "de,en,1,j,a,1,b,3,9", "de,en,1,j,a,1,c,2,9"))
