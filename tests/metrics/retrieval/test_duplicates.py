import pytest

from metrics.errors import InputError
from metrics.retrieval.duplicates import Pair, near_duplicates

# Model-written: an article, its later edition, and another article on the same subject.
EDITIONS = {
    "en": (
        "The old bridge reopened on Monday after two years of repairs. Buses will cross it again "
        "from next week, the city said.",
        "The old bridge reopened on Monday morning after two years of repairs. Buses will cross "
        "it again from next week, the city said. Tolls stay the same.",
        "Repairs to the old bridge cost the city more than planned, and buses were late for years.",
    ),
    "ja": (
        "古い橋は二年間の修理を終え、月曜日に再び開通した。市によると、来週からバスも通る。",
        "古い橋は二年間の修理を終え、月曜日の朝に再び開通した。市によると、来週からバスも通る。料金は同じ。",
        "市が古い橋の修理に使った費用は予定を超え、バスの遅れも二年間続いた。",
    ),
    "zh": (
        "这座旧桥经过两年维修，于星期一重新开通。市政府说，公交车从下周起恢复通行。",
        "這座舊橋經過兩年維修，於星期一上午重新開通。市政府說，公交車從下週起恢復通行。收費不變。",
        "市政府维修旧桥的费用超出预算，公交车两年来经常晚点。",
    ),
}


@pytest.mark.parametrize("language", EDITIONS)
def test_an_edition_is_found_and_another_article_is_not(language):
    early, late, other = EDITIONS[language]
    pairs = near_duplicates({"other": other, "late": late, "early": early}, language)
    assert [pair[:2] for pair in pairs] == [("late", "early")]


def test_the_similarity_is_dice_over_runs_of_three_words():
    # Three runs and four, of which two are shared.
    texts = {"x": "a b c d e", "y": "a b c d f g", "z": "Ａ B, c d E!"}
    assert near_duplicates(texts, "en") == [
        Pair("x", "z", 1),
        Pair("x", "y", 4 / 7),
        Pair("y", "z", 4 / 7),
    ]
    assert near_duplicates(texts, "en", threshold=0.6) == [Pair("x", "z", 1)]


def test_short_texts_match_whole_and_empty_ones_never():
    texts = {"a": "", "b": "…", "c": "𠮷田", "d": "𠮷田。", "e": "𠮷", "f": ""}
    assert near_duplicates(texts, "ja") == [Pair("c", "d", 1)]
    assert near_duplicates({}, "ja") == near_duplicates({"a": "", "b": ""}, "ja") == []


def test_a_pair_is_found_however_far_apart():
    texts = {f"d{n}": f"w{n} x{n} y{n}" for n in range(1200)} | {"copy": "w700 x700 y700"}
    assert near_duplicates(texts, "en") == [Pair("d700", "copy", 1)]


def test_an_impossible_threshold_is_refused():
    with pytest.raises(InputError):
        near_duplicates({}, "en", threshold=50)
