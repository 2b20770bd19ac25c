import random

import pytest

from judging.content import as_tree, point_faults
from judging.corpus import ChoiceQuestion, KeyPoint
from judging.services.campaigns.corpus import load_corpus
from judging.services.campaigns.files import export_campaign
from judging.services.importing import import_campaign

POINTS = "document,point,text,weight,parent\n"
QUESTIONS = "document,question,text,choices,answer\n"


def places(problems):
    return sorted((problem.file, problem.row, problem.column) for problem in problems)


def test_points_questions_and_runs_import_and_download_unchanged(load, tmp_path):
    campaign = load(
        keypoints=POINTS + "d1,part,Cats run.,,whole\nd1,whole,Animals.,2.5,\nd2,whole,Rain.,,\n",
        questions=QUESTIONS
        + "d1,q1,Who purrs?,Cats ｜ Big  dogs,Big dogs \n"
        + 'd1,q2,Which?,"[""a|b"", ""=c""]",=c\nd2,q1,How much?,-1|0,-1\n',
        topics="topic,title\nt1,Pets\n",
        runs="topic,document,rank,run\nt1,d1,2,bm25\nt1,d2,1,bm25\n",
    ).campaign
    export_campaign(campaign, tmp_path / "copy")
    for each in (campaign, import_campaign(tmp_path / "copy").campaign):
        corpus = load_corpus(each)
        assert corpus.keypoints == {
            "d1": [KeyPoint("part", "Cats run.", 1, "whole"), KeyPoint("whole", "Animals.", 2.5)],
            "d2": [KeyPoint("whole", "Rain.")],
        }
        assert corpus.questions == {
            "d1": [
                ChoiceQuestion("q1", "Who purrs?", ["Cats", "Big  dogs"], "Big  dogs"),
                ChoiceQuestion("q2", "Which?", ["a|b", "=c"], "=c"),
            ],
            "d2": [ChoiceQuestion("q1", "How much?", ["-1", "0"], "-1")],
        }
        assert corpus.runs == {"bm25": {"t1": ["d2", "d1"]}}
    assert not import_campaign(tmp_path / "copy", "news").changed


def test_every_fault_is_told_at_once(refused):
    problems = refused(
        keypoints=POINTS
        + "d1,a,A.,,b\nd1,b,B.,,a\nd1,c,C.,0,\nd1,d,D.,much,\nd2,e,E.,,c\nd2,f,,,f\nd9,g,G.,,\n",
        questions=QUESTIONS
        + "d1,q1,One?,a|b,2\nd1,q2,Two?,a|b| a,b\nd1,q3,Three?,a;b,a\nd1,q4,Four?,,a\n"
        + 'd1,q5,Five?,"[""\\u0000"", ""b""]",b\nd1,q6,Six?,a|b,\n',
    )
    assert places(problems) == [
        *(("keypoints.csv", 2, "parent"), ("keypoints.csv", 4, "weight")),
        *(("keypoints.csv", 5, "weight"), ("keypoints.csv", 6, "parent")),
        *(("keypoints.csv", 7, "parent"), ("keypoints.csv", 7, "text")),
        ("keypoints.csv", 8, "document"),
        *(("questions.csv", 2, "answer"), ("questions.csv", 3, "choices")),
        *(("questions.csv", 4, "choices"), ("questions.csv", 5, "choices")),
        *(("questions.csv", 6, "choices"), ("questions.csv", 7, "answer")),
    ]
    assert any("a → b → a" in problem.cause for problem in problems)


def test_new_rows_are_checked_with_the_stored_ones(load, refused):
    load(keypoints=POINTS + "d1,a,A.,,\n")
    assert load(keypoints=POINTS + "d1,b,B.,,a\n").counts["keypoints"].added == 1
    (problem,) = refused(keypoints=POINTS + "d1,a,A.,,b\n", update=True)
    assert "a → b → a" in problem.cause


@pytest.mark.parametrize(
    ("table", "rows", "row", "words"),
    [
        ("keypoints", [f"d1,p{n},P.,,{f'p{n - 1}' * (n > 0)}" for n in range(8)], 7, "5 levels"),
        ("keypoints", [f"d1,p{n},P.,," for n in range(101)], 102, "limit is 100"),
        ("keypoints", [f"d1,p,{'x' * 2001},,"], 2, "limit is 2000"),
        ("questions", [f"d1,q{n},Q?,a|b,a" for n in range(21)], 22, "limit is 20"),
    ],
)
def test_limits(refused, table, rows, row, words):
    header = POINTS if table == "keypoints" else QUESTIONS
    (problem,) = refused(**{table: header + "\n".join(rows)})
    assert problem.row == row
    assert words in problem.cause


def test_points_are_faultless_just_when_every_chain_of_parents_reaches_the_top():
    chance = random.Random(1)
    for _ in range(300):
        parents = {key: chance.choice(["", "", "x", *"abcde"]) for key in "abcde"}
        points = [KeyPoint(key, "Text.", 1, parent) for key, parent in parents.items()]
        levels = {}
        for key in parents:
            chain = [key]
            while len(chain) < 7 and parents.get(chain[-1]):
                chain.append(parents[chain[-1]])
            if parents.get(chain[-1]) == "":
                levels[key] = len(chain)
        assert {point.key: level for point, level in as_tree(points)} == levels
        assert (not list(point_faults(points))) == (len(levels) == 5)
