"""Indexing and searching a newspaper's year of Japanese articles, made up from livedoor-ja.

An article is as long as a real one and is drawn from the sentences of one channel, with a few
invented katakana names, so that the vocabulary grows with the collection as a real one does.
Indexing is timed from reading the database to storing the last piece, beside the time that finding
the content words of the same texts takes alone.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from support.server import corpus, scratch_installation

from metrics.automatic.progress import ProgressDisplay
from metrics.formats.tables import read_table
from metrics.retrieval import POOL_DEPTH, topic_query
from metrics.text import get_language

TARGET_RATIO = 1.5
TARGET_MEGABYTES = 2000
TARGET_SEARCH_SECONDS = 0.2

JAPANESE = get_language("ja")
KATAKANA = [chr(code) for code in range(ord("カ"), ord("ロ"))]
FIRST_SEARCH = """
import sys, time, django
django.setup()
start = time.perf_counter()
from judging.models import Campaign
from judging.services.retrieval import index_at_hand
index_at_hand(Campaign.objects.get()).search(sys.argv[1], 300)
print(time.perf_counter() - start)
"""


def articles(count: int) -> Iterator[tuple[str, str]]:
    path = corpus("livedoor-ja") / "documents.csv"
    rows = read_table(path, required=["document", "title", "text"]).frame
    channels, models = defaultdict(list), []
    for key, title, text in rows[["document", "title", "text"]].itertuples(index=False):
        sentences = [text[start:end] for start, end in JAPANESE.sentence_spans(text)]
        channel = channels[key.rpartition("-")[0]]
        channel += sentences
        models.append((title, channel, len(sentences)))
    chance = random.Random(1)
    for _article in range(count):
        title, channel, length = chance.choice(models)
        names = "と".join("".join(chance.choices(KATAKANA, k=5)) for _name in range(3))
        yield title, "\n".join([*chance.choices(channel, k=length), f"{names}が伝えた。"])


def make_campaign(count: int) -> Any:
    from judging.models import Campaign, Document

    campaign = Campaign.objects.create(key="year", language="ja")
    documents = (
        Document(campaign=campaign, key=f"a{number}", title=title, text=text, position=number)
        for number, (title, text) in enumerate(articles(count))
    )
    while batch := list(islice(documents, 1000)):
        Document.objects.bulk_create(batch)
    return campaign


def time_tokenizer(campaign: Any) -> tuple[float, int]:
    seconds, characters = 0.0, 0
    for texts in campaign.documents.order_by().values_list("title", "text").iterator():
        start = time.process_time()
        for text in texts:
            JAPANESE.content_words(text)
        seconds += time.process_time() - start
        characters += sum(map(len, texts))
    return seconds, characters


def measure_indexing(campaign: Any) -> bool:
    from django.db.models import Sum
    from django.db.models.functions import Length

    from judging.services.retrieval import current_index

    JAPANESE.content_words("辞書を読み込む。")
    reports, start = [time.perf_counter()], time.process_time()
    with ProgressDisplay(sys.stderr) as display:

        def progress(stage: str, done: int, total: int) -> None:
            reports.append(time.perf_counter())
            display(stage, done, total)

        row = current_index(campaign, progress).row
    seconds = time.process_time() - start
    reports.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    stored = row.pieces.aggregate(size=Sum(Length("packed")))["size"]
    tokenizer, characters = time_tokenizer(campaign)
    silence = max(later - earlier for earlier, later in pairwise(reports))
    print(f"{row.documents:,} articles, {characters:,} characters, {row.words:,} different words")
    print(f"indexing: {seconds:.1f} s of CPU, {reports[-1] - reports[0]:.1f} s by the clock")
    print(f"  {seconds / tokenizer:.2f}× the tokenizer's own {tokenizer:.1f} s of CPU")
    print(f"  {megabytes:.0f} MB at the peak, {stored / 1e6:.0f} MB stored")
    print(f"  at most {silence:.1f} s without a report of progress")
    return seconds <= TARGET_RATIO * tokenizer and megabytes <= TARGET_MEGABYTES


def measure_searching(campaign: Any) -> bool:
    from django.db.models import F

    from judging.services.retrieval import index_at_hand

    def search(query: str) -> float:
        start = time.perf_counter()
        assert index_at_hand(campaign).search(query, POOL_DEPTH)
        return time.perf_counter() - start

    topics = read_table(corpus("livedoor-ja") / "topics.csv", required=["title"]).frame
    queries = list(map(topic_query, topics["title"], topics["description"]))
    queries += campaign.documents.values_list("title", flat=True)[:44]
    times = list(map(search, queries))
    print(f"{len(times)} searches, each from the database with nothing of the index in memory:")
    print(f"  median {statistics.median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    first = subprocess.check_output([sys.executable, "-c", FIRST_SEARCH, queries[0]])
    print(f"  a process's first, with imports and the dictionary: {float(first) * 1000:.0f} ms")
    type(campaign).objects.update(revision=F("revision") + 1)
    print(f"  the first after an import, with its check: {search(queries[0]) * 1000:.0f} ms")
    start = time.perf_counter()
    index_at_hand(campaign).background()
    print(f"document frequencies for cosine: {(time.perf_counter() - start) * 1000:.0f} ms")
    return max(times) <= TARGET_SEARCH_SECONDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="articles (default: 100000)")
    size = parser.parse_args().size
    with scratch_installation() as installation:
        installation.set_up_django()
        from judging.services.storage.database import prepare_database

        prepare_database()
        campaign = make_campaign(size)
        if not all([measure_indexing(campaign), measure_searching(campaign)]):
            sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
