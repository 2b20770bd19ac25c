from html.parser import HTMLParser

import pytest
from django import forms

from judging.admin.pages import admin_url
from judging.models import Study
from judging.protocols import all_protocols
from judging.protocols.base import Data
from judging.protocols.builtin.ranking import Ranking, RankingSettings
from judging.protocols.settings import KeyListField
from judging.services.studies.drafts import draft_study
from judging.services.studies.freezing import open_study
from tests.factories import SYSTEMS, make_campaign, make_draft

pytestmark = pytest.mark.usefixtures("organizer")


class Shown(HTMLParser):
    """What a browser would post for the study's form, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.name, self.in_textarea = {}, None, False
        self.feed(html[html.index('id="study-form"') :])

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.name, self.in_textarea = attrs.get("name", self.name), tag == "textarea"
        if tag == "input" and (attrs["type"] != "checkbox" or "checked" in attrs):
            default = "on" if attrs["type"] == "checkbox" else ""
            self.values.setdefault(self.name, []).append(attrs.get("value", default))
        elif tag == "option" and ("selected" in attrs or self.name not in self.values):
            self.values[self.name] = attrs["value"]

    def handle_data(self, data):
        if self.in_textarea:
            self.values[self.name] = data.removeprefix("\n").replace("\n", "\r\n")
            self.in_textarea = False


def submit(client, address, **changes):
    return client.post(address, Shown(client.get(address).text).values | changes)


@pytest.mark.slow
@pytest.mark.parametrize("protocol", all_protocols())
def test_an_untouched_form_gives_the_protocols_defaults(client, campaign, protocol):
    submit(client, admin_url("campaign_new_study", campaign.pk, protocol))
    made = campaign.studies.get()
    expected, _outcome = draft_study(campaign, "from-file", {"protocol": protocol})
    assert (made.key, made.seed, made.settings) == (protocol, 1, expected.settings)


def test_the_form_stores_what_was_chosen(client, campaign):
    reply = submit(
        client,
        admin_url("campaign_new_study", campaign.pk, "ranking"),
        key="予備",
        anchors=[SYSTEMS[2]],
        size="3",
        ties="True",
        documents="d1\r\nd3",
        criteria="content\r\nTone: Is it polite?",
        instructions="One\r\n\r\nTwo",
        language="ja",
    )
    study = campaign.studies.get()
    assert reply.url == admin_url("study_change", study.pk)
    assert (study.key, study.language, study.instructions) == ("予備", "ja", "One\n\nTwo")
    assert {name: study.settings[name] for name in ("anchors", "size", "ties", "documents")} == {
        "anchors": [SYSTEMS[2]],
        "size": 3,
        "ties": True,
        "documents": ["d1", "d3"],
    }
    assert study.settings["criteria"] == ["content", {"name": "Tone", "question": "Is it polite?"}]


def test_saving_without_a_change_changes_nothing(client, campaign):
    table = {
        "protocol": "ranking",
        "systems": [*reversed(SYSTEMS), "yet-to-come"],
        "conditions": ["later"],
        "criteria": [{"name": "Q1: tone", "question": "Polite?"}],
        "ties": False,
        "instructions": "Read.\n\n- Rank.",
    }
    study, _outcome = draft_study(campaign, "kept", table)
    assert submit(client, admin_url("study_edit", study.pk)).status_code == 302
    saved = Study.objects.get()
    assert (saved.settings, saved.instructions) == (study.settings, study.instructions)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"key": "taken"}, "already has a study called"),
        ({"key": "a/b"}, "no slash"),
        ({"key": "x-simulated"}, "kept for dry runs"),
        ({"size": "1"}, "greater than or equal to 2"),
        ({"criteria": "readabilty"}, "Did you mean “readability”?"),
    ],
)
def test_a_mistake_is_named_and_what_was_typed_is_kept(client, campaign, changes, message):
    make_draft(campaign=campaign, key="taken")
    address = admin_url("campaign_new_study", campaign.pk, "ranking")
    html = submit(client, address, instructions="Hours of work", **changes).text
    assert message in html
    assert Shown(html).values["instructions"] == "Hours of work"
    assert campaign.studies.count() == 1


def test_rare_settings_are_folded_until_they_matter(client, campaign):
    address = admin_url("campaign_new_study", campaign.pk, "ranking")
    html = client.get(address).text
    assert html.index('name="size"') < html.index('<details class="card">') < html.index("ties")
    assert '<details class="card" open>' not in html
    assert submit(client, address, sample="0").text.count('<details class="card" open>') == 1
    edit = admin_url("study_edit", make_draft(campaign=campaign, seed=7).pk)
    assert client.get(edit).text.count('<details class="card" open>') == 1


def test_many_keys_are_typed_not_ticked(client, organizer):
    campaign = make_campaign("wide", documents=1, systems=[f"s{n}" for n in range(61)])
    organizer.campaigns.add(campaign)
    html = client.get(admin_url("campaign_new_study", campaign.pk, "ranking")).text
    assert '<textarea name="systems"' in html
    assert 'type="checkbox" name="topics" value="t2"' in html


def test_a_study_that_opened_meanwhile_is_not_changed(client, campaign):
    study = make_draft(campaign=campaign)
    address = admin_url("study_edit", study.pk)
    values = Shown(client.get(address).text).values
    open_study(study)
    assert "no longer a draft" in client.post(address, values | {"size": "2"}).text
    assert Study.objects.get().settings["size"] == 4


def test_instructions_are_rendered_without_being_stored(client, campaign):
    address = admin_url("campaign_new_study", campaign.pk, "ranking")
    own = submit(client, address, _render="1", instructions="**Go** <script>").json()
    assert own["html"] == "<p><strong>Go</strong> &lt;script&gt;</p>\n"
    assert "a source and 3 texts" in submit(client, address, _render="1", size="3").json()["html"]
    for size in ("x", "8"):
        assert submit(client, address, _render="1", size=size).json()["html"] == ""
    assert not Study.objects.exists()


def test_a_new_protocol_needs_no_change_to_the_admin(client, campaign, monkeypatch):
    class Settings(RankingSettings):
        beside = forms.ChoiceField(initial="source", choices=[("source", "S"), ("none", "Nothing")])
        comments = forms.BooleanField(required=False, initial=True)
        questions = KeyListField("questions")

    class Novel(Ranking):
        key, label, settings_form = "novel", "Something novel", Settings

    monkeypatch.setitem(all_protocols(), "novel", Novel())
    assert "Something novel" in client.get(admin_url("campaign_protocols", campaign.pk)).text
    address = admin_url("campaign_new_study", campaign.pk, "novel")
    design = client.get(submit(client, address, beside="none", questions="q1\r\nq2").url)
    shown = {name: lines for name, _label, lines in design.context["settings"]}
    assert [shown[name] for name in ("beside", "comments", "questions")] == [
        ["Nothing"],
        ["Yes"],
        ["q1, q2"],
    ]


def test_a_link_names_the_run_by_whatever_the_protocol_calls_it(client, campaign, monkeypatch):
    class Settings(RankingSettings):
        search = forms.CharField(initial="default")
        run = forms.CharField(initial="first")

    monkeypatch.setattr(Ranking, "settings_form", Settings)
    monkeypatch.setattr(Ranking, "planned_from", {Data.RUN: "search"})
    address = admin_url("campaign_new_study", campaign.pk, "ranking", search="bm25", run="other")
    shown = Shown(client.get(address).text).values
    assert (shown["search"], shown["run"]) == (["bm25"], ["first"])
