"""Searching a collection, choosing texts from what was found, and scoring a search."""

POOL_DEPTH = 300
DEEPEST_POOL = 10_000
# Precision, recall and nDCG look at the top CUTOFF documents, and MAP at the top SCORED_DEPTH.
CUTOFF = 10
SCORED_DEPTH = 1000


def topic_query(title: str, description: str) -> str:
    return f"{title}\n{description}".strip()
