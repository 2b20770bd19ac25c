"""Sound input with a few things wrong, which gets further into a reader than noise does.

HANTEI_TEST_ROUNDS=100 makes each of these tests a hundred times as long.
"""

import copy
import json
import os
import random
import re
from urllib.parse import urlencode

ROUNDS = float(os.environ.get("HANTEI_TEST_ROUNDS", "1"))

TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "\U0010ffff", "\n", "a\r\nb", "\u2028", "\ufeff", "\u0301"),
    *("0", "-1", "1", "2", "0.5", "1e308", "-1e308", "1e999", "1e-320", "nan", "inf", "1,5"),
    *("²", "٣", "１", "9" * 10, "9" * 19, "9" * 30, "9" * 400, "9" * 5000, "x" * 300),
    *(
        "%s",
        "%(a)s",
        "{0}",
        "{",
        "../..",
        "/",
        "\\",
        "'",
        '"',
        "|",
        ":",
        "=",
        "-",
        "<",
        "&",
        "100%",
    ),
    *("[]", "{}", "[[]]", "[{}]", "null", "true", "[[1,0]]", "[[0,1e999]]", '["\\ud800"]'),
    *('["\\u0000"]', "[" * 2000, "0001-01-01T00:00:00+23:59", "99:99:99", "http://[", "a|a", "A"),
]
VALUES = [
    *(None, True, False, 0, -1, 1, 2, 0.5, 2**31, 2**63, 10**400, 1e308, 1e-320),
    *(float("inf"), float("nan"), [], {}, [[]], [{}], [None], [1], {"a": {}}, {"": None}),
]


def chances(name, count):
    """A generator of its own for each round, so that one that fails can be run alone."""
    return (random.Random(f"{name} {n}") for n in range(max(1, round(count * ROUNDS))))


def mutated_text(text, chance):
    pieces = re.findall(r"[\w.]+|\W", text) or [""]
    for _ in range(chance.randint(1, 2)):
        words = [n for n, piece in enumerate(pieces) if piece[:1].isalnum()] or [0]
        place = chance.choice(words) if chance.random() < 0.8 else chance.randrange(len(pieces))
        pieces[place] = chance.choice(TEXTS if chance.random() < 0.8 else pieces)
    lines = "".join(pieces).split("\n")
    if chance.random() < 0.2:
        lines[chance.randrange(len(lines))] = chance.choice(lines)
    return "\n".join(lines)


def mutated_bytes(content, chance):
    changed = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        changed[chance.randrange(len(changed))] = chance.choice([0, 255, chance.randrange(256)])
    return bytes(changed[: chance.randrange(len(changed))] if chance.random() < 0.1 else changed)


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def mutated_value(value, chance):
    """Lists and dicts, with one part replaced, renamed or removed."""
    value = copy.deepcopy(value)
    holder, key = chance.choice(list(_places(value)))
    kind = chance.random()
    if kind < 0.1:
        del holder[key]
    elif kind < 0.15 and isinstance(holder, dict):
        holder[chance.choice(TEXTS)] = holder.pop(key)
    else:
        is_alike = isinstance(holder[key], str) == (kind < 0.8)
        holder[key] = copy.deepcopy(chance.choice(TEXTS if is_alike else VALUES))
    return value


def mutated_form(form, chance):
    """As a request's body, which can spell bytes that are not UTF-8."""
    form = {name: str(value) for name, value in form.items()}
    for name in chance.sample(sorted(form), min(len(form), chance.randint(1, 2))):
        kind = chance.random()
        if kind < 0.1:
            del form[name]
        else:
            form[name] = mutated_text(form[name], chance) if kind < 0.4 else chance.choice(TEXTS)
    return urlencode(form, errors="surrogatepass")


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(k)} = {as_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    # TOML has no null, and JSON has no date.
    return (
        "1979-05-27" if value is None else json.dumps(value, ensure_ascii=False).replace("\x7f", "")
    )


def encoded(text):
    return text.encode(errors="surrogatepass")
