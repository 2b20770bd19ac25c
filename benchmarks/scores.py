"""Times Hantei's scores beside sacrebleu, NLTK and rouge-score, and checks that they agree.

    HANTEI_TEST_DATA=... uv run python benchmarks/scores.py [tools] [command] [scale]

Every timing is processor time in a new process, so no cache is warm. Each tool is used as its
documentation advises for many systems: references are prepared once where it allows that.
"""

import csv
import multiprocessing
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from support import server

import metrics
from metrics.formats.lines import read_lines
from metrics.text import Passage, get_language

Texts = dict[str, list[str]]

ROUGE = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
STANDARD = ["bleu", "chrf", "nist", *ROUGE]


def load(corpus: str, names: list[str]) -> tuple[Texts, Texts]:
    """The outputs and the references."""
    folder = server.corpus(corpus)
    texts: Texts = {}
    if corpus.startswith("wmt"):
        paths = sorted([*folder.glob("ref-*.txt"), *folder.glob("systems/*.txt")])
        texts = {path.stem: read_lines(path) for path in paths}
    else:
        with (folder / "outputs.csv").open(encoding="utf-8", newline="") as file:
            for row in sorted(csv.DictReader(file), key=lambda row: row["document"]):
                texts.setdefault(row["system"], []).append(row["text"])
    references = [(name, texts.pop(name)) for name in sorted(texts) if name.startswith("ref")]
    # NLTK's NIST is comparable with one reference only.
    return texts, dict(references[: 1 if "nist" in names else None])


def afresh(function: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def imported_score() -> Callable[..., metrics.Scores]:
    """Neither side's clock includes its imports, some of which Hantei leaves until first use."""
    metrics.available_metrics()
    get_language("en")
    return metrics.score


def with_hantei(corpus: str, names: list[str]) -> tuple[float, list[float]]:
    outputs, references = load(corpus, names)
    score = imported_score()
    start = time.process_time()
    scores = score(outputs, references, names, language=corpus[-2:])
    values = [scores.value(system, name) for name in names for system in outputs]
    return time.process_time() - start, values


class Words:
    """rouge-score finds no words in Japanese, so it is lent Hantei's, each text cut only once."""

    def __init__(self) -> None:
        language = get_language("ja")
        key = cache(lambda word: any(map(str.isalnum, word)) and language.fold(word))
        self.tokenize = cache(lambda text: list(filter(None, map(key, language.words(text)))))


def with_tools(corpus: str, names: list[str]) -> tuple[float, list[float]]:
    import sacrebleu
    from nltk.translate.nist_score import corpus_nist
    from rouge_score.rouge_scorer import RougeScorer

    def by_lines(texts: list[str]) -> list[str]:
        spans = get_language(corpus[-2:]).sentence_spans
        return ["\n".join(Passage(text, spans(text)).sentences) for text in texts]

    outputs, references = (list(texts.values()) for texts in load(corpus, names))
    tokenize = "char" if corpus.endswith("ja") else "13a"
    rouge_outputs, rouge_references = outputs, references
    if "rougeLsum" in names:
        # Sentences are split before the tool's clock starts, though on Hantei's own.
        rouge_outputs, rouge_references = [*map(by_lines, outputs)], [*map(by_lines, references)]

    start, values = time.process_time(), []
    if "bleu" in names:
        bleu = sacrebleu.BLEU(force=True, tokenize=tokenize, references=references)
        values += [bleu.corpus_score(texts, None).score for texts in outputs]
    if "chrf" in names:
        chrf = sacrebleu.CHRF(references=references)
        values += [chrf.corpus_score(texts, None).score for texts in outputs]
    if "nist" in names:
        split = (bleu if "bleu" in names else sacrebleu.BLEU(tokenize=tokenize)).tokenizer
        tokens = [[split(text).split()] for text in references[0]]
        values += [corpus_nist(tokens, [split(t).split() for t in texts]) for texts in outputs]
    if kinds := [name for name in names if name in ROUGE]:
        scorer = RougeScorer(kinds, tokenizer=Words() if corpus.endswith("ja") else None)
        targets = list(zip(*rouge_references, strict=True))
        scores = [list(map(scorer.score_multi, targets, texts)) for texts in rouge_outputs]
        values += [fmean(one[kind].fmeasure for one in each) for kind in kinds for each in scores]
    return time.process_time() - start, values


def compare_with_tools() -> None:
    print("| Data | Metric | Tool, s | Hantei, s | Ratio | Largest difference |")
    print("|---|---|---|---|---|---|")
    for corpus in ("wmt22-zh-en", "wmt22-en-ja", "summeval-en"):
        for names in (*([name] for name in STANDARD), STANDARD):
            theirs, expected = afresh(with_tools, corpus, names)
            ours, values = afresh(with_hantei, corpus, names)
            gap = max(abs(a - b) for a, b in zip(values, expected, strict=True))
            label = names[0].lower() if len(names) == 1 else "all seven"
            times = f"{theirs:.2f} | {ours:.2f} | {theirs / ours:.1f}"
            print(f"| {corpus} | {label} | {times} | {gap:.0e} |", flush=True)


def process_seconds(*arguments: Any) -> float:
    program = Path(sys.executable).with_name(arguments[0])
    before = os.times()
    subprocess.run([program, *arguments[1:]], check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def compare_commands() -> None:
    folder = server.corpus("wmt22-zh-en")
    references, systems = sorted(folder.glob("ref-*.txt")), sorted(folder.glob("systems/*.txt"))
    options = ["--language=en", "--metric=bleu", "--metric=chrf"]
    theirs = process_seconds("sacrebleu", *references, "-i", *systems, "-m", "bleu", "chrf")
    options += [f"--reference={path}" for path in references]
    ours = process_seconds("hantei", "score", *options, *systems)
    print(
        f"\nWhole process, BLEU and chrF on zh-en: sacrebleu {theirs:.2f} s, "
        f"Hantei {ours:.2f} s, ratio {theirs / ours:.1f}"
    )


def at_scale(times: int, names: list[str]) -> tuple[float, float]:
    """Each copy has its letters exchanged, so it brings new words and no cache can help."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    ciphers = [str.maketrans(letters, letters[n:] + letters[:n]) for n in range(1, times + 1)]
    outputs, references = (
        {name: [t.translate(c) for c in ciphers for t in texts] for name, texts in each.items()}
        for each in load("wmt22-zh-en", [])
    )
    score = imported_score()
    start = time.process_time()
    score(outputs, references, names, language="en").by_system()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def repetitive_entropy() -> float:
    two_words = " ".join(random.Random(1).choices("ab", k=10_000))
    texts = ["a " * 10_000, "a b " * 5_000, "a " * 5_000, "a a a b " * 2_500, two_words]
    score, slowest = imported_score(), 0.0
    for output in texts:
        for reference in (*texts, two_words[::-1], "a b"):
            start = time.process_time()
            score([output], [reference], "entropy", language="en")
            slowest = max(slowest, time.process_time() - start)
    return slowest


def check_scale() -> None:
    print("\n| Metrics | zh-en, s | Ten times, s | Ratio | Peak, MB |\n|---|---|---|---|---|")
    for names in (["bleu", "chrf"], STANDARD, ["entropy", "cosine"]):
        (small, _peak), (large, peak) = afresh(at_scale, 1, names), afresh(at_scale, 10, names)
        label = ", ".join(names).lower()
        print(f"| {label} | {small:.2f} | {large:.2f} | {large / small:.1f} | {peak:.0f} |")
    print(f"\nEntropy, the slowest of 35 long repetitive pairs: {afresh(repetitive_entropy):.3f} s")


def run_parts(parts: dict[str, Callable[[], None]]) -> None:
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"Choose from {', '.join(parts)}, not {', '.join(unknown)}.")
    for part in sys.argv[1:] or parts:
        parts[part]()


if __name__ == "__main__":
    run_parts({"tools": compare_with_tools, "command": compare_commands, "scale": check_scale})
