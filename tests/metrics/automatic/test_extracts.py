import pytest

from metrics import InputError, Item, Passage, explain, extract_errors, score

NAMES = ["one", "two", "six", "ten", "red", "big", "old", "new", "low", "hot"]


def extract(*numbers):
    return " ".join(f"This is sentence {NAMES[number - 1]}." for number in numbers)


SOURCE = extract(*range(1, 11))
EXPERTS = [extract(1, 2, 3), extract(2, 6, 7, 8)]


def run(output, experts, metric="coincidence", source=None, language="en"):
    references = [[each] for each in experts]
    return score([output], references, metric, language=language, sources=[source])


def value(*arguments, **more):
    return run(*arguments, **more).by_system()[0].value


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("coincidence", 0.458333),
        ("extract-recall", 0.458333),
        ("extract-precision", (2 / 3 + 1 / 3) / 2),
        ("extract-f", (2 / 3 + 2 / 7) / 2),
    ],
)
def test_the_worked_example(metric, expected):
    scores = run(extract(1, 2, 5), EXPERTS, metric, SOURCE)
    assert scores.value("system", metric) == pytest.approx(expected, abs=1e-6)
    assert scores.warnings == []


def test_white_space_punctuation_and_width_are_ignored_but_words_are_not():
    expert = "「ＡＢＣ社」は、１２日に発表した。ｶﾒﾗを売る。雨が降る。"
    assert (
        value("ABC社は 12日に発表した\nカメラを売る！雪が降る。", [expert], language="ja") == 2 / 3
    )


def test_repeating_a_sentence_gains_nothing():
    assert value(extract(1, 1, 1), [extract(1, 2)]) == 1 / 2
    assert value(extract(1, 1, 1), [extract(1, 2)], "extract-precision") == 1 / 3


def test_given_sentences_are_not_split_again():
    whole = Passage(extract(1, 2), [(0, len(extract(1, 2)))])
    assert value(whole, [extract(1, 2)]) == 0
    assert ":sentences=given:" in run(whole, [whole]).by_system()[0].signature


def test_wangs_prefix_rule_confuses_sentences_and_warns_of_it():
    first, second = (
        "国务院总理今天在北京人民大会堂会见了客人。",
        "国务院总理今天在北京人民大会堂发表了讲话。",
    )
    more = {"source": first + second, "language": "zh"}
    assert value(first, [second], **more) == 0
    assert value(first, [second], "coincidence:prefix=16", **more) == 0
    assert run(first, [second], "coincidence:prefix=16", **more).warnings == []
    scores = run(first, [second], "coincidence:prefix=15", **more)
    assert scores.value("system", "coincidence:prefix=15") == 1
    [warning] = scores.warnings
    assert "share a prefix of 15 characters" in str(warning)


@pytest.mark.parametrize(
    ("output", "experts", "source", "fault"),
    [
        (extract(1, 2) + " This is made up.", EXPERTS, SOURCE, "not in the source, so"),
        (extract(2, 1, 5), EXPERTS, SOURCE, "not in the source's order"),
        (extract(1), EXPERTS, SOURCE, "rate unlike"),
        (SOURCE, EXPERTS, None, "rate unlike"),
        ("x" * 1001, ["y"], None, "longer than 1,000"),
        (extract(1), ["A free summary."], SOURCE, "References have sentences that are not in"),
    ],
)
def test_each_of_wangs_conditions_is_warned_of_once(output, experts, source, fault):
    [warning] = run(output, experts, ["coincidence", "extract-f"], source).warnings
    assert fault in str(warning)


def test_a_sentence_that_the_source_repeats_may_stand_at_either_place():
    assert run(extract(2, 1), [extract(1, 2)], source=extract(1, 2, 1)).warnings == []


def test_an_empty_extract_scores_0_and_an_empty_expert_does_not_count():
    assert value("", EXPERTS, "extract-f") == value("", EXPERTS, "extract-precision") == 0
    assert value(extract(1), ["", extract(1, 2)]) == 1 / 2
    scores = score([extract(1)] * 2, [extract(1), "…"], "coincidence", language="en")
    assert [(row.value, row.n) for row in scores.by_system()] == [(1, 1)]
    assert "references have no sentence" in str(scores.warnings[0])


THREE_EXPERTS = [extract(1, 2, 9), extract(2, 7, 9), extract(3, 7, 9)]


def test_an_extract_is_explained_by_its_sentences():
    output = extract(1, 2, 5) + " Made up."
    found = explain(output, THREE_EXPERTS, "coincidence", language="en", source=SOURCE)
    assert [(each.number, each.experts) for each in found.matched] == [(1, 1), (2, 2)]
    assert [(each.number, output[each.start : each.end]) for each in found.wrong] == [
        (5, extract(5)),
        (None, "Made up."),
    ]
    assert [(each.number, each.text) for each in found.missed] == [(7, extract(7)), (9, extract(9))]


def test_half_of_the_experts_are_not_most():
    found = explain(extract(5), EXPERTS, "coincidence", language="en")
    assert [each.text for each in found.missed] == [extract(2)]


def test_errors_are_listed_and_counted_by_position():
    experts = dict(zip("abc", THREE_EXPERTS, strict=True))
    items = [
        Item("d1", {"s": extract(1, 2, 5)}, experts, SOURCE),
        Item("d2", {"s": extract(6, 9) + " Made up."}, experts, SOURCE),
    ]
    errors = extract_errors(items, language="en")
    assert [(each.key, each.error, each.sentence) for each in errors.sentences] == [
        ("d1", "wrong", 5),
        ("d1", "missed", 7),
        ("d1", "missed", 9),
        ("d2", "wrong", 6),
        ("d2", "wrong", None),
        ("d2", "missed", 2),
        ("d2", "missed", 7),
    ]
    assert errors.positions == [
        ("s", 1, 4, 2, 0, 1),
        ("s", 2, 4, 0, 0, 0),
        ("s", 3, 4, 0, 2, 0),
        ("s", 4, 4, 0, 0, 2),
        ("s", 5, 4, 1, 0, 1),
        ("s", None, 0, 0, 1, 0),
    ]


def test_errors_need_a_metric_that_matches_sentences():
    with pytest.raises(InputError, match="does not match sentences"):
        extract_errors([Item(1, {"s": "a"}, {"r": "a"})], "bleu", language="en")
