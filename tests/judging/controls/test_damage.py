import random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from judging.controls.damage import can_damage, damaged

# Model-written: a text, and another to take words from.
TEXTS = {
    "en": (
        "The council approved the new bridge on Monday, and work will begin in the spring.",
        "Heavy rain closed several mountain roads while farmers waited for better weather.",
    ),
    "ja": (
        "\u3000市議会は月曜日、新しい橋の建設を承認した。\n工事は春に始まる予定だ。",
        "大雨で山道が何本も通行止めになり、農家は天候の回復を待っている。",
    ),
    "zh": (
        "市议会周一批准了新桥的建设，工程将于春季开始。",
        "暴雨导致多条山路封闭，农民们正在等待天气好转。",
    ),
}


@pytest.mark.parametrize("language", TEXTS)
@given(seed=st.integers(0, 10_000))
def test_a_copy_loses_much_and_keeps_its_look(language, seed):
    text, donor = TEXTS[language]
    copy = damaged(text, [donor], random.Random(seed))
    assert copy == damaged(text, [donor], random.Random(seed))
    assert (copy[:2], copy[-1], copy.count("\n")) == (text[:2], text[-1], text.count("\n"))
    assert 0.7 < len(copy) / len(text) < 1.5
    assert (" " in copy) == (language == "en")
    units = text.split() if language == "en" else regex.findall(r"\p{L}{2}", text, overlapped=True)
    kept = copy.split() if language == "en" else copy
    assert sum(unit not in kept for unit in units) >= len(units) / 5


@given(st.text("ab 橋𠮷。\n\u0301👩\u200d", max_size=40), st.integers(0, 100))
def test_whatever_can_be_damaged_is_changed_even_without_donors(text, seed):
    if can_damage(text):
        assert damaged(text, [], random.Random(seed)) != text


@pytest.mark.parametrize("text", ["", "Yes, thank you.", "はい。", "ha ha ha ha ha ha"])
def test_a_short_text_is_left_alone(text):
    assert not can_damage(text)
