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
_MOST_ENLARGEMENT = 2.5  # beyond this, a small word is only blur
_CONTEXT = 0.7  # line heights round a word that the model sees
_POKING_OUT = 0.1  # line heights by which letters may leave their polygon
_TRUSTED_GROUND = 0.12  # line heights from a stroke; further off, a letter may have been missed
_HELD_SHARE = 0.7  # of a shape that must lie in the polygon, or it is a frame, an edge or a neighbour
_COMPLETING_SHARE = 0.85  # of the model's strokes that the colours must keep, if they add much
_AGREEING_IOU = 0.6  # between the colours' strokes and the model's, otherwise
_SURE_TEXT, _SURE_GROUND = 0.7, -1.5  # log-odds; between them a pixel is ignored
_OVERRULED_TEXT = 1  # log-odds up to which clean colours may call a pixel ground


def _word_logits(predictor: Predictor, crop: np.ndarray, line_height: float) -> np.ndarray:
    passes = []
    for height in _LINE_HEIGHTS:
        scale = min(height / line_height, _MOST_ENLARGEMENT)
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
    count, shapes = cv2.connectedComponents(inked.view(np.uint8))
    held = np.bincount(shapes[inside], minlength=count) > _HELD_SHARE * np.bincount(
        shapes.ravel(), minlength=count
    )
    strokes = inked & held[shapes] & near
    parts = [colours[inside & side] for side in (inked, ~inked)]
    shared = (strokes & seeds).sum()
    completes = shared > _COMPLETING_SHARE * seeds.sum() and _is_plausible(strokes, inside)
    if min(map(len, parts)) == 0 or not (completes or shared >= _AGREEING_IOU * (strokes | seeds).sum()):
        return None
    scatter = sum(part.var(axis=0).sum() * len(part) for part in parts) / inside.sum()
    return strokes if scatter < (1 - _CLEAN_SPLIT) * colours[inside].var(axis=0).sum() else None


def _label_word(predictor: Predictor, rgb: np.ndarray, word: Region, labels: np.ndarray) -> None:
    line_height = max(min(cv2.minAreaRect(word.points)[1]), 1)
    left, top = np.maximum(word.corner_pixels.min(axis=0) - round(_CONTEXT * line_height), 0)
    right, bottom = np.maximum(word.corner_pixels.max(axis=0) + round(_CONTEXT * line_height) + 1, 0)
    crop, target = rgb[top:bottom, left:right], labels[top:bottom, left:right]
    if crop.size == 0:
        return
    inside = fill_regions(np.zeros_like(target), [Region(word.points - (left, top))], 1).view(bool)
    near = dilate(inside, max(3, round(_POKING_OUT * line_height)))
    logits = _word_logits(predictor, crop, line_height)
    seeds = inside & (logits > 0)
    if missed := not _is_plausible(seeds, inside):
        seeds = _unlike_the_rim(crop, near, inside)
    strokes = _colour_strokes(crop, near, inside, seeds) if _is_plausible(seeds, inside) else None
    if strokes is None and missed:
        return
    if strokes is None:
        text = near & (logits > _SURE_TEXT)
        ground = near & (logits < _SURE_GROUND) & dilate(text, max(2, round(_TRUSTED_GROUND * line_height)))
    else:
        text, ground = strokes, near & ~strokes & (logits < _OVERRULED_TEXT)
    target[ground & (target == IGNORE)] = BACKGROUND
    target[text] = TEXT


def label_words(predictor: Predictor, rgb: np.ndarray, regions: Iterable[Region], labels: np.ndarray) -> None:
    """Replace ignored pixels of ``labels`` with strokes and ground. ``predictor`` runs at scale 1."""
    for word in regions:
        if not word.ignored:
            _label_word(predictor, rgb, word, labels)
