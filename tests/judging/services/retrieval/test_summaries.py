import csv
from statistics import fmean

import pytest
import pytrec_eval

from judging.services.importing import add_baseline, import_campaign
from judging.services.retrieval.summaries import retrieve_from_summaries
from metrics.errors import InputError
from metrics.retrieval.comparing import MEASURES
from tests.collection import DOCUMENTS, add_outputs
from tests.trec_eval import trec_eval

FULL = "(full texts)"


def test_summaries_stand_in_for_the_texts(campaign):
    found = retrieve_from_summaries(campaign, cutoff=2)
    assert found.runs == {
        FULL: {"t1": ["d1", "d2"], "t2": ["d3", "d4"]},
        "first": {"t1": ["d1"], "t2": ["d3"]},
    }
    recalls = [(row["answer_level"], row["recall"]) for row in found.comparison.results]
    assert recalls == [("A", 1), ("A", 0.75), ("B", 1), ("B", 0.5)]


def test_hits_without_a_grade_are_counted_or_left_out(campaign):
    campaign.documents.get(key="d2").qrels.all().delete()
    assert "count as C: 1 of 6." in retrieve_from_summaries(campaign).notes[-1]
    found = retrieve_from_summaries(campaign, graded_only=True)
    assert found.runs[FULL]["t1"] == ["d1"]
    assert "no grade" not in " ".join(found.notes)


def test_a_summary_is_cut_to_its_limit_before_it_is_indexed(campaign):
    campaign.documents.get(key="d1").limits.create(unit="character", limit=3)
    assert retrieve_from_summaries(campaign).runs["first"]["t1"] == []


def test_all_are_searched_over_the_documents_that_every_system_summarizes(campaign):
    add_outputs(campaign, "biased", {"d2": "A bridge.", "d3": "Bridges, rain."}, topic="t1")
    add_outputs(campaign, "biased", {"d3": "Farmers.", "d4": "Rain."}, topic="t2")
    add_outputs(campaign, "sparse", {"d1": "A bridge."})
    found = retrieve_from_summaries(campaign)
    assert found.runs == {
        FULL: {"t1": ["d2"], "t2": ["d3", "d4"]},
        "first": {"t1": [], "t2": ["d3"]},
        "biased": {"t1": ["d2", "d3"], "t2": ["d4"]},
    }
    assert found.grades["t1"] == {"d2": "B", "d3": "C"}
    notes = " ".join(found.notes)
    for part in ("texts: “sparse”", "among 2 of the 4", "no summary: 1.", "Level A: “t1”"):
        assert part in notes
    named = retrieve_from_summaries(campaign, systems=["sparse"])
    assert named.runs == {FULL: {"t1": ["d1"]}, "sparse": {"t1": ["d1"]}}


def test_a_topics_words_keep_their_weight_among_its_own_texts(campaign):
    # Both of t2's texts have "rain". Weighed by those two alone they would tie, with d4 first.
    texts = {"d1": "Buses.", "d2": "Fares.", "d3": "Rain.", "d4": "Rain in the valley."}
    add_outputs(campaign, "short", texts | {"d1": "Rain."})
    assert retrieve_from_summaries(campaign, graded_only=True).runs["short"]["t2"] == ["d3", "d4"]


def test_one_of_several_conditions_must_be_chosen(campaign):
    for condition, text in {"10%": "Nothing.", "50%": "A bridge."}.items():
        add_outputs(campaign, "rated", dict.fromkeys(DOCUMENTS, text), condition=condition)
    with pytest.raises(InputError, match=r"several conditions.*10%, 50%"):
        retrieve_from_summaries(campaign)
    assert retrieve_from_summaries(campaign, condition="10%").runs["rated"]["t1"] == []
    assert len(retrieve_from_summaries(campaign, condition="50%").runs["rated"]["t1"]) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set_name": "none"}, "no grades in the set"),
        ({"cutoff": 0}, "from 1 to 1000"),
        ({"systems": ["frist"]}, "Did you mean “first”"),
        ({"condition": "10%"}, "No condition is called"),
    ],
)
def test_bad_requests_name_their_cause(campaign, options, message):
    with pytest.raises(InputError, match=message):
        retrieve_from_summaries(campaign, **options)


def test_translations_are_refused(campaign):
    campaign.source_language = "de"
    campaign.save()
    with pytest.raises(InputError, match="another language"):
        retrieve_from_summaries(campaign)


def test_awkward_names_stay_text_in_the_files(campaign):
    for name in (FULL, "=../50%_&"):
        add_outputs(campaign, name, dict.fromkeys(DOCUMENTS, "Rain."))
    files = retrieve_from_summaries(campaign).files([])
    systems = [row[0] for row in csv.reader(files["results.csv"].decode().splitlines())]
    assert systems[1:5] == [f"({FULL})", "first", FULL, "'=../50%_&"]
    assert rb"=../50\%\_\& & " in files["latex/retrieval-a.tex"]
    assert "trec/run-3-50-_.txt" in files

    campaign.topics.filter(key="t1").update(key="t 1")
    warnings = []
    assert "trec/qrels.txt" not in retrieve_from_summaries(campaign).files(warnings)
    assert "“t 1” has white space" in str(warnings[0])


@pytest.mark.parametrize(("name", "systems"), [("cf-en", 13), ("cf-collection-en", 2)])
def test_real_scores_are_trec_evals(db, hantei, real_data, tmp_path, name, systems):
    campaign = import_campaign(real_data / name).campaign
    if name == "cf-collection-en":
        add_baseline(
            campaign, {"system": "lead", "method": "lead", "unit": "sentence", "rate": 0.2}
        )
    printed = hantei("retrieval", name, "--cutoff", 20, "--out", tmp_path).out
    assert (tmp_path / "results.csv").read_text("utf-8-sig") == printed

    qrels = {}
    for row in csv.DictReader((real_data / name / "qrels.csv").read_text("utf-8-sig").splitlines()):
        qrels.setdefault(row["topic"], {})[row["document"]] = "CBA".index(row["grade"])
    assert pytrec_eval.parse_qrel((tmp_path / "trec/qrels.txt").read_text().splitlines()) == qrels
    results = list(csv.DictReader(printed.splitlines()))
    assert len(results) == 2 * systems
    for number, row in enumerate(results):
        [path] = tmp_path.glob(f"trec/run-{number % systems}-*")
        run = pytrec_eval.parse_run(path.read_text().splitlines())
        by_topic = trec_eval(qrels, run, row["answer_level"], 20).values()
        for measure in MEASURES:
            assert float(row[measure]) == pytest.approx(fmean(each[measure] for each in by_topic))
    scores = {row.pop("system"): row for row in results}
    if name == "cf-en":
        assert scores["full-text"] == scores[FULL]
    else:
        assert float(scores[FULL]["map_low"]) > float(scores["lead"]["map_high"])
