"""What it costs a study to keep its references and background: processor time and storage.

The background has 20,000 made-up documents of 300 words, and no index. The yardstick is the same
study in a campaign with no references, which keeps nothing.
"""

import random
import resource
import sqlite3
import tempfile
from pathlib import Path

from support.server import Installation, scratch_installation

STUDIES = '[studies.first]\nprotocol = "rating"\n[studies.second]\nprotocol = "rating"\n'
WORDS = [f"w{number}x" for number in range(50_000)]
chance = random.Random(1)


def text(words: int) -> str:
    return " ".join(WORDS[int(len(WORDS) ** chance.random()) - 1] for _ in range(words))


def write_campaign(folder: Path, documents: int, systems: int, settings: str) -> Path:
    folder.mkdir()
    (folder / "campaign.toml").write_text(f'language = "en"\nsentences = "lines"\n{settings}')
    rows = (f"d{number},{text(300)}\n" for number in range(documents))
    (folder / "documents.csv").write_text("document,text\n" + "".join(rows))
    if systems:
        rows = (f"s{s},d{d},{text(50)}\n" for s in range(systems) for d in range(documents))
        (folder / "outputs.csv").write_text("system,document,text\n" + "".join(rows))
    return folder


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def kept_megabytes(installation: Installation) -> float:
    database = sqlite3.connect(Path(installation.environment["HANTEI_DATA"], "hantei.sqlite3"))
    [size] = database.execute("SELECT TOTAL(LENGTH(packed)) FROM judging_scorepart").fetchone()
    database.close()
    return size / 1e6


def main() -> None:
    with scratch_installation() as installation, tempfile.TemporaryDirectory() as scratch:
        scored = 'references = ["s0"]\nbackground = "archive"\n'
        for key, *campaign in (
            ("archive", 20_000, 0, ""),
            ("plain", 200, 6, STUDIES),
            ("scored", 200, 6, scored + STUDIES),
        ):
            installation.run("import_campaign", write_campaign(Path(scratch, key), *campaign))
        print("command                      seconds  MB kept in all")
        for command in (
            ("open_study", "plain/first"),
            ("open_study", "scored/first"),
            ("open_study", "scored/second"),
            ("export_study", "scored/first", "--tables-only", "--out", Path(scratch, "out")),
        ):
            before = processor_seconds()
            installation.run(*command)
            seconds = processor_seconds() - before
            print(f"{' '.join(command[:2]):28}{seconds:8.1f}{kept_megabytes(installation):8.1f}")


if __name__ == "__main__":
    main()
