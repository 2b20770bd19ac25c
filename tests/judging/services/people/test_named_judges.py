"""A private list of judges: its table, each person's link, pooled results and erasure."""

import csv
import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse

from judging.admin.pages import admin_url
from judging.models import Answer, Person, Seating
from judging.services.crowd.erasing import erase_participant
from judging.services.people.erasing import erase_person
from judging.services.people.links import change_link
from judging.services.people.seating import seat_people, unseat
from judging.services.results.tables import answers_table
from judging.services.studies.freezing import close_study
from judging.services.studies.participants import replace
from metrics.human import analyze, read_answers
from tests.factories import Judge, make_campaign, make_draft, make_organizer, make_study
from tests.forms import Tab
from tests.people import make_person, seat

pytestmark = pytest.mark.django_db
NAME = "Judge Zelkova"


@pytest.fixture
def campaign():
    return make_campaign("secret-campaign", documents=2)


@pytest.fixture
def owner(campaign):
    return make_organizer("owner", campaign)


def signed_in(organizer):
    client = Client()
    client.force_login(organizer)
    return client


def page_of(person):
    return Client().get(reverse("work", args=[person.token]))


def test_a_table_is_imported_updated_and_seated_by_command(hantei, tmp_path, campaign, owner):
    table = tmp_path / "judges.csv"
    table.write_text(
        "Name,Language,fields,own_systems,email\n"
        f'{NAME},"en, ja",Domain = news; genre=a,sys-kestrl,x@example.org\n=Second,,,,\n'
    )
    ran = hantei("judges", "import", table)
    assert "Did you mean “sys-kestrel”?" in ran.err
    assert "not read: email" in ran.err
    person = owner.people.get(name=NAME)
    fields = {"domain": ["news"], "genre": ["a"]}
    limits = {"languages": ["en", "ja"], "fields": fields, "own_systems": ["sys-kestrl"]}
    assert person.limits == limits

    # What Hantei prints reads back as the same people.
    table.write_text(ran.out)
    assert hantei("judges", "import", table).out == ran.out
    table.write_text(f"name,own_systems\n{NAME.upper()},\n")
    hantei("judges", "import", table)
    again = owner.people.get(pseudonym=person.pseudonym, token=person.token)
    assert again.limits == {"languages": ["en", "ja"], "fields": fields}

    draft = make_draft("rating", campaign)
    for _twice in range(2):
        rows = list(csv.DictReader(io.StringIO(hantei("judges", "seat", draft).out)))
        assert [row["participant"] for row in rows] == ["P01", "P02"]
    table.write_text("name,languages,fields\nA,English,\na,,news\n,,\u3000x=y\nB\x1b,,\n")
    with pytest.raises(CommandError, match="5 problems"):
        hantei("judges", "import", table)
    assert Person.objects.count() == 2
    make_organizer("colleague")
    with pytest.raises(CommandError, match="--organizer"):
        hantei("judges", "list")


def test_names_are_seen_by_their_own_organizer_alone(campaign, owner):
    client, study = signed_in(owner), make_study("rating", campaign)
    sent = SimpleUploadedFile("list.csv", f"name\n{NAME}\n".encode())
    assert client.post(admin_url("person_import"), {"file": sent}).status_code == 302
    person = owner.people.get()
    Tab(client, admin_url("study_names", study.pk)).send(people=person.pk)
    judge = study.participants.first()
    shared = [admin_url(f"study_{name}", study.pk) for name in ("names", "links")]
    shared += [admin_url("study_judge", study.pk, judge.pk), admin_url("person_changelist")]
    shared += [admin_url("person_download"), admin_url("study_replace", study.pk, judge.pk)]
    root = signed_in(make_organizer("root", superuser=True))
    for address in shared:
        assert NAME in client.get(address).text, address
        page = root.get(address).text
        assert NAME not in page, address
        assert person.token not in page, address
    assert NAME not in client.get(admin_url("study_log", study.pk)).text
    assert root.get(admin_url("person_change", person.pk)).status_code == 404
    root.post(admin_url("study_names", study.pk), {"people": person.pk, "seat": "P02"})
    assert study.seatings.count() == 1


def test_seating_the_same_people_again_does_not_bring_a_dropout_back(campaign, owner, client):
    study, dropout = make_study("rating", campaign), make_person(owner)
    seat_people(study, [dropout])
    replace(study.participants.get(key="P01"), "Gone")
    assert seat_people(study, [dropout]) == seat_people(study, [dropout], next_wave=True) == []
    client.force_login(owner)
    Tab(client, admin_url("study_names", study.pk)).send(people=dropout.pk)
    assert [each.seat for each in dropout.seatings.all()] == [1, 2]


def test_one_link_lists_all_work_and_can_be_revoked(campaign, owner):
    other = make_campaign("other", documents=2)
    owner.campaigns.add(other)
    studies = [make_study("rating", each, "secret-study") for each in (campaign, other)]
    person = make_person(owner, page_language="ja")
    for study in (*studies, make_draft("ranking", campaign)):
        seat_people(study, [person])
    done, waiting = (study.participants.first() for study in studies)
    Judge(done).finish()

    page = page_of(person)
    assert [task.judge for task in page.context["waiting"]] == ["P01"]
    assert page.text.index(waiting.token) < page.text.index(done.token)
    assert not any(word in page.text for word in ("secret", "Secret", "sys-", NAME))
    assert (page["Referrer-Policy"], page["Cache-Control"]) == ("no-referrer", "no-store")
    assert page["Content-Language"] == "ja"

    old, old_seat = reverse("work", args=[person.token]), Judge(waiting)
    change_link(person, revoking=True)
    assert Client().get(old).status_code == page_of(person).status_code == 404
    assert old_seat.show().outcome == "unknown"
    change_link(person, revoking=False)
    waiting.refresh_from_db()
    assert waiting.token in page_of(person).text

    # An organizer who has left a campaign must not reach it through a judge's page.
    owner.campaigns.remove(other)
    assert waiting.token not in page_of(person).text
    done.refresh_from_db()
    unseat(studies[0], 1)
    assert Judge(done).show().outcome == "unknown"


@pytest.mark.slow
def test_a_person_is_one_judge_across_seats_and_studies(hantei, tmp_path, campaign, owner):
    files = []
    for key, documents, seats in (("a", ["d1"], [1, 2]), ("b", ["d2"], [3])):
        study = make_study("rating", campaign, key, documents=documents)
        for number in seats:
            person = seat(study, owner, number, NAME)
        for judge in study.participants.all():
            Judge(judge).finish()
        files.append(tmp_path / f"{key}.csv")
        answers_table(study).to_csv(files[-1], index=False)
    # Six seats, of which one person holds three.
    assert analyze(read_answers(files, "rating"), "rating").facts["judges"] == 4

    hantei("export_study", close_study(study), "--out", tmp_path / "out", "--tables-only")
    for file in filter(lambda each: each.is_file(), (tmp_path / "out").rglob("*")):
        assert b"Zelkova" not in file.read_bytes(), file
        assert person.token.encode() not in file.read_bytes(), file
    answers = pd.read_csv(tmp_path / "out" / "answers.csv", keep_default_na=False)
    assert dict(answers[["participant", "person"]].values) == {
        "P01": "",
        "P02": "",
        "P03": person.pseudonym,
    }


@pytest.mark.parametrize("with_answers", [False, True])
def test_erasure_reaches_the_name(campaign, owner, with_answers):
    begun, untouched = (make_study("rating", campaign, key) for key in "ab")
    for study in (begun, untouched, make_draft("ranking", campaign)):
        person = seat(study, owner, 1, NAME)
    Judge(begun.participants.first()).answer()
    erase_person(person, with_answers=with_answers)
    assert not Person.objects.exists()
    assert page_of(person).status_code == 404
    if with_answers:
        assert Answer.objects.count() == Seating.objects.count() == 0
    else:
        assert set(answers_table(begun)["person"]) == {person.pseudonym}
        assert Seating.objects.count() == 2


def test_erasing_a_persons_last_seat_erases_their_name(campaign, owner):
    study = make_study("rating", campaign)
    for number in (1, 2):
        seat(study, owner, number, NAME)
    for judge, is_listed in zip(study.participants.all()[:2], (True, False), strict=True):
        Judge(judge).answer()
        erase_participant(judge)
        assert Person.objects.exists() == is_listed
    assert not Seating.objects.exists()


def test_a_person_is_edited_replaced_and_erased_in_the_admin(campaign, owner):
    client, study = signed_in(owner), make_study("rating", campaign)
    refused = Tab(client, admin_url("person_add")).send(name=NAME, fields="news")
    assert "Write it like this" in refused.page.text
    refused.send(fields="domain = news")
    person = owner.people.get(limits={"fields": {"domain": ["news"]}})
    first, second = (Tab(client, admin_url("person_change", person.pk)) for _tab in range(2))
    first.send(languages="en")
    assert second.send(name="Other").changes
    second.send()
    person.refresh_from_db()
    assert (person.name, person.limits["languages"]) == ("Other", ["en"])

    dropout = study.participants.first()
    Tab(client, admin_url("study_replace", study.pk, dropout.pk)).send(reason="x", person=person.pk)
    assert study.seatings.get().seat == 4
    Judge(study.participants.last()).answer()
    erasure = Tab(client, admin_url("person_erase", person.pk)).send()
    assert Person.objects.exists()
    erasure.send(extent="name")
    assert (Person.objects.count(), Answer.objects.count()) == (0, 1)
