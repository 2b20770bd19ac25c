"""What an organizer's pages cost for ESA on 30 systems × 5,000 segments, and what judges notice.

A real server runs on SQLite. A page's cost is the processor time of the organizers' process, which
has already loaded its libraries. The study is open and has 350 simulated answers. Ten judges of
another study each answer five times a second, in turns with and without an organizer who reloads
the Results tab without a pause. Their answers make it work the results out anew each time.
The judges' times are wall time, so run it on a quiet machine. It needs Linux.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.judges import HttpJudge, judging, percentile
from support.large import write_translations
from support.organizers import HttpOrganizer, organizers_process
from support.server import MANAGE, Installation, scratch_installation

ANSWERS = 350
TURNS, TURN_SECONDS = 3, 5
DRAFT_SECONDS, RESULTS_SECONDS, P95_RATIO = 0.5, 1, 1.5
# Study 1 is the judges' own.
DRAFT, RESULTS = "/admin/judging/study/3/change/", "/admin/judging/study/2/results/"


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def prepare_studies() -> None:
    """Runs in a process of its own, since a process can set Django up for one installation only."""
    import django

    sys.path.append(str(MANAGE.parent))
    django.setup()
    from judging.services.studies.drafts import clone_study
    from judging.services.studies.finding import find_study
    from judging.services.studies.freezing import open_study
    from tests.factories import Judge

    study = find_study("translations/esa")
    clone_study(study, "draft")
    for participant in open_study(study).participants.all()[:10]:
        judge = Judge(participant)
        judge.client.defaults["SERVER_NAME"] = "localhost"
        for _ in range(ANSWERS // 10):
            assert judge.answer().outcome == "saved"


def measure(hantei: Installation, share: float) -> bool:
    paths = hantei.open_task_b(texts=300, group_size=4)[:10]
    hantei.run("import_campaign", write_translations(hantei.folder / "translations", share))
    subprocess.run([sys.executable, __file__, "--prepare"], env=hantei.environment, check=True)
    with hantei.serve() as server:
        organizer = HttpOrganizer(hantei, server)
        pid = organizers_process(server)
        assert pid
        judges = [HttpJudge(server.port, path) for path in paths]

        def cost(path: str, expected: str, at_once: int = 1) -> float:
            assert judges[0].is_at_a_trial()
            judges[0].answer()
            before = processor_seconds(pid)
            with ThreadPoolExecutor(at_once) as browsers:
                assert all(
                    expected in page for page in browsers.map(organizer.get, [path] * at_once)
                )
            return processor_seconds(pid) - before

        def report(name: str, figure: float, target: float | None = None) -> bool:
            is_met = target is None or figure <= target
            verdict = "" if target is None else f"{target:8g}{'' if is_met else '  MISSED'}"
            print(f"{name:52}{share:5g}{figure:9.2f}{verdict}", flush=True)
            return is_met

        shown = "Screens answered"
        report("Results, loading the libraries too (s)", cost(RESULTS, shown))
        again = statistics.median(cost(RESULTS, shown) for _ in range(3))
        met = [report("Results (s)", again, RESULTS_SECONDS)]
        report("Results, for four requests at once (s)", cost(RESULTS, shown, 4))
        report("The organizers' process at its largest so far (MB)", peak_megabytes(pid))

        waits: dict[bool, list[float]] = {False: [], True: []}
        for is_watched in [False, True] * TURNS:
            with judging(judges, 0.2) as cycles:
                end = time.monotonic() + TURN_SECONDS
                while time.monotonic() < end:
                    if is_watched:
                        organizer.get(RESULTS)
                    else:
                        time.sleep(0.1)
            waits[is_watched] += [cycle.seconds for cycle in cycles]
        alone, watched = (1000 * percentile(each, 0.95) for each in waits.values())
        report("Judges' p95 alone (ms)", alone)
        report("Judges' p95 beside the Results tab (ms)", watched)
        met.append(report("Their ratio", watched / alone, P95_RATIO))

        met.append(report("A draft's page (s)", cost(DRAFT, "?whole"), DRAFT_SECONDS))
        whole = cost(DRAFT + "?whole", "Ready to open", 4)
        report("Its plan and forecast, for four requests at once (s)", whole)
        report("The organizers' process at its largest (MB)", peak_megabytes(pid))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 1], help="of full size")
    parser.add_argument("--prepare", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.prepare:
        return prepare_studies()
    print(f"{'':52}share   figure  target")
    met = []
    for share in options.shares:
        with scratch_installation() as hantei:
            met.append(measure(hantei, share))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
