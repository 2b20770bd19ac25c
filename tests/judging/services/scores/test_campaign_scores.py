import math
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError

from judging.models import Campaign
from judging.services.scores import current_metrics, running, score_campaign, scores_at_hand
from metrics.text import Language

ROUGE = ("--metric", "rouge1")
COMET = "system,document,metric,value\none,d1,comet,0.9\none,d2,comet,0.7\ntwo,d1,comet,0.1\n"


@pytest.mark.slow
@pytest.mark.parametrize("table", ["", "--intervals", "--compare", "--error-positions"])
def test_a_campaign_prints_what_its_files_would(load, hantei, tmp_path, table):
    load()
    for rows in (load.tables["outputs"], load.tables["documents"].replace("\nd", "\nsource,d")):
        for row in rows.splitlines()[1:]:
            name, _document, text = row.split(",")
            with (tmp_path / f"{name}.txt").open("a") as file:
                file.write(text + "\n")
    (tmp_path / "parents.txt").write_text("d1\nd2\n")
    names = ["coincidence"] if "error" in table else ["bleu", "nist", "cosine", "entropy:a=1.3"]
    options = [*table.split(), "--seed", 3, *(f"--metric={name}" for name in names)]
    files = [f"--{name}={tmp_path / name}.txt" for name in ("source", "parents")]
    files += ["--reference", *(tmp_path / f"{name}.txt" for name in ("ref", "one", "two"))]
    expected = hantei("score", "--language", "en", *options, *files).out
    assert hantei("score", "--campaign", "news", *options).out == expected


def test_segments_and_errors_come_with_their_keys(load, printed):
    load()
    keys = ("system", "segment", "document")
    assert printed.values(*ROUGE, "--segments", by=keys) == {
        "one 1 d1": 1,
        "one 2 d2": 0.5,
        "two 1 d1": 0.5,
        "two 2 d2": 0,
    }
    errors = [[row[name] for name in (*keys, "error", "sentence")] for row in printed("--errors")]
    assert errors[:2] == [["one", "2", "d2", "wrong", "2"], ["one", "2", "d2", "missed", "3"]]


def test_the_default_suits_the_task_until_metrics_are_asked_for(load, printed):
    campaign = load()
    assert {row["metric"] for row in printed()} == {"cosine", "rouge1", "rouge2", "rougel"}
    load('source_language = "de"\nreferences = ["ref"]')
    assert {row["metric"] for row in printed()} == {"bleu", "chrf", "entropy"}
    printed("--metric", "NIST")
    signature = printed("--metric", "entropy:a=1.3")[0]["signature"]
    assert printed("--metric", signature)[0]["signature"] == signature
    assert current_metrics(campaign) == ["nist", "entropy:a=1.3"]


def test_references_vary_by_document_and_never_meet_themselves(load, printed):
    load('references = ["ref", "alt"]', outputs=load.tables["outputs"] + "alt,d1,Cows moo.\n")
    rows = printed("--metric", "coincidence")
    # On d1, `one` has all of ref and none of alt, and `two` half of ref and all of alt.
    values = {row["system"]: float(row["value"]) for row in rows}
    assert values == {"one": (0.5 + 0.5) / 2, "two": (0.75 + 0) / 2, "ref": 0, "alt": 0}
    assert "references=1-2" in next(row["signature"] for row in rows if row["system"] == "one")
    assert "“ref” is a reference" in printed.err


def test_conditions_are_kept_apart_and_outputs_are_cut_to_their_limits(load, printed):
    load(limits="document,condition,unit,limit\nd1,short,sentence,1\nd1,long,sentence,2\n")
    values = printed.values("--metric", "coincidence", by=("system", "condition"))
    assert values == {"one short": 0.5, "two short": 0.25, "one long": 0.75, "two long": 0.25}
    assert [row["condition"] for row in printed(*ROUGE, "--compare")] == ["short", "long"]


def test_an_output_for_each_topic_is_scored_apart_but_resampled_with_its_document(load, printed):
    load(
        topics="topic,title\nt1,Pets\nt2,Farms\n",
        outputs="system,document,topic,text\n"
        "ref,d1,t1,Cats purr.\nref,d1,t2,Cows moo.\nref,d2,,Rain fell.\n"
        "one,d1,,Cats purr.\none,d2,,Rain fell.\n"
        "two,d1,t1,Dogs bark.\ntwo,d1,t2,Cows moo.\ntwo,d2,,Dogs swam.\n",
    )
    assert printed.values(*ROUGE, "--segments", by=("system", "document", "topic")) == {
        **{"one d1 t1": 1, "one d1 t2": 0, "one d2": 1},
        **{"two d1 t1": 0, "two d1 t2": 1, "two d2": 0},
    }
    assert printed(*ROUGE, "--compare")[0]["n"] == "2"


def test_segments_of_one_parent_are_resampled_together(load, printed):
    load(documents="document,parent,text\nd1,p,Cats.\nd2,p,Rain.\n")
    row = printed(*ROUGE, "--intervals")[0]
    assert (row["value"], row["low"]) == ("0.75", "")
    assert "not two segments or documents" in row["note"]


def test_stored_sentences_and_their_numbers_are_used(load, printed):
    load(
        'sentences = "lines"\nreferences = ["ref"]',
        documents='document,text\nd1,"Go. Stop.\nWait.\nRun."\n',
        outputs="system,document,sentences\nref,d1,1|2\none,d1,1|3\n",
    )
    assert printed.values("--metric", "coincidence") == {"one": 0.5}


def test_imported_scores_stand_beside_hanteis_own(load, printed):
    load(scores=COMET + "one,d1,rouge1,0.2\n")
    by = ("system", "metric")
    assert printed.values(*ROUGE, by=by) == {
        **{"one rouge1": 0.75, "one comet": 0.8, "one imported-rouge1": 0.2},
        **{"two rouge1": 0.25, "two comet": 0.1},
    }
    assert printed.values("--metric", "comet", by=by) == {"one comet": 0.8, "two comet": 0.1}
    [pair] = printed("--metric", "comet", "--compare")
    assert (float(pair["difference"]), pair["signature"]) == (0.8, "imported")


def test_an_imported_score_goes_only_with_an_output_that_is_clearly_its_own(load, printed):
    load(
        "",
        topics="topic,title\nt1,Pets\n",
        outputs="system,document,condition,text\n"
        "one,d1,a,Cats.\none,d1,b,Dogs.\ntwo,d1,a,Cows.\nlong,d2,,Rain. Snow.\n",
        limits="document,unit,limit\nd2,sentence,1\n",
        scores="system,document,topic,metric,value\n"
        "one,d1,,m,1\ntwo,d1,,m,2\nlong,d2,t1,m,3\ntwo,d1,,huge,1e99\n",
    )
    values = printed.values("--segments", by=("system", "topic", "condition"))
    assert values == {"two  a": 2, "long t1 a": 3, "long t1 b": 3}
    for warning in ("not clearly theirs: 2.", "cut to their limit: 2.", "too large to use: 1."):
        assert warning in printed.err


def test_stored_scores_are_used_again_until_anything_behind_them_changes(
    load, printed, monkeypatch
):
    def cosine():
        return printed.values("--metric", "cosine")["two"]

    def is_stored():
        return scores_at_hand(Campaign.objects.get(key="news")) is not None

    monkeypatch.setattr(running, "QUICK_CHARACTERS", 0)
    words = "document,text\nd1,cats purr\nd2,rain\n"
    load(key="paper", documents=words)
    settings = 'references = ["ref"]\nbackground = "paper"'
    load(settings)
    assert not is_stored()
    # Every word weighs ln 2. On d1 two words of four are shared, and on d2 none.
    assert cosine() == pytest.approx(0.25)
    with monkeypatch.context() as patch:
        patch.setattr(running, "campaign_texts", pytest.fail)
        assert is_stored()
        assert cosine() == pytest.approx(0.25)

    load(key="paper", documents=words + "d3,cats purr\n")
    assert not is_stored()
    common, rare = math.log(3 / 2) ** 2, math.log(3) ** 2
    assert cosine() == pytest.approx(common / (common + rare) / 2)

    load(settings, outputs=load.tables["outputs"].replace("Cows moo", "Dogs bark"))
    assert not is_stored()
    assert cosine() == pytest.approx(0.5)

    assert is_stored()
    monkeypatch.setattr(Language, "signature", "newer")
    assert not is_stored()
    assert "words=newer" in printed()[0]["signature"]


def test_an_import_in_the_middle_of_a_run_leaves_nothing_of_the_old_texts(load):
    campaign, pending = load(), [load.tables["outputs"].replace("Cows moo", "Dogs bark")]

    def import_meanwhile(stage, done, total):
        if total and pending:
            load(outputs=pending.pop())

    scores = score_campaign(campaign, ["rouge1", "rougel"], import_meanwhile)
    assert [row["value"] for row in scores.systems if row["system"] == "two"] == [0.5, 0.5]


def test_a_default_that_cannot_be_computed_warns_but_one_asked_for_fails(load, printed):
    outputs = "system,document,text\nref,d1,Cats purr.\none,d1,Cats.\n"
    campaign = load(documents="document,text\nd1,Cats purr.\n", outputs=outputs)
    assert {row["metric"] for row in printed()} == {"rouge1", "rouge2", "rougel"}
    assert "no scores by “cosine”. The background has only one document" in printed.err
    with pytest.raises(CommandError, match="only one document"):
        printed("--metric", "cosine")
    assert not campaign.chosen_metrics.exists()


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ("", [], "no references and no imported scores"),
        ("", ROUGE, "No output has a reference"),
        ('references = ["ref"]', ["--metric", "blue"], "Did you mean “bleu”"),
        ('references = ["ref"]', ["--metric", "bleu:references=3"], "this run has references=1"),
        ('references = ["ref", "one"]', ["--language", "ja", "a.txt"], "--language, a.txt"),
        ('references = ["ref"]', ["--campaign", "new"], "Did you mean “news”"),
        ('references = ["ref"]', ["--errors", *ROUGE], "no error statistics"),
    ],
)
def test_bad_input_is_explained(load, printed, settings, arguments, message):
    load(settings)
    with pytest.raises(CommandError, match=message):
        printed(*arguments)


@pytest.mark.slow
def test_scoring_files_needs_no_database_and_no_pandas(tmp_path):
    for name in ("ref", "mt"):
        (tmp_path / name).write_text("Cats purr.\n")
    script = "import sys, evalsite.cli; evalsite.cli.main(); assert 'pandas' not in sys.modules"
    arguments = ["score", "--language", "en", "--reference", "ref", "mt"]
    environment = os.environ | {"HANTEI_DATA": str(tmp_path / "data")}
    command = [sys.executable, "-c", script, *arguments]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert b"mt,chrf,100.0" in result.stdout
    assert not (tmp_path / "data").exists()


def test_an_imported_score_keeps_its_criterion_from_the_file_to_the_table(load, printed):
    header = "system,document,metric,criterion,value\n"
    load(scores=header + "one,d1,judge,fluency,4\none,d1,judge,coherence,2\none,d1,ppl,fluency,7\n")
    assert printed.values("--metric", "judge", by=("metric",)) == {
        "judge (fluency)": 4,
        "judge (coherence)": 2,
    }
    by = ("metric", "criterion")
    assert printed.values("--metric", "ppl", "--segments", by=by) == {"ppl fluency": 7}
