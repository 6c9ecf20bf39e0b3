"""Tests of PDF text extraction, OCR and page rendering."""

import numpy as np
import pytest
from PIL import Image

from desktop_app import LeafmarkError
from desktop_app.readers import limits
from desktop_app.readers.pages.renderer import PageRenderer, is_renderable
from desktop_app.text.passages import split_passages
from tests.readers import file_builders

LEFT = [f"the left column runs on through line {word}" for word in ("one", "two", "three", "four")]
RIGHT = [line.replace("left", "right") for line in LEFT]
LINES = ["The deposit is returned", "within fifteen days of leaving"]


@pytest.fixture(scope="module")
def renderer():
    renderer = PageRenderer(120)
    yield renderer
    renderer.close()


def test_pdf_keeps_page_numbers_hyphens_and_chinese(passages):
    pages = [[(50, 700, "a full reim-"), (50, 687, "bursement")], [], [(50, 700, "押金于退租后退还")]]
    result = [(page.page, page.shown) for page in passages("a.pdf", file_builders.build_pdf(pages))]
    assert result == [(1, "a full reim-\nbursement"), (3, "押金于退租后退还")]


@pytest.mark.parametrize("order", ["across", "right first", "left first"])
def test_column_order_is_independent_of_draw_order(text, order):
    left = [(50, 700 - 14 * n, line) for n, line in enumerate(LEFT)]
    right = [(320, 700 - 14 * n, line) for n, line in enumerate(RIGHT)]
    interleaved = [line for pair in zip(left, right, strict=True) for line in pair]
    draw_order = {"across": interleaved, "right first": right + left, "left first": left + right}[order]
    title = "A title that is long enough to stand above both of the columns"
    result = text("a.pdf", file_builders.build_pdf([[(150, 740, title), *draw_order]]))
    assert [line for line in result.splitlines() if line] == [title, *LEFT, *RIGHT]


def test_table_drawn_by_columns_is_read_by_rows(text):
    cells = [(50 + 150 * c, 700 - 14 * r, f"{'abc'[c]}{r}") for c in range(3) for r in range(12)]
    assert text("a.pdf", file_builders.build_pdf([cells])).splitlines()[:2] == ["a0\tb0\tc0", "a1\tb1\tc1"]


def test_overprinted_bold_text_is_not_duplicated(text):
    assert (
        text("a.pdf", file_builders.build_pdf([[(50, 700, "重要提示"), (50.3, 700, "重要提示")]])).strip()
        == "重要提示"
    )


def test_annotations_and_form_values_are_extracted(text):
    notes = (
        "/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(check this)>><</Subtype/Widget/FT/Tx/T(Name)/V(Li)>>]"
    )
    assert (
        text("a.pdf", file_builders.build_pdf([[(50, 700, "form")]], notes))
        == "form\n\ncheck this\n\nName: Li\n\n"
    )


def test_page_limit_raises_error(parts, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(LeafmarkError, match="2 pages"):
        parts("a.pdf", file_builders.build_pdf([[]] * 3))


def test_scanned_page_with_text_page_number_needs_ocr(parts):
    content = file_builders.build_pdf(
        [[(50, 700, "typed")], [], [file_builders.build_text_image(LINES, (850, 1100)), (300, 30, "Page 3")]]
    )
    (before,), (after,) = parts("a.pdf", content), parts("a.pdf", content, ocr=True)
    assert (
        before.needs_ocr
        and not after.needs_ocr
        and not parts("b.pdf", file_builders.build_pdf([[]]))[0].needs_ocr
    )
    assert [(passage.page, passage.shown) for passage in split_passages(after)] == [
        (1, "typed"),
        (3, "Page 3\n\n" + "\n".join(LINES)),
    ]
    assert [(box.page, after.text[box.start : box.end]) for box in after.boxes] == [
        (3, line) for line in LINES
    ]


@pytest.mark.parametrize("angle", [3, 90, 180, 270])
def test_ocr_reads_rotated_image(text, angle):
    rotated = file_builders.build_text_image(LINES, (620, 220)).rotate(
        angle, Image.Resampling.BICUBIC, True, fillcolor="white"
    )
    assert text("a.png", file_builders.encode_image(rotated), ocr=True).split() == " ".join(LINES).split()


def test_mark_rectangles_follow_exif_rotation(parts, documents_directory, renderer):
    exif = Image.Exif()
    exif[0x112] = 6
    (part,) = parts(
        "a.JPG",
        file_builders.encode_image(
            file_builders.build_text_image(LINES).rotate(90, expand=True), "JPEG", exif=exif
        ),
        True,
    )
    start = part.text.index("returned")
    page = renderer.render_page(
        str(documents_directory / "a.JPG"), None, split_passages(part), part.boxes, [(start, start + 8)], 450
    )
    assert (page.width, page.height, len(page.pixels)) == (450, 150, 450 * 150 * 3)
    assert page.marks == [[pytest.approx((0.33, 0.18, 0.48, 0.31), abs=0.04)]]


def test_ocr_reads_pages_of_attached_tiff(parts):
    first, second = (file_builders.build_text_image([line], (620, 140)).convert("1") for line in LINES)
    fax = file_builders.encode_image(first, "TIFF", save_all=True, append_images=[second])
    content = file_builders.build_mail("Fax", "see", [("fax.tif", fax)]).as_bytes()
    assert parts("a.eml", content)[1].needs_ocr
    assert [(part.page, part.shown) for part in split_passages(parts("a.eml", content, ocr=True)[1])] == list(
        enumerate(LINES, 1)
    )


def test_ocr_reads_dark_text_on_transparent_image(text):
    image = Image.new("RGBA", (620, 140))
    image.putalpha(
        file_builders.build_text_image(LINES[:1], image.size).convert("L").point(lambda value: 255 - value)
    )
    assert text("a.png", file_builders.encode_image(image), ocr=True).strip() == LINES[0]


def test_ocr_reads_tall_screenshot_without_duplicates(text):
    lines = [f"Message {n}" for n in range(100, 124)]
    assert text(
        "a.png", file_builders.encode_image(file_builders.build_text_image(lines, (330, 1800))), ocr=True
    ).split()[1::2] == [line[-3:] for line in lines]


def test_photograph_has_no_text(parts):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (6, 8, 3), np.uint8))
    (part,) = parts(
        "a.jpg",
        file_builders.encode_image(noise.resize((2000, 1500), Image.Resampling.BICUBIC), "JPEG"),
        ocr=True,
    )
    assert (part.text, part.needs_ocr, part.problem) == ("", False, None)


@pytest.mark.parametrize("entries", ["", "/Rotate 90", "/Rotate 180", "/Rotate 270/CropBox[40 300 400 750]"])
def test_mark_rectangle_covers_marked_text(passages, documents_directory, renderer, entries):
    result = passages(
        "a.pdf",
        file_builders.build_pdf([[(50, 700, "rent")], [(50, 700, "rent"), (200, 400, "rent")]], entries),
    )
    start = result[-1].start + result[-1].text.rindex("rent")
    page = renderer.render_page(
        str(documents_directory / "a.pdf"), 2, result, [], [(0, 4), (start, start + 4)], 900
    )
    first = renderer.render_page(str(documents_directory / "a.pdf"), 1, result, [], [], 900)
    other_page_rectangles, [(left, top, right, bottom)] = page.marks
    # The second "rent" is all that the two pages differ by.
    changed = np.frombuffer(page.pixels, np.uint8) != np.frombuffer(first.pixels, np.uint8)
    y_indexes, x_indexes, _ = changed.reshape(page.height, page.width, 3).nonzero()
    changed_box = (
        x_indexes.min() / page.width,
        y_indexes.min() / page.height,
        x_indexes.max() / page.width,
        y_indexes.max() / page.height,
    )
    assert (page.page_count, other_page_rectangles) == (2, []) and (
        left,
        top,
        right,
        bottom,
    ) == pytest.approx(changed_box, abs=0.012)


def test_renderer_recovers_from_damaged_file_and_timeout(write_document, renderer):
    with pytest.raises(LeafmarkError, match="Damaged"):
        renderer.render_page(str(write_document("bad.pdf", "%PDF-1.4")), 1)
    good = str(write_document("good.pdf", file_builders.build_pdf([[]])))
    with pytest.raises(LeafmarkError, match="could not be drawn"):
        PageRenderer(timeout_seconds=0).render_page(good, 1)
    assert renderer.render_page(good, 1, width=100).width == 100
    assert is_renderable("pdf") and is_renderable("png") and not is_renderable("docx")


def test_pdf_table_rows_have_headers(rows):
    table = [("Item", "Price"), ("Tea", "5"), ("Rice", "6"), ("Salt", "1,200")]
    cells = [(50 + 150 * c, 700 - 14 * r, cell) for r, row in enumerate(table) for c, cell in enumerate(row)]
    assert rows("a.pdf", file_builders.build_pdf([cells])) == [
        f"Item: {item}; Price: {price}" for item, price in table[1:]
    ]


def test_ocr_reads_small_text_in_large_image(text):
    screen = file_builders.build_text_image(
        ["Error 8007 in setup"], (3840, 2160), file_builders.ImageFont.load_default(22)
    )
    assert text("a.png", file_builders.encode_image(screen), ocr=True).strip() == "Error 8007 in setup"
