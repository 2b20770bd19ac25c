import pandas as pd
import pytest

from metrics.errors import InputError
from metrics.human import analyze, read_answers, read_people, with_people


def split(answers, by):
    """The same answers, with each person's spread over several accounts."""
    return answers.assign(
        person=answers["participant"], participant=answers["participant"] + "-" + by
    )


def assert_same(found, expected):
    for name, table in expected.tables().items():
        pd.testing.assert_frame_equal(found.tables()[name], table, obj=name)


@pytest.mark.slow
def test_a_person_s_accounts_count_as_one_judge(ratings, tsc_ranking, task_b):
    for answers, protocol, by in (
        (ratings, "rating", "document"),
        (tsc_ranking, "ranking", "document"),
        (task_b, "relevance", "topic"),
    ):
        analysis = analyze(split(answers, answers[by]), protocol)
        assert_same(analysis, analyze(answers, protocol))
        assert f"accounts are {answers['participant'].nunique()} people" in " ".join(analysis.notes)


@pytest.mark.slow
def test_a_person_who_does_the_work_again_is_not_a_second_judge(ratings, tsc_ranking, task_b):
    def twice(answers):
        return pd.concat([split(answers, "first"), split(answers, "second")])

    found, once = analyze(twice(ratings), "rating"), analyze(ratings, "rating")
    columns = ["difference", "se", "df"]
    pd.testing.assert_frame_equal(found.comparisons[columns][:3], once.comparisons[columns][:3])
    found, once = analyze(twice(tsc_ranking), "ranking"), analyze(tsc_ranking, "ranking")
    assert found.results["mean_rank"].tolist() == pytest.approx(once.results["mean_rank"].tolist())
    assert (found.facts["judges"], found.facts["rankings"]) == (3, 2 * once.facts["rankings"])
    later = task_b.assign(value=0, answered_at=task_b["answered_at"] + pd.Timedelta(days=1))
    found = analyze(pd.concat([split(task_b, "old"), split(later, "new")]), "relevance")
    assert_same(found, analyze(task_b, "relevance"))
    assert f"another account are left out: {len(task_b)}" in " ".join(found.notes)


def exported(answers, study, day):
    position = answers.groupby("participant")["trial"].transform(
        lambda each: each.factorize()[0] + 1
    )
    time = pd.Timestamp(f"2025-01-{day}") + pd.to_timedelta(position, "min")
    return answers.assign(position=position, slot="A", answered_at=time, study=study)


@pytest.fixture
def exports(tsc_ranking):
    """Two studies, whose judges have the same names and whose trials the same numbers."""
    other = tsc_ranking.assign(system=tsc_ranking["system"].replace("tf", "lead"))
    return exported(tsc_ranking, "news/a", 10), exported(other, "news/b", 11)


def write(folder, **tables):
    for name, table in tables.items():
        (folder / name).mkdir()
        table.to_csv(folder / name / "answers.csv", index=False)
    return [folder / name / "answers.csv" for name in tables]


def judges(answers, protocol="ranking"):
    return sorted(set(analyze(answers, protocol).judges["participant"]))


@pytest.mark.slow
def test_namesakes_in_two_files_are_two_judges_unless_the_people_say_otherwise(exports, tmp_path):
    paths = write(tmp_path, a=exports[0], b=exports[1].replace("p2", "p9"))
    answers = read_answers(paths, "ranking")
    both = [f"{name}/answers.csv:p{n}" for name in "ab" for n in (0, 1)]
    assert judges(answers) == [*both, "p2", "p9"]
    assert analyze(answers, "ranking").facts["trials"] == 120

    people = tmp_path / "people.csv"
    people.write_text(f"participant,person,file\np0,ann,\np1,bo,{paths[1]}\np2,bo,a/answers.csv\n")
    assert judges(with_people(answers, read_people(people))) == [
        "a/answers.csv:p1",
        "ann",
        "bo",
        "p9",
    ]
    with pytest.raises(InputError, match="names none of these"):
        with_people(answers, {"nobody": "ann"})
    people.write_text("participant,person\np0,ann\np0,ann\np0,bo\n")
    with pytest.raises(InputError, match=r"row 4.*another person"):
        read_people(people)


@pytest.mark.slow
def test_exports_joined_end_to_end_are_told_apart_or_refused(exports):
    joined = pd.concat(exports)
    assert judges(joined) == [f"news/{name}:p{n}" for name in "ab" for n in range(3)]
    # Hantei 0.1 wrote no study.
    old = joined.drop(columns="study")
    for protocol in ("ranking", "rating"):
        with pytest.raises(InputError, match="several exports in one file"):
            analyze(old, protocol)
    assert len(judges(old.assign(person=joined["study"] + joined["participant"]))) == 6


def test_joined_exports_are_told_apart_with_their_columns_trimmed(ratings):
    pseudonyms = ratings["participant"].astype("category").cat.codes.map("P0{}".format)
    joined = pd.concat(ratings.assign(participant=pseudonyms, study=f"news/{s}") for s in "ab")
    assert len(judges(joined, "rating")) == 6


def test_another_tool_s_column_named_study_divides_nobody(ratings):
    assert len(judges(ratings.assign(study=ratings["document"]), "rating")) == 3


def test_the_same_answers_are_not_taken_twice(exports, ratings, tmp_path):
    early, late = write(tmp_path, early=exports[0][:40], late=exports[0])
    with pytest.raises(InputError, match=r"late/answers\.csv: This file repeats answers of early/"):
        read_answers([early, late], "ranking")
    with pytest.raises(InputError, match="given twice"):
        read_answers([early, early], "ranking")
    warnings = []
    read_answers(write(tmp_path, one=ratings, copy=ratings), "rating", warnings=warnings)
    assert "the very answers of one/answers.csv" in warnings[0].cause


def test_every_file_s_faults_are_told_with_its_folder(ratings, tmp_path):
    paths = write(tmp_path, a=ratings.assign(value="x")[:1], b=ratings.assign(system="")[:1])
    with pytest.raises(InputError) as raised:
        read_answers(paths, "rating")
    assert [(each.file, each.row) for each in raised.value.problems] == [
        ("a/answers.csv", 2),
        ("b/answers.csv", 2),
    ]


def test_files_of_different_language_pairs_are_not_pooled(tmp_path):
    for target in ("jpn", "deu"):
        (tmp_path / f"{target}.csv").write_text(f"u,sys,1,TGT,eng,{target},50,1,2\n")
    answers = read_answers(sorted(tmp_path.iterdir()), "rating", "appraise-esa")
    assert analyze(answers, "rating").facts["conditions"] == ["eng-deu", "eng-jpn"]


@pytest.mark.slow
def test_the_command_takes_several_files_their_people_and_their_fields(hantei, ratings, tmp_path):
    paths = write(tmp_path, a=ratings[::2], b=ratings[1::2])
    (tmp_path / "people.csv").write_text("participant,person\np0,ann\np1,bo\np2,cy\n")
    (tmp_path / "documents.csv").write_text(
        "document,set\n" + "".join(f"d{n},{n % 2}\n" for n in range(12))
    )
    options = ("--people", tmp_path / "people.csv", "--documents", tmp_path / "documents.csv")
    options += ("--by", "set", "--convention", "wmt", "--tables-only", "--out", tmp_path / "out")
    assert (
        "The 6 accounts are 3 people"
        in hantei("analyze", *paths, "--protocol", "rating", *options).err
    )
    results = pd.read_csv(tmp_path / "out" / "results.csv")
    breakdown = pd.read_csv(tmp_path / "out" / "breakdown.csv", dtype=str, keep_default_na=False)
    assert list(breakdown) == ["by", "level", *results]
    assert breakdown["level"].tolist() == ["0"] * 3 + ["1"] * 3 + [""] * 3
    assert pd.read_csv(tmp_path / "out" / "wmt.csv")["system"][0] == "s2"
