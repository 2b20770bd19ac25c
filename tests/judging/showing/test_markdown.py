import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.showing.code import LANGUAGES, highlighted
from judging.showing.markdown import render_markdown
from judging.showing.texts import Html
from metrics.text.conversations import conversation_text
from tests.hostile_markdown import ATTACKS, SHAPES

ACTIVE_TAGS = {"a", "img", "script", "style", "form", "input", "iframe", "svg", "link", "section"}
ACTIVE_ATTRIBUTES = ("on", "href", "src", "style", "id", "name", "mathcolor")
PIECES = [*"*`$|>-#[]()\\\n\n ", "**", "```", "$$", "<b>", "&amp;", "word", "𠮷", "⟦user⟧"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.open = [], [], "", []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs
        self.open += [tag] * (tag not in ("br", "hr"))

    def handle_endtag(self, tag):
        assert tag in ("br", "hr") or self.open.pop() == tag

    def handle_data(self, data):
        self.text += data

    @property
    def is_inert(self):
        has_active = any(name.startswith(ACTIVE_ATTRIBUTES) for name, _ in self.attributes)
        return not (self.open or has_active or ACTIVE_TAGS.intersection(self.tags))


def page(text):
    return Page(render_markdown(text))


@pytest.mark.parametrize(
    ("text", "tags", "words"),
    [
        ("# Title", "h3", "Title"),
        ("1. **a**\n   - `b`", "ol li strong ul li code", "a b"),
        ("a\nb", "p br", "a b"),
        ("| a | b |\n|--|--|\n| c | d |", "div table thead tr th th tbody tr td td", "a b c d"),
        ("```python\nif a < 1:\n```", "pre small code span span", "pythonif a < 1:"),
        ("```nonesuch\nif a\n```", "pre small code", "nonesuchif a"),
        ("[a](http://b/%20é)", "p u span", "a (http://b/%20é)"),
        (r"$\frac{a}{b}$", "p span math mrow mfrac mrow mi mrow mi", "ab"),
        ("$$\na\n+ b\n$$", "span math mrow mi mo mi", "a+b"),
    ],
)
def test_what_markdown_becomes(text, tags, words):
    shown = page(text)
    assert (shown.tags, shown.text.split()) == (tags.split(), words.split())


@pytest.mark.parametrize(
    "text",
    ["$x$", "so $2x + 1 = 5$.", "the $n$th", "$$x^2$$", r"\( a_1 \)", r"\[ a = b \]", "$ x^2 $"],
)
def test_formulas_are_found(text):
    assert page(text).tags.count("math") == 1


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "from $5-$10 a day",
        "$5, $10 or $20",
        "US$5 or HK$40",
        "$5 for one, or 6$ for two",
        "5 $ = 4 € or 6 $",
        "料金は$5か、または6$です",
        "$HOME/$USER",
        "Cheap ($), middling ($$) or dear ($$$)",
        "The cafe is $$ and the grill is $$",
    ],
)
def test_prices_stay_text(text):
    assert page(text).text.strip() == text


def test_a_formula_in_code_and_a_citation_stay_text():
    assert page(r"`$x$` \[12\] \$y\$").text.strip() == "$x$ [12] $y$"


@pytest.mark.parametrize("attack", ATTACKS, ids=lambda each: each[:30])
def test_hostile_markdown_is_inert_and_can_be_read(attack):
    shown = page(attack)
    assert shown.is_inert
    assert "canary" in shown.text
    assert not [value for _name, value in shown.attributes if "9999" in value]


@given(texts)
def test_any_text_is_inert_and_keeps_its_words(text):
    shown = page(text)
    assert shown.is_inert
    assert shown.text.count("𠮷") == text.count("𠮷")


@given(st.lists(texts, min_size=1, max_size=3), st.booleans(), st.booleans())
def test_a_text_to_mark_is_exactly_the_text(contents, markdown, as_turns):
    turns = conversation_text({"role": '"><b>', "content": each} for each in contents)
    text = turns if as_turns else contents[0]
    shown = Page(Html(markdown).to_mark(text))
    assert shown.is_inert
    assert shown.text == text


def test_a_text_to_mark_shows_what_its_signs_mean():
    html = Html(markdown=True).to_mark("**a**\n```\n**b**\n```")
    assert "<b>a</b>" in html
    assert '<p class="line md-code">**b**</p>' in html


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_colours_change_no_character_of_the_code(language):
    code = '\n\tif (a < "b") { return 1; } # </code>\n\n'
    assert Page(highlighted(code, language)).text == code


def calls_to_render(text):
    """The count of function calls, which unlike a time is the same on every run."""
    calls = []
    sys.setprofile(lambda _frame, event, _argument: event == "call" and calls.append(None))
    try:
        html = render_markdown(text)
    finally:
        sys.setprofile(None)
    return len(calls), len(html)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [name for name in SHAPES if name != "open comments in code"])
def test_the_work_and_the_html_are_limited_by_the_length(shape):
    text = SHAPES[shape](2000)
    calls, size = calls_to_render(text)
    assert calls < 200 * len(text)
    assert size < 20 * len(text)
