"""Showing an organizer what judges picked, marked or corrected. Texts are always escaped."""

from typing import Any

from django import template

from judging.models import Campaign, Study
from metrics.text.edits import changes

register = template.Library()


@register.simple_tag
def study_called(campaign: Campaign, key: str) -> Study:
    return campaign.studies.get(key=key)


@register.simple_tag
def changed_stretches(before: str, after: str) -> list[tuple[str, str]]:
    return list(changes(before, after))


@register.simple_tag
def sentence_votes(answers: list[tuple[Any, list[dict[str, Any]]]]) -> list[dict[str, Any]]:
    """Each sentence of a document, with the judges who picked it."""
    sentences: dict[int, dict[str, Any]] = {}
    for voter, rows in answers:
        for row in rows:
            sentence = sentences.setdefault(row["sentence"], {"text": row["text"], "voters": []})
            sentence["voters"] += [voter] * row["value"]
    return list(sentences.values())


@register.simple_tag
def marked_stretches(text: str, parts: str) -> list[tuple[str, str]]:
    """The text as pairs of an unmarked stretch and the marked one after it."""
    edges = [int(edge) for part in parts.split("|") for edge in part.split(":")]
    edges = [0, *edges, len(text), len(text)]
    return [
        (text[edges[at] : edges[at + 1]], text[edges[at + 1] : edges[at + 2]])
        for at in range(0, len(edges) - 2, 2)
    ]
