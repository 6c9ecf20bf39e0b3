"""Plain-text forms of character formatting: superscripts, subscripts, symbol fonts and check boxes."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Literal

type Script = Literal["", "super", "sub", "math"]  # "math" is an equation that is already formatted
type Run = tuple[str, Script]

BULLET = "• "
_MAX_SCRIPT_LENGTH = 24  # a longer run is small print, not an exponent or a note reference
_SCRIPT_TABLES = {
    "super": str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"),
    "sub": str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_NUMERIC_SCRIPT = re.compile(r"[0-9+\-−–=(), ]+")
# Ordinal suffixes, and marks that cannot merge with a neighbor: "[3]", "*", "®".
_UNMARKED_SUPERSCRIPT = re.compile(r"(?i:st|nd|rd|th)|\W+|[\[(（〔【].*[\])）〕】]")

_SYMBOL_FONT = {
    **dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x41)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61)),
    **dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xC0)),
    **dict(zip(b"\"$')*-@\\^~\xf1\xf2", "∀∃∋)∗-≅∴⊥∼⟩∫", strict=True)),
}
_DINGBAT_FONTS = {
    "wingdings": (b"\xa8opqr\xfe\xfdx\xfc\xfbJL\xdf\xe0\xe7\xe8ln\xa1\xa4(*", "☐☐☐☐☐☑☒☒✓✗☺☹←→←→●■○◉☎✉"),
    "wingdings 2": (b"\xa3*0RQSTPO\x98\x99jklmnopqrs", "☐☐☐☑☒☒☒✓✗●○①②③④⑤⑥⑦⑧⑨⑩"),
    "webdings": (b"acr", "✓☐✗"),
}
_PRIVATE_USE_OFFSET = 0xF000  # Office stores a symbol font's code, or that code plus this offset


def format_script(text: str, script: Script) -> str:
    """Return `text` in a form that stays apart from its neighbors: "²" for digits, otherwise "^(a)"."""
    core = text.strip()
    if not script or not core:
        return text
    if script == "math":
        return text
    if len(core) > _MAX_SCRIPT_LENGTH:
        return f" {core} "
    if _NUMERIC_SCRIPT.fullmatch(core):
        return text.translate(_SCRIPT_TABLES[script])
    if _UNMARKED_SUPERSCRIPT.fullmatch(core):
        return text
    return text.replace(core, f"{'^' if script == 'super' else '_'}({core})")


def join_runs(runs: Iterable[Run]) -> str:
    """Return the text of a paragraph's `runs`. Adjacent runs with the same script are formatted together."""
    runs = list(runs)
    if not any(map(itemgetter(1), runs)):
        return "".join([text for text, _ in runs])
    groups = [
        ("".join([text for text, _ in group]), script)
        for script, group in groupby((run for run in runs if run[0]), lambda run: run[1])
    ]
    if len(groups) == 1:
        return groups[0][0]
    texts = [format_script(*group) for group in groups]
    for index in range(1, len(groups)):
        is_equation_edge = "math" in (groups[index - 1][1], groups[index][1])
        if is_equation_edge and texts[index - 1][-1].isdigit() and texts[index][0].isdigit():
            texts[index - 1] += " "
    return "".join(texts)


def format_check_box(is_checked: bool) -> str:
    return "☑ " if is_checked else "☐ "


def format_bullet(glyph: str, font: str | None) -> str:
    """Return the list marker for the bullet `glyph` in `font`. Only a check box keeps its own shape."""
    glyph = decode_symbols(glyph, font)
    return f"{glyph} " if glyph in ("☐", "□", "☑", "☒") else BULLET


def is_symbol_font(font: str | None) -> bool:
    return _get_symbol_table(font) is not None


def decode_symbols(text: str, font: str | None) -> str:
    """Return the Unicode characters that `text` displays in `font`: "m" in Symbol is "μ"."""
    table = _get_symbol_table(font)
    return text.translate(table) if table else text


@lru_cache(maxsize=256)
def _get_symbol_table(font: str | None) -> dict[int, str] | None:
    name = (font or "").partition(",")[0].strip("'\" ").lower()
    if name in ("symbol", "symbolmt", "symbol mt"):
        glyphs = {code: chr(code) for code in range(0x20, 0x7F)} | _SYMBOL_FONT
    elif name in _DINGBAT_FONTS:
        glyphs = {0x20: " "} | dict(zip(*_DINGBAT_FONTS[name], strict=True))
    else:
        return None
    return glyphs | {_PRIVATE_USE_OFFSET + code: glyphs.get(code, "•") for code in range(0x20, 0x100)}
