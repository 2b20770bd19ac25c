"""The tutorial's study, from an empty install to the downloaded report, with a browser alone.

tests/browser/test_whole_study.py checks its outcome, and scripts/screenshots.py takes its pictures.
"""

import csv
import random
import re
from pathlib import Path

import openpyxl
from django.utils import translation
from django.utils.translation import gettext as _
from playwright.sync_api import expect

from tests.browser.judging_page import rank, texts, wait_for_finish, wait_for_trial

SAMPLES = Path(__file__).resolve().parents[2] / "judging" / "samples"
LAPTOP = {"width": 1366, "height": 768}
PATIENCE = 300_000  # Milliseconds. On a busy machine the worker gives way to all else.

SYSTEMS = ["reference", "abstractive", "compressive"]
# The scripted judges' taste, best first.
TASTE = {
    "readability": ["reference", "abstractive", "lead", "compressive"],
    "content": ["reference", "compressive", "abstractive", "lead"],
}
# What the organizer types.
WORDS = {
    "en": {
        "switch": "English",
        "headings": ["ID", "Headline", "Text"],
        "campaign": "Local news (scripted answers)",
        "dropped": "Stopped replying",
        "excluded": "Took 4 to be the best rank",
    },
    "ja": {
        "switch": "日本語",
        "headings": ["番号", "見出し", "本文"],
        "campaign": "地域ニュース（回答はスクリプト）",
        "dropped": "連絡が途絶えた",
        "excluded": "順位を逆に付けた",
    },
}


def sample_table(language, name):
    path = SAMPLES / f"demo-{language}" / f"{name}.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sign_in(page, printed):
    """With what `hantei serve` printed, from the sign-in page."""
    page.get_by_label(_("username")).fill(re.search(r"Username: (\S+)", printed)[1])
    page.get_by_label(_("Password")).fill(re.search(r"Password: (\S+)", printed)[1])
    page.get_by_role("button", name=_("Log in")).click()
    page.wait_for_url("**/admin/")


def admin_address(printed):
    return re.search(r"Sign in at (\S+)", printed)[1]


class Walkthrough:
    """P01 works well. P02 drops out and P04 replaces them. P03 ranks backwards and is excluded.

    `look(name, page)` is called at each page on the way.
    """

    def __init__(self, browser, folder, language, documents, look):
        self.browser, self.folder, self.language, self.look = browser, folder, language, look
        self.words = WORDS[language]
        self.documents = sample_table(language, "documents")[:documents]
        self.outputs = {
            (row["document"], row["system"]): row["text"]
            for row in sample_table(language, "outputs")
        }
        #: Each rank that was clicked, by judge, document, system and criterion.
        self.given = {}
        #: Script errors and CSP violations.
        self.errors = []

    def run(self, printed):
        """Leaves answers.csv, report.html and the whole export's zip in the folder."""
        with (
            translation.override(self.language),
            self._profile() as organizers,
            self._profile() as judges,
        ):
            self.page, self.judges_page = organizers.new_page(), judges.new_page()
            self._sign_in(printed)
            self._upload()
            self._add_baseline()
            self._create_study()
            links = self._open_study()
            self._judge("P01", links["P01"])
            self._judge("P02", links["P02"], screens=1, backwards=True)
            self._judge("P03", links["P03"], backwards=True)
            self._judge("P04", self._replace("P02", "P04", old_link=links["P02"]))
            self._exclude("P03")
            self._close_study()
            self._export()

    def _profile(self):
        # An English browser, so that other languages come from the switch and from the study.
        context = self.browser.new_context(viewport=LAPTOP, locale="en-US")
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: self.errors.append(error.error))
        context.on("console", self._note_violation)
        return context

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def _control(self, role, name):
        return self.page.get_by_role(role, name=name, exact=True).first

    def _use(self, role, name, on=None):
        """Clicks a control once it is there. `on` names the page that it is on."""
        control = self._control(role, name)
        control.wait_for()
        if on:
            self._see(on)
        control.click()

    def _see(self, name):
        self.page.wait_for_load_state()
        self.look(name, self.page)

    def _field(self, label):
        return self.page.get_by_label(label, exact=True)

    def _sign_in(self, printed):
        self.page.goto(admin_address(printed))
        with self.page.expect_navigation():
            self._use("button", self.words["switch"])
        self._see("sign-in")
        sign_in(self.page, printed)

    def _workbook(self):
        """One sheet, with a row for each document and a column for each system."""
        book = openpyxl.Workbook()
        book.active.append([*self.words["headings"], *SYSTEMS])
        for row in self.documents:
            outputs = [self.outputs[row["document"], system] for system in SYSTEMS]
            book.active.append([row["document"], row["title"], row["text"], *outputs])
        book.save(path := self.folder / "news.xlsx")
        return path

    def _upload(self):
        self._use("link", _("Import a campaign"), on="empty")
        self._field(_("Drop files here, or choose them")).set_input_files(self._workbook())
        self._use("button", _("Upload and preview"), on="upload")
        self._field(_("Name (optional)")).fill(self.words["campaign"])
        self._field(_("Language of the outputs")).select_option(self.language)
        self._field(_("A column for each system: the other columns hold their outputs")).check()
        self._use("button", _("Check again"), on="columns")
        self._use("button", _("Import"), on="preview")

    def _add_baseline(self):
        self._use("link", _("Baselines"), on="campaign")
        self._use("link", _("Lead"), on="methods")
        self._use("button", _("Build the baseline"), on="baseline")
        self._control("link", "lead").wait_for()
        self._use("link", _("Coverage"), on="baselines")

    def _create_study(self):
        self.page.wait_for_url("**/coverage/")
        self._use("link", _("New study"), on="coverage")
        ranking = self._control("heading", _("Ranking"))
        ranking.wait_for()
        self._see("protocols")
        ranking.click()
        self._field(_("Language of the judges’ pages")).select_option(self.language)
        self._field(_("Number of judges")).fill("3")
        self._field(_("Judges for each item")).fill("3")
        self._use("button", _("Save the draft"), on="study")

    def _open_study(self):
        self._use("link", _("Open the study"), on="draft")
        self._use("button", _("Open the study"), on="opening")
        links = {judge: self._link(judge) for judge in ("P01", "P02", "P03")}
        self._see("links")
        return links

    def _link(self, judge):
        return self._field(_("Link for %(judge)s") % {"judge": judge}).input_value()

    def _judge(self, judge, link, screens=None, backwards=False):
        page, total = self.judges_page, len(self.documents)
        look = self.look if judge == "P01" else lambda name, page: None
        page.goto(link)
        look("instructions", page)
        page.get_by_role("button", name=_("Begin")).click()
        for number in range(1, (screens or total) + 1):
            wait_for_trial(page, number)
            self._rank(judge, backwards)
            if number == 1:
                look("judging", page)
            save = _("Save and finish") if number == total else _("Save and next")
            page.get_by_role("button", name=save).click()
        if screens:
            wait_for_trial(page, screens + 1)
        else:
            wait_for_finish(page)
            look("finished", page)

    def _rank(self, judge, backwards):
        """Tells the systems by their texts on the screen, as the page names none."""
        page = self.judges_page
        title = page.locator(".source h3").text_content()
        [document] = [row for row in self.documents if row["title"] == title]
        key = document["document"]
        known = {self.outputs[key, system]: system for system in SYSTEMS}
        shown = [known.get(text, "lead") for text in texts(page)]
        assert sorted(shown) == sorted([*SYSTEMS, "lead"])
        assert texts(page)[shown.index("lead")].strip()[:20] == document["text"].strip()[:20]
        rankings = []
        for criterion, taste in TASTE.items():
            whim = random.Random(f"{judge} {key} {criterion}")
            liking = {system: place + whim.uniform(0, 2.5) for place, system in enumerate(taste)}
            order = sorted(taste, key=liking.get, reverse=backwards)
            rankings.append([order.index(system) + 1 for system in shown])
            for place, system in enumerate(order, 1):
                self.given[judge, key, system, criterion] = place
        rank(page, *rankings)

    def _go_to_judge(self, judge):
        with self.page.expect_navigation():
            self._use("link", _("Progress"))
        self._use("link", judge, on=f"progress-{judge}")

    def _replace(self, judge, newcomer, old_link):
        self._go_to_judge(judge)
        self._use("link", _("Replace the judge"), on="judge")
        self._field(_("Reason")).fill(self.words["dropped"])
        self._use("button", _("Replace the judge"), on="replacing")
        link = self._link(newcomer)
        self._see("newcomer")
        assert self.judges_page.goto(old_link).status == 404
        return link

    def _exclude(self, judge):
        self._go_to_judge(judge)
        self._use("link", _("Exclude the answers"))
        self._field(_("Reason")).fill(self.words["excluded"])
        self._use("button", _("Exclude"), on="excluding")
        expect(self.page.get_by_text(_("The answers are excluded."))).to_be_visible()

    def _close_study(self):
        self._use("link", _("Close the study"), on="excluded")
        self._use("button", _("Close the study"), on="closing")
        self._use("link", _("Log"), on="closed")
        self.page.wait_for_url("**/log/")
        self._use("link", _("Results"), on="log")
        self.page.wait_for_url("**/results/")

    def _export(self):
        self._use("button", _("Export"), on="results")
        whole = _("Download %(name)s") % {"name": "news-ranking.zip"}
        self._control("link", whole).wait_for()
        self._see("export")
        for name in (whole, "report.html", "answers.csv"):
            with self.page.expect_download() as started:
                self._use("link", name)
            started.value.save_as(self.folder / started.value.suggested_filename)
