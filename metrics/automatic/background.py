"""The collection from which `cosine` learns how rare each word is."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from metrics.errors import InputError, Problem
from metrics.i18n import gettext as _
from metrics.progress import Progress
from metrics.text import get_language


@dataclass(frozen=True)
class Background:
    """A collection's number of documents, and how many of them hold each content word."""

    documents: int
    frequencies: Mapping[str, int] = field(repr=False)

    def __post_init__(self) -> None:
        if not all(1 <= count <= self.documents for count in self.frequencies.values()):
            raise InputError(
                _("A document frequency must be between 1 and the number of documents.")
            )

    @classmethod
    def from_texts(
        cls, texts: Iterable[str], language: str, progress: Progress | None = None
    ) -> "Background":
        """Counts the content words of the texts. A blank text is no document."""
        content_words = get_language(language).content_words
        given = list(texts)
        if isinstance(texts, str) or not all(isinstance(text, str) for text in given):
            raise InputError(_("A background must be a list of texts, one for each document."))
        documents = [text for text in given if text.strip()]
        stage = _("Reading the background")
        frequencies: Counter[str] = Counter()
        for done, text in enumerate(documents, 1):
            frequencies.update(set(content_words(text)))
            if progress:
                progress(stage, done, len(documents))
        return cls(len(documents), dict(frequencies))

    @cached_property
    def digest(self) -> str:
        """The same for any two backgrounds that give the same weights."""
        counts = sorted((word, int(count)) for word, count in self.frequencies.items())
        return hashlib.sha256(json.dumps([int(self.documents), counts]).encode()).hexdigest()[:12]

    def idf(self, word: str) -> float:
        return math.log(self.documents / self.frequencies.get(word, 1))

    def check(self) -> None:
        """Refuses a background that would weigh every word at 0."""
        if any(count < self.documents for count in self.frequencies.values()):
            return
        if self.documents == 1:
            cause = _("The background has only one document, so every idf is ln(1/1) = 0.")
        elif not self.frequencies:
            cause = _("The background has no content words, so it gives no idf.")
        else:
            cause = _("The background's documents all have the same words, so every idf is 0.")
        remedy = _("Give “cosine” a background of many documents (--background).")
        raise InputError(Problem(cause, remedy))
