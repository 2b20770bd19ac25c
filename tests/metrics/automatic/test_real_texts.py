"""Published scores, and the standard tools, on real corpora."""

import csv
import io
import tomllib
from statistics import fmean

import pytest
import sacrebleu
from nltk.stem import PorterStemmer
from nltk.translate.nist_score import corpus_nist
from rouge_score.rouge_scorer import RougeScorer

from metrics import Item, Passage, explain, score, score_items
from metrics.automatic.porter import stem
from metrics.formats.lines import read_lines
from metrics.text import get_language


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def campaign(folder):
    settings = tomllib.loads((folder / "campaign.toml").read_text(encoding="utf-8"))
    items = {
        row["document"]: Item(row["document"], {}, {}, row["text"])
        for row in read_csv(folder / "documents.csv")
    }
    for row in read_csv(folder / "outputs.csv"):
        item = items[row["document"]]
        texts = item.references if row["system"] in settings["references"] else item.outputs
        texts[row["system"]] = row["text"]
    return list(items.values()), settings["language"]


@pytest.mark.parametrize(
    ("pair", "references", "label"),
    [
        ("zh-en", "AB", "all"),
        ("zh-en", "A", "A"),
        ("zh-en", "B", "B"),
        ("en-ja", "A", "all"),
        ("en-ja", "A", "A"),
    ],
)
def test_wmt22s_published_scores_are_reproduced(real_data, hantei, pair, references, label):
    folder = real_data / f"wmt22-{pair}"
    arguments = [f"--reference={folder}/ref-{name}.txt" for name in references]
    systems = sorted(folder.glob("systems/*.txt"))
    printed = hantei("score", "--language", pair[-2:], *arguments, *systems).out
    published = {(r["system"], r["metric"]): r["score"] for r in read_csv(folder / "published.csv")}
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert len(rows) == 2 * len(systems) >= 24
    for row in rows:
        expected = float(published[row["system"], f"{row['metric']}-{label}"])
        # The organizers' chrF is itself up to 0.01 from that of sacrebleu 2.6.
        tolerance = 1e-9 if row["metric"] == "bleu" else 0.01
        assert float(row["value"]) == pytest.approx(expected, abs=tolerance), row


@pytest.mark.parametrize(("pair", "tokenize"), [("zh-en", "13a"), ("en-ja", "char")])
def test_chrf_and_nist_equal_their_tools_on_translations(real_data, pair, tokenize):
    folder = real_data / f"wmt22-{pair}"
    output = read_lines(folder / "systems/DLUT.txt")[:400]
    references = [read_lines(path)[:400] for path in sorted(folder.glob("ref-*.txt"))]
    chrf = score(output, references, "chrf", language=pair[-2:]).value("system", "chrf")
    assert chrf == pytest.approx(sacrebleu.corpus_chrf(output, references).score, abs=1e-9)
    split = sacrebleu.BLEU(tokenize=tokenize).tokenizer
    expected = corpus_nist(
        [[split(line).split()] for line in references[0]], [split(line).split() for line in output]
    )
    nist = score(output, references[0], "nist", language=pair[-2:]).value("system", "nist")
    assert nist == pytest.approx(expected, abs=1e-9)


def test_rouge_equals_rouge_score_on_summaries(real_data):
    def by_lines(text):
        return "\n".join(Passage(text, get_language("en").sentence_spans(text)).sentences)

    items = campaign(real_data / "summeval-en")[0][:8]
    names = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
    scores = score_items(items, [f"{name}:stem=true" for name in names], language="en")
    scorer = RougeScorer(names, use_stemmer=True)
    for system in items[0].outputs:
        each = [
            scorer.score_multi(
                [*map(by_lines, it.references.values())], by_lines(it.outputs[system])
            )
            for it in items
        ]
        assert [row.value for row in scores.by_system() if row.system == system] == pytest.approx(
            [fmean(one[name].fmeasure for one in each) for name in names], abs=1e-9
        )


def test_stems_equal_nltks_on_a_real_vocabulary(real_data):
    text = (real_data / "summeval-en/documents.csv").read_text(encoding="utf-8").lower()
    words, nltk = {word for word in text.split() if len(word) > 3}, PorterStemmer()
    assert len(words) > 5000
    assert [word for word in words if stem(word) != nltk.stem(word)] == []


@pytest.mark.parametrize("name", ["summeval-en", "news-ja", "news-zh", "extracts-bn"])
def test_summaries_score_higher_against_their_own_references_than_others(real_data, name):
    items, language = campaign(real_data / name)
    items = items[:10]
    mixed = [
        Item(item.key, item.outputs, other.references, item.source)
        for item, other in zip(items, items[1:] + items[:1], strict=True)
    ]
    names = ["cosine", "rouge1", "rougelsum", "entropy", "chrf"]
    own, others = (score_items(each, names, language=language) for each in (items, mixed))
    for row in own.by_system():
        assert row.value > others.value(row.system, row.metric), row


def test_nearly_all_sentences_of_bengali_extracts_are_found_in_their_source(real_data):
    items, language = campaign(real_data / "extracts-bn")
    found = []
    for item in items:
        for text in (*item.outputs.values(), *item.references.values()):
            taken = explain(text, text, "coincidence", language=language, source=item.source)
            found += [sentence.number is not None for sentence in taken.matched]
    assert len(found) > 1000
    assert fmean(found) > 0.99
