"""Times the paired bootstrap beside sacrebleu's, and measures how often it misleads.

HANTEI_TEST_DATA=... uv run python benchmarks/bootstrap.py [speed] [calibration]
"""

import time
from collections.abc import Sequence

import numpy as np
from scores import afresh, imported_score, load, run_parts

import metrics

STUDIES = 1000
# The segments in each document.
DESIGNS = {
    "30 segments": [1] * 30,
    "200 segments": [1] * 200,
    "8 documents of 10": [10] * 8,
    "17 documents of 2 to 40": [2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 15, 20, 40],
}
WORDS = np.array([f"w{number}" for number in range(20)])


def with_sacrebleu() -> float:
    """It compares each system with the first."""
    from sacrebleu import BLEU, CHRF
    from sacrebleu.significance import PairedTest

    outputs, references = load("wmt22-zh-en", [])
    start = time.process_time()
    tools = {kind.__name__: kind(references=list(references.values())) for kind in (BLEU, CHRF)}
    PairedTest(list(outputs.items()), tools, None, test_type="bs", n_samples=1000)()
    return time.process_time() - start


def with_hantei() -> tuple[float, float]:
    """Seconds in all, and for the resampling alone. It compares every pair."""
    outputs, references = load("wmt22-zh-en", [])
    score = imported_score()
    start = time.process_time()
    scores = score(outputs, references, ["bleu", "chrf"], language="en")
    scored = time.process_time()
    scores.intervals(resamples=1000)
    scores.comparisons(resamples=1000)
    return time.process_time() - start, time.process_time() - scored


def compare_speed() -> None:
    theirs, (ours, resampling) = afresh(with_sacrebleu), afresh(with_hantei)
    print(
        f"BLEU and chrF on zh-en, 1,000 resamples: sacrebleu {theirs:.2f} s for 11 pairs, "
        f"Hantei {ours:.2f} s for 66 (resampling {resampling:.2f} s), ratio {theirs / ours:.1f}"
    )


def simulated(random: np.random.Generator, sizes: Sequence[int], systems: int) -> list[list[str]]:
    """Equal systems, each of which finds some documents and some segments harder than others."""
    parents = np.repeat(range(len(sizes)), sizes)
    ease = random.normal(0.8, 0.4, len(sizes)) + random.normal(0, 0.3, (systems, len(sizes)))
    ease = ease[:, parents] + random.normal(0, 0.4, (systems, len(parents)))
    right = random.random((*ease.shape, len(WORDS))) < 1 / (1 + np.exp(-ease[..., None]))
    return [[" ".join(words) for words in rows] for rows in np.where(right, WORDS, "x").tolist()]


def bleu(outputs: list[list[str]], parents: Sequence[int] | None = None) -> metrics.Scores:
    reference = [" ".join(WORDS)] * len(outputs[0])
    return metrics.score(outputs, reference, "bleu", language="en", parents=parents)


def calibrate() -> None:
    random = np.random.default_rng(1)
    truth = bleu(simulated(random, [1] * 100_000, 1)).by_system()[0].value
    print(f"\n{STUDIES} simulated studies of four equal systems, by BLEU\n")
    print("| Design | False winners | Coverage | False winners without parents |")
    print("|---|---|---|---|")
    for design, sizes in DESIGNS.items():
        parents = np.repeat(range(len(sizes)), sizes).tolist()
        results = []
        for seed in range(STUDIES):
            outputs = simulated(random, sizes, 4)
            scores, naive = bleu(outputs, parents), bleu(outputs)
            won, naively_won = (
                any(row.p_adjusted < 0.05 for row in each.comparisons(seed=seed))
                for each in (scores, naive)
            )
            covered = np.mean([row.low <= truth <= row.high for row in scores.intervals(seed=seed)])
            results.append((won, covered, naively_won))
        shares = " | ".join(f"{share:.1%}" for share in np.mean(results, axis=0))
        print(f"| {design} | {shares} |", flush=True)


if __name__ == "__main__":
    run_parts({"speed": compare_speed, "calibration": calibrate})
