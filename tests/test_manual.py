import re
import shlex
from itertools import takewhile
from pathlib import Path

from django.core.management import get_commands, load_command_class

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    found = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [link for link in found if "://" not in link]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_leads_to_a_file_and_a_heading():
    every = [(page, link) for page in PAGES for link in links(page)]
    assert every
    assert [(page.name, link) for page, link in every if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    listed = links(PAGES[0])
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in listed] == []


def commands(page):
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", page.read_text(encoding="utf-8"))
    lines = "".join(blocks).replace("\\\n", " ")
    for line in re.findall(r"(?m)^(?:\$ )?(?:\w+=\S+ )*hantei (.*)", lines):
        words = shlex.split(line.replace("[", "").replace("]", ""), comments=True)
        yield list(takewhile(lambda word: word not in (">", "|"), words))


def test_every_command_has_the_options_that_the_manual_gives_it():
    every = [words for page in PAGES for words in commands(page)]
    assert len(every) > 80
    for name, *arguments in every:
        command = load_command_class(get_commands()[name], name)
        command.create_parser("hantei", name).parse_args(arguments)
