"""Whether a stop ends its sentence. Each rule looks only nearby, which keeps the cost linear."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import regex
import sentencex

from metrics.text.characters import sendable

_REACH = 60


@dataclass(frozen=True, slots=True)
class Stop:
    """A run of full stops, question marks or the like, by its places in a line."""

    line: str
    sentence_start: int
    start: int
    marks_end: int
    #: Past any quotation marks and brackets that close after the stop.
    end: int
    #: Past the white space after those.
    following: int
    #: Where the quotation or bracket that closes after the stop was opened.
    opening: int | None

    @property
    def marks(self) -> str:
        return self.line[self.start : self.marks_end]

    @property
    def before(self) -> str:
        return self.line[max(self.sentence_start, self.start - _REACH) : self.start]

    @property
    def after(self) -> str:
        return self.line[self.following : self.following + _REACH]

    @property
    def is_spaced(self) -> bool:
        return self.following > self.end

    @property
    def closes_aside(self) -> bool:
        """Whether the stop is the last thing in parentheses that opened within the sentence."""
        opening = self.opening
        return opening is not None and opening > self.sentence_start and self.line[opening] in "(（"


def rule_for(code: str, line: str) -> Callable[[Stop], bool]:
    if code == "ja":
        return _ends_japanese
    if code in ("zh", "yue", "lzh"):
        return partial(_ends_chinese, line_has_full_stop="。" in line)
    return partial(_ends_spaced, code=code, line_has_danda="।" in line)


_GOES_ON = regex.compile(r"[,;:、，；：،\p{Sentence_Terminal}]")
_LIST_NUMBER = regex.compile(r"(?:\d{1,3}(?:\.\d{1,3})*|[IVX]{1,4}|[A-Za-z]) ?")
_LOWER_CASE_WORD = regex.compile(r"\p{Ll}+\b(?!\))")
_CAPITAL = regex.compile(r"\p{Lu}")
_INITIAL = regex.compile(r"(?r)(?<![\w.])\p{Lu}$")
_RUN_TOGETHER = regex.compile(r"(?<=\s\p{Ll}{2,30}|\w\))[.!?]+\p{Lu}\p{Ll}+[\s,]")
_BENGALI_OR_DOCTOR = regex.compile(r"(?r)(?:\p{Bengali}|\bडॉ)$")
_DEVANAGARI_OR_GURMUKHI = regex.compile(r"[\p{Devanagari}\p{Gurmukhi}]")


def _ends_spaced(stop: Stop, code: str, line_has_danda: bool = False) -> bool:
    """The rule for languages that put spaces between words."""
    before, after = stop.before, stop.after
    if _GOES_ON.match(after):
        return False
    is_quoted = stop.opening is not None
    if not stop.marks.isascii():
        return not (is_quoted and _LOWER_CASE_WORD.match(after))
    if not stop.is_spaced and not _RUN_TOGETHER.match(stop.line, stop.start):
        return False
    # In text that is all in lower case, a small letter says nothing.
    is_cased = _CAPITAL.search(before) or _CAPITAL.search(after)
    if _LOWER_CASE_WORD.match(after) and (is_quoted or (is_cased and before[-1:] != " ")):
        return False
    if stop.opening is not None:
        return not stop.closes_aside or bool(_CAPITAL.match(after))
    if stop.marks != ".":
        return not (stop.marks == "!" and before.endswith("Yahoo"))
    if _LIST_NUMBER.fullmatch(before) or (code != "en" and _INITIAL.search(before)):
        return False
    # Where sentences end with a danda, a dot marks an abbreviation.
    if _BENGALI_OR_DOCTOR.search(before):
        return False
    if line_has_danda and _DEVANAGARI_OR_GURMUKHI.match(before[-1:]):
        return False
    return not _is_abbreviation(before, after, code)


_NOT_WORDS = regex.compile(r"""[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"`]|(?<!\w)'|'(?!\w)""")


def _plain(text: str) -> str:
    # sentencex panics at a space outside ASCII, such as a no-break one, before an initial.
    return " ".join(_NOT_WORDS.sub("", sendable(text)).split())


def _is_abbreviation(before: str, after: str, code: str) -> bool:
    """Asks sentencex, which has each language's abbreviations, about the words around a dot.

    It never sees whole lines: outside ASCII its cost is quadratic, and it takes apostrophes for
    quotation marks.
    """
    if before[-1:].isspace() or _NOT_WORDS.match(before[-1:]):
        return False
    left = f"{_plain(before)}. "
    nearby = left + _plain(after)
    found = sentencex.get_sentence_boundaries(code, nearby)
    return not any(len(left) - 1 <= each["end_index"] <= len(left) for each in found)


_HAN_OR_KANA = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_ENDS_CLAUSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Pe}\p{Pf}%％]")
_LATIN_OR_DIGIT = regex.compile(r"[\p{Latin}\d]")
_EXTENSION = regex.compile(r"[a-zａ-ｚ]{2,4}(?!\p{Latin})")
_TITLE_BRACKETS = "《〈【[［〔"


def _ends_unspaced(stop: Stop) -> bool:
    """What Japanese and Chinese share."""
    before, after = stop.before, stop.after
    if _GOES_ON.match(after):
        return False
    if stop.opening is not None:
        # A title or an aside, with a stop of its own, stands within a sentence.
        is_title = stop.line[stop.opening] in _TITLE_BRACKETS
        return not (stop.closes_aside or is_title) or stop.marks == "。"
    if before.endswith(("Yahoo", "Ｙａｈｏｏ")) and stop.marks in "!！":
        return False
    if stop.marks.isascii() and before[-1:].isascii() and after[0].isascii():
        return _ends_spaced(stop, "en")
    if stop.marks.strip(".．"):
        return True
    # A dot may also be a decimal point, or belong to a list number, an initial or a file's name.
    if len(stop.marks) > 1 or _LIST_NUMBER.fullmatch(before):
        return False
    if _ENDS_CLAUSE.match(before[-1:]):
        return stop.is_spaced or not _EXTENSION.match(after)
    is_word = len(before) > 1 and all(map(_LATIN_OR_DIGIT.match, before[-2:]))
    return is_word and stop.marks == "．" and bool(_HAN_OR_KANA.match(after))


# Particles cannot open a sentence, but some words that can do start with the same kana.
_PARTICLE = regex.compile(
    r"""
    と(?! て[もつ] | っ[てさく] | ころ | にかく | りあえず | りわけ | もかく | もあれ | もに | ある
        | き(?:に|どき|には) | くに | な[るれり] | はいえ | は言え | すれば | んで | うとう | うぜん
        | (?:い|言)う(?:のも|わけ|訳|こと[では]) | (?:い|言)っても )
    | って | ッと | っと | を | の(?![んどちぞびり]) | が(?![んっ、，]) | など | なんて(?!こと|事)
    | みたいな
    """,
    regex.VERBOSE,
)
_PARTICLE_AFTER_QUOTATION = regex.compile(
    r"と(?!ころ[がで]|にかく|はいえ)|[のがにへ]|は(?!い[、。]|じめ)|も(?!う|ちろん|し|っと)"
    r"|や(?!はり|っ|がて)|で(?!も、|は、)|だ(?!が|から|けど)|から|より|まで|なら|じゃ|か[とらも、。]"
)
_KATAKANA_NAME = regex.compile(r"(?<=[\p{Katakana}ー])[.．]\p{Katakana}")


def _ends_japanese(stop: Stop) -> bool:
    if _PARTICLE.match(stop.after) or _KATAKANA_NAME.match(stop.line, stop.start):
        return False
    if stop.opening is not None:
        if _PARTICLE_AFTER_QUOTATION.match(stop.after):
            return False
        # The verb comes last, so a sentence goes on after a quotation that it holds.
        if stop.opening > stop.sentence_start and not stop.is_spaced:
            return stop.marks in "。．" and stop.after[0] not in "「『" and _ends_unspaced(stop)
    return _ends_unspaced(stop)


_CHINESE_PARTICLE = regex.compile(r"的(?![确確])|之[类類]|等(?![到了待])")
# `他说。` after a quotation says who spoke it; `他说：` brings in the next one.
_WHO_SPOKE = regex.compile(
    r"""[^。！？，：,:“「"]{0,40}?
    (?:[说說问問喊答叫称稱]|表示|指出|[强強][调調]|[补補]充|解[释釋]|介[绍紹]|回[忆憶]|坦言|感[叹嘆]
       |[说說问問喊答叫笑写寫叹嘆骂罵释釋充]道|告[诉訴]\w{1,12})[着著]?
    (?:[。.]|$|[，,]\s?[“「"])""",
    regex.VERBOSE,
)


def _ends_chinese(stop: Stop, line_has_full_stop: bool) -> bool:
    # Beside real full stops, a dot parts a foreign name or follows a number.
    if stop.marks in ".．" and line_has_full_stop and not stop.is_spaced:
        return False
    if stop.opening is not None:
        if _CHINESE_PARTICLE.match(stop.after):
            return False
        if stop.opening <= stop.sentence_start:
            return not _WHO_SPOKE.match(stop.after) and _ends_unspaced(stop)
        is_introduced = stop.line[stop.opening - 1] in "：:，, "
        if not is_introduced and not stop.is_spaced and stop.marks != "。":
            return False
    return _ends_unspaced(stop)
