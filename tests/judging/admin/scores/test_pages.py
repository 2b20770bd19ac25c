import csv
import io
import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.admin.pages import admin_url
from judging.models import Campaign, ImportedScore, Job, Output
from judging.services.results.exporting import export_study
from judging.services.scores import choose_metrics, current_metrics, running
from judging.services.studies.dry_runs import simulate_study
from metrics.correlation import table
from metrics.text import get_language
from tests.factories import SYSTEMS, make_campaign, make_draft, make_study

REFERENCE, ONE, TWO, THREE = SYSTEMS

pytestmark = pytest.mark.usefixtures("organizer")


@pytest.fixture
def campaign(db):
    """Every output has six of its reference's seven kinds of word, until a test rewrites it."""
    return with_reference(make_campaign())


@pytest.fixture
def is_large(monkeypatch):
    monkeypatch.setattr(running, "QUICK_CHARACTERS", 0)


def with_reference(campaign):
    campaign.systems.filter(key=REFERENCE).update(is_reference=True)
    return campaign


def rewrite(system, text, document="d1"):
    rows = Output.objects.filter(system__key=system, document__key=document)
    rows.update(text=text, sentence_spans=get_language("en").sentence_spans(text))
    campaign = Campaign.objects.get(key="news")
    Campaign.objects.filter(pk=campaign.pk).update(revision=campaign.revision + 1)


def words(reply):
    return " ".join(unescape(re.sub("<[^>]*>", " ", reply.text)).split())


def why(client, campaign, system=ONE, **query):
    query = {"system": system, "document": "d1", **query}
    return client.get(admin_url("campaign_explanation", campaign.pk, **query))


def test_a_small_campaign_shows_its_scores_at_once_with_imported_ones(client, campaign):
    rewrite(ONE, "")
    for output in Output.objects.filter(system__key=TWO):
        about = {"system": output.system, "document": output.document, "metric": "<b>ter"}
        ImportedScore.objects.create(**about, value=12.5, higher_is_better=False)
    page = words(client.get(admin_url("campaign_scores", campaign.pk)))
    # ROUGE-1 is 7/8 for "Version 2 of story 2. It is brief.", and 0 for the empty output.
    assert re.search(rf"{ONE} \S+ \[.*?\] 0\.656 \[0\.0\d\d, 1\.000\]", page)
    assert "<b>ter imported lower is better" in page
    assert f"“{ONE}” has empty outputs" in page
    assert "rouge1:measure=f:tokenize=ascii:stem=false:language=en:references=1" in page


def test_the_downloads_are_what_the_command_prints(client, campaign, hantei):
    for query, option in (({}, "--intervals"), ({"table": "outputs"}, "--segments")):
        reply = client.get(admin_url("campaign_scores_download", campaign.pk, **query))
        assert reply.content.decode("utf-8-sig") == hantei("score", "--campaign=news", option).out


def test_chosen_metrics_run_as_a_job_and_fill_the_form_again(client, campaign, run_jobs, is_large):
    address = admin_url("campaign_scores", campaign.pk)
    form = {"entropy": "on", "entropy.a": "1.3", "chrf": "on", "chrf.beta": "2", "bleu.order": "99"}
    form |= {"cosine": "on", "cosine.reference": REFERENCE, "more": "entropy\n\nchrf:beta=2"}
    reply = client.post(address, form)
    assert reply.url == admin_url("job_change", Job.objects.get().pk)
    run_jobs()
    names = ["chrf", f"cosine:reference={REFERENCE}", "entropy:a=1.3", "entropy", "chrf:beta=2"]
    assert current_metrics(campaign) == names
    assert address in client.get(reply.url).text
    shown = client.get(address).context
    assert [column["metric"] for column in shown["grids"][0]["columns"]] == names
    again = {field.name: field.value() or "" for field in shown["form"]}
    assert client.post(address, again).status_code == 302
    assert Job.objects.first().arguments == {"metrics": names}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({}, "Choose at least one metric."),
        ({"entropy": "on", "entropy.a": "2"}, "less than or equal to 1.5"),
        ({"more": "blue"}, "Did you mean “bleu”?"),
    ],
)
def test_a_wrong_choice_is_explained_and_starts_nothing(client, campaign, form, message):
    assert message in words(client.post(admin_url("campaign_scores", campaign.pk), form))
    assert not Job.objects.exists()


@pytest.mark.slow
def test_only_a_study_shows_scores_from_before_a_change(client, campaign, run_jobs, is_large):
    address = admin_url("campaign_scores", campaign.pk)
    study = simulate_study(make_draft(campaign=campaign))
    results = admin_url("study_results", study.pk)
    lists = [
        admin_url("campaign_output_scores", campaign.pk, system=ONE),
        admin_url("campaign_scores_download", campaign.pk),
    ]

    def showing():
        replies = [client.get(each) for each in (address, results, *lists)]
        return ["0.875" in reply.text for reply in (*replies, why(client, campaign))]

    client.post(address, {"again": ""})
    client.post(address, {"study": study.pk})
    run_jobs()
    assert showing() == [True] * 5
    rewrite(REFERENCE, "Something else.", "d2")
    assert showing() == [False, True, False, False, False]
    assert "Score it now" in client.get(address).text
    assert "Score it anew" in client.get(results).text


def test_only_this_campaigns_opened_studies_can_be_scored(client, campaign):
    address = admin_url("campaign_scores", campaign.pk)
    theirs, draft = make_study(campaign=make_campaign("theirs")), make_draft(campaign=campaign)
    for study in (theirs.pk, draft.pk, "x"):
        assert client.post(address, {"study": study}).status_code == 404
    assert not Job.objects.exists()


def test_without_references_the_pages_say_so(client, campaign):
    campaign.systems.update(is_reference=False)
    assert "this campaign has none" in client.get(admin_url("campaign_scores", campaign.pk)).text
    assert "no reference to be compared with" in why(client, campaign).text
    study = simulate_study(make_draft(campaign=campaign))
    assert "stand in for people" not in client.get(admin_url("study_results", study.pk)).text


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ({"metric": "rouge1"}, "d3"),
        ({"metric": "rouge1", "best": 1}, "d2"),
        ({"metric": "entropy-h"}, "d3"),
    ],
)
def test_a_systems_outputs_are_listed_worst_first(client, campaign, query, first):
    choose_metrics(campaign, ["rouge1", "entropy-h"])
    rewrite(ONE, "brief x is x story x of x Version", "d3")
    rewrite(ONE, "Version 1 of story 2. It is brief.", "d2")
    reply = client.get(admin_url("campaign_output_scores", campaign.pk, system=ONE, **query))
    assert reply.context["rows"][0][0] == first


def test_fragments_are_marked_as_in_the_worked_example(client, campaign):
    campaign.systems.filter(key=TWO).update(is_reference=True)
    rewrite(REFERENCE, "a b c q q q q q q q")
    rewrite(TWO, "c d q e f g h q h i")
    rewrite(ONE, "a b c d 𠮷 e f g h i y z")
    reply = why(client, campaign)
    marked = re.findall(r'<mark data-words="(\d)">(.*?)</mark>', reply.text)
    assert marked == [("3", "a b c"), ("1", "d"), ("4", "e f g h"), ("1", "i")]
    assert reply.context["terms"] == ["1.753", "1.149", "0.750", "0.520"]
    assert list(why(client, campaign, TWO).context["output"].references) == [REFERENCE]


@pytest.mark.slow
@pytest.mark.parametrize("text", ["", "<script>alert(1)</script> brief"])
@pytest.mark.parametrize("way", ["fragments", "sentences"])
def test_odd_outputs_are_explained_as_text(client, campaign, text, way):
    rewrite(ONE, text)
    reply = why(client, campaign, by=way)
    assert reply.context["way"] == way
    assert "<script>alert" not in reply.text


def test_an_extract_is_explained_by_its_sentences_after_its_cut(client, campaign):
    choose_metrics(campaign, ["coincidence"])
    campaign.documents.first().limits.create(condition="short", unit="sentence", limit=2)
    rewrite(REFERENCE, "Story 1 begins here. Then story 1 ends.")
    rewrite(ONE, "Story 1 begins here. It goes on. Then story 1 ends.")
    page = words(why(client, campaign))
    assert "1 Story 1 begins here. Matched References: 1 of 1 2 It goes on. Wrongly taken" in page
    assert "3 Then story 1 ends. Missed" in page
    assert "coincidence 0.500" in page
    # The three sentences start in the first, second and fourth fifths.
    counts = f"{ONE} Matched 1 0 0 0 0 3 Wrongly taken 0 1 0 0 0 3 Missed 0 0 0 1 0 3"
    assert counts in words(client.get(admin_url("campaign_scores", campaign.pk)))


def test_an_outputs_page_leads_to_its_explanation_and_unknown_ones_do_not_exist(client, campaign):
    output = Output.objects.filter(system__key=ONE).last()
    link = re.search(
        r'href="([^"]*why[^"]*)', client.get(admin_url("output_change", output.pk)).text
    )
    assert client.get(unescape(link[1])).context["title"] == f"{ONE} / d4"
    for query in ({"system": "nobody"}, {"document": "d9"}, {"document": "\0"}):
        assert why(client, campaign, **query).status_code == 404
    assert (
        client.get(admin_url("campaign_output_scores", campaign.pk, system="x")).status_code == 404
    )


@pytest.mark.slow
def test_a_studys_page_shows_the_correlations_of_its_export(client, campaign, tmp_path):
    rewrite(ONE, "Version of a story.")
    rewrite(TWO, "It is.", "d2")
    study = simulate_study(make_draft(campaign=campaign, seed=7))
    export_study(study, tmp_path, tables_only=True)
    rows = csv.DictReader(io.StringIO((tmp_path / "correlations.csv").read_text("utf-8-sig")))
    wanted = {"metric": "rouge2", "criterion": "content", "measure": "expected_wins"}
    expected = " ".join(
        "{:z.2f} [{:z.2f}, {:z.2f}]".format(*(float(row[key]) for key in ("value", "low", "high")))
        for row in rows
        if wanted.items() <= row.items()
    )
    page = words(client.get(admin_url("study_results", study.pk, measure="expected_wins")))
    assert expected.count("[") == 9
    assert f"rouge2 {expected.replace('-', '−')}" in page
    assert "System Content Expected Wins Readability Expected Wins cosine rouge1" in page


@pytest.mark.slow
def test_scores_that_cannot_be_related_leave_the_human_results(client, campaign, monkeypatch):
    monkeypatch.setattr(table, "MOST_METRICS", 1)
    study = simulate_study(make_draft(campaign=campaign))
    page = client.get(admin_url("study_results", study.pk)).text
    assert "Mean rank" in page
    assert "more than 1 different names" in page


@pytest.mark.slow
def test_queries_grow_with_neither_texts_nor_metrics(client, organizer):
    def counts(documents, metrics):
        campaign = with_reference(make_campaign(f"with-{documents}", documents=documents))
        organizer.campaigns.add(campaign)
        choose_metrics(campaign, metrics)
        study = simulate_study(make_draft(campaign=campaign))
        for address in (
            admin_url("campaign_scores", campaign.pk),
            admin_url("campaign_output_scores", campaign.pk, system=ONE),
            admin_url("campaign_explanation", campaign.pk, system=ONE, document="d1"),
            admin_url("study_results", study.pk),
        ):
            client.get(address)
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            yield len(queries)

    few = list(counts(3, ["rouge1"]))
    assert list(counts(9, ["bleu", "extract-f"])) == few
    assert max(few) <= 25
