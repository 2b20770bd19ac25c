"""A template loader that translates the fixed words of a judge's screen only once.

It reaches into Django's nodes, which is worth it for as long as benchmarks/screens.py says so.
"""

from typing import Any

from django.template import Context, Template
from django.template.loaders import base, cached
from django.templatetags.i18n import TranslateNode
from django.utils.translation import get_language


class _Remembering(base.Loader):
    """Has each `{% translate "fixed words" %}` of the judges' pages remember its translations."""

    def get_template(self, template_name: str, skip: Any = None) -> Template:
        template = super().get_template(template_name, skip)
        if template_name.startswith("judging/"):
            for node in template.nodelist.get_nodes_by_type(TranslateNode):
                _remember(node)
        return template


class Loader(cached.Loader, _Remembering):
    """In this order, so that only a template that is not yet in the cache is gone through."""


def _remember(node: Any) -> None:
    words = node.filter_expression
    if words.var.literal is None or words.filters or node.asvar or node.message_context:
        return
    translate, known = node.render, {}

    def render(context: Context) -> str:
        if (language := get_language()) not in known:
            known[language] = translate(context)
        return known[language]

    node.render = render
