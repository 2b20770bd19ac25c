"""Seeded tables of simulated answers, with the columns that Hantei exports."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def task_b():
    """A balanced 7 × 7 plan with two subjects a group. s0 misleads them, and s6 is slow to read."""
    rng = np.random.default_rng(0)
    group, seat, place, text = np.indices((7, 2, 7, 12)).reshape(4, -1)
    system, topic = (group + place) % 7, (group + 2 * place) % 7
    grade = np.array(list("ABC"))[text % 3]
    position = place * 12 + text + 1
    return pd.DataFrame(
        {
            "participant": [f"p{each}" for each in group * 2 + seat],
            "group": group + 1,
            "block": place + 1,
            "position": position,
            "topic": [f"t{each}" for each in topic],
            "document": [f"d{each}" for each in topic * 12 + text],
            "system": [f"s{each}" for each in system],
            "value": ((grade == "A") ^ (rng.random(len(text)) < 0.1 + 0.7 * (system == 0))) * 1,
            "seconds": rng.lognormal(1, 0.3, len(text)) * np.where(system == 6, 2, 1),
            "answered_at": pd.Timestamp("2025-01-01", tz="UTC") + pd.to_timedelta(position, "min"),
            "length": 40 + 10 * system + rng.integers(0, 20, (7, 7))[topic, system],
            "grade": grade,
            "block_size": 12,
            "excluded": 0,
        }
    )


@pytest.fixture
def tsc_ranking():
    """Three anchors, and three systems in turn, ranked by two of three judges. `free` is best."""
    rng = np.random.default_rng(0)
    criterion, document, turn, voice, slot = np.indices((2, 20, 3, 2, 4)).reshape(5, -1)
    system = np.where(slot < 3, slot, 3 + turn)
    faults = rng.normal(size=len(slot)) - 3 * (system == 0)
    return pd.DataFrame(
        {
            "participant": [f"p{each}" for each in (document + turn + voice) % 3],
            "trial": document * 3 + turn + 1,
            "document": [f"{each:03}" for each in document],
            "system": np.array(["free", "parts", "tf", "-attn", "NA", "=1+1"])[system],
            "criterion": np.array(["content", "readability"])[criterion],
            "value": faults.reshape(-1, 4).argsort().argsort().ravel() + 1,
            "anchor": (slot < 3) * 1,
        }
    )


@pytest.fixture
def ratings():
    """Three judges rate three systems on twelve documents, from 1 to 5. s2 is best."""
    system, judge, document = np.indices((3, 3, 12)).reshape(3, -1)
    noise = np.random.default_rng(0).integers(1, 4, len(system))
    return pd.DataFrame(
        {
            "participant": [f"p{each}" for each in judge],
            "document": [f"d{each}" for each in document],
            "system": [f"s{each}" for each in system],
            "criterion": "fluency",
            "value": noise + 2 * (system == 2),
        }
    )
