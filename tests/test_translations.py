import re

import pytest
from babel.messages.pofile import read_po

from scripts.update_translations import LOCALES, catalog_path, source_messages

PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-z%]")


@pytest.fixture(scope="module")
def wanted():
    return [message for message in source_messages() if message.id]


@pytest.fixture(scope="module", params=LOCALES)
def catalog(request):
    with catalog_path(request.param).open("rb") as file:
        return read_po(file)


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def test_messages_are_found_in_code_and_in_templates(wanted):
    assert {"Readability", "Save and next", "Choose from: %(names)s."} <= {m.id for m in wanted}


def test_every_message_is_translated(wanted, catalog):
    def is_translated(message):
        found = catalog.get(message.id, message.context)
        return found is not None and not found.fuzzy and found.string and all(found.string)

    assert [message.id for message in wanted if not is_translated(message)] == []


def test_no_translation_is_left_over(wanted, catalog):
    keys = {(message.id, message.context) for message in wanted}
    assert [m.id for m in catalog if m.id and (m.id, m.context) not in keys] == []


def test_translations_keep_their_placeholders(catalog):
    changed = [
        message.id
        for message in catalog
        if "%(" in "".join(forms(message.id))
        for translation in forms(message.string)
        if set(PLACEHOLDER.findall(translation)) != set(PLACEHOLDER.findall(forms(message.id)[-1]))
    ]
    assert changed == []
