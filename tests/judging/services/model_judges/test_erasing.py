import pytest
from django.apps import apps

from judging.models.model_judges import ModelRun
from judging.services.crowd.erasing import erase_participant
from judging.services.human_outputs import make_outputs
from judging.services.model_judges.runs import run_lock
from judging.services.model_judges.tables import model_answers
from metrics.errors import InputError
from tests.factories import Judge, make_campaign, make_study


@pytest.mark.slow
@pytest.mark.django_db
def test_an_erased_authors_text_leaves_the_screens_outside_and_the_replies(hantei, server):
    counts = {"participants": 1, "judges_per_item": 1}
    writing = make_study("writing", make_campaign(documents=2), "free", rate=1, **counts)
    Judge(author := writing.participants.get()).finish(text="Quillwort is by a pond.")
    make_outputs(writing)
    criteria = ["fluency", {"name": "why", "question": "Why?", "type": "text"}]
    settings = {"systems": ["free"], "criteria": criteria, "size": 1, "sample": 1}
    study = make_study("rating", writing.campaign, comments=False, **settings, **counts)
    server.answer = lambda body: {"fluency": 4, "why": "It says Quillwort."}
    hantei("model_judge", study, "--model", "m", "--all")

    lock = run_lock(ModelRun.objects.get())
    lock.acquire()
    try:
        with pytest.raises(InputError, match="being asked"):
            erase_participant(author)
    finally:
        lock.release()
    erase_participant(author)
    stored = str([list(model._base_manager.values_list()) for model in apps.get_models()])
    assert "Quillwort" not in stored
    rows = model_answers(study, ["criterion", "value"]).query("criterion == 'fluency'")
    assert rows["value"].tolist() == [4, 4]
