"""How quickly the admin answers with ten times cf-en's answers: 216,000 in one study.

The target is 500 ms for the dashboard and for each list. The peer is the same page of the study at
its own size, in the same run. An answer is excluded before each request, so no page finds what it
last worked out still good. The verdict goes by processor time; wall time is shown beside it.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from support.server import corpus, scratch_installation

TARGET_MS = 500
REPEATS = 5


def dry_run(times: int) -> Any:
    from judging.services.studies.drafts import clone_study
    from judging.services.studies.dry_runs import simulate_study
    from judging.services.studies.finding import find_study

    draft = clone_study(find_study("cf-en/task-b"), f"times-{times}")
    draft.settings["group_size"] *= times
    draft.save()
    return simulate_study(draft)


def addresses(study: Any) -> dict[str, str]:
    from judging.admin.pages import admin_url

    campaign, judge = study.campaign_id, study.participants.last()
    lists = ("document", "system", "output", "topic", "qrel", "limit")
    return {
        "first page": "/admin/",
        "campaign": admin_url("campaign_change", campaign),
        **{f"{name}s": admin_url(f"{name}_changelist", campaign=campaign) for name in lists},
        "outputs, searched": admin_url("output_changelist", campaign=campaign, q="mucus"),
        "dashboard": admin_url("study_change", study.pk),
        "one judge": admin_url("study_judge", study.pk, judge.pk),
        "links": admin_url("study_links", study.pk),
        "answers": admin_url("study_answers", study.pk),
        "answers, one judge's": admin_url("study_answers", study.pk, judge=judge.key),
        "answers, one system's": admin_url("study_answers", study.pk, system="lead"),
        "problems": admin_url("study_problems", study.pk),
        "log": admin_url("study_log", study.pk),
    }


def change(study: Any) -> None:
    from judging.services.studies.participants import exclude

    exclude(study.participants.first(), "benchmark", block=1)


def milliseconds(
    client: Any, address: str, before: Callable[[], None], repeats: int = REPEATS
) -> tuple[float, float]:
    """The medians of processor time and wall time."""
    processor, wall = [], []
    for _repeat in range(repeats):
        before()
        starts = time.process_time(), time.perf_counter()
        if client.get(address).status_code != 200:
            sys.exit(f"{address} failed.")
        processor.append(time.process_time() - starts[0])
        wall.append(time.perf_counter() - starts[1])
    return 1000 * statistics.median(processor), 1000 * statistics.median(wall)


def measure() -> list[str]:
    """Prints the table, and gives the pages that miss the target."""
    from django.test import Client

    from judging.admin.pages import admin_url
    from judging.models import Organizer

    small, large = dry_run(1), dry_run(10)
    organizer = Organizer.objects.create_user("benchmark", is_staff=True)
    organizer.campaigns.add(large.campaign)
    client = Client(SERVER_NAME="localhost")
    client.force_login(organizer)

    print(f"{'ms':24}{'21,600':>9}{'216,000':>9}{'ratio':>7}{'wall':>7}{'unchanged':>11}")
    peers, slow = addresses(small), []
    for name, address in addresses(large).items():
        peer, _wall = milliseconds(client, peers[name], partial(change, small))
        taken, wall = milliseconds(client, address, partial(change, large))
        again, _wall = milliseconds(client, address, lambda: None)
        print(f"{name:24}{peer:9.0f}{taken:9.0f}{taken / peer:7.1f}{wall:7.0f}{again:11.0f}")
        slow += [name] * (taken > TARGET_MS)

    print("\nNot lists, and worked out once:")
    for name in ("plan", "results"):
        first = [
            milliseconds(client, admin_url(f"study_{name}", study.pk, whole=1), lambda: None, 1)[0]
            for study in (small, large, large)
        ]
        print(f"{name:24}{first[0]:9.0f}{first[1]:9.0f}{first[1] / first[0]:7.1f}{first[2]:18.0f}")
    return slow


def main() -> None:
    with scratch_installation() as installation:
        installation.run("import_campaign", corpus("cf-en"))
        installation.set_up_django()
        if slow := measure():
            sys.exit(f"Over {TARGET_MS} ms: {', '.join(slow)}.")


if __name__ == "__main__":
    main()
