"""`python -m tests.upgrade.exporting FOLDER` exports every opened study, in one process."""

import json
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


def write_screens(path):
    """What each stored trial shows and hides, by its id."""
    from judging.models import Study
    from judging.services.studies.trials import TrialReader

    screens = {
        pk: [trial.items, trial.context, trial.secret]
        for study in Study.objects.all()
        for pk, _number, trial in TrialReader(study).read(study.trials.all())
    }
    path.write_text(json.dumps(screens))


def carry_on():
    """The half-finished judges of every open study finish, by links from before the upgrade."""
    from django.db.models import F
    from django.test.utils import setup_test_environment

    from judging.models import Participant
    from tests.factories import Judge

    setup_test_environment()
    started = Participant.objects.filter(study__state="open", revoked_at=None, answered__gt=0)
    for judge in started.filter(answered__lt=F("total")):
        at_work = Judge(judge).show()
        if judge.study.corrections.exists():
            at_work.post(**at_work.fields, step="begin")
        print(judge.study.protocol, at_work.answer().outcome)
        judge.refresh_from_db()
        if not judge.finished:
            at_work.finish()
        assert not judge.assignments.filter(answers=None).exists()


if __name__ == "__main__":
    django.setup()
    export_all(Path(sys.argv[1]))
    write_screens(Path(sys.argv[1], "screens.json"))
    carry_on()
