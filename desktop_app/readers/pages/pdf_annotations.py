"""Reads the annotations and form fields of a PDF page."""

import html
import re
from collections.abc import Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from desktop_app.readers.inline_marks import format_check_box
from desktop_app.readers.pages.pdfium_calls import read_string
from desktop_app.readers.pages.protocol import Rectangle


def iter_annotation_text(page: pdfium.PdfPage) -> Iterator[str]:
    form = page.formenv.raw if page.formenv else None
    for subtype, annotation in _iter_annotations(page):
        if subtype == raw.FPDF_ANNOT_WIDGET:
            yield _format_field(form, annotation)
        elif subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _get_value(annotation, b"Contents") or html.unescape(
                re.sub("<[^<>]*>", " ", _get_value(annotation, b"RC"))
            )


def iter_strikeout_boxes(page: pdfium.PdfPage) -> Iterator[Rectangle]:
    """Yield the (left, bottom, right, top) of each line that a StrikeOut annotation covers."""
    for subtype, annotation in _iter_annotations(page):
        if subtype != raw.FPDF_ANNOT_STRIKEOUT:
            continue
        quad, rect = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
        quad_count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
        for index in range(quad_count):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield min(xs), min(ys), max(xs), max(ys)
        if not quad_count and raw.FPDFAnnot_GetRect(annotation, rect):
            yield rect.left, rect.bottom, rect.right, rect.top


def _iter_annotations(page: pdfium.PdfPage) -> Iterator[tuple[int, object]]:
    """Yield the subtype and the handle of each annotation that is not hidden."""
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            yield raw.FPDFAnnot_GetSubtype(annotation), annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _format_field(form: object, annotation: object) -> str:
    value = read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation) or _get_value(annotation, b"V")
    name = (
        read_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
        or _get_value(annotation, b"T")
        or read_string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    )
    if form and raw.FPDFAnnot_GetFormFieldType(form, annotation) == raw.FPDF_FORMFIELD_CHECKBOX:
        option = read_string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
        label = name if option.lower() in ("", "yes", "on", "1", "true") else f"{name}: {option}"
        return format_check_box(raw.FPDFAnnot_IsChecked(form, annotation)) + label
    is_password = form and raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    if not value.strip() or value == "Off" or is_password:
        return ""
    return f"{name}: {value}" if name else value


def _get_value(annotation: object, key: bytes) -> str:
    return read_string(raw.FPDFAnnot_GetStringValue, annotation, key)
