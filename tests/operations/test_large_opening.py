"""A study that is large enough to be opened in steps, and is killed between two of them."""

import contextlib
import sqlite3

from benchmarks.support.large import write_translations
from tests.operations.test_faults import kill_during


def test_it_stays_a_draft_and_opens_whole_the_next_time(with_task_b, tmp_path):
    installation = with_task_b()
    installation.run("import_campaign", write_translations(tmp_path / "large", 80 / 5000))

    def stored():
        with contextlib.closing(sqlite3.connect(installation.folder / "hantei.sqlite3")) as data:
            return data.execute(
                "SELECT state, COUNT(DISTINCT trial.id), COUNT(assignment.id)"
                " FROM judging_study AS study"
                " JOIN judging_trial AS trial ON study_id = study.id"
                " LEFT JOIN judging_assignment AS assignment ON trial_id = trial.id"
                " WHERE key = 'esa'"
            ).fetchone()

    kill_during(installation, 'INSERT INTO "judging_assignment"', "open_study", "large/esa")
    assert stored() == ("draft", 30 * 80, 0)
    assert len(installation.open_study("large/esa")) == 100
    assert stored() == ("open", 30 * 80, 30 * 80)
