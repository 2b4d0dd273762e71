"""Label formats: each turns a mask file into 0 (background), 1 (text) and 255 (ignore)."""

from collections.abc import Callable, Mapping
from functools import partial

import cv2
import numpy as np

from ..errors import InputError
from ..files import PathLike
from .masks import BACKGROUND, IGNORE, TEXT, MaskFile, read_mask_file, values_in

NOISE = 31  # how far compression moves a flat black or white

TEXTSEG_CLASSES = {0: BACKGROUND, 100: TEXT, 200: BACKGROUND, 255: IGNORE}  # 200: shadows and outlines


def _by_class_number(classes: Mapping[int, int], mask: MaskFile) -> np.ndarray:
    codes = mask.codes(set(classes))
    if unknown := values_in(codes) - set(classes):
        raise InputError(f"has the value {min(unknown)}, where only {', '.join(map(str, classes))} belong")
    return cv2.LUT(codes, np.array([classes.get(code, BACKGROUND) for code in range(256)], np.uint8))


def _above_127(mask: MaskFile) -> np.ndarray:
    return mask.brightest > 127


def _white_on_black(mask: MaskFile) -> np.ndarray:
    _require_two_tones(mask, mask.brightest, ground=0)
    return _above_127(mask)


def _black_on_white(mask: MaskFile) -> np.ndarray:
    _require_two_tones(mask, mask.darkest, ground=255)
    return mask.darkest <= 127


def _require_two_tones(mask: MaskFile, grey: np.ndarray, ground: int) -> None:
    """Soft edges and compression noise pass. A third class does not: a threshold would hide it."""
    if mask.alpha is not None and mask.alpha.any():
        raise InputError("is partly transparent, where opaque black and white belong")
    values = values_in(grey)
    if values <= {0, 255} or mask.lossy:
        return
    if values <= {0, 1, 255} or 0 < max(abs(value - ground) for value in values) < 128:
        stray = max(values - {0, 255}, key=lambda value: abs(value - ground))
        raise InputError(f"has the value {stray}, where only black, white and soft edges belong")
    patch = np.ones((5, 5), np.uint8)
    flat = (cv2.erode(grey, patch) == cv2.dilate(grey, patch)) & (grey > NOISE) & (grey < 255 - NOISE)
    if flat.any():
        raise InputError(f"has areas of the value {grey[flat][0]}, where only black and white belong")


def _colour_on(ground: int, mask: MaskFile) -> np.ndarray:
    """Any other colour is text. Where one colour fades into the ground, the edge is halfway."""
    distance = mask.brightest if ground == 0 else ~mask.darkest
    if mask.lossy or (not mask.is_grey and _is_one_hue(mask.colours[distance > 0] ^ np.uint8(ground))):
        return distance > max(int(distance.max()) // 2, NOISE if mask.lossy else 0)
    return distance > 0


def _is_one_hue(colours: np.ndarray) -> bool:
    strength = colours.max(axis=1, keepdims=True)
    purest = colours[strength.argmax()]
    return bool(abs(strength * (purest / purest.max()).astype(np.float32) - colours).max() <= 2)


def _by_alpha(mask: MaskFile, opaque_is_text: bool) -> np.ndarray:
    if mask.alpha is None:
        if np.ptp(mask.brightest) > 0:
            raise InputError("has nothing transparent, where the alpha channel should hold the text")
        return np.zeros(mask.brightest.shape, bool)
    opaque = mask.alpha > mask.alpha.max() // 2
    return opaque if opaque_is_text else ~opaque


LABEL_FORMATS: dict[str, Callable[[MaskFile], np.ndarray]] = {
    "white-on-black": _white_on_black,
    "black-on-white": _black_on_white,
    "colour-on-black": partial(_colour_on, 0),
    "colour-on-white": partial(_colour_on, 255),
    "opaque": partial(_by_alpha, opaque_is_text=True),
    "transparent": partial(_by_alpha, opaque_is_text=False),
    "above-127": _above_127,
    "not-white": lambda mask: mask.darkest < 255,
    "0/255": partial(_by_class_number, {0: BACKGROUND, 255: TEXT}),
    "0/1": partial(_by_class_number, {0: BACKGROUND, 1: TEXT}),
    "1/0": partial(_by_class_number, {1: BACKGROUND, 0: TEXT}),
    "0/1/255": partial(_by_class_number, {0: BACKGROUND, 1: TEXT, 255: IGNORE}),
    "textseg": partial(_by_class_number, TEXTSEG_CLASSES),
}


def check_format_name(label_format: str) -> None:
    if label_format not in LABEL_FORMATS:
        raise InputError(f"Unknown label format {label_format!r}. Choose from {', '.join(LABEL_FORMATS)}.")


def to_labels(mask: MaskFile, label_format: str, name: PathLike) -> np.ndarray:
    """(height, width) uint8 of ``BACKGROUND``, ``TEXT`` and ``IGNORE``. ``name`` is for messages."""
    check_format_name(label_format)
    try:
        return LABEL_FORMATS[label_format](mask).astype(np.uint8, copy=False)
    except InputError as error:
        raise InputError(
            f"{name} {error} (label format {label_format!r}). Mend the file, or name another label format."
        ) from error


def read_mask(path: PathLike, label_format: str) -> np.ndarray:
    return to_labels(read_mask_file(path), label_format, path)
