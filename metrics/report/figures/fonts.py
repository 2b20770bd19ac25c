"""The figures' lettering: two fonts that come with Hantei, so that every machine draws alike.

Noto Sans CJK has PostScript outlines. matplotlib can put those in a PDF only as Type 3, which
publishers refuse, or mislabelled as TrueType, and slowly. So the glyphs that a report uses are
made into a small TrueType font.
"""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path as Outline
from noto_cjk_sans_jp_regular import FONT_PATH

from metrics.human.wording import one_line

# For the Latin letters, Greek, Arabic and so on that Noto Sans CJK lacks.
FALLBACK = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_EM = 1000
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


class Fonts:
    def __init__(self) -> None:
        self._main, self._fallback = FT2Font(str(FONT_PATH)), FT2Font(str(FALLBACK))
        for font in (self._main, self._fallback):
            font.set_size(_EM, 72)
        self._advance = functools.cache(_advance)

    def needs_fallback(self, text: str) -> bool:
        return not _covers(self._main, text) and _covers(self._fallback, text)

    def drawable(self, text: str) -> str:
        """The text on one line, with a box for each character that cannot be drawn."""
        text = one_line(text)
        if self.needs_fallback(text):
            return text
        return "".join(each if _covers(self._main, each) else "□" for each in text)

    def width(self, text: str, size: float) -> float:
        font = self._fallback if self.needs_fallback(text) else self._main
        return sum(self._advance(font, ord(each)) for each in text) * size / _EM

    def fit(self, text: str, size: float, room: float) -> str:
        """Drawable, and cut in the middle if need be: long names tend to differ at the end."""
        text = shown = self.drawable(text)
        keep = min(len(text) // 2, int(room))
        while self.width(shown, size) > room and keep > 1:
            keep -= 1
            shown = f"{text[:keep]}…{text[-keep:]}"
        return shown

    def write_truetype(self, texts: Iterable[str], language: str, path: Path) -> None:
        characters = sorted({ord(each) for text in texts for each in text})
        local = _local_forms(language)
        indices: dict[str, Any] = {".notdef": 0}
        for code in characters:
            index = self._main.get_char_index(code)
            indices[f"u{code:04X}"] = local.get(index, index)
        glyphs, advances = {}, {}
        for name, index in indices.items():
            loaded = self._main.load_glyph(index, LoadFlags.NO_HINTING)
            advances[name] = round(loaded.linearHoriAdvance / 65536)
            glyphs[name] = _quadratic(Outline(*self._main.get_path()))
        builder = FontBuilder(_EM, isTTF=True)
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({code: f"u{code:04X}" for code in characters})
        builder.setupGlyf(glyphs)
        builder.setupHorizontalMetrics({n: (advances[n], glyphs[n].xMin) for n in glyphs})
        builder.setupHorizontalHeader(ascent=880, descent=-120)
        name = "NotoSansCJK"
        builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
        builder.setupOS2(sTypoAscender=880, sTypoDescender=-120, fsType=0)
        builder.setupPost()
        # 1970, counted from 1904.
        builder.updateHead(created=2082844800, modified=2082844800)
        builder.save(path)


def _covers(font: FT2Font, text: str) -> bool:
    return all(font.get_char_index(ord(each)) for each in text)


def _advance(font: FT2Font, code: int) -> float:
    glyph = font.load_glyph(font.get_char_index(code), LoadFlags.NO_HINTING)
    return glyph.linearHoriAdvance / 65536


def _quadratic(outline: Outline) -> Any:
    glyph = TTGlyphPen(None)
    pen = Cu2QuPen(glyph, max_err=1, reverse_direction=True)
    for coordinates, code in outline.iter_segments(simplify=False):
        points = list(zip(coordinates[::2].tolist(), coordinates[1::2].tolist(), strict=True))
        if code == Outline.MOVETO:
            pen.moveTo(*points)
        elif code == Outline.LINETO:
            pen.lineTo(*points)
        elif code == Outline.CLOSEPOLY:
            pen.closePath()
        else:
            pen.curveTo(*points)
    return glyph.glyph()


def _local_forms(language: str) -> dict[int, int]:
    """The font's Chinese shapes for the characters that Japanese draws otherwise, by glyph."""
    primary, *subtags = language.lower().split("-")
    if primary != "zh":
        return {}
    tag = "ZHT " if _TRADITIONAL & set(subtags) else "ZHS "
    with TTFont(str(FONT_PATH), lazy=True) as font:
        # Numbers for names, which spares reading the 65,535 real ones.
        font.setGlyphOrder([str(index) for index in range(font["maxp"].numGlyphs)])
        table = font["GSUB"].table
        script = next(each for each in table.ScriptList.ScriptRecord if each.ScriptTag == "hani")
        system = next(each for each in script.Script.LangSysRecord if each.LangSysTag == tag)
        features = [table.FeatureList.FeatureRecord[i] for i in system.LangSys.FeatureIndex]
        return {
            int(japanese): int(chinese)
            for feature in features
            if feature.FeatureTag == "locl"
            for lookup in feature.Feature.LookupListIndex
            for part in table.LookupList.Lookup[lookup].SubTable
            for japanese, chinese in getattr(part, "ExtSubTable", part).mapping.items()
        }
