"""Chinese words, by jieba."""

from functools import cache
from typing import Any

from metrics.text.language import Language


@cache
def _tagger() -> Any:
    import jieba.posseg

    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return jieba.posseg.POSTokenizer(tokenizer)


class Chinese(Language):
    @property
    def signature(self) -> str:
        return "jieba-0.42.1"

    def words(self, text: str) -> list[str]:
        return [word for word in _tagger().tokenizer.cut(text) if word.strip()]

    def content_words(self, text: str) -> list[str]:
        return [word for word, tag in _tagger().cut(text) if tag[0] in "nva" or tag == "eng"]
