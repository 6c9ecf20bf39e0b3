from contextlib import closing
from pathlib import Path

from desktop_app.readers.pages.renderer import PageRenderer


def test_heic_file_is_rendered():
    with closing(PageRenderer()) as renderer:
        page = renderer.render_page(str(Path(__file__).with_name("deposit.heic")), None, width=300)
    assert page.width == 300
    assert min(page.pixels) < 64 and max(page.pixels) > 192  # dark text on a light background
