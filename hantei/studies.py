"""A study, from its draft to its export."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from hantei.connection import Connection, ServerError, address, warn_of
from hantei.people import NOT_WIPED
from hantei.results import Links, Results
from metrics.formats.folders import FileSet, write_folder


class Study:
    def __init__(self, connection: Connection, campaign: str, key: str) -> None:
        self._connection, self.campaign, self.key = connection, campaign, key

    def __repr__(self) -> str:
        return f"<Study {self.campaign}/{self.key}>"

    def plan(self) -> dict[str, Any]:
        """Its size, settings and audit. InputError gives every reason why a draft cannot work."""
        return self._connection.call("GET", self._at("plan"))

    def simulate(self, seed: int | None = None) -> "Study":
        """A dry run: a copy of the study that is filled with simulated answers."""
        self._connection.work(self._at("simulate"), json={"seed": seed})
        return Study(self._connection, self.campaign, f"{self.key}-simulated")

    def open(self) -> pd.DataFrame:
        """Freezes a draft, or reopens a closed study, and gives the judges' links."""
        if (state := self.progress()["state"]) == "draft":
            warn_of([self.plan()["warning"]])
        self._connection.work(self._at("open"))
        if state == "closed":
            warn_of(["The study was closed, and now takes answers again. close() ends that."])
        return self.links()

    def preview_wave(self, **wave: Any) -> dict[str, Any]:
        """What `extend` would add: its size, hours and audit, and what it could detect."""
        return self._connection.call("POST", self._at("waves", "preview"), json=wave)

    def extend(
        self, *, documents: int = 0, systems: Sequence[str] = (), **wave: Any
    ) -> pd.DataFrame:
        """Adds a wave, and gives every link.

        It also takes `topics`, and the new totals `judges_per_item` and `participants`. If an
        earlier wave had the same arguments, it warns and adds nothing, so a cell can be run again.
        To add another like it, give the new wave's number, as in `wave=3`.
        """
        late = [systems] if isinstance(systems, str) else list(systems)
        body = {"documents": documents, "systems": late, **wave}
        warn_of(self._connection.work(self._at("waves"), json=body)["result"]["notes"])
        return self.links()

    def close(self) -> None:
        """Stops it from taking answers."""
        self._connection.call("POST", self._at("close"))

    def delete(self) -> None:
        """Deletes a draft or a dry run."""
        self._connection.call("DELETE", self._at())

    def links(self) -> pd.DataFrame:
        return Links(self._connection.table(self._at("links")))

    def progress(self) -> dict[str, Any]:
        """Its `state`, the screens `answered` of its `total`, and whether it is `complete`."""
        return self._connection.call("GET", self._at())

    def judges(self) -> pd.DataFrame:
        """How far each judge has got, and whose answers need a look."""
        return self._connection.table(self._at("judges"))

    def exclude(self, judge: str, reason: str, *, block: int | None = None) -> None:
        """Keeps a judge's answers, or one block of them, out of the results."""
        self._about(judge, "exclude", reason=reason, block=block)

    def readmit(self, judge: str, reason: str, *, block: int | None = None) -> None:
        self._about(judge, "readmit", reason=reason, block=block)

    def replace(self, judge: str, reason: str, *, name: str = "") -> dict[str, Any]:
        """Gives a dropout's work to a newcomer, and returns their `participant` and `link`.

        The newcomer may have a `name` from `server.people`. The same call again adds nobody.
        """
        return self._about(judge, "replace", reason=reason, name=name)

    def erase(self, judge: str, *, keep_text: bool = False) -> None:
        """Deletes a judge's answers and all that is known of them, for good."""
        if not self._about(judge, "erase", keep_text=keep_text)["wiped"]:
            warn_of([NOT_WIPED])

    def seats(self) -> pd.DataFrame:
        """Which of your named judges holds which seat, with the link to all their work."""
        return Links(self._connection.table(self._at("seats")))

    def seat(
        self, names: str | Iterable[str], seat: str = "", *, next_wave: bool = False
    ) -> pd.DataFrame:
        """Gives free seats to those of `server.people` who have none, or one `seat` to one person.

        With `next_wave` they are new judges of the next wave. It returns `seats()`.
        """
        listed = names["name"] if isinstance(names, pd.DataFrame) else names
        body = {"names": [listed] if isinstance(listed, str) else list(listed), "seat": seat}
        self._connection.call("POST", self._at("seats"), json=body | {"next_wave": next_wave})
        return self.seats()

    def unseat(self, name: str, seat: str = "") -> None:
        """Takes a name that was a mistake off its seats, or one `seat`. Those get new links."""
        body = {"name": name, "seat": seat}
        self._connection.call("POST", self._at("seats", "remove"), json=body)

    def instructions(self) -> pd.DataFrame:
        """Each version of an opened study's instructions. Judges are shown the last."""
        return self._connection.table(self._at("instructions"))

    def correct_instructions(self, text: str, reason: str, *, replacing: int | None = None) -> int:
        """Gives an opened study new instructions, and returns their version.

        With `replacing` it stops unless that version is the latest. The same call again adds none.
        """
        body = {"text": text, "reason": reason, "replacing": replacing}
        reply = self._connection.call("POST", self._at("instructions"), json=body)
        warn_of(reply["notes"])
        return reply["version"]

    def payments(self, rate: float | None = None) -> pd.DataFrame:
        """Who has worked for how long, and what they are owed at this `rate` for an hour."""
        query = {} if rate is None else {"rate": rate}
        return self._connection.table(self._at("payments"), **query)

    def answers(self) -> pd.DataFrame:
        """The table of answers.csv, as it stands at one moment."""
        return self._connection.table(self._at("answers"))

    def estimate_model(self, model: str, **options: Any) -> dict[str, Any]:
        """The calls and tokens that `model_judge` would still take, and the messages of one."""
        body = {"model": model, **options}
        return self._connection.call("POST", self._at("model-runs", "estimate"), json=body)

    def model_judge(self, model: str, **options: Any) -> dict[str, Any]:
        """Has a model answer the study, and gives the counts once it ends. Its texts are sent out.

        The `options` are `server`, `all`, `prompt`, `own_system`, `cap_calls`, `cap_tokens`,
        `at_a_time`, `temperature` and `max_tokens`. Interrupting it stops the run, and calling it
        again asks only for what is missing.
        """
        path = self._at("model-runs")
        run = self._connection.call("POST", path, json={"model": model, **options})
        try:
            while run["busy"]:
                time.sleep(1)
                runs = self._connection.rows(path)["items"]
                run = next(each for each in runs if each["id"] == run["id"])
        except KeyboardInterrupt:
            self._connection.call("POST", path + address(run["id"], "stop"))
            raise
        if run["ending"] in ("", "failed"):
            raise ServerError(run["fault"] or "The run was cut off. Call this again to go on.")
        if run["ending"] != "done" or run["failed"]:
            warn_of([f"The model has answered {run['answered']} of {run['total']} screens."])
        return run

    def model_answers(self) -> pd.DataFrame:
        """The table of model_answers.csv."""
        return self._connection.table(self._at("model-answers"))

    def results(self) -> Results:
        """Until the study is complete or closed, they have scores and no tests."""
        return Results.of(self._connection.call("GET", self._at("results")))

    def export(
        self, folder: str | os.PathLike[str], *, by: str | Sequence[str] = (), **options: Any
    ) -> Path:
        """Writes the answers, tables and report into a folder, in place of any earlier export.

        The `options` are `convention`, `texts`, `preferences`, `epsilon`, `margin` and
        `combine_with`, as `export_study` has them.
        """
        body = {"by": [by] if isinstance(by, str) else list(by), **options}
        job = self._connection.work(self._at("exports"), json=body)
        files = {
            each["name"]: self._connection.download(job, each)
            for each in job["files"]
            if not each["name"].endswith(".zip") and _is_plain(each["name"])
        }
        # As the command divides them, so that either can replace what the other wrote.
        report = {name: files.pop(name) for name in job["result"]["report"] if name in files}
        folder = Path(folder).expanduser()
        remarks = write_folder(folder, FileSet("answers", files), FileSet("report", report))
        warn_of([*job["result"]["notes"], *remarks])
        return folder

    def _about(self, judge: str, verb: str, **body: Any) -> Any:
        return self._connection.call("POST", self._at("judges", judge, verb), json=body)

    def _at(self, *parts: str) -> str:
        return address("campaigns", self.campaign, "studies", self.key, *parts)


def _is_plain(name: str) -> bool:
    """Whatever a server sends, nothing is written outside the folder."""
    return not any(part in ("", "..") or set(part) & set("\\:") for part in name.split("/"))
