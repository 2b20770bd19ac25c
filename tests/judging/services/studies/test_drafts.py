import pytest

from judging.services.studies.drafts import check_study_table, draft_study, study_table
from judging.services.studies.finding import find_study
from judging.services.studies.freezing import open_study
from metrics.errors import InputError
from tests.factories import make_campaign, make_draft

pytestmark = pytest.mark.django_db
RANKING = {"protocol": "ranking"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "names no protocol. Choose from: .*ranking"),
        ({"protocol": "rankng"}, "Did you mean “ranking”"),
        (RANKING | {"judges_per_iten": 2}, "Did you mean “judges_per_item”"),
        (RANKING | {"sed": 2}, "Did you mean “seed”"),
        (RANKING | {"size": 1}, "“size”.*greater than or equal to 2"),
        (RANKING | {"size": True}, "“size”.*whole number"),
        (RANKING | {"ties": "no"}, "“ties”.*true or false"),
        (RANKING | {"name": ["a"]}, "“name”.*one text"),
        (RANKING | {"systems": ["a", "a"]}, "“a” is listed twice"),
        (RANKING | {"systems": {"a": 1}}, "list of keys"),
        (RANKING | {"criteria": ["readibility"]}, "Did you mean “readability”"),
        (RANKING | {"criteria": [{"name": "style"}]}, "so it needs a question"),
        (RANKING | {"criteria": []}, "“criteria”.*required"),
        (RANKING | {"language": "fr"}, "Choose from: en, ja, zh-hans"),
        ({"protocol": "relevance", "anchors": []}, "“anchors” is not a known setting"),
    ],
)
def test_a_bad_setting_is_named(table, message):
    with pytest.raises(InputError, match=message):
        check_study_table(table)


def test_every_bad_setting_is_named_at_once():
    with pytest.raises(InputError) as refusal:
        check_study_table(RANKING | {"size": 0, "seed": -1, "colour": "red"})
    assert len(refusal.value.problems) == 3


def test_a_study_reads_back_from_its_own_table():
    style = {"name": "style", "question": "Is it elegant?"}
    study = make_draft(criteria=["content", style], ties=False, seed=0, documents=[1, "d2"])
    assert draft_study(study.campaign, study.key, study_table(study))[1] == "unchanged"
    assert study.settings["documents"] == ["1", "d2"]
    assert (study.settings["ties"], study.seed) == (False, 0)


def test_a_draft_follows_its_file_until_the_admin_edits_it():
    campaign = make_campaign()
    assert draft_study(campaign, "s", RANKING)[1] == "added"
    study, change = draft_study(campaign, "s", RANKING | {"seed": 2})
    assert (study.seed, change) == (2, "updated")

    study.instructions = "Typed in the admin."
    study.save()
    study, change = draft_study(campaign, "s", RANKING | {"seed": 2})
    assert (study.instructions, change) == ("Typed in the admin.", "unchanged")
    with pytest.raises(InputError, match="edited in the admin"):
        draft_study(campaign, "s", RANKING | {"seed": 3})
    assert draft_study(campaign, "s", RANKING | {"seed": 3}, update=True)[0].seed == 3


def test_an_open_study_does_not_follow_its_file():
    study = open_study(make_draft())
    assert draft_study(study.campaign, study.key, RANKING)[1] == "unchanged"
    with pytest.raises(InputError, match="has opened"):
        draft_study(study.campaign, study.key, RANKING | {"seed": 2}, update=True)


@pytest.mark.parametrize("key", ["", "a/b", "x" * 101, "pilot-simulated"])
def test_an_unusable_key_is_refused(key):
    with pytest.raises(InputError, match="Choose another key"):
        draft_study(make_campaign(), key, RANKING)


def test_a_mistyped_name_gets_the_nearest():
    make_draft()
    with pytest.raises(InputError, match="Did you mean “news/ranking”"):
        find_study("news/rankin")
