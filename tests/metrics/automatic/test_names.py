import shlex

import numpy as np
import pytest

import metrics
from metrics import InputError, available_metrics, score
from metrics.automatic.metric import REGISTRY, Metric
from metrics.automatic.parameters import Integer

OUTPUTS = ["The cat sat on the mat. It slept.", "A dog barked at night."]
REFERENCES = [["The cat lay on the mat. It slept.", "Dogs bark."], ["A cat sat.", "A dog barked."]]


def run(names, references=REFERENCES, language="en", **more):
    return score(OUTPUTS, references, names, language=language, **more)


@pytest.mark.parametrize("name", available_metrics())
def test_a_signature_spells_out_the_parameters_and_reproduces_its_row(name):
    row = run(name).by_system()[0]
    for parameter in available_metrics()[name].parameters.keys() - {"reference"}:
        assert f":{parameter}=" in row.signature
    assert ":language=en:references=2:" in row.signature
    assert shlex.quote(row.signature) == row.signature
    assert run(row.signature).by_system() == [row]
    item = next(run(name).by_item())
    assert next(run(item.signature).by_item())[3:] == item[3:]


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("entropy:a=1.3", "entropy:a=1.3"),
        ("entropy:a=1.20", "entropy:a=1.2"),
        (" ROUGEL : stem = True ", "rougel:stem=true"),
        ("chrf:beta=1.0,word_order=2", "chrf:word_order=2:beta=1"),
    ],
)
def test_names_print_and_parse_back(typed, printed):
    [row] = run([typed, printed]).by_system()
    assert row.metric == printed
    assert run(row.signature).by_system()[0].value == row.value


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("blue", "No metric is called “blue”. Did you mean “bleu”?"),
        ("entropy:a=2", "“a” of “entropy” cannot be “2”. Give a number from 1.1 to 1.5."),
        ("entropy:a=nan", "cannot be “nan”"),
        ("entropy:a=1,3", "cannot be “1,3”"),
        ("entropy:a", "cannot be “”"),
        ("entropy:a=1.2:a=1.3", "is given “a” twice"),
        ("coincidence:prefix=-1", "Give a whole number from 0 to 1000."),
        ("bleu:tokenise=zh", "has no parameter “tokenise”. Did you mean “tokenize”?"),
        ("bleu:tokenize=word", "Did you mean “words”?"),
        ("rouge1:stem=maybe", "Give “true” or “false”."),
        ([], "No metric was named."),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(name, message):
    with pytest.raises(InputError) as error:
        run(name)
    assert message in str(error.value)


def test_every_bad_name_is_reported_at_once():
    with pytest.raises(InputError) as error:
        run(["blue", "bleu:order=0:smooth=x", "rouge1:stem=true"], language="de")
    assert len(error.value.problems) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"background": ["cat", "dog"]}, "has background=[0-9a-f]{12}, but this run has backgr"),
        ({"references": REFERENCES[:1]}, "has references=2, but this run has references=1"),
        ({"language": "de"}, "has language=en, but this run has language=de"),
    ],
)
def test_a_signature_made_with_other_data_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        run(run("cosine").by_system()[0].signature, **change)


def test_a_signature_made_with_other_versions_is_warned_of():
    [row] = score(["猫だ"], ["猫だ。"], "rouge1", language="ja").by_system()
    older = row.signature.replace("unidic-lite-1.0.8", "unidic-lite-1.0.7")
    older = older.replace(f"hantei={metrics.__version__}", "hantei=0.0.1")
    scores = score(["猫だ"], ["猫だ。"], older, language="ja")
    assert scores.by_system() == [row]
    words, version = map(str, scores.warnings)
    assert "unidic-lite-1.0.7, but this run has" in words
    assert "hantei=0.0.1, but this run has" in version


def test_a_new_score_needs_only_its_declaration(request):
    request.addfinalizer(lambda: REGISTRY.pop("size"))

    class Size(Metric):
        name = "size"
        summary = "characters"
        limits = (0, 1000)
        times = Integer(1, 1, 9, "a factor")

        def statistics(self, batch):
            return self.times * np.array([[*map(len, row)] for row in batch.outputs])

    [interval] = run("size:times=2").intervals()
    assert interval.low < interval.value == 33 + 22 < interval.high
    assert interval.signature.startswith("size:times=2:language=en:")
