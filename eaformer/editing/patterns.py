"""Continuing screentone, hatching and other patterns that repeat, by copying from a period away."""

import cv2
import numpy as np

from .ground import largest_channel, level_of, median, sample

_WINDOW = 160  # pixels a side in which the period is measured
_SHORTEST_PERIOD, _LONGEST_PERIOD = 4, 24  # pixels; a finer pattern repeats at a multiple too
_DETAIL = 9  # pixels a side of the mean that is taken off, so that shading does not pass for a pattern
_LEAST_CONTRAST = 4  # levels
_LEAST_CORRELATION = 0.8
_SHIFTS = 12
_MOST_MISMATCH = 0.4  # of the pattern's own contrast
_LEAST_COMPARED = 0.2  # of the ring round the hole
_MOST_ROUNDS = 64  # each reaches a period deeper into the hole


def _periods(pixels: np.ndarray, unknown: np.ndarray, centre: tuple[int, int]) -> tuple[np.ndarray, float]:
    """The shifts in y and x at which the picture round ``centre`` repeats, best first, and its contrast."""
    window = tuple(slice(start := max(at - _WINDOW // 2, 0), start + _WINDOW) for at in centre)
    known = (~unknown[window]).astype(np.float32)
    grey = pixels[window][..., :3].astype(np.float32) @ np.full(min(pixels.shape[2], 3), 1, np.float32)
    grey *= known / (min(pixels.shape[2], 3) * level_of(pixels))
    mean = cv2.blur(grey, (_DETAIL,) * 2) / cv2.blur(known, (_DETAIL,) * 2).clip(1e-3)
    detail = (grey - mean) * known
    contrast = float(np.abs(detail).sum() / max(known.sum(), 1))
    if contrast < _LEAST_CONTRAST:
        return np.empty((0, 2), int), contrast

    def autocorrelation(plane: np.ndarray) -> np.ndarray:
        padded = np.zeros(
            [cv2.getOptimalDFTSize(side + 2 * _LONGEST_PERIOD) for side in plane.shape], np.float32
        )
        padded[: plane.shape[0], : plane.shape[1]] = plane
        spectrum = cv2.dft(padded)
        whole = cv2.idft(cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True), flags=cv2.DFT_SCALE)
        lags = np.arange(-_LONGEST_PERIOD, _LONGEST_PERIOD + 1)
        return whole[np.ix_(lags, lags)]

    pairs = autocorrelation(known)
    scores = autocorrelation(detail) / np.maximum(pairs, pairs.max() / 4)
    scores /= scores[_LONGEST_PERIOD, _LONGEST_PERIOD]
    peaks = np.argwhere(
        (scores > _LEAST_CORRELATION) & (scores >= cv2.dilate(scores, np.ones((3, 3))) - 1e-2)
    )
    shifts = peaks[np.argsort(-scores[tuple(peaks.T)], kind="stable")] - _LONGEST_PERIOD
    return shifts[np.abs(shifts).max(axis=1) >= _SHORTEST_PERIOD][:_SHIFTS], contrast


def continue_pattern(pixels: np.ndarray, unknown: np.ndarray, hole: np.ndarray, ring: np.ndarray) -> None:
    """Fills ``hole`` if the ``ring`` round it repeats, and clears what it filled in ``unknown``."""
    rows, columns = sample(ring)
    shifts, contrast = _periods(pixels, unknown, (rows[len(rows) // 2], columns[len(rows) // 2]))

    def sources(rows: np.ndarray, columns: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, ...]:
        """Which of these pixels have a known one at ``shift``, and where those are."""
        y, x = rows + shift[0], columns + shift[1]
        usable = (y >= 0) & (y < hole.shape[0]) & (x >= 0) & (x < hole.shape[1])
        usable[usable] = ~unknown[y[usable], x[usable]]
        return usable, y[usable], x[usable]

    colours = pixels[rows, columns].astype(np.float32)

    def repeats(shift: np.ndarray) -> bool:
        usable, y, x = sources(rows, columns, shift)
        if usable.mean() < _LEAST_COMPARED:
            return False
        mismatch, spread = (
            largest_channel(np.abs(colours[usable] - other)).mean() / level_of(pixels)
            for other in (pixels[y, x], median(colours))
        )
        # The ring itself must have the pattern, which it has not in a balloon that lies on screentone.
        return min(spread, contrast) > max(mismatch / _MOST_MISMATCH, _LEAST_CONTRAST)

    good = list(filter(repeats, shifts))
    if not good:
        return
    rows, columns = np.nonzero(hole)
    for _ in range(_MOST_ROUNDS):
        before = len(rows)
        for shift in good:
            usable, y, x = sources(rows, columns, shift)
            pixels[rows[usable], columns[usable]] = pixels[y, x]
            unknown[rows[usable], columns[usable]] = False
            rows, columns = rows[~usable], columns[~usable]
        if len(rows) in (0, before):
            break
