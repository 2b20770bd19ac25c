import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics.errors import InputError
from metrics.text import get_language


@pytest.mark.parametrize(
    ("typed", "tag", "code"),
    [
        ("ja", "ja", "ja"),
        (" JA-jp ", "ja-JP", "ja"),
        ("jpn", "ja", "ja"),
        ("zh-hant", "zh-Hant", "zh"),
        ("zh_TW", "zh-TW", "zh"),
        ("chi", "zh", "zh"),
        ("zh-cmn-Hans-CN", "zh-Hans-CN", "zh"),
        ("zh-yue", "yue", "yue"),
        ("en-GB", "en-GB", "en"),
        ("en-UK", "en-GB", "en"),
        ("bn", "bn", "bn"),
        ("es-419", "es-419", "es"),
        ("de-CH-1996", "de-CH-1996", "de"),
        ("iw", "he", "he"),
        ("sh", "sr-Latn", "sr"),
        ("ain", "ain", "ain"),
        ("und", "und", "und"),
        ("qaa-x-Mine", "qaa-x-mine", "qaa"),
    ],
)
def test_tags_are_made_canonical(typed, tag, code):
    language = get_language(typed)
    assert (language.tag, language.code) == (tag, code)


@pytest.mark.parametrize("tag", ["ar", "he", "fa", "ur", "dv", "ckb", "yi", "pa-Arab", "pa-PK"])
def test_scripts_written_from_the_right(tag):
    assert get_language(tag).direction == "rtl"


@pytest.mark.parametrize("tag", ["ja", "en-EG", "pa", "ar-Latn", "und", "qaa"])
def test_scripts_written_from_the_left(tag):
    assert get_language(tag).direction == "ltr"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("jp", "ja"),
        ("cn", "zh"),
        ("us", "en"),
        ("gr", "el"),
        ("japanese", "ja"),
        ("Japanse", "ja"),
        ("日本語", "ja"),
        ("中文", "zh"),
        ("Traditional Chinese", "zh-Hant"),
        ("ja_JP.UTF-8", "ja"),
    ],
)
def test_an_unknown_tag_gets_a_suggestion(typed, meant):
    with pytest.raises(InputError) as caught:
        get_language(typed)
    assert str(caught.value) == f"“{typed}” is not a known language tag. Did you mean “{meant}”?"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "Use a BCP 47 tag"),
        ("xx", "Use a BCP 47 tag"),
        ("en-ja", "“JA” is not a known region"),
        ("zh-Trad", "“Trad” is not a known script"),
        ('ja" onload="x', "not a known language tag"),
    ],
)
def test_a_bad_tag_is_refused_with_its_cause(typed, message):
    with pytest.raises(InputError, match=message):
        get_language(typed)


@given(st.from_regex(r"[a-z]{2,3}(-Latn|-Hant)?(-TW|-su|-001)?", fullmatch=True))
def test_a_canonical_tag_names_the_same_language(typed):
    try:
        language = get_language(typed)
    except InputError:
        return
    assert get_language(language.tag) == language
