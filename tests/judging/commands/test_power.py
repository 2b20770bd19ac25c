import io

import pandas as pd
import pytest
from django.core.management import CommandError

from judging.services.results.tables import answers_table
from judging.services.studies.dry_runs import simulate_study
from metrics.formats.writing import write_csv
from metrics.text import length
from tests.factories import make_campaign, make_draft, output_text

TASK_B = "--protocol relevance --topics 12 --systems 12 --group-size 3 --texts 50"


@pytest.fixture
def power(hantei):
    def run(words, *more):
        printed = hantei("power", *words.split(), *more)
        return pd.read_csv(io.StringIO(printed.out), index_col="design"), printed.err

    return run


def test_a_design_needs_no_database(power):
    table, said = power(f"{TASK_B} --characters 300 --reading-speed 900")
    planned = table.loc["planned"]
    assert (planned.judges, planned.screens, planned.pairs) == (36, 21_600, 66)
    assert planned.hours == pytest.approx(21_600 * (20 + 2) / 3600)
    assert (table.detectable_holm[1:] < planned.detectable_holm).all()
    assert "0.060 between topics" in said
    assert "Warning" not in said
    again, _ = power(f"{TASK_B} --difference {planned.detectable_holm}")
    assert again.power_holm["planned"] == pytest.approx(0.8)


def test_a_terminal_gets_a_table_that_fits_it(hantei, monkeypatch):
    monkeypatch.setattr("django.core.management.base.OutputWrapper.isatty", lambda self: True)
    printed = hantei("power", *f"{TASK_B} --characters 300 --reading-speed 900".split())
    header, planned, *others = printed.out.splitlines()
    assert header.split()[:5] == ["design", "judges", "topics", "hours", "difference"]
    # 21,600 screens of 22 seconds.
    assert planned.split()[:5] == ["planned", "36", "12", "132.0", "0.1"]
    assert max(map(len, [header, planned, *others])) <= 110
    assert "> power.csv" in printed.err


def test_tscs_ranking_has_300_screens(power):
    table, _ = power("--protocol ranking --documents 30 --systems 10 --anchors 3")
    assert table.screens.tolist() == [300, 600, 600, 1200]
    assert table.population["planned"] == "documents, for these judges"
    assert table.power_holm["planned"] == table.power_holm_these_judges["planned"]
    assert (table.power_new_judges < table.power_these_judges).all()


@pytest.mark.parametrize(
    ("design", "warning"),
    [
        ("relevance --topics 3 --systems 3", "almost nothing"),
        ("relevance --topics 1 --systems 12", "each judge sees one system"),
        ("relevance --topics 12 --systems 1", "compare nothing"),
        ("ranking --documents 5 --systems 4", "almost nothing"),
    ],
)
def test_a_hopeless_design_is_warned_of(power, design, warning):
    assert warning in power(f"--protocol {design}")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name a study"),
        ("--protocol relevance --topics 3", "needs --systems"),
        ("--protocol relevance --topics 0 --systems 101", "2 problems"),
        ("--protocol ranking --documents 9 --systems 3", "systems must be from 4"),
        ("--protocol ranking --documents 9 --systems 4 --judges-per-item 4", "from 1 to 3"),
        (f"{TASK_B} --anchors 2", "--anchors does not apply"),
        (f"{TASK_B} --difference 5", "difference must be from 0.000001 to 1 "),
        (f"{TASK_B} --noise-sd nan", "noise_sd must be"),
        (f"{TASK_B} --noise-sd 0 --taste-sd 0 --material-sd 0", "above 0"),
        (f"{TASK_B} --measure tim", "Did you mean “time”"),
        (f"{TASK_B} --pilot absent.csv", "absent.csv"),
        ("news/ranking --topics 3", "--topics does not apply"),
    ],
)
def test_bad_input_is_explained(power, words, message):
    with pytest.raises(CommandError, match=message):
        power(words)


@pytest.mark.slow
@pytest.mark.django_db
def test_a_stored_study_is_its_counts_and_its_texts_lengths(power, hantei):
    make_draft("relevance", make_campaign(topics=3), group_size=2)
    counts = "--protocol relevance --topics 3 --systems 4 --group-size 2 --texts 4"
    expected, _ = power(f"{counts} --characters {length(output_text(1, 1))}")
    pd.testing.assert_frame_equal(power("news/relevance")[0], expected)
    assert "Warning: This study could detect almost" in hantei("open_study", "news/relevance").err
    pd.testing.assert_frame_equal(power("news/relevance")[0], expected)


@pytest.mark.django_db
def test_a_goal_is_forecast_with_all_its_waves_also_once_it_has_opened(power, hantei):
    campaign = make_campaign(documents=18)
    make_draft("rating", campaign, criteria=["fluency"], goal="best")
    make_draft("spans", campaign, goal="best")
    expected, _ = power("news/rating")
    assert expected.documents["planned"] == 18
    assert not hantei("open_study", "news/rating").err + hantei("open_study", "news/spans").err
    found, said = power("news/rating")
    assert "By wave 3" in said
    pd.testing.assert_frame_equal(found, expected, rtol=0.01)


@pytest.mark.django_db
def test_a_sound_study_opens_without_a_warning(hantei):
    make_draft("ranking", make_campaign(documents=20))
    assert hantei("open_study", "news/ranking").err == ""


@pytest.mark.django_db
def test_segments_with_one_parent_count_as_one_document(power):
    campaign = make_campaign(documents=6)
    campaign.documents.filter(key__in=["d1", "d2", "d3"]).update(parent="long")
    make_draft("ranking", campaign)
    planned = power("news/ranking")[0].loc["planned"]
    assert (planned.documents, planned.screens) == (4, 6)


@pytest.mark.django_db
def test_a_dry_run_as_the_pilot_is_marked_whether_stored_or_exported(power, tmp_path):
    dry_run = simulate_study(make_draft("ranking", make_campaign(documents=8), judges_per_item=2))
    write_csv(answers_table(dry_run), tmp_path / "answers.csv")
    stored, said = power("news/ranking --pilot ranking-simulated")
    assert "answers are simulated" in said
    assert set(stored.assumptions) == {"simulated pilot"}
    pd.testing.assert_frame_equal(
        power("news/ranking --pilot", tmp_path / "answers.csv")[0], stored
    )
    with pytest.raises(CommandError, match="no opened study"):
        power("news/ranking --pilot ranking")
