from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from judging.models import Answer, Assignment, ProblemReport
from judging.services.results.tables import answers_table, submission_records
from judging.services.studies.freezing import close_study, open_study
from judging.services.studies.participants import revoke_link
from tests.factories import Judge, make_campaign, make_study

pytestmark = pytest.mark.django_db


def ranks(first="1234", second="1234"):
    return {
        f"rank-{criterion}-{letter}": rank
        for criterion, given in enumerate([first, second])
        for letter, rank in zip("ABCD", given, strict=True)
    }


@pytest.fixture
def timed():
    return Judge(make_study("relevance").participants.first())


@pytest.fixture
def untimed():
    return Judge(make_study("ranking", participants=1).participants.get())


def test_fetching_a_link_writes_nothing_and_shows_no_text(timed):
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            response = timed.client.get(timed.url)
        assert all(query["sql"].startswith("SELECT") for query in queries)
        assert "Version" not in response.text
        assert not response.cookies
        timed.answer()


def test_pages_are_private(timed):
    headers = timed.client.get(timed.url).headers
    assert "no-store" in headers["Cache-Control"]
    assert headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


def test_each_block_opens_with_its_topic_off_the_clock(timed):
    timed.post(step="begin")
    for answered in (0, 4):
        assert "Subject" in timed.html
        assert "Version" not in timed.html
        assert Assignment.objects.exclude(shown_at=None).count() == answered
        for _ in range(4):
            timed.answer()
    assert "You have finished" in timed.html


def test_a_timed_answer_cannot_be_revised(timed):
    first = timed.show().filled(relevant="1")
    timed.post(**first)
    assert timed.show(position=1).assignment.position == 2
    for change in ({}, {"submission": "new"}, {"submission": "new", "revision": "1"}):
        assert timed.post(**first | change | {"relevant": "0"}).outcome == "stale"
        assert "already been answered" in timed.html
    assert Answer.objects.get().payload == {"relevant": 1}


def test_the_same_answer_from_a_second_tab_is_no_error(timed):
    other = Judge(timed.participant).show()
    timed.answer(relevant="1")
    assert other.answer(relevant="1").outcome == "saved"
    assert (Answer.objects.count(), other.assignment.position) == (1, 2)


def test_a_revision_counts_and_the_first_answer_is_kept(untimed):
    study = untimed.participant.study
    untimed.answer(**ranks("1234"), seconds="10")
    untimed.show(position=1)
    assert untimed.html.count(" checked") == 8
    untimed.answer(**ranks("4321"), seconds="5")
    table = answers_table(study)
    assert list(table[table.criterion == "readability"].value) == [4, 3, 2, 1]
    assert (set(table.revision), set(table.seconds)) == ({2}, {15})
    history = [each["payload"]["ranks"]["readability"] for each in submission_records(study)]
    assert history == [[1, 2, 3, 4], [4, 3, 2, 1]]


def test_a_stale_tab_cannot_overwrite_a_ranking(untimed):
    stale = Judge(untimed.participant).show()
    untimed.answer(**ranks("1234"))
    assert stale.answer(**ranks("4321")).outcome == "stale"
    assert Answer.objects.count() == 1


def test_a_late_replay_does_not_undo_a_revision(untimed):
    first = untimed.show().filled(**ranks("1234"))
    untimed.post(**first).show(position=1).answer(**ranks("4321"))
    assert untimed.post(**first).outcome == "saved"
    assert Answer.objects.latest("revision").payload["ranks"]["readability"] == [4, 3, 2, 1]


def test_nothing_is_preselected_and_no_trial_can_be_skipped(untimed):
    assert " checked" not in untimed.show(position=3).html
    assert untimed.assignment.position == 1
    third = untimed.participant.assignments.get(position=3)
    assert untimed.answer(**ranks(), assignment=third.public_id).outcome == "stale"
    assert "no record of showing" in untimed.html
    assert "already been answered" not in untimed.html


def test_one_judges_link_cannot_answer_anothers_trial(timed):
    other = Judge(timed.participant.study.participants.last()).show()
    assert timed.post(**other.filled()).outcome == "stale"
    assert not Answer.objects.exists()


def test_a_closed_study_confirms_old_answers_and_takes_new_ones_once_reopened(timed):
    study = timed.participant.study
    saved = timed.show().filled()
    unsaved = timed.post(**saved).filled()
    close_study(study)
    assert timed.post(**saved).outcome == "saved"
    assert timed.post(**unsaved).outcome == "closed"
    assert "This study is closed" in timed.client.get(timed.url).text
    open_study(study)
    assert timed.post(**unsaved).outcome == "saved"
    assert Answer.objects.count() == 2


def test_a_revoked_link_says_so(timed):
    form = timed.show().filled()
    revoke_link(timed.participant)
    assert timed.post(**form).outcome == "unknown"
    response = timed.client.get(timed.url)
    assert (response.status_code, "This link does not work" in response.text) == (404, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sent", "source", "flag"),
    [("4.5", "browser", 0), ("60", "browser", 1)]
    + [(useless, "server", 0) for useless in ("", "nan", "inf", "-1", "soon")],
)
def test_the_servers_time_stands_beside_the_browsers(timed, sent, source, flag):
    timed.show()
    Assignment.objects.filter(position=1).update(shown_at=timezone.now() - timedelta(seconds=5))
    timed.show().answer(seconds=sent)
    row = answers_table(timed.participant.study).iloc[0]
    assert (row.time_source, row.time_flag) == (source, flag)
    assert 5 <= row.server_seconds < 60
    assert row.seconds == (float(sent) if source == "browser" else row.server_seconds)


@pytest.mark.slow
@pytest.mark.parametrize("field", ["assignment", "submission", "revision", "position"])
@pytest.mark.parametrize("junk", ["", "\0", "²", "9" * 5000])
def test_junk_in_a_hidden_field_saves_nothing(untimed, field, junk):
    form = untimed.show().filled() | {field: junk}
    untimed.post(**form | {"step": "show"} if field == "position" else form)
    assert not Answer.objects.exists()


def test_a_problem_is_reported_once(timed):
    report = {"step": "problem", "assignment": timed.show().fields["assignment"]}
    outcomes = [timed.post(**report, problem=text).outcome for text in ("Garbled", "Garbled", " ")]
    assert outcomes == ["reported", "reported", "refused"]
    assert ProblemReport.objects.get().text == "Garbled"


@pytest.mark.parametrize(
    ("language", "page", "text"),
    [
        ("ja", "ja", '"ja" dir="ltr"'),
        ("zh", "zh-hans", '"zh" dir="ltr"'),
        ("ar", "en", '"ar" dir="rtl"'),
    ],
)
def test_the_study_fixes_the_pages_language(language, page, text):
    judge = Judge(make_study("ranking", make_campaign(language=language)).participants.first())
    html = judge.client.post(judge.url, {"step": "show"}, headers={"Accept-Language": "fr"}).text
    assert f'<html lang="{page}">' in html
    assert html.count(f'class="prose" lang={text}') == 5


@pytest.mark.django_db(transaction=True)
def test_simultaneous_submissions_store_one_answer(timed):
    tabs = [Judge(timed.participant).show() for _ in range(8)]
    forms = [tab.filled(relevant=str(n % 2)) for n, tab in enumerate(tabs)]

    def submit(tab, form):
        try:
            return tab.post(**form).outcome
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tabs)) as pool:
        outcomes = list(pool.map(submit, tabs, forms))
    stored = Answer.objects.get().payload["relevant"]
    assert outcomes == ["saved" if n % 2 == stored else "stale" for n in range(8)]


def test_a_forms_own_words_follow_the_study_and_not_the_browser():
    campaign = make_campaign(language="ja")
    for language, words in [("ja", "Aのほうがよい"), ("en", "A is better"), ("ja", "保存")]:
        study = make_study("ranking", campaign, words, size=2, language=language)
        judge = Judge(study.participants.first())
        judge.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh-hans"
        assert words in judge.show().html
        assert ("Back" in judge.answer().html) == (language == "en")
