"""A document's other columns, from its file to a study's tables and back to a file."""

import tomllib
from collections import Counter

import pytest

from judging.protocols import all_protocols
from judging.services.campaigns.files import campaign_files, export_campaign
from judging.services.human_outputs import make_outputs
from judging.services.importing import Layout, import_campaign
from judging.services.results.tables import answers_table, plan_table
from judging.services.studies.freezing import close_study
from judging.services.studies.plans import plan_of
from metrics.errors import InputError
from tests.factories import Judge, make_campaign, make_draft, make_study

pytestmark = pytest.mark.django_db

TABLE = "document,text,Domain,Language pair\nd1,One.,news,en-ja\nd2,Two.,,en-de\n"


def fields(campaign):
    return dict(campaign.documents.values_list("key", "fields"))


def with_fields(campaign, of):
    for document in campaign.documents.all():
        document.fields = of(document.position)
        document.save()
    return campaign


def test_other_columns_are_kept(load):
    report = load(documents=TABLE)
    assert fields(report.campaign) == {
        "d1": {"domain": "news", "language_pair": "en-ja"},
        "d2": {"language_pair": "en-de"},
    }
    assert "kept as fields" in report.warnings[0].cause
    assert not load(documents=TABLE).changed


def test_a_later_import_adds_fields_freely_and_changes_them_only_when_asked(load, refused):
    campaign = load(documents="document,text,set\nd1,One.,dev\nd2,Two.,test\n").campaign
    assert load(documents=TABLE).counts["documents"].updated == 2
    assert fields(campaign)["d1"] == {"domain": "news", "language_pair": "en-ja", "set": "dev"}
    other = "document,text,set\nd1,One.,\nd2,Two.,dev\n"
    assert [(each.row, each.column) for each in refused(documents=other)] == [
        (2, "set"),
        (3, "set"),
    ]
    load(documents=other, update=True)
    assert [each.get("set") for each in fields(campaign).values()] == [None, "dev"]
    assert fields(campaign)["d1"]["domain"] == "news"


def test_a_wide_table_marks_its_fields(folder):
    path = folder(documents="document,text,field:domain,mine\nd1,One.,news,1.\n")
    campaign = import_campaign(path, layout=Layout(wide=True)).campaign
    assert fields(campaign) == {"d1": {"domain": "news"}}
    assert [system.key for system in campaign.systems.all()] == ["mine"]


def test_fields_survive_an_export_whatever_their_names(tmp_path):
    given = {"domain": "=1+1", "text": "a\nb", "field:x": "𠮷", "system": "NA"}
    campaign = with_fields(make_campaign(), lambda n: given if n > 1 else {})
    export_campaign(campaign, tmp_path / "copy")
    assert fields(import_campaign(tmp_path / "copy").campaign) == fields(campaign)
    assert not import_campaign(tmp_path / "copy", "news").changed


@pytest.mark.slow
@pytest.mark.parametrize("protocol", sorted(all_protocols().keys() - {"adjudication"}))
def test_a_study_freezes_fields_and_shows_them_to_no_judge(protocol):
    campaign = with_fields(make_campaign(), lambda n: {"domain": f"private-{n}", "group": "mine"})
    study = make_study(protocol, campaign)
    with_fields(campaign, lambda n: {"domain": "later"})
    judge = Judge(study.participants.first()).show()
    assert "private" not in judge.html + judge.client.get(judge.url).text
    assert "private" not in judge.answer().html
    for table in (plan_table(study), answers_table(study)):
        assert len(table)
        assert table.columns.is_unique
        assert list(table["domain"]) == [f"private-{key[1:]}" for key in table["document"]]
        assert set(table["field_group"]) == {"mine"}
        assert "mine" not in set(table["group"])
        assert set(table["study"]) == {f"news/{protocol}"}


def test_fields_change_neither_a_plan_nor_its_fingerprint():
    campaign = make_campaign()
    plain = make_study("rating", campaign, "plain", sample=2)
    described = make_study("rating", with_fields(campaign, lambda n: {"n": str(n)}), sample=2)
    assert described.fingerprint == plain.fingerprint
    assert "stratify" not in described.settings | described.frozen["settings"]
    assert set(plan_table(described)["source_length"]) == {
        len("Story 1 begins here. It goes on.Then story 1 ends.")
    }


def test_a_stratified_sample_gives_each_value_its_share():
    domains = ["news"] * 20 + ["speech"] * 12 + ["social"] * 8
    campaign = with_fields(make_campaign(documents=40), lambda n: {"domain": domains[n - 1]})
    drawn = set()
    for seed in range(5):
        draft = make_draft("rating", campaign, f"s{seed}", sample=9, stratify="Domain", seed=seed)
        keys = frozenset(trial.document for trial in plan_of(draft).trials)
        # 4.5, 2.7 and 1.8: the two largest remainders are rounded up.
        counts = Counter(domains[int(key[1:]) - 1] for key in keys)
        assert counts == {"news": 4, "speech": 3, "social": 2}
        drawn.add(keys)
    assert len(drawn) == 5
    with pytest.raises(InputError, match=r"no field called “domian”.*domain"):
        plan_of(make_draft("rating", campaign, sample=9, stratify="domian"))


RECRUITMENT = {
    "platform": "prolific",
    "finished_code": "C0DE-PAID",
    "failed_code": "C0DE-FAILED",
    "consent": "Do you agree?",
}


def test_an_export_holds_no_completion_code_unless_asked(hantei, tmp_path):
    campaign = make_campaign()
    make_study("rating", campaign, recruitment=RECRUITMENT)
    by_url = {"finished_code": "C0DE-2", "completion_url": "https://example.org/?t=C0DE-URL"}
    make_draft("ranking", campaign, recruitment=by_url)
    assert all(b"C0DE" not in content for content in campaign_files(campaign).values())

    hantei("export_campaign", "news", "--out", tmp_path / "copy")
    assert not import_campaign(tmp_path / "copy", "news", update=True).changed
    report = import_campaign(tmp_path / "copy")
    assert "finished_code, failed_code" in " ".join(map(str, report.warnings))
    copied = report.campaign.studies.get(key="rating").recruitment
    assert copied["consent"] == "Do you agree?"
    assert all(copied[name].isalnum() for name in ("finished_code", "failed_code"))
    assert not import_campaign(tmp_path / "copy").changed

    hantei("export_campaign", "news", "--with-codes", "--out", tmp_path / "whole")
    studies = tomllib.loads((tmp_path / "whole" / "campaign.toml").read_text())["studies"]
    assert studies["rating"]["recruitment"].items() >= RECRUITMENT.items()
    assert studies["ranking"]["recruitment"] == by_url


def test_judges_summaries_keep_their_origin(tmp_path, admin_client):
    campaign = make_campaign()
    study = make_study("writing", campaign)
    for participant in study.participants.all():
        Judge(participant).finish()
    make_outputs(close_study(study), "people")
    first = campaign.systems.get(key="people").outputs.first()
    label = f"writing/{first.origin['participant']}/{first.origin['trial']}"

    export_campaign(campaign, tmp_path / "copy")
    assert label in (tmp_path / "copy" / "outputs.csv").read_text()
    assert not import_campaign(tmp_path / "copy", "news").changed
    copy = import_campaign(tmp_path / "copy").campaign
    system = copy.systems.get(key="people")
    assert system.made_in == ["writing"]
    assert campaign_files(copy) == campaign_files(campaign)
    output = system.outputs.get(document__key=first.document.key)
    assert label in admin_client.get(f"/admin/judging/output/{output.pk}/change/").text

    # The copy's study has other judges, whose summaries must not replace these.
    again = make_study("writing", copy)
    Judge(again.participants.first()).finish(seed=1)
    with pytest.raises(InputError, match="from elsewhere"):
        make_outputs(again, "people")
