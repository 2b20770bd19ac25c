"""Whether a slow network changes TIME. The target: 200 ms of added delay changes it by under 2%.

Two judges of one group do the same block in Chromium, one of them with the delay. Each presses a
key a fixed time after a text is painted. The server's own time is shown beside, as what a tool
without a browser clock would record.
"""

import csv
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from support.chromium import find_chromium
from support.server import scratch_installation

TEXTS = 30
READING_MS = 1000
DELAYS_MS = (0, 200)

_READER = """reading => {
    const look = () => {
        const form = document.querySelector("#answer:not([hidden])");
        if (form && !form.dataset.seen) {
            form.dataset.seen = "yes";
            setTimeout(() => form.querySelector("[data-key=f]").click(), reading);
        }
        requestAnimationFrame(look);
    };
    look();
}"""


def judge_a_block(browser: Browser, link: str, delay: int) -> None:
    page = browser.new_page()
    page.goto(link)
    page.locator("[value=begin]").click()
    page.locator("button[value=show]").wait_for()
    page.context.new_cdp_session(page).send(
        "Network.emulateNetworkConditions",
        {"offline": False, "latency": delay, "downloadThroughput": -1, "uploadThroughput": -1},
    )
    page.evaluate(_READER, READING_MS)
    page.locator("button[value=show]").click()
    page.locator("#answer").wait_for()
    page.locator(".ready-screen").wait_for(timeout=TEXTS * 10 * READING_MS)
    page.close()


def main() -> None:
    with scratch_installation() as installation, tempfile.TemporaryDirectory() as out:
        paths = installation.open_task_b(texts=TEXTS, group_size=len(DELAYS_MS))
        with installation.serve() as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=find_chromium())
            for path, delay in zip(paths, DELAYS_MS, strict=False):
                judge_a_block(browser, f"http://127.0.0.1:{server.port}{path}", delay)
        installation.run("export_study", "made-up/task-b", "--tables-only", "--out", out)
        with Path(out, "answers.csv").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    assert len(rows) == TEXTS * len(DELAYS_MS)
    for column, name in [("seconds", "TIME"), ("server_seconds", "The server's time")]:
        quick, slow = (
            sum(float(row[column]) for row in rows if row["participant"] == judge)
            for judge in ("P01", "P02")
        )
        print(f"{name}: {quick:.2f} s, and {slow:.2f} s with the delay ({slow / quick - 1:+.2%})")


if __name__ == "__main__":
    main()
