"""`uv run python -m scripts.record_release` keeps what this version promises, in tests/upgrade.

That is its public names, and a small database with every protocol beside its exports. The texts
are model-written and the answers scripted. Once a version is released, its folder never changes.
"""

import contextlib
import gzip
import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import zipfile
from pathlib import Path

import django

from metrics import __version__

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "upgrade" / __version__
KEPT = re.compile(
    r"(plan|(model_)?answers|checks|results|comparisons|agreement|models|combined)\.csv"
    r"|submissions\.jsonl"
)


def fill() -> None:
    from judging.protocols import all_protocols
    from judging.services.studies import participants
    from judging.services.studies.dry_runs import simulate_study
    from tests.factories import Judge, make_campaign, make_draft, make_study

    name = "Model-written texts, scripted answers"
    for protocol, spec in all_protocols().items():
        campaign = make_campaign(protocol, documents=9, description=name)
        study = make_study(protocol, campaign, name=name)
        *others, unfinished = study.participants.all()
        for judge in others:
            Judge(judge).finish()
        if others:
            Judge(unfinished).answer()
            unfinished = participants.replace(unfinished, "Stopped replying")
        judge = Judge(unfinished).answer()
        if not spec.timed:
            judge.show("1").answer(seed=1)
    simulate_study(make_draft("ranking", make_campaign("rehearsal", language="ja"), "rehearsal"))
    _fill_crowd(name)
    _fill_changed(name)
    _fill_models()


def _fill_crowd(name: str) -> None:
    from django.test import Client

    from judging.services.crowd.links import public_path
    from tests.factories import Judge, make_campaign, make_study

    practice = {
        "document": "d1",
        "texts": ["Story 1.", "St"],
        "expect": [{"best": "A"}],
        "explanation": "B is cut short.",
    }
    study = make_study(
        "pairwise",
        make_campaign("crowd", documents=6),
        "crowd",
        name=name,
        controls={"practice": [practice], "repeats": 1},
        recruitment={"crowd": True, "consent": "Agree?", "finished_code": "DONE"},
    )
    link = (
        Client().post(public_path(study), {"step": "agree", "secret": "0" * 32}).headers["Location"]
    )
    judge = Judge(study.participants.get(token=link.split("/")[2])).answer()
    for position in range(2, judge.participant.total + 1):
        assert judge.show(str(position)).answer().outcome == "saved"


def _fill_changed(name: str) -> None:
    """A study with a named judge, corrected instructions and a late system."""
    from judging.services.studies.freezing import open_study
    from judging.services.studies.instructions import correct_instructions
    from judging.services.tokens import new_api_token
    from tests.factories import SYSTEMS, Judge, make_campaign, make_draft, make_organizer
    from tests.people import give_fields, seat
    from tests.waves import LATE, arrive, grow

    campaign = make_campaign("changed", documents=4, format="markdown", task="shared")
    give_fields(campaign, "domain", ["news", "law"])
    organizer = make_organizer("organizer", campaign)
    new_api_token(organizer, "Thrown away")
    draft = make_draft("rating", campaign, name=name, participants=3, judges_per_item=1)
    seat(draft, organizer, 1, "Judge 1", own_systems=[SYSTEMS[0]])
    study = open_study(draft)
    for judge in study.participants.all():
        Judge(judge).finish()
    arrive(campaign)
    grow(study, systems=[LATE], seed=1)
    Judge(study.participants.last()).answer()
    correct_instructions(study, "Rate each text by itself.", "They were unclear", organizer)


def _fill_models() -> None:
    """A dry run that stopped by its goal, and one on a sample that a model judged whole."""
    from judging.services.model_judges.simulating import simulate_model
    from judging.services.studies.dry_runs import simulate_study
    from tests.factories import SYSTEMS, make_campaign, make_draft

    campaign = make_campaign("sampled", documents=16, systems=SYSTEMS[:3])
    settings = {"criteria": ["fluency"], "participants": 2}
    simulate_study(make_draft("rating", campaign, "goal", goal="best", **settings))
    simulate_model(simulate_study(make_draft("rating", campaign, "sample", sample=10, **settings)))


def record(data: Path) -> None:
    from judging.services.storage.backups.writing import back_up
    from tests.upgrade.exporting import export_all
    from tests.upgrade.surface import surface

    FOLDER.mkdir()
    (FOLDER / "surface.txt").write_text("\n".join(surface()) + "\n", encoding="utf-8")
    shutil.copy(FOLDER.parents[2] / "docs" / "recipes" / "own-protocol.md", FOLDER)
    back_up(FOLDER / "backup.zip")
    with contextlib.closing(sqlite3.connect(data / "hantei.sqlite3")) as database:
        dump = "\n".join(database.iterdump())
    (FOLDER / "database.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))
    export_all(data / "out")
    with zipfile.ZipFile(FOLDER / "exports.zip", "w", zipfile.ZIP_DEFLATED) as exports:
        for path in sorted((data / "out").glob("*/*")):
            name = path.relative_to(data / "out").as_posix()
            if KEPT.fullmatch(path.name):
                exports.write(path, name)
            elif path.name == "study.json":
                described = json.loads(path.read_text(encoding="utf-8"))
                # These are worded, counted or looked up anew by whichever version exports.
                del described["hantei_version"], described["design"]["audit"]
                del described["versions"]
                exports.writestr(name, json.dumps(described, ensure_ascii=False))


def main() -> None:
    if FOLDER.exists():
        sys.exit(
            f"Version {__version__} is recorded already. Raise it in metrics/version.py first."
        )
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="evalsite.settings",
            HANTEI_DATA=data,
            HANTEI_SECRET_KEY="not kept",
            DATABASE_URL="",
        )
        django.setup()
        from django.test.utils import setup_test_environment

        from judging.services.storage.database import prepare_database

        setup_test_environment()
        prepare_database()
        fill()
        record(Path(data))


if __name__ == "__main__":
    main()
