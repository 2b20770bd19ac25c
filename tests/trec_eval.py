"""trec_eval's own code, as the reference for retrieval scores."""

import pytrec_eval


def trec_eval(qrels, run, level, cutoff):
    """By topic, under Hantei's names. As with `trec_eval -c`, a topic with no hits scores 0."""
    names = {
        "precision": f"P_{cutoff}",
        "recall": f"recall_{cutoff}",
        "map": "map",
        "ndcg": f"ndcg_cut_{cutoff}",
    }
    asked = {f"P.{cutoff}", f"recall.{cutoff}", "map", f"ndcg_cut.{cutoff}"}
    evaluator = pytrec_eval.RelevanceEvaluator(
        qrels, asked, relevance_level={"A": 2, "B": 1}[level]
    )
    found = evaluator.evaluate({topic: each for topic, each in run.items() if each})
    return {
        topic: {
            ours: found[topic][theirs] if topic in found else 0 for ours, theirs in names.items()
        }
        for topic in qrels
    }
