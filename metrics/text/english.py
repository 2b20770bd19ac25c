"""English content words: Snowball stems, without stop words."""

import threading
from functools import cache
from importlib import resources

from metrics.text.language import Language


@cache
def _stop_words() -> frozenset[str]:
    listed = resources.files("metrics.text").joinpath("english-stop-words.txt")
    return frozenset(listed.read_text(encoding="utf-8").split())


# A stemmer keeps the word in hand as its state, so each thread has its own.
_local = threading.local()


class English(Language):
    @property
    def signature(self) -> str:
        import Stemmer

        return f"{super().signature}+snowball-{Stemmer.version()}"

    def content_words(self, text: str) -> list[str]:
        if not hasattr(_local, "stemmer"):
            import Stemmer

            _local.stemmer = Stemmer.Stemmer("english")
        stop_words = _stop_words()
        words = super().content_words(text)
        return _local.stemmer.stemWords([word for word in words if word not in stop_words])
