"""Keeping the answers to practice and hidden checks out of exports while judges can use them."""

from typing import TYPE_CHECKING, Any

from judging.controls.settings import KNOWN, PRACTICE
from judging.models import Job, Study

if TYPE_CHECKING:
    import pandas as pd


def answers_are_in_use(study: Study) -> bool:
    """Whether this study is open, or another that shares an item, as its dry run or clone does."""
    others = Study.objects.filter(state=Study.State.OPEN).only("controls")
    return bool(study.controls) and (study.is_open or any(_share(study, each) for each in others))


def without_answers(controls: dict[str, Any]) -> dict[str, Any]:
    """study.json's "controls". The items can still be counted."""
    items = {kind: [{"withheld": True}] * len(controls[kind]) for kind in _kinds(controls)}
    return controls | items


def checks_without_answers(checks: "pd.DataFrame") -> "pd.DataFrame":
    """An answer that passed is as good as the expected one."""
    return checks.assign(expected="", given="", degraded_text="")


def discard_revealing_exports(opened: Study) -> None:
    """Deletes stored exports that were made before this study opened, and hold its answers."""
    if not opened.controls:
        return
    exports = Job.objects.filter(kind="export", state=Job.State.DONE).select_related("study")
    for job in exports.filter(study__campaign=opened.campaign_id):
        if job.study and (job.study == opened or _share(job.study, opened)):
            job.delete()


def _kinds(controls: dict[str, Any]) -> list[str]:
    return [kind for kind in (PRACTICE, KNOWN) if controls.get(kind)]


def _share(one: Study, other: Study) -> bool:
    theirs = [item for kind in _kinds(other.controls) for item in other.controls[kind]]
    return any(item in theirs for kind in _kinds(one.controls) for item in one.controls[kind])
