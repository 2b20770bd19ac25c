import pandas as pd
import pytest
import sacrebleu

from metrics.correlation import read_scores, relate_scores
from metrics.errors import InputError
from metrics.human import analyze

NO_ANSWERS = analyze(pd.DataFrame(), "rating")
HEADER = "system,document,metric,value,higher_is_better,signature,statistics\n"
BLEU = "bleu:order=1:language=en"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "scores.csv").write_text(text, encoding="utf-8")
        return read_scores(tmp_path / "scores.csv")

    return read


def test_a_campaign_s_table_needs_four_columns_and_states_a_direction_once(read):
    scores = read("system;document;metric;value;higher is better\na;01;ter;0,5;no\nb;01;ter;2;\n")
    assert scores[["document", "value", "higher_is_better"]].to_numpy().tolist() == [
        ["01", 0.5, False],
        ["01", 2, False],
    ]


def test_segments_printed_for_files_are_read_and_their_bleu_is_called_a_mean(
    read, hantei, tmp_path
):
    texts = {"ref": ["a b c d e", "f g h i"], "mt": ["a b c x e", "f g h i j"]}
    for name, lines in texts.items():
        (tmp_path / name).write_text("\n".join(lines))
    files = ("--reference", tmp_path / "ref", tmp_path / "mt")
    metrics = ("--metric", "bleu", "--metric", "entropy-h")
    scores = read(hantei("score", "--language", "en", "--segments", *metrics, *files).out)
    assert scores["document"].tolist() == ["1", "2"] * 2
    assert scores["higher_is_better"].tolist() == [True, True, False, False]
    related = relate_scores(scores, NO_ANSWERS)
    each = [
        sacrebleu.sentence_bleu(mt, [ref]).score for ref, mt in zip(*texts.values(), strict=True)
    ]
    assert related.systems["value"][0] == pytest.approx(sum(each) / 2)
    assert "no statistics for bleu," in related.notes[0]


def test_statistics_are_summed_before_they_are_scored(read):
    # 1 word of 2 matches, and 8 of 8: 9 of 10 in all, where the mean would be 75.
    scores = read(f"{HEADER}a,1,bleu,50,,{BLEU},2|1|2\na,2,bleu,100,,{BLEU},8|8|8\n")
    assert relate_scores(scores, NO_ANSWERS).systems["value"].tolist() == pytest.approx([90])


@pytest.mark.parametrize(
    ("rows", "place", "cause"),
    [
        ("a,1,m,high,,,", "row 2, column value", "not a number"),
        ("a,,m,1,,,", "row 2, column document", "empty"),
        ("a,1,m,1,,,\na,1,m,2,,,", "row 3, column metric", "Row 2 already gives"),
        ("a,1,m,1,yes,,\na,2,m,2,no,,", "row 3, column higher_is_better", "opposite direction"),
        (f"a,1,bleu,60,,{BLEU},2|1|2", "row 2, column statistics", "do not give the value"),
        (f"a,1,bleu,50,,{BLEU},2|1", "row 2, column statistics", "do not give the value"),
        (f"a,1,bleu,50,,{BLEU},2|x|2", "row 2, column statistics", "do not give the value"),
        (f"a,1,bleu,50,,{BLEU},2|1|2\na,2,bleu,50,,{BLEU},", "row 3, column statistics", "do not"),
        (f"a,1,b,5,,{BLEU},\na,2,b,5,,bleu:language=en,", "row 3, column signature", "parameters"),
    ],
)
def test_a_fault_is_named_with_its_place(read, rows, place, cause):
    with pytest.raises(InputError, match=f"scores.csv, {place}: .*{cause}"):
        read(HEADER + rows)


def test_a_table_of_whole_systems_is_told_to_give_segments(read):
    with pytest.raises(InputError, match="--segments"):
        read("system,metric,value,signature\na,bleu,30,x\n")


def test_too_many_metrics_are_refused(read):
    with pytest.raises(InputError, match=r"column metric: .*more than 200"):
        read(HEADER + "".join(f"a,1,m{n},1,,,\n" for n in range(201)))
