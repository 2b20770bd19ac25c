"""A conversation as one text, in which a line such as ⟦user⟧ opens each turn:

    ⟦user⟧
    Name a prime.

    ⟦assistant⟧
    Seven.

Only a text that starts with such a line is a conversation. In an output, the last turn is the one
that is judged, measured and scored, and the turns before it are shown for context.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from metrics.text.characters import Span, trim

_MAX_ROLE = 40
_ROLE = rf"⟦([^⟦⟧\r\n]{{1,{_MAX_ROLE}}})⟧"
_OPENING = re.compile(rf"(?:\A|\n\n){_ROLE}(?:\n|\Z)")
# A line of a turn that could be taken for an opening gets one more of this invisible character.
_GUARD = "\u2060"
_TO_GUARD = re.compile(rf"(?<![^\r\n])(?={_GUARD}*+{_ROLE}(?![^\r\n]))")
_GUARDED = re.compile(rf"(?<![^\r\n]){_GUARD}(?={_GUARD}*+{_ROLE}(?![^\r\n]))")


class Turn(NamedTuple):
    role: str
    # Where its content is in the conversation's text.
    span: Span


def is_conversation(text: str) -> bool:
    return text.startswith("⟦") and _OPENING.match(text) is not None


def is_user(role: str) -> bool:
    return role.casefold() in ("user", "human")


def conversation_text(messages: Iterable[Mapping[str, str]]) -> str:
    """The text for a list of `{role, content}`, from which `messages_of` gives the list back."""
    return "\n\n".join(
        f"⟦{_plain_role(each['role'])}⟧\n{_TO_GUARD.sub(_GUARD, each['content'])}"
        for each in messages
    )


def messages_of(text: str) -> list[dict[str, str]] | None:
    """A conversation's list of `{role, content}`, or None for any other text."""
    return [
        {"role": role, "content": _GUARDED.sub("", text[start:end])}
        for role, (start, end) in turns_of(text)
    ] or None


def turns_of(text: str) -> list[Turn]:
    """Empty for a text that is no conversation."""
    if not is_conversation(text):
        return []
    openings = list(_OPENING.finditer(text))
    ends = [each.start() for each in openings[1:]] + [len(text)]
    return [Turn(each[1], (each.end(), end)) for each, end in zip(openings, ends, strict=True)]


def said_in(text: str) -> str:
    """A conversation without the lines that name its speakers, or any other text as it is."""
    messages = messages_of(text)
    return "\n\n".join(each["content"] for each in messages) if messages else text


def spans_by_turn(text: str, find: Callable[[str], list[Span]]) -> list[Span]:
    """What `find` finds in a text, such as sentences. In a conversation it sees each turn alone."""
    if not (turns := turns_of(text)):
        return find(text)
    return [
        (first + start, first + end)
        for _role, (first, last) in turns
        for start, end in find(text[first:last])
    ]


def within_turns(text: str, spans: Iterable[Span]) -> list[Span]:
    """The spans, cut into a piece for each turn, so that none holds a line that names a speaker."""
    if not (turns := turns_of(text)):
        return list(spans)
    pieces = (
        trim(text, max(start, first), min(end, last))
        for start, end in spans
        for _role, (first, last) in turns
        if start < last and first < end
    )
    return list(filter(None, pieces))


def split_last_turn(text: str) -> tuple[str, str]:
    """All that comes before the last turn's content, and that content.

    A text that is no conversation has nothing before it. `with_last_turn` joins the two again.
    """
    if not (turns := turns_of(text)):
        return "", text
    start = turns[-1].span[0]
    return text[:start].removesuffix("\n") + "\n", _GUARDED.sub("", text[start:])


def turns_before(earlier: str, source: str) -> list[dict[str, str]]:
    """The turns before an output, without those that are shown as its source."""
    messages = (messages_of(earlier) or [])[:-1]
    shared = [each["content"] for each in messages_of(source) or [{"content": source}]]
    if source and [each["content"] for each in messages[: len(shared)]] == shared:
        return messages[len(shared) :]
    return messages


def with_last_turn(earlier: str, content: str) -> str:
    return earlier + _TO_GUARD.sub(_GUARD, content) if earlier else content


def _plain_role(role: str) -> str:
    return " ".join(re.sub("[⟦⟧]", " ", role).split())[:_MAX_ROLE] or "?"
