"""Model-labelled strokes for pictures that have only polygons.

Each word is predicted at the size that suits the model. Where its two colours part cleanly and agree with
the prediction, they draw the strokes, which mends letters that the model left hollow or missed. They also
draw a word that it missed altogether, since those have the most to teach.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from eaformer.images.morphology import dilate
from eaformer.images.resizing import rescaled, resized
from eaformer.labels.masks import BACKGROUND, IGNORE, TEXT
from eaformer.labels.regions import Region, fill_regions
from eaformer.prediction.predictor import Predictor

_LINE_HEIGHTS = (26, 56)  # pixels at which each word is shown to the model
_PLAUSIBLE_COVERAGE = (0.1, 0.75)
_CLEAN_SPLIT = 0.72  # share of the colour variance that lies between ink and ground


def _word_logits(predictor: Predictor, crop: np.ndarray, line_height: float) -> np.ndarray:
    passes = []
    for height in _LINE_HEIGHTS:
        scale = min(height / line_height, 2.5)
        passes.append(resized(predictor(rescaled(crop, scale)).logits, crop.shape))
    return np.mean(passes, axis=0)


def _is_plausible(strokes: np.ndarray, inside: np.ndarray) -> bool:
    return _PLAUSIBLE_COVERAGE[0] < (strokes & inside).sum() / max(inside.sum(), 1) < _PLAUSIBLE_COVERAGE[1]


def _unlike_the_rim(crop: np.ndarray, near: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The pixels inside a polygon whose colour is far from that just outside it."""
    if not (inside.any() and (near & ~inside).any()):
        return np.zeros_like(inside)
    distance = np.abs(crop - np.median(crop[near & ~inside], axis=0)).mean(axis=2).astype(np.uint8)
    return inside & (distance > cv2.threshold(distance[inside], 0, 1, cv2.THRESH_OTSU)[0])


def _colour_strokes(
    crop: np.ndarray, near: np.ndarray, inside: np.ndarray, seeds: np.ndarray
) -> np.ndarray | None:
    """The pixels nearer to the colour of ``seeds`` than to that of the ground, if the two part cleanly."""
    colours = crop.astype(np.float32)
    if not (inside & ~seeds).any():
        return None
    ink, ground = np.median(colours[seeds], axis=0), np.median(colours[inside & ~seeds], axis=0)
    inkiness = (colours - ground) @ (ink - ground) / max(float(np.square(ink - ground).sum()), 1)
    inked = inkiness > 0.5
    # Shapes that run far out of the polygon are frames, edges or neighbours.
    count, shapes = cv2.connectedComponents(inked.view(np.uint8))
    held = np.bincount(shapes[inside], minlength=count) > 0.7 * np.bincount(shapes.ravel(), minlength=count)
    strokes = inked & held[shapes] & near
    parts = [colours[inside & side] for side in (inked, ~inked)]
    shared = (strokes & seeds).sum()
    completes = shared > 0.85 * seeds.sum() and _is_plausible(strokes, inside)
    if min(map(len, parts)) == 0 or not (completes or shared >= 0.6 * (strokes | seeds).sum()):
        return None
    scatter = sum(part.var(axis=0).sum() * len(part) for part in parts) / inside.sum()
    return strokes if scatter < (1 - _CLEAN_SPLIT) * colours[inside].var(axis=0).sum() else None


def _label_word(predictor: Predictor, rgb: np.ndarray, word: Region, labels: np.ndarray) -> None:
    line_height = max(min(cv2.minAreaRect(word.points)[1]), 1)
    left, top = np.maximum(word.corner_pixels.min(axis=0) - round(0.7 * line_height), 0)
    right, bottom = np.maximum(word.corner_pixels.max(axis=0) + round(0.7 * line_height) + 1, 0)
    crop, target = rgb[top:bottom, left:right], labels[top:bottom, left:right]
    if crop.size == 0:
        return
    inside = fill_regions(np.zeros_like(target), [Region(word.points - (left, top))], 1).view(bool)
    near = dilate(inside, max(3, round(0.1 * line_height)))
    logits = _word_logits(predictor, crop, line_height)
    seeds = inside & (logits > 0)
    if missed := not _is_plausible(seeds, inside):
        seeds = _unlike_the_rim(crop, near, inside)
    strokes = _colour_strokes(crop, near, inside, seeds) if _is_plausible(seeds, inside) else None
    if strokes is None and missed:
        return
    if strokes is None:  # only trust the ground beside strokes: further off, a letter may have been missed
        text = near & (logits > 0.7)
        ground = near & (logits < -1.5) & dilate(text, max(2, round(0.12 * line_height)))
    else:
        text, ground = strokes, near & ~strokes & (logits < 1)
    target[ground & (target == IGNORE)] = BACKGROUND
    target[text] = TEXT


def label_words(predictor: Predictor, rgb: np.ndarray, regions: Iterable[Region], labels: np.ndarray) -> None:
    """Replace ignored pixels of ``labels`` with strokes and ground. ``predictor`` runs at scale 1."""
    for word in regions:
        if not word.ignored:
            _label_word(predictor, rgb, word, labels)
