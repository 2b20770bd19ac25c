import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.text import Passage, get_language, length


def passage(code, text, title=""):
    return Passage(text, get_language(code).sentence_spans(text), title)


def test_size_leaves_out_the_headline_and_line_breaks():
    source = passage("ja", "雨だ。\n風だ。", "天気")
    assert (source.size("sentence"), source.size("character")) == (2, 6)


def test_an_unknown_unit_is_refused():
    with pytest.raises(InputError, match="Did you mean “character”"):
        passage("en", "Rain.").cut("characters", 2)


def test_offsets_from_json_make_an_equal_passage():
    assert {Passage("Rain.", [[0, 5]])} == {passage("en", "Rain.")}


@pytest.mark.parametrize(
    ("code", "text", "numbers", "expected"),
    [
        ("ja", "雨だ。 風だ。雪だ。", [1, 3], "雨だ。雪だ。"),
        ("zh", "他说：“好。”下雨了。GDP涨了。", [1, 3], "他说：“好。”GDP涨了。"),
        ("en", "It rained.  It blew. It snowed.", [3, 1, 3], "It rained. It snowed."),
        ("ko", "비가 온다. 춥다. 눈이 온다.", [1, 3], "비가 온다. 눈이 온다."),
        ("bn", "আমি যাব।তুমি এস।সে এল।", [1, 3], "আমি যাব। সে এল।"),
        ("ja", "\u3000雨だ。風だ。\n\u3000雪だ。霧だ。", [1, 4], "雨だ。\n霧だ。"),
        ("en", "One.\nTwo.\nThree.\n \nFour.", [1, 3, 4], "One.\nThree.\n\nFour."),
        ("en", "One.", [], ""),
        # Side by side, each of these pairs would be read as one sentence.
        ("ja", "「行こう。」雨だ。にわかに曇る。", [1, 3], "「行こう。」\nにわかに曇る。"),
        ("zh", "“走吧！”天黑了。他说。", [1, 3], "“走吧！”\n他说。"),
    ],
)
def test_an_extract_reads_naturally_and_splits_into_its_sentences(code, text, numbers, expected):
    assert passage(code, text, "Headline").extract(numbers) == passage(code, expected)


def test_every_sentence_number_out_of_range_is_named():
    with pytest.raises(InputError) as caught:
        passage("en", "One. Two.").extract([0, 1, 3])
    causes = [problem.cause for problem in caught.value.problems]
    assert causes == ["The text has no sentence 0.", "The text has no sentence 3."]


@pytest.mark.parametrize(
    ("text", "unit", "limit", "expected"),
    [
        ("\u3000雨だ。\n\n風だ。雪だ。", "sentence", 2, "\u3000雨だ。\n\n風だ。"),
        ("\u3000雨だ。\n\n風だ。", "character", 5, "\u3000雨だ。\n\n風"),
        ("雨だ。\n\n風だ。", "character", 3, "雨だ。"),
        ("𠮷野家", "character", 1, "𠮷"),
        ("か\u3099き\u3099く", "character", 2, "か\u3099き\u3099"),
        ("葛\U000e0100城", "character", 1, ""),
        ("あｶﾞ", "character", 2, "あ"),
        ("あ👨\u200d👩\u200d👧い", "character", 5, "あ"),
        ("🇯🇵🇧🇩", "character", 3, "🇯🇵"),
        ("雨だ。", "sentence", 0, ""),
    ],
)
def test_a_cut_keeps_the_start_in_whole_characters(text, unit, limit, expected):
    assert passage("ja", text, "題").cut(unit, limit) == passage("ja", expected, "題")


@pytest.mark.parametrize(("unit", "limit"), [("sentence", 1), ("character", 6)])
def test_a_passage_within_its_limit_is_itself(unit, limit):
    source = passage("en", "Rain. \n")
    assert source.cut(unit, limit) is source


@given(st.text("e .。\n\u0301\u09df\u200d\u1112\u1161👩🇯🏽"), st.integers(1, 12))
def test_a_cut_is_the_longest_start_that_fits(text, limit):
    kept = passage("en", text).cut("character", limit)
    ends = [0] + [each.end() for each in regex.finditer(r"\X", text)]
    longest = text[: max(end for end in ends if length(text[:end]) <= limit)]
    assert kept.text == (text if longest == text else longest.rstrip("\n"))
    assert "".join("".join(kept.sentences).split()) == "".join(kept.text.split())
