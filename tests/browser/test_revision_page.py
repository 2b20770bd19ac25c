import random

import pytest
from playwright.sync_api import expect
from rapidfuzz.distance import LCSseq

from judging.models import Output
from judging.services.results.tables import answers_table
from tests.browser.admin_page import sign_in
from tests.browser.judging_page import begin, carry_on, save, wait_for_finish, wait_for_trial
from tests.factories import SYSTEMS, make_campaign, make_organizer, make_study

pytestmark = pytest.mark.django_db(transaction=True)

OUTPUT = '\n𠮷田さんは来た。 The "old" <b> cat\nsat.'
DIFF = """async pairs => {
    const { changes } = await import("/static/judging/protocols/diff.js");
    return pairs.map(([before, after]) => changes([...before], [...after]));
}"""


def test_correcting_an_output_with_its_changes_in_view(page, assert_accessible):
    campaign = make_campaign(documents=2)
    Output.objects.update(text=OUTPUT)
    study = make_study("revision", campaign, systems=[SYSTEMS[0]], participants=1)
    begin(page, study.participants.get())
    area, tick = page.locator("#text"), page.get_by_label("It needs no change")
    expect(area).to_have_value(OUTPUT)
    save(page)
    expect(page.locator(".actions .error")).to_contain_text("Correct the text, or tick")

    tick.check()
    corrected = OUTPUT.replace("𠮷", "吉").replace(" cat", " dog")
    area.fill(corrected)
    page.keyboard.press("p")
    expect(tick).not_to_be_checked()
    page.reload()
    carry_on(page)
    wait_for_trial(page, 1)
    expect(page.locator(".result del")).to_have_text(["𠮷", "cat"])
    expect(page.locator(".result ins")).to_have_text(["吉", "dog", "p"])
    expect(page.locator(".actions .primary")).to_be_in_viewport()
    assert_accessible(page)
    page.keyboard.press("Control+Enter")
    wait_for_trial(page, 2)
    tick.check()
    save(page)
    wait_for_finish(page)
    columns = ["text", "insertions", "deletions", "replacements", "time_source"]
    assert answers_table(study)[columns].to_numpy().tolist() == [
        [corrected + "p", 1, 0, 4, "browser"],
        [OUTPUT, 0, 0, 0, "browser"],
    ]

    chance = random.Random(1)
    pairs = [
        ["".join(chance.choices("abc", k=chance.randrange(15))) for _ in "12"] for _ in range(300)
    ]
    too_different = ["a" * 900 + "x", "b" * 900 + "x"]
    shown = page.evaluate(DIFF, [*pairs, too_different])
    for pair, changes in zip([*pairs, too_different], shown, strict=True):
        sides = [[each.get("kept") or each[n] for each in changes] for n in ("removed", "added")]
        assert ["".join(side) for side in sides] == pair
        kept = sum(len(each.get("kept", "")) for each in changes)
        assert kept == LCSseq.similarity(*pair) or pair is too_different

    make_organizer("mine", campaign)
    sign_in(page, "mine")
    page.goto(f"/admin/judging/study/{study.pk}/answers/")
    expect(page.locator(".stretches del")).to_have_text(["𠮷", "cat"])
    assert_accessible(page)
