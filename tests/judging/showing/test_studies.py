"""From the files to the judge's screen and the export."""

import json
import random
import re

import pandas as pd
import pytest

from judging.admin.pages import admin_url
from judging.controls.damage import damaged
from judging.models import Campaign, Output, Study
from judging.protocols import all_protocols
from judging.services.campaigns.corpus import load_corpus
from judging.services.campaigns.demo import SAMPLES
from judging.services.campaigns.files import export_campaign
from judging.services.crowd.erasing import erase_participant
from judging.services.human_outputs import make_outputs
from judging.services.importing import import_campaign
from judging.services.results.exporting import export_study
from judging.services.studies.dry_runs import simulate_study
from judging.services.studies.freezing import open_study
from judging.services.studies.plans import plan_of
from judging.showing import markdown, texts
from metrics.errors import InputError
from metrics.text import get_language
from metrics.text.conversations import conversation_text, messages_of, spans_by_turn
from tests.factories import Judge, make_campaign, make_draft, make_organizer, make_study
from tests.forms import Tab
from tests.uploading import Uploader

pytestmark = pytest.mark.django_db

READ = ["ranking", "pairwise", "rating", "relevance", "keypoints", "questions"]


def chat(*contents):
    roles = ["user", "assistant"] * len(contents)
    return [{"role": role, "content": each} for role, each in zip(roles, contents, strict=False)]


def own_chat(system, number):
    last = f"{system} ends **story** {number} with several different words. It stops."
    return chat(f"Begin {number}.", f"{system} began.", "Go on.", last)


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def load(tmp_path):
    def run(settings="", *, output=own_chat, source=lambda n: f"Begin {n}.", **options):
        documents = [
            {"document": f"d{n}", "text": source(n), "domain": f"kind{n}", "secret": "hush"}
            for n in range(6)
        ]
        outputs = [
            {"system": system, "document": f"d{n}", "text": output(system, n)}
            for system in ("Ant", "Bee")
            for n in range(6)
        ]
        folder = tmp_path / "chats"
        folder.mkdir(exist_ok=True)
        (folder / "documents.jsonl").write_text(lines(documents))
        (folder / "outputs.jsonl").write_text(lines(outputs))
        (folder / "campaign.toml").write_text(f'language = "en"\n{settings}')
        return import_campaign(folder, **options)

    return run


def first_screen(study):
    return Judge(study.participants.first()).show().html


def with_bold(**fields):
    campaign = make_campaign(**fields)
    Output.objects.update(text="It is **bold**.", sentence_spans=[[0, 15]])
    return campaign


@pytest.mark.parametrize("protocol", READ)
def test_a_study_takes_its_campaigns_format_and_keeps_it(protocol):
    study = make_study(protocol, with_bold(format="markdown"))
    Campaign.objects.update(format="text")
    assert "It is <strong>bold</strong>." in first_screen(study)


@pytest.mark.parametrize(
    ("campaigns", "own", "shown"),
    [
        ("", {}, "**bold**"),
        ("markdown", {"format": "text"}, "**bold**"),
        ("", {"format": "Markdown"}, "<strong>bold<"),
    ],
)
def test_a_studys_own_format_comes_first(campaigns, own, shown):
    assert shown in first_screen(make_study("rating", with_bold(format=campaigns), **own))


def test_markdown_is_rendered_on_opening_and_not_for_a_judge(monkeypatch):
    draft = make_draft("pairwise", with_bold(format="markdown"))
    planned = simulate_study(draft).fingerprint
    study = open_study(draft)
    assert planned == study.fingerprint == simulate_study(study).fingerprint
    texts._kept_short.cache_clear()
    monkeypatch.delattr(markdown, "render_markdown")
    assert "<strong>bold</strong>" in first_screen(study)


def test_a_short_source_sits_above_except_in_a_study_stored_before():
    study = make_study("pairwise")
    assert "source-panel above" in first_screen(study)
    del study.frozen["short_source"]
    Study._base_manager.update(
        frozen=study.frozen, state=Study.State.OPEN, created_at="2020-01-01T00:00Z"
    )
    assert "source-panel above" not in first_screen(study)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", [*READ, "revision", "spans"])
def test_a_judge_of_answers_hears_nothing_of_sources_or_summaries(protocol):
    study = make_study(protocol, make_campaign(source_label="prompt"))
    said = study.frozen["instructions"] + re.sub("<[^>]*>", " ", first_screen(study))
    # Timed relevance has no source, and its judges are told only of texts.
    assert not re.findall(r"(?i)source|summar|translation|made from", said)


def test_only_the_chosen_fields_are_shown(load):
    campaign = load().campaign
    html = first_screen(make_study("rating", campaign, show_fields=["Domain"]))
    assert re.search(r"domain</bdi></dt><dd[^>]*>kind\d", html)
    assert "hush" not in html
    with pytest.raises(InputError, match="no field called “domian”"):
        make_study("pairwise", campaign, show_fields=["domian"])


@pytest.mark.parametrize("protocol", ["rating", "pairwise"])
def test_a_segment_stands_among_its_own_systems_neighbours(protocol):
    campaign = make_campaign(documents=5)
    with pytest.raises(InputError, match="no document has a parent"):
        make_study(protocol, campaign, "orphans", context=1)
    campaign.documents.update(parent="whole")
    campaign.revision += 1
    campaign.save()
    html = first_screen(make_study(protocol, campaign, context=1, documents=["d3"], participants=1))
    assert re.findall(r"Story (\d) begins", html) == ["2", "3", "4"]
    versions = re.findall(r"Version (\d) of story (\d)", html)
    systems = [system for system, story in versions if story == "3"]
    assert len(systems) == 1 + (protocol == "pairwise")
    assert versions == [(system, story) for system in systems for story in "234"]
    assert re.findall(r'class="to-judge">.*?tory (\d)', html, re.S) == ["3"] * (1 + len(systems))


def test_each_systems_turns_stand_over_its_own_last_turn(load):
    judge = Judge(make_study("pairwise", load().campaign, participants=1).participants.get())
    seen = set()
    for _screen in range(6):
        html = judge.show().html
        names = re.findall(r"(Ant|Bee) (began|ends)", html)
        assert [(names[0][0], "ends"), (names[2][0], "ends")] == names[1::2]
        assert (html.count("Begin "), html.count("The turn to judge")) == (1, 2)
        assert ">Prompt<" in html
        seen.add(names[0][0])
        judge.answer()
    assert seen == {"Ant", "Bee"}


def test_a_limit_cuts_the_last_turn_alone(load):
    report = load('rate = 1.0\nunit = "sentence"')
    assert {(cut.size, cut.limit) for cut in report.cuts} == {(2, 1)}
    html = first_screen(make_study("rating", report.campaign))
    assert ("Go on." in html, "different words." in html, "It stops." in html) == (
        True,
        True,
        False,
    )


def test_a_shared_conversations_speakers_are_no_part_of_a_baseline_or_a_length(load):
    settings = 'baselines = [{method = "lead", unit = "character", rate = 0.5}]'
    campaign = load(
        settings, source=lambda n: chat("Say one.", "One.", "More"), output=lambda *_: "Two."
    ).campaign
    corpus = load_corpus(campaign)
    assert corpus.documents["d0"].passage.sentences == ["Say one.", "One.", "More"]
    assert corpus.output("lead", "d0").text == "Say one."
    html = first_screen(make_study("rating", campaign))
    assert re.findall(r'data-speaker="(\w+)"', html) == ["User", "Assistant", "User"]
    assert "⟦" not in html


def test_a_mark_counts_from_the_start_of_the_last_turn(load, hantei, tmp_path):
    study = make_study("spans", load('format = "markdown"').campaign)
    marks = json.dumps([{"start": 11, "end": 16, "severity": "minor"}])
    assert Judge(study.participants.first()).answer(score="50", marks=marks).outcome == "saved"
    hantei("export_study", study, "--tables-only", "--out", tmp_path / "out")
    [span] = json.loads(pd.read_csv(tmp_path / "out" / "answers.csv").spans[0])
    assert (span["start"], span["end"], span["text"]) == (11, 16, "story")


def test_a_degraded_copy_has_the_earlier_turns_of_its_original(load):
    draft = make_draft("pairwise", load().campaign, participants=1, controls={"degraded": 1})
    copies = [trial for trial in plan_of(draft).trials if trial.role == "degraded"]
    assert copies
    for copy in copies:
        one, other = copy.slots([0, 1])
        assert one.text != other.text
        assert one.earlier == other.earlier
        assert "began." in one.earlier


def test_a_degraded_copy_keeps_the_signs_of_markdown():
    text = "## One two\n\n|three|**four**|\n|-|-|\n\n```python\nfive(six)\n```\n$\\frac{g}{h}$ i"
    for seed in range(5):
        copy = damaged(text, ["so many other odd words"], random.Random(seed), markdown=True)
        assert copy != text
        assert re.sub("[A-Za-z]+", "w", copy) == re.sub("[A-Za-z]+", "w", text)
        assert "```python\n" in copy
        assert "\\frac" in copy


def test_conversations_and_their_format_survive_an_export(load, tmp_path):
    campaign = load('format = "markdown"').campaign
    export_campaign(campaign, tmp_path / "copy")
    original, copy = load_corpus(campaign), load_corpus(import_campaign(tmp_path / "copy").campaign)
    assert (copy.format, len(copy.earlier)) == ("markdown", 12)
    assert (copy.earlier, copy.submitted) == (original.earlier, original.submitted)


def test_a_change_to_an_earlier_turn_needs_an_update(load):
    def reworded(system, number):
        return [{"role": "system", "content": "Be brief."}, *own_chat(system, number)]

    load()
    with pytest.raises(InputError, match="its text has changed"):
        load(output=reworded)
    load(output=reworded, update=True)
    assert Output.objects.filter(earlier__contains="Be brief.").count() == 12


def test_the_command_proposes_markdown_until_a_format_is_chosen(load):
    report = load()
    assert "--format markdown" in str(report.warnings)
    assert report.campaign.format == ""
    assert "Markdown" not in str(load('format = "text"').warnings)


@pytest.mark.slow
@pytest.mark.parametrize(("chosen", "stored"), [(None, "markdown"), ("text", "text")])
def test_an_upload_shows_the_markdown_that_it_proposes(client, run_jobs, chosen, stored):
    client.force_login(make_organizer())
    files = {
        "documents.csv": "document,text\nd1,Ask.\n",
        "outputs.csv": "system,document,text\na,d1,It is **<b>bold**.\n",
    }
    upload = Uploader(client, run_jobs, files).choose(key="new", language="en")
    assert "**&lt;b&gt;bold**" in upload.page.text
    assert '<div class="md">' in upload.page.text
    if chosen:
        upload.choose(format=chosen)
    upload.confirm()
    assert Campaign.objects.get().format == stored


def test_an_organizer_changes_the_format_and_sees_the_texts_in_it(client, load):
    campaign = load().campaign
    client.force_login(make_organizer("organizer", campaign))
    draft = make_draft("rating", campaign)
    pages = [admin_url("output_change", Output.objects.first().pk)]
    assert "**story**" in client.get(pages[0]).text
    Tab(client, admin_url("campaign_showing", campaign.pk)).send(format="markdown")
    draft.campaign.refresh_from_db()
    pages.append(admin_url("study_trial", simulate_study(draft).pk, 1))
    for page in pages:
        html = client.get(page).text
        assert "<strong>story</strong>" in html
        assert " began." in html


@pytest.mark.slow
@pytest.mark.parametrize("protocol", sorted(set(all_protocols()) - {"adjudication", "duplicates"}))
def test_every_protocol_takes_a_campaign_of_markdown_conversations(protocol):
    campaign = make_campaign(format="markdown")
    Output.objects.update(earlier="⟦user⟧\nSaid **before**.\n\n⟦assistant⟧\n")
    study = make_study(protocol, campaign)
    shows_outputs = bool(study.trials.first().systems[0])
    assert ("Said <strong>before</strong>." in first_screen(study)) == shows_outputs
    if protocol in ("ranking", "pairwise", "best-worst", "rating", "spans", "sentences"):
        assert "the user’s last message" in study.frozen["instructions"]


def test_the_demos_answers_are_markdown_with_conversations_of_both_kinds():
    report = import_campaign(SAMPLES / "demo-answers")
    corpus = load_corpus(report.campaign)
    assert (corpus.format, len(corpus.earlier)) == ("markdown", 3)
    assert messages_of(corpus.documents["median"].passage.text)[0]["role"] == "system"
    for study in report.campaign.studies.all():
        assert ">Prompt<" in first_screen(open_study(study))


def test_a_withdrawn_text_does_not_stay_as_html():
    campaign, counts = make_campaign(documents=1), {"participants": 2, "judges_per_item": 2}
    writing = make_study("writing", campaign, "free", rate=1, **counts)
    author, other = writing.participants.all()
    Judge(author).finish(text="**Quillwort** is by a pond.")
    Judge(other).finish(text="**Vellum** is kept.")
    make_outputs(writing)
    study = make_study(
        "pairwise", campaign, systems=["free-1", "free-2"], format="markdown", **counts
    )
    assert study.texts.filter(text__contains="<strong>Quillwort").exists()
    erase_participant(author)
    assert not study.texts.filter(text__contains="Quillwort").exists()
    assert "<strong>Vellum" in first_screen(study)


def test_an_output_that_ends_with_the_users_turn_is_warned_of(load):
    assert "user’s turn" in str(load(output=lambda *_: chat("Ask.", "So.", "And?")).warnings)


@pytest.mark.slow
def test_the_methods_say_how_the_texts_were_shown(load, tmp_path):
    draft = make_draft("pairwise", load().campaign, format="markdown", show_fields=["domain"])
    export_study(simulate_study(draft), tmp_path / "out", tables_only=True)
    methods = " ".join((tmp_path / "out" / "methods.txt").read_text(encoding="utf-8").split())
    for words in ("Markdown was rendered", "judged the last", "each document’s “domain”"):
        assert words in methods


@pytest.mark.slow
@pytest.mark.parametrize("protocol", all_protocols())
def test_no_page_shows_the_lines_that_name_a_conversations_speakers(client, protocol):
    campaign = make_campaign()
    for document in campaign.documents.all():
        document.text = conversation_text(chat("Tell a story.", document.text, "Go on."))
        document.sentence_spans = spans_by_turn(document.text, get_language("en").sentence_spans)
        document.title = ""
        document.save()
    marks_parts = {"kind": "parts"} if protocol == "writing" else {}
    study = make_study(protocol, campaign, **marks_parts)
    judge = Judge(study.participants.first())
    pages = [judge.client.post(judge.url, {"step": "show"}).text, judge.answer().html]
    assert judge.outcome == "saved"
    assert "judging/texts.css" in pages[0]
    client.force_login(make_organizer("organizer", campaign))
    for address in (admin_url("study_answers", study.pk), admin_url("document_changelist")):
        pages.append(client.get(address).text)
    assert "User: Tell a story." in pages[-1]
    assert not any("⟦" in re.sub("<span hidden>[^<]*</span>", "", page) for page in pages)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", ["ranking", "pairwise", "best-worst"])
def test_only_criteria_that_are_left_out_follow_the_prompt(protocol):
    def asked(study):
        return [each["name"] for each in study.frozen["settings"]["criteria"]]

    campaign, both = make_campaign(source_label="prompt"), ["readability", "content"]
    assert asked(make_study(protocol, campaign, "named", criteria=both)) == both
    assert asked(make_study(protocol, campaign, "source", source_label="source")) == both
    assert asked(make_study(protocol, campaign)) == ["helpfulness"]
    # The same table still describes the study that has opened.
    campaign.source_label = "source"
    assert make_draft(protocol, campaign).settings["criteria"] == ["helpfulness"]


def test_an_uploads_preview_names_the_speakers(client, run_jobs):
    client.force_login(make_organizer())
    row = {"system": "a", "document": "d", "text": chat("Hello.", "Hi.")}
    page = Uploader(client, run_jobs, {"outputs.jsonl": lines([row])}).page.text
    assert "User: Hello." in page
    assert "⟦" not in page
