"""Seeded ratings with known true differences, and reports written from them."""

import html
import re

import numpy as np
import pandas as pd
import pytest

from metrics.human import analyze
from metrics.report import write_report


@pytest.fixture(scope="session")
def rated():
    """Three judges rate each system on each document: its quality, plus noise."""

    def table(qualities, documents=12, **columns):
        system, judge, document = np.indices((len(qualities), 3, documents)).reshape(3, -1)
        # Every system gets the same noise in another order, so equal qualities give equal means.
        noise = np.random.default_rng(0).integers(-5, 6, (3, documents))
        quality = np.array(list(qualities.values()))[system]
        return pd.DataFrame(
            {
                "participant": [f"p{each}" for each in judge],
                "document": [f"d{each}" for each in document],
                "system": np.array(list(qualities), dtype=object)[system],
                "criterion": "fluency",
                "value": quality + noise[judge, (document + system) % documents],
                **columns,
            }
        )

    return table


class Report:
    def __init__(self, folder, written):
        self.folder, self.files, self.notes = folder, written.files, written.notes

    def __getitem__(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def words(self, section):
        """The text of one section of the page."""
        markup = re.search(f'<section id="{section}">(.*?)</section>', self["report.html"], re.S)
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup[1])).split())

    def labels(self, figure):
        """matplotlib puts each text in a comment before its outlines."""
        comments = re.findall("<!-- (.*?) -->", self[f"figures/{figure}.svg"])
        return [html.unescape(each) for each in comments]


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    def write(answers, protocol="rating", **options):
        folder = tmp_path_factory.mktemp("report")
        return Report(folder, write_report(analyze(answers, protocol), folder, **options))

    return write
