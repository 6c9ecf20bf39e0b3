"""Recognizes text in an image with RapidOCR, using the models in its wheel."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image
from rapidocr.ch_ppocr_rec import TextRecInput
from rapidocr.utils.process_img import get_rotate_crop_image

from desktop_app.readers.pages import layout
from desktop_app.readers.part_writer import make_single_line

_ImageArray = NDArray[Any]
_MODEL_FILES = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_PRECHECK_PIXELS = 640 * 480  # enough to detect that a photograph has no text
_DETECTION_PIXELS = 1100 * 1500
_MIN_SCORE = 0.6
_CONFIDENT_SCORE = 0.85


class OcrLine(NamedTuple):
    fragment: layout.TextFragment  # in coordinates of the deskewed page
    box: tuple[float, float, float, float]  # in fractions of the original image


@functools.cache
def _load_models() -> Any:
    """Return the detection, orientation and recognition models."""
    model_directory = Path(rapidocr.__file__).parent / "models"
    # RapidOCR downloads a model unless it is given the path. One thread has no pool that could spin.
    settings: dict[str, Any] = {
        f"{task}.model_path": str(model_directory / name) for task, name in _MODEL_FILES.items()
    }
    settings |= {
        "Global.log_level": "critical",
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        "Det.limit_side_len": 32,  # `_detect_quads` sets the size
        # ImageNet normalization detects small print on an empty page; RapidOCR's default does not.
        "Det.mean": [0.485, 0.456, 0.406],
        "Det.std": [0.229, 0.224, 0.225],
        "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
    }
    engine = rapidocr.RapidOCR(params=settings)
    return engine._load_det_model(), engine._load_cls_model(), engine._load_rec_model()


def recognize_lines(image: Image.Image, on_progress: Callable[[], None]) -> list[OcrLine]:
    """Return the text lines of `image` in reading order, for any page orientation."""
    image = image.convert("RGB")
    area = _find_content_box(image)
    quads = [quad + np.array(area[:2], np.float32) for quad in _find_lines(image.crop(area), on_progress)]
    if not quads:
        return []
    pixels = _convert_to_bgr(image)
    crops = [get_rotate_crop_image(pixels, quad) for quad in quads]  # rotates tall crops by 90 degrees
    sizes = np.array([np.ptp(quad, axis=0) for quad in quads])
    tall = sizes[:, 1] > 1.5 * sizes[:, 0]
    is_sideways = sizes[tall, 1].sum() > sizes[~tall, 0].sum()
    is_inverted = _is_inverted(
        [crop for crop, is_tall in zip(crops, tall, strict=True) if is_tall == is_sideways]
    )
    recognized = []
    for index, (quad, crop) in enumerate(zip(quads, crops, strict=True)):
        on_progress()
        text, score = _recognize_line(crop, is_inverted)
        if score < _CONFIDENT_SCORE and len(text) > 1:
            text, score = max(
                (text, score), _recognize_line(crop, not is_inverted), key=lambda result: result[1]
            )
        if text and score >= (_MIN_SCORE if len(text) > 2 else _CONFIDENT_SCORE):
            recognized.append((text, quad, index))
    rotation = _compute_deskew_matrix([quad for _, quad, _ in recognized], is_sideways, is_inverted)
    fragments = [
        layout.TextFragment(text, *_compute_bounds(quad @ rotation, inset=0.12), index)
        for text, quad, index in recognized
    ]
    ordered = layout.sort_in_reading_order(layout.sort_by_line(fragments))
    return [OcrLine(fragment, _compute_bounds(quads[fragment.key] / image.size)) for fragment in ordered]


def _find_content_box(image: Image.Image) -> tuple[int, int, int, int]:
    """Return the box of `image` without blank margins. Cropping raises the detection resolution."""
    gray = image.convert("L")
    background = gray.crop((0, 0, 1, 1)).tobytes()[0]
    left, top, right, bottom = gray.point(lambda level: abs(level - background) > 24).getbbox() or (
        0,
        0,
        1,
        1,
    )
    return max(0, left - 40), max(0, top - 40), min(image.width, right + 40), min(image.height, bottom + 40)


def _find_lines(image: Image.Image, on_progress: Callable[[], None]) -> Iterator[_ImageArray]:
    """Yield the corners of each text line. A tall `image` is split into strips to limit downscaling."""
    width, height = image.size
    step = height if height < 3 * width else max(2 * width, 1000)
    overlap = step // 10
    for top in range(0, height, step):
        on_progress()
        start = max(0, top - overlap)
        strip = image.crop((0, start, width, min(height, top + step + overlap)))
        if strip.width * strip.height > 2 * _PRECHECK_PIXELS and _is_textless_photograph(strip):
            continue
        for quad in _detect_quads(strip, _DETECTION_PIXELS):
            quad[:, 1] += start
            if top <= quad[:, 1].mean() < top + step:
                yield quad


def _is_textless_photograph(image: Image.Image) -> bool:
    """Return whether a low-resolution pass finds no text in `image`.

    That pass can miss small print, so an image of mostly one gray level (a page or screen) returns False.
    """
    histogram = np.array(image.resize((64, 64), Image.Resampling.NEAREST).convert("L").histogram())
    if np.convolve(histogram, np.ones(16)).max() > 0.5 * histogram.sum():
        return False
    quads = _detect_quads(image, _PRECHECK_PIXELS)
    if not quads or len(quads) > 5:
        return not quads
    pixels = _convert_to_bgr(image)
    results = (
        _recognize_line(get_rotate_crop_image(pixels, quad), is_inverted)
        for quad in quads
        for is_inverted in (False, True)
    )
    return not any(len(text) > 1 and score >= _MIN_SCORE for text, score in results)


def _detect_quads(image: Image.Image, max_pixels: int) -> list[_ImageArray]:
    area = image.width * image.height
    scale = min((max_pixels / area) ** 0.5, max(1.0, min(2.0, (_PRECHECK_PIXELS / area) ** 0.5)))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    # The model misses text that touches the edges, as in a picture of one line.
    margin = 32 if min(size) < 200 else 0
    padded = np.pad(
        _convert_to_bgr(image.resize(size, Image.Resampling.BILINEAR)),
        ((margin,) * 2,) * 2 + ((0, 0),),
        "edge",
    )
    boxes = _load_models()[0](padded).boxes
    quads = [
        ((quad - margin) / scale).clip(0, image.size).astype(np.float32)
        for quad in (() if boxes is None else boxes)
    ]
    return [quad for quad in quads if np.ptp(quad, axis=0).min() >= 4]


def _convert_to_bgr(image: Image.Image) -> _ImageArray:
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


def _is_inverted(crops: list[_ImageArray]) -> bool:
    """Return whether the text is upside down, by majority of the longest `crops`: one is unreliable."""
    longest = sorted(crops, key=lambda crop: crop.shape[0] / crop.shape[1])[:9]
    votes = _load_models()[1]([crop[:, : 6 * crop.shape[0]] for crop in longest]).cls_res
    return 2 * sum(label == "180" and score > 0.8 for label, score in votes) > len(votes)


def _recognize_line(crop: _ImageArray, is_inverted: bool) -> tuple[str, float]:
    # At 85% of its width, a line loses fewer spaces between words and is recognized faster.
    crop = np.asarray(Image.fromarray(crop).resize((max(1, round(crop.shape[1] * 0.85)), crop.shape[0])))
    result = _load_models()[2](
        TextRecInput(img=[np.ascontiguousarray(crop[::-1, ::-1]) if is_inverted else crop])
    )
    return make_single_line(result.txts[0]), float(result.scores[0])


def _compute_deskew_matrix(quads: list[_ImageArray], is_sideways: bool, is_inverted: bool) -> _ImageArray:
    """Return the rotation matrix that makes the lines in `quads` horizontal and upright."""
    edges = [quad[3] - quad[0] if is_sideways else quad[1] - quad[0] for quad in quads]
    longest = sorted(edges, key=np.linalg.norm)[len(edges) // 2 :]
    angle = np.median([np.arctan2(y, x) for x, y in longest] or [0]) + np.pi * is_inverted
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _compute_bounds(quad: _ImageArray, inset: float = 0.0) -> tuple[float, float, float, float]:
    """Return the bounding box of `quad`, less the detector's padding of `inset` line heights."""
    (left, top), (right, bottom) = quad.min(axis=0).tolist(), quad.max(axis=0).tolist()
    margin = inset * min(bottom - top, right - left)
    return left + margin, top + margin, right - margin, bottom - margin
