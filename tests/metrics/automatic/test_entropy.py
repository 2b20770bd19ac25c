import math
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics import InputError, explain, score

OUTPUT = "a b c d x e f g h i y z"
REFERENCES = ["a b c q q q q q q q", "c d q e f g h q h i"]


def slow_fragments(output, references):
    runs = {tuple(r[a:b]) for r in references for b in range(len(r) + 1) for a in range(b)}
    free, found = set(range(len(output))), []
    while candidates := [
        (start, end)
        for start in range(len(output))
        for end in range(start + 1, len(output) + 1)
        if free >= set(range(start, end)) and tuple(output[start:end]) in runs
    ]:
        found.append(max(candidates, key=lambda run: run[1] - run[0]))
        free -= set(range(*found[-1]))
    return sorted(found)


def slow_score(output, references, base):
    lengths = [end - start for start, end in slow_fragments(output, references)]
    if not lengths:
        return 0
    shares = [each / sum(lengths) for each in lengths]
    entropy = -sum(share * math.log2(share) for share in shares)
    penalty = 2 ** abs(len(output) / fmean(map(len, references)) - 1)
    return base ** (-entropy * penalty) * sum(lengths) / len(output)


def test_the_worked_example():
    scores = score(
        [OUTPUT], [[each] for each in REFERENCES], ["entropy", "entropy-h"], language="en"
    )
    assert [row.value for row in scores.by_system()] == pytest.approx(
        [0.519568, 1.752715], abs=1e-6
    )
    assert [row.higher_is_better for row in scores.by_system()] == [True, False]
    assert scores.warnings == []


def test_the_worked_example_is_explained():
    found = explain(OUTPUT, REFERENCES, "entropy", language="en")
    assert [each.text for each in found.fragments] == ["a b c", "d", "e f g h", "i"]
    terms = (found.entropy, found.length_penalty, found.matched_share, found.score)
    assert terms == pytest.approx((1.752715, 1.148698, 0.75, 0.519568), abs=1e-6)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    st.text("abc", max_size=16),
    st.lists(st.text("abcd", max_size=10), min_size=1, max_size=3),
    st.floats(1.1, 1.5),
)
def test_it_equals_the_slow_and_obvious_version(output, references, base):
    spaced, metric = [" ".join(each) for each in references], f"entropy:a={base}"
    found = explain(" ".join(output), spaced, metric, language="en")
    runs = [(each.start // 2, each.start // 2 + each.words) for each in found.fragments]
    assert runs == slow_fragments(output, references)
    [row] = score(
        [" ".join(output)], [[each] for each in spaced], metric, language="en"
    ).by_system()
    assert row.value == pytest.approx(slow_score(output, references, base), abs=1e-9)


def test_entropy_h_leaves_out_and_counts_the_segments_with_no_match():
    scores = score(["a x b", "z", "A"], ["a b", "a", "a"], ["entropy-h", "entropy"], language="en")
    entropy_h, entropy = scores.by_system()
    assert (entropy_h.value, entropy_h.n) == (1, 1)
    assert (entropy.value, entropy.n) == (pytest.approx(1.2 ** -(2**0.5) * 2 / 3 / 3), 3)
    [warning] = scores.warnings
    assert "left out of entropy-h. Count: 2 (2, 3)" in str(warning)


def test_a_one_word_output_scores_1_with_a_warning():
    scores = score(["the", "a b c"], ["the cat sat down", "a b c d"], "entropy", language="en")
    assert scores.value("system", "entropy") == 1
    [warning] = scores.warnings
    assert "cancels the length penalty" in str(warning)
    assert "Count: 1 (1)" in str(warning)


@pytest.mark.filterwarnings("error")
def test_a_long_repetitive_output_overflows_nothing():
    outputs = ["a b " * 5000, "a b " + "x " * 9998, "a " * 10_000]
    scores = score(outputs, ["a b", "a b", "a " * 5000], "entropy", language="en")
    assert [row.value for row in scores.by_item()] == pytest.approx([0, 2 / 10_000, 1.2**-2])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "output", "reference", "expected"),
    [
        ("en", "😀 x  said &quot;no&quot;, co-\nop!", 'said "no" coop', [(5, 24), (26, 32)]),
        ("en", "a<skipped> &amp;lt; b", "< b", [(11, 21)]),
        ("ja", "𠮷\0猫が　走る", "猫が走る", [(2, 7)]),
        ("zh", "😀他們喜歡臺北", "喜歡臺北", [(3, 7)]),
    ],
)
def test_fragments_are_offsets_in_the_text_as_given(language, output, reference, expected):
    fragments = explain(output, reference, "entropy", language=language).fragments
    assert [(each.start, each.end) for each in fragments] == expected
    assert [each.text for each in fragments] == [output[a:b] for a, b in expected]


def test_a_metric_without_an_explanation_says_so():
    with pytest.raises(InputError, match="“bleu” has no explanation"):
        explain("a", "a", "bleu", language="en")
