"""The file is what Pearmut 1.1.6 wrote while a script worked its page, on model-written texts.

"first" answered both documents, and then changed one score of the first from 30 to 20.
"second" answered one, was reset, and answered it again.
"""

import json
from pathlib import Path

import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers

LOG = Path(__file__).parent / "files" / "pearmut-1.1.6.jsonl"
RESET = {"user_id": "u", "annotation": "__RESET__"}


def entry(annotation, item_i=0, user="u", **segment):
    item = {"src": f"Source {item_i}", "tgt": dict.fromkeys(annotation or "a", "a😀b")} | segment
    return {"user_id": user, "item_i": item_i, "item": [item], "annotation": [annotation]}


def scored(score, *spans):
    listed = [{"start_i": a, "end_i": b, "severity": "major", "category": None} for a, b in spans]
    return {"score": score, "error_spans": listed}


@pytest.fixture
def analyzed(tmp_path):
    def run(*entries):
        lines = [each if isinstance(each, str) else json.dumps(each) for each in entries]
        (tmp_path / "log.jsonl").write_text("\n".join(lines), encoding="utf-8")
        return analyze(read_answers(tmp_path / "log.jsonl", "spans", "pearmut"), "spans")

    return run


def means(analysis):
    return {(r.system, r.criterion): r.mean for r in analysis.results.itertuples()}


def test_a_real_log():
    analysis = analyze(read_answers(LOG, "spans", "pearmut"), "spans")
    results = analysis.results.set_index("system")
    assert results["mean"].to_dict() == pytest.approx(
        {"alpha": (20 + 100 + (95 + 90) / 2) / 3, "beta": (60 + 70 + (40 + 30) / 2) / 3}
    )
    assert results.weighted_errors.tolist() == pytest.approx([5 / 3, (6 + 1 + 5) / 3])
    reasons = {"answered again later": 4, "cleared by a reset": 2}
    assert (analysis.facts["exclusion_reasons"], analysis.facts["documents"]) == (reasons, 2)
    spans = analysis.details["spans"].fillna({"start": -1, "end": -1})
    assert sorted(spans[["start", "end", "severity", "text"]].values.tolist()) == [
        [-1, -1, "major", ""],
        [0, 2, "major", "昨日"],
        [0, 2, "minor", "𠮷田"],
        [0, 3, "major", "昨日は"],
        [5, 9, "minor", "忙しい😀"],
        [14, 17, "major", "閉めた"],
    ]


@pytest.mark.slow
def test_the_dashboards_download_reads_like_the_log(analyzed):
    log = [json.loads(line) for line in LOG.read_text(encoding="utf-8").splitlines()]
    assert analyzed({"campaign": log}).results.equals(analyzed(*log).results)
    assert analyzed({"x": log, "y": log}).facts["conditions"] == ["x", "y"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("units", "text"),
    [((1, 1), "😀"), ((2, 2), "😀"), ((0, 2), "a😀"), ((2, 3), "😀b"), ((3, 4), "b"), ((4, 4), "")],
)
def test_either_half_of_a_pair_takes_the_whole_character(analyzed, units, text):
    assert analyzed(entry({"a": scored(1, units)})).details["spans"].text.tolist() == [text]


@pytest.mark.slow
def test_what_a_reset_or_a_later_line_undoes(analyzed):
    first, second = entry({"a": scored(10)}), entry({"b": scored(20)}, 1)
    other = entry({"c": scored(30)}, user="v")
    assert means(analyzed(first, second, other, RESET)) == {("c", "score"): 30}
    assert means(analyzed(first, second, RESET | {"item_i": 0})) == {("b", "score"): 20}
    assert means(analyzed(first, entry({"a": scored(None)}), second)) == {("b", "score"): 20}
    assert len(means(analyzed(first, entry({"b": scored(20)})))) == 2


def test_checks_forms_and_welcome_screens_are_left_out(analyzed):
    analysis = analyzed(
        entry({"a": scored(10), "bad": scored(0)}, validation={"bad": {"score": [0, 20]}}),
        entry({"a": scored(99)}, "welcome_0"),
        entry(None, 1, text="Age?", form="number") | {"annotation": [30]},
        entry(None, 2),
    )
    assert means(analysis) == {("a", "score"): 10}
    assert list(analysis.facts["exclusion_reasons"].values()) == [1, 1, 1]
    assert analysis.facts["blank_answers"] == 1


@pytest.mark.slow
def test_sliders_are_criteria_and_without_any_the_errors_are_the_score(analyzed):
    sliders = analyzed(entry({"a": scored(None, (0, 0)) | {"sliders": {"x": 3, "y": 4}}}))
    assert means(sliders) == {("a", "x"): 3, ("a", "y"): 4}
    assert len(sliders.details["spans"]) == 1
    bare = entry({"a": scored(None, (0, 0)) | {"sliders": {}}})
    assert means(analyzed(bare)) == {("a", "mqm"): -5}
    assert means(analyzed(bare | {"actions": [{"action": "submit_skip"}]})) == {}


def test_each_malformed_line_is_named(analyzed):
    good = entry({"a": scored(1)})
    bad = [
        "{",
        good | {"user_id": None},
        good | {"item": "text"},
        good | {"annotation": []},
        entry({"a": 5}),
        entry({"a": scored(1, (2, 1))}),
        entry({"a": {"error_spans": 3}}),
    ]
    with pytest.raises(InputError) as raised:
        analyzed(good, "", *bad)
    assert [each.row for each in raised.value.problems] == list(range(3, 10))
    with pytest.raises(InputError, match="row 2, column score"):
        analyzed(good, entry({"a": scored("high")}, 1))
