"""Opens image files, for OCR and for the preview."""

import io

from PIL import Image, ImageOps

from desktop_app.errors import LeafmarkError
from desktop_app.messages import Message
from desktop_app.readers import limits
from desktop_app.readers.source import SourceFile

# An allowlist, because Pillow runs external programs for some other formats.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "AVIF")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1")
Image.MAX_IMAGE_PIXELS = None  # `_check_size` enforces the limit


def open_image(source: SourceFile) -> Image.Image:
    source.check_size(limits.MAX_FILE_BYTES)
    head = source.read_head(32)
    image: Image.Image
    if head[8:12] in _HEIF_BRANDS and b"avif" not in head:
        import pi_heif

        image = pi_heif.HeifImageFile(io.BytesIO(source.read_bytes()))
    else:
        source.file.seek(0)
        image = Image.open(source.file, formats=_FORMATS)
    _check_size(image)
    return image


def get_page_count(image: Image.Image) -> int:
    """Return the number of frames of a TIFF `image`, and 1 for any other format."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def load_frame(image: Image.Image, index: int, max_short_side: int) -> Image.Image:
    """Return frame `index` of `image` as upright RGB on white, limited to about `max_short_side` pixels."""
    image.seek(index)
    _check_size(image)
    image.draft("RGB", (max_short_side * 3 // 4,) * 2)  # a JPEG decodes much faster at a fraction of its size
    page = ImageOps.exif_transpose(image)
    if page.mode.startswith("I"):  # 16 bits, which `convert` would clip to white
        page = page.convert("I").point(lambda value: value / 256)
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    page = page.convert("L" if page.mode in ("1", "L", "I") else "RGB")
    # The vertical resolution of a fax is half its horizontal resolution.
    horizontal_dpi, vertical_dpi = image.info.get("dpi", (1, 1)) if image.format == "TIFF" else (1, 1)
    vertical_scale = (
        float(horizontal_dpi / vertical_dpi)
        if horizontal_dpi and vertical_dpi and 1.5 < horizontal_dpi / vertical_dpi < 2.5
        else 1.0
    )
    scale = min(1.0, max_short_side / min(page.size))
    size = max(1, round(page.width * scale)), max(1, round(page.height * scale * vertical_scale))
    return page.resize(size, Image.Resampling.BILINEAR).convert("RGB")


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > limits.MAX_PIXELS:
        raise LeafmarkError(Message("readers.pixel_limit", count=limits.MAX_PIXELS // 1_000_000))
