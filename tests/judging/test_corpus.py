import pytest

from judging.corpus import Corpus, Cut, Document, OutputKey
from metrics.text import Passage

SUMMARY = Passage("One. Two. Three.", [(0, 4), (5, 9), (10, 16)])


def corpus(**fields):
    return Corpus(
        "en",
        "en",
        {"d": Document(Passage("x" * 25, [(0, 25)]))},
        ["s", "ref", "full"],
        {OutputKey(system, "d"): SUMMARY for system in ("s", "ref", "full")},
        references=["ref"],
        baselines=["full"],
        **fields,
    )


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({}, "One. Two. Three."),
        # 10% of 25 is 2.5, which rounds up.
        ({"rate": 0.1, "unit": "character"}, "One"),
        ({"rate": 0.1, "unit": "character", "limits": {("d", ""): {"sentence": 2}}}, "One. Two."),
        ({"limits": {("d", "other"): {"sentence": 1}}}, "One. Two. Three."),
    ],
)
def test_only_submissions_are_cut(fields, kept):
    limited = corpus(**fields)
    assert limited.output("s", "d").text == kept
    assert limited.output("ref", "d") == limited.output("full", "d") == SUMMARY


def test_cuts_are_listed_once_for_each_limit():
    limits = {("d", "short"): {"sentence": 1}, ("d", "long"): {"sentence": 3}}
    assert corpus(limits=limits).cuts() == [Cut("s", "d", "", "short", "sentence", 3, 1)]


def test_the_most_specific_output_serves():
    texts = corpus()
    for topic, condition in [("t", "c"), ("t", ""), ("", "c")]:
        texts.submitted[OutputKey("s", "d", topic, condition)] = Passage(f"{topic}/{condition}", [])
    asked = [("t", "c"), ("t", "x"), ("x", "c"), ("x", "x")]
    found = [texts.output("s", "d", *scope).text for scope in asked]
    assert found == ["t/c", "t/", "/c", SUMMARY.text]
    assert texts.output("s", "unknown") is None
