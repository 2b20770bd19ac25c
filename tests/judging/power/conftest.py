"""Simulated studies written out as the tables that `analyze` reads."""

import numpy as np
import pandas as pd
import pytest


def _keys(layout):
    named = {"participant": layout.judge, "system": layout.system, "document": layout.document}
    return pd.DataFrame({name: [f"{code:04}" for code in codes] for name, codes in named.items()})


@pytest.fixture
def panel_table():
    def table(layout, values, anchors=0):
        return _keys(layout).assign(
            trial=layout.trial, criterion="c", value=values, anchor=(layout.system < anchors) * 1
        )

    return table


@pytest.fixture
def block_table():
    """Each block has `half` A texts, then as many C texts."""

    def table(layout, found, wrong, seconds, half=5):
        block, text = np.indices((len(found), 2 * half)).reshape(2, -1)
        blocks = _keys(layout).rename(columns={"document": "topic"})
        blocks = blocks.assign(group=layout.group, block=layout.place + 1)
        return blocks.iloc[block].assign(
            document=text,
            grade=np.where(text < half, "A", "C"),
            value=np.where(text < half, text < found[block], text - half < wrong[block]) * 1,
            seconds=seconds[block] / (2 * half),
            length=100,
        )

    return table
