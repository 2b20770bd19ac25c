import logging
import os
import re
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from defusedxml import ElementTree
from fontTools.pens.areaPen import AreaPen
from fontTools.ttLib import TTFont
from noto_cjk_sans_jp_regular import FONT_PATH

from metrics.human import analyze
from metrics.report.figures import matrix, rows
from metrics.report.figures.fonts import Fonts
from metrics.report.figures.sheet import Scale
from metrics.report.material import Material

PLAIN = ["$x^2$", "_a", "<&>", "要約𠮷", "简体", "Łódź"]
LONG = [f"{'long ' * 20}{middle}{' name' * 20}" for middle in "12"]


@pytest.fixture(scope="module")
def drawn(rated, report):
    qualities = {name: 10 * place for place, name in enumerate([*PLAIN, *LONG, "বাংলা"])}
    answers = rated(qualities, simulated=1)
    scores = answers[answers["participant"] == "p0"].assign(metric="bleurt")
    return report(answers, scores=scores.drop(columns="simulated"))


def figures(written):
    return [name[8:-4] for name in written.files if name.endswith(".svg")]


@pytest.mark.slow
def test_names_stay_text_and_stay_apart_in_every_figure(drawn):
    kinds = ["systems", "matrix", "values", "metric-bleurt"]
    assert figures(drawn) == ["main", *(f"{kind}-fluency" for kind in kinds)]
    for figure in figures(drawn):
        labels = drawn.labels(figure)
        assert {*PLAIN, "Simulated answers"} <= set(labels)
        assert len({label for label in labels if label.startswith("long")}) == 2
    assert "“□□□□□” stands for “বাংলা”." in drawn.words("results")


@pytest.mark.slow
def test_a_long_name_keeps_the_words_that_tell_it_from_the_others(rated, report):
    names = [f"meta-llama/Meta-Llama-3.1-{size}-Instruct-Turbo" for size in ("8B", "70B")]
    labels = report(rated(dict(zip(names, (0, 10), strict=True)))).labels("main")
    assert [sum(size in label for label in labels) for size in ("8B", "70B")] == [1, 1]


def test_the_files_fit_a_column_and_embed_truetype(drawn):
    for figure in figures(drawn):
        assert ElementTree.fromstring(drawn[f"figures/{figure}.svg"]).get("width") == "218pt"
        pdf = (drawn.folder / "figures" / f"{figure}.pdf").read_bytes()
        assert set(re.findall(rb"/Subtype /(Type\d|CID\w+)", pdf)) == {b"Type0", b"CIDFontType2"}
        assert b"CreationDate" not in pdf
        assert len(pdf) < 30_000


def ink(glyphs, name):
    pen = AreaPen(glyphs)
    glyphs[name].draw(pen)
    return abs(pen.value)


def test_the_small_font_keeps_the_glyphs_and_gives_chinese_its_own_shapes(tmp_path):
    made = {}
    for language in ("ja", "zh-hans"):
        Fonts().write_truetype(["直g"], language, tmp_path / language)
        with TTFont(tmp_path / language) as font:
            made[language] = [ink(font.getGlyphSet(), font.getBestCmap()[ord(c)]) for c in "直g"]
    with TTFont(str(FONT_PATH)) as font:
        original = [ink(font.getGlyphSet(), font.getBestCmap()[ord(c)]) for c in "直g"]
    assert made["ja"] == pytest.approx(original, rel=0.01)
    assert made["zh-hans"][0] != pytest.approx(original[0], rel=0.01)
    assert made["zh-hans"][1] == made["ja"][1]


def sheet_of(kind, answers):
    material = Material(analyze(answers, "rating"))
    return next(kind(material, material.sections[0], Fonts())).sheet


def test_a_point_stands_at_its_value_on_the_printed_axis(rated):
    answers = rated({"poor": 20, "good": 70})
    sheet = sheet_of(rows.systems, answers)
    at = {label.text: label for label in sheet.labels}
    ((_look, points),) = sheet.marks.items()
    for system, mean in answers.groupby("system")["value"].mean().items():
        x = next(x for x, y in points if y == at[system].y)
        assert 40 + 20 * (x - at["40"].x) / (at["60"].x - at["40"].x) == pytest.approx(mean)


def test_the_matrix_points_up_in_the_row_of_the_better_system(rated):
    sheet = sheet_of(matrix.matrix, rated({"a": 20, "b": 70}))
    at = {label.text: label.y for label in sheet.labels}
    first = {look[0]: points[0][1] for look, points in sheet.marks.items()}
    assert (first["^"], first["v"]) == (at["b"], at["a"])
    assert (at["50.0"], at["−50.0"]) == (at["b"], at["a"])


def test_the_spread_gives_each_values_share(rated):
    answers = rated({"a": 0}, documents=4).assign(value=[5] * 9 + [1] * 3)
    labels = sheet_of(rows.spreads, answers).labels
    shares = sorted((label.x, label.text) for label in labels if label.text in ("75", "25"))
    assert [text for _x, text in shares] == ["75", "25"]


@pytest.mark.parametrize("values", [[3, 3], [0, 0], [1e-7, 3e-7], [-4e8, 9e8], [92.06, 92.67]])
def test_an_axis_has_distinct_numbers_whatever_its_range(values):
    texts = [text for _value, text in Scale.around(np.array(values, float), 0, 100).ticks]
    assert len(set(texts)) == len(texts) > 1


@pytest.mark.slow
def test_the_callers_matplotlib_neither_matters_nor_changes(rated, report):
    answers, name = rated({"a": 20}, documents=2), "figures/systems-fluency.svg"
    plain = report(answers)[name]
    level = logging.getLogger("matplotlib").level
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "red"}):
        before = matplotlib.rcParams.copy()
        assert report(answers)[name] == plain
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert logging.getLogger("matplotlib").level == level


@pytest.mark.slow
def test_another_process_without_django_writes_the_same_bytes_in_silence(rated, report, tmp_path):
    answers = rated({"要約": 20, "Łódź": 70})
    answers.to_csv(tmp_path / "answers.csv", index=False)
    # matplotlib complains of a faulty settings file as it loads.
    (tmp_path / "matplotlibrc").write_text("no.such.key: 1\n")
    script = (
        "import sys; from metrics.human import analyze, read_answers;"
        "from metrics.report import write_report;"
        "assert 'django' not in sys.modules;"
        "write_report(analyze(read_answers('answers.csv', 'rating'), 'rating'), 'out');"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "", "PYTHONHASHSEED": "1", "TZ": "JST-9"}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    here = report(answers)
    for name in here.files:
        assert (tmp_path / "out" / name).read_bytes() == (here.folder / name).read_bytes(), name
