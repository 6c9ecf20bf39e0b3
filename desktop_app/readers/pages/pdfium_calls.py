"""Low-overhead bindings of the PDFium functions that run once for each character or page object.

They take handles and output buffers as integer addresses, so `map` can fill a numpy array with them.
"""

import ctypes
from collections.abc import Callable
from ctypes import c_float, c_int, c_void_p
from typing import Any

import pypdfium2.raw as raw


def get_address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def read_string(function: Callable[..., int], *arguments: object) -> str:
    """Return the UTF-16 string that the PDFium `function` writes to a buffer passed after `arguments`."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _bind_function(function: Any, result_type: Any, *argument_types: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result_type, *argument_types)(get_address(function))


get_character_box = _bind_function(raw.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
get_character_matrix = _bind_function(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
get_character_object = _bind_function(raw.FPDFText_GetTextObject, c_void_p, c_void_p, c_int)
get_font_size = _bind_function(raw.FPDFText_GetFontSize, ctypes.c_double, c_void_p, c_int)
get_font = _bind_function(raw.FPDFTextObj_GetFont, c_void_p, c_void_p)
get_font_name = _bind_function(raw.FPDFFont_GetBaseFontName, c_int, c_void_p, c_void_p, ctypes.c_size_t)
get_font_weight = _bind_function(raw.FPDFFont_GetWeight, c_int, c_void_p)
get_render_mode = _bind_function(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
_get_fill_color = _bind_function(raw.FPDFPageObj_GetFillColor, c_int, *[c_void_p] * 5)
get_page_object = _bind_function(raw.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
count_form_objects = _bind_function(raw.FPDFFormObj_CountObjects, c_int, c_void_p)
get_form_object = _bind_function(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, ctypes.c_ulong)
get_object_type = _bind_function(raw.FPDFPageObj_GetType, c_int, c_void_p)
get_object_bounds = _bind_function(raw.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)
get_object_matrix = _bind_function(raw.FPDFPageObj_GetMatrix, c_int, c_void_p, c_void_p)
get_draw_mode = _bind_function(raw.FPDFPath_GetDrawMode, c_int, c_void_p, c_void_p, c_void_p)
count_segments = _bind_function(raw.FPDFPath_CountSegments, c_int, c_void_p)
get_segment = _bind_function(raw.FPDFPath_GetPathSegment, c_void_p, c_void_p, c_int)
get_segment_type = _bind_function(raw.FPDFPathSegment_GetType, c_int, c_void_p)
get_segment_point = _bind_function(raw.FPDFPathSegment_GetPoint, c_int, c_void_p, c_void_p, c_void_p)


def read_fill_color(page_object: int) -> list[int]:
    """Return the RGBA fill color of `page_object`, or opaque black if it has none."""
    color = (ctypes.c_uint * 4)(0, 0, 0, 255)
    address = ctypes.addressof(color)
    _get_fill_color(page_object, address, address + 4, address + 8, address + 12)
    return color[:]


class FloatBuffer:
    """An output buffer of `count` floats, with the address of each."""

    def __init__(self, count: int) -> None:
        self.values = (c_float * count)()
        self.addresses = [ctypes.addressof(self.values) + 4 * index for index in range(count)]
