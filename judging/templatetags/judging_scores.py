"""Lets a study's results page include its scores."""

from django import template

from judging.admin.scores.tables import study_panel

register = template.Library()
register.simple_tag(study_panel, name="score_panel")
