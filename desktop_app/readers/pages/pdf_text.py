"""Groups the characters of a PDF page into text fragments."""

import re
from collections.abc import Iterator

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from desktop_app.readers.pages import layout
from desktop_app.readers.pages.pdf_annotations import iter_strikeout_boxes
from desktop_app.readers.pages.pdf_characters import PageCharacters
from desktop_app.readers.pages.pdf_graphics import PageGraphics
from desktop_app.readers.pages.pdf_marks import InlineMarks
from desktop_app.readers.pages.pdf_words import HYPHENS, Words, split_words
from desktop_app.readers.pages.rules import merge_rules
from desktop_app.readers.source import SourceFile, make_damaged_error, make_password_error

_LETTER_SPACED = re.compile(
    r"(?:[\u3001-\u9fff\uff00-\uffef] ){3,}[\u3001-\u9fff\uff00-\uffef]|^第 [一-龥]{1,3} [章节条]"
)
_LETTER = re.compile(r"[^\W\d_]")
_MAX_IN_MEMORY_BYTES = 16 << 20
_MAX_CELL_WORDS = 16  # a longer fragment is never split into cells
_MIN_VISIBLE_HEIGHT = 1.0  # points


def open_pdf(source: SourceFile) -> pdfium.PdfDocument:
    try:
        # PDFium reads a file object through a Python callback for every small block, which is slow.
        document = pdfium.PdfDocument(
            source.read_bytes() if source.size <= _MAX_IN_MEMORY_BYTES else source.file
        )
    except pdfium.PdfiumError as error:
        raise (
            make_password_error()
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            else make_damaged_error()
        ) from error
    document.init_forms()
    return document


class PageText:
    """The visible text and the rules of a page. `fragments` are in drawing order."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self.characters, self.graphics = PageCharacters(page), PageGraphics(page)
        left, top, right, bottom = self.characters.convert_boxes(self.graphics.rules).T
        is_horizontal = right - left > bottom - top
        horizontal = np.array([(top + bottom) / 2, left, right]).T[is_horizontal]
        self.horizontal_rules = merge_rules(horizontal.tolist())
        self.vertical_rules = merge_rules(
            np.array([(left + right) / 2, top, bottom]).T[~is_horizontal].tolist()
        )
        self.fragments: list[layout.TextFragment] = []
        self._fragment_ends: dict[int, int] = {}  # by the index of the first character
        self._marks = InlineMarks(self.characters, self.graphics)
        if self.characters.text.strip():
            words = split_words(self.characters, self.vertical_rules)
            self._marks.convert_symbols(words)
            self._marks.convert_scripts(words)
            self._marks.remove_invisible_text()
            self._marks.remove_struck_text(words, self.horizontal_rules, list(iter_strikeout_boxes(page)))
            self.fragments = list(self._iter_fragments(words))

    def iter_characters(self, fragment: layout.TextFragment) -> Iterator[tuple[int, str]]:
        """Yield the index and the text of each character of `fragment`."""
        for index in range(fragment.key, self._fragment_ends[fragment.key]):
            yield index, self._get_text(index, index + 1)

    def _get_text(self, start: int, end: int) -> str:
        return self._marks.get_text(start, end).replace(HYPHENS[0], "-").replace(HYPHENS[1], "-")

    def _iter_fragments(self, words: Words) -> Iterator[layout.TextFragment]:
        characters, first_words = self.characters, words.first_words
        end_words = np.append(first_words[1:], len(words.starts))
        edges = words.boxes[:, ::2].ravel().tolist()
        columns = (
            first_words,
            end_words,
            words.starts[first_words],
            words.ends[end_words - 1],
            words.starts[words.main_words],
            words.fragment_boxes,
        )
        for first, last, start, end, main, box in zip(*(column.tolist() for column in columns), strict=True):
            text, size, is_bold, is_italic = " ".join(self._get_text(start, end).split()), 0.0, False, False
            if _LETTER.search(text):
                main_object = characters.get_object(main)
                if characters.is_white(main_object) and self._marks.remove_white_text(start, end, box):
                    text = " ".join(self._get_text(start, end).split())
                if main_object not in self.graphics.invisible_objects:  # an OCR layer has no real font
                    size = characters.get_font_size(main)
                    is_italic = characters.get_font(main_object).is_italic
                    is_bold = characters.is_bold(main_object) and all(
                        characters.is_bold(characters.get_object(index)) for index in (start, end - 1)
                    )
                if box[3] - box[1] < _MIN_VISIBLE_HEIGHT and 0 < size < _MIN_VISIBLE_HEIGHT:
                    continue
                if not text.isascii():
                    text = _LETTER_SPACED.sub(lambda run: run[0].replace(" ", ""), text)
            if text.strip("_"):  # underscores alone are a rule or a blank
                self._fragment_ends[start] = end
                has_edges = 1 < last - first <= _MAX_CELL_WORDS and text.count(" ") + 1 == last - first
                word_edges = tuple(edges[2 * first : 2 * last]) if has_edges else ()
                yield layout.TextFragment(
                    text, box[0], box[1], box[2], box[3], start, size, is_bold, is_italic, word_edges
                )
