"""`python -m tests.upgrade.exporting FOLDER` exports every opened study, in one process."""

import sys
from pathlib import Path

import django


def export_all(folder):
    from judging.models import Study
    from judging.services.results.exporting import export_study
    from judging.services.storage.database import prepare_database

    prepare_database()
    for study in Study.objects.exclude(state="draft"):
        export_study(study, folder / str(study).replace("/", "."), tables_only=True)


def answer_once_more():
    """In every open study, by a link that was handed out before the upgrade."""
    from django.db.models import F
    from django.test.utils import setup_test_environment

    from judging.models import Participant
    from tests.factories import Judge

    setup_test_environment()
    at_work = Participant.objects.filter(study__state="open", revoked_at=None, answered__gt=0)
    for judge in at_work.filter(answered__lt=F("total")):
        print(judge.study.protocol, Judge(judge).answer().outcome)


if __name__ == "__main__":
    django.setup()
    export_all(Path(sys.argv[1]))
    answer_once_more()
