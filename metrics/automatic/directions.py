"""Which way a score that was made elsewhere runs, as far as its name and values tell."""

import re
import unicodedata
from collections.abc import Iterable

# Error rates, distances and losses. Each is a whole word of a name, as in `TER-norm` or `val_wer`.
_ERRORS = re.compile(
    r"(?:sacre|py|norm|charac|h|m)?ter(?:p|pa|com)?|m?wer|cer|wil|cder|eed|suber"
    r"|metricx[a-z]*|perplexity|ppl|nll|loss|mse|rmse|mae|wmd|levenshtein"
    r"|errors?|distance"
)
# These turn an error into a merit, as in `1-TER`, `-WER`, `neg_loss` or `levenshtein_similarity`.
_TURNED = re.compile(r"\s*(?:1|100)?\s*[-−]")
_MERITS = {
    *("neg", "negative", "negated", "minus", "inv", "inverse", "inverted"),
    *("similarity", "sim", "ratio", "accuracy", "acc", "free", "f", "precision", "recall"),
}


def higher_is_better(name: str, values: Iterable[float] = ()) -> bool:
    """False for an error such as TER, WER, CER or MetricX, and true for any other name.

    No error is below 0. So one whose values are, as in the WMT metrics tasks, has been negated.
    """
    folded = unicodedata.normalize("NFKC", name).casefold().partition(":")[0]
    # CharacTER is an error rate, but a `character` score may be anything.
    words = re.findall(
        r"[a-z]+", folded if "CharacTER" in name else folded.replace("character", "")
    )
    if not any(map(_ERRORS.fullmatch, words)) or _MERITS.intersection(words):
        return True
    known = [value for value in values if value == value]
    return bool(_TURNED.match(folded)) or (any(known) and max(known) <= 0)
