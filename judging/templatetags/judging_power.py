from typing import Any

from django import template

from judging.admin.studies.power import panel

register = template.Library()


@register.simple_tag(takes_context=True)
def power_panel(context: template.RequestContext) -> dict[str, Any]:
    return panel(context["study"], context["request"].GET)
