"""Running a layer on a few rows at a time, for inference on a CPU. The results stay the same.

The system maps a large tensor afresh, page by page, which on a CPU can cost more than the arithmetic.
Small ones reuse memory that is still in the cache, provided that none of them outlives its band.
"""

from collections.abc import Callable, Iterable, Sequence

from torch import Tensor

from .layers import is_cpu_inference, resize

_HIDDEN_IN_CACHE = 1 << 21  # values: 8 MB of float32
_LEAST_ROWS = 8  # with fewer, too much of the work is on the rows of context
_CHANNELS_A_ROW = 16  # wide layers get tall bands, since every band repacks the weights
_DECODER_ROWS = 32  # of a 1024-pixel picture at 256 channels, these also make 8 MB

Decoder = Callable[[Tensor, Iterable[Tensor]], Tensor]


def _in_bands(compute: Callable[[int, int], Tensor], height: int, rows: int) -> Tensor:
    """Join ``compute(top, bottom)`` over bands of ``rows`` rows."""
    band = compute(0, min(rows, height))
    if rows >= height:
        return band
    whole = band.new_empty((len(band), height, band.shape[3], band.shape[1])).permute(0, 3, 1, 2)
    whole[:, :, :rows] = band
    for top in range(rows, height, rows):
        whole[:, :, top : top + rows] = compute(top, min(top + rows, height))
    return whole


def mix_in_bands(mix: Callable[[Tensor], Tensor], x: Tensor, hidden: int) -> Tensor:
    """``mix(x)``, for a layer that sees 3x3 pixels and has ``hidden`` channels inside."""
    if not is_cpu_inference(x):
        return mix(x)

    def band(top: int, bottom: int) -> Tensor:
        above = min(top, 1)  # a row of context on each side
        return mix(x[:, :, top - above : bottom + 1])[:, :, above : above + bottom - top]

    rows_in_cache = _HIDDEN_IN_CACHE // (len(x) * x.shape[3] * hidden)
    return _in_bands(band, x.shape[2], max(rows_in_cache, hidden // _CHANNELS_A_ROW, _LEAST_ROWS))


def _enlarged_rows(x: Tensor, size: tuple[int, ...], top: int, bottom: int) -> Tensor:
    """Those rows of ``resize(x, size)``. The height must grow by a whole factor."""
    ratio = size[0] // x.shape[2]
    first, last = max(top // ratio - 1, 0), min((bottom - 1) // ratio + 2, x.shape[2])
    rows = resize(x[:, :, first:last], ((last - first) * ratio, size[1]))
    return rows[:, :, top - first * ratio : bottom - first * ratio]


def can_decode_in_bands(finest: Tensor, coarser: Sequence[Tensor]) -> bool:
    return is_cpu_inference(finest) and not any(finest.shape[2] % level.shape[2] for level in coarser)


def decode_in_bands(decode: Decoder, finest: Tensor, coarser: Sequence[Tensor]) -> Tensor:
    """``decode(finest, the coarser levels enlarged to its size)``, for a decoder that sees single pixels."""
    size = finest.shape[2:]

    def band(top: int, bottom: int) -> Tensor:
        return decode(finest[:, :, top:bottom], (_enlarged_rows(x, size, top, bottom) for x in coarser))

    return _in_bands(band, size[0], _DECODER_ROWS)
