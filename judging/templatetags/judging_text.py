"""Showing users' text. It is always escaped."""

import functools

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt

from metrics.text import get_language

register = template.Library()

# No HTML, and no images: a page loads nothing from anywhere else.
_markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
@functools.lru_cache(maxsize=64)
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.simple_tag
@functools.lru_cache(maxsize=64)
def lang(tag: str) -> SafeString:
    """The attributes that give a text its language's fonts, line breaking and direction."""
    language = get_language(tag)
    return format_html('lang="{}" dir="{}"', language.tag, language.direction)


@register.simple_tag
def prose(text: str, tag: str) -> SafeString:
    """A paragraph for each line. The element's text content is exactly the text."""
    if not text.strip():
        return format_html('<p class="empty">{}</p>', _("(This text is empty.)"))
    lines = [("line" if line.strip() else "gap", line) for line in text.split("\n")]
    paragraphs = format_html_join("\n", '<p class="{}">{}</p>', lines)
    return format_html('<div class="prose" {}>{}</div>', lang(tag), paragraphs)
