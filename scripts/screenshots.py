"""Takes the manual's pictures anew: `uv run python -m scripts.screenshots [tutorial] [demo]`."""

import io
import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import urljoin

import django
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.support.chromium import find_chromium
from tests.browser.judging_page import carry_on, rank, wait_for_trial
from tests.browser.walkthrough import LAPTOP, PATIENCE, Walkthrough
from tests.test_installation import serving, tour_address

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
DOCUMENTS = 12
MARGIN = 12

# For each page of the walk-through that is pictured: the picture's name, and the elements that
# it must hold. With none, it is the whole screen.
PICTURES = {
    "preview": ("review", ["main > .heading", ".preview tbody tr:nth-child(2) td"]),
    "baselines": ("baselines", ["main > .heading", ".with-aside"]),
    "study": ("study", ["h1", ".field:has([name=judges_per_item])", ".card:has(#rendered)"]),
    "links": ("links", ["main > .heading", ".table"]),
    "judging": ("judging", []),
    "progress": ("progress", ["main > .heading", "#live"]),
    "results": ("results", ["main > .heading", ".lead"]),
}


def take(page: Page, name: str, selectors: list[str]) -> None:
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    if selectors:
        # On a tall screen nothing scrolls, so no bar that sticks to the edge covers the subject.
        page.set_viewport_size({"width": LAPTOP["width"], "height": 1600})
        page.locator(selectors[0]).first.scroll_into_view_if_needed()
    boxes = [box for each in selectors if (box := page.locator(each).first.bounding_box())]
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    page.set_viewport_size({"width": LAPTOP["width"], "height": LAPTOP["height"]})
    if boxes:
        scale = picture.width / LAPTOP["width"]
        left = min(box["x"] for box in boxes) - MARGIN
        top = min(box["y"] for box in boxes) - MARGIN / 2
        right = max(box["x"] + box["width"] for box in boxes) + MARGIN
        bottom = max(box["y"] + box["height"] for box in boxes) + MARGIN / 2
        picture = picture.crop((left * scale, top * scale, right * scale, bottom * scale))
    path = IMAGES / f"{name}.png"
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2000, dither=Image.Dither.NONE).save(
        path, optimize=True
    )
    print(f"{path.name}: {path.stat().st_size // 1024} kB", flush=True)


class TutorialWalkthrough(Walkthrough):
    """With the tutorial's own sheet, and a look at the progress once a judge is excluded."""

    def _workbook(self) -> Path:
        return IMAGES.parent / "news.csv"

    def _exclude(self, judge: str) -> None:
        super()._exclude(judge)
        with self.page.expect_navigation():
            self._use("link", "Progress")
        self._see("progress")


def tutorial(browser: Browser, folder: Path) -> None:
    def look(name: str, page: Page) -> None:
        if name in PICTURES:
            picture, selectors = PICTURES[name]
            take(page, f"tutorial-{picture}", selectors)

    with serving(folder, "serve") as printed:
        TutorialWalkthrough(browser, folder, "en", DOCUMENTS, look).run(printed)
    page = browser.new_page(viewport=LAPTOP)
    page.goto((folder / "report.html").as_uri())
    take(page, "tutorial-report", ["header", "#finding", "#main"])


def demo(browser: Browser, folder: Path) -> None:
    """The README's pictures."""
    with serving(folder, "demo") as printed:

        def from_the_tour(locale: str, links: str, place: int) -> Page:
            page = browser.new_page(viewport=LAPTOP, locale=locale)
            page.set_default_timeout(PATIENCE)
            page.goto(tour := tour_address(printed))
            page.get_by_role("status").wait_for(state="detached")
            path = page.locator(f"a[href^='{links}']").nth(place).get_attribute("href")
            page.goto(urljoin(tour, path))
            return page

        page = from_the_tour("ja-JP", "/judge/", 0)
        page.locator("[value=begin]").click()
        wait_for_trial(page, 1)
        rank(page, [2, 1, 4, 3], [3, 1])
        take(page, "ranking", [])

        page = from_the_tour("en-US", "/judge/", 1)
        page.locator("[value=begin]").click()
        carry_on(page)
        wait_for_trial(page, 1)
        take(page, "relevance", [])

        page = from_the_tour("en-US", "/tour/", 0)
        (folder / "report.html").write_bytes(page.request.get(page.url).body())
    page = browser.new_page(viewport=LAPTOP, device_scale_factor=2)
    page.goto((folder / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    take(page, "figure", ["figure[id^=figure-systems] img"])


def main(names: list[str]) -> None:
    sets = {"tutorial": tutorial, "demo": demo}
    if not set(names) <= sets.keys():
        sys.exit(__doc__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    IMAGES.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for name in names or sets:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                sets[name](browser, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
