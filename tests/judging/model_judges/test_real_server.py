"""A real model server. Its model may be far too small to judge well."""

import csv
import json
import os
from dataclasses import replace

import pytest

from judging.model_judges import Client, Options, Outcome, server_at
from judging.models.model_judges import ModelRun
from tests.factories import SYSTEMS, make_campaign, make_study
from tests.judging.model_judges.screens import first_request
from tests.judging.model_judges.test_every_protocol import ASKABLE
from tests.judging.model_judges.test_replies import FORM

pytestmark = pytest.mark.django_db


@pytest.fixture
def url():
    if not (url := os.environ.get("HANTEI_TEST_MODEL_URL")):
        pytest.skip("set HANTEI_TEST_MODEL_URL to a model server's address (docs/development.md)")
    return url


def test_the_server_holds_its_model_to_each_protocols_schema(url):
    campaign = make_campaign()
    studies = [
        *((key, {}) for key in ASKABLE),
        ("pairwise", {"degrees": 3, "both_bad": True, "reason": "optional"}),
        ("rating", {"criteria": FORM, "size": 2}),
        ("spans", {"preset": "faithfulness"}),
    ]
    with Client(server_at(url), "small", Options(max_tokens=6, attempts=1)) as client:
        for number, (protocol, settings) in enumerate(studies):
            request = first_request(protocol, campaign, key=f"study-{number}", **settings)
            # Told nothing of the reply's form, the model can have it only from the schema.
            result = client.ask(replace(request, messages=[{"role": "user", "content": "Hello."}]))
            assert result.outcome in (Outcome.CUT_OFF, Outcome.ANSWERED), result
            opening = "{" + json.dumps(next(iter(request.schema["properties"])))
            begun = "".join(result.reply.split())[: len(opening)]
            assert begun, result
            assert opening.startswith(begun), result


@pytest.mark.slow
def test_a_study_is_judged_through_it(url, hantei, tmp_path):
    campaign = make_campaign(documents=1, systems=SYSTEMS[:2])
    study = make_study("pairwise", campaign, criteria=["content"], participants=1)
    hantei("model_judge", study, "--model", "small", "--url", url, "--at-a-time", 1)
    run = ModelRun.objects.get()
    assert (run.ending, run.answered, run.failed) == ("done", 2, 0)
    assert run.prompt_tokens > run.reply_tokens > 0

    # The lineup is the one trial's, and a reply's order says which of its systems was A.
    lineup, expected = study.trials.get().systems, []
    ranks = {"A is better": (1, 2), "Tie": (1, 1), "B is better": (2, 1)}
    for reply in run.replies.all():
        verdict = json.loads(reply.calls[-1]["reply"])["content"]
        expected += zip((lineup[each] for each in reply.order), ranks[verdict], strict=True)
    hantei("export_study", study, "--tables-only", "--out", tmp_path)
    with (tmp_path / "model_answers.csv").open(encoding="utf-8-sig") as file:
        exported = [(row["system"], float(row["value"])) for row in csv.DictReader(file)]
    assert sorted(exported) == sorted(expected)
