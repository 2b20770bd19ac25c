"""Each module here is a kind of job, and its name is the kind's key. It has:

`label`
    What the job is called, translated lazily.
`run(job, progress)`
    Does the work, in the organizer's language, and raises InputError for bad input. It may return
    a dict for `job.result`, whose "summary" (a sentence) and "notes" (sentences) are shown on the
    job's page. If it makes a campaign, it sets `job.campaign`, which shares the job with that
    campaign's organizers. It can be cut off at any point, and run again. Inside a transaction,
    `progress` has no effect.
`next_step(job)`, optionally
    Where the organizer goes once the job is done: a NextStep, or None.
`overwrites(job)`, optionally
    Whether its arguments take the place of something that an organizer chose.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any, NamedTuple

from judging.models import Job
from metrics.progress import Progress


class NextStep(NamedTuple):
    label: str
    url: str
    # Whether an organizer who is watching the job is taken there without a click.
    automatic: bool = False


class Kind(NamedTuple):
    label: str
    run: Callable[[Job, Progress], dict[str, Any] | None]
    next_step: Callable[[Job], NextStep | None]
    overwrites: Callable[[Job], bool]


def kind_keys() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def get_kind(key: str) -> Kind:
    module = importlib.import_module(f"{__name__}.{key}")
    next_step = getattr(module, "next_step", lambda job: None)
    return Kind(
        module.label, module.run, next_step, getattr(module, "overwrites", lambda job: False)
    )
