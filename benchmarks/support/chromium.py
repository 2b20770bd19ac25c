"""The browser that tests, benchmarks and the manual's pictures use."""

import os
import shutil

# The headless build opens a page in about half the time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium() -> str | None:
    found = filter(None, map(shutil.which, _NAMES))
    return os.environ.get("HANTEI_TEST_CHROMIUM") or next(found, None)
