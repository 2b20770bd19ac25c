"""Faithfulness as a judge checks it: evidence, notes and pre-filled spans, against the export."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from judging.admin.pages import admin_url
from judging.models import ImportedSpans
from judging.services.results.tables import answers_table
from judging.services.studies.finding import find_campaign
from judging.services.studies.plans import plan_of
from metrics.text.conversations import conversation_text
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import PHONE, begin, begin_within_budget, link, save, wait_for_trial
from tests.browser.span_kinds import select
from tests.factories import SYSTEMS, make_campaign, make_draft, make_organizer, make_study

pytestmark = pytest.mark.usefixtures("live_server")

LABELS = ["Unwanted", "Unwanted.Intrinsic", "Unwanted.Extrinsic", "Questionable", "Benign"]


def test_evidence_across_turns_is_a_passage_for_each_turn(page):
    campaign = make_campaign(documents=1, systems=SYSTEMS[:1])
    turns = {"user": "Name 𠮷 primes.", "assistant": "Seven is one."}
    chat = conversation_text({"role": role, "content": said} for role, said in turns.items())
    campaign.documents.update(text=chat)
    study = make_study("spans", campaign, preset="faithfulness", participants=1)
    begin(page, study.participants.get())
    select(page, page.locator(".output .marking"), "story")
    page.get_by_label("Category").select_option("Not in the source")
    source = page.locator(".source .marking")
    source.focus()
    source.select_text()
    page.keyboard.press("Enter")
    expect(page.locator(".excerpt")).to_have_text(list(turns.values()))
    save(page)
    expect(page.locator(".finished-screen")).to_be_visible()
    [span] = json.loads(answers_table(study).spans[0])
    assert [each["text"] for each in span["evidence"]] == list(turns.values())


def test_faithbench_is_pre_filled_corrected_and_exported(
    page, real_data, hantei, assert_accessible, tmp_path
):
    path = real_data / "as-published" / "faithbench" / "batch_10.json"
    samples = json.loads(path.read_text())["samples"]
    columns = ("--column=system=metadata.summarizer", "--column=spans=annotations")
    hantei("import_campaign", path, "--key=faithbench", "--language=en", *columns)
    campaign = find_campaign("faithbench")
    stored = [span for each in ImportedSpans.objects.all() for span in each.spans]
    assert (len(stored), sum("evidence" in span for span in stored)) == (269, 166)
    settings = {"preset": "faithfulness", "categories": LABELS, "participants": 1}
    settings["prefill"] = "default"
    shown = {}
    for trial in plan_of(make_draft("spans", campaign, "all", **settings)).trials:
        [spans], [(system, text)] = trial.context["prefilled"], trial.items
        shown[system, text] = {text[span["start"] : span["end"]] for span in spans}
    assert shown == {
        (sample["metadata"]["summarizer"], sample["summary"]): {
            each["summary_span"].strip() for each in sample["annotations"]
        }
        for sample in samples
    }

    sample = samples[0]
    settings["documents"] = [campaign.documents.get(text=sample["source"]).key]
    study = make_study("spans", campaign, systems=[sample["metadata"]["summarizer"]], **settings)
    begin_within_budget(page, study.participants.get())
    source, output = (page.locator(f".{side} .marking") for side in ("source", "output"))
    rows = page.locator(".errors ol > li")
    select(page, source, "Moscow")
    expect(page.get_by_role("alert")).to_contain_text("First mark or choose the error")
    before = rows.count()
    rows.first.locator(".words").click()
    expect(source.locator("mark")).to_have_text(
        "The Su-24 was shot down by F-16 fighters on 24 November."
    )
    rows.nth(1).get_by_role("button", name="Remove", exact=True).click()

    select(page, output, "helicopter")
    added = rows.filter(has=page.get_by_role("group", name="helicopter", exact=True))
    added.get_by_label("Category").select_option("Benign")
    for words in ("Nikolai", "marine", "diplomats"):
        select(page, source, words)
    added.get_by_role("button", name="Remove this evidence").first.click()
    added.get_by_label("Note").fill("And a <note>, 注")
    page.reload()
    expect(added.locator(".excerpt")).to_have_text(["Nikolai", "marine"])
    assert_accessible(page)
    save(page)
    expect(page.locator(".finished-screen")).to_be_visible()

    hantei("export_study", study, "--tables-only", "--out", tmp_path / "out")
    [answer] = pd.read_csv(tmp_path / "out" / "answers.csv").itertuples()
    spans, offered = json.loads(answer.spans), json.loads(answer.prefilled)
    assert (answer.criterion, answer.value) == ("errors", before)
    assert [s["status"] for s in offered] == ["kept", "removed", *["kept"] * (before - 2)]
    assert [s for s in spans if s["status"] != "added"] == [offered[0], *offered[2:]]
    assert sample["annotations"][0]["note"] in " ".join(s.get("note", "") for s in offered)

    def place(words, text):
        return {"start": (at := text.index(words)), "end": at + len(words), "text": words}

    assert [s for s in spans if s["status"] == "added"] == [
        place("helicopter", sample["summary"])
        | {"severity": "error", "category": "Benign", "note": "And a <note>, 注", "status": "added"}
        | {"evidence": [place(words, sample["source"]) for words in ("Nikolai", "marine")]}
    ]
    sign_in(page, make_organizer("organizer", campaign).username)
    page.goto(admin_url("study_answers", study.pk))
    for said in ("Removed", "And a <note>, 注", "Evidence: Nikolai"):
        expect(page.locator(".error-spans")).to_contain_text(said)
    assert_accessible(page)


def test_evidence_by_keyboard_alone_and_by_touch_on_a_phone(new_page, assert_accessible):
    campaign = make_campaign(documents=2, systems=SYSTEMS[:1])
    study = make_study("spans", campaign, preset="faithfulness", participants=1)
    page = begin(new_page(), study.participants.get())
    word = ["Control+Shift+ArrowRight", "Enter"]
    for key in ("Home", *word, "ArrowDown", "Enter", "e", "Home", *word, "Escape", "w"):
        page.keyboard.press(key)
    page.keyboard.type("Jane 2 knew")
    for key in ("Enter", "Control+Enter"):
        page.keyboard.press(key)
    wait_for_trial(page, 2)

    page = new_page(**PHONE)
    page.goto(link(study.participants.get()))
    wait_for_trial(page, 2)
    for side, button in (("output", "Mark as an error"), ("source", "Mark as evidence")):
        line = page.locator(f".{side} .marking .line").last
        line.tap()
        line.evaluate("line => getSelection().selectAllChildren(line)")
        page.get_by_role("button", name=button).tap()
    page.get_by_label("Category").select_option("Not in the source")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert_accessible(page)
    page.locator(".actions .primary").tap()
    expect(page.locator(".finished-screen")).to_be_visible()

    table = answers_table(study)
    [typed], [tapped] = map(json.loads, table.spans)
    assert (typed["text"], typed["category"]) == ("Version", "Contradicts the source")
    assert (typed["note"], typed["evidence"][0]["text"]) == ("Jane 2 knew", "Story")
    assert [each["text"] for each in tapped["evidence"]] == [
        f"Then story {table.document[1][1]} ends."
    ]
