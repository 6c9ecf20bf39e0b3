"""Rewrites RTF so that anydoc reports the marks that it otherwise ignores.

anydoc exposes only bold, italic and strike. Real bold and italic are not needed, so they are removed, and
the flags carry superscript and subscript instead. Hidden and deleted text becomes struck text.
"""

import re

from desktop_app.readers.inline_marks import decode_symbols, format_check_box, is_symbol_font

# The first alternative consumes an escaped backslash, so that the text "\\b" is not a control word.
_FORMAT_WORD = re.compile(rb"\\(?:\\|(super|sub|nosupersub|deleted|[biv])(?![a-z])(\d*) ?)")
_FORMAT_REPLACEMENTS = {
    b"super": rb"\b\i0 ",
    b"sub": rb"\i\b0 ",
    b"nosupersub": rb"\b0\i0 ",
}
_BINARY_WORD = re.compile(rb"\\(?<!\\\\)bin(\d{1,10}) ?")
_FONT = re.compile(rb"\\f(\d+)(?:\s*\\[a-z]+-?\d* ?|\s*\{[^{}]{0,80}\}){0,12}+\s*([A-Za-z][\w ]{0,30}+)[;{]")
_TEXT_TOKEN = re.compile(
    rb"\\u(-?\d+) ?(?:\\'[0-9a-fA-F]{2}|\?)?|\\'([0-9a-fA-F]{2})|\\[a-zA-Z]+-?\d* ?|\\.|([^\r\n])"
)
_FIELD_PREFIX = rb"\{\s*\\field(?:(?!\\field|\\fldrslt).){0,2000}?"
_CHECK_BOX_FIELD = re.compile(_FIELD_PREFIX + rb"\\fftype1(?!\d)([^{}]*)", re.DOTALL)
_SYMBOL_FIELD = re.compile(
    _FIELD_PREFIX + rb'SYMBOL (\d{1,5}) \\\\f "([^"]{1,40})"[^{}]*[}\s]*\{\\fldrslt(?:\s|\\[a-z]+\d*)*\}',
    re.DOTALL,
)


def rewrite_marks(data: bytes) -> bytes:
    """Return the RTF `data` with its symbols and check boxes as Unicode, and its format flags remapped."""
    data = _decode_symbol_fonts(_remove_binary_data(data))
    if b"\\fftype1" in data:  # much faster than the pattern, which scans every field
        data = _CHECK_BOX_FIELD.sub(_prepend_check_box, data)
    if b"SYMBOL " in data:
        data = _SYMBOL_FIELD.sub(_prepend_symbol, data)
    return _FORMAT_WORD.sub(_replace_format_word, data)


def _remove_binary_data(data: bytes) -> bytes:
    """Return `data` without its length-prefixed images, whose bytes may look like control words."""
    chunks, offset = [], 0
    while match := _BINARY_WORD.search(data, offset):
        chunks.append(data[offset : match.start()])
        offset = match.end() + int(match[1])
    return b" ".join([*chunks, data[offset:]])


def _encode_text(text: str) -> bytes:
    return b"{\\uc0%s}" % b"".join(b"\\u%d " % ord(character) for character in text)


def _replace_format_word(match: re.Match[bytes]) -> bytes:
    word, parameter = match.groups()
    if word in (b"v", b"deleted"):
        return b"\\strike%s " % parameter
    if word in (b"b", b"i"):
        return rb"\expnd0 "  # has no effect on text, and still terminates the preceding control word
    return _FORMAT_REPLACEMENTS[b"nosupersub" if parameter == b"0" else word] if word else match[0]


def _prepend_symbol(match: re.Match[bytes]) -> bytes:
    return _encode_text(decode_symbols(chr(int(match[1])), match[2].decode("latin-1"))) + match[0]


def _prepend_check_box(match: re.Match[bytes]) -> bytes:
    values = dict(re.findall(rb"\\ff(res|defres)(\d+)", match[0]))
    state = values.get(b"res", b"25")  # 25 selects the default
    is_checked = (values.get(b"defres") if state == b"25" else state) == b"1"
    return _encode_text(format_check_box(is_checked)) + match[0]


def _decode_symbol_fonts(data: bytes) -> bytes:
    start = data.find(rb"\fonttbl")
    end = re.compile(rb";\s*\}\s*\}|\\colortbl|\\stylesheet|\\pard|\Z").search(data, max(start, 0))
    assert end is not None
    names = {number: name.decode() for number, name in _FONT.findall(data, start, end.end())}
    fonts = {number: name for number, name in names.items() if is_symbol_font(name)}
    if start < 0 or not fonts:
        return data

    def decode_span(span: re.Match[bytes]) -> bytes:
        def decode_token(token: re.Match[bytes]) -> bytes:
            code_point, hex_code, literal = token.groups()
            if code_point:
                character = chr(int(code_point) % 0x10000)
            elif hex_code or literal:
                character = chr(int(hex_code, 16) if hex_code else literal[0])
            else:
                return token[0]
            return _encode_text(decode_symbols(character, fonts[span[1]]))

        # A span that ends with ";" is a style definition.
        return span[0] if span[0].endswith(b";") else _TEXT_TOKEN.sub(decode_token, span[0])

    # A font applies up to the next group boundary or font change.
    spans = re.compile(
        rb"\\f(?<!\\\\f)(%s)(?!\d)(?:[^\\{}]|\\(?!f\d|plain).)*+" % b"|".join(fonts), re.DOTALL
    )
    return data[: end.end()] + spans.sub(decode_span, data[end.end() :])
