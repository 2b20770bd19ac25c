"""No message that can reach a browser tells its reader to use an option of a command."""

import ast
import re
from pathlib import Path

import pytest
from django.utils import translation

from judging.services.browser_wording import REWORDINGS, reworded

ROOT = Path(__file__).parents[3]
OPTION = re.compile(r"(?<![\w-])--[a-z]")
TRANSLATORS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "pgettext"}
# What only commands run: their own modules, their set-up, and the readers of answers in files.
COMMANDS_ONLY = re.compile(
    r"/management/|services/storage/(database|backups)|metrics/(human|correlation|formats/answers)/"
    r"|metrics/automatic/files"
)


@pytest.fixture(scope="module")
def naming_options():
    found = {}
    for path in (*ROOT.glob("judging/**/*.py"), *ROOT.glob("metrics/**/*.py")):
        source = path.read_text(encoding="utf-8")
        if COMMANDS_ONLY.search(path.relative_to(ROOT).as_posix()) or not OPTION.search(source):
            continue
        for call in ast.walk(ast.parse(source)):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in TRANSLATORS:
                texts = [each.value for each in call.args if isinstance(each, ast.Constant)]
                found |= {text: path.name for text in texts if OPTION.search(str(text))}
    return found


def test_each_such_message_has_a_rewording_and_each_rewording_a_message(naming_options):
    assert {text: file for text, file in naming_options.items() if text not in REWORDINGS} == {}
    assert REWORDINGS.keys() == naming_options.keys()


@pytest.mark.parametrize("language", ["en", "ja", "zh-hans"])
def test_no_option_is_left_and_the_rest_of_a_text_stays(language):
    with translation.override(language):
        for message in REWORDINGS:
            shown = reworded(f"“a--b.csv”: {translation.gettext(message)} More.")
            assert not OPTION.search(shown), shown
            assert shown.startswith("“a--b.csv”: ")
            assert shown.endswith(" More.")
