"""Analyzes a table again with other names and its rows shuffled, and compares the results."""

import numpy as np
import pandas as pd

from metrics.human import analyze

# The columns that name one kind of thing, in the answers and in the results.
_KINDS = {
    "s": ("system", "system_a", "system_b", "better", "better_these_judges"),
    "j": ("participant", "person"),
    "d": ("document", "parent", "other"),
    "t": ("topic",),
    "r": ("trial",),
    "g": ("group",),
}
_KEYS = (
    *("condition", "criterion", "measure", "statistic", "system", "system_a", "system_b"),
    *("participant", "topic", "parent", "document", "other", "sentence"),
)


def assert_unchanged(answers, protocol, seed):
    random = np.random.default_rng(seed)
    renamed, back = answers.sample(frac=1, random_state=seed).reset_index(drop=True), {}
    for letter, columns in _KINDS.items():
        present = [column for column in columns if column in answers]
        cells = {column: renamed[column].fillna("").astype(str) for column in present}
        names = sorted({name for column in cells.values() for name in column} - {""})
        # Reversed names turn every pair round, and shuffled ones turn some.
        places = random.permutation(len(names)) if seed % 2 else range(len(names), 0, -1)
        new = {name: f"{letter}#{place:04}" for name, place in zip(names, places, strict=True)}
        renamed = renamed.assign(**{name: each.replace(new) for name, each in cells.items()})
        back |= {value: name for name, value in new.items()}
    before, after = analyze(answers, protocol), analyze(renamed, protocol)
    assert before.population == after.population
    assert before.measures == after.measures
    for name in ("results", "comparisons", "agreement", "judges", "item_scores"):
        tables = getattr(before, name), getattr(after, name).map(lambda cell: back.get(cell, cell))
        pd.testing.assert_frame_equal(
            *map(_in_one_order, tables), check_dtype=False, rtol=1e-6, atol=1e-8, obj=name
        )


def _in_one_order(table):
    if "system_a" in table:
        table = _turned(table)
    # Letters are names too. Who shares one follows from the comparisons.
    table = table.drop(columns=[column for column in table if "_letters" in column])
    keys = [key for key in _KEYS if key in table]
    return table.sort_values(keys).reset_index(drop=True) if keys else table


def _turned(pairs):
    """Each pair with the earlier name first."""
    other = {"system_a": pairs.system_b, "system_b": pairs.system_a}
    for column in pairs:
        for low, high in (("low", "high"), ("high", "low")):
            if low in column:
                opposite = pairs[column.replace(low, high)]
                other[column] = 1 / opposite if "ratio" in column else -opposite
        if "difference" in column:
            other[column] = -pairs[column]
    turned = pairs.assign(**other, ratio=1 / pairs.ratio)
    late = pairs.system_a > pairs.system_b
    return pd.concat([pairs[~late], turned[late]])
