"""Image files, read by OCR. A TIFF may have several pages."""

from desktop_app.readers.pages import images
from desktop_app.readers.pages.scans import ScanReader
from desktop_app.readers.part_writer import PartWriter
from desktop_app.readers.source import SourceFile
from desktop_app.text.blocks import Part

_MAX_ICON_SIDE = 64  # pixels
_MAX_OCR_SIDE = 2000


def read_parts(source: SourceFile) -> list[Part]:
    writer = PartWriter()
    scans = ScanReader(source.context, writer)
    image = images.open_image(source)
    if max(image.size) > _MAX_ICON_SIDE and min(image.size) >= 8:
        page_count = images.get_page_count(image)
        for index in range(page_count):
            if not scans.request_ocr():
                break
            writer.page = index + 1 if page_count > 1 else None
            scans.read_image(images.load_frame(image, index, _MAX_OCR_SIDE))
    return [scans.build_part()]
