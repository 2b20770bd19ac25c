import json

import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers


def esa(system="a", item=1, score=50, *, kind="TGT", document="doc", spans="[]", end=20, user="u"):
    quoted = spans.replace('"', '""')
    return f'{user},{system},{item},{kind},eng,jpn,{score},{document},False,"{quoted}",10,{end}'


@pytest.fixture
def read(tmp_path):
    def read(*lines, protocol="spans"):
        (tmp_path / "esa.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_answers(tmp_path / "esa.csv", protocol, "appraise-esa")

    return read


def test_wmt24_gives_the_means_of_wmts_filter(real_data, hantei, tmp_path):
    file = real_data / "answers" / "wmt24-en-ja-appraise-esa.csv"
    options = ["--protocol", "spans", "--format", "appraise-esa", "--tables-only"]
    said = hantei("analyze", file, *options, "--out", tmp_path).err
    results = pd.read_csv(tmp_path / "results.csv").set_index("system")
    assert results.n.tolist() == [634] * 13
    means = results["mean"][["refA", "ONLINE-B", "IKUN-C"]]
    assert means.tolist() == pytest.approx([92.67, 92.07, 83.90], abs=0.005)
    counts = [int(line.split()[0]) for line in said.splitlines() if "are left out" in line]
    assert sum(counts) == len(file.read_text().splitlines()) - 8242


def test_each_row_that_is_left_out_is_counted_with_its_reason(read):
    answers = read(
        esa(score=70, end=30),
        esa(score=10, end=20),
        esa(score=0, kind="BAD", end=40),
        esa(score=1, document="doc#dup", end=40),
        esa("ende-tutorial1"),
        esa(item=2, document="canary"),
        esa(item=3, document="doc#incomplete"),
        esa(item=4).replace("False", "True"),
    )
    analysis = analyze(answers, "spans")
    assert analysis.results[["system", "mean", "n"]].values.tolist() == [["a", 70, 1]]
    assert list(analysis.facts["exclusion_reasons"].values()) == [1] * 7


def test_spans_are_json_or_python_and_their_ends_inclusive(read):
    literal = (
        "[{'start_i': 'missing', 'end_i': 'missing', 'severity': 'major', 'error_type': None}]"
    )
    typed = '[{"start_i":3,"end_i":3,"severity":"minor","error_type":["Fluency","Grammar"]}]'
    answers = read(esa(spans=literal), esa(item=2, spans=typed))
    assert [list(json.loads(cell)[0].values()) for cell in answers.spans] == [
        [None, None, "major", "", ""],
        [3, 4, "minor", "Fluency/Grammar", ""],
    ]


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["spans", "rating"])
@pytest.mark.parametrize("rest", ["1,3.5", "1,3.5,7,8", "doc,False,1,3.5", "doc,False,1,3.5,7,8"])
def test_direct_assessment_has_no_spans(read, protocol, rest):
    answers = read(*(f"u,a,{n},TGT,eng,deu,{n}0,{rest}" for n in (1, 2)), protocol=protocol)
    assert answers.seconds.tolist() == [2.5, 2.5]
    results = analyze(answers, protocol).results
    assert results["mean"].tolist() == [15]
    assert "weighted_errors" not in results


def test_language_pairs_are_conditions_if_several_count(read):
    assert set(read(esa(), esa("tutorial").replace("jpn", "deu")).condition) == {""}
    assert set(read(esa(), esa().replace("jpn", "deu")).condition) == {"eng-jpn", "eng-deu"}


def test_each_malformed_row_is_named(read):
    with pytest.raises(InputError) as raised:
        read(
            "user,system,item,type,source,target,score,document,flag,spans,start,end",
            esa(score="high"),
            esa(spans="[{"),
            esa(spans='[{"start_i": 5, "end_i": 2, "severity": "minor"}]'),
            esa(spans="__import__('os')"),
            esa().removesuffix(",20"),
            esa(user=""),
            "u,a,1",
        )
    assert sorted((each.row, each.column) for each in raised.value.problems) == [
        *[(2, "score"), (3, "spans"), (4, "spans"), (5, "spans")],
        *[(6, ""), (7, "user"), (8, "")],
    ]


def test_rows_that_a_filter_drops_are_never_put_back(read):
    assert analyze(read(esa(), esa(item=2, kind="BAD")), "spans").with_excluded is None


def test_an_older_campaign_s_document_is_the_same_for_every_system(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("".join(f"u,wmt23.{s},1,TGT,eng,deu,5,pa.1#{s},False,1,2\n" for s in "AB"))
    assert set(read_answers(path, "rating", "appraise-esa")["parent"]) == {"pa.1"}


@pytest.mark.parametrize(
    "rest", ["1,3.5,7,8,0", "doc,False,1,3.5,7,8,1", "doc,False,[],1,3.5,7,8,0", "odd,,1,3.5,7,8,1"]
)
def test_a_pairwise_export_ends_in_three_batch_cells(read, rest):
    answers = read(f"u,a,1,TGT,eng,deu,80,{rest}", f"u,b,1,TGT,eng,deu,70,{rest}")
    assert answers[["system", "value", "seconds"]].values.tolist() == [
        ["a", 80, 2.5],
        ["b", 70, 2.5],
    ]


def batch(user, *runs):
    """Each run is a document, a system and its segments' scores. Items count on through them."""
    rows = [(name, system, score) for name, system, scores in runs for score in scores]
    return [
        esa(system, item, score, document=f"{name}#{system}", user=user)
        for item, (name, system, score) in enumerate(rows, start=1)
    ]


def test_halves_of_a_document_at_the_same_places_are_not_the_same_segments(read):
    analysis = analyze(
        read(
            *batch("u", ("port", "a", [90, 60]), ("fair", "a", [70, 70]), ("fair", "b", [40, 45])),
            *batch("v", ("port", "a", [20, 80]), ("port", "b", [50, 55, 60, 65])),
        ),
        "spans",
    )
    assert analysis.facts["documents"] == 2
    assert analysis.results["mean"].tolist() == [65, 52.5]
    assert analysis.agreement["value"].isna().all()


def test_whole_documents_are_matched_by_order_and_one_batch_is_shared(read):
    first = [("port", "a", [90, 60]), ("fair", "b", [30])]
    answers = read(
        *batch("u", *first),
        *batch("unfinished", ("port", "a", [80])),
        *batch("v", ("fair", "a", [70]), ("port", "b", [50, 40])),
    )
    assert answers.groupby("document")["value"].agg(sorted).to_dict() == {
        "fair:1": [30, 70],
        "port:1": [50, 80, 90],
        "port:2": [40, 60],
    }


def test_items_that_the_systems_share_stay_as_they_are(read):
    rows = [esa(s, n, document=f"{d}#{s}") for s in "ab" for d in "xy" for n in (4, 5)]
    assert set(read(*rows)["document"]) == {"4", "5"}


def test_the_placeholder_of_a_campaign_with_no_slider_is_no_score(read):
    major = '[{"start_i":0,"end_i":2,"severity":"major","error_type":["Accuracy"]}]'
    rows = [esa("alder", 1, 0, spans=major), esa("willow", 1, 0)]
    analysis = analyze(read(*rows), "spans")
    assert analysis.primary.key == "weighted_errors"
    assert analysis.results[["system", "weighted_errors"]].values.tolist() == [
        ["willow", 0],
        ["alder", 5],
    ]
    with pytest.raises(InputError, match="--protocol spans"):
        read(*rows, protocol="rating")
